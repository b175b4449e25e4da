"""Which reader a file needs. Its content decides, since names and extensions are often wrong."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Literal

from . import chatgpt, claude, claude_code, openai, slack, table, transcript, whatsapp
from .decoding import lines, open_text
from .files import File
from .json_values import Value, values
from .records import Item

Format = Literal["openai", "chatgpt", "claude", "claude-code", "slack", "whatsapp", "csv", "transcript"]

READERS: dict[Format, Callable[[File], Iterator[Item]]] = {
    "openai": openai.read,
    "chatgpt": chatgpt.read,
    "claude": claude.read,
    "claude-code": claude_code.read,
    "slack": slack.read,
    "whatsapp": whatsapp.read,
    "csv": table.read,
    "transcript": transcript.read,
}
_JSON: dict[Format, Callable[[object], bool]] = {
    "chatgpt": chatgpt.recognises,
    "claude": claude.recognises,
    "claude-code": claude_code.recognises,
    "slack": slack.recognises,
    "openai": openai.recognises,
}
_STARTS_AS_JSON = re.compile(r"\s*+(?:(?://|```).*+\s*+)*+(?:\{|\[\s*+(?:[\[{\]]|//|$))")
_LOOK_AT = 100


def detect(file: File) -> Format | None:
    """The format, or None if the file is not a chat history."""
    with open_text(file) as text:
        start = text.read(4096)
    if _STARTS_AS_JSON.match(start) or file.path.suffix.lower() in (".jsonl", ".ndjson"):
        return _detect_json(file)
    head = [line[:10_000] for line in islice(filter(str.strip, islice(lines(file), 10_000)), _LOOK_AT)]
    if whatsapp.recognises(head):
        return "whatsapp"
    if table.recognises(head) or (head and file.path.suffix.lower() in (".csv", ".tsv")):
        return "csv"
    return "transcript" if transcript.recognises(head) else None


def _detect_json(file: File) -> Format | None:
    damaged = False
    for value in islice(values(file), _LOOK_AT):
        if not isinstance(value, Value):
            damaged = True
        elif found := next((name for name, recognises in _JSON.items() if recognises(value.data)), None):
            return found
    # Damaged JSON may well be a history, and any reader will say where the damage is.
    return "openai" if damaged else None
