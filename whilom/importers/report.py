"""What an import returns."""

from ..kg.results import Result


class Problem(Result):
    """A record that could not be read. Without a `line`, the file could not be read to its end."""

    file: str
    line: int | None
    reason: str

    def __str__(self) -> str:
        return f"{self.file}{f', line {self.line}' if self.line else ''}: {self.reason}"


class ImportReport(Result):
    """Accounts for everything at the path: each record was added, skipped, left out or a problem."""

    added: int
    skipped: int
    """Messages that were in the store already, or had been erased from it."""
    opened: int
    closed: int
    """With `opened`, how many facts the new messages changed."""
    formats: dict[str, int]
    """How many files were read in each format."""
    left_out: dict[str, int]
    """How many things were not messages, by reason: notices, media, abandoned branches."""
    ignored: list[str]
    """Files in which no chat history was recognised."""
    problems: list[Problem]
    notes: list[str]
    """What was assumed, for a person to check."""
