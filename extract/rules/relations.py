"""Clauses whose verb has a frame: states, their starts and their ends."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...kg.model import Claim
from . import timing
from .endings import ending
from .frames import Frame, classes, find_frames, verb_of
from .lexicon import ADJECTIVES, ADVERBS, NOUNS, VERBS, finder
from .phrases import Part, Phrase
from .predication import Clause
from .scene import Referent, Scene
from .timing import Fields
from .wording import content_words, following, is_contentful, keywords, spell, without

_OF_THINGS = frozenset(["uses", "lives_in"])
_TASTES = frozenset(["likes", "dislikes", "prefers", "fears", "interested_in"])
_BIOGRAPHY = frozenset(["lives_in", "works_at", "works_as", "studies_at", "studies", "married_to", "on_team"])
_CHOSEN = frozenset(["uses", "drives", "rides", "takes", "subscribes_to", "has"])
_SWAPPING = frozenset(["replace", "swap", "drop", "ditch", "dump", "trade", "abandon", "leave"])
_TRAVELLING = finder(NOUNS["travels"])


def framed(scene: Scene, clause: Clause, who: Referent) -> list[Claim] | None:
    """I live in Cork. We moved to Leeds. I gave up coffee. None if no frame fits."""
    if (
        not scene.is_terse
        and clause.lemma in VERBS["reacting"]
        and clause.object
        and clause.object.head.lemma in NOUNS["offerings"]
    ):
        return []  # I like the ideas, especially the picnic
    said = scene.message.at
    effects = ["states", "ends"]
    if (
        clause.is_done
        or clause.aim == "decide"
        or clause.is_progressive
        or clause.is_passive
        or clause.lemma in ("be", "")
    ):
        effects.insert(0, "starts")
    is_settled = (
        (
            (
                clause.says("change")
                and clause.adverbs.isdisjoint(("right now", "currently", "finally", "again"))
            )
            or (clause.says("change") and clause.linked("in") is None)
        )
        or "back" in clause.particles
        or timing.has_lasted(clause, said)
    )
    is_settled = (
        is_settled
        and not (_TRAVELLING.search(scene.message.text) and not clause.is_perfect)
        and not (
            clause.parts
            and clause.parts[0].link == "from"
            and len(clause.parts) > 1
            and not clause.parts[0].phrase.is_name
        )
    )
    if (is_settled and who.kind != "thing" and not clause.linked("until", "for")) or (
        clause.is_perfect and is_settled
    ):
        effects.append("settled")
    found = list(find_frames(scene, clause, verb_of(clause), tuple(effects)))
    post = clause.parts[0] if len(clause.parts) == 1 and clause.parts[0].link in ("at", "with") else None
    if (
        not found
        and post
        and clause.lemma == "be"
        and who.kind == "person"
        and post.link == "at"
        and post.phrase.is_name
        and set(scene.types(post.phrase)) <= {"company"}
        and not post.phrase.determiner
        and not post.phrase.text.endswith("'s")
    ):
        found = [(Frame("states", "works_at"), post)]  # my brother is at Acme
    if (
        who.kind == "name"
        and clause.subject
        and not {"event", "trip"}.isdisjoint(scene.types(clause.subject))
    ):
        found = [(frame, part) for frame, part in found if frame.predicate not in _BIOGRAPHY]
    if clause.lemma in ("be", "") and any(frame.predicate == "works_at" for frame, _ in found):
        has_title = any(frame.predicate == "works_as" for frame, _ in found)
        titles = (
            p
            for p in clause.parts
            if p.link == "as" or (not p.link and "<worker>" in classes(scene, p.phrase))
        )
        found += [(Frame("states", "works_as"), part) for part in titles if not has_title]
    claims = [
        c
        for frame, part in _most_specific(scene, found)
        for c in frame_claims(scene, clause, who, frame, part)
    ]
    return claims or (
        [] if any(frame.predicate in _TASTES | {"has"} for frame, _ in found) and not clause.is_done else None
    )


def _most_specific(scene: Scene, found: list[tuple[Frame, Part]]) -> list[tuple[Frame, Part]]:
    """Of "in a flat in Leeds", Leeds. Of "dropped Jira for Trello", the switch alone."""
    if any(frame.effect == "starts" and frame.predicate in ("uses", "drives") for frame, _ in found):
        found = [(frame, part) for frame, part in found if frame.effect != "ends"]
    kept = []
    for frame, part in found:
        rivals = [other for f, other in found if f.predicate == frame.predicate]
        best = next((other for other in rivals if "<name>" in classes(scene, other.phrase)), rivals[0])
        if (
            part is best
            or not scene.vocabulary.holds_one(frame.predicate)
            or (part.is_listed and frame.predicate == "works_as")
        ):
            kept.append((frame, part))
    return kept


def frame_claims(scene: Scene, clause: Clause, who: Referent, frame: Frame, part: Part) -> Iterator[Claim]:
    predicate, said = frame.predicate, scene.message.at
    if frame.effect == "ends":
        if (
            clause.is_done
            or clause.is_passive
            or clause.lemma in ("be", "")
            or (clause.is_progressive and not clause.is_perfect and not clause.antecedent)
        ) and not clause.is_negated:
            yield from ending(scene, clause, who, predicate, part)
        return
    if clause.lemma == "stay" and (
        clause.is_progressive or clause.is_done or clause.says("habit") or len(clause.parts) > 1
    ):
        return  # "I stay in Perth" is where one lives, but "I'm staying in Perth" is not
    if predicate == "lives_in" and any(
        p.phrase.words[0].lower in NOUNS["second_homes"] - {"family"}
        and clause.lemma in ("have", "own", "rent", "buy")
        for p in clause.parts
    ):
        return
    if (
        predicate == "works_at"
        and frame.effect == "settled"
        and not clause.is_perfect
        and "venue" in scene.types(part.phrase)
        and " " not in part.phrase.text
    ):
        return
    if (
        predicate == "works_at"
        and clause.lemma == "join"
        and (
            re.search(r"gym|fitness|club", part.phrase.text, re.I)
            or ("tool" in scene.types(part.phrase) and any(p.is_action for p in clause.parts))
        )
    ):
        predicate = "member_of"
    if any(p.link == "at" and p.phrase.head.lower == "heart" for p in clause.parts):
        return  # a farmer at heart has some other job
    is_exercise = clause.lemma == "run" and who.is_animate and not _is_product(scene, part.phrase)
    if predicate == "uses" and (is_exercise or "dwelling" in scene.types(part.phrase)):
        return
    if (
        predicate == "works_at"
        and clause.lemma == "move"
        and who.kind == "speaker"
        and "school" in scene.types(part.phrase)
    ):
        predicate = "studies_at"
    text = object_text(scene, clause, part, predicate)
    if not text or (
        who.kind == "thing"
        and not (
            (predicate in _OF_THINGS and _is_product(scene, part.phrase))
            or (predicate == "has" and scene.is_brief)
        )
    ):
        return
    if (
        who.kind == "name"
        and predicate == "has"
        and NOUNS["ownable"].isdisjoint(scene.types(part.phrase))
        and not scene.is_brief
    ):
        return
    is_start = frame.effect == "starts" or clause.aim == "start"
    if is_start and (
        clause.is_negated
        or (
            clause.is_progressive
            and not clause.is_perfect
            and predicate != "uses"
            and clause.lemma != "settle"
        )
    ):
        return
    is_origin = predicate in ("born_in", "grew_up_in", "studied") and not clause.is_negated
    fields = (
        {}
        if is_origin
        else timing.when_it_happened(clause, said)
        if is_start and clause.aim != "stop"
        else state_fields(scene, clause, predicate)
    )
    if fields is None:
        return
    if is_start and predicate in _BIOGRAPHY and _is_long_ago(scene, clause):
        fields = timing.while_it_held(clause, said)
    is_narrowed = (
        any(
            p.link and not p.phrase.is_time and p.phrase.text not in text
            for p in clause.parts[clause.parts.index(part) + 1 :]
            if not p.is_listed
        )
        if part in clause.parts
        else False
    )
    if fields.get("stance") == "deny" and is_narrowed and not scene.is_terse:
        return  # half of a denial is false
    if fields.get("stance") == "deny" and predicate == "likes" and "dislikes" not in clause.adverbs:
        predicate, fields = "dislikes", fields | {"stance": "assert"}
    if fields.get("stance") == "end" and predicate in _CHOSEN | {"plays", "member_of"}:
        predicate = ""  # it may have been told with any of several verbs
    fields["changed"] = (is_start or clause.says("change") or clause.aim == "decide") and not clause.says(
        "adding"
    )
    if predicate in _CHOSEN and (
        clause.lemma in VERBS["adding"]
        or (clause.aim == "start" and "switch" not in clause.lead)
        or not is_start
    ):
        fields["changed"] = clause.aim == "decide" or (_is_instead(clause) and not clause.says("adding"))
    if clause.tense == "past" and (
        clause.is_perfect or (clause.opener == "when" and "<country>" in classes(scene, part.phrase))
    ):
        fields["changed"] = False  # "I had switched" is background
    if fields.get("past") and not scene.is_brief and not scene.vocabulary.holds_one(predicate):
        fields["about"] = "formerly"  # who used to play for the school may still play
    fields["object_type"] = _type_for(scene, part, predicate)
    claim = scene.claim(clause, who, predicate, text, **fields)
    yield _refined(scene, clause, part, claim)
    if (
        is_start
        and clause.is_done
        and predicate == "has"
        and clause.verb
        and not (clause.is_passive or clause.aim)
    ):
        yield replace(claim, predicate=clause.verb.lower, kind="event")


def _is_instead(clause: Clause) -> bool:
    """Having a second tool is normal, so "currently" and "again" are not enough to drop the first."""
    return (
        not (ADVERBS["change"] - {"currently", "again", "right now"}).isdisjoint(clause.adverbs)
        or "back" in clause.particles
        or clause.linked("instead of", "rather than") is not None
    )


def _is_long_ago(scene: Scene, clause: Clause) -> bool:
    """I joined Acme straight out of college. I moved to Oslo when I was six."""
    is_recent = not clause.adverbs.isdisjoint(("just", "recently", "finally")) or bool(
        timing.spans(clause, scene.message.at)
    )
    is_young = re.match(r" (?:back )?when I was", scene.message.text[clause.words[-1].end :], re.I) or any(
        p.link in ("after", "out of") and p.phrase.head.lemma in NOUNS["schooling"]
        for p in (*clause.fronted, *clause.parts)
    )
    return (
        clause.tense == "past"
        and not is_recent
        and bool(
            is_young
            or clause.says("bygone")
            or (clause.opener == "when" and re.search(r"\b(?:19|20)\d\d\b", scene.message.text))
        )
        and not re.search(r"\b(?:since|still)\b", scene.message.text)
    )


def state_fields(scene: Scene, clause: Clause, predicate: str) -> Fields | None:
    """Whether and when a clause says that a state holds. None if it tells of one occasion instead."""
    said = scene.message.at
    if clause.aim == "stop" or (clause.says("ended") and (clause.is_negated or "no more" in clause.adverbs)):
        is_routine = not clause.is_done and any(
            word.measure == "clock" for word in clause.words
        )  # I stop working at six
        return (
            None
            if clause.aim == "stop" and (clause.is_negated or is_routine)
            else timing.when_it_ended(clause, said)
        )
    if clause.aim in ("start", "decide"):
        return None if clause.is_negated else timing.when_it_happened(clause, said)
    if clause.aim == "used" or (clause.tense == "past" and _is_bygone(scene, clause, predicate)):
        return None if clause.is_negated else timing.while_it_held(clause, said)
    if clause.tense == "past" or (
        clause.is_done and clause.lemma != "be" and not timing.has_lasted(clause, said)
    ):
        return None
    if clause.is_negated:
        return None if clause.is_perfect and not timing.has_lasted(clause, said) else {"stance": "deny"}
    return timing.while_it_holds(clause, said)


def _is_bygone(scene: Scene, clause: Clause, predicate: str) -> bool:
    """ "I lived in Oslo" is over, while "I played tennis" was one afternoon."""
    if any(
        span.precision in ("time", "day", "week")
        for span in timing.spans(clause, scene.message.at)
        if span.relation == "on"
    ):
        return False
    is_lasting = predicate in _BIOGRAPHY and clause.lemma in VERBS["bygone_states"] and predicate != "studies"
    return is_lasting or clause.lemma == "own" or (clause.says("bygone") and bool(predicate))


def object_text(scene: Scene, clause: Clause, part: Part, predicate: str) -> str:
    phrase = part.phrase
    if part.is_action:
        parts = following(clause.parts, part)
        if phrase.head.lemma == "go" and len(parts) > 1 and parts[1].is_action:
            return spell(parts[1:]) if predicate in _TASTES else ""  # I like to go hiking
        if "alone" in clause.adverbs and predicate in _TASTES:
            return f"{spell(parts, as_gerund=True)} alone"
        is_whole = len(parts) > 1 or not any(p.is_inner and not p.link for p in clause.parts)
        is_telling = phrase.head.lemma not in VERBS["empty"] or (
            len(parts) > 1 and is_contentful(parts[1].phrase)
        )
        return (
            spell(parts, as_gerund=True)
            if predicate in _TASTES | {"learns", "is_good_at", "is_bad_at"}
            and is_whole
            and is_telling
            and predicate != "interested_in"
            else ""
        )
    if phrase.head.lower in ("it", "them") and predicate in _TASTES:
        before = scene.clauses[-1] if scene.clauses else None
        is_same_breath = (
            before and before.words[-1].end + 4 >= clause.words[0].start and clause.mark
        ) or clause.opener in ("and", "but")
        liked = (
            before
            and before.parts
            and (
                before.parts[0]
                if before.verb is None
                or before.aim == "used"
                or (
                    len(before.parts) == 1
                    and before.subject
                    and before.subject.is_pronoun
                    and before.lemma != "be"
                )
                else None
            )
        )
        if before and before.object and scene.types(before.object) and before.lemma != "be":
            liked = Part("", before.object, before.object.first)
            before = replace(before, parts=[liked])
        elif (
            before
            and before.subject
            and not before.subject.determiner
            and is_contentful(before.subject)
            and not scene.role_in(before.subject)
        ):
            liked = Part("", before.subject, before.subject.first)
            before = replace(before, parts=[liked])
        return (
            object_text(scene, before, liked, predicate)
            if before and liked and is_same_breath and not liked.phrase.is_pronoun
            else ""
        )
    if (
        predicate in _TASTES
        and phrase.head.lemma in ("taste", "smell")
        and len(inner := following(clause.parts, part, ("of",))) > 1
    ):
        return object_text(scene, clause, inner[1], predicate)
    if phrase.is_adjective and scene.types(phrase):
        return phrase.text
    is_container = (
        phrase.head.lemma in ("pair", "couple", "piece", "bunch", "kind", "type", "sort")
        and len(following(clause.parts, part, ("of",))) > 1
    )
    is_container = is_container and is_contentful(following(clause.parts, part, ("of",))[1].phrase)
    is_compliment = clause.subject is None and phrase.article == "the"
    if not (is_contentful(phrase) or is_container) or (
        predicate in _TASTES and phrase.article == "the" and (is_compliment or not _is_known(scene, phrase))
    ):
        return ""
    if scene.role_in(phrase) and scene.name_in(phrase):
        return "" if predicate == "has" else scene.name_in(phrase)  # has_cat says it better
    if (
        predicate == "lives_in"
        and phrase.article in ("a", "an", "another")
        and without(phrase, ADJECTIVES["idle"]) in ("city", "town", "country", "state")
    ):
        return ""
    if predicate in _BIOGRAPHY | {"uses", "speaks", "follows_diet"} and (
        phrase.is_name or scene.types(phrase)
    ):
        return without(phrase, ("new", "own")) if phrase.owner is None else phrase.text
    links = (
        ("of", "with", "such as", "like", "on")
        if predicate in _TASTES
        else ("of", "in")
        if predicate in ("comes_from", "has") and scene.is_brief and not scene.types(phrase)
        else ("of",)
    )
    return spell(following(clause.parts, part, links))


def _is_known(scene: Scene, phrase: Phrase) -> bool:
    """ "I love the Beatles" tells of a taste. "I love the second option" answers the assistant."""
    return (
        any(word.is_name for word in phrase.words)
        or bool(scene.types(phrase))
        or len(scene.message.text) < 60
    )


def _is_product(scene: Scene, phrase: Phrase) -> bool:
    return not {"<name>", "<tool>", "<place>"}.isdisjoint(classes(scene, phrase))


def _type_for(scene: Scene, part: Part, predicate: str) -> str:
    implied = {
        "lives_in": "place",
        "comes_from": "place",
        "works_at": "company",
        "works_as": "occupation",
        "studies_at": "school",
        "married_to": "person",
        "has_partner": "person",
        "has_manager": "person",
    }
    known = "" if part.is_action else next(iter(scene.types(part.phrase)), "")
    return known if predicate == "lives_in" and known else implied.get(predicate, known)


def _refined(scene: Scene, clause: Clause, part: Part, claim: Claim) -> Claim:
    """Say what the claim may replace."""
    kinds, old = classes(scene, part.phrase), clause.linked("from", "instead of", "rather than")
    replaced = old.phrase if old and claim.changed and old is not part else None
    if clause.lemma in _SWAPPING and part.link and claim.changed:
        replaced = clause.subject if clause.is_passive else clause.object
    if (
        replaced
        and is_contentful(replaced)
        and not (replaced.determiner and not scene.types(replaced) and not replaced.is_name)
    ):
        claim = replace(claim, replaces=without(replaced, NOUNS["not_current"]))
    if claim.predicate in ("lives_in", "works_at") and claim.stance == "assert":
        # A flat, a town and a country are all home at once, so each has a slot of its own.
        is_wide = "<country>" in kinds or "<region>" in kinds
        is_named = (
            "<name>" in kinds
            or ("<city>" in kinds and part.phrase.head.lemma != "city")
            or any(word.is_name for word in part.phrase.words)
        )
        is_second = clause.says("adding") or any(
            word.lower in ("second", "side", "weekend", "evening", "extra") for word in clause.words
        )
        if is_second and claim.predicate == "works_at":
            return replace(claim, about=claim.object, changed=False)
        about = (
            "country"
            if is_wide and claim.predicate == "lives_in"
            else ""
            if is_named
            else "dwelling"
            if "<dwelling>" in kinds
            else "kind"
        )
        has_moved = claim.changed and (clause.lemma not in ("live", "be") or _is_instead(clause))
        if claim.predicate == "lives_in" and not has_moved:
            is_unknown = is_named and not scene.types(part.phrase) and not scene.is_brief
            about = (
                "district"
                if is_unknown
                else claim.object
                if about in ("kind", "dwelling") and not any(c.isdigit() for c in claim.object)
                else about
            )  # it may lie in the town
        return replace(claim, about=about, changed=has_moved and (is_named or "<dwelling>" not in kinds))
    if claim.predicate == "works_as" and (
        (claim.object == "freelancer" and not claim.changed)
        or clause.says("adding")
        or any(p.is_listed and p is part for p in clause.parts)
    ):
        return replace(claim, about=claim.object, changed=False)
    if claim.predicate in ("prefers", "studies") and claim.stance == "assert" and not claim.past:
        words = content_words([part.phrase]) if not part.is_action else []
        topic = keywords(words[-1:]) if len(words) > 1 and claim.predicate == "prefers" else ""
        value = keywords(words[:-1]) if topic else claim.object
        old = clause.linked("to", "over") if claim.predicate == "prefers" and not part.is_action else None
        replaces = old.phrase.text if old and is_contentful(old.phrase) and claim.changed else claim.replaces
        return replace(
            claim,
            measure="choice",
            topic=topic or "major" * (claim.predicate == "studies"),
            value=value,
            replaces=replaces,
            activity=claim.predicate,
        )
    is_option = not {"<name>", "<tool>", "<device>", "<vehicle>", "<medicine>"}.isdisjoint(kinds)
    if claim.predicate in _CHOSEN and is_option and claim.stance == "assert" and not claim.past:
        others = [
            p.phrase
            for p in (*clause.fronted, *clause.parts)
            if p is not part
            and p.phrase is not replaced
            and p.link not in ("after", "since", "because of")
            and (not p.is_listed and (p.link != part.link or p.is_inner))
        ]
        others += [replaced] if replaced and not claim.replaces else []
        topic = keywords(content_words(p for p in others if is_contentful(p)))
        return replace(
            claim,
            measure="choice",
            topic=topic,
            changed=claim.changed
            or (scene.is_changing and not clause.says("adding") and claim.predicate != "has"),
        )
    return claim


def tool_of_a_habit(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    """I sketch in Krita. I chat with friends on Signal."""
    for part in (
        clause.parts
        if scene.is_brief and not clause.is_negated and clause.lemma not in VERBS["empty"]
        else ()
    ):
        types = scene.types(part.phrase)
        if (
            part.link in ("in", "on", "with", "via")
            and "tool" in types
            and part.phrase.head.lemma not in types
            and not part.phrase.determiner
        ):
            yield from frame_claims(scene, clause, who, Frame("states", "uses"), part)


def acquired(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    """I bought a cello, and so have one."""
    if clause.lemma not in VERBS["acquiring"] or not clause.is_done or clause.is_negated or clause.is_passive:
        return
    if any(part.link == "for" and scene.role_in(part.phrase) for part in clause.parts):
        return
    for part in clause.parts:
        phrase = part.phrase
        types = scene.types(phrase)
        is_subscription = phrase.head.lemma in ("subscription", "membership") and len(phrase.words) > 1
        is_kept = (
            not NOUNS["ownable"].isdisjoint(types)
            or is_subscription
            or (phrase.is_mine and phrase.head.is_name)
        )
        is_kept = is_kept or (
            phrase.head.is_name and phrase.article in ("a", "an") and not types and scene.is_brief
        )
        if (
            not part.link
            and not part.is_inner
            and is_kept
            and is_contentful(phrase)
            and not scene.name_in(phrase)
        ):
            fields = timing.when_it_happened(clause, scene.message.at)
            measure = "choice" if "device" in types or "vehicle" in types else ""
            text = without(phrase, ("new", "first", "own", "brand"))
            yield scene.claim(
                clause,
                who,
                "has",
                text,
                object_type=next(iter(types), ""),
                measure=measure,
                changed=bool(measure) and scene.is_changing and scene.is_brief and not clause.says("adding"),
                **fields,
            )
