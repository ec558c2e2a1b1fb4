"""SageMaker's and KServe's logs, written here to their published formats."""

import io
import json
import os
import runpy
import shutil
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import driftgauge
from driftgauge.api.monitor import Columns
from driftgauge.api.result import Window
from driftgauge.api.sources import SourceSpec
from driftgauge.cli.draft.looking import draft_for
from driftgauge.cli.draft.writing import manifest_text
from driftgauge.errors import DataError
from driftgauge.sources import opening
from driftgauge.sources.opening import open_source
from driftgauge.sources.request import LogNames
from tests.sources.reading import at, between, dataset, rows, times, written
from tests.support.logs import NOON, kserve, kserve_record, sagemaker
from tests.support.monitors import ROOT, run, write_monitor

NAMED = {"inputs": ["age", "city"]}


@pytest.fixture(params=[sagemaker, kserve])
def log(request):
    return request.param


def tensor(name, shape, data):
    return {"name": name, "shape": shape, "datatype": "FP64", "data": data}


def npy(values):
    content = io.BytesIO()
    np.save(content, values)
    return content.getvalue()


def monitored(folder, signature=(), reference=(), format=None, **columns):
    roles = Columns(timestamp="ts", **columns)
    return open_source(
        SourceSpec(uri=str(folder), format=format or {}),
        timestamp="ts",
        zone=ZoneInfo("UTC"),
        names=[*signature, *reference, *filter(None, [roles.id, roles.prediction])],
        log_names=LogNames(roles, signature, reference),
    )


PEOPLE = [[30, "Oslo"], [41, "São, Paulo"]]
RECORDS = [{"age": 30, "city": "Oslo"}, {"city": "São, Paulo", "age": 41}]
COLUMNS = {"age": [30, 41], "city": ["Oslo", "São, Paulo"]}


@pytest.mark.parametrize(
    ("request_body", "response"),
    [
        ('30,Oslo\r\n41,"São, Paulo"\r\n', "0.25\n0.5\n"),
        ('age,city\n30,Oslo\n41,"São, Paulo"', "0.25,0.5"),
        (PEOPLE, [0.25, 0.5]),
        (RECORDS, {"predictions": [{"score": 0.25}, {"score": 0.5}]}),
        (COLUMNS, {"scores": [0.25, 0.5]}),
        ("\n".join(json.dumps({"features": row}) for row in PEOPLE), '{"p": 0.25}\n{"p": 0.5}'),
        ({"instances": PEOPLE, "parameters": {"top": 1}}, {"predictions": [0.25, 0.5]}),
        ({"instances": RECORDS}, {"predictions": [[0.25], [0.5]]}),
        ({"instances": [COLUMNS]}, npy([0.25, 0.5])),
        ({"instances": [{"data": {"features": {"values": row}}} for row in PEOPLE]}, "[0.25, 0.5]"),
        ({"signature_name": "serving_default", "inputs": COLUMNS}, {"outputs": [[0.25], [0.5]]}),
        ({"dataframe_split": {"columns": ["age", "city"], "data": PEOPLE}}, [[0.25], [0.5]]),
        (
            {"id": "7", "inputs": [tensor("input-0", [2, 2], [*PEOPLE[0], *PEOPLE[1]])]},
            {"model_name": "cvr", "id": "7", "outputs": [tensor("output-0", [2], [0.25, 0.5])]},
        ),
        (
            {
                "inputs": [tensor(name, [2, 1], data) for name, data in COLUMNS.items()],
                "outputs": [{"name": "predict"}],
            },
            {"outputs": [tensor("predict", [2, 1], [[0.25], [0.5]])]},
        ),
    ],
)
def test_every_usual_payload_gives_the_same_rows(tmp_path, log, request_body, response):
    log(tmp_path, request_body, response)
    data = monitored(tmp_path, format=NAMED, id="key", prediction="score")
    expected = {"ts": [NOON] * 2, "key": ["a/0", "a/1"], **COLUMNS, "score": [0.25, 0.5]}
    assert (rows(data), data.notes()) == (expected, [])


