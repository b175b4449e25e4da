import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta, timezone
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whilom.kg import cypher
from whilom.kg.cypher import run_query
from whilom.kg.cypher_guard import admit
from whilom.kg.engine import Connection, open_database
from whilom.kg.errors import QueryError

ENDLESS = (
    "UNWIND range(1, 9999) AS a UNWIND range(1, 9999) AS b UNWIND range(1, 9999) AS c RETURN sum(a * b + c)"
)
CITY = "MATCH ()-[:FACT]->(o) RETURN o.name AS city"
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and address-space limits")


def save_graph(path, city):
    with open_database(path) as database, Connection(database) as connection:
        connection.execute("CREATE NODE TABLE Entity(name STRING PRIMARY KEY)")
        connection.execute("CREATE REL TABLE FACT(FROM Entity TO Entity, valid_from TIMESTAMP)")
        connection.execute(
            "CREATE (:Entity {name: 'user'})-[:FACT {valid_from: timestamp('2024-05-01 12:00:00')}]->"
            f"(:Entity {{name: '{city}'}})"
        )
    return path


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return save_graph(tmp_path_factory.mktemp("graph") / "graph.kuzu", "Porto")


def test_nodes_edges_and_paths_are_plain_dicts_with_aware_times(graph):
    [row] = run_query(graph, "MATCH p = (s)-[f:FACT]->(o) RETURN o, f, p, collect(f.valid_from) AS times;")
    noon = datetime(2024, 5, 1, 12, tzinfo=UTC)
    assert type(row["o"]) is dict
    assert row["o"]["name"] == "Porto"
    assert row["f"]["valid_from"] == row["p"]["_rels"][0]["valid_from"] == row["times"][0] == noon


@pytest.mark.parametrize(("hour", "count"), [(20, 0), (21, 1)])
def test_an_aware_parameter_is_compared_in_utc(graph, hour, count):
    moment = datetime(2024, 5, 1, hour, tzinfo=timezone(timedelta(hours=9)))
    assert len(run_query(graph, "MATCH ()-[f]->() WHERE f.valid_from <= $t RETURN f", {"t": moment})) == count


@pytest.mark.parametrize(
    "value",
    [
        "'; CREATE (:Entity) //",
        7,
        1.5,
        True,
        None,
        date(2024, 2, 29),
        ["a"],
        [{"a": 1, "b": 2}, {"b": 3, "a": 4}],
    ],
)
def test_a_parameter_comes_back_as_it_went_in(graph, value):
    assert run_query(graph, "RETURN $create AS v", {"create": value, "unused": object()}) == [{"v": value}]


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("RETURN 'create; load from' AS v", "create; load from"),
        (r"""RETURN "a \" ; DELETE" AS v""", 'a " ; DELETE'),
        ("RETURN 'a//b /* c' AS v", "a//b /* c"),
        ("// create it's\nRETURN /* load; */ 1 AS v // delete", 1),
        ("WITH {create: 1, load: 2} AS m RETURN m.create + m.load AS v", 3),
        ("WITH 1 AS `load from; x` RETURN `load from; x` AS v", 1),
        ("UNWIND [2] AS load WITH load, 3 AS copy WHERE load > 1 RETURN copy * load AS v", 6),
        ("CALL table_info('FACT') RETURN name AS v", "valid_from"),
        ("optional match (e:Entity {name: 'nobody'}) return e.name as v", None),
        ("MATCH (e) WHERE EXISTS { MATCH (e)-[:FACT*1..2]->() } RETURN e.name AS v", "user"),
        ("RETURN 1.5e2 AS v", 150),
    ],
)
def test_a_harmless_query_runs_whatever_words_it_holds(graph, query, value):
    assert run_query(graph, query) == [{"v": value}]


