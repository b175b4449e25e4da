"""Clauses in which someone has or does something by a number: totals, routines and spells."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...kg.model import Claim
from . import timing
from .inflection import gerund, participle, third_person
from .lexicon import MEASURED, NOUNS, VERBS
from .phrases import Part, Phrase
from .predication import Clause
from .readings import (
    IDENTIFIERS,
    TIMES,
    TOPIC_LINKS,
    Reading,
    new_values,
    one_of_each,
    rate_after,
    readings,
    taking_effect,
    value_fields,
)
from .scene import Referent, Scene
from .values import comparable, number_in
from .wording import content_words, is_contentful, keywords, spell, without


def valued_agent(scene: Scene, clause: Clause, who: Referent, base: Claim | None) -> Iterator[Claim]:
    """We keep four hens. I swim twice a week. I've had the van for six months. I'm 34."""
    found, old = new_values(scene, clause)
    found = [
        r
        for r in found
        if not (
            r.noun
            and r.measure in ("number", "version")
            and any(
                (o.word.time and o.measure != "date") or (o.word.time and o.part.link == "until")
                for o in found
            )
        )
    ]
    is_cut_off = (
        clause.aim == "stop" and not clause.is_done and all(reading.measure == "clock" for reading in found)
    )
    if clause.lemma == "try" and any(part.is_action for part in clause.parts[:1]):
        return
    if (
        clause.is_negated
        or (clause.aim not in ("", "want", "start", "decide") and not is_cut_off)
        or clause.verb is None
    ):
        return
    for reading in one_of_each(found):
        if (
            reading.measure == "frequency"
            and len(clause.parts) == 2
            and any(other.measure == "clock" for other in found)
        ):
            continue  # at seven every day
        if reading.measure == "weekday" and any(other.measure in ("clock", "frequency") for other in found):
            continue
        if reading.measure == "age" or (
            reading.measure == "number"
            and clause.lemma in ("be", "turn")
            and not reading.part.link
            and not reading.noun
            and not clause.particles
        ):
            is_plural = clause.subject is not None and clause.subject.head.lower == "we"
            if (
                clause.is_done == (clause.lemma == "turn")
                and not is_plural
                and not clause.aim
                and not re.search(r"\d ?[-–]", reading.word.text)
                and 0 < (number_in(reading.word.text) or 0) < 120
            ):
                yield scene.claim(
                    clause, who, "age", reading.word.text, value=comparable(reading.word.text).split()[0]
                )
            continue
        if (
            reading.measure == "version"
            and reading.part.link
            and clause.object
            and clause.lemma not in VERBS["changing"]
        ):
            continue  # "published it under GPL 3.0" names a choice
        is_tenure = (
            reading.measure == "duration"
            and clause.is_perfect
            and (reading.part.link == "for" or (base is not None and not reading.part.link))
        )
        reading.measure = "tenure" if is_tenure else reading.measure
        if not _is_standing(scene, clause, reading):
            continue
        told = _told_with(scene, clause, reading, found)
        if clause.companion and reading.word.measure == "times":
            told.insert(0, Part("with", clause.companion, clause.companion.first))
        topic = content_words(part.phrase for part in _topic_parts(clause, reading, told))
        if reading.measure == "tenure" and base and base.predicate in ("lives_in", "works_at"):
            topic = content_words(part.phrase for part in told if part.phrase.text == base.object) or topic
        fields = value_fields(clause, reading, topic, scene)
        is_clear = (
            (clause.lemma == "be" and reading.part.link == "on" and reading.measure == "money")
            or clause.lemma in VERBS["self_measuring"]
            or (bool(fields["activity"]) and len(told) > 1)
            or bool(clause.particles)
        )
        if (not fields["topic"] and (not is_clear or reading.measure in ("number", "date"))) or (
            reading.measure == "count" and not fields["topic"]
        ):
            continue
        if clause.lemma in MEASURED and reading.measure in ("money", "weight"):
            fields["topic"] = f"{fields['topic']} {MEASURED[clause.lemma]}".strip()
        elif (
            clause.lemma == "be"
            and reading.part.link == "on"
            and reading.measure == "money"
            and (fields.get("amount") or 0) > 9999
        ):
            fields["topic"] = "salary"  # I'm on £40,000
        if reading.measure in ("tenure", "frequency", "weekday") and base:
            fields["rests_on"] = base.predicate
        if reading.measure in ("tenure", "frequency") and fields["topic"]:
            fields["activity"] = ""
        predicate, text = _agent_predicate(clause, told[0], reading), spell(told).removesuffix(" now")
        if scene.vocabulary.holds_one(predicate):
            continue  # "I live in Leeds with two cats" names no second home
        if name := scene.name_in(told[0].phrase) if scene.role_in(told[0].phrase) else "":
            fields["topic"], text = name, text if name in text else text.replace(told[0].phrase.text, name, 1)
        if (
            reading.measure == "frequency"
            and reading.noun
            and reading.word is not reading.part.phrase.words[-1]
        ):
            if reading.part.phrase.is_mine:
                continue  # `routine` reads it
            predicate, text = "has", spell(told[told.index(reading.part) :])  # my weekly piano lessons
        if (
            reading.measure == "count"
            and reading.noun
            and reading.word.measure != "times"
            and reading.noun.head not in [w for p in told for w in p.phrase.words]
        ):
            noun = f"of {reading.noun.text}" if reading.noun.owner else without(reading.noun, ("good", "new"))
            text = f"{reading.word.text} {noun}"
        if comparable(reading.word.text) not in comparable(text):
            text = spell([p for p in told if p is told[0] or p is reading.part])
        if reading.word.text not in text and reading.measure == "count":
            text = spell([reading.part])
        rate = rate_after(clause, reading) if reading.measure not in TIMES else ""
        kind = "plan" if clause.aim == "want" or reading.measure == "date" else "state"
        lapses = (
            {"valid_to": reading.word.time.end} if reading.word.time and reading.measure == "date" else {}
        )
        since = (
            taking_effect(scene, clause, reading)
            if reading.measure != "tenure" and not clause.is_perfect
            else {}
        )
        object_type = (
            next(iter(scene.types(reading.noun)), "") if reading.noun and reading.measure == "count" else ""
        )
        yield scene.claim(
            clause,
            who,
            predicate,
            text.replace(reading.part.phrase.text, reading.part.phrase.text + rate, 1),
            kind=kind,
            replaces=old,
            object_type=object_type,
            **fields,
            **since | lapses,
        )


def routine(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """It reminds me of my weekly piano lesson."""
    for part in clause.parts:
        phrase = part.phrase
        word = next((w for w in phrase.words[:-1] if w.measure == "frequency"), None)
        is_current = (
            clause.tense == "present"
            and not clause.is_negated
            and NOUNS["not_current"].isdisjoint(w.lower for w in phrase.words)
        )
        if word and phrase.is_mine and is_current and phrase.head.lemma in NOUNS["sessions"]:
            noun = Phrase([w for w in phrase.words if w is not word])
            fields = value_fields(clause, Reading(part, word, "frequency", noun), [], scene) | {
                "activity": ""
            }
            if fields["topic"]:
                yield scene.claim(clause, scene.speaker, "has", without(phrase, ("own",)), **fields)


def own_value(scene: Scene, clause: Clause, reading: Reading) -> Claim | None:
    """A value that names no topic is the speaker's: "down to 80 kg", "up to nine hens"."""
    if reading.measure not in ("weight", "count"):
        return None
    fields = (
        value_fields(clause, reading, [], scene)
        | {"changed": True}
        | ({"topic": "weight", "activity": ""} if reading.measure == "weight" else {"activity": ""})
    )
    return scene.claim(
        clause,
        scene.speaker,
        "weighs" if reading.measure == "weight" else "has",
        reading.part.phrase.text,
        **fields,
    )


