import pytest

from driftgauge.api.manifest import load_monitor
from driftgauge.store.store import Store
from tests.report.results import day, finding, result
from tests.support.monitors import driftgauge, write_monitor


@pytest.fixture
def manifest(tmp_path):
    return write_monitor(
        tmp_path, data={"reference": {"uri": "r.csv"}, "current": {"uri": "c.csv"}}
    )


@pytest.fixture
def store(manifest, tmp_path):
    moved = result("drift", day(0), finding("age moved", feature="age"))
    Store(str(tmp_path / "store"), load_monitor(manifest).metadata).put_results([moved])
    return tmp_path / "store"


def test_it_reads_the_store_and_not_the_data(manifest, store, tmp_path):
    done = driftgauge("report", manifest, "--store", "store", "--out", "new/r.html", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "age moved" in (tmp_path / "new" / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", ["report", "metrics"])
def test_reading_a_store_imports_nothing_that_only_a_run_needs(manifest, store, command):
    timed = {"PYTHONPROFILEIMPORTTIME": "1"}
    done = driftgauge(command, manifest, "--store", store, cwd=store.parent, env=timed)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "driftgauge.store.store" in imported
    assert not imported & {"pyarrow", "scipy", "pandas", "duckdb"}


@pytest.mark.parametrize(
    ("options", "status", "advice"),
    [
        ([], 2, "set spec.store.uri or pass --store"),
        (["--store", "empty"], 1, "run `driftgauge run` first"),
        (["--store", "store", "--out", "store"], 1, "Cannot write the report to store"),
    ],
)
def test_a_mistake_gets_one_sentence(manifest, store, tmp_path, options, status, advice):
    done = driftgauge("report", manifest, *options, cwd=tmp_path)
    assert done.returncode == status
    [sentence] = done.stderr.splitlines()
    assert advice in sentence
    assert not (tmp_path / "report.html").exists()
