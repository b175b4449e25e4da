"""A fact as the engine holds it."""

from dataclasses import dataclass
from datetime import datetime
from math import prod

from .entities import Node
from .model import Claim, Kind, Precision, RecordedClaim, Scope
from .results import Evidence, Fact
from .slots import Slot


@dataclass(frozen=True, slots=True, kw_only=True)
class Edge:
    id: str
    slot: Slot
    source: Node
    predicate: str
    target: Node
    valid_from: datetime | None
    valid_to: datetime | None
    precision: Precision | None
    recorded_at: datetime
    claims: tuple[RecordedClaim, ...]
    """Its evidence. The first gives the fact its words."""
    closer: RecordedClaim | None
    superseded_by: str | None = None

    @property
    def claim(self) -> Claim:
        return self.claims[0].claim

    @property
    def subject(self) -> str:
        return self.source.name

    @property
    def object(self) -> str:
        return self.target.name

    @property
    def subject_id(self) -> str:
        return self.source.id

    @property
    def object_id(self) -> str:
        return self.target.id

    @property
    def kind(self) -> Kind:
        return self.claim.kind

    @property
    def negated(self) -> bool:
        return self.slot.negated

    @property
    def scope(self) -> Scope:
        return self.claims[0].message.scope

    @property
    def confidence(self) -> float:
        """Each piece of evidence takes away some of the doubt that the others leave."""
        return round(1 - prod(1 - record.claim.confidence for record in self.claims), 3)

    @property
    def order(self) -> tuple[bool, datetime, tuple[datetime, str, int, int, str]]:
        """Time order, with unknown starts first."""
        first = self.claims[0]
        return self.valid_from is not None, self.valid_from or first.message.at, first.order

    def holds_at(self, time: datetime) -> bool:
        has_begun = self.valid_from is None or self.valid_from <= time
        return has_begun and (self.valid_to is None or time < self.valid_to)

    def fact(self) -> Fact:
        measured = next((r.claim for r in self.claims if r.claim.amount is not None), self.claim)
        return Fact(
            id=self.id,
            subject=self.subject,
            predicate=self.predicate,
            object=self.object,
            negated=self.negated,
            kind=self.kind,
            scope=self.scope,
            valid_from=self.valid_from,
            valid_to=self.valid_to,
            precision=self.precision,
            amount=measured.amount,
            unit=measured.unit,
            recorded_at=self.recorded_at,
            superseded_by=self.superseded_by,
            confidence=self.confidence,
            evidence=[evidence_of(record) for record in sorted(self.claims, key=lambda r: r.order)],
        )


def evidence_of(record: RecordedClaim) -> Evidence:
    message, start, end = record.message, record.claim.start, record.claim.end
    return Evidence(message_id=message.id, start=start, end=end, text=message.text[start:end], at=message.at)
