import pytest

from driftgauge.checks.drift.check import Drift
from tests.support.monitors import driftgauge, json_lines, run, write_monitor
from tests.support.traffic import on_day, traffic


def write(folder, **spec):
    current = traffic(14, 3)
    current.loc[on_day(current, 15), "spend"] *= 100
    return write_monitor(
        folder, traffic(0, 14), current, **{"columns": {"timestamp": "ts"}, **spec}
    )


def test_the_table_says_which_window_alerted_and_why(tmp_path):
    done = driftgauge("run", write(tmp_path), "--fail-on-alert", cwd="/")
    assert done.returncode == 3
    assert "2026-01-20" in done.stdout
    assert "spend is " in done.stdout


def test_a_half_written_file_does_not_pass_for_no_alert(tmp_path):
    manifest = write(tmp_path, data={"current": {"uri": "logs"}})
    (tmp_path / "logs").mkdir()
    traffic(14, 1).to_parquet(tmp_path / "logs/1.parquet")
    (tmp_path / "logs/2.parquet").write_bytes(traffic(15, 1).to_parquet()[:3000])
    done = driftgauge("run", manifest, "--fail-on-alert", "--output", "json")
    assert {line["status"] for line in json_lines(done)} == {"ok"}
    assert done.returncode == 1
    assert "Cannot read 2.parquet" in done.stderr


def test_json_has_a_line_for_each_chosen_check_and_window(tmp_path):
    options = ["--output", "json", "--check", "drift", "--from", "2026-01-20", "--to", "2026-01-21"]
    done = driftgauge(
        "run", write(tmp_path), *options, "--store", "kept", "--report", "r.html", cwd=tmp_path
    )
    [result] = json_lines(done)
    assert done.returncode == 0
    assert result["window"] == {"start": "2026-01-20T00:00:00Z", "end": "2026-01-21T00:00:00Z"}
    assert (result["schemaVersion"], result["status"], result["rows"]) == (1, "alert", 400)
    assert list((tmp_path / "kept/default/test/results/drift").iterdir())
    assert "spend" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("spec", "options", "status", "words"),
    [
        ({"data": {"current": {"uri": "gone.parquet"}}}, [], 1, "gone.parquet"),
        ({"data": {"reference": {"uri": "gone.csv"}}}, [], 1, "gone.csv"),
        (
            {"data": {"reference": {"uri": "lost.csv"}}, "columns": {"label": "y"}},
            [],
            1,
            "lost.csv",
        ),
        ({"columns": {"timestamp": "time"}}, [], 1, "no column 'time'"),
        ({"columns": {"features": ["agee"]}}, [], 1, "did you mean 'age'?"),
        ({"columns": {"label": "sold"}}, [], 1, "no column 'sold'"),
        ({"model": {"uri": "no-model"}}, [], 1, "no-model"),
        ({"colums": {}}, [], 2, "did you mean 'columns'?"),
        ({}, ["--check", "drfit"], 2, "did you mean 'drift'?"),
        ({}, ["--from", "yesterday"], 2, "--from must be like"),
        ({}, ["--from", "2027-01-01"], 2, "the data spans 2026-01-19 to 2026-01-21"),
        ({}, ["--chunk-rows", "100"], 2, "data that has no time"),
    ],
)
def test_a_mistake_gets_one_sentence_and_its_exit_status(tmp_path, spec, options, status, words):
    done = driftgauge("run", write(tmp_path, **spec), *options)
    [sentence] = [line for line in done.stderr.splitlines() if line.startswith("error: ")]
    assert (done.returncode, words in sentence) == (status, True), sentence
    assert "Traceback" not in done.stderr


def test_a_lost_model_or_a_bug_stops_no_other_check(tmp_path, monkeypatch):
    monkeypatch.setattr(Drift, "measure_all", lambda *_: 1 / 0)
    results = run(write(tmp_path, model={"uri": "no-model"}))
    seen = {(result.check, result.status) for result in results}
    assert seen == {("statistics", "ok"), ("drift", "failed"), ("attribution", "failed")}


def test_the_value_of_a_variable_appears_nowhere(tmp_path):
    manifest = write(
        tmp_path, data={"reference": {"uri": "${PLACE}/a.parquet"}}, store={"uri": "s"}
    )
    done = driftgauge("run", manifest, "-o", "json", env={"PLACE": str(tmp_path / "hush-hush")})
    written = [path.read_text() for path in tmp_path.glob("s/**/*.json")]
    assert "${PLACE}/a.parquet" in done.stderr
    assert len(written) > 1
    assert "hush-hush" not in "".join([done.stdout, done.stderr, *written])
