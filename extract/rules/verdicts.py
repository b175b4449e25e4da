"""Clauses whose subject is the thing, but whose news is about the speaker."""

from collections.abc import Iterator

from ...kg.model import Claim
from . import endings, relations, timing
from .frames import Frame, classes
from .lexicon import ADJECTIVES, VERBS
from .phrases import Part
from .predication import Clause
from .scene import Scene
from .wording import is_contentful


def of_the_speaker(scene: Scene, clause: Clause) -> list[Claim]:
    who = scene.subject(clause)
    if clause.subject is None or clause.verb is None or who == scene.speaker or not scene.is_brief:
        return []
    return [claim for read in (_taste, _successor, _parting) for claim in read(scene, clause)]


def taken_away(scene: Scene, clause: Clause) -> list[Claim]:
    """Someone stole my bike. The doctor stopped my statins."""
    part = next((p for p in clause.parts if p.phrase is clause.object and p.phrase.is_mine), None)
    is_taken = (
        clause.lemma in VERBS["depriving"] and clause.is_done and not clause.is_negated and scene.is_brief
    )
    return list(endings.ending(scene, clause, scene.speaker, "", part)) if part and is_taken else []


def _taste(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Olives are disgusting. Jazz has grown on me. Sushi makes me gag. Camping isn't for me."""
    thing = clause.subject
    assert thing is not None
    words = [word.lower for word in clause.words]
    me = next((part for part in clause.parts if part.phrase.head.lower == "me"), None)
    if thing.determiner or thing.owner or scene.role_in(thing) or not is_contentful(thing) or clause.aim:
        return
    is_now = clause.tense == "present" and not clause.modal
    is_enjoyable = not {"food", "drink", "hobby", "sport", "music", "film", "game"}.isdisjoint(
        scene.types(thing)
    )
    is_judged = (
        is_now
        and clause.lemma in ("be", "taste")
        and is_enjoyable
        and not clause.is_negated
        and len(clause.parts) == 1
    )
    is_won = (
        me is not None and not clause.is_negated and (clause.lemma, me.link) in (("grow", "on"), ("win", ""))
    )
    is_sickening = (
        me is not None
        and is_now
        and not clause.is_negated
        and (
            clause.lemma in VERBS["repelling"]
            or (clause.lemma == "make" and not ADJECTIVES["sickened"].isdisjoint(words))
        )
    )
    is_not_for_me = (
        me is not None and is_now and clause.lemma == "be" and me.link == "for" and clause.is_negated
    )
    if is_won or (is_judged and not ADJECTIVES["praising"].isdisjoint(words)):
        yield scene.claim(clause, scene.speaker, "likes", thing.text, confidence=0.7)
    elif is_sickening or is_not_for_me or (is_judged and not ADJECTIVES["damning"].isdisjoint(words)):
        yield scene.claim(clause, scene.speaker, "dislikes", thing.text, confidence=0.7)


def _successor(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Obsidian has replaced Notion."""
    new, old = clause.subject, clause.object
    is_replacing = (
        clause.lemma == "replace" and clause.is_done and not (clause.is_passive or clause.is_negated)
    )
    if is_replacing and new and old and "<tool>" in (*classes(scene, new), *classes(scene, old)):
        yield from endings.ending(scene, clause, scene.speaker, "", Part("", old, old.first))
        yield from relations.frame_claims(
            scene, clause, scene.speaker, Frame("starts", "uses"), Part("", new, new.first)
        )


def _parting(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Sam dumped me. Things ended with Sam. It's over with Sam."""
    assert clause.subject is not None
    is_me = clause.object is not None and clause.object.head.lower == "me" and len(clause.parts) == 1
    is_over = (clause.lemma == "end" and clause.is_done) or (
        clause.lemma == "be" and "over" in clause.particles
    )
    partner = clause.linked("with") if is_over and clause.subject.head.lower in ("it", "things") else None
    is_left = is_me and clause.is_done and clause.lemma in ("dump", "divorce", "leave")
    other = scene.refer(partner.phrase) if partner else scene.subject(clause) if is_left else None
    if other and other.is_named and not clause.is_negated:
        yield scene.claim(
            clause, scene.speaker, "", other.name, **timing.when_it_ended(clause, scene.message.at)
        )
