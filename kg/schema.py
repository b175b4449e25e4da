"""The graph's tables, and the rows that facts become in them."""

from collections.abc import Sequence
from datetime import UTC, datetime

import pyarrow

from .edge import Edge
from .engine import Connection

Columns = dict[str, str]

ENTITY: Columns = {"id": "STRING", "name": "STRING", "kind": "STRING", "aliases": "STRING[]"}
MESSAGE: Columns = {
    "id": "STRING",
    "role": "STRING",
    "speaker": "STRING",
    "session_id": "STRING",
    "at": "TIMESTAMP",
    "text": "STRING",
}
FACT: Columns = {
    "id": "STRING",
    "predicate": "STRING",
    "negated": "BOOLEAN",
    "kind": "STRING",
    "valid_from": "TIMESTAMP",
    "valid_to": "TIMESTAMP",
    "recorded_at": "TIMESTAMP",
    "superseded_by": "STRING",
    "confidence": "DOUBLE",
}
ENDS: Columns = {"source": "STRING", "target": "STRING"}

_ARROW = {
    "STRING": pyarrow.string(),
    "STRING[]": pyarrow.list_(pyarrow.string()),
    "BOOLEAN": pyarrow.bool_(),
    "INT64": pyarrow.int64(),
    "DOUBLE": pyarrow.float64(),
    "TIMESTAMP": pyarrow.timestamp("us"),
}


def naive_utc(time: datetime | None) -> datetime | None:
    """Kùzu drops an offset without applying it."""
    return time and time.astimezone(UTC).replace(tzinfo=None)


def fact_row(edge: Edge) -> tuple[object, ...]:
    """The columns of `ENDS`, then those of `FACT`."""
    times = map(naive_utc, (edge.valid_from, edge.valid_to, edge.recorded_at))
    statement = edge.subject_id, edge.object_id, edge.id, edge.predicate, edge.negated, edge.kind
    return *statement, *times, edge.superseded_by, edge.confidence


def create_nodes(
    connection: Connection, table: str, columns: Columns, rows: Sequence[Sequence[object]]
) -> None:
    connection.execute(f"CREATE NODE TABLE {table}({', '.join(_declared(columns))}, PRIMARY KEY(id))")
    _copy(connection, table, columns, rows)


def create_edges(
    connection: Connection, table: str, source: str, columns: Columns, rows: Sequence[Sequence[object]]
) -> None:
    """Make a table of edges from `source` nodes to entities. Each row starts with the ids of its two ends."""
    declared = ", ".join([f"FROM {source} TO Entity", *_declared(columns)])
    connection.execute(f"CREATE REL TABLE {table}({declared})")
    _copy(connection, table, ENDS | columns, rows)


def _declared(columns: Columns) -> list[str]:
    return [f"`{name}` {kind}" for name, kind in columns.items()]


def _copy(connection: Connection, table: str, columns: Columns, rows: Sequence[Sequence[object]]) -> None:
    # COPY loads over a hundred times faster than UNWIND, and from Arrow no text passes through a file.
    if rows:
        cells = zip(columns.items(), zip(*rows, strict=True), strict=True)
        arrow = pyarrow.table({name: pyarrow.array(values, _ARROW[kind]) for (name, kind), values in cells})
        connection.execute(f"COPY {table} FROM $rows", {"rows": arrow})