def test_captured_text_keeps_codes_and_reads_missing_numbers(tmp_path):
    lines = [f"{n}.5,0150,true" for n in range(20)] + ["NaN,4711,false", ",4711,false"]
    sagemaker(tmp_path, "\n".join(lines), plain=True)
    read = rows(dataset(tmp_path))
    assert read["column0"][-3:] == [19.5, None, None]
    assert (set(read["column1"]), set(read["column2"])) == ({"0150", "4711"}, {True, False})


def test_captured_cells_mean_what_they_do_in_a_csv_file(tmp_path):
    lines = "1.10, 7,NA,TRUE\n1.1,8 ,2.5,false"
    sagemaker(tmp_path / "logs", lines)
    names, options = ["version", "n", "x", "flag"], {"text": ["version"]}
    logged = rows(dataset(tmp_path / "logs", format={"inputs": names}, **options))
    saved = rows(written(tmp_path, f"{','.join(names)}\n{lines}", **options))
    assert {name: logged[name] for name in names} == saved
    assert saved["version"] == ["1.10", "1.1"]


def test_captured_cells_under_one_name_are_a_vector(tmp_path):
    sagemaker(tmp_path, "1,2.5\n3,4")
    assert rows(dataset(tmp_path, format={"inputs": ["x"]}))["x"] == [[1, 2.5], [3, 4]]


def test_numpy_bytes_are_text(tmp_path):
    sagemaker(tmp_path, npy([[b"Oslo"], [b"Rome"]]))
    assert rows(dataset(tmp_path))["column0"] == ["Oslo", "Rome"]


def test_vectors_stay_whole_and_classes_get_a_column_each(tmp_path, log):
    outputs = [tensor("label", [1], [1]), tensor("p", [1, 2], [0.25, 0.75])]
    log(tmp_path, {"inputs": [tensor("x", [1, 3], [1.0, 2.0, 3.0])]}, {"outputs": outputs})
    read = rows(monitored(tmp_path, signature=["x"]))
    assert read == {"ts": [NOON], "x": [[1, 2, 3]], "label": [1], "p_0": [0.25], "p_1": [0.75]}
    assert "no 'score', but label, p_0, p_1" in monitored(tmp_path, prediction="score").notes()[0]
    names = {"inputs": ["embedding"], "outputs": ["class", "rest", "score"]}
    read = rows(monitored(tmp_path, format=names, prediction="score"))
    assert (read["embedding"], read["score"]) == ([[1, 2, 3]], [0.75])


@pytest.mark.parametrize(
    ("given", "names", "note"),
    [
        ({"format": NAMED, "signature": ["a", "b"]}, ["age", "city"], None),
        ({"signature": ["a", "b"], "features": ["b", "a"]}, ["a", "b"], None),
        ({"features": ["c", "d"], "reference": ["d", "c"]}, ["c", "d"], "columns.features (c, d)"),
        ({"reference": ["y", "e", "ts", "f"], "label": "y"}, ["e", "f"], "the reference's columns"),
        ({"reference": ["g", "n", "h"], "ignore": ["n"]}, ["g", "h"], "the reference's columns"),
        ({}, ["column0", "column1"], "numbered from column0; set format.inputs"),
    ],
)
def test_unnamed_values_take_names_and_a_guess_is_said(tmp_path, given, names, note):
    sagemaker(tmp_path, "30,Oslo")
    data = monitored(tmp_path, **given)
    assert rows(data) == {"ts": [NOON], names[0]: [30], names[1]: ["Oslo"]}
    assert [note in said for said in data.notes()] == ([True] if note else [])


@pytest.mark.parametrize(
    ("body", "options", "cause"),
    [
        ("1,2", {}, r"2 unnamed values, against 3 in the reference's columns \(a, b, y\); name"),
        (b"\xff\xd8", {"content_type": "image/jpeg"}, "is image/jpeg, and only CSV, JSON and"),
        ({"a": 1, "ts": 2}, {}, "has a field 'ts'; set columns.timestamp to another name"),
    ],
)
def test_a_log_with_no_readable_request_names_the_cause(tmp_path, body, options, cause):
    sagemaker(tmp_path, body, **options)
    with pytest.raises(DataError, match=cause):
        monitored(tmp_path, reference=["a", "b", "y"])


