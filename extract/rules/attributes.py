"""Clauses that give a thing or an attribute a value: a rent, a deadline, an e-mail address."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from ...kg.model import Claim
from ...kg.ontology import snake_case
from . import timing
from .inflection import participle, past, third_person
from .lexicon import NOUNS, VERBS
from .phrases import Part, Phrase
from .predication import Clause
from .readings import (
    IDENTIFIERS,
    TIMES,
    Reading,
    new_values,
    one_of_each,
    readings,
    taking_effect,
    value_fields,
    value_text,
)
from .scene import Referent, Scene
from .timing import Fields
from .wording import content_words, following, is_contentful, keywords, spell
from .words import Word

_NAMES = {
    "date": "date",
    "clock": "time",
    "weekday": "day",
    "frequency": "schedule",
    "money": "amount",
    "number": "is",
    "count": "has",
    "id": "is",
    "ip": "address",
    "percent": "is",
}


def valued_thing(scene: Scene, clause: Clause) -> list[Claim]:
    """My rent is $900. The audit is due on 3 May. They moved standup to ten. Only $60 left on the card."""
    found, old = new_values(scene, clause)
    thing, qualifiers = _thing_given_a_value(scene, clause, found)
    found = [r for r in found if r.part.phrase is not thing and r.part not in qualifiers]
    if (
        thing is None
        or not found
        or (
            clause.object
            and not any(r.part.phrase is clause.object for r in found)
            and thing is clause.subject
            and clause.lemma not in ("be", "have")
            and all(r.measure in TIMES for r in found)
            and clause.tense == "present"
            and scene.types(clause.object)
        )
    ):
        return []
    is_moved = thing is not clause.subject or (clause.lemma in VERBS["changing"] and clause.is_done)
    if (clause.is_negated and found[0].part.link != "until") or clause.lemma in VERBS["empty"] - VERBS[
        "changing"
    ] - {"be", "come", "end", "leave", "remain", "become", "make", "happen"}:
        return []
    claims = []
    for reading in one_of_each(found):
        is_dated_event = reading.word.time is not None and (
            reading.word.time.end <= scene.message.at or (reading.measure == "duration" and clause.is_perfect)
        )
        is_when = is_dated_event and (
            clause.tense == "past" or len(found) > 1 or clause.is_perfect or clause.verb is None
        )
        is_when = is_when and not (
            is_moved and reading.part.link in ("to", "until") and reading.measure == "date"
        )
        if is_when or (
            reading.word.time and not _is_schedule(clause, reading, len(found), is_moved=is_moved)
        ):
            continue
        claim = value_of(scene, clause, thing, qualifiers, reading, is_moved=is_moved)
        claims += [replace(claim, replaces=old)] if claim else []
    return claims


def owed_by(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """The form has to be in by 3 May."""
    thing, who = clause.subject, scene.subject(clause)
    for reading in readings(scene, clause.parts) if thing and who and who.kind == "thing" else ():
        if thing and who and reading.measure == "date" and reading.part.link == "by":
            fields = value_fields(clause, reading, content_words([thing]), scene) | {"activity": ""}
            yield scene.claim(clause, who, "is_due", reading.word.text, **fields)


def _is_schedule(clause: Clause, reading: Reading, values: int, *, is_moved: bool) -> bool:
    """Whether a date is the thing's own, and not just when the clause holds."""
    if reading.measure != "date":
        return clause.lemma in ("be", "last", "take")
    is_relative = reading.word.lower.startswith(("today", "this ", "tonight", "last "))
    if is_moved and clause.verb:
        return reading.part.link in ("to", "until", "for")
    is_said_of = (
        clause.lemma in ("be", "")
        and clause.object is not None
        and clause.object.head.lower not in ("due", "back")
    )
    return not (is_relative and (values > 1 or clause.verb is None or clause.is_progressive)) and not (
        is_said_of and clause.verb
    )


