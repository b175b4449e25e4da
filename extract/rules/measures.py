"""Clauses that give something a value: an amount, a count, a date, a schedule or an identifier.

Each claim names its measure and its topic, by which a later value finds the one that it replaces.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from ...kg.model import Claim
from ...kg.ontology import snake_case
from . import timing
from .inflection import participle, past, third_person
from .lexicon import ACTIVITIES, MEASURED, NOUNS, VERBS
from .phrases import Part, Phrase
from .predication import Clause
from .scene import Referent, Scene
from .timing import Fields
from .values import comparable, number_in, unit_in
from .wording import content_words, following, is_contentful, keywords, spell, without
from .words import Word

_IDENTIFIERS = frozenset(["email", "phone", "url", "ip", "id", "handle", "version"])
_TIMES = frozenset(["date", "clock", "weekday", "frequency"])
_NAMES = {"date": "date", "clock": "time", "weekday": "day", "frequency": "schedule", "money": "amount", "number": "is", "count": "has", "id": "is", "ip": "address", "percent": "is"}
_TOPIC_LINKS = ("of", "for", "on", "in", "at", "with", "from", "to", "per")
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
        return word and Reading(part, word, "count", Phrase([w for w in phrase.owner.words if w is not word] or phrase.words))
    if word is None:
        return None
    if word.measure == "times":
        return Reading(part, word, "count", Phrase([Word("times", word.start, word.end, "NNS", "time")]))
    others = [w for w in phrase.words if w is not word and w.lower not in NOUNS["approximations"]]
    noun = Phrase(others, phrase.determiner, phrase.owner) if any(w.is_noun for w in others) else None
    is_before = noun is not None and phrase.words.index(word) < phrase.words.index(noun.head)
    if word.measure == "ordinal":
        return Reading(part, word, "count", noun) if phrase.is_mine and noun and noun.head.lemma not in ("birthday", "anniversary") else None
    if word.measure not in ("number", ""):
        is_session = word.measure == "frequency" and noun is not None and noun.head.lemma in NOUNS["sessions"]
        is_modifier = is_before and not is_session and word.measure != "dose" and (phrase.determiner is not None or word.measure in ("age", "frequency", "id"))
        is_rolling = word.time is not None and word.time.relation == "since"
        return None if is_modifier or is_rolling else Reading(part, word, word.measure, noun)
    if noun and is_before and noun.head.lower not in _FOR_A_NOUN:
        is_counted = noun.head.tag == "NNS" or word.lower in ("one", "1", "single") or noun.head.is_name and noun.head.lower.endswith("s")
        is_counted = is_counted and (phrase.article in ("", "a", "all") or word.lower == "single") and noun.head.lemma not in NOUNS["uncounted"] or noun.head.lower == "points"
        return Reading(part, word, "count", noun) if is_counted else None
    if noun and not is_before:
        if noun.head.lemma in NOUNS["stages"]:
            return Reading(part, word, "count", noun)
        is_version = "." in word.text or noun.head.lemma == "version" or "tool" in scene.types(noun)
        return Reading(part, word, "version" if is_version else "number", noun) if is_version or noun.head.lemma in NOUNS["attributes"] | NOUNS["spots"] | {"gate", "floor", "seat", "flight"} else None
    rest = following(parts, part, ("of",))[1:2] or parts[parts.index(part) + 1 :][:1]
    if rest and rest[0].link == "of" or noun:
        counted = rest[0].phrase if rest and rest[0].link == "of" and not rest[0].phrase.is_pronoun else scene.thing(plural=True)
        return Reading(part, word, "count", counted) if counted and word.lower != "one" else None
    return None if word.lower in ("one", "single") else Reading(part, word, "number")


def _value_fields(clause: Clause, reading: Reading, topic: list[Word], scene: Scene) -> Fields:
    word, measure = reading.word, reading.measure
    counted = content_words([reading.noun]) if reading.noun else []
    topic = [*(w for p in clause.parts if p is not reading.part and p.phrase.head in topic for w in p.phrase.words if w.tag == "CD"), *topic]
    if counted and measure == "count":
        topic = [word for word in topic if word.lemma not in NOUNS["attributes"] or word.is_name]
    told = [word for word in content_words(clause.phrases()) if word not in topic and word not in counted]
    # Names straight after a value set it apart, as a day does a time: "three from Zara", "at nine on Sundays".
    after = following(clause.parts, reading.part, _TOPIC_LINKS)[1:2] if reading.part in clause.parts else []
    marks = [w for w in content_words(p.phrase for p in after) if w.is_name]
    days = [w.text.title() for w in clause.words if w.measure == "weekday"] if measure == "clock" else []
    is_moved = clause.lemma in VERBS["changing"] and (clause.is_done or clause.is_passive) and reading.part.link in ("to", "until")
    is_new = any(p.words[0].lower in ("new", "different", "updated") and (p.head.lemma in NOUNS["attributes"] or p is clause.subject) for p in clause.phrases())
    is_up = bool({"up", "down", "back"} & set(clause.particles)) and reading.part.link == "to" or any(w.lower in ("left", "remaining") for w in clause.words[1:])
    fields: Fields = {
        "measure": measure,
        "value": word.time.start.date().isoformat() if word.time and measure == "date" else comparable(word.text),
        "topic": keywords([*topic, *counted]),
        "context": " ".join(filter(None, (keywords(told).lower(), keywords(marks), *days))),
        "activity": _activity(clause, reading) if not is_moved else "",
        "changed": is_moved or is_new or is_up or clause.says("change") or scene.is_changing,
    }
    if measure not in _IDENTIFIERS | _TIMES and (number := number_in(word.text)) is not None:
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
    is_stage = reading.noun is not None and reading.noun.head.start < reading.word.start and reading.noun.head.lemma in ("page", "chapter", "episode")
    return activity if activity != "neutral" else "finish" if is_stage else ""


def new_values(scene: Scene, clause: Clause) -> tuple[list[Reading], str]:
    """The values that a clause gives, and the one that it names as old: "from 25 to 40"."""
    found = readings(scene, clause.parts)
    old = next((r for r in found if r.part.link in ("from", "instead of", "rather than")), None)
    if old and len(found) > 1 and (clause.lemma in VERBS["changing"] or clause.particles or old.part.link != "from"):
        return [r for r in found if r is not old], old.word.text
    return found, ""


def valued_thing(scene: Scene, clause: Clause) -> list[Claim]:
    """My rent is $900. The audit is due on 3 May. They moved standup to ten. Only $60 left on the card."""
    found, old = new_values(scene, clause)
    thing, qualifiers = _thing_given_a_value(scene, clause, found)
    found = [r for r in found if r.part.phrase is not thing and r.part not in qualifiers]
    if thing is None or not found or (clause.object and not any(r.part.phrase is clause.object for r in found) and thing is clause.subject and clause.lemma not in ("be", "have") and all(r.measure in _TIMES for r in found) and clause.tense == "present" and scene.types(clause.object)):
        return []
    is_moved = thing is not clause.subject or (clause.lemma in VERBS["changing"] and clause.is_done)
    if (clause.is_negated and found[0].part.link != "until") or clause.lemma in VERBS["empty"] - VERBS["changing"] - {"be", "come", "end", "leave", "remain", "become", "make", "happen"}:
        return []
    claims = []
    for reading in _one_of_each(found):
        is_dated_event = reading.word.time is not None and (reading.word.time.end <= scene.message.at or reading.measure == "duration" and clause.is_perfect)
        is_when = is_dated_event and (clause.tense == "past" or len(found) > 1 or clause.is_perfect or clause.verb is None)
        if is_when or (reading.word.time and not _is_schedule(clause, reading, len(found), is_moved=is_moved)):
            continue
        claim = value_of(scene, clause, thing, qualifiers, reading, is_moved=is_moved)
        claims += [replace(claim, replaces=old)] if claim else []
    return claims


def _is_schedule(clause: Clause, reading: Reading, values: int, *, is_moved: bool) -> bool:
    """Whether a date is the thing's own, and not just when the clause holds."""
    if reading.measure != "date":
        return clause.lemma in ("be", "last", "take")
    is_relative = reading.word.lower.startswith(("today", "this ", "tonight", "last "))
    if is_moved and clause.verb:
        return reading.part.link in ("to", "until", "for")
    is_said_of = clause.lemma in ("be", "") and clause.object is not None and clause.object.head.lower not in ("due", "back")
    return not (is_relative and (values > 1 or clause.verb is None or clause.is_progressive)) and not (is_said_of and clause.verb)


