"""Bytes to text: the one place that knows about encodings and line ends."""

import codecs
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain

from .._core.arguments import clean
from ..kg.errors import InputError
from .files import File

MAX_RECORD_CHARS = 128 * 2**20
"""The most that is held at once: a line, a CSV field, or a JSON value such as one conversation."""
WESTERN = "cp1252"

_BLOCK = 2**20
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What other code pages look like through Windows-1252: words made of accents, or signs inside words.
_NOT_WESTERN = re.compile(r"[À-ÿ]{4}|[^\x00-\x7f\xa0…–—•·]{5}|[A-Za-zÀ-ÿ][¡-¬¯±-³¶¸¹¼-¿ƒ†‡ˆ‰˜][A-Za-zÀ-ÿ]")
_CONTROLS = re.compile(r"\x1b\[[\d;]*[A-Za-z]|[\x00\ufeff]")
_FENCE = re.compile(r"```\w*\s*")


def check_encoding(name: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), name).read()
    except (LookupError, ValueError):
        raise InputError(f"{name!r} is not a text encoding. Give one such as utf-8 or cp1251.") from None


def detect_encoding(file: File) -> str | None:
    """The encoding of a file, or None if it is not text. A byte-order mark overrules the user."""
    with file.open() as stream:
        head = stream.read(4096)
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if file.encoding:
        return file.encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 10 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    if len(re.findall(rb"[\x00-\x08\x0e-\x1a]", head)) > 2 + len(head) / 20:
        return None
    return "utf-8" if _is_utf8(file) else _western(file)


def _is_utf8(file: File) -> bool:
    """Whether it is UTF-8, if perhaps damaged: other encodings hardly ever form its sequences."""
    sound = broken = 0
    for text in _blocks(file, "utf-8"):
        if not text.isascii():
            broken += (count := text.count("\ufffd"))
            sound += len(text) - len(text.encode("ascii", "ignore")) - count
    return sound >= broken


def _western(file: File) -> str:
    for text in _blocks(file, WESTERN):
        if "\ufffd" in text or _NOT_WESTERN.search(text):
            raise InputError(
                "The file is not in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or name its encoding "
                "with --encoding (encoding= in Python), such as cp1250, cp1251, shift_jis or gb18030."
            )
    return WESTERN


def _blocks(file: File, encoding: str) -> Iterator[str]:
    with file.open() as stream:
        yield from codecs.iterdecode(iter(partial(stream.read, _BLOCK), b""), encoding, "replace")


@contextmanager
def open_text(file: File) -> Iterator[io.TextIOWrapper]:
    """The file's text, with every kind of line end as a newline."""
    encoding = file.encoding or "utf-8"
    with file.open() as stream:
        try:
            yield io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding)
        except UnicodeError:
            raise InputError(
                f"Line {_first_damaged_line(file, encoding)} is not valid {encoding}. Mend it, or name the "
                "file's encoding with --encoding (encoding= in Python)."
            ) from None


def _first_damaged_line(file: File, encoding: str) -> int:
    line = 1
    try:
        for text in _blocks(file, encoding):
            sound, damage, _ = text.partition("\ufffd")
            line += sound.count("\n")
            if damage:
                break
    except UnicodeError:  # UTF-16 that lacks its byte-order mark fails before the first character
        pass
    return line


def cleaned(text: str) -> str:
    """Text without what saving and copying add: colour codes, padding, split accents, no-break spaces."""
    return unicodedata.normalize("NFC", _CONTROLS.sub("", clean(text))).replace("\xa0", " ")


def lines(file: File) -> Iterator[str]:
    """Each line, cleaned, with its newline. A code fence around the whole file is dropped."""
    text = _lines(file)
    first = next(text, "")
    if not _FENCE.fullmatch(first):
        yield from chain([first], text)
        return
    held = ["\n"]  # the last line with text and the blank ones since, until it is known not to be the end
    for line in text:
        if line.strip():
            yield from held
            held = []
        held.append(line)
    if not _FENCE.fullmatch(held[0]):
        yield from held


def _lines(file: File) -> Iterator[str]:
    with open_text(file) as text:
        while line := text.readline(MAX_RECORD_CHARS):
            if len(line) == MAX_RECORD_CHARS:
                raise InputError(f"A line has over {MAX_RECORD_CHARS:,} characters. Split the file.")
            yield cleaned(line)
