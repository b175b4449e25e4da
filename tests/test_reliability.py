"""What a store promises: concurrent use, crashes, full disks, damaged files, limits and privacy."""

import json
import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from whilom import InputError, Memory, StoreError
from whilom.kg import limits

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX limits and permissions")

# Another process on the same store. It runs each line that it is sent, and answers with one.
WORKER = """
import json, os, resource, sys, whilom
memory = whilom.Memory(sys.argv[1])
def room(size=resource.getrlimit(resource.RLIMIT_FSIZE)[0]):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))
for line in sys.stdin:
    try:
        answer = eval(line)
    except whilom.WhilomError as error:
        answer = f"{type(error).__name__}: {error}"
    print(json.dumps(answer, default=str), flush=True)
"""


@contextmanager
def worker(folder):
    command = [sys.executable, "-c", WORKER, str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def run(code):
            print(code, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline() or "null")

        yield run


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One store, open here and in another process. Each test has a user of its own."""
    if os.name != "posix":
        pytest.skip("uses POSIX limits")
    folder = tmp_path_factory.mktemp("shared")
    with Memory(folder, save_graphs=False) as memory, worker(folder) as run:
        yield memory, run
        run("os._exit(0)")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "store"
    mask = os.umask(0)
    try:
        with Memory(folder) as memory:
            memory.add("I live in Tartu.", user_id="u", at="2024-01-01")
    finally:
        os.umask(mask)
    return folder


@pytest.fixture
def store(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "copy")


def texts(memory, user="u"):
    return [message.text for message in memory.messages(user_id=user)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_threads_read_and_write_one_user_at_once(memory):
    def work(thread):
        for turn in range(5):
            (added,) = memory.add(f"Parcel {thread}x{turn} arrived.", user_id="u").message_ids
            assert added in [hit.id for hit in memory.search(f"{thread}x{turn}", user_id="u", k=100)]
        memory.forget(user_id="u", message_id=added)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert sorted(texts(memory)) == [
        f"Parcel {thread}x{turn} arrived." for thread in range(4) for turn in range(4)
    ]
    assert memory.check().ok


def test_each_process_sees_the_others_writes_and_erasures(shared):
    memory, run = shared
    homes = "[fact.object for fact in memory.facts(user_id='seen')]"
    memory.add("I live in Tartu.", user_id="seen", at="2024-01-01")
    assert run(homes) == ["Tartu"]
    (moved,) = run("memory.add('I moved to Bergen.', user_id='seen', at='2024-06-01').message_ids")
    assert [fact.object for fact in memory.facts(user_id="seen")] == ["Bergen"]
    assert run("'Bergen' in str(memory.search('Bergen', user_id='seen'))") is True
    memory.forget(user_id="seen", message_id=moved)
    assert run(homes) == ["Tartu"]
    assert run("'Bergen' in str(memory.search('Bergen', user_id='seen'))") is False


def test_two_processes_that_add_the_same_messages_at_once_store_each_once(shared):
    memory, run = shared
    run("memory.add('Ready.', user_id='warm')")
    with ThreadPoolExecutor(1) as pool:
        theirs = pool.submit(
            run, "[memory.add(f'Lap {n}.', user_id='race', at='2024-01-01').skipped for n in range(15)]"
        )
        ours = [memory.add(f"Lap {n}.", user_id="race", at="2024-01-01").skipped for n in range(15)]
    assert [len(mine + other) for mine, other in zip(ours, theirs.result(), strict=True)] == [1] * 15
    assert len(texts(memory, "race")) == 15


@posix
def test_an_acknowledged_write_survives_an_abrupt_exit(tmp_path):
    with worker(tmp_path) as run:
        run("memory.add('I live in Tartu. ' + 'La la la. ' * 600, user_id='u') and os._exit(1)")
    with Memory(tmp_path, save_graphs=False) as memory:
        assert texts(memory) == ["I live in Tartu. " + "La la la. " * 600]
        assert [fact.object for fact in memory.facts(user_id="u")] == ["Tartu"]


@pytest.mark.parametrize(
    "call",
    [
        "add([{'role': 'tool', 'content': 'word ' * 30_000}] * 2, user_id=USER)",
        "add('Hello.', user_id=USER + ' is new')",
        "graph_file(user_id=USER)",
    ],
)
@pytest.mark.parametrize("room", [0, 5_000])
def test_a_full_disk_is_a_clear_error_that_changes_nothing(shared, call, room):
    memory, run = shared
    user = f"{room} {call}"
    call = "memory." + call.replace("USER", repr(user))
    run(f"memory.add('I live in Tartu.', user_id={user!r})")
    run(f"room({room})")
    try:
        failure = run(call)
        still_read = run(f"[fact.object for fact in memory.facts(user_id={user!r})]")
    finally:
        run("room()")
    assert failure.startswith("StoreError")
    assert "disk" in failure or "space" in failure
    assert still_read == ["Tartu"]
    assert texts(memory, user) == ["I live in Tartu."]
    assert f"{user} is new" not in memory.users()
    assert not run(call).startswith("StoreError")
    assert memory.check().ok


@pytest.mark.parametrize("room", [200_000, 1_000_000])
def test_a_disk_that_fills_half_way_through_a_graph_save_does_not_end_the_process(shared, room):
    _, run = shared
    run(f"memory.add('I live in Tartu.', user_id='half {room}')")
    run(f"room({room})")
    failure = run(f"memory.graph_file(user_id='half {room}')")
    run("room()")
    assert failure.startswith("StoreError: Cannot write the graph file")
    assert run(f"memory.cypher('MATCH (m:Message) RETURN count(*) AS n', user_id='half {room}')") == [
        {"n": 1}
    ]


def test_an_erasure_that_a_full_disk_cuts_short_says_so_and_is_finished_by_check(shared):
    memory, run = shared
    memory.add({"role": "system", "content": "x" * 400_000}, user_id="cut")
    memory.add({"role": "user", "id": "m", "content": "Zagorsk."}, user_id="cut")
    journal = memory.graph_file(user_id="cut").with_name("journal.sqlite")
    memory.forget(user_id="cut", message_id=memory.add("Empties the log.", user_id="cut").message_ids[0])
    run("room(200_000)")
    failure = run("memory.forget(user_id='cut', message_id='m')")
    run("room()")
    assert "The erasure is recorded" in failure
    assert run("memory.check().ok") is True
    # Through `cat`, because closing a journal's file in this process would drop SQLite's locks on it.
    files = [str(path) for path in journal.parent.iterdir()]
    assert b"Zagorsk" not in subprocess.run(["cat", *files], capture_output=True, check=True).stdout


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        flip_a_byte,
        lambda path: path.with_suffix(".json").write_bytes(b"\xff"),
    ],
    ids=["missing", "cut short", "one byte", "stamp"],
)
def test_a_missing_or_damaged_graph_file_is_rebuilt(store, damage):
    damage(next(store.rglob("graph.kuzu")))
    with Memory(store) as memory:
        assert memory.cypher("MATCH (m:Message) RETURN m.text AS t", user_id="u") == [
            {"t": "I live in Tartu."}
        ]


def test_a_stale_graph_file_is_rebuilt(store):
    with Memory(store, save_graphs=False) as memory:
        memory.add("I own a harp.", user_id="u")
    with Memory(store) as memory:
        assert memory.cypher("MATCH (m:Message) RETURN count(*) AS n", user_id="u") == [{"n": 2}]


@pytest.mark.parametrize("kept", [100, 4096])
def test_a_damaged_journal_is_reported_and_spares_other_users(store, kept):
    journal = next(store.rglob("journal.sqlite"))
    journal.write_bytes(journal.read_bytes()[:kept].ljust(journal.stat().st_size, b"\xff"))
    with Memory(store, save_graphs=False) as memory:
        with pytest.raises(StoreError, match="backup"):
            memory.facts(user_id="u")
        assert memory.add("I own a harp.", user_id="other").opened
        assert len(memory.check().problems) == 1


@pytest.mark.parametrize("word", [b"I live in Tartu", b'"lives_in"'])
def test_one_changed_letter_in_a_journal_is_noticed(store, word):
    journal = next(store.rglob("journal.sqlite"))
    journal.write_bytes(journal.read_bytes().replace(word, word.replace(b"v", b"k")))
    with Memory(store) as memory:
        assert "is damaged" in memory.check().problems[0]
        with pytest.raises(StoreError, match="backup"):
            memory.search("Tartu", user_id="u")


def test_a_backup_of_a_live_store_opens_whole(store, tmp_path):
    with Memory(store, save_graphs=False) as memory:
        memory.add("I moved to Bergen.", user_id="u", at="2024-06-01")
        memory.backup(tmp_path / "backup")
        history = memory.history(user_id="u")
    with Memory(tmp_path / "backup") as restored:
        assert (restored.history(user_id="u"), restored.check().ok) == (history, True)


def test_a_store_of_a_newer_format_is_refused_untouched(store):
    (store / "whilom.json").write_text('{"format": 9000}')
    before = contents(store)
    with pytest.raises(StoreError, match=r"9000.*Upgrade"):
        Memory(store)
    assert contents(store) == before


@posix
def test_the_stores_files_are_private_whatever_the_umask(saved):
    with Memory(saved) as memory:
        memory.facts(user_id="u")  # SQLite's side files exist only while it is open
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (saved, *saved.rglob("*"))}
    assert {"graph.kuzu", "journal.sqlite", "journal.sqlite-wal"} <= modes.keys()
    assert {name: oct(mode) for name, mode in modes.items() if mode & 0o077} == {}


def test_user_ids_are_never_paths(memory, tmp_path):
    users = ["../out", "..", str(tmp_path / "absolute"), "a/b", "a\\b", "CON", "é", "e\u0301", "x" * 256]
    for user in users:
        memory.remember("user", "is_called", ascii(user), user_id=user)
    assert memory.users() == sorted(users)
    assert [path.name for path in tmp_path.iterdir()] == ["store"]
    assert len({path.name.lower() for path in (tmp_path / "store/spaces").iterdir()}) == len(users)


class NeverRun:
    name = "never"

    def extract(self, turns, vocabulary):
        raise AssertionError("A refusal must come before any model work.")


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("call", "names"),
    [
        (lambda m: m.add(["Hi", "x" * (limits.MESSAGE_CHARACTERS + 1)], user_id="u"), "2,000,000"),
        (lambda m: m.add(["x" * limits.MESSAGE_CHARACTERS] * 1000, user_id="u"), "50,000,000"),
        (lambda m: m.add(["Hi"] * (limits.BATCH_MESSAGES + 1), user_id="u"), "100,000"),
        (lambda m: m.add("Hi", user_id="u" * (limits.ID_CHARACTERS + 1)), "256"),
        (lambda m: m.add({"role": "tool", "content": nested(100_000)}, user_id="u"), "nested"),
        (lambda m: m.add("Hi", user_id="u", at="9999-12-31"), "8999"),
        (lambda m: m.remember("user", "likes", "x" * (limits.PHRASE_CHARACTERS + 1), user_id="u"), "2,000"),
        (lambda m: m.search("x" * (limits.QUERY_CHARACTERS + 1), user_id="u"), "100,000"),
        (lambda m: m.checkpoint(state=nested(limits.STATE_DEPTH + 1), user_id="u"), "100"),
        (lambda m: m.add_document(text="x" * 10_000_001), "10"),
    ],
)
def test_input_over_a_limit_is_refused_briefly_before_any_work(tmp_path, call, names):
    with Memory(tmp_path, extractor=NeverRun()) as memory:
        with pytest.raises(InputError, match=names) as refusal:
            call(memory)
        assert len(str(refusal.value)) < 400
        assert memory.users() == []


def test_a_long_pasted_log_is_stored_whole_and_found(memory):
    log = "".join(
        f"2024-03-01 10:{n % 60:02} WARN pool-{n} retrying in {n % 9} s after a timeout\n"
        for n in range(8000)
    )
    text = f"I live in Tartu. What is wrong here?\n{log}FATAL flux capacitor"
    assert len(text) > 500_000
    (pasted,) = memory.add(text, user_id="u").message_ids
    assert texts(memory) == [text]
    assert [fact.object for fact in memory.facts(user_id="u")] == ["Tartu"]
    assert memory.search("flux capacitor", user_id="u", kinds=["message"])[0].id == pasted
    assert memory.context("flux capacitor", user_id="u", budget=300).tokens <= 300
