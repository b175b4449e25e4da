"""What one read sees: a stack of layers, in which the narrower scope wins a conflict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from .edge import Edge
from .entities import name_key
from .layer import Layer
from .results import Entity


@dataclass(frozen=True, slots=True)
class View:
    layers: Sequence[Layer]
    """Narrowest first: task, session, user, agent, shared documents."""

    def facts(self, at: datetime, subject: str | None = None, predicate: str | None = None) -> list[Edge]:
        """The states, instructions and plans that hold at a time, in time order."""
        held = self._select(subject, predicate, at)
        return sorted(
            (edge for edge in held if not self.is_overridden(edge, at)), key=lambda edge: edge.order
        )

    def history(self, subject: str | None = None, predicate: str | None = None) -> list[Edge]:
        return sorted(self._select(subject, predicate, None), key=lambda edge: edge.order)

    def edge(self, fact_id: str) -> Edge | None:
        """Find a fact by its id, or by the id of any of its claims."""
        return next(filter(None, (layer.ledger.edge_of(fact_id) for layer in self.layers)), None)

    def is_overridden(self, edge: Edge, at: datetime) -> bool:
        """Whether a narrower scope says otherwise, or the same, at that time."""
        for layer in self.layers:
            if layer.scope == edge.scope:
                break
            if any(other.holds_at(at) and _compete(edge, other) for other in layer.ledger.edges.values()):
                return True
        return False

    def entities(self) -> list[Entity]:
        found: dict[str, Entity] = {}
        for layer in self.layers:
            ledger = layer.ledger
            for node in {node for edge in ledger.edges.values() for node in (edge.source, edge.target)}:
                aliases = ledger.entities.aliases(node)
                found[node.id] = Entity(id=node.id, name=node.name, kind=node.kind, aliases=aliases)
        return sorted(found.values(), key=lambda entity: (name_key(entity.name), entity.id))

    def _select(self, subject: str | None, predicate: str | None, at: datetime | None) -> Iterator[Edge]:
        for layer in self.layers:
            ledger = layer.ledger
            if ledger.edges:
                yield from layer.graph.facts(
                    subject_id=None if subject is None else ledger.entities.resolve(subject).id,
                    predicate=None if predicate is None else ledger.vocabulary.canonical(predicate),
                    at=at,
                )


def _compete(wide: Edge, narrow: Edge) -> bool:
    if wide.kind == "event" or narrow.kind == "event":
        return False
    return wide.slot == narrow.slot or _affirmed(wide) == _affirmed(narrow)


def _affirmed(edge: Edge) -> tuple[str, str, str]:
    return edge.subject_id, edge.predicate.removeprefix("not_"), edge.object_id
