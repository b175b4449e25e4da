"""Finds words however they were typed, and hides them in text and in JSON."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from ..kg.model import REDACTED

# Only in scripts that put spaces between words does a neighbouring letter make it another word.
_LETTER = r"[^\W_\u0e00-\u0eff\u1100-\u11ff\u2e80-\ud7ff]"
_START = rf"(?:(?<!{_LETTER})|(?<=\\[nrt]))"  # a tool's JSON has line breaks as a backslash and a letter
_ACCENTS = re.compile("[\u0300-\u036f]")


class Phrases:
    """Some phrases as whole words, in any case and spacing, with or without accents or JSON escapes.

    One that is part of a longer phrase in `spared` does not count: "York" in "New York".
    """

    def __init__(self, phrases: Iterable[str] = (), spared: Iterable[str] = ()) -> None:
        self.phrases = {phrase for phrase in phrases if phrase.strip(REDACTED + " \t\n")}
        self._spared = set(spared)
        self._pattern = re.compile(f"(?:{_any_of(self._spared)})|({_any_of(self.phrases)})")

    def __or__(self, other: "Phrases") -> "Phrases":
        return Phrases(self.phrases | other.phrases, self._spared | other._spared)

    def offsets(self, text: str) -> set[int]:
        if not self.phrases:
            return set()
        folded, origins = _folded(text)
        spans = (match.span() for match in self._pattern.finditer(folded) if match[1])
        return {
            i for start, end in spans for i in range(origins[start], max(origins[end], origins[end - 1] + 1))
        }

    def occur_in(self, *texts: str) -> bool:
        return any(map(self.offsets, texts))

    def hide(self, text: str) -> str:
        return hide_offsets(text, self.offsets(text))


def _folded(text: str) -> tuple[str, Sequence[int]]:
    """The text without case or accents, and where each of its characters, and its end, came from."""
    if text.isascii():
        return text.lower(), range(len(text) + 1)
    pieces = [_ACCENTS.sub("", unicodedata.normalize("NFKD", character.casefold())) for character in text]
    return "".join(pieces), [*(offset for offset, piece in enumerate(pieces) for _ in piece), len(text)]


def _any_of(phrases: Collection[str]) -> str:
    forms = {_folded(form)[0].strip() for phrase in phrases for form in (phrase, json.dumps(phrase)[1:-1])}
    choices = []
    for form in sorted(filter(None, forms), key=len, reverse=True):
        start = _START if re.match(_LETTER, form[0]) else ""
        end = f"(?!{_LETTER})" if re.match(_LETTER, form[-1]) else ""
        choices.append(start + r"[\s_]+".join(map(re.escape, form.split())) + end)
    return "|".join(choices) or "(?!)"


def hide_offsets(text: str, offsets: Collection[int]) -> str:
    return "".join(REDACTED if i in offsets else c for i, c in enumerate(text)) if offsets else text


def hide_in_json(text: str, hide: Callable[[str], str]) -> str:
    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            hidden: dict[str, Any] = {}
            for key, inner in value.items():
                key = hide(key)
                while key in hidden:  # two hidden keys must not become one
                    key += REDACTED
                hidden[key] = walk(inner)
            return hidden
        if isinstance(value, list):
            return [walk(inner) for inner in value]
        if type(value) in (int, float) and hide(str(value)) != str(value):
            value = str(value)
        return hide(value) if isinstance(value, str) else value

    return json.dumps(walk(json.loads(text)))


def redacted_data(data: str, before: str, after: str, words: Phrases) -> str:
    """A message's data may copy its text. A line that it copies is redacted alike; of any other line, the
    hidden words are hidden wherever the data has them."""
    lines = {line[0]: after[line.start() : line.end()] for line in re.finditer(".+", before)}
    changed = [line for line in sorted(lines, key=len, reverse=True) if lines[line] != line]
    copied = [line for line in changed if json.dumps(line)[1:-1] in data]
    for line in set(changed) - set(copied):
        words |= Phrases(w[0] for w in re.finditer(r"\w+", line) if REDACTED in lines[line][slice(*w.span())])

    def hide(text: str) -> str:
        for line in copied:
            text = text.replace(line, lines[line])
        return words.hide(text)

    return hide_in_json(data, hide)