def _thing_given_a_value(
    scene: Scene, clause: Clause, found: list[Reading]
) -> tuple[Phrase | None, list[Part]]:
    subject, direct = clause.subject, clause.object
    if clause.verb is None:
        named = [
            part
            for part in clause.parts
            if is_contentful(part.phrase) or part.phrase.head.lemma in NOUNS["attributes"]
        ]
        named = [
            part
            for part in named
            if not any(r.part is part for r in found) and part.phrase.head.lower != "left"
        ]
        is_update = (
            clause.says("change")
            or bool(clause.particles)
            or any(w.lower in ("left", "due", "new", "remaining") for w in clause.words)
        )
        is_label = (
            bool(named)
            and named[0].phrase.head.lemma in NOUNS["attributes"]
            and len(scene.message.text) < 400
        )
        is_elapsed = any(r.measure == "duration" and r.part is clause.parts[0] for r in found)
        return (named[0].phrase, []) if named and (is_update or is_label) and not is_elapsed else (None, [])
    is_target = any(
        r.part.link in ("to", "until", "for", "at")
        and (r.part.link in ("to", "until") or clause.lemma in ("set", "reschedule", "book", "schedule"))
        for r in found
    )
    if clause.opener == "which" and clause.lemma == "bring":
        return None, []  # "which brings the total to 12" does not say of what
    is_transitive = (
        direct is not None
        and (
            clause.lemma in VERBS["changing"] | {"book", "schedule"}
            or direct.head.lemma in NOUNS["occasional"]
        )
        and is_target
        and not any(r.part.phrase is direct and r.measure == "count" for r in found)
    )
    if (
        is_transitive
        and direct
        and (clause.is_done or clause.aim == "decide" or clause.is_progressive or clause.mood == "command")
    ):
        if direct.head.lower in ("me", "us"):
            return None, []
        return (
            scene.thing(plural=False) or _earlier_thing(scene) if direct.is_pronoun else direct
        ), following(
            clause.parts, next(p for p in clause.parts if p.phrase is direct), ("of", "for", "with")
        )[1:]
    if (
        subject is not None
        and subject.head.lower == "it"
        and clause.lemma in VERBS["changing"] | {"be"}
        and clause.tense != "past"
    ) or (subject is not None and subject.head.lower == "it" and is_target):
        is_elapsed, last = clause.is_perfect and clause.lemma == "be", scene.thing(plural=False)
        is_attribute = last is not None and last.is_mine and last.head.lemma in NOUNS["attributes"]
        return (
            None
            if is_elapsed or not (is_attribute or clause.says("change") or is_target or scene.is_changing)
            else last or _earlier_thing(scene)
        ), []
    if subject is not None and subject.head.lower == "there" and clause.tense == "present":
        return next(
            (p.phrase for p in clause.parts[1:2] if p.link in ("in", "on") and p.phrase.is_mine), None
        ), []
    who = scene.subject(clause)
    is_attribute = (
        subject is not None
        and subject.head.lemma in NOUNS["attributes"]
        and subject.article not in ("a", "an", "your", "this", "that")
    )
    if (
        subject is None
        or subject.words[0].lower in NOUNS["favorite"]
        or not (is_attribute or (who is not None and not who.is_animate))
    ):
        return None, []
    return subject, clause.qualifiers


def _earlier_thing(scene: Scene) -> Phrase | None:
    earlier = scene.earlier()
    return (
        earlier.thing(plural=False) if earlier and earlier.message.speaker == scene.message.speaker else None
    )


