from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whilom.retrieval.context import estimate_tokens, layout

NOW = datetime(2025, 6, 10, 20, tzinfo=UTC)


@pytest.mark.parametrize(
    ("time", "precision", "expected"),
    [
        ("2025-06-09T23:00Z", "day", "2025-06-09, 1 day ago"),
        ("2025-06-11T01:00+09:00", None, "2025-06-11, today"),
        ("2025-06-24T00:00Z", "day", "2025-06-24, in 14 days"),
        ("2025-06-02T00:00Z", "week", "week of 2025-06-02, 1 week ago"),
        ("2025-06-09T00:00Z", "week", "week of 2025-06-09, this week"),
        ("2024-12-01T00:00Z", "month", "2024-12, 6 months ago"),
        ("2019-01-01T00:00Z", "year", "2019, 6 years ago"),
    ],
)
def test_a_time_is_given_as_exactly_as_it_was_told(time, precision, expected):
    time = datetime.fromisoformat(time)
    assert f"{layout.date(time, precision)}, {layout.distance(time, NOW, precision)}" == expected


@given(
    st.lists(
        st.sampled_from(["<", "＜", "/", " ", "\n", "\x85", "\u200b", "whilom-memory", ">", "## A", "]"])
    )
)
def test_stored_text_never_starts_a_line_or_holds_the_tag(parts):
    text = "".join(parts)
    assert len(f"a{layout.inline(text)}".splitlines()) == 1
    assert all(line.startswith("  >") for line in layout.quoted(text).splitlines())
    assert layout.label(text).count("]") == 1
    for written in (layout.inline(text), layout.quoted(text), layout.label(text)):
        assert f"<{layout.TAG}" not in written.replace("/", "").replace(" ", "").replace("＜", "<")


def test_ordinary_angle_brackets_are_kept():
    assert layout.inline("if a < b: print('<p>')") == "if a < b: print('<p>')"


@pytest.mark.parametrize(
    ("text", "tokens"),
    [("", 0), ("We sailed at dawn.", 5), ("2025-06-10", 6), ("出発", 4), ("🎉", 3), (" " * 48, 10)],
)
def test_the_default_counter_charges_for_words_digits_and_other_scripts(text, tokens):
    assert estimate_tokens(text) == tokens
