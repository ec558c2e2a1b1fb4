"""What a row and a run cost, on the local engine and on Spark: `python -m benchmarks.spark`.

Statistics and drift judge one daily window of 40 numeric and 10 categorical columns, against a
stored baseline. Each figure is of a whole `driftgauge run`, with every process that it starts.
Two sizes of window separate the cost of a run from the cost of a row.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import yaml

from benchmarks.tables import write_table

FEW, MANY = 10_000, 4_000_000
ENGINES = {"local": {}, "Spark, local session": {"spark": {}}}


def measured_run(folder, rows, engine):
    """Return the CPU seconds and the wall seconds of one run."""
    spec = {
        "data": {"reference": {"uri": "reference.parquet"}, "current": {"uri": f"{rows}.parquet"}},
        "columns": {"timestamp": "ts"},
        "store": {"uri": "store"},
        "engine": engine,
    }
    head = {"apiVersion": "driftgauge.dev/v1alpha1", "kind": "ModelMonitor"}
    manifest = folder / "monitor.yaml"
    manifest.write_text(yaml.safe_dump(head | {"metadata": {"name": "bench"}, "spec": spec}))
    command = [Path(sys.executable).with_name("driftgauge"), "run", manifest, "--output", "json"]
    started, used = time.monotonic(), {}
    run = psutil.Popen(command, stdout=subprocess.DEVNULL)
    # Nothing waits for Spark's processes, so their times are read while they live.
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for process in (run, *run.children(recursive=True)):
                used[process.pid] = sum(process.cpu_times()[:2])
        time.sleep(0.05)
    if run.returncode:
        sys.exit(f"driftgauge run failed with status {run.returncode}")
    return sum(used.values()), time.monotonic() - started


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_table(folder / "reference.parquet", 140_000, seed=0, days=range(14))
        for rows in (FEW, MANY):
            write_table(folder / f"{rows}.parquet", rows, seed=1, days=range(14, 15))
        measured_run(folder, FEW, {})  # Stores the baseline.
        print(f"{(folder / f'{MANY}.parquet').stat().st_size / MANY:.0f} bytes of Parquet a row")
        for title, engine in ENGINES.items():
            (cpu_few, wall_few), (cpu_many, wall_many) = (
                measured_run(folder, rows, engine) for rows in (FEW, MANY)
            )
            each = 1e6 * (cpu_many - cpu_few) / (MANY - FEW)
            print(
                f"{title}: {cpu_few:.1f} CPU s for {FEW:,} rows, and {each:.1f} CPU s for each "
                f"further million; wall {wall_few:.1f} s, and {wall_many:.1f} s for {MANY:,} rows"
            )


if __name__ == "__main__":
    main()
