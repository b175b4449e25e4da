"""The values in a clause: amounts, counts, dates, schedules and identifiers.

A claim about one names its measure and its topic, by which a later value finds the one that it replaces.
"""

import re
from dataclasses import dataclass

from . import timing
from .lexicon import ACTIVITIES, NOUNS, VERBS
from .phrases import Part, Phrase
from .predication import Clause
from .scene import Scene
from .timing import Fields
from .values import comparable, number_in, unit_in
from .wording import content_words, following, keywords, spell
from .words import Word

IDENTIFIERS = frozenset(["email", "phone", "url", "ip", "id", "handle", "version"])
TIMES = frozenset(["date", "clock", "weekday", "frequency"])
TOPIC_LINKS = ("of", "for", "on", "in", "at", "with", "from", "to", "per", "into")
_FOR_A_NOUN = frozenset(["one", "ones", "them", "these", "those"])


@dataclass(slots=True)
class Reading:
    """A value in a clause."""

    part: Part
    word: Word
    measure: str
    noun: Phrase | None = None
    """What is counted or labelled: "hens" in "four hens", "port" in "port 80"."""


def readings(scene: Scene, parts: list[Part]) -> list[Reading]:
    found = (_reading(scene, parts, part) for part in parts if not part.is_denied and not part.is_action)
    return [reading for reading in found if reading]


def _reading(scene: Scene, parts: list[Part], part: Part) -> Reading | None:
    phrase = part.phrase
    word = next((w for w in phrase.words if w.measure not in ("", "rate") or w.lower == "single"), None)
    if word is None and phrase.owner:  # two nights' stays
        word = next((w for w in phrase.owner.words[:1] if w.tag == "CD" or w.lower == "single"), None)
        return (
            None
            if word is None
            else Reading(
                part, word, "count", Phrase([w for w in phrase.owner.words if w is not word] or phrase.words)
            )
        )
    if word is None:
        return None
    if word.measure == "times" or (
        word.measure == "ordinal" and phrase.is_mine and phrase.words[1:2] and phrase.words[1].lower == "time"
    ):
        return Reading(part, word, "count", Phrase([Word("times", word.start, word.end, "NNS", "time")]))
    others = [w for w in phrase.words if w is not word and w.lower not in NOUNS["approximations"]]
    noun = Phrase(others, phrase.determiner, phrase.owner) if any(w.is_noun for w in others) else None
    is_before = noun is not None and phrase.words.index(word) < phrase.words.index(noun.head)
    after = scene.message.text[phrase.words[-1].end :]
    if re.match(r" (?:earlier|later|longer|shorter|away|ahead|behind)\b", after) or phrase.words[
        -1
    ].lower in ("earlier", "later"):
        return None  # a difference
    if word.measure == "ordinal":
        return (
            Reading(part, word, "count", noun)
            if phrase.is_mine and noun and noun.head.lemma not in ("birthday", "anniversary")
            else None
        )
    if word.measure not in ("number", ""):
        is_session = word.measure == "frequency" and noun is not None and noun.head.lemma in NOUNS["sessions"]
        is_modifier = (
            is_before
            and not is_session
            and word.measure != "dose"
            and (phrase.determiner is not None or word.measure in ("age", "frequency", "id"))
        )
        is_rolling = word.time is not None and word.time.relation == "since"
        return None if is_modifier or is_rolling else Reading(part, word, word.measure, noun)
    if noun and is_before and noun.head.lower not in _FOR_A_NOUN:
        is_counted = (
            noun.head.tag == "NNS"
            or noun.head.lower in ("staff", "fish", "sheep", "cattle", "crew")
            or word.lower in ("one", "1", "single")
            or (noun.head.is_name and noun.head.lower.endswith("s"))
        )
        is_counted = (
            is_counted
            and (phrase.article in ("", "a", "all") or word.lower == "single")
            and noun.head.lemma not in NOUNS["uncounted"]
        ) or noun.head.lower == "points"
        return Reading(part, word, "count", noun) if is_counted else None
    if noun and not is_before:
        if noun.head.lemma in NOUNS["stages"]:
            return Reading(part, word, "count", noun)
        is_version = (
            "." in word.text
            or noun.head.lemma == "version"
            or "tool" in scene.types(noun)
            or (noun.head.is_name and part.link == "on" and not scene.types(noun) and len(word.text) < 3)
        )
        return (
            Reading(part, word, "version" if is_version else "number", noun)
            if is_version
            or noun.head.lemma in NOUNS["attributes"] | NOUNS["spots"] | {"gate", "floor", "seat", "flight"}
            else None
        )
    rest = following(parts, part, ("of",))[1:2] or parts[parts.index(part) + 1 :][:1]
    if (rest and rest[0].link == "of") or noun:
        counted = (
            rest[0].phrase
            if rest and rest[0].link == "of" and not rest[0].phrase.is_pronoun
            else scene.thing(plural=True)
        )
        return Reading(part, word, "count", counted) if counted and word.lower != "one" else None
    return None if word.lower in ("one", "single") else Reading(part, word, "number")


