import pytest
from hypothesis import given
from hypothesis import strategies as st

from whilom.retrieval.sentences import sentence_spans


def split(text, longest=200):
    return [text[start:end] for start, end in sentence_spans(text, longest)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It rained.", "Did it stop?", "No!"],
        ["Dr. Okafor paid $3.50 for it.", "J. Amari did not."],
        ['She said "Go home."', "We went."],
        ["Bring fruit, e.g. Bramley apples."],
        ["1. Soak the beans.", "Then rinse them."],
    ],
)
def test_sentences_end_at_stops_but_not_at_abbreviations(sentences):
    assert split(" ".join(sentences)) == sentences


def test_list_items_are_sentences_and_wrapped_lines_are_not():
    text = "Pack these\nthings:\n- rope\n- a stove\n\nleave early\n12. Lock up"
    assert split(text) == ["Pack these\nthings:", "- rope", "- a stove", "leave early", "12. Lock up"]


def test_a_long_run_of_blank_lines_is_one_boundary():
    assert split("up" + "\n " * 100_000 + "down") == ["up", "down"]


def test_scripts_without_spaces_are_split_too():
    assert split("雨が降った。止んだ。") == ["雨が降った。", "止んだ。"]


@given(st.text('aB .!\n-1。"', max_size=200), st.integers(2, 40))
def test_nothing_but_white_space_is_lost_and_no_part_is_too_long(text, longest):
    parts = split(text, longest)
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(0 < len(part) <= longest for part in parts)
