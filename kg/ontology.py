"""What is known about predicates: the core ontology, and the user's additions to it."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .errors import InputError


class Predicate(BaseModel):
    """A relation. With cardinality "one", a new value closes the old one."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(pattern=r"\w")
    synonyms: tuple[str, ...] = ()
    cardinality: Literal["one", "many"] = "many"
    opposites: tuple[str, ...] = ()
    inverse: str | None = None


class Ontology(BaseModel):
    """Predicates and entity types to add to the core ontology."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    predicates: tuple[Predicate, ...] = ()
    types: dict[str, tuple[str, ...]] = {}

    @classmethod
    def load(cls, path: str | Path) -> "Ontology":
        """Read a TOML file of `[[predicates]]` tables and a `[types]` table."""
        try:
            return cls.model_validate(tomllib.loads(Path(path).read_text(encoding="utf-8-sig")))
        except (OSError, UnicodeError, tomllib.TOMLDecodeError, ValidationError) as error:
            raise InputError(f"Cannot read the ontology {str(path)!r}: {error}") from error


def snake_case(phrase: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", phrase.lower()))


@cache
def _core() -> Ontology:
    return Ontology.model_validate(tomllib.loads((files(__package__) / "ontology.toml").read_text("utf-8")))


class Vocabulary:
    """The core ontology under a user's additions, indexed for look-up."""

    def __init__(self, extension: Ontology | None = None) -> None:
        self.extension = extension or Ontology()
        predicates = (*_core().predicates, *self.extension.predicates)
        self._predicates = {snake_case(p.name): p for p in predicates}
        self._names = {snake_case(w): snake_case(p.name) for p in predicates for w in (*p.synonyms, p.name)}

    def canonical(self, predicate: str) -> str:
        name = snake_case(predicate)
        return self._names.get(name, name)

    def holds_one(self, predicate: str) -> bool:
        known = self._predicates.get(predicate)
        return known is not None and known.cardinality == "one"

    def opposites(self, predicate: str) -> tuple[str, ...]:
        known = self._predicates.get(predicate)
        return tuple(map(self.canonical, known.opposites)) if known else ()
