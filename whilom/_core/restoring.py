"""Reads a JSON Lines export back into a space."""

import codecs
import json
import os
from collections.abc import Iterator
from dataclasses import fields, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from ..importers import ImportReport
from ..kg.edge import Edge
from ..kg.entries import Body, Entry, Fork, Owner, Reading, Rewrite, Rollback
from ..kg.errors import InputError, StoreError
from ..kg.files import expanded
from ..kg.journal import FORMAT, Row
from ..kg.model import Message
from .engine import Engine, Whose
from .exporting import HEADER
from .maintenance import inconsistencies, vectors_for
from .messages import tombstone


def is_export(path: str | os.PathLike[str]) -> bool:
    try:
        with expanded(path).open("rb") as file:
            start = file.read(200)
    except (OSError, ValueError):
        return False  # the importer says why
    return start.decode(_encoding(start), "ignore").lstrip("{ \t\r\n").startswith(f'"{HEADER}"')


def restore_export(engine: Engine, whose: Whose, path: Path) -> ImportReport:
    engine.require_main("Importing an export")
    tombstones, entries = _read(path)
    messages = [entry.body for entry in entries if isinstance(entry.body, Message)]
    with engine.reading(whose) as (space, _):
        if space.owner:
            held = {
                tombstone(e.body) for e in space.entries if isinstance(e.body, Message)
            } | space.tombstones
            if messages and held.issuperset(map(tombstone, messages)):
                return _report(added=0, skipped=len(messages), edges=[])
            raise _not_empty(whose)
    vectors = vectors_for(engine, entries)
    with engine.writing(whose) as (space, _):
        if space.owner:
            raise _not_empty(whose)
        shift = space.next_position - 1
        space.adopt(
            [
                Entry(
                    e.position + shift, e.branch, e.recorded_at, _shifted(e.body, shift), vectors.get(e, b"")
                )
                for e in entries
            ]
        )
        if tombstones:
            space.append([(Rewrite(positions=(), tombstones=tombstones), b"")])
    with engine.reading(whose) as (_, branch):
        edges = [edge for layer in branch.layers.values() for edge in layer.ledger.edges.values()]
    return _report(added=len(messages), skipped=0, edges=edges)


def _report(added: int, skipped: int, edges: list[Edge]) -> ImportReport:
    closed = sum(edge.closer is not None for edge in edges)
    return ImportReport(
        added=added,
        skipped=skipped,
        opened=len(edges),
        closed=closed,
        formats={"whilom": 1},
        left_out={},
        ignored=[],
        problems=[],
        notes=[],
    )


def _not_empty(whose: Whose) -> InputError:
    return InputError(
        f"An export restores a whole memory, and {whose.id!r} already has one. "
        "Import it under another id, or call forget_user first."
    )


def _encoding(start: bytes) -> str:
    """PowerShell writes redirected output as UTF-16."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def _read(path: Path) -> tuple[tuple[str, ...], list[Entry]]:
    data = path.read_bytes()
    tombstones: tuple[str, ...] = ()
    entries: list[Entry] = []
    number = 0
    try:
        for number, line in enumerate(data.decode(_encoding(data)).split("\n"), 1):  # noqa: B007  for the error
            record: Any = json.loads(line) if line.strip() else {"fact": None}
            if HEADER in record:
                if record[HEADER] != FORMAT:
                    raise ValueError(f"it has format {record[HEADER]!r}, which needs a newer whilom")
                tombstones = tuple(map(str, record["tombstones"]))
            elif "fact" not in record:
                entries.append(_entry(record, after=entries[-1].position if entries else 0))
    except (ValueError, KeyError, TypeError, RecursionError, StoreError) as error:
        reason = (
            "its entry is not one that whilom writes" if isinstance(error, StoreError | KeyError) else error
        )
        raise InputError(f"{path}, line {number}: {reason}. Nothing was imported. Export it again.") from None
    for problem in inconsistencies(entries):
        raise InputError(f"{path} is incomplete: {problem}. Nothing was imported. Export it again.")
    return tombstones, entries


def _entry(record: Any, after: int) -> Entry:
    position, branch_id = record["position"], record["branch"]
    if type(position) is not int or not after < position < 2**53:
        raise ValueError("its entries are out of order")
    if not isinstance(branch_id, str) or branch_id.strip(
        "0123456789abcdef"
    ):  # it becomes part of a file name
        raise ValueError(f"{branch_id!r} is not a branch id")
    entry = Entry.of(
        Row.sealed(
            position, branch_id, record["kind"], record["recorded_at"], json.dumps(record["body"]), b""
        )
    )
    if isinstance(entry.body, Owner | Rewrite) or any(time.tzinfo is None for time in _times(entry)):
        raise ValueError("its entry is not one that whilom writes")
    return entry


def _times(entry: Entry) -> Iterator[datetime]:
    yield entry.recorded_at
    body = entry.body
    for record in body.claims if isinstance(body, Reading) else [body] if isinstance(body, Message) else []:
        values = (getattr(record, field.name) for field in fields(record))
        yield from (value for value in values if isinstance(value, datetime))


def _shifted(body: Body, shift: int) -> Body:
    if isinstance(body, Reading):
        return replace(body, message=body.message + shift, previous=tuple(p + shift for p in body.previous))
    return replace(body, position=body.position + shift) if isinstance(body, Rollback | Fork) else body
