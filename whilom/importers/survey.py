"""The first of an import's two readings, which stores nothing and finds whatever would go wrong."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from ..kg import limits
from ..kg.errors import InputError
from .decoding import WESTERN, cleaned, detect_encoding
from .files import File
from .formats import READERS, Format, detect
from .records import NO_TEXT, Bad, Item, LeftOut, Record
from .report import Problem
from .times import ORDER_NAMES, DateOrder, OrderEvidence, depends_on_order, read_time

Entry = tuple[Record, datetime | None] | LeftOut | Bad


@dataclass(frozen=True, slots=True)
class Source:
    """A file, and how to read it."""

    file: File
    format: Format
    order: DateOrder = "dmy"
    starts: dict[str | int, datetime] = field(default_factory=dict)
    """The first time in each conversation, for messages above it that have none."""

    def items(self) -> Iterator[Item]:
        try:
            for item in READERS[self.format](self.file):
                if isinstance(item, Record):
                    item = (
                        replace(item, text=text) if (text := cleaned(item.text).strip()) else LeftOut(NO_TEXT)
                    )
                yield item
        except InputError as error:
            yield Bad(0, str(error))

    def entries(self) -> Iterator[Entry]:
        """The items, each record with its time."""
        for item in self.items():
            if not isinstance(item, Record):
                yield item
                continue
            try:
                _check_sizes(item)
                yield item, None if item.time is None else read_time(item.time, self.order)
            except InputError as error:
                yield Bad(item.line, str(error))


def _check_sizes(record: Record) -> None:
    """`add` would refuse the whole batch, and only after earlier batches were stored."""
    for what, value, limit in (
        ("text", record.text, limits.MESSAGE_CHARACTERS),
        ("speaker's name", record.name or "", limits.PHRASE_CHARACTERS),
        ("conversation's id", str(record.conversation), limits.ID_CHARACTERS),
        ("id", record.id or "", limits.ID_CHARACTERS),
    ):
        if len(value) > limit:
            raise InputError(f"The {what} has {len(value):,} characters, and the limit is {limit:,}.")


@dataclass(slots=True)
class Survey:
    format: Format | None
    date_order: DateOrder | None
    sources: list[Source] = field(default_factory=list)
    messages: int = 0
    undated: int = 0
    speakers: Counter[tuple[str, ...]] = field(default_factory=Counter)
    """Messages by each named person, under all of that person's names."""
    has_user: bool = False
    owners: set[str] = field(default_factory=set)
    left_out: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def look_at(self, file: File, *, alone: bool) -> None:
        """Among other files `format` picks out the files to read. For a file alone it is an order."""
        try:
            encoding = detect_encoding(file) if alone or file.may_be_text else None
            file = replace(file, encoding=encoding)
            found = encoding and (self.format if alone and self.format else detect(file))
        except InputError as error:
            self.problems.append(Problem(file=file.name, line=None, reason=str(error)))
            return
        if not found or self.format not in (None, found):
            self.ignored.append(file.name)
            return
        if encoding == WESTERN:
            self.notes.append(f"{file.name} was read as Windows-1252.")
        self._count(self._with_order(Source(file, found)))

    def _with_order(self, source: Source) -> Source:
        if self.date_order:
            return replace(source, order=self.date_order)
        if source.format in ("chatgpt", "claude", "claude-code", "slack"):  # epoch or ISO times
            return source
        evidence = OrderEvidence()
        for item in source.items():
            if isinstance(item, Record) and depends_on_order(item.time):
                evidence.see(item.line, item.time)
        try:
            order = evidence.verdict()
        except InputError as error:
            raise InputError(f"{source.file.name}: {error}") from None
        if order:
            self.notes.append(f"The dates in {source.file.name} were read as {ORDER_NAMES[order]}.")
        return replace(source, order=order or source.order)

    def _count(self, source: Source) -> None:
        self.sources.append(source)
        sizes: Counter[str | int] = Counter()
        for entry in source.entries():
            if isinstance(entry, LeftOut):
                self.left_out[entry.reason] += entry.count
            elif isinstance(entry, Bad):
                self.problems.append(
                    Problem(file=source.file.name, line=entry.line or None, reason=entry.reason)
                )
            else:
                record, time = entry
                sizes[record.conversation] += 1
                if time:
                    source.starts.setdefault(record.conversation, time)
                if record.role == "user":
                    self._count_speaker(record)
        self.messages += sizes.total()
        self.undated += sum(size for conversation, size in sizes.items() if conversation not in source.starts)

    def _count_speaker(self, record: Record) -> None:
        if record.name:
            self.speakers[record.name, *record.aliases] += 1
        else:
            self.has_user = True
        if record.owner:
            self.owners.add(record.owner)
