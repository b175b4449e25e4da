"""Claims that leave their predicate to an earlier one.

"I went back to Acme", "I said Corolla but it's a Camry" and "they gave me till May for the thesis" make
sense only beside what was said before, perhaps in another conversation. Each takes the predicate of the
latest earlier claim about that thing.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date, timedelta

from .entities import Entities
from .model import Claim, RecordedClaim
from .names import name_key
from .topics import measure_alike

RESUMED = "is_back_with"
MEANT = "meant"
"""The predicates that such claims keep if nothing earlier fits."""
RETURNED = "may_be_back_with"
REVISED = "may_revise"
SWITCHED = "may_switch_to"
REVERSAL = "reverse"
"""The activity of a switch that is told as a change of mind."""
STEP = "step"
"""The activity of a revised value that something has gone up or down to."""
GUESSES = frozenset([RETURNED, REVISED, SWITCHED])
"""Claims with these give no fact unless something earlier fits."""

_BRIEF = 160
_NEAR_IN_TIME = timedelta(days=190)
_POSTS = frozenset(["works_at", "studies_at", "on_team"])
_OPTIONS = frozenset(["uses", "chose", "drives", "subscribes_to", "decided_to"])
_UNTYPED = frozenset(["", "company", "place", "tool", "app", "software"])
_NUMERAL = re.compile(
    r"\b(?:\d[\d,.]*(?:st|nd|rd|th)?|single|twice|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven"
    r"|twelve|\w+teen|twenty|thirty|forty|fifty)(?:-\w+)?)\b(?: times\b)?",
    re.IGNORECASE,
)


def _is_echo(claim: Claim) -> bool:
    return claim.predicate in (RESUMED, *GUESSES) or (
        claim.predicate in (MEANT, "lives_in") and bool(claim.replaces)
    )


def _is_source(claim: Claim) -> bool:
    is_standing = claim.kind == "state" or (claim.kind == "plan" and bool(claim.measure))
    return (
        is_standing
        and claim.stance not in ("end", "deny")
        and claim.predicate not in (RESUMED, MEANT, *GUESSES)
    )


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
                entries = [(self._echoes, key) for key in self._sought(record)]
                for index, key in entries + [(self._sources, key) for key in self._offered(record)]:
                    keys.add(key)
                    if is_present:
                        index[key][record.id] = record
                    else:
                        index[key].pop(record.id, None)
        return [echo for key in keys for echo in self._echoes.get(key, {}).values()]

    def completed(self, record: RecordedClaim, entities: Entities) -> RecordedClaim:
        """The record, with what an earlier claim lends it if it is an echo."""
        if not _is_echo(record.claim):
            return record
        found = {s.id: s for key in self._sought(record) for s in self._sources.get(key, {}).values()}
        earlier = [source for source in found.values() if source.order < record.order]
        if record.claim.predicate == REVISED:
            source = self._revised_source(record, earlier)
            if source and record.claim.stance == "end":
                return replace(record, claim=_as_ending(source.claim, record.claim))
            return replace(record, claim=_with_new_value(source.claim, record.claim)) if source else record
        if record.claim.predicate == SWITCHED:
            source = self._switched_source(record, earlier)
            return replace(record, claim=_with_new_option(source.claim, record.claim)) if source else record
        if record.claim.predicate == "lives_in":
            return replace(record, claim=_as_transfer(record.claim, earlier))
        source = _named_source(record.claim, earlier, entities)
        return replace(record, claim=_with_predicate(source.claim, record.claim)) if source else record

    def _sought(self, record: RecordedClaim) -> set[str]:
        """The keys under which an echo looks for its source."""
        claim = record.claim
        if claim.predicate == REVISED:
            return {_scale(claim), _shape(claim), *(f"of {word}" for word in self._topic(record))}
        if claim.predicate == SWITCHED:
            return (
                {f"for {word}" for word in self._topic(record)}
                | _kind(claim)
                | ({claim.activity} & {REVERSAL})
            )
        return set(name_key(claim.replaces or claim.object).split()) if _is_echo(claim) else set()

    def _offered(self, record: RecordedClaim) -> set[str]:
        claim = record.claim
        if not _is_source(claim):
            return set()
        keys = set(_named(claim))
        if _is_option(claim):
            keys |= {f"for {word}" for word in (*self._topic(record), *self._option(claim))} | _kind(claim)
            keys |= {REVERSAL} if claim.activity == "decide" else set()
        if claim.measure not in ("", "choice"):
            keys |= {_scale(claim), *(f"of {word}" for word in self._topic(record))}
            keys |= {_shape(claim)} if len(record.message.text) < _BRIEF else set()
        return keys

    def _option(self, claim: Claim) -> set[str]:
        return set(self._stems(claim.value or claim.object))

    def _switched_source(self, echo: RecordedClaim, earlier: list[RecordedClaim]) -> RecordedClaim | None:
        """The option that the echo names as old, or else the only one for the purpose that it names."""
        words, new = self._topic(echo), set(self._stems(echo.claim.object))
        fitting = [s for s in earlier if _can_give_way(echo, s)]
        named = [s for s in fitting if self._option(s.claim) <= words - new]
        fitting = named or [
            s for s in fitting if self._topic(s) & words and not _is_other(self._topic(s), words)
        ]
        fitting = fitting or [s for s in earlier if _can_give_way(echo, s) and self._is_only_one(s, echo)]
        latest = max(fitting, key=lambda source: source.order, default=None)
        if latest is None or not new.isdisjoint(self._option(latest.claim)):
            return None
        is_one = named or len({frozenset(self._topic(source)) for source in fitting} - {frozenset()}) <= 1
        return latest if is_one else None

    def _is_only_one(self, source: RecordedClaim, echo: RecordedClaim) -> bool:
        """Who has named "my browser" has one, so news of another browser replaces it."""
        old, new = source.claim, echo.claim
        if old.activity == "decide" and new.activity == REVERSAL and self._is_reversed(source, echo):
            return True
        is_general = old.exclusive or old.activity == "decide" or not self._topic(source)
        is_general = is_general and (not self._topic(echo) or (old.exclusive and bool(new.activity)))
        is_told = old.exclusive or bool(new.activity)
        return is_general and is_told and bool(_kind(old) & _kind(new)) and len(source.message.text) < _BRIEF

    def _is_reversed(self, source: RecordedClaim, echo: RecordedClaim) -> bool:
        """A change of mind that names no other topic is about a recent decision between like things."""
        old, new = source.claim, echo.claim
        are_names = old.value[:1].isupper() and new.object[:1].isupper()
        return (
            self._topic(echo) <= set(self._stems(old.object))
            and (_kind(old) == _kind(new))
            and (are_names or bool(_kind(new)))
            and echo.message.at - source.message.at <= _NEAR_IN_TIME
            and len(source.message.text) < _BRIEF
        )

    def _topic(self, record: RecordedClaim) -> set[str]:
        claim = record.claim
        subject = "" if claim.subject == record.message.speaker else claim.subject
        verb = claim.context if claim.measure == "choice" and not claim.topic else ""
        return set(self._stems(f"{subject} {claim.topic} {verb}"))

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
        if _is_other(topic, words):
            return False
        if echo.claim.stance == "end" and not topic.issuperset(self._stems(echo.claim.context)):
            return False  # it has a topic of its own
        units = {self._stems(claim.unit) for claim in (echo.claim, source.claim) if claim.unit}
        if source.claim.measure == "count" and len(units) > 1:
            return False
        if len(echo.message.text) < _BRIEF:
            return (
                bool(topic & words)
                or (len(words) <= 2 and _is_close(source.claim, echo.claim))
                or (len(source.message.text) < _BRIEF and _is_sequel(source.claim, echo.claim, words))
            )
        return len(topic & words) > 1 or (not missing and not (echo.claim.unit and len(extra) > 2))


def _scale(claim: Claim) -> str:
    """By this, "up to 35 km now" finds the only distance that was given."""
    return f"{claim.measure} in {claim.unit}"


def _kind(claim: Claim) -> set[str]:
    return set() if claim.object_type in _UNTYPED else {f"some {claim.object_type}"}


def _is_other(topic: set[str], words: set[str]) -> bool:
    """Invoice 17 is not invoice 18."""
    return all(any(c.isdigit() for word in odd for c in word) for odd in (topic - words, words - topic))


def _is_close(old: Claim, new: Claim) -> bool:
    """Whether a value that names no topic is of the same kind and size as an earlier one."""
    if _scale(old) != _scale(new) or not new.changed:
        return False
    if old.measure == "date":
        days = [date.fromisoformat(c.value) for c in (old, new) if re.fullmatch(r"\d{4}-\d\d-\d\d", c.value)]
        return len(days) == 2 and abs(days[0] - days[1]) <= _NEAR_IN_TIME
    if old.amount and new.amount:
        is_telling = bool(new.unit) or min(old.amount, new.amount) >= 100
        return is_telling and 1 / 2 <= new.amount / old.amount <= 2
    return old.measure in ("email", "phone")


def _shape(claim: Claim) -> str:
    """What successive values have in common: INC-17 and INC-18 their letters, 3.9 and 3.12 their 3."""
    if claim.measure == "id":
        return "like " + re.sub(r"\d+", "0", claim.value)
    if claim.measure in ("version", "number") and (major := re.search(r"(\d+)\.\d", claim.object)):
        return f"like {major[1]}."
    return "some amount" if claim.amount else f"some {claim.measure}"


def _is_sequel(old: Claim, new: Claim, words: set[str]) -> bool:
    """Whether a value follows on from an earlier one by its look alone: "down to 86" after "92 kg"."""
    if not new.changed or _shape(old) != _shape(new):
        return False
    if _shape(new).startswith("like "):
        return len(words) <= (new.measure == "id") and _shape(new) != "like 0"
    if old.amount and new.amount:
        return (
            not words
            and (new.measure, new.activity) == ("number", STEP)
            and 1 / 2 <= new.amount / old.amount <= 2
        )
    return False


def _as_ending(source: Claim, echo: Claim) -> Claim:
    if source.value == echo.value or (source.amount is not None and source.amount == echo.amount):
        return echo
    return replace(
        source,
        stance="end",
        start=echo.start,
        end=echo.end,
        valid_from=None,
        valid_to=echo.valid_to,
        replaces="",
        activity="cancel",
    )


def _is_option(claim: Claim) -> bool:
    is_held = claim.predicate in _OPTIONS or (claim.predicate, claim.object_type) == ("has", "phone")
    return claim.measure in ("choice", "id") or (not claim.measure and is_held)


def _can_give_way(echo: RecordedClaim, source: RecordedClaim) -> bool:
    old, new = source.claim, echo.claim
    is_anothers = old.subject_type in ("person", "pet") and old.subject != new.subject
    if source.message.id == echo.message.id or source.is_over or is_anothers or not _is_option(old):
        return False
    if old.measure == "id":
        return bool(new.activity) and bool(re.search(r"\w[-_.]\w", new.object))
    if old.object_type == new.object_type == "phone":
        return bool(new.activity)
    is_other_plan = old.kind == "plan" and old.activity != "decide" and old.object_type != new.object_type
    if is_other_plan or old.object_type == "person" or old.predicate in ("has", "considers"):
        return False
    is_named = not (old.value or old.object).islower() or source.message.text.islower()
    is_like = old.object_type == new.object_type or not _UNTYPED.isdisjoint(
        (old.object_type, new.object_type)
    )
    return is_like and (is_named or bool(old.object_type) or old.predicate in _OPTIONS)


def _with_new_option(source: Claim, echo: Claim) -> Claim:
    old = source.value or source.object
    text = source.object.replace(old, echo.object, 1) if old in source.object else echo.object
    text = echo.object if source.measure == "id" else text
    switched = _with_new_words(source, echo, text, echo.object if source.value else "")
    return replace(switched, replaces=old, object_type=echo.object_type or source.object_type)


def _as_transfer(move: Claim, earlier: list[RecordedClaim]) -> Claim:
    """Who "moved from Acme to Globex" has a new job, and not a new home."""
    words = set(name_key(move.replaces).split())
    left = [
        s
        for s in earlier
        if words <= set(_named(s.claim)) and s.claim.subject == move.subject and not s.claim.rests_on
    ]
    post = max(left, key=lambda source: source.order).claim if left else move
    if post.predicate in _POSTS | _OPTIONS and all(s.claim.predicate != "lives_in" for s in left):
        return replace(_with_predicate(post, move), object=move.object, value="")
    return move


def _can_revise(echo: RecordedClaim, source: RecordedClaim) -> bool:
    old, new = source.claim, echo.claim
    if source.message.id == echo.message.id or source.is_over or old.measure == "choice":
        return False
    if (
        old.subject_type == "person"
        and old.subject != new.subject
        and old.subject.split()[-1] not in new.topic
    ):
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
    return _with_new_words(source, echo, text, echo.value)


def _with_new_words(source: Claim, echo: Claim, text: str, value: str) -> Claim:
    return replace(
        source,
        object=text,
        value=value,
        amount=echo.amount,
        start=echo.start,
        end=echo.end,
        confidence=echo.confidence,
        stance="correct" if echo.stance == "correct" else "assert",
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
        fitting,
        key=lambda r: (echo.predicate == MEANT or r.claim.predicate != "likes", r.order),
        default=None,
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
