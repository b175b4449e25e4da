"""The public types that reads return."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from .model import Kind, Precision, Scope

HitKind = Literal["fact", "message", "document"]


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)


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
