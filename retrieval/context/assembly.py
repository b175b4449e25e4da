"""What goes into a context, and each section's share of it."""

from collections.abc import Callable, Sequence
from math import exp

from ...kg.results import Context
from ...kg.view import View
from ..found import RELEVANT, Found, FoundFact, FoundMessage
from . import layout
from .facts import event_pieces, fact_pieces, instruction_pieces
from .packing import DOCUMENTS, EVENTS, FACTS, INSTRUCTIONS, MESSAGES, pack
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


def build_context(
    view: View, found: Found, *, budget: int, count_tokens: Callable[[str], int] | None
) -> Context:
    query = found.query
    facts = [FACT_VALUE * value for value in _values(found.facts, found)]
    documents = [
        _worth(rank, GOOD_DOCUMENT_SCORE - hit.score) * (hit.score >= LEAST_DOCUMENT_SCORE)
        for rank, hit in enumerate(found.documents)
    ]
    pieces = [
        *fact_pieces(found, facts),
        *event_pieces(view, found, facts),
        *message_pieces(found, _values(found.messages, found)),
        *document_pieces(found.documents, documents, query.terms),
    ]
    frame = [layout.opening(query.now, query.as_of)]
    if not pieces:
        frame.append(layout.NOTHING)
    elif budget >= ROOM_FOR_GUIDANCE:
        frame.append(layout.GUIDANCE)
    pieces += instruction_pieces(view, query.as_of)
    shares = COUNTING_SHARES if query.counting else SHARES
    return pack(pieces, shares, frame, budget, count_tokens or estimate_tokens)


def _values(results: Sequence[FoundFact | FoundMessage], found: Found) -> list[float]:
    """What each hit is worth. One that is only the nearest there is gets 0, and stays out even with room."""
    is_known = found.relevance >= RELEVANT
    values = []
    for rank, result in enumerate(results):
        gap = results[0].hit.score - result.hit.score
        least = RELEVANT if isinstance(result, FoundFact) else 0 if gap <= CLOSE_GAP else RELEVANT * 2 / 3
        values.append(_worth(rank, gap) * (is_known and gap <= WIDEST_GAP and result.relevance >= least))
    return values


def _worth(rank: int, gap: float) -> float:
    return float((1 + rank) ** -RANK_POWER * exp(-max(gap, 0) / WIDEST_GAP))
