"""Erasure, checked against every byte of a store that is still open."""

import pytest

from whilom import InputError, Memory, NotFoundError

SECRET = "Zanzibar"


def files_holding(store, text):
    files = [path for path in store.rglob("*") if path.is_file()]
    return [path.name for path in files if text.lower().encode() in path.read_bytes().lower()]


def held(memory, **scopes):
    return [fact.object for fact in memory.facts(user_id="ana", **scopes)]


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def other(memory, store):
    """A second handle with caches of its own, as another process has."""
    with Memory(store, save_graphs=False) as opened:
        yield opened


@pytest.fixture
def told(memory, other):
    """The secret, in every place that it can spread to."""
    memory.add("I live in Lyon.", user_id="ana", at="2025-01-10")
    turns = [
        {"role": "user", "content": f"I live in {SECRET} these days. I play squash.", "id": "secret"},
        {"role": "assistant", "content": "How is the weather there?"},
        {"role": "user", "content": "Hot, mostly."},
    ]
    memory.add(turns, user_id="ana", session_id="s", at="2025-03-12")
    memory.add(
        [f"Note number {n}, " + "with padding " * 40 for n in range(30)], user_id="ana", at="2025-04-01"
    )
    context = memory.context("Where do I live?", user_id="ana", budget=300).text
    memory.add([{"role": "system", "content": context}, f"{context} Any tips?"], user_id="ana")
    saved = memory.checkpoint("told", user_id="ana", state={"last": [turns[0]["content"]], "step": 3})
    memory.branch(saved, "side").graph_file(user_id="ana")
    memory.graph_file(user_id="ana")
    assert SECRET in other.search("Where do I live?", user_id="ana")[0].text
    return turns


@pytest.mark.parametrize("target", ["message_id", "fact_id", "entity", "user"])
def test_erased_text_is_in_no_file_and_no_read(memory, other, told, store, target):
    assert files_holding(store, SECRET)
    (fact,) = memory.facts(user_id="ana", predicate="lives_in")
    if target == "user":
        memory.forget_user("ana")
    else:
        memory.forget(
            user_id="ana", **{target: {"message_id": "secret", "fact_id": fact.id, "entity": SECRET}[target]}
        )
    assert files_holding(store, SECRET) == []
    assert other.add(told, user_id="ana", session_id="s", at="2025-03-12").skipped[0] == "secret"
    other.reextract(user_id="ana")
    for reader in (
        memory,
        other,
        *(other.open_branch(name, user_id="ana") for name in other.branches(user_id="ana")),
    ):
        seen = [
            reader.search(f"Do I live in {SECRET}?", user_id="ana", k=100),
            reader.history(user_id="ana", known_at=fact.recorded_at),
            reader.profile(user_id="ana"),
            reader.export(user_id="ana", everything=True),
            reader.cypher("MATCH (n) RETURN n", user_id="ana"),
        ]
        assert SECRET not in repr(seen)
    expected = {"message_id": ["Lyon"], "user": []}.get(target, ["Lyon", "squash"])
    assert held(other) == expected and memory.check().ok
    assert files_holding(store, SECRET) == []


def test_the_rest_of_a_checkpoints_state_is_kept(memory, told):
    memory.forget(user_id="ana", message_id="secret")
    assert memory.rollback("told", user_id="ana").state["step"] == 3


def test_a_forgotten_user_leaves_no_id_behind_and_can_start_again(memory, store):
    memory.add("I live in Lyon.", user_id="ana.lopez@example.com", at="2025-01-10")
    memory.forget_user("ana.lopez@example.com", keep_tombstones=False)
    assert memory.users() == files_holding(store, "ana.lopez") == []
    assert memory.add("I live in Lyon.", user_id="ana.lopez@example.com", at="2025-01-10").opened


def test_a_fact_with_other_evidence_survives_the_loss_of_one_message(memory):
    first, _ = memory.add(["I live in Lyon.", "I live in Lyon, as I said."], user_id="ana").message_ids
    memory.forget(user_id="ana", message_id=first)
    assert [len(fact.evidence) for fact in memory.facts(user_id="ana")] == [1]


def test_forgetting_a_fact_keeps_the_others_in_its_sentence(memory, store):
    facts = {fact.object: fact for fact in memory.add("I like durian and plums.", user_id="ana").opened}
    erased = memory.forget(user_id="ana", fact_id=facts["durian"].id)
    (message,) = memory.messages(user_id="ana")
    assert (message.text, erased.redacted) == ("I like ██████ and plums.", [message.id])
    assert held(memory) == ["plums"] and files_holding(store, "durian") == []


