"""What retrieval knows about English, read from english.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True, slots=True)
class English:
    stop_words: frozenset[str]
    base_forms: dict[str, str]
    tastes: frozenset[str]
    cues: dict[str, re.Pattern[str]]


@cache
def english() -> English:
    data = tomllib.loads((files(__package__) / "english.toml").read_text("utf-8"))
    return English(
        stop_words=frozenset(data["stop_words"].split()),
        base_forms={form: base for base, forms in data["irregular"].items() for form in forms.split()},
        tastes=frozenset(data["tastes"].split()),
        cues={name: re.compile(rf"\b(?:{'|'.join(cues)})\b", re.I) for name, cues in data["cues"].items()},
    )


def has_cue(name: str, text: str) -> bool:
    return english().cues[name].search(text) is not None
