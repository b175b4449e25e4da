"""What a short message says only as a whole: "Moved again! Leeds this time"."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ...kg.echoes import GUESSES, REVERSAL, SWITCHED
from ...kg.model import Claim
from . import endings, relations, timing
from .frames import Frame, classes
from .lexicon import ABSTAINING, CORRECTIONS, NOUNS, VERBS, finder
from .phrases import Part, Phrase
from .predication import Clause
from .scene import Scene
from .screening import CHANGING, plain
from .wording import content_words, is_coined, is_contentful, keywords

_ABSTAINING = finder(ABSTAINING)
_REVERSING = finder(CORRECTIONS["reversing"])
_SWITCHABLE = {"tool": "uses", "phone": "uses", "computer": "uses", "car": "drives"}


def upshots(scene: Scene) -> list[Claim]:
    if not scene.is_brief or scene.message.role != "user":
        return []
    stated = [c for c in scene.clauses if c.mood == "statement" and c.aim not in ("consider", "used")]
    actual = [c for c in stated if c.aim in ("", "start", "stop") and c.tense != "future"]
    claims = [
        claim
        for read in (_new_home, _new_employer, _where_i_work, _given_up, _successor, _abstinence, _new_choice)
        for claim in read(scene, actual)
    ]
    return claims or list(_new_option(scene, stated))


def _parts(clause: Clause) -> list[Part]:
    subject = [Part("", clause.subject, clause.subject.first)] if clause.subject else []
    return [*clause.fronted, *subject, *clause.qualifiers, *clause.parts]


def _new_home(scene: Scene, stated: list[Clause]) -> Iterator[Claim]:
    """Just arrived in Galway, this is home now. The move to Galway went well."""
    if any(claim.predicate == "lives_in" and claim.stance != "end" for claim in scene.claims):
        return
    cue = next((clause for clause in stated if _tells_of_home(scene, clause)), None)
    places = [
        part
        for clause in stated
        for part in _parts(clause)
        if _is_a_town(scene, clause, part)
        and not any(c.stance == "end" and c.object == part.phrase.text for c in scene.claims)
    ]
    if cue and len(places) > 1:
        places = [part for part in places if part in cue.parts or part in cue.qualifiers]
    if cue and len(places) == 1:
        fields = timing.when_it_happened(cue, scene.message.at) if cue.is_done and not cue.is_perfect else {}
        span = {
            "start": min(cue.words[0].start, places[0].start.start),
            "end": max(cue.words[-1].end, places[0].phrase.words[-1].end),
        }
        yield scene.claim(
            cue,
            scene.speaker,
            "lives_in",
            places[0].phrase.text,
            object_type="place",
            changed=True,
            confidence=0.7,
            **fields,
            **span,
        )


def _tells_of_home(scene: Scene, clause: Clause) -> bool:
    if clause.is_negated or clause.says("bygone") or timing.coming(clause, scene.message.at):
        return False
    words = [word.lower for word in clause.words]
    if clause.lemma in ("be", "call") and "home" in words and clause.tense == "present":
        is_said_of = (
            clause.subject is not None
            and clause.subject.head.lower != "home"
            and not any(p.link for p in clause.parts if p.phrase.head.lower == "home")
        )
        return clause.lemma == "call" or (
            is_said_of
            and clause.subject is not None
            and scene.subject(clause) != scene.speaker
            and not scene.role_in(clause.subject)
            and not clause.linked("to")
        )
    if (
        clause.subject
        and clause.subject.head.lemma in ("move", "relocation")
        and clause.subject.article in ("the", "our", "my")
    ):
        return (
            clause.is_done and clause.lemma in ("go", "be") and not clause.is_passive and not clause.particles
        )
    if scene.subject(clause) != scene.speaker or (
        clause.object and clause.object.head.lemma != "key" and clause.lemma != "live"
    ):
        return False
    if clause.lemma == "be" and clause.is_perfect and "here" in words:
        return (
            clause.linked("since") is not None or "life" in words or "years" in " ".join(words)
        ) and not re.search(r"\b(?:mon|tues|wednes|thurs|fri|satur|sun|yester)day|morning", " ".join(words))
    if clause.lemma == "live":
        return (
            not clause.is_done
            and (clause.opener == "where" or "here" in words or "there" in words or "it" in words)
        ) or (clause.is_perfect and clause.opener == "where")
    is_there = clause.lemma in ("land", "arrive", "settle") and "for good" in words
    has_keys = (
        clause.object is not None
        and clause.lemma == "get"
        and any(p.phrase.is_mine for p in clause.parts[1:])
    )
    if clause.lemma == "move" and "in" in clause.particles and (clause.is_passive or clause.is_done):
        return not clause.linked("with")
    has_moved = (
        clause.lemma in ("move", "relocate")
        and not any(p.link in ("to", "into") for p in clause.parts)
        and not {"on", "out", "up"} & set(clause.particles)
    )
    return clause.is_done and (is_there or has_keys or has_moved)


def _is_a_town(scene: Scene, clause: Clause, part: Part) -> bool:
    kinds = set(classes(scene, part.phrase)) - {"<place>", "<employer>"}
    is_placed = (
        part.link in ("in", "to")
        or (part.link == "from" and clause.lemma in ("", "write"))
        or (not part.link and (clause.lemma in ("", "call", "be") or "<city>" in kinds))
    )
    is_left = (
        clause.is_negated
        or clause.lemma == "leave"
        or part.is_denied
        or (part in clause.fronted and any(p.link == "after" for p in clause.fronted))
    )
    is_named = ("<city>" in kinds and part.phrase.head.lemma != "city") or (
        kinds == {"<name>"} and (part.phrase.is_name or bool(part.link) or "this time" in clause.adverbs)
    )
    return is_placed and is_named and not is_left and part.phrase.head.lower != "home"


def _new_employer(scene: Scene, stated: list[Clause]) -> Iterator[Claim]:
    """I got the Acme job. Acme offered me a job and I took it. Changed jobs, it's Acme now."""
    words = {form for clause in scene.clauses for word in clause.words for form in (word.lower, word.lemma)}
    is_about_work = not words.isdisjoint(NOUNS["employment"]) and words.isdisjoint(NOUNS["job_hunting"])
    if not is_about_work or any(
        claim.predicate in ("works_at", "lives_in") and claim.stance != "end" for claim in scene.claims
    ):
        return
    own = [c for c in stated if not (c.is_negated or c.says("bygone")) and scene.subject(c) == scene.speaker]
    cue = next((clause for clause in own if _takes_a_job(clause)), None)
    ended = {claim.object for claim in scene.claims if claim.stance == "end"}
    names = {
        name for clause in stated for part in _parts(clause) if (name := _employer_in(scene, clause, part))
    } - ended
    if cue and len(names) == 1 and not timing.coming(cue, scene.message.at):
        fields = timing.when_it_happened(cue, scene.message.at)
        yield scene.claim(
            cue,
            scene.speaker,
            "works_at",
            names.pop(),
            object_type="company",
            changed=True,
            confidence=0.7,
            start=stated[0].words[0].start,
            end=stated[-1].words[-1].end,
            **fields,
        )


