import numpy as np
import pandas as pd
import pytest

from tests.support.monitors import run, write_monitor


@pytest.fixture
def text(tmp_path):
    """Run the check on `title` by `vendor`, with the vectors in `vector` if there is one."""

    def results(current, reference=None, columns=None, **settings):
        supplied = {"embedding": {"column": "vector"}} if "vector" in current else {}
        manifest = write_monitor(
            tmp_path,
            reference,
            current,
            columns={"id": "sku"} if columns is None else columns,
            checks={"text": {"column": "title", "groupBy": "vendor", **supplied, **settings}},
        )
        return run(manifest, checks=["text"])

    return results


@pytest.fixture
def catalogue():
    """Make vendors with a topic each. The first `misplaced` vendors have one item off it."""

    def make(vendors=4, size=20, misplaced=0, seed=0, common=0.0):
        topics = np.random.default_rng(0).normal(size=(2 * vendors, 64))
        random, rows = np.random.default_rng(seed + 1), []
        for vendor in range(vendors):
            for item in range(size):
                is_odd = item == 0 and vendor < misplaced
                title = f"{'odd' if is_odd else 'item'} {vendor}-{item}"
                vector = topics[vendor + vendors * is_odd] + random.normal(0, 0.7, 64) + common
                rows.append((len(rows), f"v{vendor}", title, vector))
        return pd.DataFrame(rows, columns=["sku", "vendor", "title", "vector"])

    return make
