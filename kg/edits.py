"""The user's edits, and how they change the claims of a message before the fold sees them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from .entities import name_key
from .model import Claim, RecordedClaim, digest

Action = Literal["correct", "retract", "restore"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Anchor:
    """Points at a claim by its message and span, so that an edit survives re-extraction (rule 8)."""

    message_id: str
    start: int
    end: int
    words: tuple[str, ...]
    """Digests of the object's words. They tell apart claims that share a span: "tea and coffee"."""
    predicate: str
    """A digest too."""

    @classmethod
    def of(cls, record: RecordedClaim) -> "Anchor":
        """The anchor of a claim as it was extracted, before any edit."""
        claim = record.claim
        return cls(
            message_id=record.message.id,
            start=claim.start,
            end=claim.end,
            words=_words(claim),
            predicate=digest(claim.predicate, size=2),
        )

    def find(self, claims: Sequence[Claim]) -> int | None:
        """The index of the claim that says this best, if any does."""
        likeness = {}
        for index, claim in enumerate(claims):
            overlap = min(claim.end, self.end) - max(claim.start, self.start)
            words, wanted = set(_words(claim)), set(self.words)
            is_same_predicate = digest(claim.predicate, size=2) == self.predicate
            shared = len(words & wanted) / len(words | wanted) if words or wanted else is_same_predicate
            if overlap > 0 and shared:
                likeness[index] = (shared, is_same_predicate, overlap, claim.start - claim.end)
        return max(likeness, key=likeness.__getitem__, default=None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Edit:
    action: Action
    anchors: tuple[Anchor, ...]
    object: str = ""
    """The right value, in a correction."""
    spared_from: str | None = None
    """In a restore that reopens a fact, the message whose closure is cancelled."""
    clears_end: bool = False
    """In a restore, drop the end that the fact's own claims gave it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Merge:
    """The user's word that `name` means `into`. A name merged into itself is split from all others."""

    name: str
    into: str


def apply_edits(records: Sequence[RecordedClaim], edits: Iterable[Edit]) -> list[RecordedClaim]:
    """The claims of one message after the edits that point at it, oldest edit first."""
    extracted = [record.claim for record in records]
    edited, retracted = list(records), set()
    for edit in edits:
        for anchor in edit.anchors:
            if not records or anchor.message_id != records[0].message.id:
                continue
            index = anchor.find(extracted)
            if index is None:
                continue
            if edit.action == "retract":
                retracted.add(index)
            else:
                edited[index] = _edited(edited[index], edit)
            if edit.action == "restore":
                retracted.discard(index)
    return [record for index, record in enumerate(edited) if index not in retracted]


def _edited(record: RecordedClaim, edit: Edit) -> RecordedClaim:
    claim = record.claim
    if edit.action == "correct":
        claim = replace(claim, object=edit.object, value="", object_type="", amount=None, unit=None)
        return replace(record, claim=replace(claim, confidence=1.0))
    if edit.clears_end:
        message = replace(record.message, expires_at=None)
        record = replace(record, claim=replace(claim, past=False, valid_to=None), message=message)
    if edit.spared_from:
        record = replace(record, spared_from=record.spared_from | {edit.spared_from})
    return record


def _words(claim: Claim) -> tuple[str, ...]:
    return tuple(digest(word, size=2) for word in name_key(claim.object).split())