def test_forgetting_a_closed_fact_takes_it_from_the_words_that_ended_it(memory, store):
    (fact,) = memory.add("I play korfball.", user_id="ana", at="2025-01-01").opened
    memory.add("I stopped playing korfball.", user_id="ana", at="2025-02-01")
    memory.forget(user_id="ana", fact_id=fact.id)
    assert files_holding(store, "korfball") == []


def test_forgetting_a_corrected_fact_takes_both_values(memory, store):
    (fact,) = memory.add("I live in Timbuktu.", user_id="ana").opened
    memory.correct(fact.id, SECRET, user_id="ana")
    memory.forget(user_id="ana", fact_id=fact.id)
    assert files_holding(store, SECRET) == files_holding(store, "Timbuktu") == []


def test_forgetting_a_fact_reaches_copies_that_were_rolled_back(memory, store):
    start = memory.checkpoint(user_id="ana")
    memory.add(f"I live in {SECRET}, you know.", user_id="ana")
    memory.rollback(start)
    (fact,) = memory.add(f"I live in {SECRET}.", user_id="ana").opened
    memory.forget(user_id="ana", fact_id=fact.id)
    assert files_holding(store, SECRET) == []


def test_an_answer_loses_what_it_borrowed_from_an_erased_question(memory):
    turns = [
        {"role": "assistant", "content": "Where do you live?", "id": "q"},
        {"role": "user", "content": "Lyon"},
    ]
    memory.add(turns, user_id="ana", session_id="s")
    assert held(memory) == ["Lyon"]
    memory.forget(user_id="ana", message_id="q")
    assert held(memory) == []


def test_forgetting_an_entity_reaches_speakers_documents_and_merges(memory, store):
    memory.add({"role": "user", "name": "Quillon", "content": "I live in Lyon."}, user_id="ana")
    memory.remember("Q", "likes", "figs", user_id="ana")
    memory.remember("Quillonbury", "likes", "plums", user_id="ana")
    memory.merge_entities("Q", "Quillon", user_id="ana")
    memory.add_document(text="Ask Quillon for the key.", document_id="note", user_id="ana")
    assert memory.forget(user_id="ana", entity="quillon").document_ids == ["note"]
    assert held(memory) == ["plums"]
    memory.forget(user_id="ana", entity="Quillonbury")
    assert files_holding(store, "Quillon") == []
    with pytest.raises(NotFoundError):
        memory.forget(user_id="ana", entity="Quillon")
    with pytest.raises(InputError, match="forget_user"):
        memory.forget(user_id="ana", entity="user")


def test_removing_a_document_erases_every_version(memory, other, store):
    memory.add_document(text=f"The ferry goes to {SECRET}.", document_id="ferry")
    memory.add_document(text="The ferry is out of service.", document_id="ferry")
    assert other.search("ferry")
    memory.remove_document("ferry")
    assert (
        other.search("ferry") == files_holding(store, SECRET) == files_holding(store, "out of service") == []
    )


@pytest.mark.parametrize("scope", ["task", "session"])
def test_ending_a_scope_erases_it_and_nothing_else(memory, store, scope):
    where = {f"{scope}_id": "x"}
    memory.add("I live in Lyon.", user_id="ana", **where)
    memory.add(f"I live in {SECRET}.", user_id="ana", scope=scope, **where)
    assert (held(memory), held(memory, **where)) == (["Lyon"], [SECRET])
    assert len(getattr(memory, f"end_{scope}")("x", user_id="ana").message_ids) == 1
    assert held(memory, **where) == ["Lyon"] and files_holding(store, SECRET) == []


def test_what_has_expired_is_hidden_but_only_prune_erases_it(memory, store):
    expired = memory.add(f"I live in {SECRET}.", user_id="ana", at="2025-01-01", ttl="7d").message_ids
    memory.remember("user", "has", "a visa", user_id="ana", ttl="2w")
    assert held(memory) == ["a visa"] and held(memory, as_of="2025-01-05") == [SECRET]
    assert memory.search(SECRET, user_id="ana", kinds=["message"]) == []
    assert memory.prune(user_id="ana", dry_run=True).message_ids == expired and files_holding(store, SECRET)
    assert memory.prune(user_id="ana").message_ids == expired and files_holding(store, SECRET) == []
    assert held(memory) == ["a visa"]


@pytest.mark.parametrize("by", ["fact_id", "entity"])
def test_forgetting_an_old_value_keeps_the_one_that_replaced_it(memory, store, by):
    (old,) = memory.add(f"I live in {SECRET}.", user_id="ana", at="2025-01-01").opened
    memory.add(f"I moved from {SECRET} to Porto.", user_id="ana", at="2025-02-01")
    memory.forget(user_id="ana", **{by: old.id if by == "fact_id" else SECRET})
    memory.reextract(user_id="ana")
    assert held(memory) == ["Porto"] and files_holding(store, SECRET) == []


