"""The text that a reader of a web page sees, without its scripts and navigation."""

import re
import warnings
from collections.abc import Iterator

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag, UnusualUsageWarning
from bs4.element import NavigableString, PageElement, PreformattedString

from ...kg.errors import InputError
from .chunks import Block

_UNSEEN = re.compile(r"script|style|template|noscript|title|nav|svg|iframe|select|button")
_BLOCK = re.compile(
    r"h[1-6]|p|div|section|article|main|aside|header|footer|blockquote|pre|[uod]l|table|caption|figure"
    r"|figcaption|form|fieldset|details|summary|address|hr|body"
)
_OPENS_WITH = {"br": "\n", "tr": "\n", "dt": "\n", "dd": "\n", "li": "\n- ", "td": " | ", "th": " | "}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def read_html(markup: str) -> tuple[str, list[Block]]:
    """The page's title and blocks. A block's line is where its element starts in the source."""
    try:
        with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
            page = BeautifulSoup(markup, "html.parser")
    except ParserRejectedMarkup as error:
        raise InputError("its HTML cannot be parsed. Save it as text and add that") from error
    title = next((tag.get_text() for tag in page.find_all("title") if not tag.find_parent("svg")), "")
    blocks: list[Block] = []
    parts: list[str] = []
    level, line, verbatim = 0, 1, 0
    for node, opens in _walk(page):
        if isinstance(node, NavigableString):
            parts.append(node if verbatim else re.sub(r"\s+", " ", node))
        elif isinstance(node, Tag) and _BLOCK.fullmatch(node.name):
            text = "".join(parts)
            if text.strip(" \n-|"):
                blocks += _blocks(text, level, line, verbatim > 0)
                awaits_text = opens and text.rstrip(" ").endswith("\n-")  # as in <li><p>
                parts, level = ["- "] if awaits_text else [], 0
            if re.fullmatch(r"h\d", node.name):
                parts, level = [], int(node.name[1]) if opens else 0
            verbatim += (node.name == "pre") * (1 if opens else -1)
            line = (node.sourceline or line) if opens else line
        elif isinstance(node, Tag) and opens:
            parts.append(_OPENS_WITH.get(node.name, ""))
    return title, [*blocks, *_blocks("".join(parts), level, line, False)]


def _blocks(text: str, level: int, line: int, verbatim: bool) -> Iterator[Block]:
    if level:
        yield Block(" ".join(text.split()).rstrip(" ¶#"), level, line=line)
    elif verbatim:
        yield Block(text, line=line)
    else:
        rows = (" ".join(row.split()).removeprefix("| ") for row in text.split("\n"))
        yield Block("\n".join(row for row in rows if row.strip("-| ")), line=line)


def _walk(page: Tag) -> Iterator[tuple[PageElement, bool]]:
    """Each visible node, and each tag again as it closes. Unclosed tags nest too deep for recursion."""
    pending: list[tuple[PageElement, bool]] = [(page, True)]
    while pending:
        node, opens = pending.pop()
        if isinstance(node, PreformattedString) or (isinstance(node, Tag) and _is_unseen(node)):
            continue
        yield node, opens
        if opens and isinstance(node, Tag):
            pending += [(node, False), *((child, True) for child in reversed(node.contents))]


def _is_unseen(tag: Tag) -> bool:
    is_hidden = tag.has_attr("hidden") or _HIDDEN.search(str(tag.get("style")))
    return bool(is_hidden or _UNSEEN.fullmatch(tag.name) or tag.get("role") == "navigation")