def value_fields(clause: Clause, reading: Reading, topic: list[Word], scene: Scene) -> Fields:
    word, measure = reading.word, reading.measure
    counted = content_words([reading.noun]) if reading.noun else []
    topic = [
        *(
            w
            for p in clause.parts
            if p is not reading.part and p.phrase.head in topic
            for w in p.phrase.words
            if w.tag == "CD"
        ),
        *topic,
    ]
    if counted and measure == "count":
        topic = [word for word in topic if word.lemma not in NOUNS["attributes"] or word.is_name]
    told = [word for word in content_words(clause.phrases()) if word not in topic and word not in counted]
    # Names straight after a value set it apart, as a day does a time: "three from Zara".
    after = following(clause.parts, reading.part, TOPIC_LINKS)[1:2] if reading.part in clause.parts else []
    marks = [w for w in content_words(p.phrase for p in after) if w.is_name]
    days = [w.text.title() for w in clause.words if w.measure == "weekday"] if measure == "clock" else []
    is_moved = (
        clause.lemma in VERBS["changing"]
        and (clause.is_done or clause.is_passive)
        and reading.part.link in ("to", "until")
    )
    is_new = any(
        p.words[0].lower in ("new", "different", "updated")
        and (p.head.lemma in NOUNS["attributes"] or p is clause.subject)
        for p in clause.phrases()
    )
    is_up = (bool({"up", "down", "back"} & set(clause.particles)) and reading.part.link == "to") or any(
        w.lower in ("left", "remaining") for w in clause.words[1:]
    )
    fields: Fields = {
        "measure": measure,
        "value": word.time.start.date().isoformat()
        if word.time and measure == "date"
        else comparable(word.text),
        "topic": keywords([*topic, *counted])
        or (counted[-1].lemma if counted and measure == "count" and word.measure != "times" else ""),
        "context": " ".join(filter(None, (keywords(told).lower(), keywords(marks), *days))),
        "activity": _activity(clause, reading) if not is_moved else "",
        "changed": is_moved
        or clause.lemma in ("hit", "cross")
        or is_new
        or is_up
        or clause.says("change")
        or scene.is_changing,
    }
    if measure not in IDENTIFIERS | TIMES and (number := number_in(word.text)) is not None:
        unit = reading.noun.head.lower if reading.noun and measure == "count" else unit_in(word.text, measure)
        fields |= {"amount": number, "unit": unit}
    return fields


def _activity(clause: Clause, reading: Reading) -> str:
    is_liked = clause.lemma in ("like", "prefer", "love") and clause.parts[0].is_action
    verb = clause.parts[0].phrase.head.lemma if is_liked else clause.lemma
    activity = ACTIVITIES.get(verb, verb)
    if clause.aim == "want":
        return "goal"
    if activity == "finish" and any(word.measure == "rate" for word in clause.words):
        return "pace"  # ten pages a week is no tally of pages
    is_stage = (
        reading.noun is not None
        and reading.noun.head.start < reading.word.start
        and reading.noun.head.lemma in ("page", "chapter", "episode")
    )
    return activity if activity != "neutral" else "finish" if is_stage else ""


def new_values(scene: Scene, clause: Clause) -> tuple[list[Reading], str]:
    """The values that a clause gives, and the one that it names as old: "from 25 to 40"."""
    found = readings(scene, clause.parts)
    old = next((r for r in found if r.part.link in ("from", "instead of", "rather than")), None)
    if (
        old
        and len(found) > 1
        and (clause.lemma in VERBS["changing"] or clause.particles or old.part.link != "from")
    ):
        return [r for r in found if r is not old], old.word.text
    return found, ""


def one_of_each(found: list[Reading]) -> list[Reading]:
    first: dict[tuple[str, str], Reading] = {}
    for reading in found:
        first.setdefault(
            (reading.measure, reading.noun.text if reading.noun and reading.measure == "count" else ""),
            reading,
        )
    return list(first.values())[:3]


def taking_effect(scene: Scene, clause: Clause, reading: Reading) -> Fields:
    """When a value took effect. A date that is the value itself says nothing of that (rule 5)."""
    if reading.word.time or reading.measure == "count":
        return {}
    return (
        timing.when_it_happened(clause, scene.message.at)
        if clause.is_done
        else timing.while_it_holds(clause, scene.message.at)
    )


def value_text(clause: Clause, reading: Reading) -> str:
    parts = (
        following(clause.parts, reading.part, ("of", "for", "per"))
        if reading.part in clause.parts and reading.measure not in TIMES
        else [reading.part]
    )
    return spell(parts).replace(
        reading.part.phrase.text, reading.part.phrase.text + rate_after(clause, reading), 1
    )


def rate_after(clause: Clause, reading: Reading) -> str:
    """ " a week" for "ten pages a week", and "/mo" for "$9/mo"."""
    after = next((word for word in clause.words if word.start >= reading.part.phrase.words[-1].end), None)
    return f" {after.text}".replace(" /", "/") if after and after.measure == "rate" else ""
