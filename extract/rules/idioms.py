"""Changes that a short message tells in a turn of phrase: "chess fell by the wayside"."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from ...kg.echoes import RETURNED, REVERSAL, SWITCHED
from ...kg.model import Claim
from . import timing
from .frames import classes
from .lexicon import IDIOM_CLASSES, IDIOMS, NOUNS, OUTLIVED
from .patterns import Match, could_match, matches, spelled_out
from .phrases import Phrase
from .predication import Clause
from .scene import Referent, Scene
from .wording import is_contentful
from .words import Word

_ENDED = {
    "ended": "",
    "unliked": "likes",
    "left_work": "works_at",
    "jobless": "works_at",
    "succeeded": "has_manager",
    "studied_at": "studies_at",
}
_TYPES = {"lives_in": "place", "works_at": "company", "has_manager": "person"}
_SETTLING = ("lives_in", "works_at", "may_work_at")
_LATELY = timedelta(days=90)
_FIRST_PERSON = frozenset(["i", "me", "we", "us", "myself"])


def idioms(scene: Scene, words: Sequence[Word], sentence: list[Clause]) -> list[Claim]:
    if not scene.is_brief:
        return []
    found: dict[tuple[str, str, str], Claim] = {}
    pieces = spelled_out(words)
    present = {word.lower for word in pieces}
    for effect, patterns in IDIOMS.items():
        for pattern in sorted(p for p in patterns if could_match(p, present)):
            for match in matches(pattern, pieces):
                clauses = [c for c in sentence if any(_is_in(word, match) for word in c.words)]
                who = _whose(scene, effect, match, clauses[0]) if clauses else None
                if who and _is_actual(scene, match, clauses):
                    for claim in _claims(scene, who, effect, match, clauses):
                        found.setdefault((claim.predicate, claim.object, claim.stance), claim)
    return [claim for claim in found.values() if not _is_known(scene, claim)]


def _is_in(word: Word, match: Match) -> bool:
    return match.words[0].start <= word.start <= match.words[-1].start


def _is_actual(scene: Scene, match: Match, clauses: list[Clause]) -> bool:
    said = {word.lower for word in match.words}
    return not any(
        clause.mood in ("question", "unreal")
        or (clause.mood == "command" and _is_bidding(clause))
        or clause.aim in ("plan", "consider", "want", "used")
        or clause.tense == "future"
        or (clause.modal and clause.modal not in said)
        or (clause.is_negated and said.isdisjoint(("not", "no", "no longer")))
        or clause.says("bygone")
        or timing.coming(clause, scene.message.at)
        for clause in clauses
    )


def _is_bidding(clause: Clause) -> bool:
    """ "Let my membership lapse" and "RIP my bike" only look like commands."""
    return clause.verb is not None and clause.verb.lower not in ("rip", "let", "put", "live")


def _whose(scene: Scene, effect: str, match: Match, clause: Clause) -> Referent | None:
    """Who has changed. Only a new home or job is taken as news of somebody else."""
    before = match.before
    if before and (before.lower in ("being", "getting", "about") or before.tag == "POS"):
        return None
    if effect not in _SETTLING:
        return scene.speaker if effect == "succeeded" or _is_own(scene, match, clause) else None
    if (
        clause.verb
        and clause.verb.start < match.words[0].start
        and clause.lemma not in IDIOM_CLASSES["having"]
    ):
        return None
    if before and before.lower in ("his", "her"):
        return scene.owner(Phrase([match.words[0]], before))
    who = scene.subject(clause)
    is_named = who is not None and (who.kind == "person" or (who.kind == "name" and not _says_me(match)))
    if is_named and clause.verb and match.words[0].start == clause.verb.start:
        return who
    return scene.speaker if _is_own(scene, match, clause) else None


def _is_own(scene: Scene, match: Match, clause: Clause) -> bool:
    """Whether it is said of the speaker, or of a thing that is nobody else's."""
    if match.after and match.after.tag == "POS":
        return False
    if (
        match.thing
        and match.thing[0] in match.words[:2]
        and match.words[0].tag in ("DT", "PRP$", match.thing[0].tag)
    ):
        is_part = match.before is not None and match.before.tag in ("POS", "PRP$", "IN", "TO")
        return not is_part and (not _speaks_of_others(scene) or _says_me(match))
    if _says_me(match):
        return True
    if (
        clause.subject is None
        or clause.subject.is_time
        or _is_in(clause.subject.first, match)
        or (clause.subject.is_mine and _is_in(clause.subject.head, match))
    ):
        return not _speaks_of_others(scene, before=clause)
    return scene.subject(clause) == scene.speaker


