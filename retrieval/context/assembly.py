"""What goes into a context, and each section's share of it."""

import re
from collections.abc import Callable, Sequence
from math import exp

from ...kg.results import Context
from ...kg.view import View
from ..events import names_nothing
from ..found import RELEVANT, Found, FoundFact, FoundMessage
from ..query import Query
from . import layout
from .facts import event_pieces, fact_pieces, instruction_pieces, overview_pieces
from .packing import DOCUMENTS, EVENTS, FACTS, INSTRUCTIONS, MESSAGES, Piece, pack
from .passages import document_pieces, message_pieces
from .tokens import estimate_tokens

SHARES = {INSTRUCTIONS: 0.15, FACTS: 0.12, EVENTS: 0.08, MESSAGES: 0.35, DOCUMENTS: 0.3}
"""What each section is sure of. What one leaves unused goes to the most valuable pieces of any."""
COUNTING_SHARES = SHARES | {EVENTS: 0.25, DOCUMENTS: 0.13}
ROOM_FOR_GUIDANCE = 250

# How value falls with rank, and with the gap to the best score. Of seven settings tried on LongMemEval and
# LoCoMo at budgets of 300 and 1,000, this one most often kept the answer.
RANK_POWER = 0.3
WIDEST_GAP = 0.5
CLOSE_GAP = 0.12
"""A hit this near the best is kept even if its own words say little, as those of a reply may."""
FACT_VALUE = 0.5
"""Beyond its share, a fact yields to the message that it came from, which says more."""
LEAST_DOCUMENT_SCORE, GOOD_DOCUMENT_SCORE = 0.25, 0.6

_ABOUT_ME = re.compile(r"\b(?:about me|myself|who am I|know me)\b", re.IGNORECASE)


def build_context(
    view: View, found: Found, *, budget: int, count_tokens: Callable[[str], int] | None
) -> Context:
    query = found.query
    pieces = _remembered(view, found)
    documents = [
        _worth(rank, GOOD_DOCUMENT_SCORE - hit.score) * (hit.score >= LEAST_DOCUMENT_SCORE)
        for rank, hit in enumerate(found.documents)
    ]
    pieces += document_pieces(found.documents, documents, query.terms)
    frame = [layout.opening(query.now, query.as_of)]
    if not pieces:
        frame.append(layout.NOTHING)
    elif budget >= ROOM_FOR_GUIDANCE:
        frame.append(layout.GUIDANCE)
    pieces += instruction_pieces(view, query)
    shares = COUNTING_SHARES if query.counting else SHARES
    return pack(pieces, shares, frame, budget, count_tokens or estimate_tokens)


def _remembered(view: View, found: Found) -> list[Piece]:
    query = found.query
    is_open = names_nothing(query.text, query.now)
    by_time = is_open and bool(query.periods)
    if (
        is_open
        and not by_time
        and _ABOUT_ME.search(query.text)
        and (held := list(overview_pieces(view, query)))
    ):
        return held
    if by_time:  # "What happened in March?" has no words to match
        facts, messages = _timely(found.facts, query), _timely(found.messages, query)
    elif found.relevance >= RELEVANT:
        facts, messages = _relevant(found.facts), _relevant(found.messages)
    else:
        facts, messages = [0.0] * len(found.facts), [0.0] * len(found.messages)
    facts = [FACT_VALUE * max(value, _as_taste(fact)) for fact, value in zip(found.facts, facts, strict=True)]
    return [
        *fact_pieces(found, facts),
        *event_pieces(view, found, facts, all_matches=by_time or query.counting),
        *message_pieces(found, messages),
    ]


def _relevant(results: Sequence[FoundFact | FoundMessage]) -> list[float]:
    """What each hit is worth. One that is only the nearest there is gets 0, and stays out even with room."""
    values = []
    for rank, result in enumerate(results):
        gap = results[0].hit.score - result.hit.score
        least = RELEVANT if isinstance(result, FoundFact) else 0 if gap <= CLOSE_GAP else RELEVANT * 2 / 3
        values.append(_worth(rank, gap) * (gap <= WIDEST_GAP and result.relevance >= least))
    return values


def _as_taste(fact: FoundFact) -> float:
    """An allergy bears on "Where should I eat?" far more than its words suggest."""
    return 0.5 if fact.hit.why.get("taste") and fact.relevance >= RELEVANT / 3 else 0.0


def _timely(results: Sequence[FoundFact | FoundMessage], query: Query) -> list[float]:
    """Those that were said, or began, in the periods that the query names."""
    times = (result.hit.at for result in results)
    inside = (any(at and start <= at < end for start, end in query.windows) for at in times)
    return [_worth(rank, 0) * is_inside for rank, is_inside in enumerate(inside)]


def _worth(rank: int, gap: float) -> float:
    return float((1 + rank) ** -RANK_POWER * exp(-max(gap, 0) / WIDEST_GAP))
