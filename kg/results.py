"""The public types that reads return."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from .model import Kind, Precision, Role, Scope

HitKind = Literal["fact", "message", "document"]


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Evidence(Result):
    """The words of a message that a fact came from: `text` is `message[start:end]`."""

    message_id: str
    start: int
    end: int
    text: str
    at: datetime


class Fact(Result):
    """An edge of the graph, which holds for `[valid_from, valid_to)`. `None` is unknown or open."""

    id: str
    subject: str
    predicate: str
    object: str
    negated: bool
    kind: Kind
    scope: Scope
    valid_from: datetime | None
    valid_to: datetime | None
    precision: Precision | None
    amount: float | None
    unit: str | None
    recorded_at: datetime
    superseded_by: str | None
    confidence: float
    evidence: list[Evidence]

    def __str__(self) -> str:
        return f"{self.subject} {self.predicate} {self.object}".strip()


class Entity(Result):
    """A node of the graph, with the other names that were resolved to it."""

    id: str
    name: str
    kind: str | None
    aliases: list[str]


class Hit(Result):
    """One search result. `why` gives each signal's share of `score`."""

    kind: HitKind
    id: str
    text: str
    score: float
    at: datetime | None = None
    session_id: str | None = None
    speaker: str | None = None
    document_id: str | None = None
    source: str | None = None
    """Where a passage stands: the document's title, then its headings and its page or line."""
    stale: bool = False
    why: dict[str, float] = {}


class Context(Result):
    """Text for a prompt, its size, and the hits that went into it."""

    text: str
    tokens: int
    hits: list[Hit]

    def __str__(self) -> str:
        return self.text


class Events(list[Fact]):
    """Distinct events in time order. Its length is their count."""

    @property
    def totals(self) -> dict[str, float]:
        """The sum of the amounts in each unit. Amounts with no unit are under ""."""
        totals: dict[str, float] = {}
        for event in self:
            if event.amount is not None:
                totals[event.unit or ""] = totals.get(event.unit or "", 0.0) + event.amount
        return totals


class Topic(Result):
    name: str
    facts: list[Fact]


class Change(Result):
    """A fact that stopped holding, and the one that took its place if any did."""

    at: datetime
    old: Fact
    new: Fact | None


class Profile(Result):
    """Who a user is now. `text` says the same, for a prompt."""

    topics: list[Topic]
    changes: list[Change]
    text: str


class AddResult(Result):
    message_ids: list[str]
    """One for each message given, in order."""
    opened: list[Fact] = []
    closed: list[Fact] = []
    skipped: list[str] = []
    """The messages that were there already, or had been erased."""
    unread: list[str] = []
    """The messages on which the extractor failed. They are stored and searchable; `reextract` tries again."""


class StoredMessage(Result):
    id: str
    role: Role
    name: str | None
    text: str
    at: datetime
    session_id: str | None
    scope: Scope
    expires_at: datetime | None
    data: Any = None
    """The JSON value that was added with it."""


class AddedDocuments(Result):
    document_ids: list[str]
    unchanged: list[str]


class StoredDocument(Result):
    id: str
    title: str
    source: str | None
    chunks: int
    shared: bool


class Reextracted(Result):
    messages: int
    changed: int
    unread: list[str]


class Edited(Result):
    action: Literal["correct", "retract", "restore"]
    object: str | None
    at: datetime


class Explanation(Result):
    """Why a fact is as it is. The words that it came from are `fact.evidence`."""

    fact: Fact
    retracted: bool
    closed_by: Evidence | None
    closure_recorded_at: datetime | None
    successor: Fact | None
    edits: list[Edited]


class Erased(Result):
    message_ids: list[str] = []
    redacted: list[str] = []
    """The messages that are kept with some of their words hidden."""
    document_ids: list[str] = []


class Checkpoint(Result):
    id: str
    label: str | None
    state: Any
    at: datetime
    user_id: str | None
    agent_id: str | None


class AuditEntry(Result):
    at: datetime
    action: str
    detail: str


class Stats(Result):
    users: int
    agents: int
    messages: int
    facts: int
    current_facts: int
    events: int
    documents: int
    checkpoints: int
    branches: int


class CheckReport(Result):
    spaces: int
    problems: list[str]

    @property
    def ok(self) -> bool:
        return not self.problems
