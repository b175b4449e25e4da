import pytest
from hypothesis import given
from hypothesis import strategies as st

from whilom.importers.content import embedded_output, flatten, role_of
from whilom.kg.errors import InputError

RESULT = {"type": "tool_result", "tool_use_id": "t1", "content": [{"type": "text", "text": "I live in Oslo"}]}


@pytest.mark.parametrize(
    ("message", "role", "text"),
    [
        ({"role": "user", "content": " as typed\n"}, "user", " as typed\n"),
        ({"role": " Human ", "content": "hi"}, "user", "hi"),
        ({"role": "AI", "content": None}, "assistant", ""),
        ({"role": "developer", "content": ["a", {"type": "input_text", "text": "b"}]}, "system", "a\nb"),
        (
            {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "x"}}, "cat"]},
            "user",
            "cat",
        ),
        ({"role": "assistant", "content": None, "refusal": "No."}, "assistant", "No."),
        ({"role": "user", "content": [{"type": "text", "text": {"value": "hi"}}]}, "user", "hi"),
        ({"role": "model", "parts": [{"text": "hm", "thought": True}, {"text": "Yes"}]}, "assistant", "Yes"),
        (
            {"role": "assistant", "tool_calls": [{"function": {"name": "tide", "arguments": '{"at": 6}'}}]},
            "assistant",
            '[call tide({"at": 6})]',
        ),
        (
            {
                "role": "assistant",
                "content": [
                    {"type": "thinking", "thinking": "They may be a sailor."},
                    {"type": "text", "text": "Looking."},
                    {"type": "tool_use", "name": "tide", "input": {"port": "Brest"}},
                ],
            },
            "assistant",
            'Looking.\n[call tide({"port": "Brest"})]',
        ),
        ({"role": "user", "content": [RESULT]}, "tool", "I live in Oslo"),
        ({"role": "user", "content": [{"toolResult": {"content": [{"text": "4 m"}]}}]}, "tool", "4 m"),
        ({"role": "user", "parts": [{"functionResponse": {"response": {"m": 4}}}]}, "tool", '{"m": 4}'),
        ({"role": "function", "name": "tide", "content": {"height": 4}}, "tool", '{"height": 4}'),
        ({"type": "function_call", "name": "tide", "arguments": "{}"}, "assistant", "[call tide({})]"),
        ({"type": "function_call_output", "call_id": "c", "output": "4 m"}, "tool", "4 m"),
        ({"type": "reasoning", "content": [{"type": "reasoning_text", "text": "hm"}]}, "assistant", ""),
    ],
)
def test_a_message_gives_its_role_and_text(message, role, text):
    assert (role_of(message), flatten(message)) == (role, text)


def test_tool_output_beside_the_users_words_is_kept_apart_from_them():
    message = {"role": "user", "content": [RESULT, {"type": "text", "text": "Go on."}]}
    assert (role_of(message), flatten(message)) == ("user", "Go on.")
    assert embedded_output(message) == "I live in Oslo"


@pytest.mark.parametrize("kind", ["thinking", "reasoning", "document", "search_result", "not_invented_yet"])
def test_only_known_speech_counts_as_the_users_words(kind):
    assert flatten({"role": "user", "content": [{"type": kind, "text": "I am a pilot."}, "Hi"]}) == "Hi"


@pytest.mark.parametrize(
    ("message", "names"),
    [
        ({"role": "narrator", "content": "x"}, "'narrator' is not a role"),
        ({"content": "x"}, "no role"),
        ({"role": "user", "text": "x"}, 'no "content"'),
        ({"role": "user", "content": 7}, "7 cannot be"),
        ({"role": "user", "content": {"body": "x"}}, "cannot be"),
    ],
)
def test_a_message_that_cannot_be_read_is_refused(message, names):
    with pytest.raises(InputError, match=names):
        flatten(message)


def test_a_tool_result_that_contains_itself_is_refused():
    loop = {"type": "tool_result"}
    loop["content"] = [loop]
    with pytest.raises(InputError, match="nested"):
        flatten({"role": "user", "content": [loop]})


KEYS = st.sampled_from(
    ["role", "type", "content", "text", "parts", "tool_calls", "function", "output", "name"]
)
WORDS = st.sampled_from(["user", "assistant", "tool", "text", "tool_use", "tool_result", "function_call", ""])
VALUES = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner),
    max_leaves=12,
)


@given(WORDS, st.dictionaries(KEYS, VALUES))
def test_any_message_gives_text_or_an_input_error(role, rest):
    try:
        text = flatten({"role": role, **rest})
    except InputError as error:
        text = str(error)
    assert isinstance(text, str)
