"""Closures that are too loose to make between conversations (rule 3).

A short message is news of its subject, so a shared word is a fair clue to what it changes. A long one
mentions many things in passing, and months of them share words by chance.
"""

import re

from .model import RecordedClaim
from .placement import Closing, Placement
from .topics import Topic

_WORDY = 110
"""From this many characters on, a message is seldom about one thing."""
_BROAD_TYPES = frozenset(["", "animal", "device", "food", "place"])
_OF_ANY_TOPIC = frozenset(
    "budget cost price goal time morn even night day week weekday weekend month year minut hour "  # noqa: SIM905
    "have do done get go take use be everi".split()
)
"""Stems that two claims can share without being about one thing."""
_GOES_WITH_ITS_PURSUIT = re.compile(
    r"(lesson|class|membership|subscription|practice|session|habit)(e?s)?", re.I
)
_PREPOSITION = re.compile(r" (?:of|for|with|from|in|on|at|by|to|every|since) ")


def doubts_ending(closer: RecordedClaim, closing: Closing, member: Placement) -> bool:
    """Giving up coffee leaves the coffee grinder alone, and selling a bass guitar the guitar."""
    if not closing.words or closing.reach not in ("named", "narrower") or not _are_far(closer, member.record):
        return False
    named, own = closer.claim.replaces or closer.claim.object, frozenset(closing.words)
    if own == member.words or not named.islower() or own <= member.implied:
        return False
    if not own <= member.words | member.implied:
        return member.record.claim.object.islower()
    head = _PREPOSITION.split(member.record.claim.object)[0].rpartition(" ")[2]
    is_the_thing = head.islower() and head.startswith(closing.words[-1][:-1])
    is_of_its_kind = bool(closing.kind) and closing.kind in member.kinds
    return not (is_the_thing or is_of_its_kind or _GOES_WITH_ITS_PURSUIT.fullmatch(head))


def doubts_replacing(later: Topic, earlier: Topic) -> bool:
    """Two budgets, or two choices, are not rivals just for being that."""
    if not _are_far(later.record, earlier.record) or (later.replaces and later.replaces <= earlier.value):
        return False
    old, new = earlier.record.claim, later.record.claim
    if new.measure == "choice" and old.object_type == new.object_type not in _BROAD_TYPES:
        return False
    return (_stems(later) & _stems(earlier)) <= _OF_ANY_TOPIC


def _stems(topic: Topic) -> frozenset[str]:
    own = topic.words | topic.subject_words | topic.context_names
    return own if topic.record.claim.measure == "choice" else own | topic.verb


def _are_far(one: RecordedClaim, other: RecordedClaim) -> bool:
    first, second = one.message, other.message
    is_one_conversation = (first.session_id, first.at.date()) == (second.session_id, second.at.date())
    return not is_one_conversation and min(len(first.text), len(second.text)) >= _WORDY
