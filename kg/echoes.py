"""Claims that leave their predicate to an earlier one.

"I went back to Acme" and "I said Corolla but it's a Camry" make sense only beside what was said before,
perhaps in another conversation. Each takes the predicate of the latest earlier claim about that thing.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from .entities import Entities
from .model import Claim, RecordedClaim
from .names import name_key

RESUMED = "is_back_with"
MEANT = "meant"
"""The predicates that such claims keep if nothing earlier fits."""


def _is_echo(claim: Claim) -> bool:
    return claim.predicate == RESUMED or (claim.predicate == MEANT and bool(claim.replaces))


def _named(claim: Claim) -> str:
    """The thing that an echo points back at, or that any other claim can be found by."""
    return claim.replaces if claim.predicate == MEANT else claim.object


def _words(claim: Claim) -> list[str]:
    return name_key(_named(claim)).split()


class Echoes:
    def __init__(self) -> None:
        self._sources: defaultdict[str, dict[str, RecordedClaim]] = defaultdict(dict)
        self._echoes: defaultdict[str, dict[str, RecordedClaim]] = defaultdict(dict)

    def update(self, removed: Iterable[RecordedClaim], added: Iterable[RecordedClaim]) -> list[RecordedClaim]:
        """Returns the echoes that may now read differently."""
        words = set()
        for records, is_present in ((removed, False), (added, True)):
            for record in records:
                claim = record.claim
                if not _is_echo(claim) and (claim.kind != "state" or claim.stance in ("end", "deny")):
                    continue
                for word in _words(claim):
                    index = (self._echoes if _is_echo(claim) else self._sources)[word]
                    words.add(word)
                    if is_present:
                        index[record.id] = record
                    else:
                        index.pop(record.id, None)
        return [echo for word in words for echo in self._echoes.get(word, {}).values()]

    def completed(self, record: RecordedClaim, entities: Entities) -> RecordedClaim:
        """The record, with what an earlier claim lends it if it is an echo."""
        claim, words = record.claim, _words(record.claim)
        if not (_is_echo(claim) and words):
            return record
        subject = entities.resolve(claim.subject).id
        fitting = [
            source
            for source in self._sources.get(words[0], {}).values()
            if source.order < record.order
            and set(words) <= set(_words(source.claim))
            and not source.claim.rests_on
            and (claim.predicate == MEANT or entities.resolve(source.claim.subject).id == subject)
        ]
        if not fitting:
            return record
        # A liking outlives a break, so it is not what anyone goes back to.
        source = max(
            fitting, key=lambda r: (claim.predicate == MEANT or r.claim.predicate != "likes", r.order)
        ).claim
        lent = replace(
            claim,
            predicate=source.predicate,
            exclusive=source.exclusive,
            about=source.about,
            measure=source.measure,
            topic=source.topic,
            object_type=source.object_type,
        )
        if claim.predicate == MEANT:
            return replace(
                record, claim=replace(lent, subject=source.subject, subject_type=source.subject_type)
            )
        return replace(record, claim=replace(lent, object=source.object, value=source.value))