def _where_i_work(scene: Scene, stated: list[Clause]) -> Iterator[Claim]:
    """Acme is where I work now."""
    for before, clause in pairwise(scene.clauses):
        place = (
            before.subject
            if before in stated
            and before.lemma == "be"
            and before.tense == "present"
            and not (before.parts or before.is_negated)
            else None
        )
        if (
            place
            and place.is_name
            and clause.opener == "where"
            and clause.lemma == "work"
            and clause.tense == "present"
            and scene.subject(clause) == scene.speaker
            and not {"place", "venue"} & set(scene.types(place))
        ):
            yield scene.claim(
                clause,
                scene.speaker,
                "works_at",
                place.text,
                object_type="company",
                changed=clause.says("change"),
                start=place.first.start,
            )


def _given_up(scene: Scene, stated: list[Clause]) -> Iterator[Claim]:
    """I cycle now instead of taking the bus. Got a Kobo to replace the Kindle."""
    for clause in stated:
        for action, thing in pairwise(
            clause.parts if clause.is_done and scene.subject(clause) == scene.speaker else ()
        ):
            if (
                action.is_action
                and action.phrase.head.lemma == "replace"
                and not (thing.link or clause.is_negated)
            ):
                yield from endings.ending(scene, clause, scene.speaker, "", thing)
        old = clause.linked("instead of", "rather than")
        is_news = (
            clause.says("change") or CHANGING.search(plain(scene.message.text[: old.start.start]))
            if old
            else False
        )
        if (
            old
            and old in clause.parts
            and clause.tense == "present"
            and is_news
            and not any(claim.replaces for claim in scene.claims)
            and scene.subject(clause) == scene.speaker
        ):
            yield from endings.ending(scene, clause, scene.speaker, "", old)


