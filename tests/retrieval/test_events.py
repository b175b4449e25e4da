from datetime import UTC, datetime

import pytest

from whilom import Memory
from whilom.kg.model import Claim

NOW = "2025-11-20"


def on(day, precision="day"):
    return {"valid_from": datetime.fromisoformat(day).replace(tzinfo=UTC), "precision": precision}


TOLD = {
    "I attended Noor's wedding.": ("user", "attended", "Noor's wedding", on("2025-03-08")),
    "We went to Noor's wedding in March.": ("user", "went_to", "Noor's wedding", on("2025-03-01", "month")),
    "I went to a garden wedding in Porto.": ("user", "went_to", "garden wedding", on("2025-09-13")),
    "I attended Teo's wedding.": ("user", "attended", "Teo's wedding", on("2024-07-06")),
    "Ivo attended a wedding.": ("Ivo", "attended", "wedding", on("2025-05-03")),
    "I attended a concert.": ("user", "attended", "concert", on("2025-06-01")),
    "I was at another concert.": ("user", "was_at", "concert", on("2025-06-15")),
    "I bought a wedding gift.": (
        "user",
        "bought",
        "wedding gift",
        on("2025-03-01") | {"amount": 80, "unit": "EUR"},
    ),
    "I purchased a cello.": ("user", "purchased", "cello", on("2025-04-02") | {"amount": 900, "unit": "EUR"}),
    "I sold my flute.": ("user", "sold", "flute", on("2025-04-09")),
}


class Given:
    """Extracts the claims above, so that these tests are about matching alone."""

    name = "given"

    def extract(self, turns, vocabulary):
        def claim(text, subject, predicate, object, more):
            return Claim(
                subject=subject,
                predicate=predicate,
                object=object,
                start=0,
                end=len(text),
                kind="event",
                **more,
            )

        return [[claim(turn.message.text, *TOLD[turn.message.text])] for turn in turns]


@pytest.fixture(scope="module")
def events():
    with Memory(None, extractor=Given()) as memory:
        for number, text in enumerate(TOLD):
            memory.add(text, user_id="ana", session_id=f"s{number}", at="2025-10-01")
        yield lambda query=None, **options: memory.events(query, user_id="ana", now=NOW, **options)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("How many weddings did I attend this year?", ["Noor's wedding", "garden wedding"]),
        ("weddings", ["Teo's wedding", "Noor's wedding", "wedding", "garden wedding"]),
        ("Which weddings did Ivo go to?", ["wedding"]),
        (
            "How many concerts or weddings have I been to since June?",
            ["concert", "concert", "garden wedding"],
        ),
        ("What did I attend after March 2025 and before July 2025?", ["concert", "concert"]),
        ("Which instruments did I buy?", ["cello"]),
        ("What did I do in Porto?", ["garden wedding"]),
        ("How many funerals did I attend?", []),
    ],
)
def test_a_question_gets_exactly_the_events_it_is_about(events, query, expected):
    assert [event.object for event in events(query)] == expected


def test_one_event_told_twice_counts_once_and_keeps_both_sources(events):
    [wedding] = events("Noor's wedding")
    assert (len(wedding.evidence), wedding.valid_from.day) == (2, 8)


def test_amounts_are_totalled(events):
    assert events("How much money did I spend in total?").totals == {"EUR": 980}
    assert events("How much did I spend on the wedding?").totals == {"EUR": 80}


def test_since_and_until_include_their_own_days(events):
    assert [event.object for event in events(since="2025-04-02", until="2025-04-09")] == ["cello", "flute"]
    assert len(events()) == len(TOLD) - 1


def test_the_list_follows_additions_and_retractions(memory):
    first = memory.remember("user", "ran", "10k", kind="event", valid_from="2025-01-05", user_id="ana")
    assert len(memory.events(user_id="ana")) == 1
    second = memory.remember("user", "ran", "10k", kind="event", valid_from="2025-02-05", user_id="ana")
    memory.retract(first.id, user_id="ana")
    assert [event.id for event in memory.events("runs", user_id="ana")] == [second.id]
