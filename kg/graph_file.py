"""Writes a view's graph as a file that stock Kùzu opens."""

from pathlib import Path

from . import schema
from .engine import Connection, open_database
from .errors import StoreError
from .view import View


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
    try:
        with open_database(path) as database, Connection(database) as connection:
            schema.create_nodes(connection, "Entity", schema.ENTITY, entity_rows)
            schema.create_nodes(connection, "Message", schema.MESSAGE, message_rows)
            schema.create_edges(
                connection, "FACT", "Entity", schema.FACT, [schema.fact_row(e) for e in edges]
            )
            schema.create_edges(connection, "MENTIONS", "Message", {}, sorted(mentions))
            connection.execute("CHECKPOINT")
    except RuntimeError as error:
        raise StoreError(
            f"Cannot write the graph file in {path.parent}: {error}. The journal is intact. "
            "If the disk is full, free some space and try again."
        ) from error
