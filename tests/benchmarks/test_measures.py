from dataclasses import replace

import pytest

from whilom.benchmarks import longmemeval
from whilom.benchmarks.measures import context_measures, ranking_measures, retrieval_measures
from whilom.benchmarks.report import Figure, Tally


def test_measures_match_a_worked_example():
    assert ranking_measures(["x", "a", "y", "b"], {"a", "b"}, 3) == pytest.approx(
        {"recall_all@3": 0, "recall_any@3": 1, "recall@3": 0.5, "ndcg@3": 0.6309 / 1.6309}, abs=1e-4
    )
    assert set(ranking_measures(["b", "a"], {"a", "b"}, 3).values()) == {1}
    assert set(ranking_measures([], {"a"}, 3).values()) == {0}


def test_a_session_ranks_once_where_its_best_turn_does(longmemeval_file):
    case = next(longmemeval.read(longmemeval_file))
    measures = retrieval_measures(
        case.questions[0], ["0.0", "0.1", "1.0", "1.1", "2.0", "3.1"], case.session_names
    )
    assert (measures["session/ndcg@5"], measures["turn/recall_all@5"], measures["turn/recall_all@10"]) == (
        0.5,
        0,
        1,
    )


def test_only_a_literal_answer_in_a_context_that_fits_counts(longmemeval_file):
    [question] = next(longmemeval.read(longmemeval_file)).questions
    assert context_measures(question, "called biscuit.", 9) == {"answer_in_context": 1}
    assert context_measures(question, "called biscuits", 9) == {"answer_in_context": 0}
    assert context_measures(question, "called biscuit.", 2) == {"answer_in_context": 0}
    for answer in ("is", "ferret", "Crumpet"):
        assert context_measures(replace(question, answer=answer), answer, 9) == {}


def test_figures_are_means_by_type_and_over_all():
    tally = Tally()
    for kind, value in (("a", 1), ("a", 0), ("b", 1), ("b", 1)):
        tally.add("whilom", kind, {"m": value})
    results = tally.results()["whilom"]
    assert list(results) == ["all", "a", "b"]
    assert results["a"]["m"] == Figure(mean=0.5, standard_error=0.3536, n=2)
    assert results["all"]["m"].mean == 0.75
