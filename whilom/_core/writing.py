"""Adding messages, stating facts, and reading stored messages again."""

import secrets
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta

from ..kg.branch import Branch
from ..kg.entries import Body
from ..kg.errors import ConflictError, InputError
from ..kg.layer import Layer
from ..kg.model import CONTEXT_TURNS, REDACTED, USER, Claim, Kind, Message, Scope, Turn
from ..kg.ontology import snake_case
from ..kg.results import AddResult, Fact, Reextracted
from ..kg.space import Space
from .arguments import is_bare_date, read_duration
from .engine import Audience, Derived, Engine, Whose
from .messages import place, tombstone

UNRELATED_AFTER = timedelta(days=1)
"""Messages with no session share one conversation. So far apart, one does not answer the other."""
REEXTRACT_BATCH = 200
_FIRST_PERSON = frozenset(["I", "i", "me", "Me", "myself", "Myself"])


def add(engine: Engine, whose: Whose, messages: Sequence[Message]) -> AddResult:
    with engine.reading(whose) as (space, branch):
        engine.require_embedder(space)
        vocabulary = engine.vocabulary(space)
        fresh = _unseen(space, branch, messages)
        turns = _turns_to_read(branch, fresh)
    ids = [message.id for message in messages]
    if not fresh:
        return AddResult(message_ids=ids, skipped=ids)
    derived = engine.derive(turns, vocabulary)
    with engine.reading(whose):
        with engine.writing(whose) as (space, branch):
            # Another writer may have come between: it could have added these, or turns before them.
            engine.require_embedder(space)
            fresh = _unseen(space, branch, messages)
            turns = _turns_to_read(branch, fresh)
            derived |= engine.derive([turn for turn in turns if turn not in derived], vocabulary)
            space.append(
                _entries(space, branch, fresh, {t: derived[t] for t in turns}), engine.branch_id(whose)
            )
        opened, closed = _changes(space.branch(engine.branch_id(whose)), fresh)
    stored = {message.id for message in fresh}
    return AddResult(
        message_ids=ids,
        opened=opened,
        closed=closed,
        skipped=[message_id for message_id in ids if message_id not in stored],
        unread=[turn.message.id for turn in turns if derived[turn].extractor is None],
    )


def remember(
    engine: Engine,
    statement: tuple[str, str, str],
    audience: Audience,
    scope: Scope,
    kind: Kind,
    valid: tuple[object, object],
    ttl: object,
) -> Fact:
    """A stated fact is a message of its own, so that it is folded, edited and erased like any other."""
    subject, predicate, value = statement
    subject = USER if subject in _FIRST_PERSON else subject
    value = USER if value in ("me", "myself") else value  # "I" and "Me" can be a grade or a title
    start, end = engine.time(valid[0], "valid_from"), engine.time(valid[1], "valid_to")
    if start and end and end <= start:
        raise InputError(f"valid_to={valid[1]!r} is not after valid_from={valid[0]!r}. Swap or change them.")
    name = snake_case(predicate)
    if not name:
        raise InputError(f'predicate={predicate!r} has no letter or digit. Give a name such as "lives_in".')
    whose, scope_id = place(audience, scope)
    now, lifetime = engine.now(), read_duration(ttl, "ttl")
    start = start or (now if kind == "event" else None)  # or it would be taken for an earlier one
    message = Message(
        id=secrets.token_hex(8),
        role="statement",
        text=f"{subject} {name.replace('_', ' ')} {value}".strip(),
        at=start or now,  # dated by its start, it takes its place in the history whenever it is stated
        session_id=audience.session_id,
        scope=scope,
        scope_id=scope_id,
        expires_at=now + lifetime if lifetime else None,
    )
    claim = Claim(
        subject=subject,
        predicate=name.removeprefix("not_"),
        object=value,
        start=0,
        end=len(message.text),
        kind=kind,
        stance="deny" if name.startswith("not_") else "assert",
        valid_from=start,
        valid_to=end,
        precision=("day" if is_bare_date(valid[0]) else "time") if start else None,
    )
    turn = Turn(message)
    derived = Derived((claim,), "statement", engine.retriever.encode([turn], [[claim]])[0])
    with engine.reading(whose):
        with engine.writing(whose) as (space, branch):
            engine.require_embedder(space)
            space.append(_entries(space, branch, [message], {turn: derived}), engine.branch_id(whose))
        layer = space.branch(engine.branch_id(whose)).layers[scope, scope_id]
        return layer.ledger.edges_of(message.id)[0].fact()