@pytest.mark.parametrize(
    "query",
    [
        "CREATE (:Entity {name: 'x'})",
        "MATCH (e) SET e.name = 'x'",
        "MATCH (e) DETACH DELETE e",
        "MATCH (e) WITH * MERGE (:Entity {name: 'x'})",
        "DROP TABLE FACT",
        "COPY (RETURN 1) TO 'FOLDER/out.csv'",
        "EXPLAIN COPY (RETURN 1) TO 'FOLDER/out.csv'",
        "PROFILE EXPORT DATABASE 'FOLDER/out'",
        "ATTACH 'FOLDER/other.kuzu' AS other (dbtype kuzu)",
        "LOAD EXTENSION 'FOLDER/none'",
        "LOAD FROM 'FOLDER/in.csv' RETURN *",
        "UNWIND [1] AS x lOaD/**/FROM 'FOLDER/in.csv' RETURN *",
        "WITH 1 AS x WHERE x = 1LOAD FROM 'FOLDER/in.csv' RETURN *",
        "WITH 1 AS x WHERE x = 1e0LOAD FROM 'FOLDER/in.csv' RETURN *",
        "WITH 1 AS x WHERE x = 1. LOAD FROM 'FOLDER/in.csv' RETURN *",
        "WITH 1 AS x WITH DISTINCT * LOAD FROM 'FOLDER/in.csv' RETURN *",
        "WITH 1 AS x /* **/ ' */ LOAD FROM 'FOLDER/in.csv' RETURN * //'",
        r"WITH '\\' AS x LOAD FROM 'FOLDER/in.csv' RETURN *",
        "CALL read_csv_serial('FOLDER/in.csv') RETURN *",
        "CALL `read_csv_serial`('FOLDER/in.csv') RETURN *",
        "CALL threads = 8",
        "RETURN 1; COPY (RETURN 1) TO 'FOLDER/out.csv'",
        "COMMIT; CREATE (:Entity {name: 'x'})",
    ],
)
def test_a_query_cannot_write_or_touch_files(graph, tmp_path, query):
    (tmp_path / "in.csv").write_text("private,1\n")
    before = graph.read_bytes()
    with pytest.raises(QueryError, match=r"only reads|one statement|Parser exception"):
        run_query(graph, query.replace("FOLDER", tmp_path.as_posix()))
    assert graph.read_bytes() == before
    assert [path.name for path in (*tmp_path.iterdir(), *graph.parent.iterdir())] == ["in.csv", "graph.kuzu"]


@pytest.mark.parametrize(
    ("query", "params", "message"),
    [
        (" // nothing", None, "empty"),
        (None, None, "must be a string"),
        ("RETURN 'open", None, "never closed"),
        ("RETURN '\ud83c'", None, "not text"),
        ("RETURN 1" + " " * 100_000, None, "limit is 100,000"),
        ("MATCH (e:Nothing) RETURN e", None, "Nothing does not exist"),
        ("RETURN $t", None, r"\$t, which has no value"),
        ("RETURN $t", [1], "must map names"),
        ("RETURN $t", {"t": object()}, r"\$t holds a value of type object"),
        ("RETURN $t", {"t": 2**70}, "64 bits"),
        ("RETURN $t", {"t": [1, "x"]}, "failed"),
    ],
    ids=range(11),
)
def test_bad_input_is_a_clear_error(graph, query, params, message):
    with pytest.raises(QueryError, match=message):
        run_query(graph, query, params)


def test_a_missing_or_damaged_graph_is_a_clear_error(tmp_path):
    with pytest.raises(QueryError, match="no graph file"):
        run_query(tmp_path / "graph.kuzu", "RETURN 1")
    (tmp_path / "graph.kuzu").write_bytes(b"junk" * 5000)
    with pytest.raises(QueryError):
        run_query(tmp_path / "graph.kuzu", "RETURN 1")


def test_too_many_rows_is_an_error_and_not_a_cut(graph):
    assert len(run_query(graph, "UNWIND range(1, 5) AS n RETURN n", max_rows=5)) == 5
    with pytest.raises(QueryError, match="6 rows and the limit is 5"):
        run_query(graph, "UNWIND range(1, 6) AS n RETURN n", max_rows=5)


def test_a_result_over_the_size_limit_is_refused(graph, monkeypatch):
    monkeypatch.setattr(cypher, "RESULT_BYTES", 1000)
    with pytest.raises(QueryError, match="bytes and the limit is 1,000"):
        run_query(graph, "RETURN repeat('x', 2000) AS v")


def test_an_endless_query_is_stopped_and_the_next_one_runs(graph):
    with pytest.raises(QueryError, match=r"time limit of 0\.3 s"):
        run_query(graph, ENDLESS, timeout=0.3)
    assert run_query(graph, CITY) == [{"city": "Porto"}]


