"""Commands on a whole store."""

from typing import Annotated

import typer

from .frame import Agent, Json, User, app, opened
from .output import count, progress_bar, say, show, table

PANEL = "The store"


@app.command(rich_help_panel=PANEL)
def users(context: typer.Context, as_json: Json = False) -> None:
    """List the users on whom something is held."""
    with opened(context) as memory:
        names = memory.users()
    show(names, as_json, "\n".join(names) or "No users.")


@app.command(rich_help_panel=PANEL)
def stats(context: typer.Context, user: User = None, agent: Agent = None, as_json: Json = False) -> None:
    """Count what the store holds, in all or on one user."""
    with opened(context, user, agent) as memory:
        counts = memory.stats(user_id=user, agent_id=agent)
    rows = ((name.replace("_", " "), f"{number:,}") for name, number in counts)
    show(counts, as_json, lambda: table(("what", "count"), rows))


@app.command(rich_help_panel=PANEL)
def check(context: typer.Context, as_json: Json = False) -> None:
    """Verify every journal. The exit status is 1 if anything is wrong."""
    with opened(context) as memory, progress_bar("Checking") as progress:
        report = memory.check(progress=progress)
    verdict = f"Checked {count(report.spaces, 'space')}: {count(len(report.problems), 'problem')}."
    show(report, as_json, "\n".join([*report.problems, verdict]))
    raise typer.Exit(0 if report.ok else 1)


@app.command(rich_help_panel=PANEL)
def backup(
    context: typer.Context,
    destination: Annotated[str, typer.Argument(help="A new folder, or a postgresql:// URL.")],
) -> None:
    """Copy a live store. This also moves one to PostgreSQL and back."""
    with opened(context) as memory, progress_bar("Copying") as progress:
        copied = memory.backup(destination, progress=progress)
    say(f"Copied {count(copied, 'space')}.")


@app.command(rich_help_panel=PANEL)
def reembed(context: typer.Context) -> None:
    """Make all vectors again, with the model that --embedder names."""
    with opened(context) as memory, progress_bar("Embedding") as progress:
        changed = memory.reembed(progress=progress)
    say(f"Embedded {count(changed, 'space')} again.")