def reextract(
    engine: Engine, whose: Whose, unread_only: bool, progress: Callable[[int, int], None] | None
) -> Reextracted:
    """Each batch commits by itself. The old claims stay in the journal, so `known_at` still shows them."""
    with engine.reading(whose) as (space, branch):
        engine.require_embedder(space)
        vocabulary = engine.vocabulary(space)
        ids = [
            message.id
            for layer in branch.layers.values()
            for message in layer.messages.values()
            if message.role != "statement" and not (unread_only and layer.reading(message.id).extractor)
        ]
    changed, unread = 0, []
    for start in range(0, len(ids), REEXTRACT_BATCH):
        batch = ids[start : start + REEXTRACT_BATCH]
        with engine.reading(whose) as (_, branch):
            turns = [layer.turn(i) for i in batch if (layer := branch.layer_of(i))]
        derived = engine.derive(turns, vocabulary)
        unread += [turn.message.id for turn, result in derived.items() if result.extractor is None]
        with engine.writing(whose) as (space, branch):
            news = {t: d for t, d in derived.items() if _is_news(branch.layer_of(t.message.id), t, d)}
            space.append(_entries(space, branch, [], news), engine.branch_id(whose))
        changed += len(news)
        if progress:
            progress(start + len(batch), len(ids))
    return Reextracted(messages=len(ids), changed=changed, unread=unread)


def _is_news(layer: Layer | None, turn: Turn, derived: Derived) -> bool:
    if layer is None or derived.extractor is None or layer.turn(turn.message.id) != turn:
        return False  # erased meanwhile, or the extractor failed and the old claims are better than none
    old = layer.reading(turn.message.id)
    if old.claims and REDACTED in turn.message.text:
        return False  # with words hidden, the facts that were kept may no longer be readable from it
    return old.claims != derived.claims or old.extractor is None


def _unseen(space: Space, branch: Branch, messages: Sequence[Message]) -> list[Message]:
    fresh: dict[str, Message] = {}
    for message in messages:
        if space.tombstones and tombstone(message) in space.tombstones:
            continue
        layer = branch.layer_of(message.id)
        known = layer.messages[message.id] if layer else fresh.setdefault(message.id, message)
        if _content(known) != _content(message):
            raise ConflictError(
                f"The id {message.id!r} already belongs to a message with other content or another scope. "
                "Give this one a new id, or forget the old one first."
            )
    return list(fresh.values())


def _content(message: Message) -> tuple[object, ...]:
    return message.role, message.name, message.text, message.scope, message.scope_id, message.data


def _turns_to_read(branch: Branch, fresh: Sequence[Message]) -> list[Turn]:
    """The new messages, and stored ones that now follow one of them: claims must not depend on arrival."""
    conversations: defaultdict[str | None, list[Message]] = defaultdict(list)
    for message in fresh:
        conversations[message.session_id].append(message)
    layer = branch.layers.get((fresh[0].scope, fresh[0].scope_id)) if fresh else None
    turns = []
    for session_id, arrivals in conversations.items():
        stored = layer.conversation(session_id) if layer else []
        merged = sorted([*_surroundings(stored, arrivals), *arrivals], key=lambda message: message.at)
        new_ids = {message.id for message in arrivals}
        previous: tuple[Message, ...] = ()
        for message in merged:
            if session_id is None:
                previous = tuple(m for m in previous if message.at - m.at <= UNRELATED_AFTER)
            turn = Turn(message, previous if _is_spoken(message) else ())
            if any(m.id in new_ids for m in (message, *turn.previous)):
                turns.append(turn)
            if _is_spoken(message):
                previous = (*previous, message)[-CONTEXT_TURNS:]
    return turns


def _surroundings(stored: list[Message], arrivals: Sequence[Message]) -> list[Message]:
    """The stored turns from just before the first arrival to just after the last."""
    times = [message.at for message in arrivals]
    first, last = (bisect_right(stored, t, key=lambda m: m.at) for t in (min(times), max(times)))
    before = (stored[i] for i in range(first - 1, -1, -1))
    after = (stored[i] for i in range(last, len(stored)))
    return [*reversed(_few_spoken(before)), *filter(_is_spoken, stored[first:last]), *_few_spoken(after)]


def _few_spoken(messages: Iterator[Message]) -> list[Message]:
    return [message for _, message in zip(range(CONTEXT_TURNS), filter(_is_spoken, messages), strict=False)]


def _is_spoken(message: Message) -> bool:
    return message.role not in ("system", "statement")


def _entries(
    space: Space, branch: Branch, fresh: Sequence[Message], derived: dict[Turn, Derived]
) -> list[tuple[Body, bytes]]:
    positions = {message.id: position for position, message in enumerate(fresh, space.next_position)}

    def position(message: Message) -> int:
        layer = branch.layer_of(message.id)
        return layer.position(message.id) if layer else positions[message.id]

    readings = [d.reading(position(t.message), [*map(position, t.previous)]) for t, d in derived.items()]
    return [*((message, b"") for message in fresh), *readings]


def _changes(branch: Branch, fresh: Sequence[Message]) -> tuple[list[Fact], list[Fact]]:
    """The facts that new messages opened, and those that they closed."""
    opened, closed = {}, {}
    for message in fresh:
        if layer := branch.layer_of(message.id):
            own = {record.id for record in layer.extracted(message.id)}
            opened.update({edge.id: edge for edge in layer.ledger.edges_of(message.id) if edge.id in own})
            closed.update({edge.id: edge for edge in layer.ledger.closed_by(message.id)})
    return [edge.fact() for edge in opened.values()], [edge.fact() for edge in closed.values()]
