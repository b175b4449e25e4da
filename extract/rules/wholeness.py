"""Whether a claim has lost the words that give it its sense.

Long sentences are where the grammar stops too soon. A missing fact costs less than a wrong one, because
the message is still found by search.
"""

import re

from ...kg.model import Claim
from ...kg.ontology import singulars
from ..spacy_model import english_words
from .lexicon import TAGS, WHOLENESS, either
from .scene import Scene

_WE = r"\bwe(?:['’]ve|['’]re| have| are| were)?(?: just| already)?"
_CONVERSING = re.compile(rf"{_WE} (?:{either(WHOLENESS['conversing'])})\b", re.I)
_ASKING = re.compile(r"(?:How|What|Why|Which|In what)\b")
_FIRST_PERSON = re.compile(r"\b(?:i|im|ive|me|my|we|us|our)\b", re.I)
_NEXT_WORD = re.compile(r" ([A-Za-z][\w-]*)")
_SHARED_NOUN = re.compile(r"(?:,| and| or) ([\w-]+) ([\w-]+)")
_PRONOUN = re.compile(r" (?:of )?(?:it|them|him)\b(?!['’])")
_LINKED_PRONOUN = re.compile(r" (?:about|on|in|for|from|with) (?:it|them)\b(?!['’])")


def is_broken(scene: Scene, claim: Claim) -> bool:
    if _is_nobodys_deed(scene, claim):
        return True
    if scene.is_brief or not claim.object:
        return False
    if (
        _is_of_the_chat(scene, claim)
        or _lacks_its_owner(scene, claim)
        or _is_an_idiom(claim)
        or _is_no_address(claim)
    ):
        return True
    text, last = scene.message.text, claim.object.split()[-1]
    place = text.rfind(last, claim.start, claim.end)
    if place < 0 or claim.changed or claim.amount is not None or claim.predicate.startswith("has_"):
        return False
    before, after = text[claim.start : place], text[place + len(last) :]
    return (
        (not claim.measure and (_runs_on(last, after) or _shares_a_noun(scene, last, after)))
        or _stops_at_a_verb(claim, after)
        or _leans_on_a_pronoun(claim, after)
        or _is_someone_elses(claim, before + last)
        or _is_known_only_here(scene, claim, before)
    )


def _is_nobodys_deed(scene: Scene, claim: Claim) -> bool:
    """ "How has trade changed since joining the union?" does not say that the speaker joined."""
    text = scene.message.text
    sentence = re.split(r"[.?!\n]", text[: claim.start])[-1].lstrip()
    is_asking = bool(_ASKING.match(sentence)) and not _FIRST_PERSON.search(text)
    return (
        is_asking and claim.subject == scene.speaker.name and "," not in sentence and not scene.is_lower_case
    )


def _is_content(word: str, *parts_of_speech: str) -> bool:
    word = word.lower()
    if word in TAGS or word in WHOLENESS["followers"] or word.endswith("ly"):
        return False
    return any(form in english_words(part) for part in parts_of_speech for form in singulars(word))


def _runs_on(last: str, after: str) -> bool:
    """ "Plan my grocery" stops short of "shopping", and "help my mom" of "connect"."""
    following = _NEXT_WORD.match(after)
    if following is None or following[1].endswith("ed") or last.endswith("s"):
        return False
    return _is_content(following[1], "noun", "verb")


def _shares_a_noun(scene: Scene, last: str, after: str) -> bool:
    """In "an electric or hybrid car", nothing is called "an electric"."""
    rest = _SHARED_NOUN.match(after)
    if rest is None or scene.vocabulary.type_of(last) not in ("", "color", "material", "language"):
        return False
    return _is_content(last, "adj") and _is_content(rest[1], "adj") and _is_content(rest[2], "noun", "adj")


def _stops_at_a_verb(claim: Claim, after: str) -> bool:
    """ "Trouble finding" does not say what."""
    *_, lead_in, last = ["", *claim.object.split()]
    return lead_in in WHOLENESS["lead_ins"] and last.endswith("ing") and _NEXT_WORD.match(after) is not None


def _is_no_address(claim: Claim) -> bool:
    """ "I live in a city" would close the city that has a name."""
    is_plain = claim.object.islower() and claim.stance == "assert" and not (claim.changed or claim.past)
    return (
        is_plain
        and claim.predicate in ("lives_in", "comes_from")
        and claim.object.split()[-1] in WHOLENESS["any_place"]
    )


def _is_an_idiom(claim: Claim) -> bool:
    """ "I'm holding out hope", "we cancelled at the last minute"."""
    return "_" in claim.predicate and claim.object in WHOLENESS["idiomatic"] and not claim.measure


def _leans_on_a_pronoun(claim: Claim, after: str) -> bool:
    """ "I want to practise making them", "I took a break from it"."""
    is_plain = claim.object.islower() and len(claim.object.split()) <= 2 + (claim.kind == "plan")
    is_linked = is_plain and claim.kind != "event" and _LINKED_PRONOUN.match(after)
    return bool(_PRONOUN.match(after) or is_linked)


def _is_someone_elses(claim: Claim, said: str) -> bool:
    """Who loves "its nutty flavour" has named no taste of their own."""
    first = re.escape(claim.object.partition(" ")[0])
    return claim.object.islower() and bool(re.search(rf"\b(?:its|their) (?:[\w-]+ )?{first}\b", said))


def _is_known_only_here(scene: Scene, claim: Claim, before: str) -> bool:
    """ "I work in the industry" is clear only to someone who has followed the conversation."""
    is_bare = claim.object.islower() and " " not in claim.object and not claim.measure
    is_definite = before.endswith((" the ", " this ", " that "))
    is_ongoing = claim.predicate.startswith("is_") or claim.predicate.endswith(("_in", "_on"))
    is_errand = claim.predicate.endswith("_to")  # "the gym" needs no introduction
    return (
        is_bare and is_definite and is_ongoing and not (is_errand or scene.vocabulary.type_of(claim.object))
    )


def _is_of_the_chat(scene: Scene, claim: Claim) -> bool:
    """ "Now that we've talked about Catan" tells of this conversation."""
    found = _CONVERSING.search(scene.message.text, max(0, claim.start - 20), claim.end)
    return found is not None and found[0].split()[-1][:4].lower() in claim.predicate


def _lacks_its_owner(scene: Scene, claim: Claim) -> bool:
    """ "The original price was $50" is not a price of the speaker's."""
    qualifier, _, noun = claim.predicate.partition("_")
    is_bare = noun in ("price", "cost", "amount") and qualifier in WHOLENESS["qualifiers"] and not claim.about
    return is_bare and claim.subject == scene.speaker.name
