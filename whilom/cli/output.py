"""Tables, JSON, progress bars and errors. Stored text is never read as markup or terminal control."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..kg.results import Fact, Hit

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FLAGS = {"user_id": "--user", "agent_id": "--agent", "task_id": "--task", "session_id": "--session"}


def plain(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%d" if value.time() == time.min else "%Y-%m-%d %H:%M")
    return _CONTROL.sub("\ufffd", str(value).replace("\r\n", "\n"))


def say(value: object) -> None:
    print(plain(value))


def complain(error: Exception) -> None:
    """Errors name Python's arguments; at a shell the flags are what one types."""
    message = re.sub(r'user_id="ana"', "--user ana", str(error))
    message = re.sub(rf"(?<!['\"])\b({'|'.join(_FLAGS)})\b(?!['\"])", lambda match: _FLAGS[match[1]], message)
    print(f"whilom: {plain(message)}", file=sys.stderr)


def print_json(value: object) -> None:
    from pydantic_core import to_jsonable_python

    print(json.dumps(to_jsonable_python(value, fallback=str, bytes_mode="base64"), indent=2))


def show(value: object, as_json: bool, otherwise: Callable[[], None] | str) -> None:
    """Print a result as JSON, or else a line of text or whatever `otherwise` prints."""
    if as_json:
        print_json(value)
    elif isinstance(otherwise, str):
        say(otherwise)
    else:
        otherwise()


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "Nothing found.") -> None:
    """Columns with no value in any row are left out. Ids are never wrapped, so that they can be copied."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[plain(value) for value in row] for row in rows]
    if not cells:
        print(empty)
        return
    used = [index for index in range(len(columns)) if any(row[index] for row in cells)] or [0]
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index in used:
        is_id = columns[index] == "id"
        grid.add_column(
            Text(plain(columns[index])), overflow="fold", no_wrap=is_id, style="dim" if is_id else ""
        )
    for row in cells:
        grid.add_row(*(Text(row[index]) for index in used))
    console = Console()
    console.width = console.width if console.is_terminal else 160
    with console.capture() as capture:
        console.print(grid)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))


def facts_table(facts: Iterable["Fact"], empty: str = "No facts.") -> None:
    def row(fact: "Fact") -> tuple[object, ...]:
        start, end = (t and t.date() for t in (fact.valid_from, fact.valid_to))
        kind, scope = fact.kind if fact.kind != "state" else "", fact.scope if fact.scope != "user" else ""
        return fact.id, fact.subject, fact.predicate, fact.object, start or "?", end, kind, scope

    table(("id", "subject", "predicate", "object", "from", "until", "kind", "scope"), map(row, facts), empty)


def hits_table(hits: Iterable["Hit"], explain: bool = False) -> None:
    def row(hit: "Hit") -> tuple[object, ...]:
        text = " ".join(hit.text.split())
        text = ("[stale] " if hit.stale else "") + (text if len(text) <= 300 else f"{text[:300]}…")
        why = "\n".join(f"{signal} {share:+.2f}" for signal, share in hit.why.items()) if explain else ""
        place = hit.source or hit.id
        return f"{hit.score:.2f}", hit.kind, hit.at and hit.at.date(), place, text, why

    table(("score", "kind", "date", "source", "text", "why"), map(row, hits))


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a `progress(done, total)`. The bar goes to standard error, and only to a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
