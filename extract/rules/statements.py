"""Clauses with no frame. Any verb gives a fact under its own name: a habit, an event or a plan."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from ...kg.model import Claim
from . import timing
from .inflection import gerund, participle, past, third_person
from .lexicon import ADJECTIVES, NOUNS, ROLES, VERBS
from .phrases import Part
from .predication import Clause
from .relations import state_fields
from .scene import Referent, Scene
from .timing import Fields
from .values import number_in, unit_in
from .wording import following, is_contentful, spell

_PLANS = {"plan": "plans_to", "consider": "considers", "want": "wants_to", "decide": "decided_to"}
_LEADS = {
    "need to": "needs_to",
    "have to": "needs_to",
    "try to": "tries_to",
    "work on": "tries_to",
    "struggle to": "tries_to",
}
_ABOUT_THE_CHAT = frozenset(
    [
        "know",
        "ask",
        "understand",
        "hear",
        "see",
        "think",
        "discuss",
        "talk",
        "clarify",
        "check",
        "look",
        "consider",
        "figure",
        "decide",
        "remember",
        "keep",
        "confirm",
        "say",
        "mention",
        "tell",
        "thank",
        "find",
        "explore",
        "focus",
        "ensure",
        "let",
    ]
)
_ADVERBIAL_LINKS = frozenset(
    [
        "since",
        "until",
        "because of",
        "due to",
        "during",
        "after",
        "before",
        "like",
        "than",
        "speaking of",
        "including",
        "of",
        "instead of",
        "without",
        "thanks to",
        "based on",
        "given",
        "according to",
    ]
)
_AMOUNTS = ("money", "distance", "weight", "duration", "volume", "percent")


def predicate_of(clause: Clause, form: str, link: str = "") -> str:
    """A verb in some form, with its particles and preposition: "signed_up_for"."""
    particles = [
        particle
        for particle in clause.particles
        if particle not in ("to", "for", "of", "at", "with", "about", "from")
    ]
    return "_".join(filter(None, (form, *particles[:1], link))).replace(" ", "_")


def objects_of(clause: Clause) -> list[Part]:
    """The direct objects, or else what the first preposition brings. Empty if that is only a pronoun."""
    parts = [p for p in clause.parts if not (p.is_inner or p.is_denied or p.phrase.is_time or p.phrase.value)]
    if (
        len(parts) > 1
        and parts[0].phrase.head.lemma in ("time", "night", "day", "weekend", "shift")
        and clause.lemma in ("work", "spend")
        and not parts[0].link
        and not parts[1].is_action
    ):
        parts = parts[1:]  # I work nights at a bakery
    elif len(parts) > 1 and parts[0].phrase.is_pronoun and not parts[1].link and not parts[1].is_action:
        parts = parts[1:]  # she gave me a book
    elif (
        len(parts) > 1
        and parts[0].phrase.head.lemma in ROLES
        and not (parts[0].link or parts[1].link or parts[1].is_action or parts[1].is_listed)
    ):
        parts = parts[1:]  # I got my sister a scarf
    if (
        not parts
        or parts[0].link in _ADVERBIAL_LINKS
        or parts[0].is_action
        or (clause.lemma in ("do", "have") and parts[0].link)
    ):
        return []
    alike = [parts[0], *(part for part in parts[1:] if part.is_listed and part.link == parts[0].link)]
    return [part for part in alike if is_contentful(part.phrase) or _is_container(clause, part)]


def _is_container(clause: Clause, part: Part) -> bool:
    """ "A couple of books" is as good as its books."""
    rest = following(clause.parts, part, ("of",))
    return (
        part.phrase.head.lemma in ("one", "couple", "bunch", "kind", "type", "some", "pair", "piece")
        and len(rest) > 1
        and is_contentful(rest[1].phrase)
    )


def _text(scene: Scene, clause: Clause, part: Part, links: tuple[str, ...] | None) -> str:
    if scene.role_in(part.phrase) and scene.name_in(part.phrase):
        return scene.name_in(part.phrase)
    if links is None and len(following(clause.parts, part)) == 1 and (name := scene.name_in(part.phrase)):
        return f"{part.phrase.text} {name}"
    parts = following(clause.parts, part, links)
    if clause.aim == "stop":  # "at the end of term" says when, and not what
        parts = [part, *takewhile(lambda p: p.phrase.head.lemma not in NOUNS["moments"], parts[1:])]
    listed = [p for p in clause.parts if p.is_listed and not p.is_inner]
    if (
        len(parts) == 1
        and listed
        and not part.is_listed
        and links is None
        and clause.parts[1:2] == listed[:1]
    ):
        parts += [
            p for p in following(clause.parts, listed[-1])[1:2] if p.link != "of"
        ]  # took Ana and Teo to the zoo
    told = takewhile(
        lambda p: (
            p is part
            or not (p.link in _ADVERBIAL_LINKS - {"of"} or (links and (p.phrase.value or p.phrase.is_time)))
        ),
        parts,
    )
    return spell(list(told)[:3])


def habit(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    """I sing in a choir. She's training for a triathlon. I don't smoke."""
    fields, verb = state_fields(scene, clause, ""), clause.lemma
    is_known = scene.vocabulary.knows(third_person(verb))
    if (
        fields is None
        or clause.modal
        or (
            verb in VERBS["empty"] - {"keep", "make", "manage"}
            and not is_known
            and not _is_visit(scene, clause)
        )
    ):
        return
    if clause.is_passive and (
        clause.is_progressive
        or (not scene.is_brief and verb not in VERBS["standing_passives"])
        or participle(verb) in ADJECTIVES["conversational"]
    ):
        return
    if verb in VERBS["reacting"] or (
        verb == "run" and any(word.lower in ("low", "late", "short") for word in clause.words)
    ):
        return
    is_for_now = clause.is_progressive and verb not in VERBS["habitual"] | VERBS["habits"] and not clause.aim
    form = f"is_{gerund(verb)}" if is_for_now else third_person(verb)
    form = f"is_{participle(verb)}" if clause.is_passive else form
    fields["passing"] = is_for_now
    parts = objects_of(clause)
    for part in parts:
        predicate, text = (
            predicate_of(clause, form, part.link),
            _text(scene, clause, part, ("of", "for", "to", "on", "in", "with", "at", "under", "by", "from")),
        )
        predicate = "" if fields.get("stance") == "end" else predicate
        yield scene.claim(
            clause, who, predicate, text, object_type=scene.vocabulary.type_of(text), confidence=0.7, **fields
        )
    action = (
        clause.parts[0]
        if clause.parts and clause.parts[0].is_action and len(scene.message.text) < 100
        else None
    )
    if (
        action
        and (len(told := following(clause.parts, action)) > 1 or action.phrase.head.tag == "VBG")
        and fields.get("stance") != "end"
    ):
        yield scene.claim(
            clause, who, predicate_of(clause, form, action.link), spell(told), confidence=0.7, **fields
        )
    if verb in ("live", "work", "travel") and "alone" in clause.adverbs and not clause.parts:
        yield scene.claim(clause, who, third_person(verb), "alone", confidence=0.7, **fields)
    has_object = any(
        not (p.link or p.phrase.is_time or any(w.measure for w in p.phrase.words)) for p in clause.parts
    )
    if (
        not parts
        and not has_object
        and not action
        and (
            verb in VERBS["habits"]
            or (scene.is_terse and not {"hobby", "sport"}.isdisjoint(scene.vocabulary.types_of(gerund(verb))))
        )
        and not clause.particles
    ):
        is_pastime = verb not in VERBS["habits"] and clause.verb is not None and clause.verb.tag == "VBG"
        predicate, text = (
            ("does", clause.verb.lower) if is_pastime and clause.verb else (third_person(verb), "")
        )
        yield scene.claim(clause, who, predicate, text, confidence=0.7, **fields)


def _is_visit(scene: Scene, clause: Clause) -> bool:
    """I see a physio."""
    return clause.lemma == "see" and clause.object is not None and "occupation" in scene.types(clause.object)


def ability(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    """I can sew. I can't stand olives. I can't eat gluten."""
    parts = objects_of(clause) or [part for part in clause.parts[:1] if part.is_action]
    if (
        clause.lemma in ("stand", "bear", "stomach", "abide", *(["handle", "face"] * clause.says("ended")))
        and clause.is_negated
    ):
        meant = (
            scene.thing(plural=clause.object.head.lower == "them")
            if clause.object and clause.object.head.lower in ("it", "them") and scene.is_terse
            else None
        )
        if meant:
            yield scene.claim(clause, who, "dislikes", meant.text)
        for part in parts:
            text = spell(following(clause.parts, part, None if part.is_action else ("of",)))
            text = re.sub(r"^(?:taste|smell|sight|thought) of (?:the )?", "", text)
            yield scene.claim(
                clause, who, "dislikes", text, **timing.while_it_holds(clause, scene.message.at)
            )
    elif (
        clause.lemma in VERBS["habits"] | {"eat", "speak", "play", "ride"}
        or (len(scene.message.text) < 50 and clause.lemma not in VERBS["empty"])
    ) and not clause.opener.startswith("so"):
        stance = "deny" if clause.is_negated else "assert"
        for text in [part.phrase.text for part in parts if not part.link] or [""] * (not clause.parts):
            yield scene.claim(clause, who, f"can_{clause.lemma}", text, stance=stance, confidence=0.7)


def event(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    """I bought a tent for $200 last week. We went to Rome."""
    verb, said = clause.lemma, scene.message.at
    fields: Fields = {
        "kind": "event",
        "confidence": 0.8,
        **timing.when_it_happened(clause, said),
        **_amount(clause),
    }
    is_visit = verb == "be" and (
        (clause.is_perfect and (clause.linked("to") or clause.is_negated))
        or ("valid_from" in fields and clause.linked("at", "in"))
    )
    if (verb in VERBS["empty"] - VERBS["eventful"] and not is_visit) or clause.aim in ("stop", "used"):
        return
    if clause.is_negated:
        if not (clause.is_perfect and "never" in clause.adverbs):
            return
        fields = {"stance": "deny", "confidence": 0.7}
    form = f"has_{participle(verb)}" if clause.is_negated else past(verb)
    form = (
        f"was_{participle(verb)}"
        if clause.is_passive
        else f"was_{gerund(verb)}"
        if clause.is_progressive
        else form
    )
    form = (
        "has_been"
        if is_visit and clause.is_perfect
        else f"started_{gerund(verb)}"
        if clause.aim == "start"
        else form
    )
    is_reaction = verb in VERBS["reacting"] or (
        clause.is_passive and participle(verb) in ADJECTIVES["conversational"]
    )
    if (clause.is_progressive and "valid_from" not in fields) or (
        is_reaction and not (clause.object and clause.object.is_name)
    ):
        return
    parts = objects_of(clause)
    if parts and _is_no_happening(clause, parts[0], is_dated="valid_from" in fields):
        return
    for part in parts[:4]:
        text = (
            _text(scene, clause, part, None)
            if not _done_to(clause, part)
            else f"{part.phrase.text} {_done_to(clause, part)}"
        )
        if clause.is_negated and any(
            p.link and not p.phrase.is_time and p.phrase.text not in text for p in clause.parts
        ):
            continue  # half of a denial is false
        if part.phrase.head.lower == "me" or text:
            kind = next(iter(scene.types(part.phrase)), "")
            yield scene.claim(
                clause, who, predicate_of(clause, form, part.link), text, object_type=kind, **fields
            )
            fields = {name: value for name, value in fields.items() if name not in ("amount", "unit")}
    value = next((part for part in clause.parts if part.phrase.value and not part.phrase.is_time), None)
    if not parts and value and value is clause.parts[0] and value.phrase.head.measure != "times":
        yield scene.claim(
            clause,
            who,
            predicate_of(clause, form, value.link),
            spell(following(clause.parts, value)),
            **fields,
        )
    elif (
        not parts
        and "valid_from" in fields
        and all(part.phrase.is_time for part in clause.parts)
        and verb in VERBS["habits"] | VERBS["milestones"]
    ):
        yield scene.claim(clause, who, predicate_of(clause, form), "", **fields)


def _is_no_happening(clause: Clause, first: Part, *, is_dated: bool) -> bool:
    """I found the plot slow. I've had a good run. The options that we discussed."""
    after = clause.parts[clause.parts.index(first) + 1 :][:1]
    is_opinion = clause.lemma == "find" and (
        any(p.is_action for p in after) or any(p.phrase.is_adjective and not p.link for p in clause.parts)
    )
    is_ours = (
        clause.subject is not None
        and clause.subject.head.lower == "we"
        and clause.lemma in VERBS["conversing"]
        and clause.antecedent is not None
    )
    is_gapped = (
        clause.lemma in VERBS["transitive"]
        and first.link in ("in", "at", "for", "from", "with", "on")
        and not (clause.particles or clause.is_passive)
    )
    is_abstract = (
        clause.lemma == "have" and clause.is_perfect and not is_dated and first.phrase.article in ("a", "an")
    )
    is_participle = (
        first.link == "by"
        and not clause.is_passive
        and clause.lemma not in ("stop", "swing", "drop", "walk", "go", "come", "travel", "pass")
    )
    return is_participle or is_opinion or is_ours or is_gapped or is_abstract