def test_a_query_that_crashes_kuzu_does_not_crash_the_caller(graph):
    with pytest.raises(QueryError, match="crashed Kùzu"):
        run_query(graph, "RETURN timestamp('9999-12-31') + interval('9 years')")
    assert run_query(graph, CITY) == [{"city": "Porto"}]


@linux
@pytest.mark.parametrize("query", ["RETURN size(range(1, 30000000))", "RETURN size(repeat('x', 400000000))"])
def test_a_query_is_stopped_at_the_memory_limit(graph, monkeypatch, query):
    monkeypatch.setattr(cypher, "MEMORY_BYTES", 200 << 20)
    with pytest.raises(QueryError, match="memory limit"):
        run_query(graph, query, timeout=60)
    assert run_query(graph, CITY) == [{"city": "Porto"}]


def test_a_worker_that_died_while_idle_is_replaced(graph):
    run_query(graph, CITY)
    for worker in cypher._pool.idle:
        worker.process.kill()
        worker.process.wait()
    assert run_query(graph, CITY) == [{"city": "Porto"}]


def test_threads_each_get_the_rows_of_their_own_graph(graph, tmp_path):
    graphs = [graph, save_graph(tmp_path / "other.kuzu", "Lyon")] * 20
    with ThreadPoolExecutor(6) as threads:
        cities = [rows[0]["city"] for rows in threads.map(lambda path: run_query(path, CITY), graphs)]
    assert cities == ["Porto", "Lyon"] * 20


def test_no_file_is_held_between_queries(tmp_path):
    path = save_graph(tmp_path / "graph.kuzu", "Porto")
    run_query(path, CITY)
    with pytest.raises(QueryError):
        run_query(path, "RETURN nothing")
    with open_database(path) as database, Connection(database) as connection:
        connection.execute("MATCH (e {name: 'user'}) CREATE (e)-[:FACT]->(:Entity {name: 'Lyon'})")
    assert len(run_query(path, CITY)) == 2


def run_script(folder, text):
    (folder / "script.py").write_text(f"from whilom.kg import cypher\n{text}")
    root = str(Path(__file__).parents[2])
    return subprocess.run(
        [sys.executable, "script.py"],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": root},
        capture_output=True,
        text=True,
        timeout=60,
    )


def test_runs_from_an_unguarded_script_beside_a_kuzu_py(graph, tmp_path):
    for name in ("kuzu.py", "retrieval.py"):
        (tmp_path / name).write_text("raise SystemExit('shadowed')")
    done = run_script(tmp_path, f"print(cypher.run_query({str(graph)!r}, {CITY!r}))")
    assert (done.stdout, done.stderr) == ("[{'city': 'Porto'}]\n", "")


@linux
def test_a_forked_process_starts_workers_of_its_own(graph, tmp_path):
    script = f"""import os
def worker():
    cypher.run_query({str(graph)!r}, "RETURN 1")
    print(cypher._pool.idle[0].process.pid, flush=True)
worker()
if os.fork():
    os.wait()
worker()
"""
    parent, child, parent_again = run_script(tmp_path, script).stdout.split()
    assert parent == parent_again != child


@linux
def test_a_busy_worker_dies_with_its_parent(graph, tmp_path):
    script = f"""import os, threading
cypher.run_query({str(graph)!r}, "RETURN 1")
print(cypher._pool.idle[0].process.pid, flush=True)
threading.Timer(0.2, os._exit, [1]).start()
cypher.run_query({str(graph)!r}, {ENDLESS!r}, timeout=60)
"""
    status = Path(f"/proc/{int(run_script(tmp_path, script).stdout)}/status")

    def running():
        try:
            return "zombie" not in status.read_text()
        except OSError:
            return False

    for _ in range(300):
        if running():
            time.sleep(0.05)
    assert not running()


PIECES = [
    "RETURN ",
    "WITH ",
    "1",
    " AS ",
    "x",
    "load",
    " FROM ",
    "'",
    '"',
    "`",
    "\\",
    "/*",
    "*/",
    "//",
    "\n",
    ";",
    "$",
    ".",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12))
def test_an_admitted_statement_is_admitted_unchanged_again(pieces):
    try:
        statement, _ = admit("RETURN " + "".join(pieces), None)
    except QueryError:
        return
    assert admit(statement, None)[0] == statement
