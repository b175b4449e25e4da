"""Work on a whole store: listing, counting, checking, copying and re-embedding."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from ..kg.edits import Edit
from ..kg.entries import Body, Entry, Fork, Mark, Owner, Reading, Rollback
from ..kg.errors import InputError, StoreError, WhilomError
from ..kg.files import expanded, reporting, sync
from ..kg.journal import Store
from ..kg.model import Document, Message, Turn
from ..kg.results import CheckReport, Stats
from ..retrieval.documents import encode_document
from .engine import Engine, Whose
from .spaces import Location, is_database, open_store

Progress = Callable[[int, int], None] | None


def owners(engine: Engine) -> list[Whose]:
    engine.spaces.require_open()
    found = []
    for key in engine.spaces.store.keys():  # noqa: SIM118  a store is no dict
        with closing(engine.spaces.store.journal(key)) as journal:
            bodies = [Entry.of(row).body for row in journal.read(kind="owner")]
        found += [Whose(body.kind, body.id) for body in bodies if isinstance(body, Owner)]
    return sorted(found)


def stats(engine: Engine, spaces: Sequence[Whose]) -> Stats:
    counts = dict.fromkeys(Stats.model_fields, 0)
    now = engine.now()
    for whose in spaces:
        with engine.reading(whose) as (space, branch):
            counts["users"] += whose.kind == "user" and space.owner is not None
            counts["agents"] += whose.kind == "agent" and space.owner is not None
            counts["checkpoints"] += sum(isinstance(entry.body, Mark) for entry in space.entries)
            counts["branches"] += len(space.forks)
            for layer in branch.layers.values():
                edges = layer.ledger.edges.values()
                counts["messages"] += sum(message.role != "statement" for message in layer.messages.values())
                counts["documents"] += len(layer.documents)
                counts["events"] += sum(edge.kind == "event" for edge in edges)
                counts["facts"] += sum(edge.kind != "event" for edge in edges)
                counts["current_facts"] += sum(edge.kind != "event" and edge.holds_at(now) for edge in edges)
    return Stats(**counts)


def check(engine: Engine, progress: Progress) -> CheckReport:
    """Reads each journal afresh. Graph files and indexes need no check, as they are rebuilt when in doubt."""
    engine.spaces.require_open()
    keys, problems = engine.spaces.store.keys(), []
    for done, key in enumerate(keys, 1):
        try:
            with closing(engine.spaces.store.journal(key)) as journal:
                found = [*journal.problems(), *inconsistencies([Entry.of(row) for row in journal.read()])]
        except WhilomError as error:
            found = [str(error)]
        problems += [f"{key}: {problem}" for problem in found]
        if progress:
            progress(done, len(keys))
    return CheckReport(spaces=len(keys), problems=problems)


def inconsistencies(entries: Sequence[Entry]) -> Iterator[str]:
    messages: dict[int, Message] = {}
    marks, unread = set(), set()
    for entry in entries:
        match entry.body:
            case Message() as message:
                messages[entry.position] = message
                unread.add(entry.position)
            case Reading() as reading:
                unread.discard(reading.message)
                if any(position not in messages for position in (reading.message, *reading.previous)):
                    yield f"entry {entry.position} refers to a message that is missing"
                elif any(
                    not 0 <= c.start <= c.end <= len(messages[reading.message].text) for c in reading.claims
                ):
                    yield f"entry {entry.position} has a claim outside its message"
            case Mark():
                marks.add(entry.position)
            case Rollback(position=position) | Fork(position=position) if position not in marks:
                yield f"entry {entry.position} refers to a checkpoint that is missing"
            case Edit(anchors=()):
                yield f"entry {entry.position} is an edit of nothing"
    yield from (
        f"the claims and vectors of the message at entry {position} are missing"
        for position in sorted(unread)
    )


def backup(engine: Engine, destination: Location, progress: Progress) -> int:
    """Each space is copied as of one moment. A folder appears only once it is whole."""
    engine.spaces.require_open()
    if is_database(destination):
        return _copy(engine.spaces.store, destination, progress)
    if "://" in str(destination):
        open_store(destination)  # refuses it
    folder = expanded(destination).absolute()
    with reporting(f"copy the store to {folder}"):
        if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
            raise InputError(f"{str(folder)!r} exists and is not an empty folder. Name a new one.")
        draft = folder.with_name(f".{folder.name}.{secrets.token_hex(4)}")
        try:
            copied = _copy(engine.spaces.store, draft, progress)
            if folder.exists():
                folder.rmdir()
            draft.rename(folder)
            sync(folder.parent)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return copied


def _copy(source: Store, destination: Location, progress: Progress) -> int:
    keys = source.keys()
    with closing(open_store(destination)) as target:
        for done, key in enumerate(keys, 1):
            with closing(source.journal(key)) as original, closing(target.journal(key)) as copy:
                rows = original.read()
                with copy.writing():
                    there = copy.read()  # from a copy that was interrupted, or an earlier one
                    if there != rows[: len(there)]:
                        raise StoreError(
                            f"{target.location} holds other data for {key}. Copy to an empty store."
                        )
                    copy.append(rows[len(there) :])
            if progress:
                progress(done, len(keys))
    return len(keys)


def reembed(engine: Engine, progress: Progress) -> int:
    """Each space changes embedder in one transaction, so an interrupted run can be started again."""
    engine.require_main("reembed")
    spaces, changed = owners(engine), 0
    for done, whose in enumerate(spaces, 1):
        with engine.writing(whose) as (space, _):
            if space.owner and space.owner.embedder != engine.embedder.name:
                vectors = vectors_for(engine, space.entries)
                changes: dict[Entry, tuple[Body, bytes]] = {e: (e.body, blob) for e, blob in vectors.items()}
                for entry in space.entries:
                    if isinstance(entry.body, Owner):
                        changes[entry] = replace(entry.body, embedder=engine.embedder.name), b""
                space.rewrite(changes, "reembed")
                changed += 1
        if progress:
            progress(done, len(spaces))
    return changed


def vectors_for(engine: Engine, entries: Sequence[Entry]) -> dict[Entry, bytes]:
    """New vectors for each entry that has any."""
    messages = {entry.position: entry.body for entry in entries if isinstance(entry.body, Message)}
    readings = {entry: entry.body for entry in entries if isinstance(entry.body, Reading)}
    turns = [Turn(messages[r.message], tuple(messages[p] for p in r.previous)) for r in readings.values()]
    blobs = engine.encode(turns, [r.claims for r in readings.values()]) if turns else []
    documents = {e: encode_document(e.body, engine.embedder) for e in entries if isinstance(e.body, Document)}
    return dict(zip(readings, blobs, strict=True)) | documents