@pytest.mark.parametrize(
    ("request_body", "response", "age", "note"),
    [
        ('{"instances": [[41,', "0.5", None, "a request is malformed"),
        ({"inputs": [tensor("x", [2, 2], [1])]}, "0.5", None, "a request is malformed"),
        ({"instances": []}, "0.5", None, "a request is empty"),
        ("41", "0.5", None, "1 unnamed values, against 2 in format.inputs"),
        ("41,Rome", None, 41, "a request has no response"),
        ("41,Rome", {"error": "busy"}, 41, "a response is an error"),
        ("41,Rome", [[1, 2], [3, 4]], 41, "a response has 2 rows where the request has 1"),
    ],
)
def test_a_bad_request_is_a_row_of_missing_values(tmp_path, log, request_body, response, age, note):
    log(tmp_path, request_body, response, name="a")
    log(tmp_path, "30,Oslo", "0.25", name="b")
    data = monitored(tmp_path, format=NAMED, prediction="score")
    assert (rows(data)["age"], rows(data)["score"]) == ([age, 30], [None, 0.25])
    assert [note in said for said in data.notes()] == [True]


def test_a_record_that_is_cut_short_is_counted(tmp_path, log):
    first = log(tmp_path, "41,Rome", time=NOON - timedelta(days=1), name="a")
    first.write_bytes(first.read_bytes()[:9])
    log(tmp_path, "30,Oslo", name="b")
    data = dataset(tmp_path, format=NAMED)
    assert rows(data)["age"] == [30]
    assert [f"{first.name})" in said and "left out" in said for said in data.notes()] == [True]


def test_files_from_before_a_span_are_not_opened(tmp_path, log):
    for day in range(3):
        path = log(tmp_path, f"{day},Oslo", time=NOON + timedelta(day), name=str(day))
        if not day:
            stamp = path.stat().st_mtime
            path.write_text("damaged")
            os.utime(path, (stamp, stamp))
    span = between("2026-03-03", "2026-03-04")
    data = dataset(tmp_path, "inference_time", within=span, format={"type": log.__name__, **NAMED})
    assert (rows(data, span)["age"][0], data.notes()) == (1, [])
    assert at("2026-03-02 12:00") - 1 <= data.extent().first < at("2026-03-02 13:00")
    assert rows(data)["age"] == [1, 2]
    assert "left out" in data.notes()[0]
    later = between("2026-04-01", "2026-04-02")
    assert "age" in dataset(tmp_path, "inference_time", within=later, format=NAMED).schema.names


def test_a_captured_file_may_run_into_the_next_hour(tmp_path):
    late = sagemaker(tmp_path, "30,Oslo", time=NOON + timedelta(seconds=20))
    late.rename(sagemaker(tmp_path, "41,Rome", time=NOON - timedelta(minutes=1)))
    sagemaker(tmp_path, "52,Bern", time=NOON + timedelta(minutes=30))
    span = between("2026-03-02 12:00", "2026-03-02 13:00")
    data = dataset(tmp_path, "inference_time", within=span, partition="%Y/%m/%d/%H")
    assert rows(data, span)["column0"] == [30, 52]


def test_later_requests_keep_the_fingerprint_of_a_stretch(tmp_path, log):
    span, seen = between("2026-03-02", "2026-03-03"), []
    for name, day in (("a", 0), ("b", 1), ("c", 0)):
        log(tmp_path, "30,Oslo", time=NOON + timedelta(day), name=name)
        seen.append(dataset(tmp_path, "inference_time", within=span).fingerprint(span))
    assert seen[0] == seen[1] != seen[2]


