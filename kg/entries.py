"""The kinds of journal entry, and their stored form."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from .edits import Edit, Merge
from .errors import StoreError
from .journal import Row
from .model import Claim, Document, Message
from .ontology import Ontology

MAIN = ""
"""The id of the main branch."""

SpaceKind = Literal["user", "agent", "shared"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Owner:
    """Whose space this is, and which embedder made its vectors."""

    kind: SpaceKind
    id: str
    embedder: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """What was derived from a message. Its vectors are the entry's blob. The latest reading counts."""

    message: int
    """The position of the message's entry."""
    previous: tuple[int, ...] = ()
    """The positions of the turns that it could borrow from."""
    claims: tuple[Claim, ...] = ()
    extractor: str | None = None
    """None if the extractor failed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Mark:
    """A checkpoint. Its position is the entry's own."""

    id: str
    label: str | None = None
    state: str = "null"
    """The agent's own state, as JSON."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Rollback:
    """From here on, the branch continues from an earlier position."""

    branch: str
    position: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Fork:
    """The first entry of a branch, which continues from a position on another."""

    name: str
    branch: str
    position: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Rewrite:
    """Tells other processes which entries were erased or changed in place. It holds no content."""

    positions: tuple[int, ...]
    action: str = ""
    """The method that did it, for the audit trail."""
    tombstones: tuple[str, ...] = ()
    """Digests of erased messages, which `add` then skips."""


Body = Owner | Ontology | Message | Reading | Document | Edit | Merge | Mark | Rollback | Fork | Rewrite

KINDS: dict[str, type[Body]] = {
    "owner": Owner,
    "ontology": Ontology,
    "message": Message,
    "reading": Reading,
    "document": Document,
    "edit": Edit,
    "merge": Merge,
    "checkpoint": Mark,
    "rollback": Rollback,
    "fork": Fork,
    "rewrite": Rewrite,
}
_NAMES = {kind: name for name, kind in KINDS.items()}


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(KINDS[name])


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    position: int
    branch: str
    recorded_at: datetime
    body: Body
    blob: bytes = b""

    def row(self) -> Row:
        name = _NAMES[type(self.body)]
        body = _adapter(name).dump_json(self.body, exclude_defaults=True).decode()
        recorded_at = self.recorded_at.isoformat(timespec="microseconds")
        return Row.sealed(self.position, self.branch, name, recorded_at, body, self.blob)

    @classmethod
    def of(cls, row: Row) -> "Entry":
        try:
            if not row.is_intact():
                raise ValueError("wrong checksum")
            body = _adapter(row.kind).validate_json(row.body)
            return cls(row.position, row.branch, datetime.fromisoformat(row.recorded_at), body, row.blob)
        except (KeyError, ValidationError, ValueError, TypeError) as error:
            raise StoreError(
                f"Journal entry {row.position} ({row.kind}) is damaged. Restore the store from a backup."
            ) from error
