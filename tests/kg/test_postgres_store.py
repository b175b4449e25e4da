"""What PostgreSQL adds to the journal's contract: connections that drop, passwords, and moving a store."""

import os
import re
import signal
import stat
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx
import pytest

from whilom import InputError, Memory, StoreError
from whilom._core.spaces import open_store
from whilom.kg.journal import FORMAT, Row

pytestmark = pytest.mark.full


def row(position, body="{}"):
    return Row(position, "", "message", "2025-01-10T09:00:00.000000+00:00", body, b"", 0)


def write(journal, *rows):
    with journal.writing():
        journal.append(rows)


def objects(memory, user="ana"):
    return sorted(fact.object for fact in memory.facts(user_id=user))


@pytest.fixture
def journal(relay):
    with closing(open_store(relay.url)) as store:
        yield store.journal("user-a")


@pytest.fixture
def impatient(postgres, monkeypatch):
    monkeypatch.setattr("whilom.kg.postgres_connections.RECONNECT_SECONDS", 0.2)


def test_a_newer_format_is_refused_untouched(postgres, database):
    postgres.sql(database, f"CREATE TABLE whilom_format AS SELECT {FORMAT + 1} AS version")
    with pytest.raises(StoreError, match=f"has format {FORMAT + 1}"):
        Memory(database)
    assert postgres.sql(database, "SELECT relname FROM pg_stat_user_tables") == [("whilom_format",)]


def test_a_database_that_cannot_hold_all_text_is_refused(postgres):
    with pytest.raises(StoreError, match=r"LATIN1.*UTF8"):
        Memory(postgres.create("ENCODING 'LATIN1' TEMPLATE template0"))


def test_a_schema_keeps_a_store_apart_from_another_in_the_same_database(postgres, database):
    postgres.sql(database, "CREATE SCHEMA staging")
    with closing(open_store(database)) as public:
        write(public.journal("user-a"), row(1))
    with closing(open_store(database + "&options=-csearch_path%3Dstaging")) as staging:
        assert staging.keys() == []


def test_the_entries_can_be_partitioned_by_space(postgres, database):
    open_store(database).close()
    postgres.sql(
        database,
        """
        ALTER TABLE whilom_entries RENAME TO whole;
        CREATE TABLE whilom_entries (LIKE whole INCLUDING ALL) PARTITION BY HASH (space);
        CREATE TABLE part_0 PARTITION OF whilom_entries FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE part_1 PARTITION OF whilom_entries FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        """,
    )
    with closing(open_store(database)) as store:
        for number in range(8):
            write(store.journal(f"user-{number}"), row(1, str(number)))
        assert store.journal("user-5").read() == [row(1, "5")]
    assert 0 < postgres.sql(database, "SELECT count(*) FROM part_0")[0][0] < 8


def test_connections_stay_few_however_many_spaces_and_threads(postgres, database):
    from whilom.kg.postgres_connections import MAX_CONNECTIONS

    count = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'whilom'"
    with closing(open_store(database)) as store, ThreadPoolExecutor(40) as pool:
        journals = [store.journal(f"user-{number}") for number in range(200)]
        list(pool.map(lambda journal: write(journal, row(1)), journals))
        assert len(store.keys()) == 200
        assert postgres.sql(database, count)[0][0] <= MAX_CONNECTIONS


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_leaves_its_parents_connection_alone(database):
    def backend():
        return store._connections.run(lambda connection: connection.info.backend_pid)

    with closing(open_store(database)) as store:
        parents = backend()
        if not (child := os.fork()):
            try:
                os._exit(backend() == parents)
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0
        assert store.keys() == []
        assert backend() == parents


def test_no_message_shows_the_password(postgres, database):
    password = postgres.password
    with Memory(database) as memory:
        assert password not in repr(memory)
    wrong = [
        (database.replace(password, password + "x"), StoreError, "authentication failed"),
        (postgres.url("missing"), StoreError, '"missing" does not exist'),
        (postgres.url("missing") + f"&password={password}", StoreError, "does not exist"),
        (database + "&colour=blue", InputError, "cannot be read"),
        (database.replace(password, password + "%zz"), InputError, "cannot be read"),
    ]
    for url, kind, reason in wrong:
        with pytest.raises(kind, match=reason) as refusal:
            Memory(url)
        assert password not in "".join(traceback.format_exception(refusal.value))


