"""Where the speaker lives and works, when no verb says so outright."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...kg.model import Claim
from . import timing
from .frames import classes
from .lexicon import NOUNS, PEOPLE
from .phrases import Phrase, read_run
from .predication import Clause
from .scene import Referent, Scene
from .words import Word

_WORKPLACES = frozenset(["employer", "company", "firm", "job", "workplace"])


def self_described(scene: Scene, clause: Clause) -> Clause | None:
    """ "As a nurse, how do I…" holds the clause "I am a nurse"."""
    is_opening = clause.verb is None or (
        clause.subject is None and clause.words[0].lower in ("being", "speaking")
    )
    lead = clause.fronted or (clause.parts if is_opening else [])
    lead = (
        lead[1:]
        if len(lead) > 1 and lead[0].phrase.is_mine and lead[0].phrase.head.lemma in NOUNS["jobs"] | {"work"}
        else lead
    )
    part = next(iter(lead), None)
    is_own = clause.subject is None or clause.subject.head.lower == "i" or clause.subject.is_mine
    if (
        part is None
        or (part.link != "as" and clause.words[0].lower != "being")
        or part.phrase.article not in ("a", "an")
        or not is_own
        or part.start not in clause.words[:4]
    ):
        return None
    if (
        not {"occupation", "diet"} & set(scene.types(part.phrase))
        and part.phrase.head.lemma not in PEOPLE["identities"]
    ) or clause.tense == "past":
        return None
    parts = [replace(part, link=""), *lead[1:]]
    words = [word for word in clause.words if word.end <= parts[-1].phrase.words[-1].end]
    return Clause(words, verb=Word("am", part.start.start, part.start.end, "VBP", "be"), parts=parts)


def self_placed(scene: Scene, clause: Clause) -> Iterator[Clause]:
    """The joys of living in Oslo. I love working at Acme. Each holds a clause about the speaker."""
    if (
        (clause.mood != "statement" and clause.words[0].lower != "as")
        or clause.aim
        or clause.is_negated
        or clause.tense != "present"
        or scene.subject(clause) != scene.speaker
    ):
        return
    is_described = (clause.lemma == "be" and clause.subject is not None) or [
        w.lower for w in clause.words[:2]
    ] == ["as", "someone"]
    for index, word in enumerate(clause.words[2:], 2) if is_described else ():
        if (
            word.lower in ("living", "working")
            and word is not clause.verb
            and (clause.words[index - 1].is_noun or clause.words[index - 1].tag in ("CD", "PRP"))
        ):
            verb = Word(word.text, word.start, word.end, "VBG", "live" if word.lower == "living" else "work")
            yield Clause(clause.words, verb=verb, parts=read_run(clause.words[index + 1 :]).parts[:1])
    for index, part in enumerate(clause.parts):
        verb, before = part.phrase.head, clause.parts[index - 1].phrase if index else None
        is_felt = (
            clause.lemma in ("love", "hate", "enjoy")
            if before is None
            else part.link == "of" and before.head.lemma in NOUNS["upshots"] | {"tired", "sick"}
        )
        if part.is_action and verb.lower in ("living", "working") and is_felt:
            yield Clause(
                clause.words,
                verb=verb,
                parts=[
                    replace(p, is_inner=False)
                    for p in clause.parts[index + 1 : index + 2]
                    if not p.phrase.determiner
                ],
            )


def workplace(scene: Scene, clause: Clause, phrase: Phrase) -> Iterator[Claim]:
    """My employer, Acme. My new job at Acme. First day at Acme!"""
    parts = [*clause.fronted, *clause.qualifiers, *clause.parts]
    index = next((i for i, part in enumerate(parts) if part.phrase is phrase), None)
    after = (
        parts[index + 1 : index + 3]
        if index is not None
        else clause.qualifiers
        if phrase is clause.subject
        else []
    )
    place = next(
        (p.phrase for p in after[:1] if p.link in ("at", "with") and "<name>" in classes(scene, p.phrase)),
        None,
    )
    words = {word.lower for word in phrase.words}
    is_own = phrase.is_mine or (phrase.determiner is None and phrase.owner is None and clause.subject is None)
    is_here = (
        [word.lower for word in clause.words[:2]] == ["here", "at"]
        and phrase.first is clause.words[2]
        and phrase.is_name
    )
    if is_here and scene.is_brief and set(scene.types(phrase)) <= {"company"}:
        yield scene.claim(
            clause, scene.speaker, "works_at", phrase.text, object_type="company", confidence=0.7
        )
    if not is_own or clause.mood == "unreal":
        return
    if phrase.head.lemma in _WORKPLACES and phrase.is_mine and phrase.apposed and phrase.apposed[0].is_name:
        place = phrase.apposed[0]
    elif (
        clause.aim in ("plan", "consider", "want")
        or timing.coming(clause, scene.message.at)
        or (
            phrase.head.lemma not in NOUNS["jobs"] | {"boss", "manager", "colleague", "coworker", "team"}
            or (clause.tense == "past" and "new" not in words)
        )
    ):
        return
    if place and not {"tool", "place", "venue"} & set(scene.types(place)):
        yield scene.claim(
            clause,
            scene.speaker,
            "works_at",
            place.text,
            object_type="company",
            changed="new" in words,
            confidence=0.7,
        )


def home(scene: Scene, clause: Clause, phrase: Phrase) -> Iterator[Claim]:
    """My new flat in Ghent."""
    town = " ".join(word.text for word in phrase.words[:-1] if word.is_name)
    is_moved_into = (
        clause.lemma == "move"
        and clause.is_done
        and not clause.is_negated
        and scene.subject(clause) == scene.speaker
        and any(p.link in ("into", "to") and p.phrase is phrase for p in clause.parts)
    )
    if (
        town and is_moved_into and clause.mood == "statement" and "dwelling" in scene.types(phrase)
    ):  # moved into a Leeds flat
        yield scene.claim(
            clause,
            scene.speaker,
            "lives_in",
            town,
            object_type="place",
            changed=True,
            **timing.when_it_happened(clause, scene.message.at),
        )
    if (
        phrase.is_mine
        and phrase.head.lemma in ("town", "city", "village")
        and len(phrase.words) == 1
        and phrase.apposed
        and phrase.apposed[0].is_name
    ):
        yield scene.claim(
            clause,
            scene.speaker,
            "lives_in",
            phrase.apposed[0].text,
            object_type="place",
            confidence=0.7,
            start=phrase.first.start,
            end=phrase.apposed[-1].words[-1].end,
        )
    if not (
        phrase.is_mine
        and (
            "dwelling" in scene.types(phrase)
            or phrase.head.lemma in ("place", "neighborhood", "neighbourhood")
        )
    ):
        return
    parts = [*clause.fronted, *clause.qualifiers, *clause.parts]
    index = next((i + 1 for i, part in enumerate(parts) if part.phrase is phrase), len(clause.fronted))
    is_new = any(word.lower == "new" for word in phrase.words)
    is_second = any(word.lower in NOUNS["second_homes"] for word in phrase.words)
    is_doubtful = (
        clause.mood == "unreal"
        or clause.aim in ("plan", "consider", "want")
        or (clause.tense == "past" and not is_new)
    )
    for part in parts[index : index + 1] if not (is_second or is_doubtful) else ():
        types = scene.types(part.phrase)
        if (
            part.link == "in"
            and (part.phrase.is_name or "city" in types)
            and not {"country", "region"} & set(types)
        ):
            kind = next(iter(types), "place")
            yield scene.claim(
                clause,
                scene.speaker,
                "lives_in",
                part.phrase.text,
                object_type=kind,
                changed=is_new,
                confidence=0.7,
            )


def local(scene: Scene, clause: Clause, phrase: Phrase) -> Iterator[Claim]:
    """Leeds resident here. As a Leeds local. I'm a Leeds-based vet."""
    is_self = clause.lemma == "be" and phrase is clause.object and scene.subject(clause) == scene.speaker
    is_self = (
        is_self
        or (clause.verb is None and "here" in clause.adverbs)
        or any(
            p.link == "as" and p.phrase is phrase and p.start is clause.words[0]
            for p in (*clause.fronted, *clause.parts)
        )
    )
    if not is_self or clause.is_negated or clause.tense != "present" or clause.mood == "unreal":
        return
    place = next((word.text[:-6] for word in phrase.words if word.lower.endswith("-based")), "")
    if phrase.words[-1].lemma in NOUNS["locals"]:
        place = " ".join(
            word.text
            for word in phrase.words[:-1]
            if word.is_name or "place" in scene.vocabulary.types_of(word.lower)
        )
    town = re.sub(r"(?:er|ite|ian|an)$", "", phrase.text)
    if town != phrase.text and clause.says("change") and "city" in scene.vocabulary.types_of(town):
        place = town  # I'm a Londoner now
    if place and (place[0].isupper() or "place" in scene.vocabulary.types_of(place)):
        yield scene.claim(
            clause,
            scene.speaker,
            "lives_in",
            place,
            object_type="place",
            changed=clause.says("change"),
            confidence=0.7,
        )


