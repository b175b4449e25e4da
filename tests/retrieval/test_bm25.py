from math import log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whilom.retrieval.bm25 import Bm25, terms

ROWS = st.lists(st.lists(st.sampled_from("abcdef"), max_size=6), min_size=1, max_size=8)


def reference(rows, row, query):
    mean = sum(map(len, rows)) / len(rows)
    score = 0
    for term in set(query) & set(row):
        holding, count = sum(term in other for other in rows), row.count(term)
        idf = log(1 + (len(rows) - holding + 0.5) / (holding + 0.5))
        score += idf * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * len(row) / mean))
    return score


@settings(derandomize=True, deadline=None)
@given(ROWS, st.sets(st.integers(0, 7)), st.lists(st.sampled_from("abcx"), max_size=4))
def test_scores_equal_the_textbook_formula_over_the_rows_that_remain(rows, removed, query):
    index = Bm25()
    for row in rows:
        index.add(row)
    for number in removed & set(range(len(rows))):
        index.remove(number, rows[number])
    kept = [row for number, row in enumerate(rows) if number not in removed]
    expected = [0 if number in removed else reference(kept, row, query) for number, row in enumerate(rows)]
    assert list(index.scores(query)) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Cafés", "cafe"),
        ("bought", "buying"),
        ("Noor’s", "noor"),
        ("I don't swim", "swam"),
        ("東京", "東 京"),
    ],
)
def test_forms_of_a_word_share_a_term(one, other):
    assert terms(one) == terms(other) != []