def test_a_query_sees_the_records_unless_the_type_is_set(tmp_path):
    sagemaker(tmp_path, "30,Oslo", "0.25", plain=True)
    stored = 'select "captureData.endpointInput.data" as line from source'
    assert rows(dataset(tmp_path, query=stored)) == {"line": ["30,Oslo"]}
    assert "eventMetadata.eventId" in dataset(tmp_path, format={"type": "json"}).schema.names
    query = "select inference_time as ts, age * 2 as twice, prediction from source"
    unpacked = dataset(tmp_path, "ts", query=query, format={"type": "sagemaker", **NAMED})
    assert rows(unpacked) == {"ts": [NOON], "twice": [60], "prediction": [0.25]}


def test_a_kpi_reads_each_window_of_a_log_and_keeps_none(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "_last_queried", {})
    for day in range(3):
        sagemaker(tmp_path, f"{30 + day},Oslo", time=NOON + timedelta(day))
    query = "select sum(age) from source where inference_time between :start and :end"
    source = SourceSpec(uri=str(tmp_path), query=query, format={"type": "sagemaker", **NAMED})
    days = [Window(start=NOON + timedelta(n), end=NOON + timedelta(n, 60)) for n in range(3)]
    assert [opening.query_value(source, day, ZoneInfo("UTC")) for day in days] == [30, 31, 32]
    assert not opening._last_queried


def test_an_older_kserve_record_takes_the_time_of_its_file(tmp_path):
    kserve(tmp_path, {"instances": [[1]]}, {"predictions": [0]}, dated=False)
    data = dataset(tmp_path, "inference_time")
    assert times(data) == ["2026-03-02 12:00"]
    assert "takes that of its file" in data.notes()[0]


@pytest.mark.parametrize("suffix", ["json", "csv", "parquet"])
def test_kserve_pairs_are_found_across_batches(tmp_path, suffix):
    def request(name, age):
        return kserve_record("request", {"instances": [[age, "Oslo"]]}, name)

    def response(name, score):
        return kserve_record("response", {"predictions": [score]}, name)

    batches = {
        "01-request": [request("01", 30), request("2", 41), kserve_record("request", b"", "ping")],
        "2-response": [response("2", 0.5), request("2", 52), response("lost", 0.9)],
        "3-response": [response("01", 0.25), response("2", 0.75)],
    }
    for name, records in batches.items():
        path = tmp_path / f"{name}.{suffix}"
        flat = pd.DataFrame(records)[["Bytes", "ContentType", "ReqType", "Id", "Component"]]
        flat.columns = ["bytes", "contentType", "reqType", "id", "component"]
        if suffix == "json":
            path.write_text(json.dumps(records))
        else:
            getattr(flat, f"to_{suffix}")(path, index=False)
    data = dataset(tmp_path, format=NAMED)
    read = rows(data)
    assert (read["age"], read["prediction"]) == ([30, 41, 52], [0.25, 0.5, 0.75])
    assert any("a response has no request" in note for note in data.notes())


def test_the_logs_of_two_kserve_components_are_not_mixed(tmp_path):
    for component in ("predictor", "transformer"):
        record = kserve_record("request", [[1]], component=component)
        (tmp_path / f"{component}-request.json").write_text(json.dumps(record))
    with pytest.raises(DataError, match="logs of cvr/predictor and cvr/transformer"):
        dataset(tmp_path)


def traffic(first_day, days):
    random, count = np.random.default_rng(first_day), days * 240
    return pd.DataFrame(
        {
            "ts": pd.date_range(f"2026-03-{first_day:02}", periods=count, freq="6min", tz="UTC"),
            "age": random.integers(18, 80, count),
            "basket": random.lognormal(3, 0.5, count).round(2),
            "score": random.random(count).round(4),
            "label": random.integers(0, 2, count),
        }
    )


def serve(log, folder, frame, columns=("age", "basket")):
    for first in range(0, len(frame), 10):
        some = frame[first : first + 10]
        request = some[list(columns)].to_csv(header=False, index=False)
        name = f"{some['ts'].iloc[0]:%d%H}"
        log(folder, request, {"predictions": list(some["score"])}, some["ts"].iloc[0], name)


