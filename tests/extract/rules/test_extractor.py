"""What the default extractor makes of single messages, through `Memory`."""

from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whilom.extract.rules import RuleExtractor
from whilom.kg.model import Message, Turn
from whilom.kg.ontology import Vocabulary

AT = "2024-03-05T12:00"
CHATTER = " I was wondering if you could help me think this through, because there is a lot to weigh up here."
CHATTER += " Any advice that you have would be very welcome."


def triples(facts):
    return sorted((fact.subject, fact.predicate, fact.object) for fact in facts)


def told(memory, messages):
    memory.add(messages, user_id="u", at=AT)
    return triples(memory.history(user_id="u"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I eat far too much cheese.", [("user", "eats", "cheese")]),
        ("I went to Ida's wedding in Tartu.", [("user", "went_to", "Ida's wedding in Tartu")]),
        ("I got my boiler serviced.", [("user", "got", "boiler serviced")]),
        ("I need to descale my kettle.", [("user", "needs_to", "descale my kettle")]),
        ("I whittle spoons.", [("user", "whittles", "spoons")]),
        ("My blood type is O-.", [("user", "blood_type", "O-")]),
        ("My email is a.b+c@d.example.", [("user", "email", "a.b+c@d.example")]),
        ("I use C++ and C#.", [("user", "uses", "C#"), ("user", "uses", "C++")]),
        ("My hair is red.", [("user", "has", "red hair")]),
    ],
)
def test_a_fact_reads_as_a_short_statement(memory, text, expected):
    assert told(memory, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "I have no patience for that.",
        "Cost: $60",
        "I have a lot of tasks." + CHATTER,
        "I prefer films that end badly." + CHATTER,
        "I like the picnic idea." + CHATTER,
        "I'm thinking of buying the bigger pack." + CHATTER,
        "I found the ending a bit slow." + CHATTER,
        "I hardly ever drink cider.",
        "I had a dream that I lived in Quito.",
        "Fix this:\n```\nI live in Quito\n```",
        'She wrote "I live in Quito and I keep goats."',
    ],
)
def test_what_says_nothing_alone_or_is_not_meant_gives_no_state(memory, text):
    memory.add(text, user_id="u", at=AT)
    assert [f for f in memory.history(user_id="u") if f.kind != "event" or "dream" not in text] == []


def test_an_event_has_its_date_and_amount(memory):
    memory.add("I bought a tent for €240 last month.", user_id="u", at=AT)
    (event,) = memory.events(user_id="u")
    assert (event.amount, event.unit, event.precision) == (240, "EUR", "month")
    assert event.valid_from.date() == date(2024, 2, 1)


def test_a_plan_lapses_when_its_day_is_over(memory):
    memory.add("I'm flying to Oslo on 9 March.", user_id="u", at=AT)
    assert [fact.kind for fact in memory.facts(user_id="u", as_of="2024-03-08")] == ["plan"]
    assert memory.facts(user_id="u", as_of="2024-03-10") == []


def test_a_standing_instruction_gives_way_to_the_next(memory):
    memory.add("Always answer in French.", user_id="u", at="2024-01-01")
    memory.add("From now on, answer in German.", user_id="u", at="2024-02-01")
    (fact,) = memory.facts(user_id="u")
    assert (fact.kind, fact.predicate, fact.object) == ("instruction", "instructs", "always answer in German")


def test_the_assistants_decisions_and_ids_are_its_own(memory):
    said = ["I've decided to use SQLite for the cache.", "I've opened ticket OPS-4412.", "You live in Quito."]
    facts = told(memory, [{"role": "assistant", "content": text} for text in said])
    assert {subject for subject, _, _ in facts} == {"assistant"}
    assert ["SQLite" in repr(facts), "OPS-4412" in repr(facts), "Quito" in repr(facts)] == [True, True, False]


def test_each_speaker_of_a_group_chat_has_facts_of_their_own(memory):
    chat = [("Ida", "I live in Tartu."), ("Bo", "I live in Quito."), ("Ida", "I moved to Riga.")]
    memory.add([{"role": "user", "name": n, "content": text} for n, text in chat], user_id="u", at=AT)
    assert triples(memory.facts(user_id="u")) == [("Bo", "lives_in", "Quito"), ("Ida", "lives_in", "Riga")]


def test_a_pronoun_reaches_back_to_an_earlier_turn(memory):
    chat = [("user", "My aunt Vera is visiting."), ("assistant", "How nice!"), ("user", "She hates olives.")]
    assert ("Vera", "dislikes", "olives") in told(memory, [{"role": r, "content": c} for r, c in chat])


def test_budgets_for_different_things_do_not_replace_each_other(memory):
    for day, thing, budget in (("01", "kayak", "$900"), ("02", "birthday cake", "$40")):
        text = f"I'm looking for a {thing}. My budget is {budget}." + CHATTER
        memory.add(text, user_id="u", session_id=day, at=f"2024-03-{day}")
    assert sorted(fact.object for fact in memory.facts(user_id="u", predicate="budget")) == ["$40", "$900"]


WORDS = """
I my we me it she 's the a not no to of in at and but that who which , . ! ? : ( ) " is was have been
will moved live living work quit back again now instead here were guess home job dog sister Ida Leeds
Vim three $40 10k Friday 9 May weekly twice sorry meant best mine since as being called aka ago every
day O- 5'9
"""


@settings(max_examples=400)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=9), min_size=2, max_size=2))
def test_no_run_of_words_trips_the_grammar(sentences):
    at = datetime(2024, 3, 5, tzinfo=UTC)
    first, second = (Message(id=str(n), text=" ".join(words), at=at) for n, words in enumerate(sentences))
    assert None not in RuleExtractor().extract([Turn(first), Turn(second, (first,))], Vocabulary())
