from datetime import UTC, datetime, timedelta

import pytest

from whilom import Memory, WhilomError
from whilom.retrieval.embedder import OnnxEmbedder
from whilom.retrieval.retriever import Retriever

CHATTER = [
    "The printer on the third floor keeps jamming.",
    "Could you explain how tides work?",
    "That film was far too long for its plot.",
    "I need a birthday card for a colleague.",
    "What is the best way to descale a kettle?",
    "The trains were all late again this morning.",
]


def say(memory, *texts, start="2025-01-01", user="ana"):
    """Each text in a conversation of its own, a week after the one before."""
    for number, text in enumerate(texts):
        at = datetime.fromisoformat(start) + timedelta(weeks=number)
        memory.add(text, user_id=user, at=at, session_id=f"{start} {number}")


def found(memory, query, kind="message", **options):
    return memory.search(query, user_id="ana", kinds=[kind], **options)


def texts(*arguments, **options):
    return [hit.text for hit in found(*arguments, **options)]


def test_a_word_finds_a_word_of_like_meaning(memory):
    say(memory, *CHATTER, "The oboe is harder than it looks.")
    assert "oboe" in texts(memory, "musical instrument")[0]


def test_why_adds_up_to_the_score(memory):
    say(memory, *CHATTER, "I live in Tartu.")
    hits = memory.search("Where do I live?", user_id="ana")
    assert {hit.kind for hit in hits} == {"fact", "message"}
    assert [sum(hit.why.values()) for hit in hits] == pytest.approx([hit.score for hit in hits], abs=1e-5)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_system_messages_and_the_records_of_remember_are_no_message_hits(memory):
    memory.add([{"role": "system", "content": "The user keeps ferrets."}], user_id="ana")
    memory.remember("user", "keeps", "ferrets", user_id="ana")
    assert [hit.kind for hit in memory.search("ferrets", user_id="ana")] == ["fact"]


@pytest.mark.parametrize("role", ["user", "assistant"])
def test_text_far_into_a_long_message_is_found(memory, role):
    say(memory, *CHATTER, "I lost a key at the gym.")
    long = "The minutes record no further business on this item. " * 900 + "The safe's code is in the teapot."
    memory.add([{"role": "user", "content": "Go on."}, {"role": role, "content": long}], user_id="ana")
    assert long in texts(memory, "code for the safe, teapot", k=2)


def test_a_short_answer_is_found_by_its_question(memory):
    say(memory, *CHATTER)
    turns = [("Ivo", "How long have you had the tortoise?"), ("Noor", "Eleven years now."), ("Ivo", "Wow.")]
    memory.add([{"role": "user", "name": name, "content": text} for name, text in turns], user_id="ana")
    assert texts(memory, "How long has Noor had her tortoise?")[0] == "Eleven years now."


@pytest.mark.parametrize("name", ["Ivo", "noor"])
def test_the_speaker_named_comes_first(memory, name):
    for speaker, text in (("Ivo Kask", "Pasta is my favourite."), ("Noor", "Curry is my favourite.")):
        memory.add({"role": "user", "name": speaker, "content": text}, user_id="ana", session_id=speaker)
    assert found(memory, f"What is {name}'s favourite?")[0].speaker.lower().startswith(name.lower())


def test_the_assistant_comes_first_only_when_asked_about(memory):
    turns = [("user", "I want a novel about sailing."), ("assistant", "Try the sailing novel Salt Roads.")]
    memory.add([{"role": role, "content": text} for role, text in turns], user_id="ana")
    assert found(memory, "sailing novel")[0].speaker == "user"
    assert found(memory, "Which sailing novel did you recommend?")[0].speaker == "assistant"


def test_a_time_in_the_query_matches_when_it_was_said_or_when_it_happened(memory):
    memory.add("Dinner at the harbour was lovely.", user_id="ana", at="2025-06-02", session_id="a")
    memory.add("Dinner on the roof was lovely.", user_id="ana", at="2025-08-20", session_id="b")
    memory.add(
        "Dinner in the cellar back in March was lovely.", user_id="ana", at="2025-07-15", session_id="c"
    )
    for phrase, place in (("in June", "harbour"), ("two weeks ago", "roof"), ("last March", "cellar")):
        assert place in texts(memory, f"Where was dinner {phrase}?", now="2025-09-03")[0]


