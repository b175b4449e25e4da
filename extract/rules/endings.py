"""Clauses that end something: a job, a habit, a belonging or a relationship."""

import re
from collections.abc import Iterator

from ...kg.model import Claim
from . import timing
from .inflection import gerund
from .lexicon import NOUNS, VERBS
from .phrases import Part, Phrase
from .predication import Clause
from .scene import Referent, Scene
from .wording import following, is_contentful, spell, without


def ending(scene: Scene, clause: Clause, who: Referent, predicate: str, part: Part) -> Iterator[Claim]:
    """I sold the van. I quit my job."""
    phrase = part.phrase
    if phrase.is_pronoun and phrase.head.lower in ("it", "them"):
        meant = scene.thing(plural=phrase.head.lower == "them")
        phrase = meant if meant and (scene.is_brief or meant.is_mine) else phrase
    if (
        not scene.is_brief
        and len(phrase.words) == 1
        and not (phrase.is_name or part.is_action or scene.types(phrase) or phrase.is_mine)
    ):
        return
    if (phrase.words[0].lower in NOUNS["not_current"] and phrase.words[0].lower != "old") or (
        phrase.words[0].lower == "old" and len(phrase.words) == 2 and not phrase.head.is_name
    ):
        return  # "my old car" is not the one that is known now
    fields = timing.when_it_ended(clause, scene.message.at)
    if (
        clause.lemma in VERBS["cancelling"]
        or clause.linked("instead of", "rather than")
        or (clause.subject is phrase and scene.is_brief)
    ):
        fields["activity"] = "cancel"  # only this ends a plan: who has left Rome may still plan to visit it
    if (
        any(word.tag == "CD" for word in phrase.words[:1])
        and phrase.head.tag == "NNS"
        and phrase.article not in ("my", "our", "the")
    ):
        return  # who has sold twelve candles still makes them
    if phrase.head.lemma in NOUNS["jobs"]:
        if not clause.linked("at", "with") and phrase.head.lemma != "shift":  # a shift ends every day
            yield scene.claim(clause, who, "works_at", "", **fields)
    elif _is_only_some(scene, clause, part) or (part.is_action and not phrase.head.lower.endswith("ing")):
        return
    elif part.is_action:
        yield scene.claim(clause, who, predicate, spell(following(clause.parts, part)[:2]), **fields)
    elif is_contentful(phrase) and not _is_left_somewhere(scene, clause, phrase):
        dropped = {"old", "new", "subscription", "membership"} | NOUNS["not_current"]
        is_container = phrase.head.lemma in (
            "subscription",
            "membership",
            "account",
            "maintainer",
            "habit",
            "plan",
            "lesson",
            "class",
        )
        if phrase.head.lemma in ("subscription", "membership", "account", "plan") and len(phrase.words) == 1:
            return  # it does not say which
        text = without(
            Phrase(phrase.words[:-1]) if is_container and len(phrase.words) > 1 else phrase, dropped
        )
        yield scene.claim(clause, who, "", scene.name_in(phrase) or text, **fields)


def _is_only_some(scene: Scene, clause: Clause, part: Part) -> bool:
    """Who has sold some books has others."""
    phrase = part.phrase
    is_some = (
        phrase.head.tag == "NNS"
        and phrase.article not in ("my", "our", "the", "all")
        and not phrase.is_pronoun
    )
    return (
        is_some
        and not (scene.is_brief or part.is_action)
        and clause.lemma not in ("quit", "stop", "give", "cut")
    )


def _is_left_somewhere(scene: Scene, clause: Clause, phrase: Phrase) -> bool:
    """ "I left my bike at the station" and "I dropped my phone" end nothing."""
    if any(
        word.measure == "duration" and re.search(r"hour|minute|min\b", word.lower) for word in clause.words
    ):
        return True
    if clause.lemma == "lose" and phrase.is_name:
        return not scene.is_brief or bool(clause.linked("to", "in", "at"))
    if clause.lemma not in ("leave", "drop", "stop", "pause", "close", "lose"):
        return False
    if clause.lemma == "leave" and any(
        re.fullmatch(r"(?:early|late)(?: today| yesterday)?", word.lower) for word in clause.words
    ):
        return True
    is_belonging = not NOUNS["ownable"].isdisjoint(scene.types(phrase)) and clause.lemma != "lose"
    is_trip = (
        clause.lemma == "leave"
        and (clause.linked("at", "on", "early") or "early" in clause.adverbs)
        and not phrase.is_name
    )
    return is_belonging or bool(is_trip) or bool({"off", "by"} & set(clause.particles))


