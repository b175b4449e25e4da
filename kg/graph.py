"""The live graph: a ledger's facts in an in-memory Kùzu database, caught up before each query.

Kùzu 0.11.3 mishandles deleted edges, and holds memory for each `SET`. So edges are only ever added:
a changed fact gets a new edge with a higher `revision`, reads skip the outdated ones, and the
database is built afresh when there are many of those.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from . import schema
from .edge import Edge
from .engine import Connection, Database, PreparedStatement, QueryResult, open_database
from .ledger import Ledger

HOLDS = "(f.valid_from IS NULL OR f.valid_from <= $at) AND (f.valid_to IS NULL OR $at < f.valid_to)"

_FACT = schema.FACT | {"revision": "INT64"}
_PROPERTIES = ", ".join(f"{name}: CAST(${name} AS {kind})" for name, kind in _FACT.items())
_ADD_FACT = (
    f"MATCH (s:Entity {{id: $source}}), (o:Entity {{id: $target}}) CREATE (s)-[:FACT {{{_PROPERTIES}}}]->(o)"
)


class Graph:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._open: tuple[Database, Connection] | None = None
        self._prepared: dict[str, PreparedStatement] = {}
        self._nodes: set[str] = set()
        self._rows: dict[str, tuple[int, tuple[object, ...]]] = {}
        """The current revision and row of each fact."""
        self._changes_seen = 0
        self._inserted = 0
        self._around: dict[str, tuple[int, list[str]]] = {}
        """The last limit and answer for each entity. A query costs Kùzu a tenth of a whole search."""
        self._around_seen = 0

    def facts(
        self, *, subject_id: str | None = None, predicate: str | None = None, at: datetime | None = None
    ) -> list[Edge]:
        """With `at`, what holds then, which leaves out events. Without it, everything."""
        given = {"subject": subject_id, "predicate": predicate, "at": schema.naive_utc(at)}
        params = {name: value for name, value in given.items() if value is not None}
        tests = {
            "subject": "s.id = $subject",
            "predicate": "(f.predicate = $predicate OR f.predicate = concat('not_', $predicate))",
            "at": f"f.kind <> 'event' AND {HOLDS}",
        }
        where = " AND ".join(tests[name] for name in params) or "true"
        query = f"MATCH (s:Entity)-[f:FACT]->(:Entity) WHERE {where} RETURN f.id, f.revision"
        return self._edges(self._query(query, params))

    def around(self, entity_id: str, limit: int) -> list[Edge]:
        """Up to `limit` of the facts that touch an entity, open or closed."""
        edges = self._ledger.edges
        for fact_id in self._ledger.changes[self._around_seen :]:
            if edge := edges.get(fact_id):
                self._around.pop(edge.subject_id, None)
                self._around.pop(edge.object_id, None)
        self._around_seen = len(self._ledger.changes)
        if self._around.get(entity_id, (None,))[0] != limit:
            query = "MATCH (:Entity {id: $id})-[f:FACT]-(:Entity) RETURN f.id, f.revision LIMIT $most"
            found = self._edges(self._query(query, {"id": entity_id, "most": limit}))
            self._around[entity_id] = limit, [edge.id for edge in found]
        known = (edges[fact_id] for fact_id in self._around[entity_id][1] if fact_id in edges)
        return [edge for edge in known if entity_id in (edge.subject_id, edge.object_id)]

    def close(self) -> None:
        if self._open:
            self._prepared.clear()
            for handle in reversed(self._open):
                handle.close()
            self._open = None

    def _edges(self, rows: Iterable[list[Any]]) -> list[Edge]:
        current = (i for i, revision in rows if i in self._rows and self._rows[i][0] == revision)
        return [self._ledger.edges[fact_id] for fact_id in dict.fromkeys(current)]

    def _query(self, query: str, params: dict[str, Any]) -> list[Any]:
        if not self._ledger.edges:
            return []
        try:
            self._catch_up()
        except BaseException:
            self.close()  # half an update would leave the graph out of step for good
            raise
        return self._execute(query, params).get_all()

    def _execute(self, query: str, params: dict[str, Any]) -> QueryResult:
        assert self._open
        connection = self._open[1]
        if query not in self._prepared:  # each unprepared call holds on to 30 KB
            self._prepared[query] = PreparedStatement(connection, query)
        result = connection.execute(self._prepared[query], params)
        assert isinstance(result, QueryResult)
        return result

    def _catch_up(self) -> None:
        changed = dict.fromkeys(self._ledger.changes[self._changes_seen :])
        self._changes_seen = len(self._ledger.changes)
        # One insert costs as much as copying some fifty facts, and holds more memory.
        size = len(self._ledger.edges)
        if not self._open or len(changed) > 100 + size // 50 or self._inserted > 1000 + size // 4:
            self._build()
            return
        for fact_id in changed:
            edge = self._ledger.edges.get(fact_id)
            if edge:
                self._insert(edge)
            else:
                self._rows.pop(fact_id, None)

    def _insert(self, edge: Edge) -> None:
        row = schema.fact_row(edge)
        if edge.id in self._rows and self._rows[edge.id][1] == row:
            return
        for node_id in {edge.subject_id, edge.object_id} - self._nodes:
            self._execute("CREATE (:Entity {id: $id})", {"id": node_id})
            self._nodes.add(node_id)
        self._inserted += 1
        self._execute(_ADD_FACT, dict(zip(schema.ENDS | _FACT, (*row, self._inserted), strict=True)))
        self._rows[edge.id] = self._inserted, row

    def _build(self) -> None:
        self.close()
        edges = self._ledger.edges.values()
        self._rows = {edge.id: (0, schema.fact_row(edge)) for edge in edges}
        self._nodes = {node_id for edge in edges for node_id in (edge.subject_id, edge.object_id)}
        self._inserted = 0
        database = open_database(None)
        connection = Connection(database)
        self._open = database, connection
        schema.create_nodes(connection, "Entity", {"id": "STRING"}, [(i,) for i in sorted(self._nodes)])
        rows = [(*row, revision) for revision, row in self._rows.values()]
        schema.create_edges(connection, "FACT", "Entity", _FACT, rows)
