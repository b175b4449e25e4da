"""News whose grammar was not understood, but which may still revise something that is known.

"Got more time for the thesis, till 9 May" fits no construction. It does hold a date, a sign
of change and the word "thesis". The claims made here count only if an earlier claim fits them.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from ...kg.echoes import RETURNED, REVISED, STEP
from ...kg.model import Claim
from ..times import find_times
from . import timing
from .inflection import FORMS
from .lexicon import ACTIVITIES, CORRECTIONS, NOUNS, NUMBERS
from .phrases import Part
from .predication import Clause
from .readings import Reading, readings, value_fields
from .scene import Scene
from .wording import content_words, keywords
from .words import Word

_RUNNING = frozenset(["count", "number", "frequency"])
"""In a long message, other values are too often about something else."""
_FURTHEST = timedelta(days=300)
"""A day that would be further off has more likely just gone by."""
_DAYS = frozenset([*NUMBERS["months"], *NUMBERS["weekdays"]])


def revisions(scene: Scene, sentence: list[Clause]) -> list[Claim]:
    stated = [
        c
        for c in sentence
        if c.mood == "statement"
        and not c.is_negated
        and (
            c.aim not in ("consider", "want", "used") or (scene.is_brief and c.lead in ("need to", "have to"))
        )
    ]
    contacts = [
        c
        for c in sentence
        if c.mood == "command" and not c.is_negated and c.lemma in ("use", "reach", "email", "text", "call")
    ]
    values = [claim for clause in stated + contacts for claim in _revised_values(scene, clause, sentence)]
    return values[:2] + [claim for clause in stated for claim in _returned(scene, clause)]


def _revised_values(scene: Scene, clause: Clause, sentence: list[Clause]) -> Iterator[Claim]:
    about = scene.clauses if scene.is_brief else sentence
    apposed = [Part("", other, other.first) for part in clause.parts for other in part.phrase.apposed]
    for reading in (
        readings(scene, clause.parts)
        + readings(scene, apposed)
        + _labelled(scene, clause, clause.parts + apposed)
    ):
        words = [
            w
            for c in about
            for whole in c.phrases()
            for p in (whole, *(whole.apposed if scene.is_brief else ()))
            for w in (*content_words([p]), *(w for w in p.words if w.measure in ("number", "id", "version")))
        ]
        fields = value_fields(clause, reading, [], scene) | {"activity": "", "context": "", "confidence": 0.6}
        values = {fields["value"], _day_ahead(scene, reading.word) or fields["value"]}
        is_read = any(
            claim.value in values
            or (
                claim.kind == "event"
                and reading.word.text in claim.object
                and not clause.says("running")
                and reading.part.link != "to"
                and reading.measure not in ("id", "version")
            )
            for claim in scene.claims
        )
        own = next((claim for claim in scene.claims if claim.value in values), None)
        if own and scene.is_brief and own.changed and own.stance == "assert" and own.kind == "state":
            yield from _in_other_words(scene, own, reading, words)
        if not is_read and _could_be_new(scene, clause, reading) and _is_announced(scene, sentence, reading):
            fields["value"] = _day_ahead(scene, reading.word) or fields["value"]
            fields["changed"] = fields["changed"] or (scene.is_brief and reading.measure != "count")
            fields["topic"] = keywords(dict.fromkeys(word for word in words if word is not reading.word))
            fields["activity"] = _step(reading)
            yield scene.claim(clause, scene.speaker, REVISED, reading.word.text, **fields)


def _in_other_words(scene: Scene, own: Claim, reading: Reading, words: list[Word]) -> Iterator[Claim]:
    """ "The flock is up to five" is a fact as it stands, and ends the count of hens as well."""
    if own.subject_type in ("person", "pet") and own.subject != scene.speaker.name:
        return
    subject = "" if own.subject == scene.speaker.name else own.subject
    general = NOUNS["stand_ins"] | NOUNS["attributes"]
    yield replace(
        own,
        subject=scene.speaker.name,
        predicate=REVISED,
        stance="end",
        activity=_step(reading),
        topic=keywords(w for w in words if w is not reading.word and w.lemma not in NOUNS["stand_ins"]),
        context=" ".join(word for word in f"{subject} {own.topic}".split() if word.lower() not in general),
        replaces="",
        valid_from=None,
        valid_to=own.valid_from,
        start=max(reading.word.start, own.start),
        end=max(reading.word.end, own.end),
    )


def _step(reading: Reading) -> str:
    return STEP if reading.part.link == "to" else ""


def _labelled(scene: Scene, clause: Clause, parts: list[Part]) -> list[Reading]:
    """New results: LDL 131."""
    if not scene.is_brief or clause.verb or readings(scene, parts):
        return []
    return [
        Reading(part, part.phrase.words[-1], "number")
        for part in parts
        if len(part.phrase.words) > 1
        and part.phrase.words[-1].measure == "number"
        and part.phrase.head.lemma not in ("day", "week", "month", "year", "round", "step")
    ]


def _could_be_new(scene: Scene, clause: Clause, reading: Reading) -> bool:
    word = reading.word
    if reading.part.link in ("from", "instead of", "than", "since", "rather than") or not (
        scene.is_brief or reading.measure in _RUNNING
    ):
        return False
    if reading.measure == "date":
        is_a_day = any(c.isdigit() for c in word.text) or not _DAYS.isdisjoint(word.lower.split())
        is_when = clause.is_done and (
            reading.part.link in ("on", "in")
            or (not any(c.isdigit() for c in word.text) and not reading.part.link)
        )
        return is_a_day and not is_when and (word.time is None or _day_ahead(scene, word) is not None)
    if clause.mood == "command":
        return reading.measure in ("email", "phone")
    if (
        reading.measure == "money"
        and clause.tense == "past"
        and (ACTIVITIES.get(clause.lemma) == "spend" or clause.lemma == "buy")
    ):
        return False
    is_step = reading.part.link == "by" and reading.measure not in ("clock", "date")  # it went up by $50
    return (
        word.time is None
        and not is_step
        and not (clause.aim in ("plan", "want") and reading.measure in _RUNNING)
    )


def _day_ahead(scene: Scene, word: Word) -> str | None:
    """After "slipped" or "gave", the past tense says nothing of which 11 April is meant."""
    said = scene.message.at
    spans = (
        find_times(word.time.text, said, direction="future") if word.time and word.measure == "date" else []
    )
    return next((s.start.date().isoformat() for s in spans if said < s.start < said + _FURTHEST), None)


def _is_announced(scene: Scene, sentence: list[Clause], reading: Reading) -> bool:
    """Whether anything says that the value is a new one."""
    words = {form for clause in sentence for word in clause.words for form in (word.lower, word.lemma)}
    if reading.measure in ("count", "number") and (
        any(c.says("running") for c in sentence)
        or words & NOUNS["totals"]
        or any(c.opener == "now that" for c in sentence)
        or reading.word.measure == "ordinal"
    ):
        return True
    if scene.is_brief and reading.measure in ("email", "phone") and "old" in words:
        return True
    if scene.is_terse and reading.measure == "weight":
        return True
    is_redone = any(
        c.is_done and c.lemma.startswith("re") and c.lemma[2:] in FORMS.keys() | {"issue", "assign"}
        for c in sentence
    )
    is_marked = is_redone or reading.part.link == "until" or not words.isdisjoint(CORRECTIONS["revising"])
    return any(clause.says("change") for clause in sentence) or (
        scene.is_brief and (scene.is_changing or is_marked)
    )


def _returned(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Acme called, and I'm back with them."""
    is_back = (
        clause.says("back")
        and clause.lemma in ("", "be", "go", "work", "live", "move", "start", "use", "sign")
        and clause.tense != "future"
        and not clause.aim
    )
    is_said = any(claim.start == clause.words[0].start and claim.kind == "state" for claim in scene.claims)
    points_back = any(word.lower in ("there", "them", "it") for word in clause.words[1:])
    if is_back and points_back and not is_said and scene.is_brief and scene.subject(clause) == scene.speaker:
        for thing in [thing for thing in scene.things if not thing.determiner][:1]:
            fields = timing.when_it_happened(clause, scene.message.at)
            yield scene.claim(
                clause, scene.speaker, RETURNED, thing.text, changed=True, confidence=0.6, **fields
            )