def value_of(
    scene: Scene, clause: Clause, thing: Phrase, qualifiers: list[Part], reading: Reading, *, is_moved: bool
) -> Claim | None:
    if thing.words[0].lower in ("more", "extra"):
        return None  # "more time" is no attribute
    phrases = [*(part.phrase for part in qualifiers if not part.phrase.is_time), thing]
    labels = [
        word
        for phrase in phrases
        for word in phrase.words
        if word.measure and not word.time and word.measure != "frequency"
    ]
    fields = value_fields(clause, reading, [*labels, *content_words(phrases)], scene)
    text = value_text(clause, reading)
    is_over = (
        clause.tense == "past"
        and not is_moved
        and clause.lemma not in VERBS["tallying"]
        and not (clause.is_passive and reading.measure in TIMES)
    )
    is_over = (
        is_over
        or clause.aim == "used"
        or any(w.lower in ("old", "previous", "original", "former") for w in thing.words[:-1])
    )
    if thing.head.lemma in NOUNS["attributes"] and (
        clause.lemma in ("be", "", "stand", "sit") or is_moved or clause.is_passive
    ):
        fields |= timing.while_it_held(clause, scene.message.at) if is_over else {}
        return attribute_claim(
            scene, clause, thing, qualifiers, text, fields | taking_effect(scene, clause, reading)
        )
    who = scene.refer(thing)
    is_incidental = reading.part.link == "with" or clause.words[-1].lower == "off"  # a discount is no price
    if (
        who is None
        or is_incidental
        or (not scene.is_brief and not (thing.determiner or thing.is_name) and reading.measure in TIMES)
    ):
        return None
    if qualifiers and who.kind == "thing":
        who = replace(who, name=f"{who.name} {spell(qualifiers[:1], with_link=True)}")
    if is_over:
        if reading.measure not in ("money", "duration") or clause.verb is None:
            return None
        amount = {name: fields[name] for name in ("amount", "unit") if name in fields}
        verb = "cost" if reading.measure == "money" and clause.lemma == "be" else past(clause.lemma)
        return scene.claim(
            clause,
            who,
            verb,
            text,
            kind="event",
            **amount,
            **timing.when_it_happened(clause, scene.message.at),
        )
    return scene.claim(
        clause,
        who,
        _predicate(clause, reading, is_moved=is_moved),
        text,
        **fields,
        **taking_effect(scene, clause, reading),
    )


def _predicate(clause: Clause, reading: Reading, *, is_moved: bool) -> str:
    if any(word.lower == "due" for word in clause.words):
        return "is_due"
    if is_moved or clause.lemma in ("be", "") or clause.is_negated:
        return (
            "is"
            if reading.noun and reading.measure != "count"
            else _NAMES.get(reading.measure, "version" if reading.measure == "version" else "is")
        )
    form = f"is_{participle(clause.lemma)}" if clause.is_passive else third_person(clause.lemma)
    return "_".join(
        filter(None, (form, reading.part.link if reading.part is clause.parts[0] else ""))
    ).replace(" ", "_")


def attribute_claim(
    scene: Scene, clause: Clause, thing: Phrase, qualifiers: list[Part], text: str, fields: Fields
) -> Claim | None:
    """ "My rent" is the speaker's rent, and "the budget for the bathroom" is the bathroom's budget."""
    owner, words = (
        scene.owner(thing),
        [
            w
            for w in thing.words
            if w.lower not in ("new", "current", "old", "previous", "latest", "different", "updated")
        ]
        or thing.words,
    )
    holder = next(
        (
            part.phrase
            for part in qualifiers[:1]
            if part.link in ("of", "for", "on") and is_contentful(part.phrase)
        ),
        None,
    )
    first = next(
        (
            i
            for i, word in enumerate(words)
            if all(w.lemma in NOUNS["attributes"] | NOUNS["generic"] for w in words[i:])
        ),
        0,
    )
    is_personal = thing.article == "my" or (owner is not None and owner.is_animate and thing.article != "our")
    if owner is None and (thing.owner or thing.article in ("his", "her", "their")):
        return None
    if holder and not is_personal and (held := scene.refer(holder)):
        owner, qualifiers = held, qualifiers[1:]
    elif (first and words[first - 1].is_noun and not is_personal and thing.owner is None) or (
        first > 1 and words[-1].lemma in ("budget", "deadline")
    ):
        owner, words = Referent(Phrase(words[:first]).text, "thing"), words[first:]
    elif (
        owner is None
        and thing.article == "the"
        and not scene.is_brief
        and scene.message.role == "user"
        and len(words) == 1
        and words[0].lemma not in ("deadline", "budget", "rent", "balance", "version", "password", "code")
    ):
        return None
    predicate = scene.vocabulary.canonical(" ".join(word.text for word in words))
    if predicate in ("works_as", "works_at", "lives_in", "name") and fields.get("measure") != "choice":
        return None  # "a new job in three months" gives the job no value
    told = [part for part in qualifiers if is_contentful(part.phrase)][:2]
    if told and len(text.split()) + len(spell(told, with_link=True).split()) <= 10:
        text = f"{text} {spell(told, with_link=True)}"
    about = keywords(content_words(part.phrase for part in told))
    is_unplaced = predicate in NOUNS["occasional"] and is_personal and not about and not fields.get("changed")
    if is_unplaced and (not scene.is_brief or scene.earlier()) and (occasion := scene.occasion()):
        about = keywords(content_words([occasion])).lower()
        fields = fields | {"topic": f"{about} {predicate}"}
    return scene.claim(
        clause,
        owner or scene.speaker,
        predicate or snake_case(thing.text),
        text,
        exclusive=True,
        about=about,
        **fields | {"activity": ""},
    )


