"""driftgauge beside NannyML and Evidently, as whole processes on the same files."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import cost_of, run_cost
from benchmarks.tables import write_pair
from tests.support.programs import CACHE

SCRIPTS = Path(__file__).with_name("peer_scripts")
PACKAGES = {
    "nannyml": ["nannyml==0.13.1", "statsmodels"],
    "evidently": ["evidently==0.7.23", "pandas<3", "pyarrow"],
}
RIVALS = {
    "NannyML, our three distances": (
        "nannyml",
        ["kolmogorov_smirnov", "wasserstein", "jensen_shannon"],
    ),
    "NannyML, its default distance": ("nannyml", []),
    "Evidently": ("evidently", []),
}


def python_of(peer):
    """Return the Python of the peer's own environment, which is made on first use."""
    uv, folder = Path(sys.executable).with_name("uv"), CACHE / f"peer-{peer}"
    options = {"check": True, "env": os.environ | {"UV_NATIVE_TLS": "1"}}
    subprocess.run([uv, "venv", "-q", "--allow-existing", "--python", "3.11", folder], **options)
    install = [uv, "pip", "install", "-q", "--compile-bytecode", "--python", folder]
    subprocess.run([*install, *PACKAGES[peer]], **options)
    return folder / "bin" / "python"


def beside_the_peers(folder, rows, repeats):
    ours = run_cost(write_pair(folder, rows, rows))
    print(f"{rows:,} against {rows:,} rows: driftgauge {ours}", flush=True)
    files = [folder / "reference.parquet", folder / "current.parquet"]
    for title, (peer, options) in RIVALS.items():
        script = SCRIPTS / f"run_{peer}.py"
        theirs = cost_of(python_of(peer), script, *files, *options, repeats=repeats)
        print(f"  {title}: {theirs}; {theirs.seconds / ours.seconds:.1f}× ours", flush=True)
    return ours


def main():
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        beside_the_peers(folder, 10_000, repeats=3)
        million = beside_the_peers(folder, 1_000_000, repeats=1)
        large = run_cost(write_pair(folder, 1_000_000, 10_000_000), repeats=1)
        print(
            f"A window of 10M rows: {large}; {large.seconds / million.seconds:.1f}× the time "
            f"and {large.megabytes / million.megabytes:.2f}× the memory of 1M"
        )


if __name__ == "__main__":
    main()
