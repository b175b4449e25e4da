"""A store that any release wrote must still open. `make.py` writes the dump of a new format."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from whilom import Memory
from whilom.kg.entries import KINDS, Entry
from whilom.kg.journal import FORMAT
from whilom.kg.sqlite_store import SqliteStore


def load(version, folder):
    dumps = Path(__file__).parent / str(version)
    shutil.copy(dumps / "whilom.json", folder)
    for dump in dumps.glob("*.sql"):
        (space := folder / "spaces" / dump.stem).mkdir(parents=True)
        with closing(sqlite3.connect(space / "journal.sqlite")) as connection:
            connection.executescript(dump.read_text(encoding="utf-8"))
    return folder


def said(facts):
    return sorted(map(str, facts))


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_store_of_each_format_opens_whole(version, tmp_path):
    zoe = {"user_id": "zoe"}
    with Memory(load(version, tmp_path), save_graphs=False) as memory:
        assert memory.check().ok
        assert said(memory.facts(**zoe)) == [
            "Tamsin plays chess",
            "Tamsin plays go",
            "user lives_in Bergen",
            "user moors_at North Quay",
            "user not_drives",
            "user plays lyre",
        ]
        assert said(memory.facts(predicate="lives_in", as_of="2024-03-31", **zoe)) == ["user lives_in Tartu"]
        assert memory.events(**zoe).totals == {"EUR": 40.0}
        assert memory.messages(**zoe)[0].at.isoformat() == "2024-01-10T09:00:00+02:00"
        assert "user needs a ticket" in said(memory.facts(task_id="trip", **zoe))
        assert said(memory.facts(agent_id="desk")) == ["office opens_at nine"]
        assert [point.state for point in memory.checkpoints(**zoe)] == [{"step": 3}]
        assert "user lives_in Porto" in said(memory.open_branch("what-if", **zoe).facts(**zoe))

        # These queries share no word with their answers, so it is the stored vectors that find them.
        assert "raincoat" in memory.search("umbrella, waterproof jacket", kinds=["message"], **zoe)[0].text
        assert memory.search("evening boat", kinds=["document"])[0].document_id == "guide"

        erased = {"role": "user", "id": "secret", "content": "The code is 4471."}
        assert memory.add(erased, **zoe).skipped == ["secret"]
        memory.remember("user", "berths at", "East Quay", **zoe)
        assert said(memory.facts(predicate="moors_at", **zoe)) == ["user moors_at East Quay"]


def test_the_current_dump_has_every_kind_of_entry_and_no_field_of_it_is_ignored(tmp_path):
    store, rows = SqliteStore(load(FORMAT, tmp_path)), []
    for key in store.keys():  # noqa: SIM118  a store is no dict
        with closing(store.journal(key)) as journal:
            rows += journal.read()
    assert {row.kind for row in rows} == set(KINDS)
    assert [json.loads(Entry.of(row).row().body) for row in rows] == [json.loads(row.body) for row in rows]
