"""Files, folders and strings become documents, or are refused with the reason."""

import os
import re
import stat
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ...kg.errors import InputError
from ...kg.files import expanded
from ...kg.model import Document, digest
from .chunks import Block, chunk
from .decoding import clean, decode

MOST_CHARACTERS = 5_000_000
MOST_CHUNKS = 20_000
MOST_BYTES = 10_000_000
MOST_PDF_BYTES = 100_000_000

_PROSE = (".md", ".markdown", ".mdx", ".txt", ".text", ".rst")
_HTML = (".html", ".htm", ".xhtml")
_SUFFIXES = (*_PROSE, *_HTML, ".pdf")
_NOT_DOCUMENTS = ("node_modules", "__pycache__", "__MACOSX", "site-packages")
_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html)\b", re.IGNORECASE)


def read_file(path: Path, *, title: str | None = None, document_id: str | None = None) -> Document:
    """Read Markdown, text, HTML or PDF. The id defaults to the file's resolved path."""
    _check(title=title, document_id=document_id)
    try:
        path = expanded(path).resolve()
        found_title, blocks = _read(path)
        name = _printable(path)
        return _document(document_id or name, title or found_title, blocks, name, _printable(path.stem))
    except InputError as error:
        raise InputError(f"Cannot add {str(path)!r}: {error}.") from error
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(
            f"Cannot add {str(path)[:300]!r}: {reason}. Check the path, or pass a string's content as text=."
        ) from error


def read_text(text: str, *, title: str | None = None, document_id: str | None = None) -> Document:
    """Read a string as Markdown, or as HTML if it is a whole page. The id defaults to a digest of it."""
    _check(title=title, document_id=document_id)
    if not isinstance(text, str):
        raise InputError(f"A document's text must be a string, not {type(text).__name__}.")
    try:
        found_title, blocks = _parse(text, "")
        return _document(document_id or digest(title or "", text), title or found_title, blocks, None, "")
    except InputError as error:
        raise InputError(
            f"Cannot add the document {document_id or title or text[:40]!r}: {error}."
        ) from error


def files_in(folder: str | os.PathLike[str]) -> list[Path]:
    """The documents in a folder and below it, in order. Hidden and empty files are left out."""

    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot list the folder {error.filename!r}: {error.strerror}.") from error

    found = []
    for parent, folders, names in os.walk(expanded(folder), onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _NOT_DOCUMENTS]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        found += [p for p in paths if p.suffix.lower() in _SUFFIXES and p.is_file() and p.stat().st_size]
    if not found:
        raise InputError(f"The folder {str(folder)!r} holds no documents ({', '.join(_SUFFIXES)}).")
    return sorted(found)


def _check(**arguments: object) -> None:
    for name, value in arguments.items():
        if value is not None and not isinstance(value, str):
            raise InputError(f"{name}={value!r} must be a string.")
    if arguments["document_id"] == "":
        raise InputError("document_id is empty. Give it a value, or leave it out.")


def _printable(path: object) -> str:
    """A file name may hold bytes that are not UTF-8, which could not be stored."""
    return os.fsencode(str(path)).decode(errors="backslashreplace")


def _read(path: Path) -> tuple[str, list[Block]]:
    status, suffix = path.stat(), path.suffix.lower()
    if not stat.S_ISREG(status.st_mode):
        raise InputError("it is not a regular file. Name a Markdown, text, HTML or PDF file")
    with path.open("rb") as file:
        head = file.read(1024)
        is_pdf = head.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in head)
        limit = MOST_PDF_BYTES if is_pdf else MOST_BYTES
        if status.st_size > limit:
            raise InputError(
                f"it is {status.st_size / 1e6:,.1f} MB, and the limit is {limit // 10**6} MB. Split it"
            )
        data = head + file.read()
    if is_pdf:
        from .pdf import read_pdf

        title, blocks = read_pdf(data, MOST_CHARACTERS)
        return title, [replace(block, text=clean(block.text)) for block in blocks]
    if suffix == ".pdf" and data:
        raise InputError("it is not a PDF, in spite of its name. Fetch or export it again, or rename it")
    return _parse(decode(data, is_markup=suffix in _HTML), suffix)


def _parse(text: str, suffix: str) -> tuple[str, list[Block]]:
    is_html = suffix in _HTML or _PAGE.match(text.removeprefix("\ufeff"))
    _check_length(len(text), MOST_BYTES if is_html else MOST_CHARACTERS)
    if is_html:
        from .html import read_html

        title, blocks = read_html(clean(text))
        _check_length(sum(len(block.text) for block in blocks), MOST_CHARACTERS)
        return title, [replace(block, text=clean(block.text)) for block in blocks]
    from .markdown import read_markdown, read_plain

    return (read_markdown if suffix in (*_PROSE, "") else read_plain)(clean(text))


def _check_length(length: int, limit: int) -> None:
    if length > limit:
        raise InputError(f"it has {length:,} characters, and the limit is {limit:,}. Split it")


def _document(id: str, title: str, blocks: list[Block], source: str | None, file_name: str) -> Document:
    chunks = tuple(islice(chunk(blocks), MOST_CHUNKS + 1))
    if len(chunks) > MOST_CHUNKS:
        raise InputError(f"it has more than the limit of {MOST_CHUNKS:,} passages. Split it")
    if not chunks:
        raise InputError("it has no text")
    first = next((block for block in blocks if block.level), None)
    if not title.strip():
        is_sole = first is not None and first.level == 1 and sum(block.level == 1 for block in blocks) == 1
        title = first.text if first and is_sole else file_name
    return Document(id=id, title=" ".join(clean(title[:500]).split()), source=source, chunks=chunks)
