"""The command that takes in many users' histories."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from ..kg.errors import InputError
from .frame import Json, Settings, app
from .output import count, progress_bar, say, show
from .writing import PANEL

if TYPE_CHECKING:
    from ..bulk import BulkReport
    from ..importers import Format

Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help='Run on this Ray cluster. "local" starts one with --jobs workers.'),
]


@app.command(rich_help_panel=PANEL)
def import_users(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="One file or folder for each user, named by the user's id.")],
    jobs: Annotated[int, typer.Option(min=1, help="How many processes to use.")] = 1,
    ray: Ray = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read dates such as 03/04/25.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="As for `whilom import`.")] = None,
    format: Annotated[str | None, typer.Option(help="As for `whilom import`.")] = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Go on past records that cannot be read.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Import many users' histories in parallel. The exit status is 1 if any was refused."""
    from .. import bulk

    settings: Settings = context.obj
    if settings.branch is not None:
        raise InputError("A branch belongs to one user. Leave out --branch, or use `whilom import`.")
    if "://" not in settings.store and settings.store.strip():  # a Ray worker has another current folder
        settings = replace(settings, store=str(Path(settings.store).expanduser().absolute()))
    settings = replace(settings, ontology=settings.ontology and settings.ontology.absolute())
    with progress_bar("Users") as progress:
        report = bulk.import_users(
            folder,
            partial(settings.open, save_graphs=False),
            jobs=jobs,
            ray=ray,
            format=cast("Format | None", format),
            date_order=date_order,
            encoding=encoding,
            skip_bad=skip_bad,
            progress=progress,
        )
    show(report, as_json, lambda: _describe(report))
    raise typer.Exit(1 if report.refused else 0)


def _describe(report: "BulkReport") -> None:
    added = sum(each.added for each in report.imported.values())
    say(f"Added {count(added, 'message')} for {count(len(report.imported), 'user')}.")
    if skipped := sum(each.skipped for each in report.imported.values()):
        say(f"Skipped {count(skipped, 'message')} that had been stored or erased before.")
    for user_id, each in report.imported.items():
        for line in (*each.notes, *(f"Not imported: {problem}" for problem in each.problems)):
            say(f"{user_id}: {line}")
    for user_id, reason in report.refused.items():
        say(f"{user_id} was refused: {reason}")
