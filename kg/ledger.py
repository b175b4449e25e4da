"""Keeps the facts equal to the fold of all claims, by folding again only the slots that changed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from .echoes import Echoes
from .edge import Edge
from .entities import Entities, name_key
from .fold import Interval, fold
from .model import RecordedClaim
from .occurrences import fold_events
from .ontology import Vocabulary
from .placement import Placer
from .slots import Slot, Slots


class Ledger:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.entities = Entities(vocabulary)
        self.edges: dict[str, Edge] = {}
        self.changes: list[str] = []
        """The id of each fact that appeared, changed or went, in turn. Indexes catch up from it."""
        placer = Placer(vocabulary, self.entities)
        self._slots = Slots(placer)
        self._echoes = Echoes(placer.stems)
        self._by_message: dict[str, Sequence[RecordedClaim]] = {}
        self._by_name: defaultdict[str, dict[str, RecordedClaim]] = defaultdict(dict)
        self._folded: dict[str, Edge] = {}
        """Facts as their own slot gives them, before they are linked to other slots."""
        self._facts_in: dict[Slot, list[str]] = {}
        self._fact_of: dict[str, str] = {}
        self._closed_by: defaultdict[str, set[str]] = defaultdict(set)

    def update(
        self, claims: Mapping[str, Sequence[RecordedClaim]], decided: Mapping[str, str] | None = None
    ) -> None:
        """Give some messages new claims.

        `decided` is the whole of the user's merges and splits, as `Entities.update` takes it.
        """
        claims = {i: [self._oriented(record) for record in records] for i, records in claims.items()}
        removed = {r.id: r for message_id in claims for r in self._by_message.get(message_id, ())}
        added = {r.id: r for records in claims.values() for r in records}
        self._by_message.update(claims)
        for record in removed.values():
            for key in _name_keys(record):
                del self._by_name[key][record.id]
        renamed = self.entities.update(
            [r.claim for r in removed.values()], [r.claim for r in added.values()], decided or {}
        )
        moved = {r.id: r for key in renamed for r in self._by_name.get(key, {}).values()}
        for record in added.values():
            for key in _name_keys(record):
                self._by_name[key][record.id] = record
        echoes = self._echoes.update((removed | moved).values(), (added | moved).values())
        moved.update((r.id, r) for r in echoes if r.id not in added)
        completed = (self._echoes.completed(r, self.entities) for r in (added | moved).values())
        dirty = self._slots.update((removed | moved).values(), completed)
        self._publish(self._refold(dirty))

    def edge_of(self, claim_id: str) -> Edge | None:
        """The fact that a claim is evidence for. A fact's id is that of one of its claims."""
        return self.edges.get(self._fact_of.get(claim_id, ""))

    def edges_of(self, message_id: str) -> list[Edge]:
        found = (self.edge_of(record.id) for record in self._by_message.get(message_id, ()))
        return list({edge.id: edge for edge in found if edge}.values())

    def closed_by(self, message_id: str) -> list[Edge]:
        return [self.edges[fact_id] for fact_id in sorted(self._closed_by.get(message_id, ()))]

    def _oriented(self, record: RecordedClaim) -> RecordedClaim:
        """Store "Acme employs Ana" as "Ana works_at Acme", so that both meet in one slot."""
        claim = record.claim
        predicate = self.vocabulary.inverse_of(claim.predicate)
        if predicate is None or not claim.object or claim.measure:
            return record
        turned = replace(
            claim,
            subject=claim.object,
            predicate=predicate,
            object=claim.subject,
            subject_type=claim.object_type,
            object_type=claim.subject_type,
        )
        return replace(record, claim=turned)

    def _refold(self, slots: Iterable[Slot]) -> set[str]:
        """Fold some slots again, and return the ids of the facts that this may have changed."""
        slots = list(slots)
        old = [self._folded.pop(fact_id) for slot in slots for fact_id in self._facts_in.pop(slot, ())]
        for edge in old:
            for record in edge.claims:
                del self._fact_of[record.id]
            if edge.closer:
                self._closed_by[edge.closer.message.id].discard(edge.id)
        new = []
        for slot in slots:
            assertions, endings = self._slots.steps(slot)
            intervals = fold_events(assertions) if slot.is_event else fold(assertions, endings)
            new += [self._edge(slot, interval) for interval in intervals]
        for edge in new:
            self._folded[edge.id] = edge
            self._facts_in.setdefault(edge.slot, []).append(edge.id)
            self._fact_of.update((record.id, edge.id) for record in edge.claims)
            if edge.closer:
                self._closed_by[edge.closer.message.id].add(edge.id)
        return {fact_id for edge in (*old, *new) for fact_id in (edge.id, *self._linked_to(edge))}

    def _edge(self, slot: Slot, interval: Interval) -> Edge:
        claim = interval.records[0].claim
        first = min(interval.records, key=lambda record: (record.position, record.claim.start, record.id))
        return Edge(
            id=first.id,
            slot=slot,
            source=self.entities.resolve(claim.subject),
            predicate=("not_" if slot.negated else "") + self.vocabulary.canonical(claim.predicate),
            target=self.entities.resolve(claim.object),
            valid_from=interval.start,
            valid_to=interval.end,
            precision=interval.precision,
            recorded_at=first.recorded_at,
            claims=tuple(interval.records),
            closer=interval.closer,
        )

    def _linked_to(self, edge: Edge) -> list[str]:
        """The facts whose successor or start depends on this one."""
        linked = [fact_id for r in edge.claims for fact_id in self._closed_by.get(r.message.id, ())]
        if edge.closer and edge.closer.id in self._fact_of:
            linked.append(self._fact_of[edge.closer.id])
        return linked

    def _publish(self, fact_ids: set[str]) -> None:
        for fact_id in sorted(fact_ids):
            old, new = self.edges.get(fact_id), self._folded.get(fact_id)
            new = new and self._link(new)
            if new != old:
                self.changes.append(fact_id)
                if new:
                    self.edges[fact_id] = new
                else:
                    del self.edges[fact_id]

    def _link(self, edge: Edge) -> Edge:
        if edge.closer:
            edge = replace(edge, superseded_by=self._successor(edge, edge.closer))
        if edge.claim.stance == "correct" and edge.valid_from and len(self._facts_in[edge.slot]) == 1:
            # A correction of a value in another slot takes over its interval too (rule 6).
            closed = (self._folded[i] for i in self._closed_by.get(edge.claims[0].message.id, ()))
            starts = [e.valid_from for e in closed if e.valid_from and e.closer == edge.claims[0]]
            edge = replace(edge, valid_from=min([edge.valid_from, *starts]))
        return edge

    def _successor(self, edge: Edge, closer: RecordedClaim) -> str | None:
        """The closer's own fact, or else what its message puts in the place of the one that it ends."""
        if self._fact_of.get(closer.id, edge.id) != edge.id:
            return self._fact_of[closer.id]
        for record in sorted(self._by_message[closer.message.id], key=lambda r: r.order):
            other = self._folded.get(self._fact_of.get(record.id, ""))
            is_alike = other and (other.source, other.predicate) == (edge.source, edge.predicate)
            if other and is_alike and other.id != edge.id and not record.is_over:
                return other.id
        return None


def _name_keys(record: RecordedClaim) -> set[str]:
    claim = record.claim
    return {name_key(claim.subject), name_key(claim.object), name_key(claim.replaces or claim.subject)}
