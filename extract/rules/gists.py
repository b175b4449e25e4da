"""A last reading for a clause that no construction took, when it plainly holds news.

People have endless ways to say that something changed ("made the jump to", "they bumped it to"), but
the new value and a word of change are nearly always there.
"""

from collections.abc import Iterator
from dataclasses import replace

from ...kg.echoes import RESUMED
from ...kg.model import Claim
from . import attributes, copulas, endings, people, readings, relations, statements, tallies, timing
from .frames import Frame, classes
from .lexicon import ADJECTIVES, IDIOM_CLASSES, NOUNS, VERBS
from .phrases import Part, Phrase
from .predication import Clause
from .scene import Scene
from .wording import is_contentful, without
from .words import Word

_OPTIONS = frozenset(["<tool>", "<phone>", "<computer>"])
_ARRIVING = frozenset(["to", "into", "onto"])


def new_option(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Made the leap to Firefox. It's Helix for everything now."""
    who = scene.subject(clause)
    if (
        clause.is_negated
        or clause.aim not in ("", "start", "decide")
        or (who and who.is_animate and who.kind != "speaker")
        or (who != scene.speaker and not scene.is_brief)
    ):
        return
    is_now = clause.says("change") or (scene.is_changing and clause.tense != "past")
    for part in clause.parts:
        is_option = not _OPTIONS.isdisjoint(classes(scene, part.phrase)) and (
            part.phrase.is_name or (not part.phrase.determiner and scene.is_brief)
        )
        is_reached = (
            part.link in _ARRIVING
            and (clause.is_done or (clause.verb is None and part is clause.parts[0]))
            and clause.lemma not in VERBS["sending"]
        )
        is_held = (
            part.link in ("", "on", "with", "in") and is_now and clause.lemma not in VERBS["empty"] - {"be"}
        )
        if (
            is_option
            and not part.is_denied
            and (not part.is_inner or clause.lemma in ("make", "get", "have"))
            and (is_reached or is_held)
            and part.phrase.head.lower not in scene.types(part.phrase)
        ):
            yield from relations.frame_claims(scene, clause, scene.speaker, Frame("starts", "uses"), part)
            return


def new_value(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Down to 80 kg! The agency came back with a new rate, $90."""
    found, _ = readings.new_values(scene, clause)
    found += readings.readings(
        scene, [Part("at", other, other.first) for p in clause.parts for other in p.phrase.apposed]
    )
    is_new = any(
        phrase.words[0].lower == "new" and phrase.head.lemma in NOUNS["attributes"]
        for phrase in clause.phrases()
    )
    is_news = (
        is_new or clause.says("change") or scene.is_changing or bool({"up", "down"} & set(clause.particles))
    )
    if (
        clause.is_negated
        or clause.aim in ("consider", "want", "used")
        or (clause.aim == "plan" and not scene.is_changing)
        or not is_news
        or len(scene.message.text) > 300
    ):
        return
    for reading in found:
        time = reading.word.time
        if time and (
            reading.measure != "date"
            or time.end <= scene.message.at
            or reading.word.lower.startswith(("to", "this"))
        ):
            continue
        if clause.tense == "past" and reading.part.link not in ("to", "until", "at") and not time:
            continue
        nouns = [
            p
            for p in clause.phrases()
            if p is not reading.part.phrase
            and not _is_circumstance(clause, p)
            and not scene.role_in(p)
            and (is_contentful(p) or p.head.lemma in NOUNS["attributes"])
        ]
        owned = [p for p in nouns if p.article in ("my", "our", "the") or p.head.lemma in NOUNS["attributes"]]
        thing = next(iter(owned or nouns), None) or (
            None
            if reading.noun
            or reading.measure == "weight"
            or (clause.subject and scene.subject(clause) == scene.speaker)
            else scene.thing(plural=False)
        )
        claim = (
            attributes.value_of(scene, clause, thing, [], reading, is_moved=True)
            if thing
            else tallies.own_value(scene, clause, reading)
        )
        if claim:
            yield claim
            return


def _is_circumstance(clause: Clause, phrase: Phrase) -> bool:
    return any(
        part.phrase is phrase and part.link in ("after", "since", "before", "because of", "thanks to")
        for part in (*clause.fronted, *clause.parts)
    )


def new_home(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Loving life in Leeds since the move."""
    words = {word.lower for word in clause.words}
    is_about_home = (
        "here" in clause.adverbs and clause.tense == "present" and clause.subject is not None
    ) or bool(words & NOUNS["moving"])
    is_about_home = is_about_home and scene.is_brief and words.isdisjoint(IDIOM_CLASSES["stay"])
    is_own = clause.subject is None or clause.subject.first.lower in ("i", "we", "my", "our", "the", "life")
    place = next(
        (
            p
            for p in (*clause.fronted, *clause.qualifiers, *clause.parts)
            if p.link in ("in", "to") and p.phrase.is_name
        ),
        None,
    )
    is_ahead = (
        clause.tense == "future"
        or clause.aim
        or timing.coming(clause, scene.message.at)
        or clause.linked("until", "for")
    )
    if (
        place
        and is_about_home
        and is_own
        and not (clause.is_negated or is_ahead)
        and {"<city>", "<name>"} >= set(classes(scene, place.phrase)) - {"<place>", "<employer>"}
    ):
        is_over = clause.is_done and clause.lemma in (
            "finish",
            "survive",
            "make",
            "complete",
            "unpack",
            "settle",
            "sign",
            "close",
        )
        if is_over or (clause.tense == "present" and not (words & {"move"} and clause.verb is None)):
            yield from relations.frame_claims(
                scene, clause, scene.speaker, Frame("starts", "lives_in"), place
            )


def new_job(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Signed the offer from Acme. Onboarding at Acme this week."""
    words = {word.lemma for word in clause.words}
    who = scene.subject(clause) if clause.subject is None or not clause.subject.is_mine else scene.speaker
    place = next(
        (
            p
            for p in (*clause.qualifiers, *clause.parts)
            if p.link in ("at", "with", "from", "to", "for") and "<employer>" in classes(scene, p.phrase)
        ),
        None,
    )
    is_taken = (
        clause.is_done
        and clause.lemma in VERBS["accepting"]
        and not words.isdisjoint(NOUNS["jobs"] | {"offer"})
    )
    is_begun = (
        not words.isdisjoint(NOUNS["starting_work"])
        and clause.tense != "future"
        and not timing.coming(clause, scene.message.at)
    )
    if (
        place
        and who
        and who.kind != "thing"
        and (is_taken or is_begun)
        and not (clause.is_negated or clause.aim)
        and "<place>" not in classes(scene, place.phrase)
    ):
        yield from relations.frame_claims(scene, clause, who, Frame("starts", "works_at"), place)


def something_ended(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """No more sugar for me. He's not my landlord any more. The gym is history."""
    is_over = clause.says("ended") and (clause.is_negated or "no more" in clause.adverbs)
    is_stopped = clause.aim == "stop" and clause.is_done and not clause.is_negated
    state = (
        clause.verb.lower
        if clause.verb and clause.is_passive
        else clause.object.text.lower()
        if clause.object
        else "".join(clause.particles)
    )
    is_past = [word.lower for word in clause.words if word.lower in ("thing", "past", "behind", "me")][
        :2
    ] in (["thing", "past"], ["behind", "me"])
    is_folded = clause.lemma == "go" and clause.is_done and state in ADJECTIVES["gone"]
    is_gone = not clause.is_negated and (
        state in ADJECTIVES["gone"] or is_past
        if clause.lemma == "be" or clause.is_passive
        else is_folded or (clause.is_done and not clause.object and clause.lemma in VERBS["lapsing"])
    )
    who, fields = scene.subject(clause), timing.when_it_ended(clause, scene.message.at)
    if is_gone and clause.subject and (who is None or not who.is_animate):
        over = clause.subject
        if state in ("gone", "finished") and not {"food", "drink"}.isdisjoint(scene.types(over)):
            return  # it has run out, and will be bought again
        if (
            over.is_mine
            and over.head.lemma in ("day", "career", "phase", "era", "streak")
            and len(over.words) > 1
        ):
            over = Phrase(over.words[:-1], over.determiner)  # my coaching days are over
        yield from endings.ending(scene, clause, scene.speaker, "", Part("", over, over.first))
    elif is_over or is_stopped:
        owner = who if who and (who.is_animate or who.kind == "name") else scene.speaker
        for part in clause.parts[:1]:
            role = scene.refer(part.phrase) if part.phrase.is_mine and scene.role_in(part.phrase) else None
            if role and clause.lemma in ("be", "") and not role.is_named:
                name = who.name if who and who.is_named and who.kind != "speaker" else ""
                yield scene.claim(clause, scene.speaker, people.role_predicate(scene, role), name, **fields)
            elif (
                part.phrase.head.lower in ("together", "dating", "couple")
                and clause.companion
                and (other := scene.refer(clause.companion))
            ):
                yield scene.claim(clause, scene.speaker, "", other.name, **fields)
            elif part.phrase.is_adjective:
                yield scene.claim(clause, owner, "", part.phrase.text, **fields)
            else:
                yield from endings.ending(scene, clause, owner, "", part)


def taken_up_again(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Back to riding horses. Went back to Acme. I've rejoined the choir. Sam and I are back together."""
    is_back = "back" in clause.particles and clause.lemma in (
        "",
        "be",
        "go",
        "get",
        "come",
        "take",
        "pick",
        "switch",
        "sign",
        "start",
    )
    is_again = clause.is_done and (
        clause.lemma in VERBS["resuming"]
        or ("again" in clause.adverbs and clause.lemma in ("start", "take", "pick", "join", "get"))
    )
    who = scene.subject(clause)
    if (
        not (is_back or is_again)
        or clause.is_negated
        or clause.aim
        or who is None
        or who.kind == "thing"
        or clause.tense == "future"
    ):
        return
    if clause.is_progressive or (
        clause.tense == "present" and clause.lemma not in ("", "be") and not clause.is_perfect
    ):
        return
    fields = timing.when_it_happened(clause, scene.message.at) | {"changed": True, "confidence": 0.7}
    if "together" in clause.adverbs and clause.companion and (other := scene.refer(clause.companion)):
        yield scene.claim(clause, who, "has_partner", other.name, object_type="person", **fields)
    for part in [part for part in clause.parts if not part.phrase.is_time][:1]:
        if part.is_action and part.phrase.head.lower.endswith("ing"):
            rest = [replace(other, is_inner=False) for other in clause.parts[1:]]
            resumed = replace(clause, verb=part.phrase.head, parts=rest, particles=[], aim="start")
            yield from relations.framed(scene, resumed, who) or statements.habit(scene, resumed, who)
        elif (
            part.link != "from"
            and is_contentful(part.phrase)
            and scene.is_brief
            and (part.link or is_again or clause.lemma in ("take", "pick"))
        ) and not {"<place>", "<dwelling>"} & set(classes(scene, part.phrase)):
            yield scene.claim(clause, who, RESUMED, without(part.phrase, ("old",)), **fields)


def something_changed(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Changed supplier to Acme. She switched her major to history."""
    thing, value = clause.object, clause.linked("to")
    is_change = clause.lemma in ("change", "switch", "update", "rename", "set", "upgrade") and (
        clause.is_done or clause.mood == "command"
    )
    if clause.is_passive or (
        thing is None and clause.subject and clause.subject.article in ("my", "our", "the")
    ):
        thing = clause.subject
    if (
        not is_change
        or clause.is_negated
        or thing is None
        or value is None
        or value.is_action
        or thing.is_pronoun
        or value.phrase.is_pronoun
    ):
        return
    who = scene.subject(clause) if thing is not clause.subject else None
    is_ours = thing.article == "the" and who == scene.speaker and thing.head.lemma in NOUNS["attributes"]
    owned = (
        thing
        if (thing.determiner and not is_ours) or thing.owner or (who and who.kind != "speaker")
        else Phrase(thing.words, Word("my", 0, 0, "PRP$"))
    )
    stated = replace(clause, tense="present", is_perfect=False, adverbs=clause.adverbs | {"now"})
    if who and who.kind != "speaker" and owned.article in ("his", "her", "their", ""):
        scene.cast.append(replace(who, kind="person") if who.kind == "name" else who)
        owned = Phrase(thing.words, Word("his" if who.gender == "male" else "her", 0, 0, "PRP$"))
    for claim in copulas.value_for(scene, stated, owned, [replace(value, link="")]):
        yield replace(claim, **timing.when_it_happened(clause, scene.message.at))


CHANGES = (something_ended, new_option, taken_up_again, new_job, new_value, something_changed, new_home)
