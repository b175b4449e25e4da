"""Decisions, and things that are given a name or a place, any of which a later message may reverse."""

from collections.abc import Iterator
from dataclasses import replace

from ...kg.model import Claim
from . import timing
from .frames import classes
from .lexicon import ACTIVITIES, NOUNS, VERBS
from .phrases import Part, Phrase
from .predication import Clause
from .scene import Referent, Scene
from .wording import content_words, following, is_coined, is_contentful, keywords, spell

_ADOPTING = frozenset(["have", "use", "do", "get", "go", "take", "make", "stick"])
_PLACES = ("in", "on", "under", "behind", "inside", "above", "by", "next to", "at", "to", "into")


def is_deciding(scene: Scene, clause: Clause) -> bool:
    before = scene.clauses[-1] if scene.clauses else None
    is_announced = (
        before is not None
        and clause.mark == ":"
        and any(w.lower.startswith(("decid", "decision", "agree")) for w in before.words)
    )
    return (
        clause.aim == "decide"
        or is_announced
        or (clause.governor is not None and clause.governor.lemma in VERBS["choosing"])
    )


def is_decided_for_us(scene: Scene, clause: Clause) -> bool:
    """The committee picked Porto. The final decision is Porto."""
    is_verdict = (
        clause.lemma == "be" and clause.subject is not None and clause.subject.head.lemma in NOUNS["verdicts"]
    )
    return scene.is_brief and (is_verdict or clause.lemma in VERBS["choosing"] or clause.aim == "decide")


def revisable(scene: Scene, clause: Clause, claim: Claim) -> Claim:
    """Give a habit or a plan a topic, so that "I'm painting the hall grey" can replace "…yellow"."""
    if (
        claim.measure
        or claim.stance != "assert"
        or claim.past
        or not (scene.is_brief or is_deciding(scene, clause))
    ):
        return claim
    phrases = [
        part.phrase
        for part in clause.parts
        if not (part.phrase.is_time or part.phrase.is_pronoun or part.is_denied)
    ]
    words = content_words(phrases)
    is_news = "instead" in clause.adverbs or (
        clause.says("change")
        and not clause.is_perfect
        and (
            claim.kind != "plan"
            or ("now" in clause.adverbs and not clause.modal and clause.lead in ("", "plan to"))
        )
    )
    changed = ((scene.is_changing and scene.is_brief) or is_news) and not clause.says("adding")
    ahead = timing.coming(clause, scene.message.at)
    if ahead and claim.kind == "plan" and ahead.precision in ("day", "time"):
        verb = "" if words and ACTIVITIES.get(clause.lemma) in ("neutral", "have") else clause.lemma
        return replace(
            claim,
            measure="date",
            value=ahead.start.date().isoformat(),
            topic=f"{verb} {keywords(words)}".strip(),
            changed=changed,
        )
    option = next(
        (p for p in reversed(phrases) if scene.name_in(p) or (_is_option(scene, p) and not p.determiner)),
        None,
    )
    value = (scene.name_in(option) or option.text) if option else words[-1].text if words else ""
    old = clause.linked("instead of", "rather than")
    if not value or (old and value in old.phrase.text):
        return (
            replace(claim, changed=True, replaces=old.phrase.text)
            if old and is_contentful(old.phrase)
            else claim
        )
    is_naming = clause.lemma in ("name", "call", "rename") and claim.kind != "plan"
    return replace(
        claim,
        object=" ".join(p.text for p in phrases) if is_naming else claim.object,
        kind="state" if is_deciding(scene, clause) else claim.kind,
        measure="choice",
        value=value,
        topic=keywords(word for word in words if word.text not in value.split()),
        context=clause.lemma,
        activity="decide" if is_deciding(scene, clause) and option else "",
        changed=changed,
        object_type=scene.vocabulary.type_of(value),
    )


