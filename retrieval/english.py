"""What retrieval knows about English, read from english.toml."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True, slots=True)
class English:
    stop_words: frozenset[str]
    base_forms: dict[str, str]


@cache
def english() -> English:
    data = tomllib.loads((files(__package__) / "english.toml").read_text("utf-8"))
    return English(
        stop_words=frozenset(data["stop_words"].split()),
        base_forms={form: base for base, forms in data["irregular"].items() for form in forms.split()},
    )