def without_object(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    """I resigned. They laid me off. Sam and I broke up. Rex died."""
    is_apart = (
        clause.tense == "present"
        and not clause.aim
        and any(
            w.lower in ("divorced", "separated", "exes") or (w.lower == "single" and w is clause.words[-1])
            for w in clause.words[1:]
            if w.tag != "RB"
        )
        and (clause.lemma == "be" or (clause.is_passive and not clause.is_progressive))
    )
    if (
        clause.lemma in ("work", "live")
        and clause.is_negated
        and clause.says("ended")
        and all(p.phrase.head.lower in ("there", "them") for p in clause.parts)
    ):
        yield scene.claim(
            clause,
            who,
            "works_at" if clause.lemma == "work" else "lives_in",
            "",
            **timing.when_it_ended(clause, scene.message.at),
        )
    is_lapsed = clause.is_negated and (
        clause.says("ended")
        and clause.lemma not in VERBS["empty"] | {"work", "live", "do", "have", "go", "care"}
        and clause.verb is not None
        and not clause.parts
        and not clause.modal
    )
    if is_lapsed:
        yield scene.claim(
            clause,
            who,
            "",
            "alcohol" if clause.lemma == "drink" else gerund(clause.lemma),
            **timing.when_it_ended(clause, scene.message.at),
        )
    if (
        not (clause.is_done or is_apart or (clause.lemma == "let" and clause.subject is not None))
        or clause.is_negated
    ):
        return
    fields = timing.when_it_ended(clause, scene.message.at)
    direct = clause.object
    is_me = direct is not None and direct.head.lower == "me"
    is_let_go = clause.lemma in VERBS["lose_work"] or (
        (clause.lemma == "let" or clause.lemma == "make")
        and any(w.lower in ("go", "redundant") for w in clause.words)
    )
    if is_let_go and (is_me or clause.is_passive):
        yield scene.claim(clause, scene.speaker if is_me else who, "works_at", "", **fields)
    elif clause.lemma in VERBS["leave_work"] and direct is None and not clause.linked("from", "as"):
        named = next((thing.text for thing in reversed(scene.things) if thing.is_name), "")
        if (
            clause.lemma != "quit"
            or named
            or re.search(
                r"\b(?:job|boss|notice|work|cv|resume|business|career|freelance)\b", scene.message.text, re.I
            )
        ):
            yield scene.claim(clause, who, "works_at", named if clause.lemma == "quit" else "", **fields)
    elif who.kind == "speaker" and (
        is_apart
        or (
            clause.lemma in VERBS["split_up"]
            and direct is None
            and (clause.lemma != "break" or "up" in clause.particles)
        )
    ):
        other = clause.companion and scene.refer(clause.companion)
        if other and other.is_named:
            yield scene.claim(clause, who, "", other.name, **fields)
        elif not clause.linked("with", "from"):
            for predicate in (
                "has_partner",
                "has_boyfriend",
                "has_girlfriend",
                "has_husband",
                "has_wife",
                "married_to",
            ):
                yield scene.claim(clause, who, predicate, "", **fields)
    elif (
        clause.lemma == "move"
        and clause.particles == ["out"]
        and not clause.parts[1:]
        and who.is_named
        and who.kind != "speaker"
    ):
        yield from (
            scene.claim(clause, scene.speaker, predicate, who.name, **fields)
            for predicate in ("has_roommate", "lives_with")
        )
    elif (
        clause.lemma in VERBS["die"]
        and direct is None
        and who.kind in ("pet", "name")
        and (clause.lemma == "die" or "away" in clause.particles)
    ):
        yield scene.claim(clause, scene.speaker, "", who.name if who.is_named else who.role, **fields)
    elif (
        clause.aim == "stop"
        and (scene.is_brief or clause.lemma in VERBS["habits"])
        and not any(is_contentful(part.phrase) or scene.types(part.phrase) for part in clause.parts)
    ):
        yield scene.claim(
            clause, who, "", "alcohol" if clause.lemma == "drink" else gerund(clause.lemma), **fields
        )
