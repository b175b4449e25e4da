import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

TURNS = st.lists(
    st.tuples(st.sampled_from(["user", "assistant"]), st.sampled_from(["yes", "no"])), min_size=1, max_size=8
)


def chat(turns, timed=False, **fields):
    return [
        {"role": role, "content": text, **fields, **({"at": f"2025-01-01 10:0{index // 3}"} if timed else {})}
        for index, (role, text) in enumerate(turns)
    ]


@settings(max_examples=40)
@given(TURNS, TURNS, st.booleans(), st.sampled_from([{}, {"session_id": "s"}]))
def test_a_longer_export_keeps_the_ids_and_repeats_stay_apart(read, turns, more, timed, fields):
    early, late = (
        read(chat(turns, timed, **fields), "a.json"),
        read(chat(turns + more, timed, **fields), "b.json"),
    )
    assert late.ids[: len(turns)] == early.ids
    assert len(set(late.ids)) == len(turns + more)


def test_a_longer_export_with_the_newest_first_keeps_the_ids(read):
    rows = [{"role": "user", "content": "hi", "at": f"2025-01-0{day}"} for day in (3, 2, 1)]
    assert read(rows).ids[1:] == read(rows[1:]).ids


@pytest.mark.parametrize("timed", [False, True])
def test_files_that_differ_share_no_id_even_for_the_same_words_and_row_numbers(read, timed):
    one = read(chat([("user", "Tea?"), ("assistant", "yes")], timed, id=1))
    other = read(chat([("user", "Coffee?"), ("assistant", "yes")], timed, id=1))
    assert len({*one.ids, *other.ids}) == 4
    assert one.sessions != other.sessions


def test_conversations_with_one_system_prompt_and_greeting_stay_apart(read):
    opening = [("system", "Be brief."), ("user", "Hi"), ("assistant", "Hello")]
    result = read([{"messages": chat([*opening, ("user", text)])} for text in ("Tea?", "Coffee?")])
    assert (len(set(result.ids)), len(set(result.sessions))) == (8, 2)


def test_an_id_that_is_unique_anywhere_is_kept_once(read):
    given_id = "0b9e5c1e-77aa-4d0c-9f55-3c1d2e4f6a8b"
    first, second = read(chat([("user", "Tea?"), ("assistant", "yes")], id=given_id)).ids
    assert first == given_id != second


def test_options_do_not_change_ids(read, samples):
    path = samples / "whatsapp.txt"
    assert read(path).ids == read(path, me="Tam", timezone="Asia/Tokyo").ids
