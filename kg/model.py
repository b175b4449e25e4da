"""What the journal holds: messages, claims, edits and documents.

These records are stored as JSON without the fields that have their default, so a field's name and
default are part of the store format.
"""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Role = Literal["user", "assistant", "system", "tool", "statement"]
Scope = Literal["task", "session", "user", "agent"]
Kind = Literal["state", "event", "plan", "instruction"]
Stance = Literal["assert", "deny", "end", "correct"]
Precision = Literal["time", "day", "week", "month", "season", "year"]

USER = "user"
REDACTED = "█"
"""Stands for each erased character, so that the spans of other claims stay valid."""
CONTEXT_TURNS = 4
"""How many earlier turns a message may borrow from, and so how many are read again after erasure."""


def digest(*parts: object, size: int = 8) -> str:
    """A stable id for some values, as `2 * size` hexadecimal digits."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=size).hexdigest()


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """One turn, word for word. The role "statement" marks the record of a `remember` call."""

    id: str
    role: Role = "user"
    text: str
    at: datetime
    """Aware, with the speaker's own offset."""
    name: str | None = None
    session_id: str | None = None
    scope: Scope = "user"
    scope_id: str | None = None
    """The task or session that a message of that scope belongs to."""
    expires_at: datetime | None = None
    data: str | None = None
    """The caller's own JSON. It is handed back as given, and neither searched nor read for facts."""

    @property
    def speaker(self) -> str:
        return self.name or self.role


@dataclass(frozen=True, slots=True)
class Turn:
    """A message with up to `CONTEXT_TURNS` messages that precede it in its conversation, oldest first."""

    message: Message
    previous: tuple[Message, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """What one message says. Subject, predicate and object read as a short statement."""

    subject: str
    predicate: str
    """In snake_case and never negated. In an ending, "" stands for any predicate."""
    object: str
    """In an ending, "" stands for every value of the predicate."""
    start: int
    end: int
    """With `start`, the characters of the message that say it."""
    kind: Kind = "state"
    stance: Stance = "assert"
    """"end" only closes; "deny" also opens a negated fact; "correct" says the old value never held."""
    past: bool = False
    """A state that is already over when it is told: "I used to live in Ghent"."""
    exclusive: bool = False
    """The slot holds one value at a time, even if the ontology does not know the predicate."""
    about: str = ""
    """What sets this slot apart from others of the predicate: "Korean restaurant" for a count of them."""
    value: str = ""
    """What to compare when the object says more than the value: "4" for "four Korean restaurants"."""
    replaces: str = ""
    """An old value that the message names: "Vim" in "I switched from Vim to Helix"."""
    measure: str = ""
    """The kind of `value`, such as "money", "date", "count" or "choice". A later claim of the same measure
    and topic closes this one, whatever words it uses."""
    topic: str = ""
    """What the value is of, with the main noun last: "5K record"."""
    context: str = ""
    """Other words of the clause, which can tell two topics apart or show that they are one."""
    activity: str = ""
    """What is done with the topic: books that are owned and books that are read are counted apart."""
    changed: bool = False
    """The message presents the value as a change: "now", "switched to", "pushed back"."""
    rests_on: str = ""
    """The predicate of another claim of the same clause, whose end is this one's too."""
    valid_from: datetime | None = None
    """The stated start of a state, or when an event happened."""
    valid_to: datetime | None = None
    """The stated end of a state, the time of an ending, or when a plan lapses."""
    precision: Precision | None = None
    amount: float | None = None
    unit: str | None = None
    passing: bool = False
    """A state that tends to go by itself, such as a cold. It fades in ranking, and is never closed for it."""
    subject_type: str = ""
    object_type: str = ""
    confidence: float = 1.0


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordedClaim:
    """A claim with its place in the journal, after the user's edits. The fold reads these."""

    id: str
    claim: Claim
    message: Message
    position: int
    """Where the message stands in the journal."""
    recorded_at: datetime
    spared_from: frozenset[str] = frozenset()
    """Messages that may not close this claim's fact, because the user restored it."""

    @property
    def is_over(self) -> bool:
        """Whether it tells of a state that had ended by the time it was said."""
        return self.claim.past or (self.claim.valid_to is not None and self.claim.valid_to <= self.message.at)

    @property
    def order(self) -> tuple[datetime, str, int, int, str]:
        """When it was said. Arrival counts only between the turns of one conversation (rule 7)."""
        return self.message.at, self.message.session_id or "", self.position, self.claim.start, self.id


@dataclass(frozen=True, slots=True, kw_only=True)
class Chunk:
    """A passage of a document, with the place to cite."""

    text: str
    headings: tuple[str, ...] = ()
    page: int | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    id: str
    title: str = ""
    source: str | None = None
    """The file that it was read from."""
    chunks: tuple[Chunk, ...]
