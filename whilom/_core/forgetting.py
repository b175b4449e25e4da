"""Decides what each kind of forgetting must take. `erasure` carries it out."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime

from ..kg.branch import Branch
from ..kg.entities import name_key
from ..kg.entries import Entry, Reading, Rewrite
from ..kg.errors import InputError, NotFoundError
from ..kg.layer import claim_id
from ..kg.model import USER, Claim, Document, Message, Scope
from ..kg.results import Erased
from ..kg.space import Space
from ..retrieval.sentences import sentence_spans
from .editing import find, not_found
from .engine import Engine, Whose
from .erasure import Erasure, Phrases
from .messages import tombstone

SHORTEST_QUOTE = 16
"""A shorter sentence in another message is more likely chance than a copy."""
SHORTEST_VALUE = 4


@contextmanager
def _erasing(engine: Engine, whose: Whose) -> Iterator[tuple[Space, Branch]]:
    """A transaction, unless the space is empty: erasing from it must not bring it into being."""
    with engine.reading(whose) as held:
        if held[0].owner is None:
            yield held
        else:
            with engine.writing(whose) as locked:
                yield locked


def forget(
    engine: Engine, whose: Whose, message_id: str | None, fact_id: str | None, entity: str | None
) -> Erased:
    targets = [(_forget_message, message_id), (_forget_fact, fact_id), (_forget_entity, entity)]
    given = [(forget_it, target) for forget_it, target in targets if target is not None]
    if len(given) != 1:
        raise InputError(
            "forget() takes exactly one of message_id, fact_id and entity. "
            "To erase a whole user, call forget_user."
        )
    forget_it, target = given[0]
    return forget_it(engine, whose, target)


def _forget_message(engine: Engine, whose: Whose, message_id: str) -> Erased:
    with _erasing(engine, whose) as (space, _):
        erasure = Erasure(space)
        doomed = {position: m for position, m in erasure.messages.items() if m.id == message_id}
        if not doomed:
            raise NotFoundError(f"No message here has the id {message_id!r}. messages() lists them.")
        erasure.doomed.update(doomed)
        quotes = _quotes(message.text for message in doomed.values())
        values = _values(claim for position, claim in _claims(space) if position in doomed)
        erasure.hide_copies(quotes, values)
        return erasure.commit(engine)


def _forget_fact(engine: Engine, whose: Whose, fact_id: str) -> Erased:
    with _erasing(engine, whose) as (space, branch):
        found = find(branch.layers.values(), fact_id)
        if found is None:
            raise not_found(fact_id)
        erasure, edge, ledger = Erasure(space), found.edge, found.layer.ledger
        own, home = {record.id for record in edge.claims}, edge.claims[0].message
        triples = {_triple(record.claim) for record in edge.claims}
        triples |= {
            _triple(r.claim) for c in edge.claims for r in found.layer.extracted(c.message.id) if r.id in own
        }
        evidence = []
        for position, claim in _claims(space):
            message = erasure.messages[position]
            identity = claim_id(message.id, claim)
            # A copy that this branch does not show goes too: rolled back, retracted, or on another branch.
            is_copy = _triple(claim) in triples and claim.stance != "end" and not ledger.edge_of(identity)
            if identity in own or (
                is_copy and (message.scope, message.scope_id) == (home.scope, home.scope_id)
            ):
                evidence.append((position, claim))
        values = _values([edge.claim, *(claim for _, claim in evidence)])
        quotes = _quotes(
            erasure.messages[position].text[claim.start : claim.end] for position, claim in evidence
        )
        for position, claim in evidence:
            erasure.redact_claim(
                position, claim, Phrases([claim.object or claim.predicate.replace("_", " ")])
            )
        if edge.closer and edge.closer.id not in own:  # "I stopped drinking oolong" tells it too
            named = edge.closer.claim.replaces or edge.object
            erasure.redact_words(found.layer.position(edge.closer.message.id), Phrases([named]))
        erasure.hide_copies(quotes, values, near=[position for position, _ in evidence])
        return erasure.commit(engine)


def _forget_entity(engine: Engine, whose: Whose, name: str) -> Erased:
    with _erasing(engine, whose) as (space, branch):
        erasure, names = Erasure(space), {name}
        for layer in branch.layers.values():
            node = layer.ledger.entities.resolve(name)
            if node.key == USER:
                raise InputError(
                    f"{name!r} is the user. To erase all that is held on them, call forget_user."
                )
            names.update((node.name, *layer.ledger.entities.aliases(node)))
        keys = set(map(name_key, names))
        # "my sister" means this entity only where a claim says so; her name means her wherever it stands.
        words = Phrases(n for n in names if n == name or not n.islower())
        for position, claim in _claims(space):
            for mention in (claim.subject, claim.object):
                if name_key(mention) in keys:
                    erasure.redact_claim(position, claim, Phrases([mention, name_key(mention)]))
        for position, message in erasure.messages.items():
            if message.name and name_key(message.name) in keys:
                erasure.doomed.add(position)  # whatever a person says is about them
            erasure.redact_words(position, words)
        erasure.hide_everywhere(words)
        erased = erasure.commit(engine)
        if erased == Erased() and not erasure.has_changed:
            raise NotFoundError(f"Nothing here mentions {name!r}. entities() lists the names.")
        return erased


def forget_user(engine: Engine, whose: Whose, keep_tombstones: bool) -> Erased:
    with engine.reading(whose) as (space, _):
        engine.require_main("forget_user")
        if not space.entries:
            return Erased()
        with space.writing():
            bodies = [entry.body for entry in space.entries]
            messages = [body for body in bodies if isinstance(body, Message)]
            # A process that is behind still needs the positions in earlier notices.
            changes: dict[Entry, tuple[Rewrite, bytes] | None] = {
                entry: (Rewrite(positions=entry.body.positions), b"")
                if isinstance(entry.body, Rewrite)
                else None
                for entry in space.entries
            }
            tombstones = {*space.tombstones, *map(tombstone, messages)} if keep_tombstones else set()
            space.rewrite(changes, sorted(tombstones))
        documents = {body.id for body in bodies if isinstance(body, Document)}
        return Erased(
            message_ids=sorted({message.id for message in messages}), document_ids=sorted(documents)
        )


def remove_document(engine: Engine, whose: Whose, document_id: str) -> Erased:
    with _erasing(engine, whose) as (space, _):
        versions = [e for e in space.entries if isinstance(e.body, Document) and e.body.id == document_id]
        if not versions:
            where = "shared" if whose.kind == "shared" else f"of the {whose.kind} {whose.id!r}"
            raise NotFoundError(f"No document ({where}) has the id {document_id!r}. documents() lists them.")
        space.rewrite(dict.fromkeys(versions))
        return Erased(document_ids=[document_id])


def end_scope(engine: Engine, whose: Whose, scope: Scope, scope_id: str) -> Erased:
    return _erase_where(engine, whose, lambda m: (m.scope, m.scope_id) == (scope, scope_id), dry_run=False)


def remove_messages(engine: Engine, whose: Whose, ids: Iterable[str]) -> Erased:
    doomed = set(ids)
    return _erase_where(engine, whose, lambda m: m.id in doomed, dry_run=False)


def prune(engine: Engine, whose: Whose, now: datetime, dry_run: bool) -> Erased:
    return _erase_where(engine, whose, lambda m: m.expires_at is not None and m.expires_at <= now, dry_run)


def _erase_where(engine: Engine, whose: Whose, is_doomed: Callable[[Message], bool], dry_run: bool) -> Erased:
    with engine.reading(whose) if dry_run else _erasing(engine, whose) as (space, _):
        erasure = Erasure(space)
        erasure.doomed.update(
            position for position, message in erasure.messages.items() if is_doomed(message)
        )
        return erasure.summary() if dry_run else erasure.commit(engine, leave_tombstones=False)


def _claims(space: Space) -> Iterator[tuple[int, Claim]]:
    """Every claim in the journal, on any branch and from any extraction, with its message's position."""
    for entry in space.entries:
        if isinstance(entry.body, Reading):
            yield from ((entry.body.message, claim) for claim in entry.body.claims)


def _triple(claim: Claim) -> tuple[str, str, str]:
    return name_key(claim.subject), claim.predicate, name_key(claim.object)


def _quotes(texts: Iterable[str]) -> Phrases:
    sentences = (text[start:end] for text in texts for start, end in sentence_spans(text, 400))
    return Phrases(re.sub(r"\W+$", "", s) for s in sentences if len(s) >= SHORTEST_QUOTE)


def _values(claims: Iterable[Claim]) -> Phrases:
    return Phrases(claim.object for claim in claims if len(claim.object) >= SHORTEST_VALUE)