@pytest.mark.parametrize("reference", ["timed.csv", "bare.csv", "before"])
def test_init_drafts_a_monitor_that_finds_a_thousandfold_fault(tmp_path, log, reference):
    train, current = traffic(1, 7), traffic(8, 2)
    current.loc[240:, "basket"] *= 1000
    train.to_csv(tmp_path / "timed.csv", index=False)
    train[["label", "age", "basket"]].to_csv(tmp_path / "bare.csv", index=False)
    serve(log, tmp_path / "before", train)
    serve(log, tmp_path / "logs", current)
    text = manifest_text(draft_for(str(tmp_path / reference), str(tmp_path / "logs"), None))
    assert f"type: {log.__name__}" in text
    assert ("partition:" in text) == (log is sagemaker)
    (tmp_path / "monitor.yaml").write_text(text)
    results = run(tmp_path / "monitor.yaml")
    assert "failed" not in {result.status for result in results}, text
    good, bad = (result for result in results if result.check == "drift")
    assert (good.status, good.rows, bad.status) == ("ok", 240, "alert"), text
    basket = "column1" if reference == "before" else "basket"
    assert [finding["labels"]["feature"] for finding in bad.findings] == [basket]


def test_a_model_names_the_values_and_a_junk_request_disturbs_no_other_day(tmp_path, log):
    train, current = traffic(1, 7), traffic(8, 3)
    model = LinearRegression().fit(train[["basket", "age"]], train["score"])
    current.loc[480:, "basket"] *= 1000
    serve(log, tmp_path, current, ["basket", "age"])
    junk = {"age": {"years": [1]}, "basket": "much", "note": float("nan")}
    log(tmp_path, junk, {"detail": "no"}, datetime(2026, 3, 9, 9, tzinfo=UTC), "junk")
    results = driftgauge.run(
        reference=train.drop(columns="label"),
        current=str(tmp_path),
        model=model,
        columns={"timestamp": "ts", "prediction": "score"},
    )
    first, _, last = (result for result in results if result.check == "drift")
    assert {result.status for result in results if result.window == first.window} == {"ok"}
    assert [finding["labels"]["feature"] for finding in last.findings] == ["basket"]


def test_a_day_of_unreadable_requests_alerts_and_a_single_one_does_not(tmp_path):
    current = traffic(8, 3)
    serve(sagemaker, tmp_path / "logs", current[:240])
    sagemaker(tmp_path / "logs", "{oops", time=datetime(2026, 3, 8, 9))
    for time in current["ts"][240:480]:
        sagemaker(tmp_path / "logs", "30", time=time)
    serve(sagemaker, tmp_path / "logs", current[480:])
    spec = {"data": {"current": {"uri": "logs"}}, "columns": {"timestamp": "ts"}}
    reference = traffic(1, 7)[["ts", "age", "basket"]]
    results = run(write_monitor(tmp_path, reference, **spec))
    alerting = {r.window.start.day for r in results if r.status != "ok"}
    assert alerting == {9}
    assert "a request is malformed (line 2 of cvr/AllTraffic/2026/03/08/09/" in results[0].message


@pytest.mark.parametrize(
    "example",
    [
        pytest.param("kserve", marks=pytest.mark.example("kserve")),
        pytest.param("sagemaker", marks=pytest.mark.example("sagemaker")),
    ],
)
def test_the_examples_find_the_day_in_cents(tmp_path, example):
    folder = shutil.copytree(ROOT / "examples" / example, tmp_path / "example")
    runpy.run_path(str(folder / "simulate.py"), run_name="__main__")
    results = run(folder / "monitor.yaml", start=datetime(2026, 3, 8, tzinfo=UTC))
    drift = [result for result in results if result.check == "drift"]
    assert [(r.status, r.rows) for r in drift] == [("ok", 600), ("ok", 600), ("alert", 600)]
    assert {finding["labels"].get("feature") for finding in drift[-1].findings} >= {
        "basket",
        "score",
    }
    assert not drift[0].message
    labelled = [result.labelled_rows for result in results if result.check == "performance"]
    assert labelled == ([600] * 3 if example == "sagemaker" else [])
