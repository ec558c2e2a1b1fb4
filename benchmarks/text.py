"""What the `text` check finds in three model-written catalogues: `python -m benchmarks.text`.

The method's constants were chosen on the first two. The third was written afterwards.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from tests.support.monitors import ROOT, run, write_monitor

CATALOGUES = ["examples/text/catalogue.csv", "tests/text/listings.csv", "tests/text/shops.csv"]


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


if __name__ == "__main__":
    for name in CATALOGUES:
        items = ranked(pd.read_csv(ROOT / name))
        misplaced, others = items[items["misplaced"] == 1], items[items["misplaced"] == 0]
        others_before = (1 - items["misplaced"]).groupby(items["vendor"]).cumsum()
        print(
            f"{name}: {misplaced['flagged'].sum()} of {len(misplaced)} misplaced flagged, and "
            f"{others['flagged'].sum()} of {len(others)} others; "
            f"{(others_before[misplaced.index] == 0).sum()} lead their group; "
            f"ranks overall {(misplaced.index + 1).tolist()}"
        )
        clean = ranked(others[["sku", "vendor", "title"]])
        print(f"  with the misplaced items taken out: {clean['flagged'].sum()} flagged")
