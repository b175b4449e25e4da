"""Writes a small store of the current format as text: `python tests/formats/make.py`.

Run it once for each new format. The dump of a released format must never be written again, since it
stands for the stores that users have.
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from whilom import Memory, Ontology, Predicate
from whilom.kg.journal import FORMAT
from whilom.kg.model import Claim

SPRING, SUMMER = (datetime(2024, month, 1, tzinfo=UTC) for month in (4, 7))
CLAIMS = {
    "I live in Tartu.": {"predicate": "lives_in", "object": "Tartu", "object_type": "city"},
    "I moved from Tartu to Bergen in April.": {
        "predicate": "lives_in",
        "object": "Bergen",
        "replaces": "Tartu",
        "valid_from": SPRING,
        "precision": "month",
    },
    "I paid 40 euros for strings.": {
        "predicate": "bought",
        "object": "strings",
        "kind": "event",
        "amount": 40.0,
        "unit": "EUR",
        "confidence": 0.5,
    },
    "I had two colds.": {
        "predicate": "has",
        "object": "two colds",
        "about": "cold",
        "value": "2",
        "past": True,
        "passing": True,
        "exclusive": True,
        "subject_type": "person",
        "valid_to": SPRING,
    },
    "I don't drive.": {"predicate": "drives", "object": "", "stance": "deny"},
}


class Scripted:
    """Uses every field of a claim, and keeps the dump independent of how well the rules read."""

    name = "scripted"

    def extract(self, turns, vocabulary):
        texts = [turn.message.text for turn in turns]
        return [
            [Claim(subject="user", start=0, end=len(t), **CLAIMS[t])] if t in CLAIMS else [] for t in texts
        ]


def fill(memory):
    zoe = {"user_id": "zoe"}
    first, *later = CLAIMS
    memory.add(first, at="2024-01-10T09:00+02:00", session_id="winter", **zoe)
    memory.add(later, at="2024-05-01", session_id="spring", **zoe)
    memory.add({"role": "assistant", "name": "Guide", "content": "Pack a raincoat."}, at="2024-05-02", **zoe)
    memory.add({"role": "user", "id": "secret", "content": "The code is 4471."}, at="2024-05-03", **zoe)
    memory.forget(message_id="secret", **zoe)

    def state(*statement, on=memory, since=SPRING, **options):
        return on.remember(*statement, valid_from=since, **{**zoe, **options})

    memory.correct(state("user", "plays", "harp").id, "lyre", **zoe)
    memory.retract(state("user", "likes", "sleet").id, **zoe)
    mooring = state("user", "moors_at", "North Quay")
    state("user", "moors_at", "South Quay", since=SUMMER)
    memory.restore(mooring.id, **zoe)
    state("Tam", "plays", "chess")
    state("Tamsin", "plays", "go")
    memory.merge_entities("Tam", "Tamsin", **zoe)
    state("user", "needs", "a ticket", scope="task", task_id="trip", ttl="9000w")
    state("office", "opens_at", "nine", scope="agent", agent_id="desk", user_id=None)

    point = memory.checkpoint("settled", state={"step": 3}, **zoe)
    state("user", "likes", "a passing fancy")
    memory.rollback(point, **zoe)
    state("user", "lives_in", "Porto", since=SUMMER, on=memory.branch(point, "what-if", **zoe))
    memory.add_document(
        text="# Ferries\n\nThe last ferry leaves at dusk.", title="Guide", document_id="guide"
    )


def dump(store, target):
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    shutil.copyfile(store / "whilom.json", target / "whilom.json")
    for journal in store.glob("spaces/*/journal.sqlite"):
        with closing(sqlite3.connect(journal)) as connection:
            statements = ["PRAGMA journal_mode = WAL;", *connection.iterdump(), ""]
        (target / f"{journal.parent.name}.sql").write_text("\n".join(statements), encoding="utf-8")


if __name__ == "__main__":
    ontology = Ontology(
        predicates=[Predicate(name="moors_at", cardinality="one", synonyms=["berths at"])],
        types={"quay": ["North Quay", "South Quay"]},
    )
    with tempfile.TemporaryDirectory() as folder:
        with Memory(folder, extractor=Scripted(), ontology=ontology, save_graphs=False) as memory:
            fill(memory)
        dump(Path(folder), Path(__file__).parent / str(FORMAT))
