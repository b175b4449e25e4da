"""Reads bearer tokens from the environment and a file. They are never flags, which `ps` would show."""

import os
import tomllib
from pathlib import Path

from ..kg.errors import InputError

_FORM = 'Give each token a [[tokens]] table with token = "..." and, to limit it, user = "...".'


def read_tokens(file: Path | None = None) -> dict[str, str | None]:
    """Each token with its user. `WHILOM_TOKEN` reaches all users."""
    tokens: dict[str, str | None] = {}
    if "WHILOM_TOKEN" in os.environ:  # even if empty: a secret that failed to load must not open the server
        tokens[os.environ["WHILOM_TOKEN"]] = None
    for number, entry in enumerate(_entries(file) if file else (), 1):
        match entry:
            case {"token": str(token), "user": str(user), **rest} if not rest:
                limited_to: str | None = user
            case {"token": str(token), **rest} if not rest:  # a misspelt "user" must not mean all users
                limited_to = None
            case _:
                raise InputError(f"Token {number} in {str(file)!r} is malformed. {_FORM}")
        if token in tokens:
            raise InputError(f"Token {number} in {str(file)!r} is given twice. Make a new one.")
        tokens[token] = limited_to
    return tokens


def _entries(file: Path) -> list[object]:
    try:
        content = tomllib.loads(file.expanduser().read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"The tokens in {str(file)!r} cannot be read: {error}. {_FORM}") from None
    match content:
        case {"tokens": [_, *_] as entries, **rest} if not rest:
            return list(entries)
    raise InputError(f"{str(file)!r} is not a list of tokens. {_FORM}")
