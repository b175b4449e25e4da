"""Bytes to text, for files that do not say which encoding they are in."""

import codecs
import re
import unicodedata
from contextlib import suppress

from ...kg.errors import InputError

_MARKS = (  # UTF-32 comes first, because its little-endian mark starts with that of UTF-16
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_DECLARED = re.compile(rb"<(?:meta|\?xml)[^>]*?(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_USUAL = (
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 iso8859_2 koi8_r mac_roman "
    "cp932 euc_jp cp949 gb18030 big5"
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f\ufeff\u00ad]")
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_LINE_BREAK = re.compile(r"\r+\n|[\r\x85\u2028\u2029]")
_MISREAD = re.compile(r"[^\W\d_][¡-¬®-³µ¶¸-¿ˆ‡][^\W\d_]|[a-z][À-ÞŽŒŠŸ]")
"""Signs and capitals inside a word, which the wrong code page leaves behind."""
_OTHER_SCRIPT = re.compile(r"[^\x00-\x7f\xa0–—…•·]{4}")
_BINARY = "it is a binary file. Export it as PDF, HTML, Markdown or text and add that"


def decode(data: bytes, *, is_markup: bool = False) -> str:
    """Trust a byte-order mark, then valid UTF-8, then what the markup declares, and only then guess."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _wide_encoding(data)
    if encoding:
        text = data.decode(encoding, errors="replace")
    else:
        text = data.decode(errors="replace")
        if not _is_binary(text) and not _is_mostly_utf8(text, data):
            text = (_as_declared(data) if is_markup else None) or _as_guessed(data)
    if _is_binary(text):
        raise InputError(_BINARY)
    return text


def clean(text: str) -> str:
    """One kind of line break, composed accents, and no control characters or halves of emoji."""
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _CONTROL.sub("", _LINE_BREAK.sub("\n", _COLOUR.sub("", text)))
    return unicodedata.normalize("NFC", text.replace("\u00a0", " "))


def _wide_encoding(data: bytes) -> str | None:
    """UTF-16 with no mark shows as zeros in every other byte."""
    even, odd = data[:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > max(min(len(data), 4096) / 20, 10 * min(even, odd), 2):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _is_binary(text: str) -> bool:
    sample = text[:8192].rstrip("\x00\x1a")
    return len(_CONTROL.findall(sample.replace("\u00ad", ""))) > 1 + len(sample) / 50


def _is_mostly_utf8(text: str, data: bytes) -> bool:
    """A few damaged bytes should not turn every accent of a UTF-8 file into two letters."""
    damaged = text.count("\ufffd") - data.count("\ufffd".encode())
    sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
    return sound >= 2 * damaged


def _as_declared(data: bytes) -> str | None:
    if declared := _DECLARED.search(data[:4096]):
        with suppress(LookupError, UnicodeError):
            name = codecs.lookup(declared[1].decode()).name
            if not name.startswith("utf"):
                return data.decode("cp1252" if name in ("iso8859-1", "ascii") else name)  # as browsers do
    return None


def _as_guessed(data: bytes) -> str:
    # Detectors are unreliable on English with a few accents, which is the commonest case.
    western = data.decode("cp1252", errors="replace")
    if "\ufffd" not in western and not _MISREAD.search(western) and not _OTHER_SCRIPT.search(western):
        return western
    import charset_normalizer

    guesses = [str(match) for match in charset_normalizer.from_bytes(data, cp_isolation=_USUAL.split())]
    if not guesses:
        raise InputError("its encoding cannot be told. Save it as UTF-8")
    return min(guesses, key=lambda guess: len(_MISREAD.findall(guess[:100_000])))  # the likeliest wins a tie
