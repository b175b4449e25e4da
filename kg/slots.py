"""The claims of a ledger by slot, with the endings that reach each slot from others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta

from .doubts import doubts_ending, doubts_replacing
from .fold import Assertion, Ending, fold
from .model import RecordedClaim
from .placement import Closing, Cue, Placement, Placer, Slot
from .rivals import Rivals

__all__ = ["Slot", "Slots"]

_LONG_BEFORE = timedelta(days=366)
"""More than the vaguest date can be out by."""


class Slots:
    """`update` says which slots must be folded again, and `steps` gives the fold its input."""

    def __init__(self, placer: Placer) -> None:
        self._placer = placer
        self._rivals = Rivals()
        self._placements: dict[str, Placement] = {}
        self._members: defaultdict[Slot, set[str]] = defaultdict(set)
        self._by_clause: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
        self._members_by_cue: defaultdict[Cue, set[str]] = defaultdict(set)
        self._closings: defaultdict[Cue, set[Closing]] = defaultdict(set)
        self._closing_claims: defaultdict[Closing, set[str]] = defaultdict(set)

    def update(self, removed: Iterable[RecordedClaim], added: Iterable[RecordedClaim]) -> set[Slot]:
        dirty: set[Slot] = set()
        old = [self._placements[record.id] for record in removed]
        for placement in old:
            dirty.update(self._touched_by(placement))
        for placement in old:
            self._index(placement, present=False)
            del self._placements[placement.record.id]
        new = [self._placer.place(record) for record in added]
        for placement in new:
            self._placements[placement.record.id] = placement
            self._index(placement, present=True)
        for placement in new:
            dirty.update(self._touched_by(placement))
        replaced = self._rivals.update(*([p.topic for p in group if p.topic] for group in (old, new)))
        dirty.update(slot for i in replaced if i in self._placements and (slot := self._placements[i].slot))
        riders = [
            p
            for slot in dirty
            for i in self._members.get(slot, ())
            for p in self._clause_of(self._placements[i])
        ]
        return dirty | {p.slot for p in riders if p.slot and p.record.claim.rests_on}

    def steps(self, slot: Slot) -> tuple[list[Assertion], list[Ending]]:
        """What the fold needs for one slot."""
        members = sorted(
            (self._placements[i] for i in self._members.get(slot, ())), key=lambda p: p.record.order
        )
        values = dict(_values(members))
        closed: defaultdict[str, set[str]] = defaultdict(set)
        for closer, value in self._closers(members, values):
            if self._placements[closer].slot != slot:
                closed[closer].add(value)
        endings = [Ending(self._placements[i].record, reached.__contains__) for i, reached in closed.items()]
        assertions = [Assertion(member.record, values[member.record.id]) for member in members]
        return list(_with_old_news_past(assertions)), endings

    def _closers(self, members: list[Placement], values: dict[str, str]) -> Iterator[tuple[str, str]]:
        """The id of each claim that reaches a member, with that member's value.

        Claims that close alike are taken together, or a slot that often changes would take quadratic time.
        """
        reached: defaultdict[tuple[Closing, str], list[Placement]] = defaultdict(list)
        for member in members:
            value = values[member.record.id]
            for closing in {closing for cue in member.cues() for closing in self._closings.get(cue, ())}:
                if closing.reaches(member):
                    reached[closing, value].append(member)
            for claim_id in (*self._replacers(member), *self._closers_of_base(member)):
                yield claim_id, value
        for (closing, value), group in reached.items():
            for claim_id in self._closing_claims[closing]:
                closer = self._placements[claim_id].record
                if not all(_spares(closer, closing, member) for member in group):
                    yield claim_id, value

    def _replacers(self, member: Placement) -> Iterator[str]:
        for claim_id in self._rivals.replacers(member.record.id):
            later = self._placements[claim_id].topic
            if not (later and member.topic and doubts_replacing(later, member.topic)):
                yield claim_id

    def _closers_of_base(self, rider: Placement) -> Iterator[str]:
        """ "Has lived in Cork for a year" ends when "lives in Cork" does."""
        rests_on = rider.record.claim.rests_on
        for base in self._clause_of(rider) if rests_on else ():
            if (
                base.slot
                and base.record.claim.predicate == rests_on
                and not base.record.claim.rests_on
                and base.slot != rider.slot
            ) and not any(self._placements[i].record.claim.rests_on for i in self._members[base.slot]):
                intervals = fold(*self.steps(base.slot))
                yield from (i.closer.id for i in intervals if i.closer and base.record in i.records)

    def _clause_of(self, placement: Placement) -> list[Placement]:
        return [
            self._placements[i]
            for i in self._by_clause[placement.record.message.id, placement.record.claim.start]
        ]

    def _index(self, placement: Placement, *, present: bool) -> None:
        change = set.add if present else set.discard
        record = placement.record
        change(self._by_clause[record.message.id, record.claim.start], record.id)
        if placement.slot:
            change(self._members[placement.slot], record.id)
        for cue in placement.cues():
            change(self._members_by_cue[cue], record.id)
        for closing in placement.closings:
            change(self._closing_claims[closing], record.id)
            for cue in closing.cues() if present or not self._closing_claims[closing] else ():
                change(self._closings[cue], closing)

    def _touched_by(self, placement: Placement) -> Iterator[Slot]:
        if placement.slot:
            yield placement.slot
        for closing in placement.closings:
            for claim_id in {i for cue in closing.cues() for i in self._members_by_cue.get(cue, ())}:
                member = self._placements[claim_id]
                if member.slot and closing.reaches(member):
                    yield member.slot


def _spares(closer: RecordedClaim, closing: Closing, placed: Placement) -> bool:
    """A message does not close its own plan, nor what it states beside the closer."""
    member = placed.record
    if closer.message.id != member.message.id:
        return doubts_ending(closer, closing, placed)
    is_beside = closing.reach == "narrower" or closer.claim.start == member.claim.start
    return member.claim.kind == "plan" or (closer.claim.stance in ("assert", "correct") and is_beside)


def _with_old_news_past(assertions: list[Assertion]) -> Iterator[Assertion]:
    """Said after "I live in Oslo", "I moved to Rome in 2009" tells of a time before Oslo."""
    for before, step in zip([None, *assertions], assertions, strict=False):
        claim = step.record.claim
        is_rival = before is not None and before.value != step.value and not before.record.is_over
        if before and is_rival and claim.changed and claim.stance == "assert" and claim.valid_from:
            held = min(before.record.claim.valid_from or before.record.message.at, before.record.message.at)
            if held - claim.valid_from > _LONG_BEFORE:
                step = replace(step, record=replace(step.record, claim=replace(claim, past=True)))
        yield step


def _values(members: list[Placement]) -> Iterator[tuple[str, str]]:
    """The value of each claim. Said after "ICU nurse", "nurse" is the same job and not a new one."""
    last: Placement | None = None
    for member in members:
        claim = member.record.claim
        is_description = claim.object_type == "occupation" and not claim.changed and claim.stance == "assert"
        if not (last and is_description and (member.words < last.words or last.words < member.words)):
            last = member
        yield member.record.id, last.value
