"""Which claims compete (rule 1), and which slots an ending, denial or opposite reaches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import Stemmer

from .entities import Entities, name_key
from .fold import Assertion, Ending
from .model import RecordedClaim
from .ontology import Vocabulary


class Slot(NamedTuple):
    subject: str
    predicate: str
    """Opposites share the name of the first of them."""
    about: str
    value: str | None
    """Each value of a many-valued predicate has a slot of its own. None in a one-valued slot."""
    negated: bool
    is_event: bool


class _Cue(NamedTuple):
    """What a closing and the slots that it may reach have in common, so that each finds the other."""

    subject: str
    predicate: str
    negated: bool
    word: str


@dataclass(frozen=True, slots=True)
class _Closing:
    """What a claim closes. An empty predicate, topic or set of words stands for any."""

    subject: str
    predicate: str
    about: str
    words: frozenset[str]
    negated: bool = False

    def cues(self) -> list[_Cue]:
        return [_Cue(self.subject, self.predicate, self.negated, word) for word in self.words or [""]]

    def matches(self, value: str) -> bool:
        predicate, _, phrase = value.partition(" ")
        words = set(phrase.split())
        is_same_thing = self.words <= words or bool(words and words <= self.words)
        return self.predicate in ("", predicate) and is_same_thing


@dataclass(frozen=True, slots=True)
class _Placement:
    record: RecordedClaim
    slot: Slot | None
    value: str
    """The predicate, a space, and the stems of the object."""
    closings: tuple[_Closing, ...]

    def cues(self) -> list[_Cue]:
        if self.slot is None or self.slot.is_event:
            return []
        predicate, *words = self.value.split()
        subject, negated = self.slot.subject, self.slot.negated
        return [
            _Cue(subject, p, negated, word) for p in (predicate, "") for word in ("", *words) if p or word
        ]


class Slots:
    """The claims of a ledger by slot. `update` says which slots must be folded again."""

    def __init__(self, vocabulary: Vocabulary, entities: Entities) -> None:
        self._vocabulary, self._entities = vocabulary, entities
        self._stemmer = Stemmer.Stemmer("english")
        self._placements: dict[str, _Placement] = {}
        self._members: defaultdict[Slot, set[str]] = defaultdict(set)
        self._members_by_cue: defaultdict[_Cue, set[str]] = defaultdict(set)
        self._closers_by_cue: defaultdict[_Cue, set[tuple[str, _Closing]]] = defaultdict(set)

    def update(self, removed: Iterable[RecordedClaim], added: Iterable[RecordedClaim]) -> set[Slot]:
        dirty: set[Slot] = set()
        for record in removed:
            placement = self._placements[record.id]
            dirty.update(self._touched_by(placement))
            self._index(placement, present=False)
            del self._placements[record.id]
        for record in added:
            placement = self._placements[record.id] = self._place(record)
            self._index(placement, present=True)
            dirty.update(self._touched_by(placement))
        return dirty

    def steps(self, slot: Slot) -> tuple[list[Assertion], list[Ending]]:
        """What the fold needs for one slot."""
        members = [self._placements[claim_id] for claim_id in self._members.get(slot, ())]
        cues = {cue for member in members for cue in member.cues()}
        closers = {closer for cue in cues for closer in self._closers_by_cue.get(cue, ())}
        endings = [
            Ending(self._placements[claim_id].record, closing.matches)
            for claim_id, closing in closers
            if closing.about in ("", slot.about) and self._placements[claim_id].slot != slot
        ]
        return [Assertion(member.record, member.value) for member in members], endings

    def _index(self, placement: _Placement, *, present: bool) -> None:
        change = set.add if present else set.discard
        claim_id = placement.record.id
        if placement.slot:
            change(self._members[placement.slot], claim_id)
        for cue in placement.cues():
            change(self._members_by_cue[cue], claim_id)
        for closing in placement.closings:
            for cue in closing.cues():
                change(self._closers_by_cue[cue], (claim_id, closing))

    def _touched_by(self, placement: _Placement) -> Iterator[Slot]:
        if placement.slot:
            yield placement.slot
        for closing in placement.closings:
            for cue in closing.cues():
                for claim_id in self._members_by_cue.get(cue, ()):
                    member = self._placements[claim_id]
                    if member.slot and closing.matches(member.value):
                        yield member.slot

    def _stems(self, phrase: str) -> str:
        return " ".join(self._stemmer.stemWords(self._entities.resolve(phrase).key.split()))

    def _place(self, record: RecordedClaim) -> _Placement:
        claim = record.claim
        subject = self._entities.resolve(claim.subject).key
        predicate = self._vocabulary.canonical(claim.predicate)
        opposites = self._vocabulary.opposites(predicate)
        about = " ".join(sorted(self._stemmer.stemWords(name_key(claim.about).split())))
        stems = self._stems(claim.value or claim.object)
        words = frozenset(stems.split())
        closings = []
        if claim.replaces:
            closings.append(_Closing(subject, predicate, "", frozenset(self._stems(claim.replaces).split())))
        if claim.stance in ("end", "deny"):
            closings.append(_Closing(subject, predicate, about, words))
        elif claim.kind != "event" and not record.is_over:
            closings.append(_Closing(subject, predicate, about, words, negated=True))
            closings += [_Closing(subject, opposite, about, words) for opposite in opposites]
        slot = None
        if claim.stance != "end":
            negated, is_event = claim.stance == "deny", claim.kind == "event"
            holds_one = (claim.exclusive or self._vocabulary.holds_one(predicate)) and not (
                negated or is_event
            )
            family = predicate if negated or is_event or holds_one else min((predicate, *opposites))
            slot = Slot(subject, family, about, None if holds_one else stems, negated, is_event)
        return _Placement(record, slot, f"{predicate} {stems}", tuple(closings))
