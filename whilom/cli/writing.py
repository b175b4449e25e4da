"""Commands that add to memory."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from .frame import Agent, Json, Session, Task, User, app, opened
from .output import count, facts_table, progress_bar, say, show

PANEL = "Write"

Scope = Annotated[
    Literal["task", "session", "user", "agent"], typer.Option(help="Who sees it, for how long.")
]
Ttl = Annotated[str | None, typer.Option(help="Let it expire after this long, such as 12h or 7d.")]


@app.command(rich_help_panel=PANEL)
def add(
    context: typer.Context,
    text: Annotated[str, typer.Argument(help="What was said, or - for standard input.")],
    user: User = None,
    at: Annotated[str | None, typer.Option(help="When it was said. The default is now.")] = None,
    role: Annotated[str, typer.Option(help="user, assistant, system or tool.")] = "user",
    name: Annotated[str | None, typer.Option(help="The speaker, in a group chat.")] = None,
    message_id: Annotated[str | None, typer.Option("--id", help="Your own id for the message.")] = None,
    scope: Scope = "user",
    ttl: Ttl = None,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """Add a message, and show the facts that it opens and closes."""
    message = {
        "role": role,
        "content": sys.stdin.read() if text == "-" else text,
        "name": name,
        "id": message_id,
    }
    with opened(context, user, agent, create=True) as memory:
        result = memory.add(
            message,
            at=at,
            scope=scope,
            ttl=ttl,
            user_id=user,
            session_id=session,
            task_id=task,
            agent_id=agent,
        )

    def report() -> None:
        say(f"{'Skipped' if result.skipped else 'Added'} message {result.message_ids[0]}.")
        for heading, facts in (("Opened", result.opened), ("Closed", result.closed)):
            if facts:
                print(f"\n{heading}:")
                facts_table(facts)
        if result.unread:
            print("The extractor failed on it. Run `whilom reextract --unread-only` to try again.")

    show(result, as_json, report)


@app.command(rich_help_panel=PANEL)
def remember(
    context: typer.Context,
    subject: str,
    predicate: str,
    value: Annotated[str, typer.Argument(metavar="OBJECT")],
    user: User = None,
    valid_from: Annotated[str | None, typer.Option(help="When it began. The default is now.")] = None,
    valid_to: Annotated[str | None, typer.Option(help="When it ended, or will end.")] = None,
    kind: Annotated[
        Literal["state", "event", "plan", "instruction"], typer.Option(help="What sort of fact.")
    ] = "state",
    scope: Scope = "user",
    ttl: Ttl = None,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """State a fact directly."""
    with opened(context, user, agent, create=True) as memory:
        fact = memory.remember(
            subject,
            predicate,
            value,
            valid_from=valid_from,
            valid_to=valid_to,
            kind=kind,
            scope=scope,
            ttl=ttl,
            user_id=user,
            session_id=session,
            task_id=task,
            agent_id=agent,
        )
    show(fact, as_json, lambda: facts_table([fact]))


@app.command(rich_help_panel=PANEL)
def add_document(
    context: typer.Context,
    path: Annotated[
        Path | None, typer.Argument(help="A Markdown, text, HTML or PDF file, or a folder.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="The document itself, in place of a path.")] = None,
    title: Annotated[str | None, typer.Option(help="The title to cite.")] = None,
    document_id: Annotated[str | None, typer.Option("--id", help="The same id replaces a document.")] = None,
    user: User = None,
    as_json: Json = False,
) -> None:
    """Index documents: for everyone, or with --user for one user."""
    with opened(context, user, create=True) as memory, progress_bar("Indexing") as progress:
        result = memory.add_document(
            path, text=text, title=title, document_id=document_id, user_id=user, progress=progress
        )
    indexed = len(result.document_ids) - len(result.unchanged)
    show(result, as_json, f"Indexed {count(indexed, 'document')}; {len(result.unchanged)} unchanged.")


@app.command(rich_help_panel=PANEL)
def reextract(
    context: typer.Context,
    user: User = None,
    unread_only: Annotated[
        bool, typer.Option("--unread-only", help="Only where the extractor failed.")
    ] = False,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """Read stored messages again with today's extractor. Edits are kept."""
    with opened(context, user, agent) as memory, progress_bar("Reading") as progress:
        result = memory.reextract(user_id=user, agent_id=agent, unread_only=unread_only, progress=progress)
    show(
        result,
        as_json,
        f"Read {count(result.messages, 'message')}: {result.changed} changed, {len(result.unread)} failed.",
    )
