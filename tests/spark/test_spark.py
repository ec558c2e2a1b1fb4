"""The scan on real Spark: a Connect server with two executor processes, and a local session."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from driftgauge.api.monitor import SparkSpec
from driftgauge.errors import DataError, DriftgaugeError
from driftgauge.profile import spark
from driftgauge.profile.layout import Layout
from driftgauge.profile.sampling import SamplePlan, Sampler
from driftgauge.rows.rows import Rows
from driftgauge.sources.parquet import PIECE_ROWS
from driftgauge.sources.source import EVERYTHING, Source
from tests.support.lakes import LAKES, with_history
from tests.support.models import save_model
from tests.support.monitors import ROOT, driftgauge, json_lines, run, write_monitor
from tests.support.programs import free_port

pytestmark = pytest.mark.xdist_group("spark")


def traffic(first_day, days, rows, seed=0):
    rng = np.random.default_rng(seed)
    start = pd.Timestamp(first_day, tz="UTC")
    return pd.DataFrame(
        {
            "ts": start + pd.to_timedelta(np.sort(rng.integers(0, days * 86400, rows)), "s"),
            "price": np.where(rng.random(rows) < 0.02, np.nan, rng.gamma(4, 5, rows)),
            "age": rng.integers(18, 80, rows),
            "country": pd.Categorical.from_codes(rng.integers(0, 3, rows), ["DE", "JP", "US"]),
        }
    )


def on_both_engines(folder, url, reference, current, **spec):
    """Return the local engine's results, having checked that Spark's are the same."""
    spec = {"columns": {"timestamp": "ts"}} | spec
    local = run(write_monitor(folder, reference, current, **spec))
    files = {name: {"uri": f"{name}.parquet"} for name in ("reference", "current")}
    spec |= {"data": files, "engine": {"spark": {"remote": url}}}
    on_spark = run(write_monitor(folder, **spec))
    assert_same([r.to_wire() for r in on_spark], [r.to_wire() for r in local])
    return local


def assert_same(found, expected, place="results"):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), place
        for key in expected:
            assert_same(found[key], expected[key], f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for index, pair in enumerate(zip(found, expected, strict=True)):
            assert_same(*pair, f"{place}[{index}]")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-8, abs=1e-12), place
    else:
        assert found == expected, place


@pytest.mark.parametrize("columns", [{"timestamp": "ts"}, {"id": "ts"}], ids=["timed", "untimed"])
def test_results_equal_the_local_engines(connect_server, tmp_path, columns):
    current = traffic("2026-03-15", 2, 2 * PIECE_ROWS + 200_000, seed=1)
    current.loc[current["ts"] >= "2026-03-16", "price"] *= 2
    results = on_both_engines(
        tmp_path,
        connect_server,
        traffic("2026-03-01", 14, PIECE_ROWS + 100_000),
        current,
        columns=columns | {"segments": ["country"]},
    )
    drift = [result for result in results if result.check == "drift"]
    assert sum(result.rows for result in drift) == len(current)
    assert drift[-1].findings[0]["labels"] == {"feature": "price"}


@pytest.mark.parametrize("kind", LAKES)
def test_a_table_is_scanned_as_it_is_locally(connect_server, tmp_path, kind):
    rows = traffic("2026-03-01", 9, 9000).astype({"ts": "datetime64[us, UTC]", "country": str})
    rows = pa.Table.from_pandas(rows.assign(id=rows.index + 1)).replace_schema_metadata()
    lake = with_history(kind, tmp_path / "lake", rows, "id", "age")
    spec = {
        "data": {
            "reference": {"from": "2026-03-01", "to": "2026-03-08"},
            "current": {"uri": lake.uri},
        },
        "columns": {"timestamp": "ts", "id": "id"},
    }
    local = run(write_monitor(tmp_path, **spec))
    on_spark = run(write_monitor(tmp_path, engine={"spark": {"remote": connect_server}}, **spec))
    assert {result.status for result in local} == {"ok"}
    assert_same([r.to_wire() for r in on_spark], [r.to_wire() for r in local])


def test_rules_and_fairness_come_from_the_same_scan(connect_server, tmp_path):
    reference, current = traffic("2026-03-01", 14, 28_000), traffic("2026-03-15", 2, 20_000)
    reference = reference.assign(score=reference.age / 80, y=reference.age % 2, member=True)
    current = current.assign(score=current.age / 80, y=current.age % 2, member=current.age // 39)
    current.loc[current.country == "JP", "score"] /= 1.5
    rules = [{"name": "flag", "expect": "member in (0, 1)"}, {"name": "once", "unique": ["ts"]}]
    spec = {
        "columns": {"timestamp": "ts", "prediction": "score", "label": "y"},
        "checks": {"quality": {"rules": rules}, "fairness": {"by": ["country"], "minRatio": 0.8}},
    }
    results = on_both_engines(tmp_path, connect_server, reference, current, **spec)
    quality, fairness = ([r for r in results if r.check == c] for c in ("quality", "fairness"))
    assert sum(r.value("violations", rule="flag") for r in quality) == (current.member == 2).sum()
    assert sum(r.value("violations", rule="once") for r in quality) == current.ts.duplicated().sum()
    assert fairness[0].findings[0]["message"].startswith("country=JP is selected in")


def test_what_executors_cannot_read_is_noted_as_it_is_locally(connect_server, tmp_path):
    current = traffic("2026-03-15", 1, 3000)
    reference = traffic("2026-03-01", 14, 42_000)
    current["ts"] = current["ts"].astype(str).mask(current.index % 100 == 50, "never")
    results = on_both_engines(tmp_path, connect_server, reference, current)
    assert "30 values that could not be read" in results[0].message


def test_the_model_travels_to_compute_a_missing_prediction(connect_server, tmp_path):
    import mlflow.sklearn
    from sklearn.tree import DecisionTreeRegressor

    reference, current = traffic("2026-03-01", 14, 28_000), traffic("2026-03-15", 1, 2000)
    model = DecisionTreeRegressor(max_depth=4).fit(reference[["price", "age"]], reference["age"])
    mlflow.sklearn.save_model(
        model, tmp_path / "model", pip_requirements=[], serialization_format="cloudpickle"
    )
    spec = {
        "model": {"uri": "model"},
        "columns": {"timestamp": "ts", "prediction": "guess"},
        "checks": {"attribution": {"enabled": False}},
    }
    statistics, _ = on_both_engines(tmp_path, connect_server, reference, current, **spec)
    assert statistics.value("mean", feature="guess") == pytest.approx(48.5, abs=2)


def test_a_challenger_scores_on_the_executors_and_its_gaps_are_told(connect_server, tmp_path):
    def labelled(rows):
        return rows.assign(guess=0.9 * rows.age, spend=rows.age + rows.price.fillna(20) - 20)

    example = traffic("2026-03-01", 1, 10)[["age", "price"]]
    spec = {
        "model": {
            "challenger": save_model(tmp_path / "new", lambda r: r.age + r.price - 21, example)
        },
        "columns": {"timestamp": "ts", "prediction": "guess", "label": "spend", "weight": "age"},
        "checks": {"statistics": {"enabled": False}, "drift": {"enabled": False}},
    }
    reference, current = traffic("2026-03-01", 14, 7000), traffic("2026-03-15", 1, 2000)
    [result] = on_both_engines(
        tmp_path, connect_server, *map(labelled, (reference, current)), **spec
    )
    assert result.value("challenger", metric="mae") == pytest.approx(1)
    assert f"answered {current.price.count():,} of 2,000" in result.message


def probe(count, batches):
    """A dataset of `count` pieces, each of which calls `batches(index)` on an executor."""

    class Probe(Source):  # Local, so that it is pickled by value.
        extent = fingerprint = None
        name, timed, schema = "probe", True, pa.schema({"executor": "int64", "row": "int64"})

        def __init__(self, index=None):
            self.index = index

        def pieces(self, span):
            return [Probe(index) for index in range(count)]

        def batches(self, columns, span=EVERYTHING, coded=()):
            return batches(self.index)

    return Probe()


def scanned(url, dataset, columns=(), sample_rows=0):
    sampler = Sampler(SamplePlan(sample_rows, columns, columns))
    layout = Layout(columns=[])
    spark.scan_on_spark(Rows(dataset), [EVERYTHING], layout, [sampler], SparkSpec(remote=url))
    return sampler.finish()


def test_many_pieces_are_shared_between_executors_and_a_large_sample_comes_back(connect_server):
    def batches(index):
        import psutil

        executor = next(p.pid for p in psutil.Process().parents() if p.name() == "java")
        rows = np.arange(index * 20_000, (index + 1) * 20_000)
        yield pa.table({"executor": np.full(len(rows), executor), "row": rows, "__position": rows})

    found = scanned(connect_server, probe(40, batches), ["executor", "row"], sample_rows=10**6)
    sample = found[0].rows
    assert np.array_equal(np.sort(sample["row"]), np.arange(800_000))
    assert len(sample["executor"].unique()) == 2


@pytest.mark.parametrize(
    ("error", "kind", "words"),
    [
        (DataError("Cannot read part-1."), DataError, r"^Cannot read part-1\.$"),
        (ImportError("No module named 'lightgbm'"), DriftgaugeError, "cannot import lightgbm"),
        (ValueError("odd"), DriftgaugeError, "^Spark could not run the scan: ValueError: odd$"),
    ],
    ids=["ours", "missing package", "other"],
)
def test_a_tasks_failure_becomes_one_sentence(connect_server, error, kind, words):
    def batches(index):
        raise error

    with pytest.raises(kind, match=words):
        scanned(connect_server, probe(1, batches))


def test_executors_with_another_release_are_refused(connect_server, monkeypatch):
    monkeypatch.setattr(spark, "version", lambda _: "9.9")
    with pytest.raises(DriftgaugeError, match=r"install 9\.9 there"):
        scanned(connect_server, probe(1, lambda _: []))


@pytest.mark.parametrize(
    "source",
    [{"uri": "rows.csv"}, {"uri": "rows.parquet", "query": "select * from source"}],
    ids=["csv", "query"],
)
def test_what_cannot_be_split_is_refused_with_the_reason(tmp_path, source):
    rows = traffic("2026-03-01", 1, 100)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    rows.to_parquet(tmp_path / "rows.parquet")
    data = {"reference": source, "current": source}
    results = run(write_monitor(tmp_path, data=data, engine={"spark": {}}))
    assert {result.status for result in results} == {"failed"}
    assert "only Parquet" in results[0].message
    assert "remove engine.spark" in results[0].message


def test_a_server_that_is_down_fails_the_checks_and_shows_no_token(tmp_path, monkeypatch):
    monkeypatch.setattr("driftgauge.profile.spark_session._RETRIES", 1)
    rows, url = traffic("2026-03-01", 1, 100), f"sc://127.0.0.1:{free_port()}"
    engine = {"spark": {"remote": f"{url}/;token=written-in-full"}}
    results = run(write_monitor(tmp_path, rows, rows, engine=engine))
    assert {result.status for result in results} == {"failed"}
    assert f"Cannot reach Spark Connect at {url};" in results[0].message
    assert "written-in-full" not in results[0].to_json()


@pytest.fixture
def example(tmp_path):
    folder = shutil.copytree(ROOT / "examples/spark", tmp_path / "example")
    subprocess.run([sys.executable, folder / "simulate.py"], check=True)
    return folder / "monitor.yaml"


@pytest.mark.example("spark")
def test_the_example_runs_in_a_local_session_and_leaves_nothing_behind(java, example):
    before = set(example.parent.iterdir())
    done = driftgauge("run", example, "--output", "json", cwd=example.parent)
    assert done.returncode == 0, done.stderr
    assert set(example.parent.iterdir()) == before
    results = json_lines(done)
    assert [r["status"] for r in results if r["check"] == "drift"] == ["ok", "ok", "alert"]
    example.write_text(example.read_text().partition("  engine:")[0])
    assert_same(results, json_lines(driftgauge("run", example, "--output", "json")))


def test_a_local_session_without_java_says_so(example):
    done = driftgauge("run", example, env={"JAVA_HOME": str(example.parent)})
    assert done.returncode == 1
    assert "install Java 17" in done.stderr
    assert "Traceback" not in done.stderr