def _one_of_each(found: list[Reading]) -> list[Reading]:
    first: dict[tuple[str, str], Reading] = {}
    for reading in found:
        first.setdefault((reading.measure, reading.noun.text if reading.noun and reading.measure == "count" else ""), reading)
    return list(first.values())[:3]


def _thing_given_a_value(scene: Scene, clause: Clause, found: list[Reading]) -> tuple[Phrase | None, list[Part]]:
    subject, direct = clause.subject, clause.object
    if clause.verb is None:
        named = [part for part in clause.parts if is_contentful(part.phrase) or part.phrase.head.lemma in NOUNS["attributes"]]
        named = [part for part in named if not any(r.part is part for r in found) and part.phrase.head.lower != "left"]
        is_update = clause.says("change") or bool(clause.particles) or any(w.lower in ("left", "due", "new", "remaining") for w in clause.words)
        is_label = bool(named) and named[0].phrase.head.lemma in NOUNS["attributes"] and len(scene.message.text) < 400
        is_elapsed = any(r.measure == "duration" and r.part is clause.parts[0] for r in found)
        return (named[0].phrase, []) if named and (is_update or is_label) and not is_elapsed else (None, [])
    is_target = any(r.part.link in ("to", "until", "for", "at") and (r.part.link in ("to", "until") or clause.lemma in ("set", "reschedule", "book", "schedule")) for r in found)
    is_transitive = clause.lemma in VERBS["changing"] | {"book", "schedule"} and direct is not None and is_target and not any(r.part.phrase is direct and r.measure == "count" for r in found)
    if is_transitive and direct and (clause.is_done or clause.aim == "decide" or clause.is_progressive or clause.mood == "command"):
        return (scene.thing(plural=False) or _earlier_thing(scene) if direct.is_pronoun else direct), following(clause.parts, next(p for p in clause.parts if p.phrase is direct), ("of", "for", "with"))[1:]
    if subject is not None and subject.head.lower == "it" and clause.lemma in VERBS["changing"] | {"be"} and clause.tense != "past" or subject is not None and subject.head.lower == "it" and is_target:
        is_elapsed, last = clause.is_perfect and clause.lemma == "be", scene.thing(plural=False)
        is_attribute = last is not None and last.is_mine and last.head.lemma in NOUNS["attributes"]
        return (None if is_elapsed or not (is_attribute or clause.says("change") or is_target or scene.is_changing) else last or _earlier_thing(scene)), []
    who = scene.subject(clause)
    is_attribute = subject is not None and subject.head.lemma in NOUNS["attributes"] and subject.article not in ("a", "an", "your", "this", "that")
    if subject is None or subject.words[0].lower in NOUNS["favorite"] or not (is_attribute or (who is not None and not who.is_animate)):
        return None, []
    return subject, clause.qualifiers