def decision(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    """We've decided on oak for the floor. Let's go with Postgres. Change of plan, we're having tiles."""
    verb, parts = (
        clause.lemma,
        [part for part in clause.parts if not part.phrase.is_time and not part.is_denied],
    )
    if (
        not parts
        or clause.is_negated
        or clause.aim in ("consider", "want", "used", "stop")
        or parts[0].is_action
    ):
        return
    link = parts[0].link
    is_chosen = (
        verb in VERBS["choosing"] and clause.is_done and not clause.particles and link in ("", "on", "for")
    )
    is_chosen = is_chosen and (
        verb != "pick"
        or _is_option(scene, parts[0].phrase)
        or clause.linked("for", "as") is not None
        or parts[0].phrase.head.lemma == "name"
        or bool(parts[0].phrase.apposed)
    )
    is_chosen = is_chosen or (
        verb == "be" and is_decided_for_us(scene, clause) and _is_option(scene, parts[0].phrase)
    )
    is_gone_with = verb in ("go", "stick") and link == "with" and not scene.role_in(parts[0].phrase)
    is_ahead = clause.is_progressive or clause.tense == "future" or clause.aim == "plan"
    is_settled = (
        verb in ("use", "do")
        and clause.tense == "future"
        and scene.is_brief
        and _is_option(scene, parts[0].phrase)
    )
    is_adopted = (
        verb in _ADOPTING
        and not link
        and (
            is_settled
            or (
                is_deciding(scene, clause) and (verb in ("use", "have") or _is_option(scene, parts[0].phrase))
            )
            or (
                scene.is_changing
                and scene.is_brief
                and is_ahead
                and not clause.is_perfect
                and not parts[0].phrase.is_mine
                and clause.lemma != "make"
            )
        )
    )
    is_adopted = is_adopted and (who.kind == "speaker" or is_deciding(scene, clause))
    if not (is_chosen or is_gone_with or is_adopted) or not (
        is_contentful(parts[0].phrase) or scene.types(parts[0].phrase)
    ):
        return
    old = clause.linked("instead of", "rather than", "over")
    told = [part for part in following(parts, parts[0]) if part is not old][:3]
    option = parts[0].phrase
    place = next(
        (part for part in told[1:] if part.link in ("at", "in") and _is_option(scene, part.phrase)), None
    )
    named = next(
        (
            other
            for part in told
            for other in part.phrase.apposed
            if other.is_name and (option.head.lemma == "name" or not scene.role_in(part.phrase))
        ),
        None,
    )
    if named:  # we picked a name for the boat: Petrel
        topic, option, told = (
            content_words(part.phrase for part in told),
            named,
            [Part("", named, named.first), replace(told[0], link="as"), *told[1:]],
        )
    elif place and option.article in ("the", "our", "my"):
        option, topic = place.phrase, content_words([parts[0].phrase])
    else:
        topic = content_words(part.phrase for part in told[1:]) or (
            option.words[1:] if not option.is_name else []
        )
    value = " ".join(word.text for word in option.words if word not in topic)
    yield scene.claim(
        clause,
        who,
        "chose",
        spell(told),
        measure="choice",
        value=value,
        topic=keywords(topic),
        activity="decide",
        changed=scene.is_changing
        or clause.says("change")
        or (scene.is_terse and "actually" in scene.message.text.lower()),
        replaces=old.phrase.text if old and is_contentful(old.phrase) else "",
        object_type=scene.vocabulary.type_of(value),
    )


def _is_option(scene: Scene, phrase: Phrase) -> bool:
    return (
        not {"<name>", "<tool>", "<place>", "<material>", "<color>"}.isdisjoint(classes(scene, phrase))
        or phrase.words[-1].measure == "id"
        or is_coined(phrase)
        or phrase.words[-1].text.count("-") > 1
    )


def assignment(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """The offsite is in Porto. The docs will be built with Sphinx. We moved the party to Sam's."""
    thing, direct = clause.subject, clause.object
    is_moved = clause.lemma in VERBS["changing"] - {"get", "put", "bring", "go"} and (
        clause.is_done or clause.aim == "decide" or clause.is_progressive
    )
    if (
        is_moved
        and direct is not None
        and direct.article in ("the", "our", "my", "")
        and clause.linked("to", "with")
        and not direct.is_name
    ):
        thing = direct
    elif clause.tense == "past" and not is_moved:
        return
    who = scene.refer(thing) if thing else None
    options = [
        p
        for p in clause.parts
        if p.phrase is not thing and not p.is_denied and p.link != "from" and _is_option(scene, p.phrase)
    ]
    if (
        thing is None
        or who is None
        or who.is_animate
        or not options
        or clause.is_negated
        or options[0].is_inner
    ):
        return
    option = options[0]
    if (
        who.kind == "name"
        and option.link in ("to", "in")
        and clause.lemma in ("move", "live")
        and "<tool>" not in classes(scene, option.phrase)
        and not thing.determiner
        and thing is clause.subject
        and thing.head.lemma not in NOUNS["sessions"]
        and "event" not in scene.types(thing)
    ):
        return  # more likely a person's new home
    is_ours = (
        thing.is_mine
        or (thing.determiner is None and not thing.is_name)
        or scene.is_changing
        or is_deciding(scene, clause)
        or clause.says("change")
    )
    is_scheduled = (
        "event" in scene.types(thing) or clause.tense == "future" or clause.aim == "plan" or is_moved
    )
    is_first = option is clause.parts[0] or thing is direct
    if not is_first or not (
        is_ours
        or is_scheduled
        or "<tool>" in classes(scene, option.phrase)
        or (thing.article == "the" and len(scene.message.text) < 160)
    ):
        return
    if clause.lemma not in VERBS["changing"] | {
        "be",
        "use",
        "run",
        "build",
        "hold",
        "host",
        "call",
        "name",
        "live",
        "stay",
        "happen",
        "take",
        "assign",
        "own",
        "lead",
        "write",
    } and not is_deciding(scene, clause):
        return
    kinds = classes(scene, option.phrase)
    is_verb_told = clause.is_passive and not is_moved and clause.verb is not None
    predicate = (
        "uses"
        if "<tool>" in kinds or clause.lemma in ("use", "run", "host", "build")
        else "_".join(
            filter(
                None,
                (
                    "is",
                    clause.verb.lower if is_verb_told and clause.verb else "",
                    "at"
                    if is_moved and option.link == "to" and "<place>" in kinds
                    else ""
                    if is_moved
                    else option.link,
                ),
            )
        )
    )
    old = clause.linked("from", "instead of")
    yield scene.claim(
        clause,
        who,
        predicate.replace(" ", "_"),
        option.phrase.text,
        measure="choice",
        topic=keywords(content_words([thing])),
        activity="decide"
        if clause.tense == "future" or clause.aim == "plan" or is_deciding(scene, clause)
        else "",
        changed=is_moved or clause.says("change") or scene.is_changing,
        replaces=old.phrase.text if old and _is_option(scene, old.phrase) else "",
        object_type=next(iter(scene.types(option.phrase)), ""),
    )


def whereabouts(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """I keep my passport in the desk drawer. The spare key is under the mat."""
    thing = (
        clause.object
        if clause.lemma in VERBS["placing"] and not clause.is_passive and clause.object
        else clause.subject
    )
    if thing is not None and thing.head.lower in ("it", "them") and thing is clause.object:
        thing = scene.thing(plural=thing.head.lower == "them")
    spot: Part | None = next(
        (p for p in clause.parts if p.link in _PLACES and p.phrase.head.lemma in NOUNS["spots"]), None
    )
    is_placed = clause.lemma in VERBS["placing"] | {"be", "hang", "live"} and (
        clause.tense != "past" or thing is not clause.subject
    )
    if (
        thing is None
        or spot is None
        or not is_placed
        or clause.is_negated
        or clause.aim not in ("", "start", "decide")
    ):
        return
    who = scene.refer(thing)
    if (
        who
        and who.kind in ("thing", "name")
        and (thing.is_mine or thing.article == "the")
        and clause.tense != "future"
    ):
        link = "in" if spot.link in ("to", "into") else spot.link
        text = spell(following(clause.parts, spot, ("in", "of", "by", "under")))
        topic = keywords(content_words([thing]))
        yield scene.claim(
            clause,
            who,
            f"is_kept_{link}".replace(" ", "_"),
            text,
            measure="place",
            topic=topic,
            changed=clause.is_done,
        )


def grade(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    """I'm on the Pro plan. I just reached Gold status. Acme signed up for the Bronze tier."""
    if clause.is_negated or clause.aim not in ("", "decide") or clause.tense == "future":
        return
    is_reached = (
        clause.lemma
        in VERBS["tallying"] | VERBS["changing"] | {"earn", "sign", "promote", "subscribe", "buy"}
        and clause.is_done
    )
    if not is_reached and (
        clause.tense == "past" or clause.lemma not in ("be", "have", "hold", "use", "pay")
    ):
        return
    for part in clause.parts:
        phrase = part.phrase
        named = [word for word in phrase.words[:-1] if word.is_name or word.lower in NOUNS["grades"]]
        if phrase.head.lemma in NOUNS["graded"] and named and part.link != "from" and not part.is_inner:
            head = scene.vocabulary.synonym(phrase.head.lemma)
            verb = "is_on" if head == "plan" else "has"
            value = " ".join(word.text for word in named)
            yield scene.claim(
                clause,
                who,
                verb,
                phrase.text,
                measure="grade",
                topic=head,
                value=value,
                changed=is_reached or clause.says("change"),
            )
            return