def value_of_last_clause(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """I go to yoga, which is twice a week. I've kept up my diet, it's been three weeks."""
    found, before = readings(scene, clause.parts), scene.clauses[-1] if scene.clauses else None
    if (
        before is None
        or len(found) != 1
        or len(clause.parts) != 1
        or clause.lemma not in ("be", "do")
        or clause.is_negated
    ):
        return
    reading, is_elapsed = (
        found[0],
        clause.subject is not None and clause.subject.head.lower == "it" and clause.is_perfect,
    )
    things = [part.phrase for part in before.parts if is_contentful(part.phrase) and not part.is_action]
    if not things or scene.subject(before) != scene.speaker or not (clause.mark or clause.opener):
        return
    if reading.measure == "frequency" and not reading.noun:
        predicate, thing, text = "does", things[0], f"{things[0].text} {reading.word.text}"
    elif (
        reading.measure == "duration"
        and is_elapsed
        and not before.aim
        and not re.match(r" since \w+ (?:last|\w+ last)\b", scene.message.text[reading.word.end :])
    ):
        reading.measure = "tenure"
        predicate, thing, text = "has_kept_up", things[-1], f"{things[-1].text} for {reading.word.text}"
    else:
        return
    fields = value_fields(clause, reading, content_words([thing]), scene)
    yield scene.claim(clause, scene.speaker, predicate, text, start=before.words[0].start, **fields)


def _is_standing(scene: Scene, clause: Clause, reading: Reading) -> bool:
    """Whether a value holds until it is restated, as a total or a routine does, or told of one occasion."""
    measure, part = reading.measure, reading.part
    if measure == "date":
        is_ahead = reading.word.time is not None and reading.word.time.end > scene.message.at
        is_ahead = is_ahead and not (clause.is_progressive and reading.word.lower == "today")
        return (
            is_ahead
            and not (clause.lemma == "have" and clause.tense == "past")
            and (
                clause.lemma in ("have", "book", "schedule", "give")
                or (part.link == "until" and clause.aim == "decide")
            )
            and clause.aim != "want"
        )
    if (measure == "money" and part.link == "for" and clause.is_done and clause.object) or (
        measure == "count" and part.link == "with" and clause.object and clause.lemma != "have"
    ):
        return False  # a price, or a remark on the side
    if measure == "url" and part.link in ("from", "on", "at", "through"):
        return False  # a shop
    if clause.aim == "want":
        return measure in ("count", "weight", "money", "clock") and clause.lemma in VERBS["tallying"] | {
            "lose",
            "save",
            "read",
            "get",
            "run",
        }
    if (
        clause.lemma
        in VERBS["empty"]
        - {"keep", "make", "put", "get", "be", "manage", "try", "see", "give", "need", "leave"}
        and not (measure == "frequency" and reading.noun)
    ) or (part.is_inner and clause.lemma not in ("like", "prefer", "love")):
        return False
    if clause.tense == "past" and clause.aim not in ("start", "decide"):
        is_moved = part.link == "to" and (clause.lemma in VERBS["changing"])
        is_tally = (
            clause.lemma in VERBS["tallying"] or clause.says("running") or reading.word.measure == "ordinal"
        )
        is_tally = is_tally and (
            clause.lemma not in ("attend", "try", "visit", "watch", "read")
            or not timing.spans(clause, scene.message.at)
        )
        return (
            is_moved
            or (is_tally and measure in ("count", "number", "weight", "money", "distance"))
            or (measure in IDENTIFIERS and clause.lemma in ("give", "get", "assign"))
        )
    if measure == "duration":
        return ((part.link != "in" or clause.lemma == "put") and reading.word.time is None) or (
            part.link == "for" and clause.says("habit")
        )
    return not (clause.is_progressive and not clause.is_perfect and timing.coming(clause, scene.message.at))


def _told_with(scene: Scene, clause: Clause, reading: Reading, found: list[Reading]) -> list[Part]:
    """The parts that make a value readable: those before it, and those that say what it is of."""
    others = [
        r.part
        for r in found
        if r is not reading and r.measure not in ("weekday", "version") and reading.measure != "weekday"
    ]
    index = clause.parts.index(reading.part)
    before = [
        _resolved(scene, p)
        for p in clause.parts[:index]
        if p not in others and not (p.phrase.is_time or p.link == "from")
    ]
    before = [p for p in before if not p.phrase.is_pronoun]
    before = [] if reading.part.is_listed or reading.part.link == "including" else before[:3]
    after = []
    for part in (
        p for p in clause.parts[index + 1 : index + 4] if p.phrase.head.lower not in ("left", "remaining")
    ):
        if (
            part.link not in TOPIC_LINKS
            or part.is_listed
            or part.is_action
            or part.phrase.is_time
            or (part in others and part.link != "for")
        ):
            break
        if _resolved(scene, part).phrase.is_pronoun:
            break
        after.append(_resolved(scene, part))
    return [*before, reading.part, *after]


def _resolved(scene: Scene, part: Part) -> Part:
    pronoun = part.phrase.head.lower
    thing = scene.thing(plural=pronoun == "them") if pronoun in ("it", "them") else None
    return replace(part, phrase=thing) if thing else part


def _topic_parts(clause: Clause, reading: Reading, told: list[Part]) -> list[Part]:
    if (
        reading.measure == "count"
        and reading.noun
        and reading.noun.head.lemma not in ("time", "person", "people", "point")
        and keywords(content_words([reading.noun]))
    ):
        return []
    if reading.measure == "frequency" and reading.noun and keywords(content_words([reading.noun])):
        return []
    others = [
        p
        for p in told
        if p is not reading.part
        and not (p.phrase.value or p.phrase.is_adjective)
        and keywords(content_words([p.phrase]))
    ]
    if others and others[0].is_action and clause.lemma in ("like", "prefer", "love"):
        return others[1:2]
    return others[:2] if others and others[0].is_action else others[:1]


def _agent_predicate(clause: Clause, first: Part, reading: Reading) -> str:
    verb = clause.lemma
    link = (
        ""
        if first.link == "including" or (first.is_action and verb not in ("like", "prefer", "love"))
        else first.link
    )
    if clause.aim == "want":
        form = f"aims_to_{verb}"
    elif clause.aim == "stop" or clause.modal == "can":
        form = f"can_{verb}" if clause.modal else f"stops_{gerund(verb)}"
    elif verb in VERBS["changing"] and clause.is_done and reading.part.link == "to" and first is reading.part:
        return "has" if reading.measure == "count" else "is_at"
    elif (
        clause.is_done
        or reading.measure == "tenure"
        or (clause.is_perfect and reading.measure in ("count", "duration"))
    ):
        form = third_person(verb) if clause.aim else f"has_{participle(verb)}"
    else:
        form = f"is_{participle(verb)}" if clause.is_passive else third_person(verb)
    particles = [p for p in clause.particles if p in ("up", "down", "out", "off", "in")][:1]
    return "_".join(filter(None, (form, *particles, link))).replace(" ", "_")
