"""Commands that read memory."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal, cast

import typer

from ..kg.errors import InputError
from .frame import Agent, AsOf, Json, KnownAt, Now, Session, Task, User, app, opened
from .output import count, facts_table, hits_table, say, show, table

PANEL = "Read"

Subject = Annotated[str | None, typer.Option(help="Only facts about this.")]
Predicate = Annotated[str | None, typer.Option(help="Only this relation.")]


@app.command(rich_help_panel=PANEL)
def facts(
    context: typer.Context,
    user: User = None,
    subject: Subject = None,
    predicate: Predicate = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """What holds now, or held at --as-of."""
    with opened(context, user, agent) as memory:
        found = memory.facts(
            subject=subject,
            predicate=predicate,
            as_of=as_of,
            known_at=known_at,
            user_id=user,
            session_id=session,
            task_id=task,
            agent_id=agent,
        )
    show(found, as_json, lambda: facts_table(found))


@app.command(rich_help_panel=PANEL)
def history(
    context: typer.Context,
    user: User = None,
    subject: Subject = None,
    predicate: Predicate = None,
    known_at: KnownAt = None,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """Every fact and event, open or closed, in time order."""
    with opened(context, user, agent) as memory:
        found = memory.history(
            subject=subject,
            predicate=predicate,
            known_at=known_at,
            user_id=user,
            session_id=session,
            task_id=task,
            agent_id=agent,
        )
    show(found, as_json, lambda: facts_table(found))


@app.command(rich_help_panel=PANEL)
def search(
    context: typer.Context,
    query: str,
    user: User = None,
    k: Annotated[int, typer.Option("-k", help="How many hits.")] = 10,
    kind: Annotated[
        list[str] | None, typer.Option(help="fact, message or document. Can be repeated.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each signal's share of the score.")
    ] = False,
    now: Now = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """Rank facts, messages and document passages."""
    with opened(context, user, agent) as memory:
        hits = memory.search(
            query,
            k=k,
            kinds=cast(Any, kind),
            now=now,
            as_of=as_of,
            known_at=known_at,
            user_id=user,
            session_id=session,
            task_id=task,
            agent_id=agent,
        )
    show(hits, as_json, lambda: hits_table(hits, explain))


@app.command("context", rich_help_panel=PANEL)
def prompt_context(
    context: typer.Context,
    query: str,
    user: User = None,
    budget: Annotated[int, typer.Option(help="The most tokens to use.")] = 2000,
    now: Now = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """What a model should know to answer a query, ready for its prompt."""
    with opened(context, user, agent) as memory:
        packed = memory.context(
            query,
            budget=budget,
            now=now,
            as_of=as_of,
            known_at=known_at,
            user_id=user,
            session_id=session,
            task_id=task,
            agent_id=agent,
        )
    show(packed, as_json, packed.text)


@app.command(rich_help_panel=PANEL)
def events(
    context: typer.Context,
    query: Annotated[str | None, typer.Argument(help="What kind of happening.")] = None,
    user: User = None,
    since: Annotated[str | None, typer.Option(help="From this date on.")] = None,
    until: Annotated[str | None, typer.Option(help="Up to the end of this date.")] = None,
    now: Now = None,
    known_at: KnownAt = None,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """Distinct happenings, with their count and totals."""
    with opened(context, user, agent) as memory:
        found = memory.events(
            query,
            since=since,
            until=until,
            now=now,
            known_at=known_at,
            user_id=user,
            session_id=session,
            task_id=task,
            agent_id=agent,
        )

    def report() -> None:
        facts_table(found, "No events.")
        if found:
            totals = "".join(f"; total {total:,.10g} {unit}".rstrip() for unit, total in found.totals.items())
            say(f"\n{count(len(found), 'event')}{totals}")

    show(list(found), as_json, report)


@app.command(rich_help_panel=PANEL)
def profile(
    context: typer.Context,
    user: User = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """Who a user is now, by topic, and what changed lately."""
    with opened(context, user, agent) as memory:
        found = memory.profile(
            as_of=as_of, known_at=known_at, user_id=user, session_id=session, task_id=task, agent_id=agent
        )
    show(found, as_json, found.text or "No facts.")


@app.command(rich_help_panel=PANEL)
def messages(
    context: typer.Context,
    user: User = None,
    conversation: Annotated[str | None, typer.Option(help="Only those added with this --session.")] = None,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """Stored messages in time order."""
    with opened(context, user, agent) as memory:
        found = memory.messages(
            conversation=conversation, user_id=user, session_id=session, task_id=task, agent_id=agent
        )
    rows = ((m.id, m.at, m.session_id, m.name or m.role, m.text) for m in found)
    show(found, as_json, lambda: table(("id", "time", "session", "speaker", "text"), rows, "No messages."))


@app.command(rich_help_panel=PANEL)
def entities(
    context: typer.Context,
    user: User = None,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """The people and things in the graph, with their other names."""
    with opened(context, user, agent) as memory:
        found = memory.entities(user_id=user, session_id=session, task_id=task, agent_id=agent)
    rows = ((entity.name, entity.kind, ", ".join(entity.aliases)) for entity in found if entity.name)
    show(found, as_json, lambda: table(("name", "kind", "also called"), rows, "No entities."))


@app.command(rich_help_panel=PANEL)
def documents(context: typer.Context, user: User = None, as_json: Json = False) -> None:
    """The shared documents, and those of --user."""
    with opened(context, user) as memory:
        found = memory.documents(user_id=user)
    rows = ((d.id, d.title, d.chunks, "shared" if d.shared else "private") for d in found)
    show(found, as_json, lambda: table(("document", "title", "chunks", "seen by"), rows, "No documents."))


@app.command(rich_help_panel=PANEL)
def cypher(
    context: typer.Context,
    query: str,
    user: User = None,
    params: Annotated[str, typer.Option(help="Values for $parameters, as a JSON object.")] = "{}",
    timeout: Annotated[float, typer.Option(help="Seconds before it is stopped.")] = 10.0,
    max_rows: Annotated[int, typer.Option(help="More rows than this is an error.")] = 10_000,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """Run one read-only Cypher statement on a user's graph."""
    try:
        values = json.loads(params)
    except (ValueError, RecursionError) as error:
        raise InputError(f'--params is not JSON: {error}. Give it as in \'{{"name": "Porto"}}\'.') from None
    with opened(context, user, agent) as memory:
        rows = memory.cypher(
            query,
            values,
            timeout=timeout,
            max_rows=max_rows,
            user_id=user,
            session_id=session,
            task_id=task,
            agent_id=agent,
        )
    show(
        rows,
        as_json,
        lambda: table(list(rows[0]) if rows else [], (list(r.values()) for r in rows), "No rows."),
    )


