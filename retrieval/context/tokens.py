"""The default token counter. It needs no vocabulary, and errs high so that a prompt fits its model."""

import re
from math import ceil

_PIECE = re.compile(r"[A-Z]?[a-z]{1,7}|[A-Z]{1,3}|[0-9]{1,3}| (?=[0-9])|[ \t]{2,8}|[^ ]")
_CODE = re.compile(r"\b(?=[A-Za-z]{0,20}[0-9]+[A-Za-z])[0-9A-Za-z]{8,}")
"""A key or a hash, in which a tokenizer finds no words."""
_CHARACTERS_PER_TOKEN = 4.8


def estimate_tokens(text: str) -> int:
    """A token for each short word, group of digits or sign, and more for other scripts and emoji."""
    pieces = len(_PIECE.findall(text)) + sum(map(len, _CODE.findall(text))) // 4
    wide = 0 if text.isascii() else sum((ord(c) > 0x7FF) + (ord(c) > 0xFFFF) for c in text)
    return max(pieces + wide, ceil(len(text) / _CHARACTERS_PER_TOKEN))