def _earlier_thing(scene: Scene) -> Phrase | None:
    earlier = scene.earlier()
    return earlier.thing(plural=False) if earlier and earlier.message.speaker == scene.message.speaker else None


def value_of(scene: Scene, clause: Clause, thing: Phrase, qualifiers: list[Part], reading: Reading, *, is_moved: bool) -> Claim | None:
    phrases = [*(part.phrase for part in qualifiers if not part.phrase.is_time), thing]
    labels = [word for phrase in phrases for word in phrase.words if word.measure and not word.time and word.measure != "frequency"]
    fields = _value_fields(clause, reading, [*labels, *content_words(phrases)], scene)
    text = _value_text(clause, reading)
    is_over = clause.tense == "past" and not is_moved and clause.lemma not in VERBS["tallying"] and not (clause.is_passive and reading.measure in _TIMES)
    is_over = is_over or clause.aim == "used" or any(w.lower in ("old", "previous", "original", "former") for w in thing.words[:-1])
    if thing.head.lemma in NOUNS["attributes"] and (clause.lemma in ("be", "", "stand", "sit") or is_moved or clause.is_passive):
        fields |= timing.while_it_held(clause, scene.message.at) if is_over else {}
        return attribute_claim(scene, clause, thing, qualifiers, text, fields | _since(scene, clause, reading))
    who = scene.refer(thing)
    if who is None or (not scene.is_brief and not (thing.determiner or thing.is_name) and reading.measure in _TIMES):
        return None
    if qualifiers and who.kind == "thing":
        who = replace(who, name=f"{who.name} {spell(qualifiers[:1], with_link=True)}")
    if is_over:
        if reading.measure not in ("money", "duration") or clause.verb is None:
            return None
        amount = {name: fields[name] for name in ("amount", "unit") if name in fields}
        verb = "cost" if reading.measure == "money" and clause.lemma == "be" else past(clause.lemma)
        return scene.claim(clause, who, verb, text, kind="event", **amount, **timing.when_it_happened(clause, scene.message.at))
    return scene.claim(clause, who, _predicate(clause, reading, is_moved=is_moved), text, **fields, **_since(scene, clause, reading))


