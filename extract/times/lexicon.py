"""The words of time phrases, read from the TOML files beside this module."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any


@dataclass(frozen=True, slots=True)
class Holiday:
    month: int | None = None
    day: int | None = None
    weekday: int = 0
    nth: int = 1
    plus: int = 0


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def _numbered(rows: list[str], first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * n for n, row in enumerate(rows) for word in row.split()}


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in table.items() for word in words.split()}


def _set(name: str) -> frozenset[str]:
    return frozenset(_WORDS["sets"][name].split())


_WORDS = _load("words.toml")

MONTHS = _numbered(_WORDS["months"], 1)
WEEKDAYS = _numbered(_WORDS["weekdays"], 0)
FULL_NAMES = frozenset(row.split()[0] for row in _WORDS["months"] + _WORDS["weekdays"])
CARDINALS = _numbered(_WORDS["cardinals"].split(), 0)
TENS = _numbered(_WORDS["tens"].split(), 20, 10)
ORDINALS = _numbered(_WORDS["ordinals"].split(), 1) | {"thirtieth": 30}
DAYS_FROM_TODAY: dict[str, int] = _WORDS["days_from_today"]
VAGUE_COUNTS: dict[str, int] = _WORDS["vague_counts"]
SEASONS: dict[str, int] = _WORDS["seasons"]
ENDS: dict[str, str] = _WORDS["ends"]
LETTER_UNITS: dict[str, str] = _WORDS["letter_units"]
MODIFIERS = _by_word(_WORDS["modifiers"])
UNITS = _by_word(_WORDS["units"])
RELATIONS = {tuple(lead.split()): name for name, leads in _WORDS["relations"].items() for lead in leads}
HOLIDAYS = {
    tuple(name.split()): Holiday(**{key: value for key, value in row.items() if key != "names"})
    for row in _load("holidays.toml")["holidays"]
    for name in row["names"]
}

NAMES = _set("names")
VERBS = _set("verbs")
DAY_PARTS = _set("day_parts")
ABOUT = _set("about")
STRONG_LEADS = _set("strong_leads")
LEADS = STRONG_LEADS | _set("weak_leads")
POSSESSIVES = _set("possessives")
RECURRING = _set("recurring")
LABELS = _set("labels")
MEASURES = _set("measures")
FUNCTION_WORDS = _set("function_words")
PAST = _set("past")
FUTURE = _set("future")
CHANGES = _set("changes")
OTHER_CALENDARS = _set("other_calendars")
NOT_PAST = _set("not_past")

_TIME_WORDS = {*MONTHS, *WEEKDAYS, *DAYS_FROM_TODAY, *SEASONS, *UNITS, *DAY_PARTS, *ORDINALS, *ENDS}
TRIGGERS = frozenset(
    _TIME_WORDS
    | {"weekend", "weekends", "nineteen", "twenty", "thousand", "ago"}
    | {f"{name}s" for name in (*FULL_NAMES, *SEASONS)}
    | {max(name, key=len) for name in HOLIDAYS if _TIME_WORDS.isdisjoint(name)}
)
"""Every time phrase holds a digit or one of these words."""
OPENERS = _set("openers").union(
    ABOUT, MODIFIERS, CARDINALS, TENS, VAGUE_COUNTS, (words[0] for words in (*RELATIONS, *HOLIDAYS))
)
"""Every time phrase begins with a digit, a trigger or one of these words."""
