from datetime import UTC, datetime

import pytest

from whilom.retrieval.query import analyse


def read(text, speakers=("Noor", "Ivo Kask", "Will")):
    now = datetime(2025, 6, 18, tzinfo=UTC)
    options = {"speakers": speakers, "rarity": len, "without": frozenset({"vector"})}
    return analyse(text, now=now, as_of=None, embedder=None, **options)


@pytest.mark.parametrize("text", ["Did we pick a vendor?", "May I sit?", "Who will march with us?"])
def test_words_are_not_read_as_dates(text):
    assert read(text).windows == []


def test_a_time_phrase_is_a_window_and_gives_no_terms():
    query = read("Remind me what I cooked two weeks ago")
    [(start, end)] = query.windows
    assert start < datetime(2025, 6, 4, 12, tzinfo=UTC) < end
    assert query.terms == ("cook",)


@pytest.mark.parametrize(
    ("text", "speakers", "terms"),
    [
        ("What is Noor's job?", {"Noor"}, ("job",)),
        ("What do Noor and Ivo Kask share?", {"Noor", "Ivo Kask"}, ("share",)),
        ("What did Ivo give Noor?", {"Ivo Kask"}, ("give", "noor")),
        ("Will it rain?", set(), ("rain",)),
        ("Does Will swim?", {"Will"}, ("swim",)),
        ("Noor", {"Noor"}, ("noor",)),
    ],
)
def test_the_first_speakers_named_are_whom_it_is_about(text, speakers, terms):
    assert (read(text).speakers, read(text).terms) == (speakers, terms)


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("Where do I work?", "about_past", False),
        ("Where did I use to work?", "about_past", True),
        ("Where did I live before I moved?", "anchor", ("before", "I moved", "Where did I live?")),
        ("How many days since I moved?", "anchor", None),
        ("How many months have passed since I ran two races, in one weekend?", "anchor", None),
        ("Where did I live before 2020?", "anchor", None),
        ("Can you recommend a film?", "advice", True),
        ("Can you recommend a film?", "about_assistant", False),
        ("Which film had you recommended?", "about_assistant", True),
        ("What was my first car?", "order", "earliest"),
        ("When did I last swim?", "order", "latest"),
        ("What did I buy last week?", "order", None),
    ],
)
def test_what_a_query_is_after(text, field, value):
    assert getattr(read(text), field) == value