def _done_to(clause: Clause, part: Part) -> str:
    """ "Serviced", in "I got the car serviced"."""
    after = next((word for word in clause.words if word.start >= part.phrase.words[-1].end), None)
    return (
        after.text
        if clause.lemma in ("get", "have")
        and after
        and after.tag in ("VBN", "VBD")
        and after.lower not in ("called", "named")
        else ""
    )


def completion(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    """I finished Middlemarch, and so am no longer reading it."""
    is_finished = any(word.lemma == "finish" and word.tag in ("VBD", "VBN") for word in clause.words)
    if (
        is_finished
        and not clause.is_negated
        and not clause.is_passive
        and clause.object
        and clause.object.is_name
    ):
        title, fields = clause.object.text, timing.when_it_happened(clause, scene.message.at)
        yield scene.claim(clause, who, "has_finished", title, replaces=title, changed=True, **fields)


def _amount(clause: Clause) -> Fields:
    words = [
        word
        for part in clause.parts
        for word in part.phrase.words
        if word.tag == "VALUE" or (word.time and word.time.relation == "for")
    ]
    words += [word for part in clause.parts for other in part.phrase.apposed for word in other.words]
    word = next((w for measure in _AMOUNTS for w in words if w.measure == measure), None)
    number = word and number_in(word.text)
    return {"amount": number, "unit": unit_in(word.text, word.measure)} if word and number is not None else {}


def ambition(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    """I'm studying to be a nurse. I've always wanted a horse."""
    if clause.is_negated or clause.tense != "present" or clause.modal or clause.aim:
        return
    for action, role in pairwise(clause.parts):
        if (
            action.is_action
            and action.link == "to"
            and action.phrase.head.lemma in ("be", "become")
            and "occupation" in scene.types(role.phrase)
        ):
            yield scene.claim(
                clause, who, "wants_to", f"be {spell([role], with_link=True)}", kind="plan", confidence=0.7
            )
    thing = clause.object
    is_lasting = thing is not None and (
        clause.is_perfect or not {"pet", "animal", "vehicle", "dwelling"}.isdisjoint(scene.types(thing))
    )
    if (
        clause.lemma == "want"
        and thing
        and is_lasting
        and thing.article in ("a", "an", "")
        and is_contentful(thing)
    ):
        yield scene.claim(clause, who, "wants", thing.text, kind="plan", passing=True, confidence=0.7)


def _points_at_the_chat(scene: Scene, parts: list[Part]) -> bool:
    """In a long exchange, "the starter set" is something that came up earlier."""
    phrase = parts[0].phrase
    is_particular = (
        any(word.is_name for part in parts for word in part.phrase.words)
        or scene.types(phrase)
        or any(part.phrase.is_mine for part in parts)
    )
    return phrase.article == "the" and not is_particular and not scene.is_brief


def plan(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    """I'm planning to visit Rome in May. I want to be a vet. I'm flying to Oslo on Friday."""
    verb, ahead = clause.lemma, timing.coming(clause, scene.message.at)
    direct = clause.object
    if (
        clause.is_negated
        or verb in _ABOUT_THE_CHAT
        or (not clause.aim and not ahead and verb not in ("plan", "consider"))
    ):
        return
    is_told = [part for part in clause.parts if not part.phrase.is_time]
    parts = following(clause.parts, is_told[0]) if is_told else []
    if parts and not (
        is_contentful(parts[0].phrase)
        or _is_container(clause, parts[0])
        or (parts[0].is_action and len(parts) > 1 and is_contentful(parts[1].phrase))
    ):
        return
    if not parts and (
        direct or verb in VERBS["empty"] or not (ahead or verb in VERBS["habits"] | {"retire", "move"})
    ):
        return
    predicate = _LEADS.get(clause.lead) or _PLANS.get(clause.aim, "plans_to")
    is_exhorting = (
        predicate == "needs_to" and clause.subject is not None and clause.subject.head.lower == "we"
    )
    if verb == "be" and who.kind != "speaker" and not who.role:
        return  # a forecast
    if (is_exhorting and not ahead and not scene.is_terse) or (parts and _points_at_the_chat(scene, parts)):
        return
    action = gerund(verb) if predicate == "considers" else verb
    if clause.is_passive and clause.verb:
        helper = "get" if any(word.lemma == "get" for word in clause.words) else "be"
        action = f"{gerund(helper) if predicate == 'considers' else helper} {clause.verb.lower}"
    if verb in ("plan", "consider") and not clause.aim:
        predicate, action = third_person(verb), ""
    rest = spell(parts[:3], with_link=bool(action)) if parts else ""
    after = clause.parts[clause.parts.index(parts[0]) + 1 :] if parts else []
    if verb in ("get", "have") and after and after[0].is_action and not after[0].link:
        rest = f"{spell(parts[:1], with_link=True)} {after[0].phrase.text}"  # get the car serviced
    if verb in ("get", "have") and not scene.is_terse and any(p.is_action and not p.link for p in after[1:]):
        return  # what is to be done to it stands too far off
    text = " ".join(filter(None, (action, *[p for p in clause.particles[:1] if p != "around"], rest)))
    kind = next(iter(scene.types(parts[0].phrase)), "") if parts and not action else ""
    lapses = {"valid_to": ahead.end, "precision": ahead.precision} if ahead else {"passing": True}
    if ahead and len(text.split()) + len(ahead.text.split()) <= 10 and any(c.isdigit() for c in ahead.text):
        text += f" {ahead.text}"
    yield scene.claim(clause, who, predicate, text, kind="plan", object_type=kind, confidence=0.7, **lapses)
