"""Commands that explain and edit facts."""

from typing import Annotated

import typer

from .frame import Agent, Json, KnownAt, Session, Task, User, app, opened
from .output import facts_table, plain, say, show, table

PANEL = "Audit and undo"


@app.command(rich_help_panel=PANEL)
def explain(
    context: typer.Context,
    fact_id: str,
    user: User = None,
    known_at: KnownAt = None,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """The words that a fact came from, what closed it, and every edit."""
    with opened(context, user, agent) as memory:
        why = memory.explain(
            fact_id, known_at=known_at, user_id=user, session_id=session, task_id=task, agent_id=agent
        )

    def report() -> None:
        facts_table([why.fact])
        say(f"\nRecorded {plain(why.fact.recorded_at)}{', and now retracted' if why.retracted else ''}.")
        for evidence in why.fact.evidence:
            say(f'Said {plain(evidence.at)} in message {evidence.message_id}: "{evidence.text}"')
        if closer := why.closed_by:
            say(f'Closed by message {closer.message_id} of {plain(closer.at)}: "{closer.text}"')
            say(f"That was learned {plain(why.closure_recorded_at)}.")
        if why.successor:
            say(f"Replaced by {why.successor.id}: {why.successor}")
        for edit in why.edits:
            say(f"Edited {plain(edit.at)}: {edit.action} {edit.object or ''}".rstrip())

    show(why, as_json, report)


@app.command(rich_help_panel=PANEL)
def correct(
    context: typer.Context,
    fact_id: str,
    value: Annotated[str, typer.Argument(metavar="OBJECT")],
    user: User = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """Change a fact's object over its whole interval."""
    with opened(context, user, agent) as memory:
        fact = memory.correct(fact_id, value, user_id=user, agent_id=agent)
    show(fact, as_json, lambda: facts_table([fact]))


@app.command(rich_help_panel=PANEL)
def retract(
    context: typer.Context, fact_id: str, user: User = None, agent: Agent = None, as_json: Json = False
) -> None:
    """Say that a fact was never true."""
    with opened(context, user, agent) as memory:
        fact = memory.retract(fact_id, user_id=user, agent_id=agent)
    show(fact, as_json, f"Retracted: {fact}. To undo it, restore {fact.id}.")


@app.command(rich_help_panel=PANEL)
def restore(
    context: typer.Context, fact_id: str, user: User = None, agent: Agent = None, as_json: Json = False
) -> None:
    """Reopen a fact that was wrongly closed or retracted."""
    with opened(context, user, agent) as memory:
        fact = memory.restore(fact_id, user_id=user, agent_id=agent)
    show(fact, as_json, lambda: facts_table([fact]))


@app.command(rich_help_panel=PANEL)
def merge_entities(
    context: typer.Context,
    name: str,
    into: str,
    user: User = None,
    agent: Agent = None,
    as_json: Json = False,
) -> None:
    """Say that two names mean the same thing."""
    with opened(context, user, agent) as memory:
        entity = memory.merge_entities(name, into, user_id=user, agent_id=agent)
    show(entity, as_json, f"{entity.name} is also called: {', '.join(entity.aliases)}")


@app.command(rich_help_panel=PANEL)
def split_entity(
    context: typer.Context, name: str, user: User = None, agent: Agent = None, as_json: Json = False
) -> None:
    """Say that a name means something of its own."""
    with opened(context, user, agent) as memory:
        entity = memory.split_entity(name, user_id=user, agent_id=agent)
    show(entity, as_json, f"{entity.name} now stands alone.")


@app.command(rich_help_panel=PANEL)
def audit(context: typer.Context, user: User = None, agent: Agent = None, as_json: Json = False) -> None:
    """Every edit, checkpoint, rollback, branch and erasure."""
    with opened(context, user, agent) as memory:
        trail = memory.audit(user_id=user, agent_id=agent)
    show(
        trail,
        as_json,
        lambda: table(("time", "action", "detail"), ((e.at, e.action, e.detail) for e in trail)),
    )
