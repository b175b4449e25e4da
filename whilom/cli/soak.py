"""`whilom bench soak`."""

from typing import Annotated

import typer

from .bench import bench
from .frame import Json
from .output import count, progress_bar, say, show, table


@bench.command()
def soak(
    kills: Annotated[int, typer.Option(min=1, help="How many times to kill a writer.")] = 200,
    writers: Annotated[int, typer.Option(min=1, max=32, help="How many processes write at once.")] = 4,
    seed: Annotated[int, typer.Option(help="Seeds what the writers do. Timing still varies.")] = 0,
    as_json: Json = False,
) -> None:
    """Kill writers at random on a temporary store. The exit status is 1 if anything was lost."""
    from ..benchmarks.soak import soak as run

    with progress_bar("Kills") as progress:
        report = run(kills=kills, writers=writers, seed=seed, progress=progress)

    def describe() -> None:
        steps = {**report.acknowledged, **report.kills}
        rows = ((step, report.acknowledged.get(step), report.kills.get(step, 0)) for step in sorted(steps))
        table(("step", "acknowledged", "killed during"), rows)
        for problem in report.problems:
            say(problem)
        killed = f"{count(sum(report.kills.values()), 'kill')} of {count(report.writers, 'writer')}"
        found = count(len(report.problems), "problem")
        say(f"{killed}, {count(report.messages, 'message')}, {report.seconds:g} s: {found}.")

    show(report, as_json, describe)
    raise typer.Exit(1 if report.problems else 0)
