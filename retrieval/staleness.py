"""Which messages are out of date, and what keeps the current word ahead of them."""

from datetime import datetime

from ..kg.edge import Edge
from ..kg.layer import Layer
from ..kg.model import Message


def has_ended(edge: Edge, moment: datetime) -> bool:
    return edge.kind != "event" and edge.valid_to is not None and edge.valid_to <= moment


def successor(edge: Edge, layer: Layer, moment: datetime) -> Edge | None:
    """The fact that holds in this one's place, however many came between."""
    new, seen, edges = edge, {edge.id}, layer.ledger.edges
    while new.superseded_by and new.superseded_by not in seen and not new.holds_at(moment):
        seen.add(new.superseded_by)
        new = edges.get(new.superseded_by, new)
    return new if new is not edge and new.holds_at(moment) else None


def is_stale(message: Message, layer: Layer, moment: datetime) -> bool:
    """Whether it gives as true something that was later ended, corrected or retracted."""
    edges = layer.ledger.edges_of(message.id)
    return is_overruled(message.id, layer) or any(_outlived(message, edge, moment) for edge in edges)


def is_overruled(message_id: str, layer: Layer) -> bool:
    """Whether the user has corrected or retracted something that it states."""
    if not layer.edits(message_id):
        return False
    standing = {(r.id, r.claim.object) for edge in layer.ledger.edges_of(message_id) for r in edge.claims}
    stated = (record for record in layer.extracted(message_id) if record.claim.stance != "end")
    return any((record.id, record.claim.object) not in standing for record in stated)


def _outlived(message: Message, edge: Edge, moment: datetime) -> bool:
    """A message that tells of a thing as already over ("I used to ski") stays true."""
    if not has_ended(edge, moment) or edge.closer is None or edge.closer.message.id == message.id:
        return False
    return any(record.message.id == message.id and not record.is_over for record in edge.claims)
