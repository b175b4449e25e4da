"""The contract of a store and its journals, which SQLite and PostgreSQL both keep."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing

import pytest

from whilom import StoreError
from whilom._core.spaces import open_store
from whilom.kg.journal import Row


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.full)])
def location(request, tmp_path):
    return tmp_path / "store" if request.param == "sqlite" else request.getfixturevalue("database")


@pytest.fixture
def connect(location):
    """Opens the store once more, as another process would, and returns one of its journals."""
    with ExitStack() as stack:

        def journal(key="user-a"):
            store = stack.enter_context(closing(open_store(location)))
            return stack.enter_context(closing(store.journal(key)))

        yield journal


def row(position, body="{}", kind="message", blob=b""):
    return Row(position, "", kind, "2025-01-10T09:00:00.000000+00:00", body, blob, 2**32 - position)


def write(journal, *rows):
    with journal.writing():
        journal.append(rows)


def test_rows_come_back_exactly_and_in_order(connect):
    rows = [
        row(1, "'); DROP TABLE entries; -- %s %(a)s \\ \t\r\n\\."),
        row(2, "żółć 日本語 🐝", blob=bytes(range(256)) * 4000),
        row(2**31 + 5)._replace(branch="b1", checksum=0),
    ]
    write(connect(), *rows[::-1])
    found = connect().read()
    assert found == rows
    assert all(type(each.blob) is bytes for each in found)


def test_reading_selects_by_position_and_kind(connect):
    journal, rows = connect(), [row(1, kind="owner"), row(2), row(3, kind="rewrite"), row(4)]
    write(journal, *rows)
    assert journal.read(2) == rows[2:]
    assert journal.read(4) == []
    assert journal.read(kind="message") == [rows[1], rows[3]]
    assert journal.read(2, kind="message") == [rows[3]]
    assert journal.fetch([4, 1, 99]) == [rows[0], rows[3]]
    assert journal.fetch([]) == []
    assert journal.problems() == []


def test_reading_creates_no_space(location):
    with closing(open_store(location)) as store, closing(store.journal("user-a")) as journal:
        assert journal.read() == journal.fetch([1]) == store.keys() == []
        write(journal, row(1))
        assert store.keys() == ["user-a"]


def test_spaces_share_nothing(connect):
    first, second = connect("user-a"), connect("user-b")
    write(first, row(1, "first"))
    write(second, row(1, "second"))
    with first.writing():
        first.erase([1])
        write(second, row(2, "not held up"))
    assert first.read() == first.fetch([1, 2]) == []
    assert [each.body for each in second.read()] == ["second", "not held up"]


def test_others_see_a_write_only_once_it_has_committed(connect):
    writer, reader = connect(), connect()
    with writer.writing():
        writer.append([row(1), row(2)])
        assert reader.read() == []
    assert reader.read() == [row(1), row(2)]


def test_an_exception_undoes_the_whole_write(connect):
    journal = connect()
    write(journal, row(1))
    with pytest.raises(KeyboardInterrupt), journal.writing():
        journal.erase([1])
        journal.append([row(2)])
        raise KeyboardInterrupt
    assert journal.read() == [row(1)]
    write(connect(), row(2, "the lock is free"))
    assert len(journal.read()) == 2


def test_a_position_in_use_is_refused(connect):
    journal = connect()
    write(journal, row(1))
    with pytest.raises(StoreError, match="Cannot write") as refusal:
        write(journal, row(2), row(1, "private"))
    assert "private" not in str(refusal.value)
    assert journal.read() == [row(1)]


def test_an_erased_position_can_be_filled_again(connect):
    journal = connect()
    write(journal, row(1, "old"), row(2), row(3))
    with journal.writing():
        journal.erase([1, 2, 77])
        journal.append([row(1, "new"), row(4, kind="rewrite")])
    assert connect().read() == [row(1, "new"), row(3), row(4, kind="rewrite")]


def test_a_writer_waits_for_the_lock_and_then_sees_what_it_waited_for(connect):
    first, second = connect(), connect()

    def look():
        with second.writing():
            return second.read()

    with ThreadPoolExecutor() as pool:
        for position in (1, 2):  # a space that is new, then one that exists
            with first.writing():
                waiting = pool.submit(look)
                assert wait([waiting], timeout=0.2).not_done
                first.append([row(position)])
            assert waiting.result()[-1] == row(position)


def test_a_reader_skips_no_entry_while_many_write(connect):
    writers, each = 4, 25

    def keep_writing(number, journal):
        for turn in range(each):
            with journal.writing():
                last = max((seen.position for seen in journal.read()), default=0)
                journal.append(row(last + step, f"{number} {turn} {step}") for step in (1, 2))

    reader, seen = connect(), []
    with ThreadPoolExecutor(writers) as pool:
        jobs = [pool.submit(keep_writing, number, connect()) for number in range(writers)]
        while True:
            is_over = not wait(jobs, timeout=0.002).not_done
            seen += reader.read(seen[-1].position if seen else 0)
            assert len(seen) % 2 == 0
            if is_over:
                break
    assert [job.result() for job in jobs] == [None] * writers
    assert [entry.position for entry in seen] == list(range(1, 2 * writers * each + 1))
    assert len({entry.body for entry in seen}) == len(seen)


def test_many_workers_can_start_on_an_empty_store_at_once(location):
    together = threading.Barrier(12)

    def start(number):
        together.wait()
        with closing(open_store(location)) as store, closing(store.journal("shared")) as journal:
            write(journal, row(number))

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(start, range(1, 13)))
    with closing(open_store(location)) as store, closing(store.journal("shared")) as journal:
        assert len(journal.read()) == 12
