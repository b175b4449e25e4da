"""The forms of English verbs."""

import re

from ..spacy_model import english_words
from . import lexicon

_IRREGULAR = {base: rest for base, *rest in map(str.split, lexicon.VERB_FORMS["irregular"])}
_VOWELS = "aeiou"


def third_person(verb: str) -> str:
    if verb in ("be", "have"):
        return "is" if verb == "be" else "has"
    if verb.endswith(("s", "sh", "ch", "x", "z", "o")):
        return verb + "es"
    return verb[:-1] + "ies" if _ends_in_consonant_and_y(verb) else verb + "s"


def past(verb: str) -> str:
    if verb in _IRREGULAR:
        return _IRREGULAR[verb][0]
    if _ends_in_consonant_and_y(verb):
        return verb[:-1] + "ied"
    return verb + "d" if verb.endswith("e") else _doubled(verb) + "ed"


def participle(verb: str) -> str:
    return _IRREGULAR[verb][1] if verb in _IRREGULAR else past(verb)


def gerund(verb: str) -> str:
    if verb.endswith("ie"):
        return verb[:-2] + "ying"
    is_silent_e = verb.endswith("e") and not verb.endswith(("ee", "ye", "oe")) and verb != "be"
    return (verb[:-1] if is_silent_e else _doubled(verb)) + "ing"


def _doubled(verb: str) -> str:
    is_short = re.fullmatch(r"[^aeiou]+[aeiou][bdgmnprt]", verb)
    return verb + verb[-1] if is_short or verb in lexicon.VERB_FORMS["doubling"] else verb


def _ends_in_consonant_and_y(verb: str) -> bool:
    return len(verb) > 1 and verb.endswith("y") and verb[-2] not in _VOWELS


def _known_forms() -> dict[str, tuple[str, str]]:
    frames = (frame for table in lexicon.FRAMES.values() for group in table.values() for frame in group)
    verbs = {verb for frame in frames for verb in frame.split()[0].split("|")}
    verbs.update(_IRREGULAR, lexicon.VERB_FORMS["regular"], lexicon.VERB_FORMS["doubling"])
    verbs.update(*lexicon.VERBS.values(), lexicon.INSTRUCTIONS["verbs"])
    forms = {}
    inflections = ((participle, "VBN"), (gerund, "VBG"), (third_person, "VBZ"), (past, "VBD"), (str, "VBP"))
    for inflect, tag in inflections:
        forms.update({inflect(verb): (verb, tag) for verb in sorted(verbs)})
    forms.update(am=("be", "VBP"), are=("be", "VBP"), were=("be", "VBD"), be=("be", "VB"))
    forms.update(canceled=("cancel", "VBD"), traveled=("travel", "VBD"), learnt=("learn", "VBD"))
    return forms


FORMS = _known_forms()
"""The base and the tag of each form of the verbs in the lexicon. A past form may also be a participle."""


def as_verb(word: str) -> tuple[str, str] | None:
    """The base and tag of a word read as a verb, if English has such a verb."""
    if word in FORMS:
        return FORMS[word]
    for ending, tag in (
        ("ies", "VBZ"),
        ("ied", "VBD"),
        ("ing", "VBG"),
        ("ed", "VBD"),
        ("es", "VBZ"),
        ("s", "VBZ"),
        ("", "VBP"),
    ):
        stem = word.removesuffix(ending)
        if word.endswith(ending):
            bases = (
                [stem + "y"]
                if ending.startswith("ie")
                else [stem + "e", stem, stem[:-1] * (stem[-1:] == stem[-2:-1])]
            )
            for base in bases if ending not in ("", "s") else [stem]:
                known = english_words("verb")
                if base in known or (base.startswith(("re", "un")) and base[2:].lstrip("-") in known):
                    return base, tag
    return None