def _since(scene: Scene, clause: Clause, reading: Reading) -> Fields:
    """When a value took effect. A date that is the value itself says nothing of that (rule 5)."""
    if reading.word.time or reading.measure == "count":
        return {}
    return timing.when_it_happened(clause, scene.message.at) if clause.is_done else timing.while_it_holds(clause, scene.message.at)


def _predicate(clause: Clause, reading: Reading, *, is_moved: bool) -> str:
    if any(word.lower == "due" for word in clause.words):
        return "is_due"
    if is_moved or clause.lemma in ("be", "") or clause.is_negated:
        return "is" if reading.noun and reading.measure != "count" else _NAMES.get(reading.measure, "version" if reading.measure == "version" else "is")
    form = f"is_{participle(clause.lemma)}" if clause.is_passive else third_person(clause.lemma)
    return "_".join(filter(None, (form, reading.part.link if reading.part is clause.parts[0] else ""))).replace(" ", "_")


def _value_text(clause: Clause, reading: Reading) -> str:
    parts = following(clause.parts, reading.part, ("of", "for", "per")) if reading.part in clause.parts and reading.measure not in _TIMES else [reading.part]
    return spell(parts).replace(reading.part.phrase.text, reading.part.phrase.text + _rate_after(clause, reading), 1)


def _rate_after(clause: Clause, reading: Reading) -> str:
    """" a week" for "ten pages a week", and "/mo" for "$9/mo"."""
    after = next((word for word in clause.words if word.start >= reading.part.phrase.words[-1].end), None)
    return f" {after.text}".replace(" /", "/") if after and after.measure == "rate" else ""


def attribute_claim(scene: Scene, clause: Clause, thing: Phrase, qualifiers: list[Part], text: str, fields: Fields) -> Claim | None:
    """"My rent" is the speaker's rent, and "the budget for the bathroom" is the bathroom's budget."""
    owner, words = scene.owner(thing), [w for w in thing.words if w.lower not in ("new", "current", "old", "previous", "latest", "different", "updated")] or thing.words
    holder = next((part.phrase for part in qualifiers[:1] if part.link in ("of", "for", "on") and is_contentful(part.phrase)), None)
    first = next((i for i, word in enumerate(words) if all(w.lemma in NOUNS["attributes"] | NOUNS["generic"] for w in words[i:])), 0)
    is_personal = thing.article == "my" or (owner is not None and owner.is_animate and thing.article != "our")
    if owner is None and (thing.owner or thing.article in ("his", "her", "their")):
        return None
    if holder and not is_personal and (held := scene.refer(holder)):
        owner, qualifiers = held, qualifiers[1:]
    elif (first and words[first - 1].is_noun and not is_personal and thing.owner is None) or (first > 1 and words[-1].lemma in ("budget", "deadline")):
        owner, words = Referent(Phrase(words[:first]).text, "thing"), words[first:]
    elif owner is None and thing.article == "the" and not scene.is_brief and scene.message.role == "user" and len(words) == 1 and words[0].lemma not in ("deadline", "budget", "rent", "balance", "version", "password", "code"):
        return None
    predicate = scene.vocabulary.canonical(" ".join(word.text for word in words))
    told = [part for part in qualifiers if is_contentful(part.phrase)][:2]
    if told and len(text.split()) + len(spell(told, with_link=True).split()) <= 10:
        text = f"{text} {spell(told, with_link=True)}"
    about = keywords(content_words(part.phrase for part in told))
    is_unplaced = predicate in NOUNS["occasional"] and is_personal and not about and not fields.get("changed")
    if is_unplaced and (not scene.is_brief or scene.earlier()) and (occasion := scene.occasion()):
        about = keywords(content_words([occasion])).lower()
        fields = fields | {"topic": f"{about} {predicate}"}
    return scene.claim(clause, owner or scene.speaker, predicate or snake_case(thing.text), text, exclusive=True, about=about, **fields | {"activity": ""})


