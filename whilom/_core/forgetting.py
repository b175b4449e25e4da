"""Decides what each kind of forgetting must take. `erasure` carries it out."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime

from ..kg.branch import Branch
from ..kg.entities import name_key
from ..kg.entries import Entry, Rewrite
from ..kg.errors import InputError, NotFoundError
from ..kg.layer import claim_id
from ..kg.model import USER, Claim, Document, Message, Scope
from ..kg.results import Erased
from ..kg.space import Space
from ..kg.view import View
from ..retrieval.sentences import sentence_spans
from .editing import find, not_found
from .engine import Engine, Whose
from .erasure import Erasure
from .messages import tombstone
from .redaction import Phrases

# Far from the erased message, anything shorter is more likely chance than a copy.
SHORTEST_QUOTE = 24
SHORTEST_VALUE = 3


@contextmanager
def _erasing(engine: Engine, whose: Whose, dry_run: bool = False) -> Iterator[tuple[Space, Branch]]:
    """A transaction, unless the space is empty: erasing from it must not bring it into being."""
    with engine.reading(whose) as held:
        if dry_run or held[0].owner is None:
            yield held
        else:
            with engine.writing(whose) as locked:
                yield locked


def forget(
    engine: Engine,
    whose: Whose,
    message_id: str | None,
    fact_id: str | None,
    entity: str | None,
    dry_run: bool,
) -> Erased:
    targets = [(_take_message, message_id), (_take_fact, fact_id), (_take_entity, entity)]
    given = [(take, target) for take, target in targets if target is not None]
    if len(given) != 1:
        raise InputError(
            "forget() takes exactly one of message_id, fact_id and entity. "
            "To erase a whole user, call forget_user."
        )
    take, target = given[0]
    with _erasing(engine, whose, dry_run) as (space, branch):
        erasure = Erasure(space)
        take(erasure, branch, target)
        erased = erasure.commit(engine, "forget", tombstones=True, dry_run=dry_run)
        if erased is None:
            raise NotFoundError(f"Nothing here mentions {target!r}. entities() lists the names.")
        return erased


def _take_message(erasure: Erasure, branch: Branch, message_id: str) -> None:
    layer = branch.layer_of(message_id)
    for position, message in erasure.messages.items():
        # Another branch may have given the same id to other words.
        if message.id == message_id and (not layer or message.text == layer.messages[message_id].text):
            erasure.doomed.add(position)
    if not erasure.doomed:
        raise NotFoundError(f"No message here has the id {message_id!r}. messages() lists them.")
    texts = [erasure.messages[position].text for position in erasure.doomed]
    values = [claim.object for position in erasure.doomed for claim in erasure.claims[position]]
    _take_copies(erasure, erasure.doomed, texts, values, is_value_secret=False)


def _take_fact(erasure: Erasure, branch: Branch, fact_id: str) -> None:
    found = find(branch.layers.values(), fact_id)  # None for one that only `known_at` or another branch shows
    own = {record.id for record in found.edge.claims} if found else {fact_id}
    claims = [(p, c, claim_id(erasure.messages[p].id, c)) for p, each in erasure.claims.items() for c in each]
    stated = [(position, claim) for position, claim, identity in claims if identity in own]
    if not stated:
        raise not_found(fact_id)
    home = erasure.messages[stated[0][0]]
    wordings = [*(claim for _, claim in stated), *([found.edge.claim] if found else [])]
    triples, values = set(map(_triple, wordings)), {claim.object for claim in wordings}
    closer = found.edge.closer.id if found and found.edge.closer else None
    edges = [edge for layer in branch.layers.values() for edge in layer.ledger.edges.values()]
    shown = {record.id for edge in edges for record in edge.claims}
    closing = {edge.closer.id for edge in edges if edge.closer}
    evidence, named = [], Phrases(values)
    for position, claim, identity in claims:
        message = erasure.messages[position]
        if (message.scope, message.scope_id) != (home.scope, home.scope_id):
            continue
        # A copy that this branch does not show goes too: rolled back, retracted, or on another branch.
        if identity in own or (claim.stance != "end" and _triple(claim) in triples and identity not in shown):
            evidence.append((position, claim))
            erasure.redact_claim(
                position, claim, Phrases([claim.object or claim.predicate.replace("_", " ")])
            )
            continue
        # "I stopped drinking oolong" tells it too, unless it is what ended some other fact.
        ended = claim.replaces or (claim.object if claim.stance == "end" or identity == closer else "")
        if named.occur_in(ended) and (identity == closer or identity not in closing):
            erasure.redact_words(position, named)
        elif identity == closer and Phrases([ended]).occur_in(*values):
            erasure.redact_words(position, Phrases([ended]))
    texts = [erasure.messages[position].text[claim.start : claim.end] for position, claim in evidence]
    _take_copies(erasure, {position for position, _ in evidence}, texts, values, is_value_secret=True)


def _take_copies(
    erasure: Erasure,
    sources: set[int],
    texts: Iterable[str],
    values: Collection[str],
    *,
    is_value_secret: bool,
) -> None:
    """Hide what others repeated: an assistant's echo, or whilom's own context in a later message."""
    sentences = {
        re.sub(r"\W+$", "", text[start:end]) for text in texts for start, end in sentence_spans(text, 400)
    }
    quotes = Phrases(s for s in sentences if re.search(r"\s|\d{3}", s) or len(s) >= SHORTEST_QUOTE)
    recalled = quotes | Phrases(value for value in values if len(value) >= SHORTEST_VALUE)
    nearby = quotes | Phrases(values) if is_value_secret else quotes
    distant = Phrases(s for s in sentences if len(s) >= SHORTEST_QUOTE)
    turns = ({reading.message, *reading.previous} for reading in erasure.readings.values())
    around = {position for turn in turns if turn & sources for position in turn}
    for position, message in erasure.messages.items():
        if message.role == "system":
            erasure.redact_words(position, recalled)
        elif message.role in ("assistant", "tool"):
            erasure.redact_words(position, nearby if position in around else distant)
        erasure.redact_pasted(position, recalled)
    erasure.in_checkpoints = recalled if is_value_secret else quotes


def _take_entity(erasure: Erasure, branch: Branch, name: str) -> None:
    names = {name}
    for layer in branch.layers.values():
        node = layer.ledger.entities.resolve(name)
        if node.key == USER:
            raise InputError(f"{name!r} is the user. To erase all that is held on them, call forget_user.")
        names.update((node.name, *layer.ledger.entities.aliases(node)))
    keys = set(map(name_key, names))
    known = {name_key(entity.name): entity.name for entity in View(list(branch.layers.values())).entities()}
    # Where both are entities, New York is not York. But "Acme Billing" still tells of Acme.
    longer = [
        n
        for key, n in known.items()
        if key not in keys and n.istitle() and key.endswith(f" {name_key(name)}")
    ]
    # "my sister" means this entity only where a claim says so; her name means her wherever it stands.
    words = Phrases((n for n in names if n == name or not n.islower()), longer if keys & known.keys() else ())
    erasure.everywhere = erasure.in_checkpoints = words
    for position, message in erasure.messages.items():
        if message.name and name_key(message.name) in keys:
            erasure.doomed.add(position)  # whatever a person says is about them
        for claim in erasure.claims[position]:
            for mention in (claim.subject, claim.object):
                if name_key(mention) in keys:
                    erasure.redact_claim(position, claim, Phrases([mention, name_key(mention)]))
        erasure.redact_words(position, words)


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
            space.rewrite(changes, "forget_user", sorted(tombstones))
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
        space.rewrite(dict.fromkeys(versions), "remove_document")
        return Erased(document_ids=[document_id])


def end_scope(engine: Engine, whose: Whose, scope: Scope, scope_id: str) -> Erased:
    return _clear(engine, whose, f"end_{scope}", lambda m: (m.scope, m.scope_id) == (scope, scope_id))


def remove_messages(engine: Engine, whose: Whose, ids: Iterable[str]) -> Erased:
    doomed = set(ids)
    return _clear(engine, whose, "remove_messages", lambda m: m.id in doomed)


def prune(engine: Engine, whose: Whose, now: datetime, dry_run: bool) -> Erased:
    return _clear(engine, whose, "prune", lambda m: m.expires_at is not None and m.expires_at <= now, dry_run)


def _clear(
    engine: Engine, whose: Whose, action: str, is_doomed: Callable[[Message], bool], dry_run: bool = False
) -> Erased:
    """Housekeeping, not a request for privacy: no tombstones, and a branch clears only what it wrote."""
    branch_id = engine.branch_id(whose)
    with _erasing(engine, whose, dry_run) as (space, _):
        erasure = Erasure(space)
        reachable = (e.position for e in space.entries if not engine.fork or e.branch == branch_id)
        erasure.doomed.update(
            p for p in reachable if p in erasure.messages and is_doomed(erasure.messages[p])
        )
        return erasure.commit(engine, action, tombstones=False, dry_run=dry_run) or Erased()


def _triple(claim: Claim) -> tuple[str, str, str]:
    return name_key(claim.subject), claim.predicate, name_key(claim.object)
