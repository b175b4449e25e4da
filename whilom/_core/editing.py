"""Audit and undo: explaining, correcting, retracting and restoring facts; merging and splitting entities."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..kg.edge import Edge, evidence_of
from ..kg.edits import Anchor, Edit, Merge, apply_edits
from ..kg.entities import name_key
from ..kg.errors import InputError, NotFoundError
from ..kg.layer import Layer
from ..kg.ledger import Ledger
from ..kg.model import USER
from ..kg.results import Edited, Entity, Explanation, Fact
from ..kg.view import View
from .engine import Audience, Engine, Whose


class Found(NamedTuple):
    layer: Layer
    edge: Edge
    is_retracted: bool

    def anchors(self, edge: Edge | None = None) -> tuple[Anchor, ...]:
        """Of this fact's claims, or of another's in the same layer."""
        records = (edge or self.edge).claims
        wanted = {record.id for record in records}
        message_ids = dict.fromkeys(record.message.id for record in records)
        return tuple(Anchor.of(r) for i in message_ids for r in self.layer.extracted(i) if r.id in wanted)


def find(layers: Iterable[Layer], fact_id: str) -> Found | None:
    for layer in layers:
        if edge := layer.ledger.edge_of(fact_id):
            return Found(layer, edge, is_retracted=False)
        if edge := _retracted(layer, fact_id):
            return Found(layer, edge, is_retracted=True)
    return None


def _retracted(layer: Layer, fact_id: str) -> Edge | None:
    """A retracted fact is in no graph, so the claims of its retraction are folded by themselves."""
    edits = [entry.body for entry in layer.entries if isinstance(entry.body, Edit)]
    for retraction in (edit for edit in reversed(edits) if edit.action == "retract"):
        undone = [edit for edit in edits if edit.action != "retract"]
        claims = {}
        for message_id in {anchor.message_id for anchor in retraction.anchors} & layer.messages.keys():
            records = layer.extracted(message_id)
            left = {record.id for record in apply_edits(records, [retraction])}
            claims[message_id] = [record for record in apply_edits(records, undone) if record.id not in left]
        if any(record.id == fact_id for records in claims.values() for record in records):
            ledger = Ledger(layer.ledger.vocabulary)
            ledger.update(claims, layer.decided)
            return ledger.edge_of(fact_id)
    return None


def not_found(fact_id: str) -> NotFoundError:
    return NotFoundError(
        f"No fact here has the id {fact_id!r}. Take one from facts() or history(), for this user."
    )


def owner_of(engine: Engine, audience: Audience, fact_id: str) -> Whose:
    for whose in audience.owners():
        with engine.reading(whose) as (_, branch):
            if find(branch.layers.values(), fact_id):
                return whose
    raise not_found(fact_id)


@contextmanager
def _editing(engine: Engine, whose: Whose, fact_id: str) -> Iterator[tuple[Found, list[Edit]]]:
    """Yields the fact, and a list for the edits that are then committed."""
    with engine.writing(whose) as (space, branch):
        found = find(branch.layers.values(), fact_id)
        if found is None:
            raise not_found(fact_id)
        edits: list[Edit] = []
        yield found, edits
        space.append([(edit, b"") for edit in edits], engine.branch_id(whose))


def _fact_now(engine: Engine, whose: Whose, fact_id: str) -> Fact:
    with engine.reading(whose) as (_, branch):
        found = find(branch.layers.values(), fact_id)
        if found is None:
            raise not_found(fact_id)
        return found.edge.fact()


def correct(engine: Engine, audience: Audience, fact_id: str, value: str) -> Fact:
    whose = owner_of(engine, audience, fact_id)
    with _editing(engine, whose, fact_id) as (found, edits):
        if found.is_retracted:
            raise InputError(f"The fact {fact_id!r} is retracted. Restore it before you correct it.")
        edits.append(Edit(action="correct", anchors=found.anchors(), object=value))
    return _fact_now(engine, whose, fact_id)


def retract(engine: Engine, audience: Audience, fact_id: str) -> Fact:
    with _editing(engine, owner_of(engine, audience, fact_id), fact_id) as (found, edits):
        if not found.is_retracted:
            edits.append(Edit(action="retract", anchors=found.anchors()))
    return found.edge.fact()


def restore(engine: Engine, audience: Audience, fact_id: str) -> Fact:
    whose = owner_of(engine, audience, fact_id)
    with _editing(engine, whose, fact_id) as (found, edits):
        edge, anchors = found.edge, found.anchors()
        if found.is_retracted:
            edits.append(Edit(action="restore", anchors=anchors))
        elif edge.valid_to is None or edge.kind == "event":
            raise InputError(
                f"The fact {fact_id!r} is neither closed nor retracted, so there is nothing to restore."
            )
        else:
            rival = _rival(found.layer, edge)
            if rival:
                edits.append(Edit(action="retract", anchors=found.anchors(rival)))
            # A closer that goes with its rival needs no sparing, which would outlive the rival's return.
            stays = edge.closer and not (rival and edge.closer in rival.claims)
            spared_from = edge.closer.message.id if edge.closer and stays else None
            edits.append(
                Edit(
                    action="restore", anchors=anchors, spared_from=spared_from, clears_end=edge.closer is None
                )
            )
    return _fact_now(engine, whose, fact_id)


def _rival(layer: Layer, edge: Edge) -> Edge | None:
    """The successor, unless both can hold, as Vim and Helix can after a mistaken "switch"."""
    ledger = layer.ledger
    if edge.closer is None and not any(record.is_over for record in edge.claims):
        following = (e for e in ledger.edges.values() if e.slot == edge.slot and e.id != edge.id)
        return next((e for e in following if e.valid_from == edge.valid_to != e.valid_to), None)
    successor = ledger.edges.get(edge.superseded_by or "")
    if successor is None:
        return None
    is_opposite = successor.predicate in ledger.vocabulary.opposites(edge.predicate)
    return (
        successor if successor.slot == edge.slot or successor.negated != edge.negated or is_opposite else None
    )


def explain(view: View, fact_id: str) -> Explanation:
    found = find(view.layers, fact_id)
    if found is None:
        raise not_found(fact_id)
    layer, edge, own = found.layer, found.edge, {record.id for record in found.edge.claims}
    edits = {}
    for message_id in {record.message.id for record in edge.claims}:
        records = layer.extracted(message_id)
        for entry in layer.edits(message_id):
            assert isinstance(entry.body, Edit)
            for anchor in (a for a in entry.body.anchors if a.message_id == message_id):
                index = anchor.find([record.claim for record in records])
                if index is not None and records[index].id in own:
                    edit = entry.body
                    edits[entry.position] = Edited(
                        action=edit.action, object=edit.object or None, at=entry.recorded_at
                    )
    successor = layer.ledger.edges.get(edge.superseded_by or "")
    return Explanation(
        fact=edge.fact(),
        retracted=found.is_retracted,
        closed_by=evidence_of(edge.closer) if edge.closer else None,
        closure_recorded_at=max(edge.closer.recorded_at, edge.recorded_at) if edge.closer else None,
        successor=successor.fact() if successor else None,
        edits=[edits[position] for position in sorted(edits)],
    )


def merge(engine: Engine, whose: Whose, name: str, into: str) -> Entity:
    """A name merged into itself is split from whatever it was resolved to."""
    with engine.reading(whose) as (space, branch):
        known = {name_key(n) for e in View([branch.lasting]).entities() for n in (e.name, *e.aliases)}
        for wanted in (name, into):
            if name_key(wanted) not in known:
                raise NotFoundError(f"No entity is called {wanted!r}. entities() lists the names.")
        if name_key(name) == USER:
            raise InputError(
                f"{name!r} cannot be merged away or split. Merge the other name into it instead."
            )
        with engine.writing(whose):
            space.append([(Merge(name=name, into=into), b"")], engine.branch_id(whose))
        entities = space.branch(engine.branch_id(whose)).lasting.ledger.entities
        node = entities.resolve(into)
        return Entity(id=node.id, name=node.name, kind=node.kind, aliases=entities.aliases(node))
