"""Exports: JSON Lines that restore a memory, and GraphML and CSV for other tools."""

import csv
import io
import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from ..kg.branch import lineage
from ..kg.entries import MAIN, Entry, Mark, Owner, Rewrite
from ..kg.journal import FORMAT
from ..kg.ontology import Ontology
from ..kg.results import Fact
from ..kg.view import View
from .engine import Audience, Engine, Whose

ExportFormat = Literal["jsonl", "graphml", "csv"]
HEADER = "whilom_export"

_COLUMNS = [name for name in Fact.model_fields if name != "evidence"]
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def export(engine: Engine, audience: Audience, form: ExportFormat, everything: bool) -> str:
    whose = Whose.of(audience.user_id, audience.agent_id)
    with engine.reading(whose) as (space, branch):
        view = View(list(branch.layers.values()) if everything else audience.layers(branch))
        if form != "jsonl":
            return _csv(view) if form == "csv" else _graphml(view)
        entries = [entry for entry in space.entries if not isinstance(entry.body, Owner | Rewrite)]
        if not everything:
            seen = {entry for layer in view.layers for entry in layer.entries}
            seen.update(
                e for e in lineage(entries, engine.branch_id(whose), space.head) if isinstance(e.body, Mark)
            )
            entries = [entry for entry in entries if entry in seen or isinstance(entry.body, Ontology)]
        header = {HEADER: FORMAT, f"{whose.kind}_id": whose.id, "tombstones": sorted(space.tombstones)}
        # The facts are for the reader: an import folds them afresh from the entries.
        facts = ({"fact": edge.fact().model_dump(mode="json")} for edge in view.history())
        lines = [header, *facts, *(_line(entry, entry.branch if everything else MAIN) for entry in entries)]
        # Escaped, because str.splitlines also breaks at characters that JSON leaves as they are.
        text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
        return re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", text)


def _line(entry: Entry, branch_id: str) -> dict[str, object]:
    row = entry.row()
    place = {"position": row.position, "branch": branch_id, "recorded_at": row.recorded_at}
    return {"kind": row.kind, **place, "body": json.loads(row.body)}


def _cells(fact: Fact) -> Iterator[tuple[str, str | float | bool]]:
    for name in _COLUMNS:
        value = getattr(fact, name)
        if value is not None:
            yield name, value.isoformat() if isinstance(value, datetime) else value
    yield "evidence", "\n".join(evidence.text for evidence in fact.evidence)


def _csv(view: View) -> str:
    out = io.StringIO()
    writer = csv.DictWriter(out, [*_COLUMNS, "evidence"])
    writer.writeheader()
    for edge in view.history():
        writer.writerow({name: _as_text_cell(value) for name, value in _cells(edge.fact())})
    return out.getvalue()


def _as_text_cell(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    is_formula = isinstance(value, str) and re.match(r"\s*[=+\-@＝＋－＠]|[\t\r]", value)
    return f"'{value}" if is_formula else value


def _graphml(view: View) -> str:
    import networkx

    def xml(value: object) -> object:
        return _NOT_IN_XML.sub("\ufffd", value) if isinstance(value, str) else value

    graph = networkx.MultiDiGraph()
    for entity in view.entities():
        graph.add_node(entity.id, name=xml(entity.name), kind=xml(entity.kind or ""))
    for edge in view.history():
        attributes = {name: xml(value) for name, value in _cells(edge.fact())}
        graph.add_edge(edge.subject_id, edge.object_id, key=edge.id, **attributes)
    return "\n".join(networkx.generate_graphml(graph)) + "\n"
