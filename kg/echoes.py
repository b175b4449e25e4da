"""Claims that leave their predicate to an earlier one.

"I went back to Acme", "I said Corolla but it's a Camry" and "they gave me till May for the thesis" make
sense only beside what was said before, perhaps in another conversation. Each takes the predicate of the
latest earlier claim about that thing.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from .entities import Entities
from .model import Claim, RecordedClaim
from .names import name_key
from .topics import measure_alike

RESUMED = "is_back_with"
MEANT = "meant"
"""The predicates that such claims keep if nothing earlier fits."""
RETURNED = "may_be_back_with"
REVISED = "may_revise"
GUESSES = frozenset([RETURNED, REVISED])
"""Claims with these give no fact unless something earlier fits."""

_BRIEF = 160
_NUMERAL = re.compile(
    r"\b(?:\d[\d,.]*(?:st|nd|rd|th)?|single|twice|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven"
    r"|twelve|\w+teen|twenty|thirty|forty|fifty)(?:-\w+)?)\b(?: times\b)?",
    re.IGNORECASE,
)


def _is_echo(claim: Claim) -> bool:
    return claim.predicate in (RESUMED, *GUESSES) or (claim.predicate == MEANT and bool(claim.replaces))


def _is_source(claim: Claim) -> bool:
    is_standing = claim.kind == "state" or (claim.kind == "plan" and bool(claim.measure))
    return is_standing and claim.stance not in ("end", "deny") and not _is_echo(claim)


def _named(claim: Claim) -> list[str]:
    """The thing that an echo points back at, or that any other claim can be found by."""
    return name_key(claim.replaces if claim.predicate == MEANT else claim.object).split()


class Echoes:
    def __init__(self, stems: Callable[[str], tuple[str, ...]]) -> None:
        self._stems = stems
        self._sources: defaultdict[str, dict[str, RecordedClaim]] = defaultdict(dict)
        self._echoes: defaultdict[str, dict[str, RecordedClaim]] = defaultdict(dict)

    def update(self, removed: Iterable[RecordedClaim], added: Iterable[RecordedClaim]) -> list[RecordedClaim]:
        """Returns the echoes that may now read differently."""
        keys = set()
        for records, is_present in ((removed, False), (added, True)):
            for record in records:
                is_echo = _is_echo(record.claim)
                for key in self._keys(record) if is_echo or _is_source(record.claim) else ():
                    index = (self._echoes if is_echo else self._sources)[key]
                    keys.add(key)
                    if is_present:
                        index[record.id] = record
                    else:
                        index.pop(record.id, None)
        return [echo for key in keys for echo in self._echoes.get(key, {}).values()]

    def completed(self, record: RecordedClaim, entities: Entities) -> RecordedClaim:
        """The record, with what an earlier claim lends it if it is an echo."""
        if not _is_echo(record.claim):
            return record
        found = {s.id: s for key in self._keys(record) for s in self._sources.get(key, {}).values()}
        earlier = [source for source in found.values() if source.order < record.order]
        if record.claim.predicate == REVISED:
            source = self._revised_source(record, earlier)
            return replace(record, claim=_with_new_value(source.claim, record.claim)) if source else record
        source = _named_source(record.claim, earlier, entities)
        return replace(record, claim=_with_predicate(source.claim, record.claim)) if source else record

    def _keys(self, record: RecordedClaim) -> set[str]:
        claim = record.claim
        names = _named(claim) if claim.predicate != REVISED else []
        is_valued = claim.measure not in ("", "choice")
        return {*names, *((_scale(claim), *(f"of {word}" for word in self._topic(record))) if is_valued else ())}

    def _topic(self, record: RecordedClaim) -> set[str]:
        claim = record.claim
        subject = "" if claim.subject == record.message.speaker else claim.subject
        return set(self._stems(f"{subject} {claim.topic}"))

    def _revised_source(self, echo: RecordedClaim, earlier: list[RecordedClaim]) -> RecordedClaim | None:
        """The value whose topic the echo names best. Where two topics tie, neither."""
        words = self._topic(echo)
        fitting = [s for s in earlier if _can_revise(echo, s) and self._is_named(s, words, echo)]
        best = max((len(self._topic(source) & words) for source in fitting), default=0)
        fitting = [source for source in fitting if len(self._topic(source) & words) == best]
        if len({frozenset(self._topic(source)) for source in fitting}) != 1:
            return None
        return max(fitting, key=lambda source: source.order)

    def _is_named(self, source: RecordedClaim, words: set[str], echo: RecordedClaim) -> bool:
        topic = self._topic(source)
        missing, extra = topic - words, words - topic
        if any(map(_has_digit, missing)) and any(map(_has_digit, extra)):
            return False  # invoice 17 is not invoice 18
        if source.claim.measure == "count" and echo.claim.unit and source.claim.unit:
            if self._stems(echo.claim.unit) != self._stems(source.claim.unit):
                return False
        if len(echo.message.text) < _BRIEF:
            is_unique = source.claim.measure in ("email", "phone") or (not words and bool(echo.claim.unit))
            return bool(topic & words) or (is_unique and echo.claim.changed and _scale(echo.claim) == _scale(source.claim))
        return len(topic & words) > 1 or (not missing and not (echo.claim.unit and len(extra) > 2))


def _scale(claim: Claim) -> str:
    """By this, "up to 35 km now" finds the only distance that was given."""
    return f"{claim.measure} in {claim.unit}"


def _has_digit(word: str) -> bool:
    return any(character.isdigit() for character in word)


def _can_revise(echo: RecordedClaim, source: RecordedClaim) -> bool:
    old, new = source.claim, echo.claim
    if source.message.id == echo.message.id or source.is_over or old.measure == "choice":
        return False
    if old.subject_type == "person" and old.subject != new.subject and old.subject.split()[-1] not in new.topic:
        return False
    if old.amount and new.amount and not (new.changed or old.measure != "count" or new.amount >= old.amount):
        return False
    is_of_a_size = not (old.amount and new.amount) or 1 / 5 <= new.amount / old.amount <= 5
    return measure_alike(old.measure, new.measure) and is_of_a_size and old.activity != "goal"


def _with_new_value(source: Claim, echo: Claim) -> Claim:
    if echo.value == source.value:
        text = source.object
    elif source.measure == "count" and _NUMERAL.search(source.object):
        number = f"{echo.amount:g}" + " times" * (source.unit == "times")
        text = _NUMERAL.sub(number, source.object, count=1)
    elif source.exclusive or not source.subject_type:
        text = echo.object
    else:
        text = f"{source.topic} {echo.object}".strip()
    return replace(
        source,
        object=text,
        value=echo.value,
        amount=echo.amount,
        start=echo.start,
        end=echo.end,
        confidence=echo.confidence,
        stance="assert",
        changed=True,
        replaces="",
        rests_on="",
        valid_from=None,
        valid_to=None,
        precision=None,
    )


def _named_source(echo: Claim, earlier: list[RecordedClaim], entities: Entities) -> RecordedClaim | None:
    subject, words = entities.resolve(echo.subject).id, set(_named(echo))
    fitting = [
        source
        for source in earlier
        if words <= set(_named(source.claim))
        and source.claim.kind == "state"
        and not source.claim.rests_on
        and (echo.predicate == MEANT or entities.resolve(source.claim.subject).id == subject)
    ]
    # A liking outlives a break, so it is not what anyone goes back to.
    return max(
        fitting, key=lambda r: (echo.predicate == MEANT or r.claim.predicate != "likes", r.order), default=None
    )


def _with_predicate(source: Claim, echo: Claim) -> Claim:
    lent = replace(
        echo,
        predicate=source.predicate,
        exclusive=source.exclusive,
        about=source.about,
        measure=source.measure,
        topic=source.topic,
        object_type=source.object_type,
    )
    if echo.predicate == MEANT:
        return replace(lent, subject=source.subject, subject_type=source.subject_type)
    return replace(lent, object=source.object, value=source.value)
