"""Commands that erase."""

from typing import TYPE_CHECKING, Annotated

import typer

from .frame import Agent, Json, NeededUser, User, app, opened
from .output import count, show

if TYPE_CHECKING:
    from ..kg.results import Erased

PANEL = "Erase"

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")]


def _report(erased: "Erased", as_json: bool, dry_run: bool = False) -> None:
    parts = [count(len(erased.message_ids), "message")]
    for ids, noun in ((erased.redacted, "message"), (erased.document_ids, "document")):
        parts += [f"text of {count(len(ids), noun)}"] if ids else []
    headline = f"{'Would erase' if dry_run else 'Erased'} {', and '.join(parts)}."
    listed = [*erased.message_ids, *erased.redacted, *erased.document_ids] if dry_run else []
    show(erased, as_json, "\n".join([headline, *listed]))


@app.command(rich_help_panel=PANEL)
def forget(
    context: typer.Context,
    user: User = None,
    message: Annotated[str | None, typer.Option(help="The id of a message.")] = None,
    fact: Annotated[
        str | None, typer.Option(help="The id of a fact. The words that it came from go too.")
    ] = None,
    entity: Annotated[str | None, typer.Option(help="A name. Every mention of it goes.")] = None,
    dry_run: DryRun = False,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """Erase a message, a fact or an entity from disk."""
    with opened(context, user, agent) as memory:
        erased = memory.forget(
            message_id=message, fact_id=fact, entity=entity, dry_run=dry_run, user_id=user, agent_id=agent
        )
    _report(erased, as_json, dry_run)


@app.command(rich_help_panel=PANEL)
def forget_user(
    context: typer.Context,
    user: str,
    tombstones: Annotated[bool, typer.Option(help="Stop a later import from bringing it back.")] = True,
    as_json: Json = False,
) -> None:
    """Erase all that is held on a user."""
    with opened(context, user) as memory:
        erased = memory.forget_user(user, keep_tombstones=tombstones)
    _report(erased, as_json)


@app.command(rich_help_panel=PANEL)
def remove_messages(
    context: typer.Context, ids: list[str], user: User = None, agent: Agent = None, as_json: Json = False
) -> None:
    """Erase messages by id, leaving quotes of them and no tombstones."""
    with opened(context, user, agent) as memory:
        erased = memory.remove_messages(ids, user_id=user, agent_id=agent)
    _report(erased, as_json)


@app.command(rich_help_panel=PANEL)
def remove_document(
    context: typer.Context, document_id: str, user: User = None, as_json: Json = False
) -> None:
    """Erase a shared document, or one of --user's."""
    with opened(context, user) as memory:
        erased = memory.remove_document(document_id, user_id=user)
    show(erased, as_json, f"Erased the document {document_id}.")


@app.command(rich_help_panel=PANEL)
def end_task(context: typer.Context, task_id: str, user: NeededUser, as_json: Json = False) -> None:
    """Erase what was stored for a task alone."""
    with opened(context, user) as memory:
        erased = memory.end_task(task_id, user_id=user)
    _report(erased, as_json)


@app.command(rich_help_panel=PANEL)
def end_session(context: typer.Context, session_id: str, user: NeededUser, as_json: Json = False) -> None:
    """Erase what was stored for a session alone."""
    with opened(context, user) as memory:
        erased = memory.end_session(session_id, user_id=user)
    _report(erased, as_json)


@app.command(rich_help_panel=PANEL)
def prune(
    context: typer.Context,
    user: User = None,
    dry_run: DryRun = False,
    now: Annotated[str | None, typer.Option(help="Erase what has expired by this time.")] = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """Erase what has outlived its --ttl."""
    with opened(context, user, agent) as memory:
        erased = memory.prune(user_id=user, agent_id=agent, now=now, dry_run=dry_run)
    _report(erased, as_json, dry_run)