def _says_me(match: Match) -> bool:
    after = (word for word in match.words if match.thing and word.start > match.thing[-1].start)
    return any(w.lower in _FIRST_PERSON for w in match.words) or any(w.lower in ("my", "our") for w in after)


def _speaks_of_others(scene: Scene, before: Clause | None = None) -> bool:
    clauses = scene.clauses[: scene.clauses.index(before) + 1] if before else scene.clauses
    return any(
        phrase.head.lower in ("he", "she")
        or phrase.article in ("his", "her")
        or (scene.role_in(phrase) is not None and "animal" not in scene.types(phrase))
        for clause in clauses
        for phrase in clause.phrases()
    )


def _claims(scene: Scene, who: Referent, effect: str, match: Match, clauses: list[Clause]) -> Iterator[Claim]:
    clause, thing = clauses[0], Phrase(list(match.thing))
    if match.thing and not _fits(scene, effect, thing):
        return
    said_at = scene.message.at
    text = thing.text if match.thing else ""
    span = {"start": clause.words[0].start, "end": clauses[-1].words[-1].end, "confidence": 0.7}
    if effect in ("likes", "dislikes") and (
        scene.role_in(thing)
        or any(w.lower in ("my", "our") and w.start < thing.first.start for w in match.words)
    ):
        return  # "my kids drive me mad" is a complaint, and not a taste
    ending: timing.Fields = timing.when_it_ended(clause, scene.message.at) | span
    if not text and (ending["valid_to"] or said_at) < said_at - _LATELY:
        return  # old news may be of an earlier degree or job
    if effect in OUTLIVED:
        predicate, _, state = effect.partition(" ")
        yield scene.claim(clause, scene.speaker, predicate, state, **ending)
        return
    if effect in _ENDED:
        yield scene.claim(clause, scene.speaker, _ENDED[effect], text, **ending)
        return
    fields = timing.when_it_happened(clause, scene.message.at) if clause.is_done else {}
    if effect == "returned":
        yield scene.claim(clause, scene.speaker, RETURNED, text, changed=True, **fields, **span)
        return
    if effect == "switched":
        kind = scene.vocabulary.type_of(text)
        activity = REVERSAL if kind else "switch"
        yield scene.claim(
            clause, who, SWITCHED, text, object_type=kind, activity=activity, changed=True, **span
        )
        return
    effect = "works_at" if effect == "may_work_at" else effect
    kind = _TYPES.get(effect) or scene.vocabulary.type_of(text)
    yield scene.claim(clause, who, effect, text, object_type=kind, changed=effect in _TYPES, **fields, **span)


def _fits(scene: Scene, effect: str, thing: Phrase) -> bool:
    kinds = set(classes(scene, thing))
    is_unknown = not scene.types(thing) and "<name>" in kinds
    said = {word.lower for clause in scene.clauses for word in clause.words}
    if effect == "may_work_at":
        is_firm = "<company>" in kinds or not said.isdisjoint(IDIOM_CLASSES["work"])
        return is_firm and _fits(scene, "works_at", thing)
    if effect == "lives_in" and not said.isdisjoint(IDIOM_CLASSES["stay"]):
        return False
    if effect == "lives_in":
        return thing.head.lemma not in ("city", "town") and (
            "<city>" in kinds or (is_unknown and thing.is_name)
        )
    if effect == "works_at":
        return thing.is_name and "<employer>" in kinds and "<place>" not in kinds
    if effect == "has_manager":
        return is_unknown
    return (is_contentful(thing) or bool(scene.types(thing))) and thing.words[0].lower not in NOUNS[
        "not_current"
    ]


def _is_known(scene: Scene, new: Claim) -> bool:
    """Whether the grammar has already read this, or has read the message another way."""
    if new.stance == "end":
        return any(
            (c.stance == "end" and (c.predicate, c.object) == (new.predicate, new.object))
            or (not new.object and c.predicate == new.predicate and c.stance == "assert" and not c.past)
            for c in scene.claims
        )
    if new.predicate == RETURNED:
        return any(c.kind == "state" and new.object in c.object for c in scene.claims)
    rivals = ("lives_in", "works_at", "studies_at") if new.predicate in ("lives_in", "works_at") else ()
    return any(
        c.stance != "end"
        and c.subject == new.subject
        and (c.predicate == new.predicate or (c.predicate in rivals and c.object == new.object))
        and (new.predicate in _TYPES or new.object.lower() in c.object.lower())
        for c in scene.claims
    )
