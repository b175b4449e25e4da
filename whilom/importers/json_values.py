"""JSON and JSON Lines as a stream of values, each with its line.

The standard decoder does the parsing. This only feeds it one value at a time, because streaming
parsers neither give line numbers nor go on after a bad line.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TextIO

from ..kg.errors import InputError
from .decoding import MAX_RECORD_CHARS, open_text
from .files import File
from .records import Bad, Item, guarded

_BLOCK = 2**16
_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[\s,\ufeff]*")
_REST_OF_LINE = re.compile(r"[^\n]*")
_LONGEST_TOKEN = 16
"""A literal or an escape that a block cuts in two fails at most this far from the block's end."""


@dataclass(frozen=True, slots=True)
class Value:
    line: int
    data: object
    array: int
    """Which of the file's top-level arrays it is in, from 1, or 0 if it stands alone."""


def values(file: File) -> Iterator[Value | Bad]:
    """The top-level values, with each top-level array opened into its elements."""
    with open_text(file) as text:
        cursor = _Cursor(text)
        arrays = 0
        while opening := cursor.next_character():
            try:
                if opening == "[":
                    arrays += 1
                    yield from _elements(cursor, arrays)
                else:
                    yield Value(cursor.line, cursor.decode(), 0)
            except _Malformed as error:
                line = cursor.line
                resumed = cursor.skip_to_line_starting("[" if opening == "[" else "{")
                lost = (
                    f" Nothing can be read from there to line {cursor.line}."
                    if cursor.line > line + 1
                    else ""
                )
                yield Bad(line, f"{error}{lost}")
                if not resumed:
                    return


def read_each(file: File, read: Callable[[Value], Iterable[Item]]) -> Iterator[Item]:
    for value in values(file):
        if isinstance(value, Bad):
            yield value
        else:
            yield from guarded(value.line, read, value)


def _elements(cursor: "_Cursor", array: int) -> Iterator[Value]:
    cursor.advance(1)
    while (character := cursor.next_character()) != "]":
        if not character:
            raise _Malformed("The file ends before its JSON list is closed, so it was probably cut short.")
        yield Value(cursor.line, cursor.decode(), array)
    cursor.advance(1)


class _Malformed(Exception):
    pass


class _Cursor:
    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._buffer = ""
        self._at = 0
        self.line = 1

    def advance(self, count: int) -> None:
        self.line += self._buffer.count("\n", self._at, self._at + count)
        self._at += count

    def next_character(self) -> str:
        """The next one that matters, past commas, comments and code fences; "" at the end."""
        while True:
            self._skip(_SPACE)
            if len(self._buffer) - self._at < 3:
                self._read_more()
            if not self._buffer.startswith(("//", "```"), self._at):
                return self._buffer[self._at : self._at + 1]
            self._skip(_REST_OF_LINE)

    def decode(self) -> object:
        while True:
            try:
                data, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - _LONGEST_TOKEN
                if cut and self._read_more():
                    continue
                line = self.line + self._buffer.count("\n", self._at, error.pos)
                problem = error.msg.removesuffix(" at").removesuffix(" starting")
                raise _Malformed(f"This is not valid JSON ({problem}, on line {line}).") from None
            except RecursionError:
                raise _Malformed("This JSON is nested too deeply to be a message.") from None
            except ValueError:
                raise _Malformed("This JSON holds a number with thousands of digits.") from None
            if (
                isinstance(data, int | float)
                and end > len(self._buffer) - _LONGEST_TOKEN
                and self._read_more()
            ):
                continue  # the number may go on in the next block
            self.advance(end - self._at)
            return data

    def skip_to_line_starting(self, opening: str) -> bool:
        while True:
            self._skip(_REST_OF_LINE)
            if len(self._buffer) - self._at < 2:
                self._read_more()
            if self._at == len(self._buffer):
                return False
            self.advance(1)
            if self._buffer.startswith(opening, self._at):
                return True

    def _skip(self, pattern: re.Pattern[str]) -> None:
        while match := pattern.match(self._buffer, self._at):
            self.advance(match.end() - self._at)
            if self._at < len(self._buffer) or not self._read_more():
                return

    def _read_more(self) -> bool:
        """Double what is held, so that a long value is parsed a few times and not once a block."""
        held = len(self._buffer) - self._at
        if held >= MAX_RECORD_CHARS:
            raise InputError(
                f"The JSON value on line {self.line} has over {MAX_RECORD_CHARS:,} characters. "
                "Write its messages as one list, or one to a line."
            )
        more = self._text.read(min(max(_BLOCK, held), MAX_RECORD_CHARS - held))
        if more:
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)