def birth(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    """I was born in 1990. She was born on 4 May."""
    if clause.verb and clause.verb.lower == "born" and not clause.is_negated:
        for part in clause.parts:
            if part.phrase.is_time or part.phrase.value:
                is_year = part.phrase.text.isdigit()
                yield scene.claim(
                    clause, who, "birth_year" if is_year else "birthday", part.phrase.text, exclusive=True
                )


def first_or_last_day(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """First day at Acme! Today was my last day at Acme."""
    parts = [*clause.qualifiers, *clause.parts]
    phrases = [p for p in clause.phrases() if p.article in ("", "my") and p.owner is None]
    words = [word.lower for phrase in phrases for word in phrase.words]
    text = f" {' '.join(words)} "
    place = next(
        (
            part.phrase
            for part in parts
            if part.link in ("at", "with") and not part.phrase.is_time and part.phrase.article in ("", "the")
        ),
        None,
    )
    if (
        place is None
        or timing.coming(clause, scene.message.at)
        or clause.tense == "future"
        or place.head.lower in ("work", "school", "home")
    ):
        return
    if clause.lemma not in ("", "be", "have", "finish", "survive", "start") or (
        scene.subject(clause) not in (None, scene.speaker) and clause.lemma != "be"
    ):
        return
    is_early = (
        re.match(r" (?:day|week) (?:\d|one|two|three|four|five) ", text)
        and clause.verb is None
        and place.is_name
    )
    if (
        (is_early or any(f" first {unit} " in text for unit in ("day", "week", "shift", "month")))
        and not place.determiner
        and not {"venue", "event"} & set(scene.types(place))
    ):
        fields = timing.when_it_happened(clause, scene.message.at)
        yield scene.claim(
            clause, scene.speaker, "works_at", place.text, object_type="company", changed=True, **fields
        )
    elif any(f" {word} {unit} " in text for word in ("last", "final") for unit in ("day", "shift")):
        yield scene.claim(
            clause, scene.speaker, "", place.text, **timing.when_it_ended(clause, scene.message.at)
        )