@app.command(rich_help_panel=PANEL)
def graph_file(context: typer.Context, user: User = None, agent: Agent = None, as_json: Json = False) -> None:
    """Print the path of a user's Kùzu file, brought up to date."""
    with opened(context, user, agent) as memory:
        path = str(memory.graph_file(user_id=user, agent_id=agent))
    show(path, as_json, path)


@app.command(rich_help_panel=PANEL)
def export(
    context: typer.Context,
    user: User = None,
    form: Annotated[
        Literal["jsonl", "graphml", "csv"], typer.Option("--format", help="jsonl imports back.")
    ] = "jsonl",
    everything: Annotated[
        bool, typer.Option("--everything", help="Every task, session and branch too.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, in place of standard output.")
    ] = None,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
) -> None:
    """Write out what is held on a user."""
    from ..kg.files import drafting, reporting

    with opened(context, user, agent) as memory:
        text = memory.export(
            format=form, everything=everything, user_id=user, session_id=session, task_id=task, agent_id=agent
        )
    if output is None:
        sys.stdout.buffer.write(text.encode())
        return
    with reporting(f"write {output}"), drafting(output.absolute()) as draft:
        draft.write_bytes(text.encode("utf-8-sig" if form == "csv" else "utf-8"))  # Excel needs the mark
