"""Sentence boundaries by punctuation and layout: fast enough for a whole book, or on every query."""

import re
from collections.abc import Iterator

_BOUNDARY = re.compile(
    r"""
      (?<=[.!?…]) ["'”’)\]*_]{0,3} (?P<stop>\s++) (?![a-z])    # a stop, unless lower case goes on
    | (?<=[。！？]) (?P<wide>\s*)
    | (?P<line>\n\s*)
    """,
    re.VERBOSE,
)
_ITEM = re.compile(r"[-*•+|>#]|\d{1,3}[.)]\s")
_NOT_AN_END = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|No|Fig|vs|cf|al|approx|e\.g|i\.e|[A-HJ-Z])|\n\W*\d{1,3})\.$"
)


def sentence_spans(text: str, longest: int) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence. One of more than `longest` characters comes in parts."""
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        end, following = boundary.span(boundary.lastgroup or 0)
        tail = text[end - 9 : end] if end > 8 else "\n" + text[:end]
        if boundary["stop"] and "\n" not in boundary["stop"] and _NOT_AN_END.search(tail):
            continue
        if boundary["line"] and boundary["line"].count("\n") == 1 and not _ITEM.match(text, following):
            continue  # a wrapped line
        yield from _parts(text, start, end, longest)
        start = following
    yield from _parts(text, start, len(text), longest)


def _parts(text: str, start: int, end: int, longest: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = end if end - start <= longest else _best_cut(text, start + longest // 2, start + longest)
        part = text[start:stop]
        if part.strip():
            yield stop - len(part.lstrip()), start + len(part.rstrip())
        start = stop


def _best_cut(text: str, low: int, high: int) -> int:
    for mark in ("\n", ". ", "; ", ", ", " "):
        if (found := text.rfind(mark, low, high)) >= 0:
            return found + len(mark)
    return high
