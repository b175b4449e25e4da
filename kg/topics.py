"""Whether a later value replaces an earlier one that was said in other words.

"My personal best in the 5K is 27:12" and "I'm hoping to beat my best of 25:50" share no predicate.
They share a measure and a topic, and that is what is compared here. When unsure, nothing is replaced.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations

from .model import RecordedClaim

_NUMERIC = frozenset(
    ["count", "money", "weight", "dose", "distance", "percent", "data", "duration", "version", "id"]
)
_INTERCHANGEABLE = [
    {"id", "phone", "handle"},
    {"id", "choice"},
    {"url", "choice"},
    {"url", "ip"},
    {"date", "weekday"},
]
_HELD_SIDE_BY_SIDE = frozenset(["email", "phone", "id", "url", "ip", "handle"])
"""People have several of these at once, so "my email" need not be "my work email"."""
_LOOSE_TYPES = frozenset(["", "company", "place", "tool", "app", "software"])
_HAVING = frozenset(["has", "drives", "uses", "chose"])
_NOT_YET_CHOSEN = frozenset(["has", "plans", "considers", "wants_to", "needs_to", "tries_to"])
_COUNTED_ANYWHERE = frozenset(["point", "time", "mile", "comment", "like", "view", "item", "person"])
"""A count of these is of something that the rest of the clause has to name."""
_NOT_DOING = frozenset(["have", "spend", "pace", "start", "need", "add", "sell", "lose"])
BRIEF = 200
"""In a longer message, a word of change says too little to close anything on a guess."""
_EXCLUSIVE_ACTIVITIES = frozenset(["goal", "favor", "need"])


class Likeness(IntEnum):
    NONE = 0
    GUESS = 1
    NEAR = 2
    SAME = 3


@dataclass(frozen=True, slots=True, eq=False)
class Topic:
    """A measured claim, with its words as stems."""

    record: RecordedClaim
    subject: str
    """The key of its entity."""
    is_animate: bool
    is_speaker: bool
    subject_words: frozenset[str]
    words: frozenset[str]
    head: str
    names: frozenset[str]
    context: frozenset[str]
    context_names: frozenset[str]
    value: frozenset[str]
    replaces: frozenset[str]
    verb: frozenset[str]
    is_tool: bool

    def index_terms(self) -> set[str]:
        """Any two topics that can be alike share one of these."""
        claim = self.record.claim
        keys = {*self.words, *self.subject_words, *(f"={word}" for word in self.value if word.isdigit())}
        keys.update(() if self.words else self.verb)
        keys.update(f"={word}" for word in self.replaces if word.isdigit())
        if not self.is_speaker or not self.words or claim.measure in ("choice", *_HELD_SIDE_BY_SIDE):
            keys.add(f"{claim.measure} of {self.subject}")
        if claim.measure == "choice" and claim.object_type:
            keys.add(f"some {claim.object_type}")
        if len(self.record.message.text) < BRIEF:
            keys.update(_short_forms(self))
        return keys | {f"subject {self.subject}"} if not self.is_speaker else keys


def replaced_by(later: Topic, candidates: Sequence[Topic], siblings: Sequence[Topic]) -> list[Topic]:
    """Which of some earlier topics, oldest first, lose their value. `siblings` are of the same message."""
    graded = [(likeness(earlier, later), earlier) for earlier in candidates]
    graded = [(g, e) for g, e in graded if g and not any(likeness(e, other) > g for other in siblings)]
    best = max((grade for grade, _ in graded), default=Likeness.NONE)
    found = [earlier for grade, earlier in graded if grade >= min(best, Likeness.NEAR)]
    if best == Likeness.SAME:
        same = [e for grade, e in graded if grade == best]
        found = [
            e
            for g, e in graded
            if g == best or (g == Likeness.NEAR and any(likeness(s, e) or likeness(e, s) for s in same))
        ]
    elif _is_ambiguous(found):
        return []
    return [earlier for earlier in found if not _is_same_value(earlier, later)]


def _is_ambiguous(found: list[Topic]) -> bool:
    """Whether the candidates are of several things, of which only one can be meant."""
    if found and found[-1].record.claim.measure == "choice":
        last_change = max((i for i, topic in enumerate(found) if topic.record.claim.changed), default=0)
        return not all(_is_same_value(topic, found[-1]) for topic in found[last_change:])
    return any(not likeness(earlier, later) for earlier, later in combinations(found, 2))


def _is_same_value(one: Topic, other: Topic) -> bool:
    if not {"choice", "money"}.isdisjoint((one.record.claim.measure, other.record.claim.measure)):
        return one.value <= other.value or other.value <= one.value
    if one.record.claim.measure == "frequency" and (one.value <= other.value or other.value <= one.value):
        return all(
            word.endswith("day") and word != "day" for word in one.value ^ other.value
        )  # it names the days
    return one.value == other.value


def likeness(earlier: Topic, later: Topic) -> Likeness:
    old, new = earlier.record.claim, later.record.claim
    if earlier.record.message.id == later.record.message.id or not _have_one_owner(earlier, later):
        return Likeness.NONE
    is_rescheduled = new.changed and {old.measure, new.measure} in (
        {"weekday", "frequency"},
        {"clock", "number"},
    )
    is_rescheduled = is_rescheduled and (
        new.measure != "number"
        or "at" in (*new.object.split(), *new.predicate.split("_"))
        or not later.is_speaker
    )
    if not (measure_alike(old.measure, new.measure) or is_rescheduled):
        return Likeness.NONE
    if later.replaces and later.replaces <= earlier.value:
        return Likeness.SAME
    activities = {old.activity, new.activity}
    if new.changed and new.measure in ("date", "clock") and not activities >= {"start", "finish"}:
        activities &= _EXCLUSIVE_ACTIVITIES  # "ends on" may come back as "now runs until"
    if new.measure == "count" and (new.amount or 0) > (old.amount or 0) and not activities & _NOT_DOING:
        activities -= {"finish"}  # stories are "written" one day and "completed" the next
    if new.changed and not earlier.words and not earlier.verb.isdisjoint(later.words):
        activities = set()
    if len(activities) > 1 and ("" not in activities or activities & _EXCLUSIVE_ACTIVITIES):
        return Likeness.NONE
    is_one_subject = earlier.subject == later.subject
    shown = earlier.subject_words | later.subject_words
    before, after = (
        (t.words - shown if is_one_subject else t.words | t.subject_words) for t in (earlier, later)
    )
    if _is_shortened(earlier, later, before, after):
        return Likeness.NEAR
    if _differ(earlier.names & before, later.names & after):
        return Likeness.NONE
    if is_one_subject and not later.is_speaker:
        before, after = before | {""}, after | {""}  # the subject is a word that they share
    if old.measure == new.measure == "choice":
        return _of_choices(earlier, later, before, after)
    return _of_values(earlier, later, before, after)


def _initials(phrase: str) -> str:
    return "".join(word[0] for word in phrase.lower().split())


def _short_forms(topic: Topic) -> set[str]:
    """What a topic has in common with a shortening of it."""
    claim = topic.record.claim
    forms = {_initials(claim.subject)} if len(claim.subject.split()) > 1 else set()
    if claim.measure == "count":
        forms.add(f"-{claim.topic[-4:]}")
    elif claim.measure in ("version", "number"):
        forms.update(f"{word[:1]}-" for word in topic.words | topic.subject_words)
    return forms


def _is_shortened(earlier: Topic, later: Topic, before: frozenset[str], after: frozenset[str]) -> bool:
    """ "Hives" for "beehives", and "ES" for "Elasticsearch"."""
    old, new = earlier.record.claim, later.record.claim
    if (
        len(after) != 1
        or after & before
        or max(len(t.record.message.text) for t in (earlier, later)) >= BRIEF
    ):
        return False
    (short,) = after
    if len(short) > 1 and short == _initials(old.subject) and not earlier.is_animate:
        return new.changed
    if old.measure == new.measure == "count":
        is_alike = old.predicate == new.predicate and len(before) == 1
        return is_alike and len(old.topic) > len(new.topic) + 2 > 5 and old.topic.endswith(new.topic)
    if old.measure != "version" or not new.changed or len(short) not in (2, 3):
        return False
    return any(len(word) > 6 and re.match(".*".join(map(re.escape, short)), word) for word in before)


def _have_one_owner(earlier: Topic, later: Topic) -> bool:
    """A speaker and their own things can be one topic: "I owe" and "the card's balance is"."""
    if earlier.subject == later.subject or not (earlier.is_animate or later.is_animate):
        return True
    person, thing = (earlier, later) if earlier.is_animate else (later, earlier)
    return (
        person.is_speaker
        and not thing.is_animate
        and thing.record.message.speaker == person.record.message.speaker
    )


def measure_alike(one: str, other: str) -> bool:
    pair = {one, other}
    return (
        one == other
        or ("number" in pair and bool(pair & _NUMERIC))
        or any(pair <= group for group in _INTERCHANGEABLE)
    )


def _differ(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one - other and other - one)


def _of_values(earlier: Topic, later: Topic, before: frozenset[str], after: frozenset[str]) -> Likeness:
    """Amounts, dates and identifiers. `before` and `after` are the words of the two topics."""
    old, new = earlier.record.claim, later.record.claim
    is_counted = old.measure == new.measure == "count"
    has_grown = is_counted and (new.amount or 0) > (old.amount or 0)
    marks = (earlier.context_names, later.context_names)
    if all(marks) and marks[0].isdisjoint(marks[1]) and (is_counted or not new.changed):
        return Likeness.NONE
    if is_counted and earlier.head != later.head and "person" not in (earlier.head, later.head):
        return Likeness.NONE
    is_tally = new.activity == "finish" or (new.predicate.startswith("has_") and not new.changed)
    if is_counted and is_tally and not has_grown and new.stance != "correct":
        return Likeness.NONE  # a tally of things done never shrinks
    is_adrift = (
        is_counted
        and later.head in _COUNTED_ANYWHERE
        and not ((earlier.context | before) & (later.context | after)) - {later.head}
    )
    if is_adrift and not (new.changed and len(later.record.message.text) < BRIEF):
        return Likeness.NONE
    if not new.changed and (
        (new.measure == "clock" and marks[0] != marks[1]) or (new.measure == "date" and new.kind == "plan")
    ):
        return Likeness.NONE  # a time for other days, or a second booking
    names = (earlier.names | earlier.context_names, later.names | later.context_names)
    is_aside = len(later.record.message.text) >= BRIEF
    if is_aside and all(names) and names[0].isdisjoint(names[1]):
        return Likeness.NONE
    if is_aside and not (has_grown or before <= after or after <= before):
        return Likeness.NONE
    is_same_verb = old.predicate == new.predicate or (bool(old.activity) and old.activity == new.activity)
    if before == after:
        return Likeness.SAME if before or is_same_verb else Likeness.NONE
    if not before & after:
        is_told = bool(before and before <= later.context) or bool(after and after <= earlier.context)
        is_told = is_told or (
            not before and not earlier.verb.isdisjoint(after)
        )  # "can bench", then "bench record"
        is_implied = not (before and after) and (
            is_same_verb or new.measure in ("email", "phone") or (new.measure == "id" and not after)
        )
        return Likeness.NEAR if new.changed and (is_told or is_implied) else Likeness.NONE
    is_routine = new.measure in ("frequency", "tenure")
    if (
        is_routine
        and not new.changed
        and earlier.is_speaker != later.is_speaker
        and not later.words & {earlier.head}
    ):
        return Likeness.NONE
    if _differ(before, after):
        is_near = new.changed and earlier.head != later.head and new.measure != "tenure"
    elif new.measure in _HELD_SIDE_BY_SIDE:
        is_near = new.changed
    elif after < before:
        is_near = (
            (new.changed and new.measure != "tenure")
            or new.measure == "frequency"
            or (is_routine and (earlier.head in after or bool(later.names)))
            or (earlier.head == later.head and (has_grown or not is_counted))
        )
    else:
        # More words narrow a topic ("black cats" after "cats"), unless they only name what was meant.
        added = after - before
        is_renamed = added <= earlier.context or (has_grown and added <= later.names)
        is_near = is_renamed or is_routine or (new.changed and not is_counted)
    return Likeness.NEAR if is_near else Likeness.NONE


def _of_choices(earlier: Topic, later: Topic, before: frozenset[str], after: frozenset[str]) -> Likeness:
    """Tools, venues and other options. Having a second one is normal, so it takes a word of change."""
    old, new = earlier.record.claim, later.record.claim
    types = {old.object_type, new.object_type}
    is_same_type = len(types) == 1 and "" not in types
    # Names are ambiguous ("Apache"), so a shared topic outweighs their types when it is a decision.
    is_same_decision = old.activity == new.activity == "decide" and bool(before & after)
    if later.replaces or (len(types) > 1 and types.isdisjoint(_LOOSE_TYPES) and not is_same_decision):
        return Likeness.NONE
    is_same_relation = is_same_type or old.predicate == new.predicate != "uses"
    shares = bool(before & after) and not (_differ(before, after) and earlier.head == later.head)
    is_brief = len(later.record.message.text) < BRIEF
    if not is_brief and not (is_same_relation and before == after and (new.exclusive or new.changed)):
        return Likeness.NONE  # in a long message, a choice is more often a detail than a reversal
    is_overruled = (
        new.activity == "decide"
        and old.predicate not in _NOT_YET_CHOSEN
        and (old.kind != "plan" or is_same_type)
        and (before <= after or after <= before or earlier.head == later.head)
    )
    if shares and (new.changed or is_overruled):
        return Likeness.SAME if before == after and is_same_relation else Likeness.NEAR
    if not new.changed:
        is_single = new.exclusive or (is_same_relation and (old.exclusive or not later.is_animate))
        return Likeness.SAME if is_single and before and before == after else Likeness.NONE
    is_told = before <= later.value or after <= earlier.value or old.object_type in before | after
    is_same_use = old.predicate == new.predicate or bool(earlier.context & later.context) or earlier.is_tool
    if is_same_type and is_told and (is_same_use or old.exclusive or old.predicate in _HAVING):
        return Likeness.NEAR
    # A switch to something unknown, from the only thing of the kind that the speaker has named.
    is_named_tool = (
        new.predicate == "uses" and not old.object_type and old.value[:1].isupper() and earlier.is_speaker
    )
    are_names = old.value[:1].isupper() and new.value[:1].isupper() and old.kind == new.kind == "state"
    is_renewed = are_names and old.predicate == new.predicate and not (before or after)  # goes to Acme now
    is_switch = (
        is_renewed or is_named_tool or (old.predicate == new.predicate and new.predicate in ("uses", "chose"))
    )
    is_open = is_same_type or (not (before and after) and (not old.object_type or earlier.is_tool))
    is_guessed = (
        is_switch
        and is_open
        and is_brief
        and (earlier.subject == later.subject or (is_same_type and not earlier.is_animate and not after))
    )
    is_plain = len(earlier.record.message.text) < BRIEF and len(later.record.message.text) < BRIEF * 3 // 4
    is_guessed = is_guessed and (is_same_type or is_plain)
    return Likeness.GUESS if is_guessed else Likeness.NONE
