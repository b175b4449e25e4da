"""How well one ranking and one context serve one question."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import log2

from .cases import Question

CUTOFFS = (5, 10)
CHARACTERS_PER_TOKEN = 5
"""A context longer than this allows fails, whatever the engine's own counter says."""


def ranking_measures(ranked: Sequence[str], relevant: Collection[str], k: int) -> dict[str, float]:
    places = [place for place, name in enumerate(ranked[:k]) if name in relevant]
    return {
        f"recall_all@{k}": float(len(places) == len(relevant)),
        f"recall_any@{k}": float(bool(places)),
        f"recall@{k}": len(places) / len(relevant),
        f"ndcg@{k}": _gain(places) / _gain(range(min(k, len(relevant)))),
    }


def retrieval_measures(
    question: Question, turns: Sequence[str], session_names: Mapping[str, str]
) -> dict[str, float]:
    """Such as "session/recall_all@5". A session ranks where its best turn does."""
    sessions = list(dict.fromkeys(session_names[turn] for turn in turns))
    levels = (("session", sessions, question.sessions), ("turn", turns, question.turns.keys()))
    return {
        f"{level}/{name}": value
        for level, ranked, relevant in levels
        if relevant
        for k in CUTOFFS
        for name, value in ranking_measures(ranked, relevant, k).items()
    }


def context_measures(question: Question, context: str, budget: int) -> dict[str, float]:
    """Whether the answer is in the context, for answers that the evidence gives word for word.

    Answers under four characters, or that the question itself holds, would be found by chance.
    """
    answer = question.answer.strip(". ")
    find = re.compile(rf"(?<!\w){re.escape(answer)}(?!\w)", re.IGNORECASE).search
    if len(answer) < 4 or find(question.query.text) or not any(map(find, question.turns.values())):
        return {}
    return {"answer_in_context": float(len(context) <= CHARACTERS_PER_TOKEN * budget and bool(find(context)))}


def _gain(places: Iterable[int]) -> float:
    return sum(1 / log2(place + 2) for place in places)
