"""Graph files, and users' Cypher on them."""

from collections.abc import Mapping
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any

from ..kg.errors import WhilomError
from ..kg.files import scratch_folder
from ..kg.view import View
from .engine import Audience, Engine, Whose


def graph_file(engine: Engine, whose: Whose) -> Path:
    branch_id = engine.branch_id(whose)
    with engine.reading(whose) as (space, _):
        if not space.graphs.is_fresh(branch_id, space.head):
            from ..kg.graph_file import write_graph

            with space.writing():
                view = View([space.branch(branch_id).lasting])
                space.graphs.save(branch_id, space.head, lambda path: write_graph(view, path))
        return space.graphs.path(branch_id)


def save_changed_graphs(engine: Engine) -> None:
    for whose in sorted(engine.changed):
        with engine.reading(whose) as (space, _):
            if space.owner and whose.kind != "shared":
                graph_file(engine, whose)


def cypher(
    engine: Engine, audience: Audience, query: str, params: Mapping[str, Any] | None, **limits: Any
) -> list[dict[str, Any]]:
    from ..kg.cypher import run_query
    from ..kg.graph_file import write_graph

    params = {
        name: engine.time(v, name) if isinstance(v, datetime) else v for name, v in (params or {}).items()
    }
    with ExitStack() as stack:
        with engine.viewing(audience) as view:
            if len(view.layers) == 1 and view.layers[0].entries:
                path = graph_file(engine, audience.owners()[0])
            else:  # a view of several scopes lasts no longer than its query
                path = Path(stack.enter_context(scratch_folder()), "view.kuzu")
                write_graph(view, path)
        try:
            return run_query(path, query, params, **limits)
        except WhilomError:
            if path.exists():
                raise
    return cypher(engine, audience, query, params, **limits)  # an erasure took the file away meanwhile
