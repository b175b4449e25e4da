"""What is known about predicates and types: the core ontology, and the user's additions to it."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from .errors import InputError


def split_list(text: str) -> tuple[str, ...]:
    """The items of a comma-separated list, which may run over several lines."""
    return tuple(" ".join(item.split()) for item in text.split(",") if item.strip())


Phrases = Annotated[tuple[str, ...], BeforeValidator(lambda v: split_list(v) if isinstance(v, str) else v)]


class Predicate(BaseModel):
    """A relation. With cardinality "one", a new value closes the old one."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(pattern=r"[^\W_]")
    synonyms: Phrases = ()
    cardinality: Literal["one", "many"] = "many"
    opposites: Phrases = ()
    inverse: str | None = None
    """The same relation read from its object: "Acme employs Ana" is stored as "Ana works_at Acme"."""
    lasting: bool = False
    """It outlives giving the thing up: who quits coffee may still like it."""


class Ontology(BaseModel):
    """Predicates, entity types and other names to add to the core ontology."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    predicates: tuple[Predicate, ...] = ()
    types: dict[str, Phrases] = {}
    """The members of each type. A member may be a type itself."""
    aliases: dict[str, Phrases] = {}
    """Other spellings of a name. Entities that differ only by these are one."""
    synonyms: dict[str, Phrases] = {}
    """Words that may stand for one another when a topic is named again."""
    nicknames: dict[str, Phrases] = {}

    @classmethod
    def load(cls, path: str | Path) -> "Ontology":
        """Read a TOML file of `[[predicates]]` tables, and a table for each other field."""
        try:
            return cls.model_validate(tomllib.loads(Path(path).read_text(encoding="utf-8-sig")))
        except (OSError, UnicodeError, tomllib.TOMLDecodeError, ValidationError) as error:
            raise InputError(f"Cannot read the ontology {str(path)!r}: {error}") from error


def snake_case(phrase: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", phrase.lower()))


def singulars(phrase: str) -> tuple[str, ...]:
    """A phrase, then what it might be in the singular. Only a word list can say which is right."""
    if not phrase.endswith("s") or phrase.endswith("ss") or len(phrase) < 4:
        return (phrase,)
    if phrase.endswith("ies"):
        return phrase, phrase[:-1], phrase[:-3] + "y"
    return (phrase, phrase[:-1], phrase[:-2]) if phrase.endswith("es") else (phrase, phrase[:-1])


@cache
def _core() -> Ontology:
    texts = [(files(__package__) / name).read_text("utf-8") for name in ("ontology.toml", "types.toml")]
    return Ontology.model_validate(tomllib.loads("\n".join(texts)))


def _index(table: dict[str, tuple[str, ...]]) -> dict[str, str]:
    """From each member to the first heading that lists it."""
    return {member.lower(): head.lower() for head in reversed(table) for member in table[head]}


@cache
def _core_index(field: str) -> dict[str, str]:
    return _index(getattr(_core(), field))


class Vocabulary:
    """The core ontology under a user's additions, indexed for look-up."""

    def __init__(self, extension: Ontology | None = None) -> None:
        self.extension = extension or Ontology()
        predicates = (*_core().predicates, *self.extension.predicates)
        self._predicates = {snake_case(p.name): p for p in predicates}
        self._names = {snake_case(w): snake_case(p.name) for p in predicates for w in (*p.synonyms, p.name)}
        self._inverses = {
            snake_case(p.inverse): name
            for name, p in self._predicates.items()
            if p.inverse and snake_case(p.inverse) not in self._predicates
        }
        self._opposites: dict[str, tuple[str, ...]] = {}
        for name, predicate in self._predicates.items():
            for other in map(self.canonical, predicate.opposites):
                for one, two in ((name, other), (other, name)):
                    self._opposites[one] = tuple(sorted({*self._opposites.get(one, ()), two}))
        self._types, self._aliases, self._synonyms, self._nicknames = map(
            self._merged, ("types", "aliases", "synonyms", "nicknames")
        )
        self._type_names = {name.lower() for name in (*_core().types, *self.extension.types)}

    def _merged(self, field: str) -> dict[str, str]:
        own = getattr(self.extension, field)
        return _core_index(field) | _index(own) if own else _core_index(field)

    def canonical(self, predicate: str) -> str:
        name = snake_case(predicate)
        return self._names.get(name, name)

    def predicates(self) -> list[str]:
        return list(self._predicates)

    def knows(self, predicate: str) -> bool:
        return self.canonical(predicate) in self._predicates

    def holds_one(self, predicate: str) -> bool:
        known = self._predicates.get(predicate)
        return known is not None and known.cardinality == "one"

    def is_lasting(self, predicate: str) -> bool:
        known = self._predicates.get(predicate)
        return known is not None and known.lasting

    def opposites(self, predicate: str) -> tuple[str, ...]:
        return self._opposites.get(predicate, ())

    def inverse_of(self, predicate: str) -> str | None:
        """The stored predicate, if this one is its inverse: "works_at" for "employs"."""
        return self._inverses.get(snake_case(predicate))

    def synonym(self, word: str) -> str:
        """The word that stands for this one: "mother" for "mum"."""
        known = (self._synonyms[form] for form in singulars(word) if form in self._synonyms)
        return next(known, None) or self._aliases.get(word, word)

    def unaliased(self, name: str) -> str:
        """A lower-case name in its standard spelling: "kubernetes cluster" for "k8s cluster"."""
        return self._aliases.get(name) or " ".join(self._aliases.get(word, word) for word in name.split())

    def given_name(self, nickname: str) -> str:
        return self._nicknames.get(nickname, nickname)

    def type_of(self, name: str) -> str:
        """The nearest type of a thing, or "": "instrument" for "my old violin"."""
        return next(iter(self.types_of(name)), "")

    def types_of(self, name: str) -> tuple[str, ...]:
        """Every type of a thing, nearest first: dog, pet and animal for "a rescue greyhound"."""
        term = self._known_term(name)
        chain = [term] if term in self._type_names else []
        while (term := self._types.get(term, "")) and term not in chain:
            chain.append(term)
        return tuple(chain)

    def _known_term(self, name: str) -> str:
        """The whole name, or else its last words ("road bike"), or else its make ("Kia Niro")."""
        words = _PREPOSITION.split(name)[0].split()[-6:]
        lower = [word.lower() for word in words]
        endings = [name.lower(), *(" ".join(lower[start:]) for start in range(len(lower)))]
        for ending in endings:
            for form in singulars(ending):
                if form in self._types or form in self._type_names:
                    return form
        for start in range(len(lower) - 1):
            for end in range(len(lower) - 1, start, -1):
                make = " ".join(lower[start:end])
                is_model = name.islower() or not any(word.islower() for word in words[end:])
                if is_model and len(lower) - end <= 2 and self._is_make(make, name.islower()):
                    return make
        return ""

    def _is_make(self, term: str, in_lower_case: bool) -> bool:
        kind = self._types.get(term, "")
        family = self._types.get(kind, "")
        if term in self._type_names:
            return False
        return kind in ("car", "phone") if in_lower_case else family in ("vehicle", "device", "tool")


_PREPOSITION = re.compile(r" (?:of|for|in|at|on|with|from|to|by|about|near|called|named) ")