def _takes_a_job(clause: Clause) -> bool:
    noun = clause.object.head.lemma if clause.object else ""
    if clause.lemma == "be":
        return noun == "employee" and clause.tense == "present"
    is_taken = clause.lemma in VERBS["accepting"] and (noun in NOUNS["employment"] or noun == "it")
    return clause.is_done and (
        is_taken or (clause.lemma in ("get", "change", "switch") and noun in NOUNS["employment"] - {"offer"})
    )


def _employer_in(scene: Scene, clause: Clause, part: Part) -> str:
    phrase = part.phrase
    if phrase.head.lemma in NOUNS["employment"]:
        phrase = phrase.owner or Phrase([word for word in phrase.words if word.is_name] or phrase.words)
    kinds = classes(scene, phrase)
    is_new = part.link in ("", "at", "with", "to") and not clause.is_negated and not part.is_denied
    return (
        phrase.text
        if is_new
        and phrase.is_name
        and "<employer>" in kinds
        and not {"<place>", "<occupation>"} & set(kinds)
        and phrase.head.lemma not in NOUNS["employment"]
        else ""
    )


def _new_option(scene: Scene, stated: list[Clause]) -> Iterator[Claim]:
    """Rewrote the importer in Zig. This counts only if an earlier choice for the importer is known."""
    words = {form for clause in stated for word in clause.words for form in (word.lower, word.lemma)}
    is_news = (
        scene.is_changing
        or any(c.says("change") for c in stated)
        or not words.isdisjoint(CORRECTIONS["replacing"])
    )
    if not is_news or any(c.says("adding") for c in scene.clauses):
        return
    settled = [
        c.object.lower()
        for c in scene.claims
        if c.predicate not in GUESSES
        and (
            c.stance != "assert"
            or c.replaces
            or c.predicate in ("lives_in", "works_at", "studies_at")
            or c.object_type == "person"
        )
    ]
    settled += [c.replaces.lower() for c in scene.claims]
    options = [
        (c, text)
        for c in stated
        for part in c.parts + _apposed(c)
        if (text := _option_in(scene, c, part)) and not any(text.lower() in other for other in settled)
    ]
    for clause, text in options[-1:]:
        is_chosen = clause.lemma in VERBS["choosing"] | VERBS["naming_a_choice"] | {""} or bool(
            scene.vocabulary.type_of(text)
        )
        others = content_words(phrase for c in stated for phrase in c.phrases())
        topic = keywords(
            w for w in others if w.text not in text.split() and w.lemma not in NOUNS["vague"] - {"topic"}
        )
        fields = timing.when_it_happened(clause, scene.message.at)
        yield scene.claim(
            clause,
            scene.speaker,
            SWITCHED,
            text,
            topic=topic,
            object_type=scene.vocabulary.type_of(text),
            activity=REVERSAL
            if _is_reversing(scene) and is_chosen
            else "switch"
            if scene.is_changing
            else "",
            changed=True,
            confidence=0.6,
            **fields,
        )


def _is_reversing(scene: Scene) -> bool:
    return bool(_REVERSING.search(plain(scene.message.text)))


def _apposed(clause: Clause) -> list[Part]:
    """Final answer: Zig."""
    return [] if clause.verb else [Part("", p, p.first) for part in clause.parts for p in part.phrase.apposed]


