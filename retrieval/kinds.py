"""A layer's facts of one kind, without a scan of all the others on every read."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from weakref import WeakKeyDictionary

from ..kg.edge import Edge
from ..kg.layer import Layer
from ..kg.model import Kind


@dataclass(slots=True)
class _Sorted:
    seen: int = 0
    ids: defaultdict[Kind, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))


_sorted: WeakKeyDictionary[Layer, _Sorted] = WeakKeyDictionary()


def edges_of_kind(layer: Layer, kind: Kind) -> list[Edge]:
    """Open or closed, but not those whose every message has expired. The caller holds the layer's lock."""
    ledger, known = layer.ledger, _sorted.setdefault(layer, _Sorted())
    for fact_id in ledger.changes[known.seen :]:
        for ids in known.ids.values():
            ids.pop(fact_id, None)
        if edge := ledger.edges.get(fact_id):
            known.ids[edge.kind][fact_id] = None
    known.seen = len(ledger.changes)
    now = datetime.now(UTC)
    edges = (ledger.edges[fact_id] for fact_id in known.ids[kind])
    return [e for e in edges if any(not r.message.expires_at or now < r.message.expires_at for r in e.claims)]
