"""Markdown and plain text. Only headings are interpreted; everything else is kept as written."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token

from .chunks import LONGEST_HEADING, Block

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w\"'-]+:)(.{0,5000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_TITLE_FIELD = re.compile(r"^title:[ \t]*(\S.*)$", re.MULTILINE | re.IGNORECASE)
_MAY_BE_HEADING = re.compile(r"^ {0,3}[#=-]", re.MULTILINE)


def read_markdown(text: str) -> tuple[str, list[Block]]:
    """The title in the front matter, if there is one, and the blocks."""
    title, blocks, skipped = "", [], 0
    if front := _FRONT_MATTER.match(text):
        if field := _TITLE_FIELD.search(front[1]):
            title = field[1].strip().strip("\"'")
        blocks.append(Block(_TITLE_FIELD.sub("", front[1]), line=2))
        skipped = front[0].count("\n")
        text = "\n" * skipped + text[front.end() :]
    lines, done = text.split("\n"), skipped
    for heading, start, end in _headings(text):
        blocks += [*_paragraphs(lines, done, start), heading]
        done = end
    return title, [*blocks, *_paragraphs(lines, done, len(lines))]


def read_plain(text: str) -> tuple[str, list[Block]]:
    """For source code and data, where a line that starts with # is no heading."""
    lines = text.split("\n")
    return "", list(_paragraphs(lines, 0, len(lines)))


def _paragraphs(lines: list[str], start: int, end: int) -> Iterator[Block]:
    for has_text, group in groupby(range(start, end), key=lambda number: bool(lines[number].strip())):
        if has_text:
            numbers = list(group)
            yield Block("\n".join(lines[number].rstrip() for number in numbers), line=numbers[0] + 1)


@cache
def _parsers() -> tuple[MarkdownIt, MarkdownIt]:
    """One for the outline, which skips the slow inline grammar, and one for the headings' own markup."""
    return MarkdownIt().disable("inline"), MarkdownIt()


def _headings(text: str) -> Iterator[tuple[Block, int, int]]:
    if not _MAY_BE_HEADING.search(text):
        return
    outline, inline = _parsers()
    tokens = outline.parse(text)
    for number, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            source = tokens[number + 1].content
            if len(source) <= 5 * LONGEST_HEADING:
                name = "".join(map(_words, inline.parseInline(source)[0].children or []))
                start, end = token.map
                yield Block(" ".join(name.split()), level=int(token.tag[1]), line=start + 1), start, end


def _words(token: Token) -> str:
    if token.type.endswith("break"):
        return " "
    return token.content if token.type in ("text", "code_inline") else ""
