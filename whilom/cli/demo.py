"""`whilom demo`: a tour of the product on bundled data, in a temporary store."""

from typing import TYPE_CHECKING, Annotated

import typer

from ..kg.errors import import_extra
from .frame import app
from .output import facts_table, hits_table, table

if TYPE_CHECKING:
    from ..memory import Memory

_CLOSED_FACTS = """MATCH (:Entity {name: 'user'})-[f:FACT]->(old:Entity)
WHERE f.valid_to IS NOT NULL AND f.kind = 'state'
RETURN f.predicate AS predicate, old.name AS was, f.valid_to AS until ORDER BY until, was"""


@app.command(rich_help_panel="Start here")
def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Open the inspector on the demo's data.")] = False,
    port: Annotated[int, typer.Option(help="The port for --serve.")] = 8765,
) -> None:
    """Take a tour, on an invented user's conversations. The first run downloads two small models."""
    from ..demo import USER, load
    from ..memory import Memory

    if serve:
        import_extra("fastapi", "server")  # before the wait for the models
        from ..server import serve as run_server
    with Memory() as memory:
        print("Reading eight months of an invented user's conversations, and one document.", flush=True)
        load(memory)
        if serve:
            run_server(memory, port=port, open_as=USER)
        else:
            _tour(memory)


def _tour(memory: "Memory") -> None:
    from ..demo import NOW, USER

    _step("A new fact closes the old one, and keeps it", 'memory.history(predicate="lives_in")')
    facts_table(memory.history(user_id=USER, predicate="lives_in"))

    _step("Ask what was true on a day in the past", 'memory.facts(subject="user", as_of="2025-03-01")')
    facts_table(memory.facts(user_id=USER, subject="user", as_of="2025-03-01"))

    question = "Where does my sister's husband work?"
    _step("An answer drawn from three conversations", f'memory.context("{question}")')
    print(memory.context(question, user_id=USER, budget=300, now=NOW).text)

    question = "Am I allowed to keep a dog?"
    _step("A passage from a document, with its place", f'memory.search("{question}", kinds=["document"])')
    hits_table(memory.search(question, user_id=USER, k=1, kinds=["document"]))

    _step("The graph answers Cypher", _CLOSED_FACTS)
    rows = memory.cypher(_CLOSED_FACTS, user_id=USER)
    table(("predicate", "was", "until"), (list(row.values()) for row in rows))

    print('\nTry your own: whilom add "I live in Leeds." --user me && whilom facts --user me')


def _step(title: str, code: str) -> None:
    typer.secho(f"\n{title}", bold=True)
    typer.secho(f"{code}\n", fg="cyan")
