"""What the `text` check finds in model-written catalogues: `python -m benchmarks.text`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from tests.support.monitors import ROOT, run, write_monitor

FOLDER = ROOT / "benchmarks/catalogues"
CATALOGUES = {
    "used to choose the method": [
        ROOT / "examples/text/catalogue.csv",
        ROOT / "tests/text/shops.csv",
        *(FOLDER / f"{name}.csv" for name in ("listings", "market", "mall", "street")),
    ],
    "unseen": [FOLDER / f"{name}.csv" for name in ("arcade", "harbour", "village")],
}


def ranked(catalogue):
    """Return the catalogue's items, strangest first."""
    settings = {"column": "title", "groupBy": "vendor", "top": len(catalogue)}
    with TemporaryDirectory() as folder:
        [result] = run(
            write_monitor(
                Path(folder), current=catalogue, columns={"id": "sku"}, checks={"text": settings}
            )
        )
    return pd.DataFrame(result.details["rows"]).merge(catalogue, left_on="id", right_on="sku")


def report(path):
    items = ranked(pd.read_csv(path))
    misplaced, others = items[items["misplaced"] == 1], items[items["misplaced"] == 0]
    others_before = (1 - items["misplaced"]).groupby(items["vendor"]).cumsum()
    clean = ranked(others[["sku", "vendor", "title"]])
    print(
        f"  {path.name}: {misplaced['flagged'].sum()} of {len(misplaced)} misplaced flagged, and "
        f"{others['flagged'].sum()} of {len(others)} others ({clean['flagged'].sum()} with the "
        f"misplaced taken out); {(others_before[misplaced.index] == 0).sum()} lead their group; "
        f"ranks overall {(misplaced.index + 1).tolist()}"
    )


if __name__ == "__main__":
    for kind, paths in CATALOGUES.items():
        print(kind)
        for path in paths:
            report(path)