def apposed_values(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """My email, a@b.example. My best time of 24:10. A new customer id, K-2210."""
    parts = [*clause.fronted, *([Part("", clause.subject, clause.subject.first)] if clause.subject else []), *clause.qualifiers, *clause.parts]
    for index, part in enumerate(parts):
        phrase = part.phrase
        inside = [w for w in phrase.words[1:] if w is phrase.words[-1] and w.measure in _IDENTIFIERS - {"version"}]
        thing = Phrase(phrase.words[:-1], phrase.determiner, phrase.owner) if inside else phrase
        is_new = thing.words[0].lower == "new" or any(word.lower in ("personal", "best") for word in thing.words)
        is_new = is_new or (thing.words[0].lower in ("different", "updated", "fresh", "replacement") and bool(phrase.apposed))
        is_own = thing.is_mine or thing.owner or is_new or (clause.verb is None and not thing.determiner and phrase.apposed and len(scene.message.text) < 400)
        if thing.head.lemma not in NOUNS["attributes"] or not is_own or any(w.lower in ("old", "previous", "former") for w in thing.words):
            continue
        later = parts[index + 1 :]
        given = [Part("", other, other.first) for other in ([Phrase(inside)] if inside else phrase.apposed)]
        given += [p for i, p in enumerate(later[:3]) if p.link == "of" and (i == 0 or later[i - 1].phrase.head.lemma in NOUNS["attributes"])]
        for reading in readings(scene, given)[:1]:
            qualifiers = [p for p in following(parts, part, ("in", "for", "at", "on"))[1:2] if not p.phrase.value] if phrase is not clause.subject else []
            fields = _value_fields(clause, reading, content_words([*(p.phrase for p in qualifiers), thing]), scene)
            owned = thing if thing.is_mine or thing.owner else Phrase(thing.words, Word("my", 0, 0, "PRP$"))
            rest = [replace(reading.part, link=""), *takewhile(lambda p: p.link in ("of", "for", "per"), (p for p in later if p.start.start > reading.word.start))]
            claim = attribute_claim(scene, clause, owned, qualifiers, spell(rest if reading.measure == "volume" else rest[:1]), fields)
            if claim:
                yield replace(claim, start=phrase.first.start, end=max(reading.word.end, phrase.words[-1].end))


def valued_agent(scene: Scene, clause: Clause, who: Referent, base: Claim | None) -> Iterator[Claim]:
    """We keep four hens. I swim twice a week. I've had the van for six months. I'm 34."""
    found, old = new_values(scene, clause)
    found = [r for r in found if not (r.noun and r.measure in ("number", "version") and any(o.word.time and o.measure != "date" or o.word.time and o.part.link == "until" for o in found))]
    if clause.is_negated or clause.aim not in ("", "want", "start", "decide") or clause.verb is None:
        return
    for reading in _one_of_each(found):
        if reading.measure == "weekday" and any(other.measure in ("clock", "frequency") for other in found):
            continue
        if reading.measure == "age" or (reading.measure == "number" and clause.lemma in ("be", "turn") and not reading.part.link and not reading.noun and not clause.particles):
            if clause.is_done == (clause.lemma == "turn") and not clause.aim and 0 < (number_in(reading.word.text) or 0) < 120:
                yield scene.claim(clause, who, "age", reading.word.text, value=comparable(reading.word.text).split()[0])
            continue
        is_tenure = reading.measure == "duration" and clause.is_perfect and (reading.part.link == "for" or (base is not None and not reading.part.link))
        reading.measure = "tenure" if is_tenure else reading.measure
        if not _is_standing(scene, clause, reading):
            continue
        told = _told_with(scene, clause, reading, found)
        topic = content_words(part.phrase for part in _topic_parts(clause, reading, told))
        fields = _value_fields(clause, reading, topic, scene)
        is_clear = clause.lemma in VERBS["self_measuring"] or (bool(fields["activity"]) and len(told) > 1) or bool(clause.particles)
        if not fields["topic"] and (not is_clear or reading.measure in ("number", "date")) or (reading.measure == "count" and not fields["topic"]):
            continue
        if clause.lemma in MEASURED and reading.measure in ("money", "weight"):
            fields["topic"] = f"{fields['topic']} {MEASURED[clause.lemma]}".strip()
        if reading.measure in ("tenure", "frequency", "weekday") and base:
            fields["rests_on"] = base.predicate
        if reading.measure in ("tenure", "frequency") and fields["topic"]:
            fields["activity"] = ""
        predicate, text = _agent_predicate(clause, told[0], reading), spell(told).removesuffix(" now")
        if name := scene.name_in(told[0].phrase) if scene.role_in(told[0].phrase) else "":
            fields["topic"], text = name, text if name in text else text.replace(told[0].phrase.text, name, 1)
        if reading.measure == "frequency" and reading.noun:
            predicate, text = "has", spell(told[told.index(reading.part) :])  # my weekly piano lessons
        if reading.measure == "count" and reading.noun and reading.noun.head not in [w for p in told for w in p.phrase.words]:
            text = f"{reading.word.text} {'of ' * bool(reading.noun.owner)}{without(reading.noun, ('good', 'new')) if not reading.noun.owner else reading.noun.text}"
        if comparable(reading.word.text) not in comparable(text):
            text = spell([p for p in told if p is told[0] or p is reading.part])
        rate = _rate_after(clause, reading) if reading.measure not in _TIMES else ""
        kind = "plan" if clause.aim == "want" or reading.measure == "date" else "state"
        lapses = {"valid_to": reading.word.time.end} if reading.word.time and reading.measure == "date" else {}
        since = _since(scene, clause, reading) if reading.measure != "tenure" and not clause.is_perfect else {}
        object_type = next(iter(scene.types(reading.noun)), "") if reading.noun and reading.measure == "count" else ""
        yield scene.claim(clause, who, predicate, text.replace(reading.part.phrase.text, reading.part.phrase.text + rate, 1), kind=kind, replaces=old, object_type=object_type, **fields, **since | lapses)


def own_value(scene: Scene, clause: Clause, reading: Reading) -> Claim | None:
    """A value that names no topic is the speaker's: "down to 80 kg", "up to nine hens"."""
    if reading.measure not in ("weight", "count"):
        return None
    fields = _value_fields(clause, reading, [], scene) | {"changed": True, "activity": "weigh" * (reading.measure == "weight")}
    return scene.claim(clause, scene.speaker, "weighs" if reading.measure == "weight" else "has", reading.part.phrase.text, **fields)


def value_of_last_clause(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """I go to yoga, which is twice a week. I've kept up my diet, it's been three weeks."""
    found, before = readings(scene, clause.parts), scene.clauses[-1] if scene.clauses else None
    if before is None or len(found) != 1 or len(clause.parts) != 1 or clause.lemma not in ("be", "do") or clause.is_negated:
        return
    reading, is_elapsed = found[0], clause.subject is not None and clause.subject.head.lower == "it" and clause.is_perfect
    things = [part.phrase for part in before.parts if is_contentful(part.phrase) and not part.is_action]
    if not things or scene.subject(before) != scene.speaker or not (clause.mark or clause.opener):
        return
    if reading.measure == "frequency" and not reading.noun:
        predicate, thing, text = "does", things[0], f"{things[0].text} {reading.word.text}"
    elif reading.measure == "duration" and is_elapsed and not before.aim and not re.match(r" since \w+ (?:last|\w+ last)\b", scene.message.text[reading.word.end :]):
        reading.measure = "tenure"
        predicate, thing, text = "has_kept_up", things[-1], f"{things[-1].text} for {reading.word.text}"
    else:
        return
    fields = _value_fields(clause, reading, content_words([thing]), scene)
    yield scene.claim(clause, scene.speaker, predicate, text, start=before.words[0].start, **fields)


def _is_standing(scene: Scene, clause: Clause, reading: Reading) -> bool:
    """Whether a value holds until it is restated, as a total or a routine does, or told of one occasion."""
    measure, part = reading.measure, reading.part
    if measure == "date":
        is_ahead = reading.word.time is not None and reading.word.time.end > scene.message.at
        return is_ahead and (clause.lemma in ("have", "book", "schedule", "give") or part.link == "until" and clause.aim == "decide") and clause.aim != "want"
    if clause.aim == "want":
        return measure in ("count", "weight", "money", "clock") and clause.lemma in VERBS["tallying"] | {"lose", "save", "read", "get", "run"}
    if clause.lemma in VERBS["empty"] - {"keep", "make", "put", "get", "be", "manage", "try", "see", "give", "need", "leave"} and not (measure == "frequency" and reading.noun) or (part.is_inner and clause.lemma not in ("like", "prefer", "love")):
        return False
    if clause.tense == "past" and clause.aim not in ("start", "decide"):
        is_moved = part.link == "to" and (clause.lemma in VERBS["changing"])
        is_tally = clause.lemma in VERBS["tallying"] or clause.says("running") or reading.word.measure == "ordinal"
        is_tally = is_tally and (clause.lemma not in ("attend", "try", "visit", "watch", "read") or not timing.spans(clause, scene.message.at))
        return is_moved or (is_tally and measure in ("count", "number", "weight", "money", "distance")) or (measure in _IDENTIFIERS and clause.lemma in ("give", "get", "assign"))
    if measure == "duration":
        return part.link != "in" and reading.word.time is None or part.link == "for" and clause.says("habit")
    return not (clause.is_progressive and not clause.is_perfect and timing.coming(clause, scene.message.at))


def _told_with(scene: Scene, clause: Clause, reading: Reading, found: list[Reading]) -> list[Part]:
    """The parts that make a value readable: those before it, and those that say what it is of."""
    others = [r.part for r in found if r is not reading and r.measure not in ("weekday", "version") and reading.measure != "weekday"]
    index = clause.parts.index(reading.part)
    before = [_resolved(scene, p) for p in clause.parts[:index] if p not in others and not (p.phrase.is_time or p.link == "from")]
    before = [p for p in before if not p.phrase.is_pronoun]
    before = [] if reading.part.is_listed or reading.part.link == "including" else before[:3]
    after = []
    for part in clause.parts[index + 1 : index + 4]:
        if part.link not in _TOPIC_LINKS or part.is_listed or part.is_action or part.phrase.is_time or (part in others and part.link != "for"):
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
    if reading.measure == "count" and reading.noun and reading.noun.head.lemma not in ("time", "person", "people", "point"):
        return []
    if reading.measure == "frequency" and reading.noun and keywords(content_words([reading.noun])):
        return []
    others = [p for p in told if p is not reading.part and not p.phrase.value and keywords(content_words([p.phrase]))]
    if others and others[0].is_action and clause.lemma in ("like", "prefer", "love"):
        return others[1:2]
    return others[:2] if others and others[0].is_action else others[:1]


def _agent_predicate(clause: Clause, first: Part, reading: Reading) -> str:
    verb = clause.lemma
    link = "" if first.link == "including" or (first.is_action and verb not in ("like", "prefer", "love")) else first.link
    if clause.aim == "want":
        form = f"aims_to_{verb}"
    elif verb in VERBS["changing"] and clause.is_done and reading.part.link == "to" and first is reading.part:
        return "has" if reading.measure == "count" else "is_at"
    elif clause.is_done or reading.measure == "tenure" or (clause.is_perfect and reading.measure in ("count", "duration")):
        form = third_person(verb) if clause.aim else f"has_{participle(verb)}"
    else:
        form = f"is_{participle(verb)}" if clause.is_passive else third_person(verb)
    particles = [p for p in clause.particles if p in ("up", "down", "out", "off", "in")][:1]
    return "_".join(filter(None, (form, *particles, link))).replace(" ", "_")
