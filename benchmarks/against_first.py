"""The runs that gained least since release 0.1.0: `python -m benchmarks.against_first`.

The two releases take turns on the same files, since the machine's speed varies more than they do.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.processes import DRIFTGAUGE, Cost, cost_of
from benchmarks.releases import first_release
from benchmarks.tables import write_pair

MILLION, TURNS = 1_000_000, 5
CASES = {
    "365 daily windows": {"days": 365},
    "The same, shuffled": {"days": 365, "order": False},
    "200 segments, 7 days": {
        "days": 7,
        "spec": {"columns": {"segments": ["c0"]}},
        "categories": 200,
    },
    "100,000 categories in 10 columns": {"categories": 100_000},
}

if __name__ == "__main__":
    commands = {"now": DRIFTGAUGE, "0.1.0": first_release()}
    for title, shape in CASES.items():
        with TemporaryDirectory() as scratch:
            manifest = write_pair(Path(scratch), MILLION, MILLION, **shape)
            turns = [
                [cost_of(each, "run", manifest, "--output", "json") for each in commands.values()]
                for _ in range(TURNS)
            ]
        for release, figures in zip(commands, np.median(turns, axis=0), strict=True):
            cost = Cost(*figures)
            print(f"{title}, {release}: {cost}, {cost.cpu_seconds:.1f} s of CPU", flush=True)
