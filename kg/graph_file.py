"""Writes a view's graph as a file that stock Kùzu opens."""

import ctypes
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import schema
from .engine import Connection, open_database
from .errors import StoreError
from .view import View

SMALLEST_FILE_BYTES = 16 << 20
"""What Kùzu needs while it writes even a small graph, with room to spare."""


def write_graph(view: View, path: Path) -> None:
    """Write a new file at `path`. Kùzu keeps deleted text in its files, so none is ever updated."""
    edges = [edge for layer in view.layers for edge in layer.ledger.edges.values()]
    messages = {m.id: m for layer in reversed(view.layers) for m in layer.messages.values()}
    mentions = {
        (record.message.id, node_id)
        for edge in edges
        for record in edge.claims
        for node_id in (edge.subject_id, edge.object_id)
    }
    entity_rows = [(e.id, e.name, e.kind, e.aliases) for e in view.entities()]
    message_rows = [
        (m.id, m.role, m.speaker, m.session_id, schema.naive_utc(m.at), m.text) for m in messages.values()
    ]
    needed = SMALLEST_FILE_BYTES + 4 * sum(len(message.text) for message in messages.values())
    if shutil.disk_usage(path.parent).free < needed:  # failing half-way costs memory: see `_new_file`
        raise _failure(path, f"it needs about {needed >> 20} MB")
    try:
        with _new_file(path) as connection:
            schema.create_nodes(connection, "Entity", schema.ENTITY, entity_rows)
            schema.create_nodes(connection, "Message", schema.MESSAGE, message_rows)
            schema.create_edges(
                connection, "FACT", "Entity", schema.FACT, [schema.fact_row(e) for e in edges]
            )
            schema.create_edges(connection, "MENTIONS", "Message", {}, sorted(mentions))
            connection.execute("CHECKPOINT")
    except RuntimeError as error:
        raise _failure(path, error) from error


def _failure(path: Path, reason: object) -> StoreError:
    return StoreError(
        f"Cannot write the graph file in {path.parent}: {reason}. The journal is intact. "
        "If the disk is full, free some space and try again."
    )


@contextmanager
def _new_file(path: Path) -> Iterator[Connection]:
    database = open_database(path)
    connection = Connection(database)
    try:
        yield connection
    except RuntimeError:
        # Closing or collecting a connection whose commit hit a full disk aborts the process. So it is
        # kept for ever, and its file is emptied, as an open file would hold its space and its text.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(connection))
        for leftover in path.parent.glob(f"{path.name}*"):
            leftover.open("wb").close()
        raise
    connection.close()
    database.close()
