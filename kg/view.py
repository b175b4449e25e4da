"""What one read sees: a stack of layers, in which the narrower scope wins a conflict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from .edge import Edge
from .entities import name_key
from .layer import Layer
from .ledger import Ledger
from .model import Scope
from .results import Entity


@dataclass(frozen=True, slots=True)
class View:
    layers: Sequence[Layer]
    """Narrowest first: task, session, user, agent, shared documents."""
    _settled: dict[tuple[Scope, datetime], set[object]] = field(default_factory=dict)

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
        if edge.kind == "event" or edge.scope == self.layers[0].scope:
            return False
        if (edge.scope, at) not in self._settled:
            place = [layer.scope for layer in self.layers].index(edge.scope)
            own = self.layers[place].ledger
            self._settled[edge.scope, at] = {
                m for layer in self.layers[:place] for m in _matters(layer, own, at)
            }
        subject, predicate, target = edge.source.key, edge.predicate.removeprefix("not_"), edge.target.key
        ways = {edge.slot, (subject, predicate, target), (subject, predicate, None), (subject, "", target)}
        return not ways.isdisjoint(self._settled[edge.scope, at])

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


def _matters(narrow: Layer, wide: Ledger, at: datetime) -> Iterator[object]:
    """The slots and triples on which a layer has its say, under the names that a wider one has for them."""

    def key(name: str) -> str:
        return wide.entities.resolve(name).key

    for edge in narrow.ledger.edges.values():
        if edge.kind != "event" and edge.holds_at(at):
            predicate = edge.predicate.removeprefix("not_")
            opposites = () if edge.negated else wide.vocabulary.opposites(predicate)
            yield edge.slot._replace(subject=key(edge.subject))
            yield from ((key(edge.subject), name, key(edge.object)) for name in (predicate, *opposites))
    for message in narrow.messages.values() if narrow.scope != "user" else ():
        for claim in narrow.reading(message.id).claims if message.at <= at else ():
            if claim.stance == "end" or claim.replaces:
                ended = claim.replaces or claim.object
                yield (
                    key(claim.subject),
                    wide.vocabulary.canonical(claim.predicate),
                    key(ended) if ended else None,
                )
