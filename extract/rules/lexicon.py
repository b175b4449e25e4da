"""What the rules know about English, read from the TOML files in english/."""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from ...kg.ontology import split_list


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "english" / f"{name}.toml").read_text("utf-8"))


def _sets(table: dict[str, str]) -> dict[str, frozenset[str]]:
    return {name: frozenset(split_list(words)) for name, words in table.items()}


def _headings(table: dict[str, str]) -> dict[str, str]:
    return {word: heading for heading, words in table.items() for word in split_list(words)}


def either(phrases: Iterable[str]) -> str:
    """A regular expression for any of some phrases, longest first."""
    return "|".join(re.escape(p) for p in sorted(phrases, key=lambda p: (-len(p), p)))


def finder(phrases: Iterable[str]) -> re.Pattern[str]:
    """Finds any of some phrases as whole words, with or without commas and apostrophes."""
    loose = either(phrases).replace(r"\ ", r",?\s+").replace("'", "'?")
    return re.compile(rf"(?<![\w'-])(?:{loose})(?![\w'-])", re.IGNORECASE)


_words, _cues, _nouns, _frames, _idioms = map(_read, ("words", "cues", "nouns", "frames", "idioms"))

FILLERS = frozenset(split_list(_words["fillers"]))
OPENING_FILLERS = frozenset(split_list(_words["opening_fillers"]))
SPELLINGS: dict[str, str] = _words["spellings"]
TAGS = _headings(_words["tags"])
VERB_FORMS = _sets(_words["verbs"])

SCREEN = _sets(_cues["screen"])
MOOD = _sets(_cues["mood"])
ADVERBS = _sets(_cues["adverbs"])
AIMS = _headings(_cues["aims"])
INSTRUCTIONS = _sets(_cues["instructions"])
CORRECTIONS = _sets(_cues["corrections"])
ABSTAINING = _headings(_cues["abstaining"])
ANSWERS = _sets(_cues["answers"])

PEOPLE = _sets(_nouns["people"])
ROLES = PEOPLE["female"] | PEOPLE["male"] | PEOPLE["other"]
NOUNS = _sets(_nouns["nouns"])
ADJECTIVES = _sets(_nouns["adjectives"])
UNITS = _headings(_nouns["units"])
CURRENCIES = _headings(_nouns["currencies"])
NUMBERS = {name: split_list(words) for name, words in _nouns["numbers"].items()}

VERBS = _sets(_frames["verbs"])
MEASURED = _headings(_frames["measured"])
ACTIVITIES = _headings(_frames["activities"])
FRAMES = {effect: _sets(_frames[effect]) for effect in ("settled", "states", "starts", "ends")}

OUTLIVED = _sets(_idioms["outlived"])
IDIOMS = _sets(_idioms["idioms"]) | OUTLIVED
IDIOM_CLASSES = _sets(_idioms["classes"])
IDIOM_SKIPPED = frozenset(split_list(_idioms["skipped"]))

WHOLENESS = _sets(_read("wholeness"))