@pytest.mark.parametrize("password", ["ab@hush", "hush/ab", "12/hush"])
def test_an_unescaped_password_is_not_taken_for_a_host(postgres, database, password):
    from whilom.kg.postgres_connections import Connections

    with pytest.raises(InputError, match="%40") as refusal:
        Connections(database.replace(postgres.password, password))  # this alone connects to nothing
    assert "hush" not in str(refusal.value)


def test_a_read_is_tried_again_on_a_new_connection(relay, journal):
    write(journal, row(1))
    relay.drop_at(b"SELECT position", delivers=True)
    assert journal.read() == [row(1)]
    assert relay.losses == 1


def test_a_write_that_had_only_taken_the_lock_is_tried_again(relay, journal):
    relay.drop_at(b"INSERT INTO whilom_spaces", delivers=True)
    write(journal, row(1))
    assert (relay.losses, journal.read()) == (1, [row(1)])


@pytest.mark.parametrize("moment", [b"COPY", b"; COMMIT"])
def test_a_write_that_never_committed_says_so_and_can_be_repeated(relay, journal, moment):
    relay.drop_at(moment, delivers=False)
    with pytest.raises(StoreError, match="Nothing of this write was stored"):
        write(journal, row(1))
    assert journal.read() == []
    write(journal, row(1))
    assert journal.read() == [row(1)]


def test_a_commit_whose_answer_was_lost_succeeds_once(relay):
    with Memory(relay.url) as memory:
        relay.drop_at(b"; COMMIT", delivers=True)
        memory.remember("user", "keeps", "bees", user_id="ana")
        assert relay.losses == 1
        assert [len(fact.evidence) for fact in memory.facts(user_id="ana")] == [1]


def test_another_writers_row_is_not_taken_for_a_lost_commit(relay, database, journal):
    relay.drop_at(b"; COMMIT", delivers=False, stays_down=True)

    def overtake():
        with closing(open_store(database)) as store:
            write(store.journal("user-a"), row(1))
        relay.is_down = False

    with pytest.raises(StoreError, match="Nothing of this write was stored"), journal.writing():
        journal.append([row(1)])
        threading.Thread(target=overtake).start()
    assert journal.read() == [row(1)]


def test_a_commit_that_cannot_be_confirmed_says_that_it_may_have_happened(relay, journal, impatient):
    relay.drop_at(b"; COMMIT", delivers=True, stays_down=True)
    with pytest.raises(StoreError, match="either stored whole or not at all"):
        write(journal, row(1), row(2))
    with pytest.raises(StoreError, match=r"Cannot read.*server is running"):
        journal.read()
    relay.is_down = False
    assert journal.read() == [row(1), row(2)]


def test_a_failure_that_the_caller_swallowed_is_not_acknowledged(journal):
    with pytest.raises(StoreError, match="Nothing of this write"), journal.writing():
        journal.append([row(1)])
        with pytest.raises(StoreError):
            journal.append([row(1)])


def test_an_acknowledged_write_survives_a_crash_of_the_server(postgres, database):
    with closing(open_store(database)) as store:
        journal = store.journal("user-a")
        write(journal, row(1))
        postgres.crash()
        postgres.start()
        write(journal, row(2))
        assert journal.read() == [row(1), row(2)]


def test_a_worker_that_is_ahead_of_a_restored_database_does_not_write(postgres, database):
    with Memory(database, save_graphs=False) as memory:
        memory.remember("user", "keeps", "bees", user_id="ana")
        postgres.sql(database, "DELETE FROM whilom_entries WHERE position > 1")
        with pytest.raises(StoreError, match="has lost entries"):
            memory.remember("user", "keeps", "hens", user_id="ana")
    with Memory(database) as memory:
        memory.remember("user", "keeps", "hens", user_id="ana")
        assert objects(memory) == ["hens"]


def test_graph_files_are_private_and_go_with_the_memory(database):
    with Memory(database) as memory:
        memory.remember("user", "keeps", "bees", user_id="ana")
        path = memory.graph_file(user_id="ana")
        assert stat.S_IMODE(path.parents[1].stat().st_mode) == 0o700
        assert memory.cypher("MATCH ()-[:FACT]->(o) RETURN o.name AS name", user_id="ana") == [
            {"name": "bees"}
        ]
    assert not path.parents[1].exists()


def test_an_erasure_elsewhere_takes_the_graph_file_of_a_user_who_was_let_go(database):
    with Memory(database) as first, Memory(database, max_spaces=1) as second:
        fact = first.remember("user", "keeps", "bees", user_id="ana")
        path = second.graph_file(user_id="ana")
        second.facts(user_id="ben")
        first.forget(fact_id=fact.id, user_id="ana")
        assert objects(second) == []
        assert not path.exists()