def _premodified(scene: Scene, clause: Clause, parts: list[Part], part: Part) -> Iterator[Claim]:
    """I have a 60-day streak on Duolingo. Our team is doing well, with a 4-1 record."""
    subject, (value, *rest) = clause.subject, part.phrase.words
    is_own = subject is not None and (subject.is_mine or scene.refer(subject) == scene.speaker)
    if (
        is_own
        and clause.mood == "statement"
        and clause.tense == "present"
        and not (clause.aim or clause.is_negated)
    ):
        qualifiers = following(parts, part, ("on", "in", "for"))[1:2]
        topic = content_words([*(p.phrase for p in qualifiers), *filter(None, [subject]), Phrase(rest)])
        fields = value_fields(clause, Reading(part, value, value.measure), topic, scene)
        yield from filter(
            None,
            [
                attribute_claim(
                    scene, clause, Phrase(rest, Word("my", 0, 0, "PRP$")), qualifiers, value.text, fields
                )
            ],
        )


def apposed_values(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """My email, a@b.example. My best time of 24:10. A new customer id, K-2210."""
    parts = [
        *clause.fronted,
        *([Part("", clause.subject, clause.subject.first)] if clause.subject else []),
        *clause.qualifiers,
        *clause.parts,
    ]
    for index, part in enumerate(parts):
        phrase = part.phrase
        inside = [
            w for w in phrase.words[1:] if w is phrase.words[-1] and w.measure in IDENTIFIERS - {"version"}
        ]
        thing = Phrase(phrase.words[:-1], phrase.determiner, phrase.owner) if inside else phrase
        if (
            len(phrase.words) > 1
            and phrase.words[0].measure in ("duration", "number", "money")
            and phrase.article in ("a", "an")
            and phrase.head.lemma in ("streak", "record", "budget")
        ):
            yield from _premodified(scene, clause, parts, part)
        is_new = thing.words[0].lower == "new" or any(
            word.lower in ("personal", "best") for word in thing.words
        )
        is_new = is_new or (
            thing.words[0].lower in ("different", "updated", "fresh", "replacement") and bool(phrase.apposed)
        )
        is_own = (
            thing.is_mine
            or thing.owner
            or is_new
            or (
                clause.verb is None
                and not thing.determiner
                and phrase.apposed
                and len(scene.message.text) < 400
            )
        )
        if (
            thing.head.lemma not in NOUNS["attributes"]
            or not is_own
            or any(w.lower in ("old", "previous", "former") for w in thing.words)
        ):
            continue
        later = parts[index + 1 :]
        given = [Part("", other, other.first) for other in ([Phrase(inside)] if inside else phrase.apposed)]
        given += [
            p
            for i, p in enumerate(later[:3])
            if p.link == "of" and (i == 0 or later[i - 1].phrase.head.lemma in NOUNS["attributes"])
        ]
        for reading in readings(scene, given)[:1]:
            qualifiers = (
                [p for p in following(parts, part, ("in", "for", "at", "on"))[1:2] if not p.phrase.value]
                if phrase is not clause.subject
                else []
            )
            fields = value_fields(
                clause, reading, content_words([*(p.phrase for p in qualifiers), thing]), scene
            )
            owned = thing if thing.is_mine or thing.owner else Phrase(thing.words, Word("my", 0, 0, "PRP$"))
            rest = [
                replace(reading.part, link=""),
                *takewhile(
                    lambda p: p.link in ("of", "for", "per"),
                    (p for p in later if p.start.start > reading.word.start),
                ),
            ]
            claim = attribute_claim(
                scene,
                clause,
                owned,
                qualifiers,
                spell(rest if reading.measure == "volume" else rest[:1]),
                fields,
            )
            if claim:
                yield replace(
                    claim, start=phrase.first.start, end=max(reading.word.end, phrase.words[-1].end)
                )
