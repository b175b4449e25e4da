"""The command that takes in a chat history."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from .frame import Json, NeededUser, app, opened
from .output import count, progress_bar, say, show
from .writing import PANEL

if TYPE_CHECKING:
    from ..importers import Format, ImportReport

_NAMED = 5


@app.command("import", rich_help_panel=PANEL)
def import_history(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(help="A file, a zip archive or a folder.")],
    user: NeededUser,
    me: Annotated[str | None, typer.Option(help="The speaker who is this user.")] = None,
    timezone: Annotated[
        str | None, typer.Option(help="Where the speakers were, such as Europe/Paris.")
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read dates such as 03/04/25.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="For text in neither Unicode nor Windows-1252.")
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(help="One of openai, chatgpt, claude, claude-code, slack, whatsapp, csv, transcript."),
    ] = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Go on past records that cannot be read.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Import a chat history. Run it again to resume, or to add what is new in a later export."""
    with opened(context, user, create=True) as memory, progress_bar("Importing") as progress:
        report = memory.import_history(
            path,
            user_id=user,
            me=me,
            format=cast("Format | None", format),
            date_order=date_order,
            timezone=timezone,
            encoding=encoding,
            skip_bad=skip_bad,
            progress=progress,
        )
    show(report, as_json, lambda: _describe(report))


def _describe(report: "ImportReport") -> None:
    files = ", ".join(count(number, f"{name} file") for name, number in report.formats.items())
    say(f"Added {count(report.added, 'message')} from {files}.")
    if report.added:
        say(f"They opened {count(report.opened, 'fact')} and closed {report.closed:,}.")
    if report.skipped:
        say(f"Skipped {count(report.skipped, 'message')} that had been stored or erased before.")
    if report.left_out:
        say(f"Left out: {', '.join(f'{reason} ({number:,})' for reason, number in report.left_out.items())}.")
    if report.ignored:
        # Text files first: one of those may be a history that was not recognised, and a picture is not.
        names = sorted(report.ignored, key=lambda name: not name.lower().endswith((".txt", ".csv", ".json")))
        listed = ", ".join(Path(name).name for name in names[:_NAMED]) + (
            ", ..." if len(names) > _NAMED else ""
        )
        say(f"Ignored {count(len(names), 'file')} with no chat history: {listed}")
    for note in report.notes:
        say(note)
    for problem in report.problems:
        say(f"Not imported: {problem}")