def test_first_and_latest_choose_among_like_matches(memory):
    for at, race in (("2023-04-01", "Riga"), ("2024-04-01", "Porto"), ("2025-04-01", "Turin")):
        memory.remember("user", "ran", f"{race} marathon", kind="event", valid_from=at, user_id="ana")
    assert "Riga" in texts(memory, "my first marathon", "fact")[0]
    assert "Turin" in texts(memory, "my latest marathon", "fact")[0]


def test_each_part_of_a_question_gets_evidence(memory):
    bikes = [f"My bike needs a new {part}." for part in ("chain", "saddle", "bell", "tyre", "lamp")]
    say(memory, *bikes, "The bike cost 400 euros.", "The sofa was 900 euros.", *CHATTER)
    top = " ".join(texts(memory, "How much did the bike and the sofa cost?", k=3))
    assert "400" in top
    assert "900" in top


def test_as_of_hides_what_was_said_later_however_well_it_matches(memory):
    say(memory, "A heron stood in the garden.")
    memory.add([f"Bird number {n} was a finch." for n in range(60)], user_id="ana", at="2025-05-01")
    assert texts(memory, "Which bird?", as_of="2025-02-01") == ["A heron stood in the garden."]


def test_now_hides_nothing(memory):
    say(memory, "A heron stood in the garden.")
    assert len(found(memory, "heron", now="2001-01-01")) == 1


def test_an_expired_message_and_its_facts_are_hidden(memory):
    memory.add(
        "I live in Tartu.",
        user_id="ana",
        at=datetime.now(UTC) - timedelta(days=2),
        ttl=timedelta(microseconds=1),
    )
    assert memory.search("Tartu", user_id="ana") == []


def test_a_task_is_searched_together_with_the_user(memory):
    say(memory, *CHATTER, "The venue has a red door.")
    memory.add("The venue seats ninety.", user_id="ana", scope="task", task_id="party")
    assert all("venue" in text for text in texts(memory, "venue", task_id="party", k=2))
    assert "The venue seats ninety." not in texts(memory, "venue")


def test_searching_between_writes_gives_what_a_fresh_index_gives(tmp_path):
    said = ["I live in Tartu.", *CHATTER, "I live in Porto.", "I play the oboe."]
    with Memory(tmp_path, save_graphs=False) as memory:
        for day, text in zip((9, 3, 5, 1, 2, 8, 7, 20, 4), said, strict=True):
            memory.add(text, user_id="ana", at=f"2025-01-01T10:{day:02}")
            live = memory.search("Where do I live?", user_id="ana")
    with Memory(tmp_path, save_graphs=False) as memory:
        fresh = memory.search("Where do I live?", user_id="ana")
    assert [hit.id for hit in live] == [hit.id for hit in fresh]
    assert [hit.score for hit in live] == pytest.approx([hit.score for hit in fresh], abs=1e-4)


@pytest.mark.parametrize("query", ["?", "the", "👍", "in March", "before", "\x00", "word " * 5000, "in 9999"])
def test_any_query_gives_finite_scores(memory, query):
    say(memory, "👍", "I live in Tartu.", "...")
    assert all(abs(hit.score) < 10 for hit in memory.search(query, user_id="ana"))


def test_an_embedder_without_word_vectors_works(tmp_path):
    class Plain:
        name, model = "plain", OnnxEmbedder()
        embed, embed_query = model.embed, model.embed_query

    with Memory(tmp_path, embedder=Plain(), save_graphs=False) as memory:
        say(memory, *CHATTER, "I play the oboe.")
        assert "oboe" in texts(memory, "woodwind music")[0]
        assert "oboe" in texts(memory, "woodwind music", "fact")[0]


def test_an_unknown_signal_is_refused():
    with pytest.raises(WhilomError, match=r"'grpah'.*graph"):
        Retriever(OnnxEmbedder()).lacking(frozenset({"grpah"}))


def test_a_type_finds_a_message_that_states_no_fact(memory):
    say(memory, *CHATTER, "Is the axolotl meant to be that pale?")
    [hit] = found(memory, "pets", k=1)
    assert "axolotl" in hit.text
    assert hit.why["types"] > 0


def test_a_fact_leads_to_other_messages_that_name_its_entity(memory):
    say(memory, *CHATTER, "My dog is called Biscuit.", "Is cheese bad for Biscuit?")
    assert ["Biscuit" in text for text in texts(memory, "my dog", k=2)] == [True, True]


def test_a_stored_question_is_no_context_for_itself(memory):
    say(memory, "What is my blood type?")
    assert memory.context("What is my blood type?", user_id="ana").hits == []
    assert texts(memory, "What is my blood type?") == ["What is my blood type?"]
