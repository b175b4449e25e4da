"""When two names may be one thing's. Each rule is a clue that one name seeks and another offers."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from .ontology import Vocabulary

_ARTICLES = frozenset(["a", "an", "the", "my", "our"])
_TITLES = frozenset(["dr", "doctor", "mr", "mrs", "ms", "miss", "prof", "professor", "sir", "aunt", "uncle"])
_SHORT_TITLES = {"doctor": "dr", "professor": "prof"}
_LEGAL_FORMS = frozenset(["inc", "ltd", "llc", "gmbh", "corp", "corporation", "plc", "limited"])
_GENERATIONS = frozenset(["jr", "sr", "junior", "senior", "ii", "iii"])
_UNSPOKEN = frozenset(["of", "and", "the", "for"])
_SHORTEST_MISSPELT = 7
"""Shorter names are too often one letter from another: Milo and Mila, trail and trial."""
_LATIN_ACCENTS = re.compile("(?<=[a-zæø])[\\u0300-\\u036f]+|[\\ufe00-\\ufe0f]")
_SHAPES = {"Mn": "x", "Mc": "x", "Sc": "$"}
"""`re` has no class for the marks of a script, which are part of a word, or for currency signs."""
_WORD = re.compile(
    r"""(?:(?<!\S)[-+](?=\$?\d))? (?:\$\ ?(?=\d))?
    \w+ (?:[.:/@-]\w+)*
    (?:[+\#]+ | (?<=\d)\ ?[$%](?!\ ?\d) | (?<!\w{3})-(?!\S))?""",
    re.VERBOSE,
)

Clue = tuple[str, str]


class Name(NamedTuple):
    """What all the claims together say of one name."""

    key: str
    is_proper: bool = False
    is_capitals: bool = False
    is_person: bool = False
    is_company: bool = False
    roles: frozenset[str] = frozenset()


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """A name without its case, Latin accents, punctuation and leading article.

    Signs that change the meaning stay: €900 is not $900, A- is not A, and C# is not C.
    """
    plain = shape = name.casefold()
    if not plain.isascii():
        bare = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", plain))
        plain = unicodedata.normalize("NFC", bare).replace("−", "-")
        shape = "".join(_SHAPES.get(unicodedata.category(c), c) for c in plain)
    words = [plain[match.start() : match.end()].replace(" ", "") for match in _WORD.finditer(shape)]
    return " ".join(words[1:] if len(words) > 1 and words[0] in _ARTICLES else words) or plain.strip()


def without_currency(key: str) -> str:
    """For looser matches: "not 900" takes back "$900"."""
    return "".join(c for c in key if unicodedata.category(c) != "Sc")


def standard(key: str, vocabulary: Vocabulary) -> str:
    """One spelling for "VS Code" and "vscode", "Acme Ltd" and "Acme", "Ana's mum" and "Ana's mother"."""
    owner, possessive, role = key.rpartition(" s ")
    if possessive:
        return f"{owner} s {vocabulary.synonym(role)}"
    words = vocabulary.unaliased(key).split()
    if len(words) > 1:
        words[0] = _SHORT_TITLES.get(words[0], words[0])
    if len(words) == 2 and words[0] not in ("will", "bill", "rob", "sue"):
        words[0] = vocabulary.given_name(words[0])
    words = words[:-1] if len(words) > 1 and words[-1] in _LEGAL_FORMS else words
    return " ".join(words) if any(c.isdigit() for c in key) else re.sub(r" |-(?=\w)", "", " ".join(words))


def offered(name: Name, vocabulary: Vocabulary) -> set[Clue]:
    clues = {("spelling", standard(name.key, vocabulary))}
    words = _untitled(name.key)
    if not name.is_proper or not all(word.replace("-", "").isalpha() for word in words) or "s" in words:
        return clues
    if name.is_person:
        family = [word for word in words[1:] if word not in _GENERATIONS]
        clues |= {("part", word) for word in (words[0], *family[-1:], " ".join(words)) if word != name.key}
        clues |= {("given", words[0])}
    elif name.is_company and len(words) > 1:
        clues |= {("part", " ".join(words[:size])) for size in (1, 2) if size < len(words)}
    if len(words) >= 3 and not name.is_person:
        clues.add(("initials", "".join(word[0] for word in words if word not in _UNSPOKEN)))
        clues.add(("initials", "".join(word[0] for word in words)))
    return clues | _letters(name)


def sought(name: Name, vocabulary: Vocabulary) -> list[Clue]:
    """The surest first."""
    clues = [("spelling", standard(name.key, vocabulary))]
    words = _untitled(name.key)
    if (name.is_proper or name.is_person or name.is_company) and (
        name.is_company or not vocabulary.type_of(name.key)
    ):
        clues.append(("part", " ".join(words)))
        if len(words) == 1 and not name.is_company and vocabulary.given_name(words[0]) != words[0]:
            clues.append(("given", vocabulary.given_name(words[0])))
    if name.is_capitals and len(name.key) >= 3:
        clues.append(("initials", name.key))
    return [*clues, *_letters(name)]


def choose(name: Name, clue: Clue, candidates: list[Name]) -> str | None:
    """The name that this one stands for. Where it could be either of two, it is neither."""
    if clue[0] in ("spelling", "letters"):
        alike = [
            c.key
            for c in candidates
            if clue[0] == "spelling" or OSA.distance(c.key, name.key, score_cutoff=1) <= 1
        ]
        best = min(alike, key=lambda key: (-len(key), key), default=name.key)
        return best if (-len(best), best) < (-len(name.key), name.key) else None
    others = [c for c in candidates if c.key != name.key]
    if len({tuple(_untitled(c.key)) for c in others}) != 1 or len(_titles(others)) > 1:
        return None
    other = min(others, key=lambda c: (-len(c.key), c.key))
    titles = _titles([name, other])
    is_someone_else = (name.roles and other.roles and name.roles.isdisjoint(other.roles)) or len(titles) > 1
    is_other_kind = (name.is_person and other.is_company) or (name.is_company and other.is_person)
    return None if is_someone_else or is_other_kind else other.key


def _titles(names: list[Name]) -> set[str]:
    return {_SHORT_TITLES.get(word, word) for name in names if (word := name.key.split()[0]) in _TITLES}


def _untitled(key: str) -> list[str]:
    words = key.split() or [key]
    return words[1:] if len(words) > 1 and words[0] in _TITLES else words


def _letters(name: Name) -> set[Clue]:
    """A slip of the fingers doubles, drops a double or swaps letters, and so keeps the set of them."""
    is_long = len(name.key) >= _SHORTEST_MISSPELT and name.key.replace(" ", "").isalpha()
    return (
        {("letters", name.key[0] + "".join(sorted(set(name.key))))}
        if is_long and name.is_proper and not name.is_person
        else set()
    )
