import json
import os
import signal
import sys
import tempfile
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import psutil
import pytest

from whilom import InputError, Memory, StoreError
from whilom._core.ray_workers import on_loopback
from whilom.bulk import import_users
from whilom.cli import main
from whilom.extract import RuleExtractor

CITIES = ["Ghent", "Porto", "Oslo", "Turin", "Lyon", "Graz", "Bergen"]


def write_history(path, cities):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = (
        f"{datetime(2024, 1, 1) + timedelta(days=n)},user,I live in {city}.\n"
        for n, city in enumerate(cities)
    )
    path.write_text("timestamp,role,content\n" + "".join(rows))


def everything(store):
    with Memory(store) as memory:
        return {
            user: [fact.model_dump(exclude={"recorded_at"}) for fact in memory.history(user_id=user)]
            for user in memory.users()
        }


@pytest.fixture
def folder(tmp_path):
    write_history(tmp_path / "users" / "ana@example.com.csv", ["Ghent", "Porto"])
    write_history(tmp_path / "users" / "ben.v2" / "2024" / "chat.csv", ["Oslo"])
    (tmp_path / "users" / ".DS_Store").write_bytes(b"\0")
    return tmp_path / "users"


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["whilom", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr().out

    return run


def test_each_file_or_folder_becomes_a_user_and_a_second_run_adds_nothing(folder, tmp_path):
    steps, opener = [], partial(Memory, tmp_path / "store", save_graphs=False)
    report = import_users(folder, opener, progress=lambda *step: steps.append(step))
    assert {user: each.added for user, each in report.imported.items()} == {"ana@example.com": 2, "ben.v2": 1}
    assert steps == [(0, 2), (1, 2), (2, 2)]
    assert [fact["object"] for fact in everything(tmp_path / "store")["ben.v2"]] == ["Oslo"]
    assert [each.added for each in import_users(folder, opener).imported.values()] == [0, 0]


def test_a_bad_file_is_reported_and_stops_no_other_user(folder, tmp_path, command):
    (folder / "cy.json").write_text("[{")
    status, output = command("--store", tmp_path / "store", "import-users", folder)
    assert status == 1
    assert "Added 3 messages for 2 users." in output
    assert "cy was refused" in output


def test_several_processes_give_the_same_facts(folder, tmp_path, command):
    command("--store", tmp_path / "one", "import-users", folder)
    status, output = command("--store", tmp_path / "two", "import-users", folder, "--jobs", 2, "--json")
    assert (status, json.loads(output)["refused"]) == (0, {})
    assert everything(tmp_path / "two") == everything(tmp_path / "one")


def test_a_large_batch_stores_what_single_adds_store(memory):
    messages = [
        {"id": str(n), "role": "user", "content": f"I bought {n} maps in {CITIES[n % 7]}."} for n in range(60)
    ]
    memory.add(messages, user_id="at once", at="2025-01-10")
    for message in messages:
        memory.add(message, user_id="one by one", at="2025-01-10")
    at_once, one_by_one = (
        [(hit.id, round(hit.score, 5)) for hit in memory.search("maps of Oslo", user_id=user, k=200)]
        for user in ("at once", "one by one")
    )
    assert len(at_once) > 60
    assert at_once == one_by_one


def test_two_files_are_never_merged_into_one_user(folder, tmp_path):
    write_history(folder / "ben.v2.csv", ["Lyon"])
    with pytest.raises(InputError, match=r"would both be the user 'ben\.v2'"):
        import_users(folder, partial(Memory, tmp_path / "store"))
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize("name", ["missing", "ana@example.com.csv", "ben.v2/empty"])
def test_what_is_no_folder_of_users_is_refused(folder, tmp_path, name):
    (folder / "ben.v2" / "empty").mkdir()
    with pytest.raises(InputError, match="one file or folder for each user"):
        import_users(folder / name, partial(Memory, tmp_path / "store"))


def test_a_temporary_memory_is_refused(folder):
    with pytest.raises(InputError, match="keeps nothing"):
        import_users(folder, Memory)


def test_an_opener_that_cannot_reach_another_process_is_refused(folder, tmp_path):
    with pytest.raises(InputError, match=r"partial\(Memory"):
        import_users(folder, lambda: Memory(tmp_path / "store"), jobs=2)


@contextmanager
def leaving_no_process():
    """Yields a function to call while Ray is up. Whatever this test had started by then must end."""
    before, started = set(psutil.Process().children(recursive=True)), set()
    try:
        yield lambda *_: started.update(set(psutil.Process().children(recursive=True)) - before)
    finally:
        _, left = psutil.wait_procs(started, timeout=30)
        left = [process for process in left if process.status() != psutil.STATUS_ZOMBIE]
        for process in left:
            process.kill()
    assert started
    assert not left


@pytest.fixture
def cluster(monkeypatch):
    """The address of two nodes on loopback, each with room for one worker."""
    cluster_utils = pytest.importorskip("ray.cluster_utils")
    with tempfile.TemporaryDirectory(prefix="ray") as scratch, on_loopback(), leaving_no_process() as note:
        monkeypatch.setenv("RAY_TMPDIR", scratch)
        nodes = cluster_utils.Cluster()
        try:
            for _ in range(2):
                nodes.add_node(num_cpus=1, node_ip_address="127.0.0.1", include_dashboard=False)
            yield nodes.address
        finally:
            note()
            nodes.shutdown()


@pytest.mark.full
def test_an_import_on_two_ray_nodes_survives_a_killed_worker(cluster, tmp_path):
    import ray

    users, marks = tmp_path / "users", tmp_path / "marks"
    marks.mkdir()
    for number in range(4):  # more than one transaction each, so that the kill leaves a user half done
        write_history(users / f"user-{number}.csv", [CITIES[(number + day // 20) % 7] for day in range(230)])

    class Doomed(RuleExtractor):
        def extract(self, turns, vocabulary):
            (marks / f"node-{ray.get_runtime_context().get_node_id()}").touch()
            first = turns[0].message
            is_end_of_user_0 = first.at.timetuple().tm_yday > 200 and first.text == f"I live in {CITIES[3]}."
            if is_end_of_user_0 and not (marks / "killed").exists():
                (marks / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return super().extract(turns, vocabulary)

    report = import_users(users, partial(Memory, tmp_path / "ray", extractor=Doomed()), ray=cluster)
    assert len(list(marks.glob("node-*"))) == 2
    assert (report.imported["user-0"].skipped, report.imported["user-0"].added) == (200, 30)
    import_users(users, partial(Memory, tmp_path / "alone", save_graphs=False))
    alone = everything(tmp_path / "alone")
    assert [len(facts) for facts in alone.values()] == [12] * 4
    assert everything(tmp_path / "ray") == alone


@pytest.mark.full
def test_a_worker_that_would_write_elsewhere_stops_the_import(cluster, folder, tmp_path):
    with pytest.raises(StoreError, match=r"^A worker would write to"):
        import_users(folder, lambda: Memory(tmp_path / str(os.getpid())), ray=cluster)


@pytest.mark.full
def test_local_ray_stays_on_loopback_and_leaves_nothing_behind(folder, tmp_path):
    pytest.importorskip("ray")
    hosts, commands = set(), []

    def look(done, total):
        note()
        for process in psutil.Process().children(recursive=True) if done == total else ():
            with suppress(psutil.NoSuchProcess):
                commands.extend(process.cmdline())
                hosts.update(each.laddr.ip.removeprefix("::ffff:") for each in process.net_connections())

    with leaving_no_process() as note:
        report = import_users(folder, partial(Memory, tmp_path / "store"), ray="local", progress=look)
        again = import_users(folder, partial(Memory, tmp_path / "store"), ray="local", progress=note)
    assert len(report.imported) == len(again.imported) == 2
    assert hosts - {"::1"} == {"127.0.0.1"}
    assert not [word for word in commands if word.endswith("dashboard.py") and not word.startswith("-")]
    [scratch] = {word.partition("=")[2] for word in commands if word.startswith("--temp_dir=")}
    assert not Path(scratch).exists()
