"""Commands for checkpoints and branches."""

import json
from typing import Annotated

import typer

from ..kg.errors import InputError
from .frame import Agent, Json, User, app, opened
from .output import show, table

PANEL = "Checkpoints and branches"

Wanted = Annotated[str, typer.Argument(metavar="CHECKPOINT", help="Its id or label.")]


@app.command(rich_help_panel=PANEL)
def checkpoint(
    context: typer.Context,
    label: Annotated[str | None, typer.Argument()] = None,
    user: User = None,
    state: Annotated[str, typer.Option(help="The agent's own state, as JSON.")] = "null",
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """Save the present position of a memory."""
    try:
        value = json.loads(state)
    except (ValueError, RecursionError) as error:
        raise InputError(f"--state is not JSON: {error}. Give it as in '{{\"step\": 3}}'.") from None
    with opened(context, user, agent, create=True) as memory:
        saved = memory.checkpoint(label, state=value, user_id=user, agent_id=agent)
    show(saved, as_json, saved.id)


@app.command(rich_help_panel=PANEL)
def checkpoints(
    context: typer.Context, user: User = None, agent: Agent = None, as_json: Json = False
) -> None:
    """List the checkpoints."""
    with opened(context, user, agent) as memory:
        found = memory.checkpoints(user_id=user, agent_id=agent)
    rows = ((each.id, each.at, each.label) for each in found)
    show(found, as_json, lambda: table(("id", "time", "label"), rows, "No checkpoints."))


@app.command(rich_help_panel=PANEL)
def rollback(
    context: typer.Context, wanted: Wanted, user: User = None, agent: Agent = None, as_json: Json = False
) -> None:
    """Return to a checkpoint."""
    with opened(context, user, agent) as memory:
        found = memory.rollback(wanted, user_id=user, agent_id=agent)
    show(found, as_json, f"Back at {found.label or found.id}, with the state {json.dumps(found.state)}.")


@app.command(rich_help_panel=PANEL)
def branch(context: typer.Context, wanted: Wanted, name: str, user: User = None, agent: Agent = None) -> None:
    """Fork a memory at a checkpoint. Use it with `whilom --branch NAME`."""
    with opened(context, user, agent) as memory:
        memory.branch(wanted, name, user_id=user, agent_id=agent)


@app.command(rich_help_panel=PANEL)
def branches(context: typer.Context, user: User = None, agent: Agent = None, as_json: Json = False) -> None:
    """List the branches."""
    with opened(context, user, agent) as memory:
        names = memory.branches(user_id=user, agent_id=agent)
    show(names, as_json, "\n".join(names) or "No branches.")


@app.command(rich_help_panel=PANEL)
def drop_branch(context: typer.Context, name: str, user: User = None, agent: Agent = None) -> None:
    """Erase a branch and what was written on it."""
    with opened(context, user, agent) as memory:
        memory.drop_branch(name, user_id=user, agent_id=agent)
