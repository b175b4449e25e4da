"""Claims that borrow their predicate from an earlier conversation."""

from itertools import permutations

import pytest

from whilom import Memory

STORIES = {
    "a return": (["I sing in a choir.", "I quit the choir.", "I've rejoined the choir."], "choir"),
    "a correction": (["I drive a Skoda.", "Earlier I said Skoda, it's actually a Seat."], "Seat"),
    "a new value": (
        ["The thesis is due on 2 May.", "Got more time for the thesis, till 9 May."],
        "9 May",
    ),
    "a new option": (["Our importer uses Groovy.", "Rewrote the importer in Nim."], "Nim"),
    "a transfer": (["I work at Quillon.", "I moved from Quillon to Saltmarsh."], "Saltmarsh"),
}


def tell(memory, user, texts, order=None):
    for day in order or range(len(texts)):
        message = {"role": "user", "content": texts[day], "id": f"m{day}"}
        memory.add(message, user_id=user, session_id=str(day), at=f"2024-04-0{day + 1}")


def timeline(memory, user):
    history = memory.history(user_id=user)
    return sorted(str((f.subject, f.predicate, f.object, f.valid_from, f.valid_to)) for f in history)


@pytest.mark.parametrize(("texts", "value"), STORIES.values(), ids=STORIES)
def test_an_echo_takes_the_predicate_of_what_it_points_back_at(memory, texts, value):
    tell(memory, "u", texts)
    first = memory.history(user_id="u")[0]
    assert first.valid_to is not None
    assert (first.subject, first.predicate, value) in [
        (fact.subject, fact.predicate, fact.object) for fact in memory.facts(user_id="u")
    ]


@pytest.mark.parametrize(("texts", "value"), STORIES.values(), ids=STORIES)
def test_the_order_of_arrival_does_not_matter(memory, texts, value):
    orders = list(permutations(range(len(texts))))
    for order in orders:
        tell(memory, str(order), texts, order)
    assert len({tuple(timeline(memory, str(order))) for order in orders}) == 1


@pytest.mark.parametrize(("texts", "value"), STORIES.values(), ids=STORIES)
def test_erasing_the_source_takes_back_what_it_lent(tmp_path, texts, value):
    with Memory(tmp_path, save_graphs=False) as memory:
        tell(memory, "erased", texts)
        memory.forget(user_id="erased", message_id="m0")
        tell(memory, "never told", texts, range(1, len(texts)))
        assert timeline(memory, "erased") == timeline(memory, "never told")
    with Memory(tmp_path, save_graphs=False) as memory:
        assert timeline(memory, "erased") == timeline(memory, "never told")


def test_a_guess_that_nothing_bears_out_leaves_no_trace_in_the_graph(memory):
    memory.add("Got more time for the thesis, till 9 May.", user_id="u", at="2024-04-02")
    assert memory.facts(user_id="u") == []
    assert [entity.name for entity in memory.entities(user_id="u") if "May" in entity.name] == []


def test_a_new_value_that_fits_two_things_closes_neither(memory):
    texts = [
        "The thesis is due on 2 May.",
        "The audit is due on 4 May.",
        "We got an extra week, so it's 11 May.",
    ]
    tell(memory, "u", texts)
    assert sorted(fact.object for fact in memory.facts(user_id="u")) == ["2 May", "4 May"]
