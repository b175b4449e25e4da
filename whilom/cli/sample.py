"""`whilom bench sample`."""

from typing import Annotated

import typer

from .bench import File, bench
from .frame import Json
from .output import count, progress_bar, say, show


@bench.command()
def sample(
    file: File,
    seed: Annotated[int, typer.Option(help="The same seed draws the same sample.")] = 0,
    facts: Annotated[int, typer.Option(min=0, help="How many facts to draw.")] = 100,
    closures: Annotated[int, typer.Option(min=0, help="How many closures to draw.")] = 50,
    skip: Annotated[int, typer.Option(min=0, help="Leave out the messages of the first N histories.")] = 0,
    limit: Annotated[int | None, typer.Option(min=1, help="Read only this many histories.")] = None,
    as_json: Json = False,
) -> None:
    """Draw facts and closures from LongMemEval's histories, each with its source, to check by reading."""
    from ..benchmarks.sample import draw

    with progress_bar("Histories") as progress:
        drawn = draw(
            file, seed=seed, facts=facts, closures=closures, skip=skip, limit=limit, progress=progress
        )

    def describe() -> None:
        for number, fact in enumerate(drawn.facts, 1):
            say(f"Fact {number}: {fact.fact} ({fact.kind})")
            say(f"    {fact.said} {fact.source}")
        for number, closure in enumerate(drawn.closures, 1):
            say(f"Closure {number}: {closure.closed.fact}")
            say(f"    {closure.closed.said} {closure.closed.source}")
            say(f"  closed by {closure.by.fact} ({closure.by.kind})")
            say(f"    {closure.by.said} {closure.by.source}")
        pool = f"{count(drawn.distinct_facts, 'fact')} and {count(drawn.distinct_closures, 'closure')}"
        say(f"Histories read: {drawn.histories}. Drawn from {pool}.")

    show(drawn, as_json, describe)
