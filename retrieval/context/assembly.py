"""What goes into a context, and each section's share of it."""

from collections.abc import Callable

from ...kg.results import Context
from ...kg.view import View
from ..found import RELEVANT, Found
from . import layout
from .facts import event_pieces, fact_pieces, instruction_pieces
from .packing import DOCUMENTS, EVENTS, FACTS, INSTRUCTIONS, MESSAGES, pack
from .passages import document_pieces, message_pieces
from .tokens import estimate_tokens

SHARES = {INSTRUCTIONS: 0.15, FACTS: 0.12, EVENTS: 0.08, MESSAGES: 0.35, DOCUMENTS: 0.3}
"""What each section is sure of. What one leaves unused goes to the most valuable pieces of any."""
COUNTING_SHARES = SHARES | {EVENTS: 0.25, DOCUMENTS: 0.13}
LEAST_DOCUMENT_SCORE = 0.25
ROOM_FOR_GUIDANCE = 250


def build_context(
    view: View, found: Found, *, budget: int, count_tokens: Callable[[str], int] | None
) -> Context:
    query = found.query
    known = found.relevance >= RELEVANT
    messages = [known * _by_rank(rank) for rank, _ in enumerate(found.messages)]
    facts = [known * 0.5 * _by_rank(rank) for rank, _ in enumerate(found.facts)]
    documents = [
        (hit.score >= LEAST_DOCUMENT_SCORE) * _by_rank(rank) for rank, hit in enumerate(found.documents)
    ]
    pieces = [
        *fact_pieces(found, facts),
        *event_pieces(view, found, facts),
        *message_pieces(found, messages),
        *document_pieces(found.documents, documents, query.terms),
    ]
    frame = [layout.opening(query.now, query.as_of)]
    if not pieces:
        frame.append(layout.NOTHING)
    elif budget >= ROOM_FOR_GUIDANCE:
        frame.append(layout.GUIDANCE)
    pieces += instruction_pieces(view, query.as_of)
    return pack(
        pieces, COUNTING_SHARES if query.counting else SHARES, frame, budget, count_tokens or estimate_tokens
    )


def _by_rank(rank: int) -> float:
    return float((1 + rank) ** -0.6)