def test_erased_text_leaves_the_tables_at_once_and_their_files_after_vacuum_full(postgres, database):
    def files_holding(text):
        postgres.sql(database, "CHECKPOINT")
        [(number,)] = postgres.sql(database, "SELECT oid FROM pg_database WHERE datname = current_database()")
        return [
            path for path in (postgres.data / "base" / str(number)).iterdir() if text in path.read_bytes()
        ]

    with Memory(database) as first, Memory(database) as second:
        [secret] = first.add("My locker code is quokka.", user_id="ana", at="2025-01-10").message_ids
        first.add("The weather is mild.", user_id="ana", at="2025-01-10")
        assert "quokka" in second.search("locker code", user_id="ana")[0].text
        postgres.sql(database, "ANALYZE")
        assert files_holding(b"quokka")
        first.forget(message_id=secret, user_id="ana")
        assert [hit for hit in second.search("locker code", user_id="ana") if "quokka" in hit.text] == []
    assert postgres.sql(database, "SELECT 1 FROM whilom_entries WHERE body LIKE '%quokka%'") == []
    postgres.sql(database, "VACUUM FULL whilom_entries")
    assert files_holding(b"quokka") == []


def test_a_store_moves_to_postgresql_and_back_unchanged(database, tmp_path):
    def contents(location):
        with closing(open_store(location)) as store:
            found = {}
            for key in store.keys():  # noqa: SIM118
                with closing(store.journal(key)) as journal:
                    found[key] = journal.read()
            return found

    with Memory(tmp_path / "first", save_graphs=False) as memory:
        memory.add("I live in Ghent.\0", user_id="ana", at="2025-01-10")
        memory.remember("user", "keeps", "bees", user_id="ben")
        memory.forget(fact_id=memory.remember("user", "keeps", "hens", user_id="ben").id, user_id="ben")
        memory.add_document(text="Hives need shade.", title="Hives")
        assert memory.backup(database) == 3
        assert memory.backup(database) == 3  # as after an interruption
    with Memory(database) as memory:
        assert objects(memory, "ben") == ["bees"]
        assert memory.check().ok
        memory.backup(tmp_path / "second")
    assert contents(tmp_path / "second") == contents(tmp_path / "first")


@contextmanager
def served(database):
    """A `whilom serve` process, as a function that calls one of its routes."""
    command = [sys.executable, "-m", "whilom", "serve", "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if name != "WHILOM_TOKEN"}
    environment["WHILOM_STORE"] = database
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", process.stderr.readline())[0]
            with httpx.Client(base_url=url + "v1/", trust_env=False, timeout=120) as client:
                yield (
                    lambda route, **body: (
                        client.post(route, json=body | {"user_id": "ana"}).raise_for_status().json()
                    )
                )
        finally:
            process.send_signal(signal.SIGINT)


def test_two_servers_see_each_others_writes_and_erasures_and_survive_a_restart(postgres, database):
    pytest.importorskip("fastapi")

    def home(server):
        return [fact["object"] for fact in server("facts", predicate="lives_in")]

    def said(server):
        return sorted(hit["text"] for hit in server("search", query="Where do I live?", kinds=["message"]))

    with served(database) as first, served(database) as second:
        first("add", messages="I live in Ghent.", at="2025-01-10")
        assert home(second) == ["Ghent"]
        [move] = second("add", messages="I live in Porto.", at="2025-03-12")["message_ids"]
        assert home(first) == ["Porto"]
        assert said(first) == said(second) == ["I live in Ghent.", "I live in Porto."]

        postgres.crash()
        postgres.start()
        first("forget", message_id=move)
        assert (home(second), said(second)) == (["Ghent"], ["I live in Ghent."])

        cities = ["Oslo", "Turin", "Lyon", "Graz", "Bergen", "Leeds"]
        with ThreadPoolExecutor(6) as pool:
            moves = [
                pool.submit(server, "add", messages=f"I live in {city}.", at=f"2025-04-0{day}")
                for day, (city, server) in enumerate(zip(cities, [first, second] * 3, strict=True), 1)
            ]
        assert all(move.result()["message_ids"] for move in moves)
        assert first("history") == second("history")
        assert [fact["object"] for fact in first("history")] == ["Ghent", *cities]
