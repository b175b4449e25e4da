"""Whether a claim would tell anything to someone who has not read its message."""

import re

from ...kg.model import Claim
from .lexicon import ADJECTIVES, NOUNS, TAGS, VERBS
from .scene import Scene
from .wholeness import is_broken

_BARE_ATTRIBUTES = frozenset(["time", "date", "cost", "price", "amount", "day", "total", "type"])
_RESTRICTING = re.compile(r" (?:that|which|who|where) ")
_POINTING = re.compile(r"\b(?:these|those|the other|(?:some|one|a few) of the)\b")
_UNSPECIFIED = re.compile(r"\b(?:different|various|some new|similar) \w+s$")
_OF_A_CLASS = frozenset(["likes", "dislikes", "prefers", "interested_in"])


def has_substance(scene: Scene, claim: Claim) -> bool:
    if claim.stance == "end" or claim.kind == "instruction":
        return True
    return not (
        _is_of_nothing(scene, claim)
        or _is_hollow(scene, claim)
        or _is_cut_short(scene, claim)
        or _is_of_a_stranger(scene, claim)
        or _is_of_the_world(scene, claim)
        or _points_elsewhere(scene, claim)
        or is_broken(scene, claim)
    )


def _is_of_nothing(scene: Scene, claim: Claim) -> bool:
    """ "Cost: $60" does not say of what."""
    return (
        claim.subject == scene.speaker.name
        and claim.predicate in _BARE_ATTRIBUTES
        and not claim.about
        and not claim.changed
    )


def _is_hollow(scene: Scene, claim: Claim) -> bool:
    """ "I have tasks" and "I want to try some new things" name nothing in particular."""
    words = claim.object.split()
    if (
        claim.kind == "plan"
        and len(words) == 1
        and not claim.measure
        and words[0] in VERBS["empty"] | {"go", "do", "start"}
    ):
        return True
    words = words[1:] if claim.kind == "plan" and claim.predicate != "plans" else words
    if words[-1:] in (["one"], ["ones"]) and claim.amount is None and not claim.measure.replace("choice", ""):
        return True
    is_blank = f"[{claim.object}]" in scene.message.text or claim.object == "follows"
    if is_blank or claim.object in ADJECTIVES["adverbial"]:
        return True
    if (
        not scene.is_terse
        and any(word.lower().removesuffix("s") in NOUNS["offerings"] for word in words[-2:])
        and claim.predicate in _OF_A_CLASS | {"chose"}
    ):
        return True
    if not words or claim.measure not in ("", "choice") or claim.amount is not None:
        return False
    idle = NOUNS["abstract"] | ADJECTIVES["idle"] | (frozenset() if scene.is_terse else NOUNS["general"])
    return all(
        word in idle or word.removesuffix("s") in idle or word in TAGS or word in ("to", "out", "up")
        for word in words
    )


def _is_cut_short(scene: Scene, claim: Claim) -> bool:
    """Who likes "books that end badly" has not said that they like books."""
    is_narrowed = (
        claim.predicate in _OF_A_CLASS | {"lives_in"} and claim.object.islower() and " " not in claim.object
    )
    text = scene.message.text
    return (
        is_narrowed
        and not scene.is_lower_case
        and text.endswith(claim.object, 0, claim.end)
        and bool(_RESTRICTING.match(text, claim.end))
    )


def _points_elsewhere(scene: Scene, claim: Claim) -> bool:
    """Nobody could say which are meant by "these snacks", "the other games" or "different blends"."""
    is_particular = claim.amount is not None or any(
        word[0].isupper() and word.isalpha() for word in claim.object.split()[-2:]
    )
    is_unspecified = claim.kind != "event" and _UNSPECIFIED.search(claim.object)
    return not (scene.is_terse or is_particular) and bool(is_unspecified or _POINTING.search(claim.object))


def _is_of_the_world(scene: Scene, claim: Claim) -> bool:
    """In a long message, what is said of a thing counts only if the thing is the speaker's own."""
    if scene.is_brief or claim.subject_type or scene.message.role != "user":
        return False
    is_priced = claim.measure in ("money", "date") or claim.predicate == "cost"
    is_relation = scene.vocabulary.knows(claim.predicate) and claim.predicate != "has"
    articles = "my|our|the|an?" if is_priced or claim.changed else "my|our"
    owned = rf"\b(?:{articles}) (?:[\w'-]+ ){{0,3}}{re.escape(claim.subject.partition(' ')[0])}"
    return not (is_relation or claim.exclusive or re.search(owned, scene.message.text, re.I))


def _is_of_a_stranger(scene: Scene, claim: Claim) -> bool:
    """In a long message, a name that is nobody's friend is more often a character or a celebrity."""
    if scene.is_brief or claim.subject_type != "person" or scene.vocabulary.knows(claim.predicate):
        return False
    if claim.subject == scene.speaker.name or "'s " in claim.subject or claim.predicate.startswith("has_"):
        return False
    return not any(who.role and who.name == claim.subject for who in scene.everyone())  # reads earlier turns
