"""Real PostgreSQL, MySQL and MariaDB servers give what the same rows give in a file."""

import json
import re
import uuid
from datetime import UTC, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from driftgauge.api.excerpts import without_excerpts
from driftgauge.api.result import Window
from driftgauge.api.sources import SourceSpec
from driftgauge.errors import DataError
from driftgauge.sources.connection import Database
from driftgauge.sources.opening import query_value
from driftgauge.sources.source import Extent
from tests.sources.reading import at, between, dataset, rows, times
from tests.support.lakes import LAKES
from tests.support.monitors import run, write_monitor
from tests.support.programs import free_port
from tests.support.servers import mysql_server, postgres_server

pytestmark = pytest.mark.xdist_group("databases")

BERLIN, SERVERS_ZONE = "Europe/Berlin", "America/New_York"
IN_BOUNDS = "where ts >= :start and ts < :end"


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with (
        postgres_server() as postgres,
        mysql_server(tmp_path_factory.mktemp("mysql"), SERVERS_ZONE) as mysql,
        mysql_server(tmp_path_factory.mktemp("mariadb"), SERVERS_ZONE, mariadb=True) as mariadb,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in (postgres.environment | mysql.environment).items():
            patch.setenv(name, value)
        hours = pd.date_range("2026-10-20", "2026-11-05", freq="h").to_pydatetime()
        for server in (mysql, mariadb):
            server.execute(
                "create table hours (ts timestamp null, wall datetime)",
                "insert into hours values (%s, %s)",
                rows=[(hour, hour) for hour in hours],
            )
        yield {"postgres": postgres, "mysql": mysql, "mariadb": mariadb}


@pytest.fixture
def postgres(servers):
    return servers["postgres"]


@pytest.fixture(params=["mysql", "mariadb"])
def mysql(servers, request):
    return servers[request.param]


def orders():
    """Ten days, in one of which Berlin's clocks go back. The last day is in cents."""
    random, count = np.random.default_rng(0), 3000
    cents = (random.lognormal(3, 0.5, count) * np.where(np.arange(count) < 2700, 100, 1e4)).round()
    return pd.DataFrame(
        {
            "ts": pd.date_range(
                "2026-10-17 22:00", periods=count, freq="289s", tz="UTC", unit="us"
            ),
            "id": [str(uuid.UUID(int=n)) for n in range(count)],
            "age": pd.Series(random.integers(18, 80, count), dtype="Int64").mask(cents % 20 == 0),
            "basket": [Decimal(int(each)).scaleb(-2) for each in cents],
            "city": random.choice(["Köln", "Oslo", "Paris, TX"], count),
            "born": (np.datetime64("1980-01-01") + random.integers(0, 9000, count)).tolist(),
            "score": random.random(count),
        }
    )


def comparable(value):
    """Sums differ in their last digits when rows come in other batches."""
    if isinstance(value, dict):
        return {k: comparable(v) for k, v in value.items() if k not in ("baseline", "origin")}
    if isinstance(value, list):
        return list(map(comparable, value))
    return float(f"{value:.9g}") if isinstance(value, float) else value


def load_orders(servers, logged):
    shared = "age int, basket decimal(12, 2), city {}, born date, score double precision".format
    cities = "enum ('Köln', 'Oslo', 'Paris, TX')"
    servers["postgres"].execute(f"create type city as {cities}")
    servers["postgres"].load("orders", "ts timestamptz, id uuid, " + shared("city"), logged)
    plain = logged.assign(ts=logged.ts.dt.tz_localize(None)).astype(object)
    for kind in ("mysql", "mariadb"):
        servers[kind].execute(
            f"create table orders (ts timestamp null, id char(36), {shared(cities)})",
            f"insert into orders values ({', '.join(['%s'] * 7)})",
            rows=plain.where(plain.notna(), None).values.tolist(),
        )


def test_one_monitor_gives_the_same_results_after_deletes_and_updates(tmp_path, servers):
    logged = orders()
    load_orders(servers, logged)
    for server in servers.values():
        server.execute("delete from orders where score < 0.1")
        server.execute("update orders set city = 'Oslo', basket = basket + 1 where age > 70")
    left = logged[logged.score >= 0.1].copy()
    is_old = (left.age > 70).fillna(False)
    left.loc[is_old, "city"], left.loc[is_old, "basket"] = "Oslo", left.basket[is_old] + 1
    left.to_parquet(tmp_path / "orders.parquet", index=False)
    left.to_csv(tmp_path / "orders.csv", index=False)
    first = pa.Table.from_pandas(logged, preserve_index=False).replace_schema_metadata()
    lakes = {kind: new(tmp_path / f"orders.{kind}", first.schema) for kind, new in LAKES.items()}
    for lake in lakes.values():
        lake.append(first)
        lake.delete("id", list(logged.id[logged.score < 0.1]))
        lake.update(pa.Table.from_pandas(left[is_old], first.schema, preserve_index=False), "id")

    sources = {kind: {"uri": f"orders.{kind}"} for kind in ("parquet", "csv", "delta")}
    sources["iceberg"] = {"uri": lakes["iceberg"].table.metadata_location}
    sources |= {k: {"uri": s.uri, "query": "select * from orders"} for k, s in servers.items()}
    results = {}
    for kind, source in sources.items():
        manifest = write_monitor(
            tmp_path,
            data={"reference": {"from": "2026-10-18", "to": "2026-10-25"}, "current": source},
            columns={"timestamp": "ts", "id": "id", "prediction": "score"},
            schedule={"timeZone": BERLIN},
            checks={"kpi": {"metrics": [{"name": "basket", "expression": "avg(basket)"}]}},
        )
        found = run(manifest, start=datetime(2026, 10, 25, tzinfo=UTC))
        results[kind] = comparable([result.to_wire() for result in found])
    drift = [result["status"] for result in results["parquet"] if result["check"] == "drift"]
    assert drift == ["ok", "ok", "alert"]
    for kind, found in results.items():
        assert found == results["parquet"], kind


NOON = datetime(2026, 3, 1, 12, 0, 0, 250_000)
DOCUMENT = {"user": {"age": 41.5, "city": "Köln"}, "vector": [0.5, 2.0]}
TYPES = {
    "postgres": [
        ("numeric(10, 2)", "19.90", pa.array([Decimal("19.90")])),
        ("real", "4.99", pa.array([4.99], pa.float32())),
        ("boolean", "true", pa.array([True])),
        ("uuid", str(uuid.UUID(int=7)), pa.array([uuid.UUID(int=7).bytes], pa.uuid())),
        ("jsonb", json.dumps(DOCUMENT), pa.array([DOCUMENT])),
        ("real[]", "{0.1,2}", pa.array([[0.1, 2]], pa.list_(pa.float32()))),
        ("text[]", "{a,b}", pa.array([["a", "b"]])),
        ("timestamptz", f"{NOON}Z", pa.array([NOON.replace(tzinfo=UTC)])),
        ("timestamp", str(NOON), pa.array([NOON])),
        ("date", "2026-03-01", pa.array([NOON.date()])),
        ("time", "12:00:00.25", pa.array([NOON.time()])),
        ("interval", "1 year 2 days 3 s", pa.array([362 * 86400 + 3], pa.duration("s"))),
        ("money", "19.90", pa.array([19.9])),
        ("char(9)", "BB", pa.array(["BB"])),
        ("cidr", "10.0.0.0/8", pa.array(["10.0.0.0/8"])),
        ("int4range", "[1,3)", pa.array(["[1,3)"])),
        ("point[]", '{"(1,2)"}', pa.array(['{"(1,2)"}'])),
    ],
    "mysql": [
        ("decimal(10, 2)", "19.90", pa.array([Decimal("19.90")])),
        ("float", "4.99", pa.array([4.99], pa.float32())),
        ("boolean", "1", pa.array([1])),
        ("bit(1)", "\x01", pa.array([1])),
        ("json", json.dumps(DOCUMENT, ensure_ascii=False), pa.array([DOCUMENT])),
        ("timestamp(6)", str(NOON), pa.array([NOON.replace(tzinfo=UTC)])),
        ("datetime(6)", str(NOON), pa.array([NOON])),
        ("date", "2026-03-01", pa.array([NOON.date()])),
        ("time", "100:00:03", pa.array([360_003], pa.duration("s"))),
    ],
}
TYPES["mariadb"] = [each for each in TYPES["mysql"] if each[0] != "json"]  # Its JSON is text.


@pytest.mark.parametrize("kind", TYPES)
def test_each_type_reads_as_it_does_from_parquet(tmp_path, servers, kind):
    server, (types, texts, arrays) = servers[kind], zip(*TYPES[kind], strict=True)
    names = [f"c{index}" for index in range(len(types))]
    server.execute(f"create table typed ({', '.join(map('{} {}'.format, names, types))})")
    values = ", ".join(map("'{}'".format, texts)), ", ".join(["null"] * len(types))
    server.execute("insert into typed values ({}), ({})".format(*values))
    stored = pa.table([pa.chunked_array([a, pa.nulls(1, a.type)]) for a in arrays], names)
    pq.write_table(stored, tmp_path / "typed.parquet")
    file = dataset(tmp_path / "typed.parquet", zone=BERLIN)
    database = dataset(server.uri, zone=BERLIN, query="select * from typed")
    assert rows(database) == rows(file)
    assert database.notes() == []


@pytest.mark.parametrize(
    ("kind", "types", "placeholders"),
    [
        ("postgres", ["timestamptz", "timestamp", "date"], ["infinity", "-infinity"]),
        ("mysql", ["timestamp", "datetime", "date"], ["0000-00-00", "2026-03-00"]),
        ("mariadb", ["timestamp", "datetime", "date"], ["0000-00-00", "2026-03-00"]),
    ],
)
def test_infinite_and_zero_dates_are_missing(servers, kind, types, placeholders):
    server = servers[kind]
    server.execute("create table odd (a {}, b {}, c {})".format(*types))
    for value in (*placeholders, "2026-03-01"):
        server.execute(f"insert into odd values ('{value}', '{value}', '{value}')")
    for stamp in "abc":
        source = dataset(server.uri, stamp, query="select * from odd")
        found = rows(source, between("2026-02-27", "2026-03-02"))
        assert [*found.values()] == [[None, None, datetime(2026, 3, 1, tzinfo=UTC)]] * 3
        assert source.extent() == Extent(at("2026-03-01"), at("2026-03-01"))


def test_infinite_numbers_and_intervals_are_missing_in_a_run(tmp_path, postgres):
    value = "case when n % 10 = 0 then 'infinity' else '1' end"
    query = f"select {value}::numeric x, {value}::interval y from generate_series(1, 100) n"
    source = {"uri": postgres.uri, "query": query}
    results = run(write_monitor(tmp_path, data={"reference": source, "current": source}))
    assert [result.status for result in results] == ["ok", "ok"]
    missing = [m["value"] for m in results[0].measurements if m["name"] == "missing_ratio"]
    assert missing == [0.1, 0.1]


@pytest.mark.parametrize("kind", ["integer", "date", "timestamptz", "uuid"])
def test_a_cell_that_postgres_cannot_cast_stays_out_of_the_cluster(tmp_path, postgres, kind):
    query = f"""select cell::{kind} x from unnest(array['Ann "Nan" O''Neil']) cell"""
    source = {"uri": postgres.uri, "query": query}
    message = run(write_monitor(tmp_path, data={"reference": source, "current": source}))[0].message
    assert "Neil" in message
    assert not {"Ann", "Nan", "Neil"} & set(re.findall(r"\w+", without_excerpts(message)))


def test_a_run_fetches_only_the_columns_that_it_uses_and_each_row_once(
    tmp_path, postgres, monkeypatch
):
    query = """select '2026-03-01'::timestamptz + n * interval '5 min' ts, n id, n % 7 x,
        n % 3 paid, 1 / (n - 2000) breaks from generate_series(1, 2000) n"""
    labels = "select n id, n % 2 y, n % 5 refund, 1 / (n - 2000) b from generate_series(1, 2000) n"
    source, fetched, tables = {"uri": postgres.uri, "query": query}, [], Database.tables

    def counting(*arguments):
        for table in tables(*arguments):
            fetched.append((table.column_names, len(table)))
            yield table

    monkeypatch.setattr(Database, "tables", counting)
    manifest = write_monitor(
        tmp_path,
        data={"reference": source, "current": source, "labels": {**source, "query": labels}},
        columns={"timestamp": "ts", "id": "id", "label": "y", "features": ["x"]},
        checks={"kpi": {"metrics": [{"name": "net", "expression": "avg(paid - refund)"}]}},
        store={"uri": "store"},
    )
    assert "failed" not in {result.status for result in run(manifest)}
    assert sum(count for names, count in fetched if names == ["ts", "id", "x", "paid"]) == 4000
    assert not [names for names, count in fetched if "x" in names and "paid" not in names]


@pytest.mark.parametrize("zone", ["UTC", BERLIN, SERVERS_ZONE, "Asia/Kathmandu"])
def test_a_mysql_timestamp_is_an_instant_and_a_datetime_a_wall_time(mysql, zone):
    instants = dataset(mysql.uri, "ts", zone, query="select ts from hours")
    every_hour = pd.date_range("2026-10-20", "2026-11-05", freq="h").strftime("%Y-%m-%d %H:%M")
    assert times(instants) == list(every_hour)
    day = times(instants, between("2026-10-22", "2026-10-23"))
    assert set(every_hour[48:72]) <= set(day) <= set(every_hour[45:75])
    walls = dataset(mysql.uri, "wall", zone, query="select wall from hours")
    first = datetime(2026, 10, 20, tzinfo=ZoneInfo(zone)).astimezone(UTC)
    assert times(walls)[0] == f"{first:%Y-%m-%d %H:%M}"


def value_of(server, query, day="2026-10-22", zone="UTC"):
    start = pd.Timestamp(day, tz=zone)
    window = Window(start=start, end=start + pd.DateOffset(days=1))
    return query_value(SourceSpec(uri=server.uri, query=query), window, ZoneInfo(zone))


def test_mysql_bounds_hold_for_both_types_or_are_refused(mysql):
    first = f"select min(unix_timestamp(ts)) from hours {IN_BOUNDS}"
    assert value_of(mysql, first, zone=BERLIN) == at("2026-10-21 22:00") / 1e6
    count = f"select count(*) from hours {IN_BOUNDS}"
    assert value_of(mysql, count, "2026-11-01", SERVERS_ZONE) == 25
    assert value_of(mysql, count.replace("ts", "wall"), "2026-10-25", BERLIN) == 24
    with pytest.raises(DataError, match=r"does not know Europe/Berlin.*mysql_tzinfo_to_sql"):
        value_of(mysql, count, "2026-10-25", BERLIN)


def test_mysql_takes_a_zone_by_name_once_it_knows_it(mysql):
    mysql.execute(
        "insert into mysql.time_zone values (1, 'N')",
        "insert into mysql.time_zone_name values ('Europe/Paris', 1)",
        "insert into mysql.time_zone_transition_type values (1, 0, 3600, 0, '')",
        "insert into mysql.time_zone_transition_type values (1, 1, 7200, 1, '')",
        "insert into mysql.time_zone_transition values (1, %s, %s)",
        rows=[
            (int(hour.timestamp()), int(bool(hour.dst())))
            for hour in pd.date_range(
                "2026-01-01 01:00", f"{datetime.now().year + 2}", freq="W", tz="UTC"
            ).tz_convert("Europe/Paris")
        ],
    )
    count = f"select count(*) from hours {IN_BOUNDS}"
    assert value_of(mysql, count, "2026-10-25", "Europe/Paris") == 25


@pytest.mark.parametrize(
    ("kind", "query"),
    [
        ("mysql", "select 7 x # it's not :end; or is it?"),
        ("mysql", "select 7 as `x`, 1 as `it's :start; -- 5%`;"),
        ("mysql", r"select 5--2 x, 'it\'s :end; #' y from dual where :start < :end"),
        ("mysql", "with t as (select 7 x) select /*+ no_merge(t) */ x from t order by x"),
        ("mariadb", "with t as (select 7 x) select `x` from t # it's not :end"),
        ("postgres", "select length($a$'$$:end$a$) x; -- it's"),
        ("postgres", r"select 6 # 1 x, E'it\'s :end;' y where :start::date < :end"),
        ("postgres", """select ('{"a": {"b": 7}}'::jsonb #>> '{a,b}')::int x, '5%' y"""),
        ("postgres", "select (array[6, 7])[2:2] v, 7 x /* a /* b */ c */"),
    ],
)
def test_a_database_gets_its_own_syntax_as_it_was_written(servers, kind, query):
    assert rows(dataset(servers[kind].uri, query=query))["x"] == [7]


@pytest.mark.parametrize("kind", ["postgres", "mysql", "mariadb"])
def test_a_query_is_one_statement_that_changes_nothing(servers, kind):
    server = servers[kind]
    server.execute("create table kept as select 1 x")
    with pytest.raises(DataError, match="one statement"):
        value_of(server, "commit; delete from kept")
    with pytest.raises(DataError):
        value_of(server, "delete from kept")
    with pytest.raises(DataError):
        value_of(server, "drop table kept")
    assert value_of(server, "select count(*) from kept;") == 1


def test_another_postgres_driver_is_read_only_too(postgres):
    from sqlalchemy.dialects import registry

    registry.register("postgresql.other", "sqlalchemy.dialects.postgresql.psycopg", "dialect")
    uri = postgres.uri.replace("postgresql:", "postgresql+other:")
    query = "select extract(hour from :start) x, current_setting('transaction_read_only') y"
    found = rows(dataset(uri, zone="Asia/Tokyo", query=query))
    assert found == {"x": [9], "y": ["on"]}


@pytest.mark.parametrize(
    ("login", "query", "cause"),
    [
        ("bi:wrong-secret@127.0.0.1:{port}", "select 1", "Access denied"),
        ("bi:${{MYSQL_PASSWORD}}@127.0.0.1:{closed}", "select 1", "refused"),
        ("bi:${{MYSQL_PASSWORD}}@127.0.0.1:{port}", "select * from gone", "doesn't exist"),
        ("bi:${{MYSQL_PASSWORD}}@127.0.0.1:{port}", "select sleep(5)", "timed out after 2s"),
    ],
)
def test_mysql_trouble_gets_one_sentence(mysql, login, query, cause):
    uri = f"mysql://{login.format(port=mysql.port, closed=free_port())}/shop"
    with pytest.raises(DataError, match=cause) as caught:
        dataset(uri, query=query, timeout="2s" if "sleep" in query else None)
    assert not any(text in str(caught.value) for text in ("\n", "secret", "9c1e"))


def test_one_odd_value_in_a_json_column_costs_only_itself(servers):
    query = """select case i when 1200 then '{"a": "x", "b": 2}' when 1300 then '[]'
               else '{"a": 1, "b": 2}' end::jsonb as j from generate_series(1, 1500) i"""
    source = dataset(servers["postgres"].uri, query=query)
    read = rows(source)
    assert (read["j.a"].count(1), read["j.b"].count(2)) == (1498, 1499)
    assert "'j.a'" in source.notes()[0]
