"""`whilom bench speed`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .bench import _refuse_other_engines, bench
from .frame import Json
from .output import progress_bar, say, show, table

if TYPE_CHECKING:
    from ..benchmarks.speed_report import Latency, SpeedReport

SIZES = (1_000, 10_000, 100_000)


@bench.command()
def speed(
    context: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(help="A LoCoMo or LongMemEval file to take text from.", show_default="made-up chat"),
    ] = None,
    size: Annotated[
        list[int] | None,
        typer.Option(
            min=1,
            help="Messages in one user's history. Repeat it for more.",
            show_default="1000, 10000, 100000",
        ),
    ] = None,
    calls: Annotated[int, typer.Option(min=1, help="How many adds and searches to time at each size.")] = 200,
    bulk: Annotated[int, typer.Option(min=0, help="How many messages to import in bulk.")] = 2000,
    users: Annotated[int, typer.Option(min=0, help="How many users to serve in turn.")] = 1000,
    mem0: Annotated[
        Path | None, typer.Option(help="A virtual environment with mem0ai and sentence-transformers.")
    ] = None,
    mem0_model: Annotated[
        Path | None, typer.Option(help="A folder with sentence-transformers/all-MiniLM-L6-v2, for mem0.")
    ] = None,
    keep: Annotated[
        Path | None,
        typer.Option(help="Keep the built histories in this folder, and use those that are there."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Latency, bulk rate, cold start, memory and disk, beside the models alone and mem0."""
    from ..benchmarks.speed import measure_speed

    _refuse_other_engines(context)
    with progress_bar("Messages") as progress:
        report = measure_speed(
            file,
            sizes=size or SIZES,
            calls=calls,
            bulk=bulk,
            users=users,
            mem0=mem0,
            mem0_model=mem0_model,
            keep=keep,
            progress=progress,
        )
    show(report, as_json, lambda: _print(report))


def _print(report: "SpeedReport") -> None:
    def times(latency: "Latency") -> str:
        return f"{latency.p50:.1f} / {latency.p95:.1f} / {latency.cpu_p50:.1f}"

    def number(value: float) -> str:
        return f"{value:,.0f}" if value else ""

    say(f"{report.text}; {report.machine}; load {report.load:.1f}{f'; {report.mem0}' if report.mem0 else ''}")
    say(f"\nOne user, {report.calls:,} calls each. Times are p50 / p95 / processor p50, in ms.")
    table(
        ("engine", "messages", "facts", "add", "search", "cold start, s", "memory, MB", "disk, MB"),
        (
            (
                *(each.engine, number(each.messages), number(each.facts)),
                *(times(each.add), times(each.search), f"{each.cold_start_seconds:.1f}"),
                *(number(each.memory_megabytes), f"{each.disk_megabytes:,.1f}"),
            )
            for each in report.histories
        ),
    )
    if report.bulk:
        say(f"\nBulk import of {report.bulk[0].messages:,} messages")
        rows = ((rate.engine, number(rate.per_second), number(rate.per_cpu_second)) for rate in report.bulk)
        table(("engine", "a second", "a second of processor time"), rows)
    if crowd := report.crowd:
        say(f"\n{crowd.users:,} users in turn: add {times(crowd.add)}, search {times(crowd.search)}")
        say(f"Memory after each tenth: {', '.join(map(number, crowd.memory_megabytes))} MB")
        say(f"Disk: {crowd.disk_megabytes:,.1f} MB")
    say("")
    for command in report.commands:
        imports = ", ".join(command.imports) or "none"
        say(f"whilom {command.name}: {command.seconds:.2f} s; heavy imports: {imports}")
    say("")
    verdicts = ((t.name, t.need, f"{t.found:,.2f}", "met" if t.is_met else "NOT met") for t in report.targets)
    table(("target", "need", "found", "verdict"), verdicts)
