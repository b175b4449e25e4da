import pytest

from whilom import ConflictError, InputError


def add(memory, text, data=None, role="user", **fields):
    return memory.add({"role": role, "content": text, "data": data, **fields}, user_id="ana").message_ids[0]


def held(memory, user_id="ana"):
    return [(message.text, message.data) for message in memory.messages(user_id=user_id)]


def test_data_comes_back_as_given_and_is_not_searched(memory, tmp_path):
    data = {"note": "I live in Quito.", "odd": ["\ud83c", "\0", 0, None, 1.5]}
    add(memory, "Hello.", data)
    assert memory.facts(user_id="ana") == []
    assert "Quito" not in memory.context("Do I live in Quito?", user_id="ana").text
    (tmp_path / "export").write_text(memory.export(user_id="ana"), encoding="utf-8")
    memory.import_history(tmp_path / "export", user_id="copy")
    assert held(memory) == held(memory, "copy") == [("Hello.", data)]


def test_data_must_be_json_and_agree_with_an_earlier_id(memory):
    with pytest.raises(InputError, match="data cannot be written as JSON"):
        add(memory, "Hello.", {1, 2})
    add(memory, "Hello.", 1, id="m1")
    with pytest.raises(ConflictError):
        add(memory, "Hello.", 2, id="m1")


def test_forgetting_an_entity_reaches_data_that_the_text_does_not_copy(memory):
    add(memory, "", {"Teo": "Ask\nTeo", "n": 3}, role="system")
    assert len(memory.forget(entity="Teo", user_id="ana").redacted) == 1
    assert held(memory) == [("", {"███": "Ask\n███", "n": 3})]


def test_forgetting_a_fact_reaches_whole_and_partial_copies(memory):
    said = "I live in Quito. It is cold in winter."
    add(memory, said, {"whole": said})
    add(memory, said, {"city": "Quito"})
    home = memory.facts(user_id="ana", predicate="lives_in")[0]
    memory.forget(fact_id=home.id, user_id="ana")
    (text, whole), (_, partial) = held(memory)
    assert "Quito" not in text and text.endswith("It is cold in winter.")
    assert (whole, partial) == ({"whole": text}, {"city": "█████"})


def test_removing_messages_takes_their_facts_and_leaves_equal_words_elsewhere(memory):
    greeting = "How can I help you today?"
    add(memory, greeting, role="assistant")
    doomed = [add(memory, greeting, role="assistant"), add(memory, "I live in Quito.", id="m1")]
    assert memory.remove_messages([*doomed, "unknown"], user_id="ana").message_ids == sorted(doomed)
    assert (held(memory), memory.history(user_id="ana")) == ([(greeting, None)], [])
    add(memory, "I live in Quito.", id="m1")
    assert len(memory.facts(user_id="ana")) == 1