def _option_in(scene: Scene, clause: Clause, part: Part) -> str:
    phrase, who = part.phrase, scene.subject(clause)
    is_anothers = (
        who is not None
        and who.kind in ("person", "pet")
        and not any(p.head.lower in ("us", "me") for p in clause.phrases())
    )
    is_left = (
        part.link in ("from", "of", "off", "than", "instead of", "about", "since")
        or (part.link == "for" and clause.lemma not in ("go", "opt", "vote", "plump", "settle"))
        or (not part.link and ("off" in clause.particles or clause.lemma in VERBS["leaving"]))
    )
    is_mooted = (part.is_inner and clause.lemma not in ("make", "have", "get")) or (
        clause.aim in ("want", "plan") and not scene.is_changing
    )
    if (
        is_anothers
        or is_left
        or is_mooted
        or clause.is_negated
        or part.is_denied
        or phrase.article == "no"
        or not is_contentful(phrase)
    ):
        return ""
    if clause.lemma in ("name", "call", "rename") and phrase.words[-1].is_name:
        return " ".join(word.text for word in phrase.words if word.is_name)
    if scene.role_in(phrase):
        return ""
    if (
        len(phrase.words) == 1
        and re.fullmatch(r"[a-z]+(?:[-_.][a-z]+)+", phrase.text)
        and phrase.head.is_noun
    ):
        return phrase.text if part.link == "to" or clause.lemma in ("be", "call") else ""
    if "material" in scene.vocabulary.types_of(phrase.words[0].lower) or "color" in scene.vocabulary.types_of(
        phrase.words[0].lower
    ):
        return phrase.words[0].text
    kinds = classes(scene, phrase)
    if "<phone>" in kinds and phrase.head.lemma not in scene.types(phrase):
        return phrase.text
    is_product = (
        ("<tool>" in kinds and phrase.head.lemma not in scene.types(phrase))
        or phrase.is_name
        or is_coined(phrase)
    )
    return (
        phrase.text
        if is_product
        and (
            part.link
            or clause.lemma in ("be", "", "use", "install", "run", "book", "pick")
            or _is_reversing(scene)
        )
        else ""
    )


def _successor(scene: Scene, stated: list[Clause]) -> Iterator[Claim]:
    """Ditched Notion. Obsidian is so much faster."""
    ended = {scene.vocabulary.type_of(claim.object) for claim in scene.claims if claim.stance == "end"} - {""}
    for clause in (clause for clause in stated if not clause.is_negated and clause.tense == "present"):
        for part in _parts(clause):
            types, text = scene.types(part.phrase), part.phrase.text
            predicate = next((_SWITCHABLE[kind] for kind in types if kind in _SWITCHABLE), None)
            is_told = any(text in claim.object for claim in scene.claims)
            if predicate and types[0] in ended and part.phrase.head.lemma not in types and not is_told:
                yield from relations.frame_claims(
                    scene, clause, scene.speaker, Frame("starts", predicate), part
                )


def _abstinence(scene: Scene, stated: list[Clause]) -> Iterator[Claim]:
    """Thirty days smoke free. I'm between jobs. I eat meat again."""
    for clause in stated:
        cue = _ABSTAINING.search(plain(scene.message.text), clause.words[0].start, clause.words[-1].end)
        is_own = clause.subject is None or scene.subject(clause) == scene.speaker
        key = " ".join(cue[0].lower().split()) if cue else ""
        if (
            key in ABSTAINING
            and is_own
            and (not clause.is_negated or "had" in key)
            and (clause.tense == "present" or clause.lemma in ("go", "start"))
        ):
            ended = ABSTAINING[key]
            predicate, thing = (ended, "") if "_" in ended else ("", ended)
            yield scene.claim(
                clause, scene.speaker, predicate, thing, **timing.when_it_ended(clause, scene.message.at)
            )


def _new_choice(scene: Scene, stated: list[Clause]) -> Iterator[Claim]:
    """Changed our minds, green tiles."""
    has_changed_mind = any(
        p.head.lemma in ("mind", "plan", "heart", "thought") for clause in stated for p in clause.phrases()
    )
    if not (scene.is_changing and has_changed_mind) or any(claim.kind != "event" for claim in scene.claims):
        return
    for clause in (
        c
        for c in stated[1:]
        if c.verb is None and not c.is_negated and len(c.parts) == 1 and not c.parts[0].link
    ):
        phrase = clause.parts[0].phrase
        first = phrase.words[0]
        if (
            phrase.head.lemma not in NOUNS["vague"]
            and not phrase.is_time
            and (first.is_name or scene.vocabulary.type_of(first.lower))
        ):
            value, topic = (
                (phrase.text, "")
                if phrase.is_name
                else (first.text, " ".join(word.lemma for word in phrase.words[1:]))
            )
            yield scene.claim(
                clause,
                scene.speaker,
                "chose",
                phrase.text,
                measure="choice",
                value=value,
                topic=topic,
                activity="decide",
                changed=True,
                object_type=scene.vocabulary.type_of(value),
            )
