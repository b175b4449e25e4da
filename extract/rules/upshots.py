"""What a short message says only as a whole: "Moved again! Leeds this time"."""

from collections.abc import Iterator

from ...kg.model import Claim
from . import relations, timing
from .frames import Frame, classes
from .lexicon import ABSTAINING, NOUNS, finder
from .phrases import Part
from .predication import Clause
from .scene import Scene
from .screening import plain

_ABSTAINING = finder(ABSTAINING)
_SWITCHABLE = {"tool": "uses", "phone": "uses", "computer": "uses", "car": "drives"}


def upshots(scene: Scene) -> list[Claim]:
    if not scene.is_brief or scene.message.role != "user":
        return []
    stated = [c for c in scene.clauses if c.mood == "statement" and c.aim in ("", "start", "stop") and c.tense != "future"]
    return [claim for read in (_new_home, _successor, _abstinence, _new_choice) for claim in read(scene, stated)]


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
        if _is_a_town(scene, clause, part) and not any(c.stance == "end" and c.object == part.phrase.text for c in scene.claims)
    ]
    if cue and len(places) > 1:
        places = [part for part in places if part in cue.parts or part in cue.qualifiers]
    if cue and len(places) == 1:
        fields = timing.when_it_happened(cue, scene.message.at) if cue.is_done and not cue.is_perfect else {}
        span = {"start": min(cue.words[0].start, places[0].start.start), "end": max(cue.words[-1].end, places[0].phrase.words[-1].end)}
        yield scene.claim(cue, scene.speaker, "lives_in", places[0].phrase.text, object_type="place", changed=True, confidence=0.7, **fields, **span)


def _tells_of_home(scene: Scene, clause: Clause) -> bool:
    if clause.is_negated or clause.says("bygone") or timing.coming(clause, scene.message.at):
        return False
    words = [word.lower for word in clause.words]
    if clause.lemma in ("be", "call") and "home" in words and clause.tense == "present":
        return clause.lemma == "call" or (clause.subject is not None and scene.subject(clause) != scene.speaker and not scene.role_in(clause.subject) and not clause.linked("to"))
    if clause.subject and clause.subject.head.lemma in ("move", "relocation") and clause.subject.article in ("the", "our", "my"):
        return clause.is_done and clause.lemma in ("go", "be") and not clause.is_passive and not clause.particles
    if scene.subject(clause) != scene.speaker or clause.object and clause.object.head.lemma != "key":
        return False
    if clause.lemma == "live":
        return not clause.is_done and (clause.opener == "where" or "here" in words) or (clause.is_perfect and clause.opener == "where")
    is_there = clause.lemma in ("land", "arrive", "settle") and "for good" in words
    has_keys = clause.object is not None and clause.lemma == "get" and any(p.phrase.is_mine for p in clause.parts[1:])
    has_moved = clause.lemma in ("move", "relocate") and not any(p.link in ("to", "into") for p in clause.parts) and not {"on", "out", "up"} & set(clause.particles)
    return clause.is_done and (is_there or has_keys or has_moved)


def _is_a_town(scene: Scene, clause: Clause, part: Part) -> bool:
    kinds = set(classes(scene, part.phrase)) - {"<place>", "<employer>"}
    is_placed = part.link in ("in", "to") or (part.link == "from" and clause.lemma in ("", "write")) or not part.link and (clause.lemma in ("", "call", "be") or "<city>" in kinds)
    is_left = clause.is_negated or clause.lemma == "leave" or part.is_denied or part in clause.fronted and any(p.link == "after" for p in clause.fronted)
    is_named = "<city>" in kinds and part.phrase.head.lemma != "city" or kinds == {"<name>"} and (part.phrase.is_name or bool(part.link) or "this time" in clause.adverbs)
    return is_placed and is_named and not is_left and part.phrase.head.lower != "home"


def _successor(scene: Scene, stated: list[Clause]) -> Iterator[Claim]:
    """Ditched Notion. Obsidian is so much faster."""
    ended = {scene.vocabulary.type_of(claim.object) for claim in scene.claims if claim.stance == "end"} - {""}
    for clause in (clause for clause in stated if not clause.is_negated and clause.tense == "present"):
        for part in _parts(clause):
            types, text = scene.types(part.phrase), part.phrase.text
            predicate = next((_SWITCHABLE[kind] for kind in types if kind in _SWITCHABLE), None)
            is_told = any(text in claim.object for claim in scene.claims)
            if predicate and types[0] in ended and part.phrase.head.lemma not in types and not is_told:
                yield from relations.frame_claims(scene, clause, scene.speaker, Frame("starts", predicate), part)


def _abstinence(scene: Scene, stated: list[Clause]) -> Iterator[Claim]:
    """Thirty days smoke free. I'm between jobs. I eat meat again."""
    for clause in stated:
        cue = _ABSTAINING.search(plain(scene.message.text), clause.words[0].start, clause.words[-1].end)
        is_own = clause.subject is None or scene.subject(clause) == scene.speaker
        key = " ".join(cue[0].lower().split()) if cue else ""
        if key in ABSTAINING and is_own and (not clause.is_negated or "had" in key) and (clause.tense == "present" or clause.lemma in ("go", "start")):
            ended = ABSTAINING[key]
            predicate, thing = (ended, "") if "_" in ended else ("", ended)
            yield scene.claim(clause, scene.speaker, predicate, thing, **timing.when_it_ended(clause, scene.message.at))


def _new_choice(scene: Scene, stated: list[Clause]) -> Iterator[Claim]:
    """Changed our minds, green tiles."""
    has_changed_mind = any(p.head.lemma in ("mind", "plan", "heart", "thought") for clause in stated for p in clause.phrases())
    if not (scene.is_changing and has_changed_mind) or any(claim.kind != "event" for claim in scene.claims):
        return
    for clause in (c for c in stated[1:] if c.verb is None and not c.is_negated and len(c.parts) == 1 and not c.parts[0].link):
        phrase = clause.parts[0].phrase
        first = phrase.words[0]
        if phrase.head.lemma not in NOUNS["vague"] and not phrase.is_time and (first.is_name or scene.vocabulary.type_of(first.lower)):
            value, topic = (phrase.text, "") if phrase.is_name else (first.text, " ".join(word.lemma for word in phrase.words[1:]))
            yield scene.claim(clause, scene.speaker, "chose", phrase.text, measure="choice", value=value, topic=topic, activity="decide", changed=True, object_type=scene.vocabulary.type_of(value))
