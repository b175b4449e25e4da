"""Instructions, facts and events as lines of a context."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from ...kg.edge import Edge
from ...kg.layer import Layer
from ...kg.results import Events, Hit
from ...kg.view import View
from ..events import matching_events
from ..found import Found
from ..kinds import edges_of_kind
from ..query import Query
from . import layout
from .packing import EVENTS, FACTS, INSTRUCTIONS, Item, Piece

MOST_LISTED = 200


def instruction_pieces(view: View, query: Query) -> Iterator[Piece]:
    """They apply whatever the query is. If not all fit, the narrowest scope and the newest come first."""
    at, as_of = query.moment, query.as_of
    for depth, layer in enumerate(view.layers):
        held = [
            e for e in edges_of_kind(layer, "instruction") if e.holds_at(at) and not view.is_overridden(e, at)
        ]
        for rank, edge in enumerate(sorted(held, key=lambda edge: edge.order, reverse=True)):
            record = max(
                (r for r in edge.claims if r.message.at <= at), key=lambda r: r.order, default=edge.claims[0]
            )
            said = record.message.text[record.claim.start : record.claim.end]
            text = said if said and record.message.role != "statement" else _statement(edge)
            yield _piece(INSTRUCTIONS, edge, text, _hit(edge), 2 + 1 / (1 + depth + rank / (rank + 1)), as_of)


def fact_pieces(found: Found, values: Sequence[float]) -> Iterator[Piece]:
    """States and plans. A replaced fact is told beside its successor, unless the past is asked for."""
    query = found.query
    present = {fact.edge.id for fact, value in zip(found.facts, values, strict=True) if value}
    for fact, value in zip(found.facts, values, strict=True):
        edge = fact.edge
        is_told = edge.superseded_by in present and not query.about_past
        if value and edge.kind in ("state", "plan") and not is_told:
            yield _fact_piece(edge, fact.layer, fact.hit, value, query)


def overview_pieces(view: View, query: Query) -> Iterator[Piece]:
    """What holds, most recently affirmed first, for a query that asks about the user as a whole."""
    for layer in view.layers:
        held = [edge for edge in edges_of_kind(layer, "state") if edge.holds_at(query.moment)]
        held.sort(key=lambda edge: max(record.order for record in edge.claims), reverse=True)
        for rank, edge in enumerate(held[:MOST_LISTED]):
            if not view.is_overridden(edge, query.moment):
                yield _fact_piece(edge, layer, _hit(edge), 1 - rank / MOST_LISTED, query)


def _fact_piece(edge: Edge, layer: Layer, hit: Hit, value: float, query: Query) -> Piece:
    notes = "; ".join(_notes(edge, layer, query.moment, query.now, knows_end=query.as_of is None))
    text = _statement(edge) + (f" ({notes})" if notes else "")
    return _piece(FACTS, edge, text, hit, value, query.as_of)


def event_pieces(view: View, found: Found, values: Sequence[float], *, all_matches: bool) -> Iterator[Piece]:
    """The events that search found, after every event that matches the query if `all_matches`."""
    query = found.query
    matches = []
    if all_matches:
        matches = matching_events(view, query.text, since=None, until=query.as_of, now=query.now)
    heading = _tally(matches) if matches else ""
    for edge in matches[: -MOST_LISTED - 1 : -1]:
        yield _piece(EVENTS, edge, _dated(edge, query.now), _hit(edge), 1.0, query.as_of, heading)
    listed = {record.id for edge in matches for record in edge.claims}
    for fact, value in zip(found.facts, values, strict=True):
        if value and fact.edge.kind == "event" and fact.edge.id not in listed:
            text = _dated(fact.edge, query.now)
            yield _piece(EVENTS, fact.edge, text, fact.hit, value, query.as_of, "### Related" * bool(matches))


def _tally(matches: list[Edge]) -> str:
    totals = Events(edge.fact() for edge in matches).totals
    sums = " and ".join(layout.number(amount, unit[:20]) for unit, amount in totals.items())
    total = f", totalling {sums}" if sums else ""
    return f"### Matching the question: {len(matches)} on record{total} (messages may tell of more)"


def _piece(
    section: str, edge: Edge, text: str, hit: Hit, value: float, as_of: datetime | None, group: str = ""
) -> Piece:
    messages = [record.message for record in edge.claims]
    last = max((m for m in messages if not as_of or m.at <= as_of), key=lambda m: m.at, default=messages[0])
    source = "stated" if last.role == "statement" else last.speaker
    scope = None if edge.scope == "user" else f"{edge.scope} scope"
    label = layout.label(source, str(last.at.date()), scope)
    order = (group, edge.order) if section == EVENTS else (-value,)
    item = Item(section=section, group=group, order=order, label=label, text=text, hit=hit)
    return Piece(item, (0, len(text)), value)


def _hit(edge: Edge) -> Hit:
    """For a fact that is there by rule, and so has no score."""
    message = edge.claims[0].message
    return Hit(
        kind="fact",
        id=edge.id,
        text=str(edge.fact()),
        score=0,
        at=edge.valid_from,
        session_id=message.session_id,
    )


def _statement(edge: Edge) -> str:
    return f"{edge.subject} {edge.predicate.replace('_', ' ')} {edge.object}".strip()


def _notes(edge: Edge, layer: Layer, at: datetime, now: datetime, *, knows_end: bool) -> Iterator[str]:
    start = edge.valid_from and layout.date(edge.valid_from, edge.precision)
    is_over = edge.valid_to is not None and edge.valid_to <= at
    if edge.kind == "plan":
        if edge.closer and is_over:
            yield "a plan that was dropped or carried out"
        elif edge.valid_to and not edge.closer:
            due = edge.valid_to - timedelta(seconds=1)  # the interval leaves out its end
            yield f"a plan for no later than {due.date()}, {layout.distance(due, now)}"
        else:
            yield "a plan"
    elif is_over and edge.valid_to:
        yield f"no longer true: {f'from {start} ' if start else ''}until {edge.valid_to.date()}"
    else:
        if edge.valid_from and any(record.claim.valid_from for record in edge.claims):
            yield f"{'since' if edge.valid_from <= at else 'not until'} {start}"
        if edge.valid_to and knows_end:
            yield f"until {edge.valid_to.date()}"
    if is_over and (successor := layer.ledger.edges.get(edge.superseded_by or "")):
        yield f"then: {_difference(successor, edge)}"
    closed = (old for record in edge.claims for old in layer.ledger.closed_by(record.message.id))
    if replaced := dict.fromkeys(_difference(old, edge) for old in closed if old.superseded_by == edge.id):
        yield f"replaced: {', '.join(replaced)}"


def _difference(edge: Edge, beside: Edge) -> str:
    return (
        edge.object
        if (edge.subject, edge.predicate) == (beside.subject, beside.predicate)
        else _statement(edge)
    )


def _dated(edge: Edge, now: datetime) -> str:
    fact, time = edge.fact(), edge.valid_from or edge.claims[0].message.at
    when = f"{layout.date(time, edge.precision)}, {layout.distance(time, now, edge.precision)}"
    is_dated = any(record.claim.valid_from for record in edge.claims)
    amount = "" if fact.amount is None else f"; {layout.number(fact.amount, fact.unit)}"
    return f"{_statement(edge)} ({'' if is_dated else 'by '}{when}{amount})"
