from dataclasses import replace
from datetime import UTC, datetime

import pytest

from whilom import InputError, Memory, NotFoundError
from whilom.extract import RuleExtractor


def held(memory):
    return [fact.object for fact in memory.facts(user_id="ana")]


def say(memory, text, at):
    return memory.add(text, user_id="ana", at=at)


class Reworded:
    """A newer extractor: the same claims, with other spans and so other ids."""

    name = "reworded"

    def extract(self, turns, vocabulary):
        found = RuleExtractor().extract(turns, vocabulary)
        return [[replace(claim, start=claim.start + 1) for claim in claims] for claims in found]


def test_explain_gives_the_words_the_closure_and_the_edits(memory):
    (lyon,) = say(memory, "Hello there. I live in Lyon.", "2025-01-10").opened
    (porto,) = say(memory, "I live in Porto.", "2025-03-12").opened
    memory.correct(lyon.id, "Lille", user_id="ana")
    why = memory.explain(lyon.id, user_id="ana")
    assert why.fact.object == "Lille" and "I live in Lyon" in why.fact.evidence[0].text
    assert "Hello" not in why.fact.evidence[0].text and "Porto" in why.closed_by.text
    assert (why.successor, why.closure_recorded_at) == (porto, porto.recorded_at)
    assert [(edit.action, edit.object) for edit in why.edits] == [("correct", "Lille")]
    assert memory.explain(lyon.id, user_id="ana", known_at=lyon.recorded_at).closed_by is None
    with pytest.raises(NotFoundError):
        memory.explain(lyon.id, user_id="bo")


def test_a_retraction_reopens_what_the_fact_had_closed_and_can_be_undone(memory):
    say(memory, "I live in Lyon.", "2025-01-10")
    (porto,) = say(memory, "I live in Porto.", "2025-03-12").opened
    memory.retract(porto.id, user_id="ana")
    assert held(memory) == ["Lyon"] and memory.explain(porto.id, user_id="ana").retracted
    assert memory.restore(porto.id, user_id="ana") == porto and held(memory) == ["Porto"]
    assert [entry.action for entry in memory.audit(user_id="ana")] == ["retract", "restore"]
    with pytest.raises(InputError, match="nothing to restore"):
        memory.restore(porto.id, user_id="ana")


def test_a_restored_fact_survives_reopening_and_reextraction_but_not_a_real_change(tmp_path):
    with Memory(tmp_path, save_graphs=False) as memory:
        (lyon,) = say(memory, "I live in Lyon.", "2025-01-10").opened
        say(memory, "I live in Porto.", "2025-03-12")
        assert memory.restore(lyon.id, user_id="ana") == lyon
    with Memory(tmp_path, extractor=Reworded(), save_graphs=False) as memory:
        assert held(memory) == ["Lyon"]
        assert memory.reextract(user_id="ana").changed == 2 and held(memory) == ["Lyon"]
        say(memory, "I live in Graz.", "2025-06-01")
        assert held(memory) == ["Graz"]


def test_restoring_cancels_an_ending_but_not_the_next_one(memory):
    (fact,) = say(memory, "I play squash.", "2025-01-10").opened
    assert say(memory, "I stopped playing squash.", "2025-02-10").closed
    assert memory.restore(fact.id, user_id="ana").valid_to is None
    say(memory, "I stopped playing squash.", "2025-05-10")
    assert memory.history(user_id="ana")[0].valid_to == datetime(2025, 5, 10, tzinfo=UTC)


def test_restoring_drops_an_end_that_the_fact_itself_stated(memory):
    fact = memory.remember(
        "user", "plays", "go", user_id="ana", valid_from="2020-01-01", valid_to="2021-01-01"
    )
    assert memory.restore(fact.id, user_id="ana").valid_to is None


def test_an_edit_touches_only_its_own_claim_of_a_shared_sentence(memory):
    facts = {fact.object: fact for fact in say(memory, "I like figs and plums.", "2025-01-10").opened}
    memory.retract(facts["figs"].id, user_id="ana")
    assert held(memory) == ["plums"]


def test_repeats_are_one_fact_that_any_of_their_ids_finds(memory):
    (late,) = say(memory, "I live in Porto.", "2025-03-12").opened
    say(memory, "I live in Porto.", "2025-01-10")
    (fact,) = memory.facts(user_id="ana")
    assert (fact.id, len(fact.evidence), fact.valid_from.month) == (late.id, 2, 1)


def test_one_thing_said_five_ways_is_one_fact(memory):
    ways = [
        "I love sushi.",
        "i really like sushi",
        "I enjoy sushi a lot.",
        "I'm a big fan of sushi.",
        "I adore Sushi!",
    ]
    for day, way in enumerate(ways, 1):
        say(memory, way, f"2025-01-0{day}")
    (fact,) = memory.facts(user_id="ana")
    assert len(fact.evidence) == 5


def test_entities_can_be_merged_and_split_again(memory):
    memory.remember("Gran", "lives_in", "Lyon", user_id="ana", valid_from="2020-01-01")
    memory.remember("Odile", "lives_in", "Porto", user_id="ana", valid_from="2024-01-01")
    entity = memory.merge_entities("Gran", "Odile", user_id="ana")
    assert (entity.name, entity.aliases, held(memory)) == ("Odile", ["Gran"], ["Porto"])
    memory.split_entity("Gran", user_id="ana")
    assert held(memory) == ["Lyon", "Porto"]
    with pytest.raises(NotFoundError, match="Otto"):
        memory.merge_entities("Otto", "Odile", user_id="ana")


def test_restoring_each_side_in_turn_never_leaves_both(memory):
    (liking,) = say(memory, "I love olives.", "2025-01-01").opened
    (loathing,) = say(memory, "I hate olives.", "2025-02-01").opened
    for fact in (liking, loathing):
        memory.restore(fact.id, user_id="ana")
        assert [held.id for held in memory.facts(user_id="ana")] == [fact.id]


def test_restoring_a_stated_interval_retracts_what_follows_it(memory):
    lyon = memory.remember(
        "user", "lives_in", "Lyon", user_id="ana", valid_from="2020-01-01", valid_to="2021-01-01"
    )
    memory.remember("user", "lives_in", "Porto", user_id="ana", valid_from="2021-01-01")
    memory.restore(lyon.id, user_id="ana")
    assert held(memory) == ["Lyon"]
