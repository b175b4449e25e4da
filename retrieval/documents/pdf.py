"""The text layer of a PDF, page by page, with its bookmarks as headings."""

import io
import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pypdf
from pypdf.errors import DependencyError

from ...kg.errors import InputError
from .chunks import Block

MOST_PAGES = 3000
_BROKEN_WORD = re.compile(r"(?<=[a-z])[-\u00ad]\n(?=[a-z])")
_WRAPPED_LINE = re.compile(r"(?<=\S) ?\n(?=[a-z(])")
_LIGATURE = re.compile("[\ufb00-\ufb06]")

# Without a handler, Python prints each flaw that pypdf repairs.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read_pdf(data: bytes, most_characters: int) -> tuple[str, list[Block]]:
    """The title in the metadata, and the blocks. Stops early once the text is over the limit."""
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            raise InputError("it is encrypted. Save a copy without the password and add that")
        if len(reader.pages) > MOST_PAGES:
            raise InputError(f"it has {len(reader.pages):,} pages, and the limit is {MOST_PAGES:,}. Split it")
        bookmarks = _bookmarks(reader)
        blocks: list[Block] = []
        for number, page in enumerate(reader.pages):
            text = page.extract_text()
            blocks += _blocks(text, number + 1, bookmarks[number])
            if (most_characters := most_characters - len(text)) < 0:
                raise InputError(f"its text passes the size limit on page {number + 1}. Split it")
        title = str(reader.metadata.title or "") if reader.metadata else ""
    except InputError:
        raise
    except DependencyError as error:
        raise InputError(f"it is encrypted or packed in a way that needs another library: {error}") from error
    except Exception as error:  # on a damaged file pypdf raises built-in errors as well as its own
        raise InputError(f"it is a damaged PDF ({error}). Export it again") from error
    if not any(block.text.strip() for block in blocks if not block.level):
        raise InputError("it has no text layer. If it is a scan, run OCR on it first")
    return ("" if title.lower() in ("untitled", "(anonymous)") else title), blocks


def _bookmarks(reader: pypdf.PdfReader) -> dict[int | None, list[tuple[str, int]]]:
    """The titles and levels of the bookmarks that point to each page."""
    found: dict[int | None, list[tuple[str, int]]] = defaultdict(list)

    def visit(entries: list[Any], level: int) -> None:
        for entry in entries:
            if isinstance(entry, list):
                visit(entry, level + 1)
            elif title := " ".join(str(entry.title or "").split()):
                found[reader.get_destination_page_number(entry)].append((title, level))

    with suppress(Exception):  # the text is worth having even if the outline is damaged
        visit(reader.outline, 1)
    return found


def _blocks(text: str, page: int, bookmarks: list[tuple[str, int]]) -> Iterator[Block]:
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    for title, level in bookmarks:
        words = r"\s+".join(map(re.escape, title.split()))
        if printed := re.search(rf"^[\d. ]*{words} *$", text, re.MULTILINE | re.IGNORECASE):
            yield from _paragraphs(text[: printed.start()], page)
            text = text[printed.end() :]
        yield Block(title, level, page)
    yield from _paragraphs(text, page)


def _paragraphs(text: str, page: int) -> Iterator[Block]:
    for paragraph in re.split(r"\n\s*\n", _WRAPPED_LINE.sub(" ", _BROKEN_WORD.sub("", text))):
        yield Block(paragraph.strip(), page=page)
