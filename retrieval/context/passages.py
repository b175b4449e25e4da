"""Messages and documents as pieces of a context, a sentence at a time."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from ...kg.results import Hit
from ..bm25 import terms
from ..found import Found, FoundMessage
from ..sentences import sentence_spans
from . import layout
from .packing import DOCUMENTS, MESSAGES, Item, Piece, Span

LONGEST_SENTENCE = 320
SHORT_MESSAGE = 160
"""A message of up to this many characters is not split."""
NEIGHBOUR = 0.6
"""What a sentence inherits from the one before it, whose subject it often goes on with."""
FLOOR = 0.3
DECAY = 0.85
"""Each further sentence of a message is worth less, so that one long message cannot crowd out the rest."""


def message_pieces(found: Found, values: Sequence[float]) -> Iterator[Piece]:
    query = found.query
    starts: dict[str, datetime] = {}
    seen: set[tuple[str, str, object]] = set()
    for result, value in zip(found.messages, values, strict=True):
        message = result.message
        repeat = message.speaker, message.text, message.role == "user" and message.at.date()
        if not value or message.role == "statement" or repeat in seen:
            continue
        seen.add(repeat)
        conversation = message.session_id and f", conversation {layout.label(message.session_id, longest=20)}"
        group = f"### {layout.day(message.at)}, {layout.distance(message.at, query.now)}{conversation or ''}"
        scope = None if message.scope == "user" else f"{message.scope} scope"
        role = message.role if message.name and message.role != "user" else None
        item = Item(
            section=MESSAGES,
            group=group,
            order=(
                starts.setdefault(group, message.at),
                group,
                message.at,
                result.layer.position(message.id),
            ),
            label=layout.label(message.speaker, role, scope, "since changed" * result.hit.stale),
            text=message.text,
            hit=result.hit,
        )
        best_first = sorted(zip(*_sentences(result), strict=True), key=lambda pair: -pair[1])
        yield from (Piece(item, span, value * merit * DECAY**n) for n, (span, merit) in enumerate(best_first))


def document_pieces(
    hits: Sequence[Hit], values: Sequence[float], query_terms: Sequence[str]
) -> Iterator[Piece]:
    wanted = set(query_terms)
    for rank, (hit, value) in enumerate(zip(hits, values, strict=True)):
        if value:
            label = layout.label(hit.source, f"added {hit.at.date()}" if hit.at else None, longest=160)
            item = Item(section=DOCUMENTS, order=(rank,), label=label, text=hit.text, hit=hit)
            spans = list(sentence_spans(hit.text, LONGEST_SENTENCE))
            merits = _spread([len(wanted.intersection(terms(hit.text[a:b]))) for a, b in spans])
            # A passage was cut to be read whole, so its sentences stay close in value.
            yield from (Piece(item, span, value * (1 + m) / 2) for span, m in zip(spans, merits, strict=True))


def _sentences(result: FoundMessage) -> tuple[list[Span], list[float]]:
    text = result.message.text
    if len(text) <= SHORT_MESSAGE and layout.TAG not in text:
        return [(0, len(text))], [1.0]
    pasted = [match.span() for match in layout.PASTED.finditer(text)]
    scored = []
    for start, end, score in result.sentences:
        for low, high in pasted:
            if low < end and start < high:
                start, end = (start, low) if start < low else (high, end)
        if text[start:end].strip():
            scored.append((start, end, score))
    return [(start, end) for start, end, _ in scored], _spread([score for _, _, score in scored])


def _spread(scores: Sequence[float]) -> list[float]:
    """From `FLOOR` to 1 for the best."""
    low, high = min(scores, default=0), max(scores, default=0)
    own = [(score - low) / (high - low) if high > low else 1.0 for score in scores]
    return [
        FLOOR + (1 - FLOOR) * max(now, NEIGHBOUR * before)
        for before, now in zip([0.0, *own], own, strict=False)
    ]