def test_endings_go_with_their_fact_even_if_they_no_longer_close_it(memory, store):
    (fact,) = memory.add("I play korfball.", user_id="ana", at="2025-01-01").opened
    for month in (2, 3):
        memory.add("I stopped playing korfball.", user_id="ana", at=f"2025-0{month}-01")
    memory.retract(fact.id, user_id="ana")
    memory.forget(user_id="ana", fact_id=fact.id)
    assert files_holding(store, "korfball") == []


def test_a_fact_that_was_rolled_back_can_be_forgotten(memory, store):
    start = memory.checkpoint(user_id="ana")
    (fact,) = memory.add(f"I live in {SECRET}.", user_id="ana").opened
    memory.rollback(start)
    memory.forget(user_id="ana", fact_id=fact.id)
    assert files_holding(store, SECRET) == []


def test_later_turns_keep_their_facts_when_their_extractor_is_not_at_hand(memory, store):
    class Failing:
        name = "another"

        def extract(self, turns, vocabulary):
            return [None for _ in turns]

    turns = [f"My sister {SECRET} is a nurse.", "She lives in Lyon.", "I play squash."]
    first = memory.add(turns, user_id="ana").message_ids[0]
    assert "Lyon" in held(memory, subject=SECRET)
    with Memory(store, extractor=Failing(), save_graphs=False) as other:
        other.forget(user_id="ana", message_id=first)
    assert held(memory) == ["squash"] and files_holding(store, SECRET) == []


def test_a_short_secret_goes_from_the_reply_but_a_common_phrase_stays_elsewhere(memory):
    secret = {"role": "user", "content": "Thank you very much. My PIN is 4471.", "id": "pin"}
    memory.add(
        [secret, {"role": "assistant", "content": "Noted: my PIN is 4471."}], user_id="ana", session_id="a"
    )
    memory.add({"role": "assistant", "content": "Thank you very much."}, user_id="ana", session_id="b")
    before = memory.messages(user_id="ana")
    planned = memory.forget(user_id="ana", message_id="pin", dry_run=True)
    assert (
        memory.messages(user_id="ana") == before and memory.forget(user_id="ana", message_id="pin") == planned
    )
    assert [m.text for m in memory.messages(user_id="ana")] == [
        "Noted: ██████████████.",
        "Thank you very much.",
    ]
    assert [entry.action for entry in memory.audit(user_id="ana")] == ["forget"]


def test_an_entity_is_found_however_it_was_written(memory):
    spellings = [
        "Ask JOSE.",
        "Ask Jose\u0301.",
        r'{"to": "Hi,\nJosé"}',
        r'{"to": "Jos\u00e9"}',
        "Ask Josephine.",
    ]
    memory.add([{"role": "tool", "content": text} for text in spellings], user_id="ana")
    memory.add({"role": "user", "name": "José Marsh", "content": "met田中today"}, user_id="ana")
    saved = memory.checkpoint(user_id="ana", state={"José": 1, "Jose": 2, "phone": 447190})
    memory.branch(saved, "with José")
    for name in ("José", "田中", "447190"):
        memory.forget(user_id="ana", entity=name)
    export = memory.export(user_id="ana", everything=True).lower()
    assert export.count("jos") == export.count("josephine") == 1 and "田中" not in export
    assert memory.rollback(saved).state == {"████": 1, "█████": 2, "phone": "██████"}


def test_forgetting_an_entity_spares_others_that_only_share_its_words(memory):
    memory.add(["I live in New York.", "I like York.", "I work at Oakline."], user_id="ana")
    memory.forget(user_id="ana", entity="York")
    with pytest.raises(NotFoundError):
        memory.forget(user_id="ana", entity="Works")
    assert held(memory) == ["New York", "Oakline"]


def test_forgetting_a_corrected_value_does_not_bring_back_the_wrong_one(memory):
    (fact,) = memory.add("I live in Lyon.", user_id="ana").opened
    memory.correct(fact.id, SECRET, user_id="ana")
    memory.forget(user_id="ana", entity=SECRET)
    assert held(memory) == []


def test_a_branch_leaves_its_parents_task_and_its_other_message_of_the_same_id(memory):
    memory.add("I like figs.", user_id="ana", task_id="t", scope="task")
    side = memory.branch(memory.checkpoint(user_id="ana"), "side")
    for each, place in ((memory, "Lyon"), (side, "Graz")):
        each.add({"role": "user", "content": f"I live in {place}.", "id": "7"}, user_id="ana")
    side.forget(user_id="ana", message_id="7")
    side.end_task("t", user_id="ana")
    assert held(memory, task_id="t") == ["figs", "Lyon"] and held(side) == []
