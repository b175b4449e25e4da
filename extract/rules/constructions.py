"""Which construction reads a clause. The first that has something to say wins."""

from collections.abc import Iterator
from dataclasses import replace

from ...kg.model import Claim
from . import (
    attributes,
    biography,
    choices,
    copulas,
    endings,
    gists,
    people,
    relations,
    statements,
    tallies,
    timing,
    verdicts,
)
from .instructions import instruction, is_addressed
from .lexicon import ADJECTIVES, MOOD, NOUNS, VERBS
from .predication import Clause
from .scene import Referent, Scene


def claims_of(scene: Scene, clause: Clause) -> list[Claim]:
    granted = list(people.taken_for_granted(scene, clause))
    if clause.mood != "unreal":
        granted += _stated(scene, described) if (described := biography.self_described(scene, clause)) else []
        granted += [
            claim
            for lived in biography.self_placed(scene, clause)
            for claim in relations.framed(scene, lived, scene.speaker) or ()
        ]
        granted += [*attributes.apposed_values(scene, clause), *copulas.apposed_favorite(scene, clause)]
        granted += [*copulas.labelled(scene, clause), *tallies.routine(scene, clause)]
    if clause.mood == "unreal" and clause.opener == "which":
        granted += tallies.value_of_last_clause(scene, clause)
    if clause.mood == "command" or is_addressed(clause):
        if (
            clause.lemma in VERBS["scrapping"]
            and scene.is_brief
            and clause.object
            and not clause.is_negated
            and not clause.object.is_mine
        ):
            return granted + list(endings.ending(scene, clause, scene.speaker, "", clause.parts[0]))
        is_edit = (
            clause.lemma in ("change", "update", "set", "put", "move", "push")
            and clause.object
            and clause.object.article in ("my", "our")
        )
        return granted + (
            attributes.valued_thing(scene, clause) if is_edit else list(instruction(scene, clause))
        )
    if clause.mood != "statement":
        return granted
    stated = _stated(scene, clause)
    if any(claim.exclusive and claim.measure for claim in granted):
        values = [claim.object.split()[0] for claim in granted if claim.exclusive and claim.measure]
        stated = [c for c in stated if not c.measure and c.kind != "plan"]
        stated = [c for c in stated if c.predicate != "has" or not c.object.startswith(tuple(values))]
    if not any(
        claim.kind != "event"
        and (
            claim.measure not in ("", "choice")
            or claim.predicate in ("uses", "chose")
            or claim.changed
            or claim.stance != "assert"
            or claim.past
        )
        for claim in stated + granted
    ):
        gist = next(filter(None, (list(read(scene, clause)) for read in gists.CHANGES)), [])
        stated = gist + [
            claim
            for claim in stated
            if not gist or claim.kind == "event" or scene.vocabulary.knows(claim.predicate)
        ]
    return stated + granted


def _stated(scene: Scene, clause: Clause) -> list[Claim]:
    claims = list(biography.first_or_last_day(scene, clause)) or verdicts.of_the_speaker(scene, clause)
    if (
        clause.lead in ("need to", "have to")
        and clause.subject
        and clause.linked("by")
        and not clause.is_negated
    ):
        claims = claims or list(attributes.owed_by(scene, clause))
    if clause.aim not in ("consider", "want"):
        claims = claims or attributes.valued_thing(scene, clause) or copulas.equation(scene, clause)
        claims = (
            claims
            or list(choices.whereabouts(scene, clause))
            or list(tallies.value_of_last_clause(scene, clause))
        )
    if claims:
        return claims
    who = scene.subject(clause)
    if (
        clause.subject
        and clause.subject.head.lemma in NOUNS["collectives"]
        and not (clause.subject.owner or (clause.subject.is_name and len(clause.subject.words) > 1))
    ):
        return [
            c for c in relations.framed(scene, clause, scene.speaker) or () if c.predicate in ("uses", "")
        ] or _of_thing(scene, clause, who)
    if clause.verb is None:
        return _fragment(scene, clause)
    if _has_lost_its_subject(scene, clause):
        return []
    is_title = (
        clause.verb.text.istitle()
        and clause.subject is not None
        and clause.subject.first is not clause.verb
        and not scene.is_brief
    )
    if (
        is_title
        or clause.lemma in MOOD["unreal_modals"]
        or clause.verb.tag == "MD"
        or (clause.subject is None and _is_participle(scene, clause))
    ):
        return []
    if (
        clause.subject is None
        and clause.verb.tag == "VBG"
        and not clause.is_perfect
        and clause.tense == "present"
        and not clause.aim
    ):
        # "Using these notes, write…" has no "I am" left out, so only the surest readings are taken.
        is_sure = len(scene.message.text) < 200 and (
            clause.says("change") or not (clause.object and clause.object.article in ("the", "this", "these"))
        )
        claims = list(_of_someone(scene, clause, scene.speaker)) if is_sure else []
        return [
            claim
            for claim in claims
            if not claim.passing
            or claim.kind == "plan"
            or clause.says("change")
            or (scene.is_terse and not scene.clauses)
        ]
    if (
        clause.subject is None
        and clause.verb.tag in ("VB", "VBP")
        and ((clause.opener and not scene.is_brief) or (clause.object and clause.object.head.lower == "me"))
    ):
        return []  # the noun in "hats and rain boots", or a request
    if who is None or who.kind == "thing":
        return _of_thing(scene, clause, who)
    return list(_of_someone(scene, clause, who))


def _has_lost_its_subject(scene: Scene, clause: Clause) -> bool:
    """Deep in a long sentence, a verb with no subject of its own is mostly a participle or a noun."""
    verb, before = clause.verb, scene.clauses[-1] if scene.clauses else None
    if verb is None or (clause.subject and clause.subject.first in clause.words) or clause.antecedent:
        return False
    if (
        verb.lower == "using"
        and clause.subject is None
        and scene.message.text.startswith(",", clause.words[-1].end)
        and not scene.is_terse
    ):
        return True
    if scene.is_brief or before is None or not (clause.opener or clause.mark):
        return False
    if (
        clause.opener in ("after", "since", "ever since", "as")
        or clause.aim
        or clause.is_perfect
        or clause.says("change")
    ):
        return False
    is_alike = (
        before.is_done or before.is_perfect
        if clause.tense == "past"
        else before.tense == clause.tense and before.aim == clause.aim
    )
    return (
        clause.opener not in ("and", "but", "")
        or not is_alike
        or (clause.subject is None and before.subject is not None)
    )


def _is_participle(scene: Scene, clause: Clause) -> bool:
    """ "Packed with vitamins" describes something, where "packed my bags" has lost its "I"."""
    if clause.verb and (clause.verb.lower in ("am", "done") or clause.opener == "as"):
        return False
    if (
        clause.lemma in ("be", "excite")
        and not clause.parts[1:]
        and not (clause.says("ongoing") or timing.spans(clause, scene.message.at))
    ) or (clause.verb and clause.verb.tag == "VBZ"):
        return True  # "Been a long road" and "takes courage" have lost an "it"
    if clause.verb and (
        (
            clause.verb.lower in ("given", "taken", "written", "chosen", "known", "shown")
            and not clause.is_perfect
            and not clause.is_passive
        )
        or (clause.fronted and clause.verb.tag in ("VB", "VBP"))
    ):
        return True
    if clause.verb and clause.verb.lower == "based" and clause.linked("on"):
        return True
    if (
        scene.is_brief
        or clause.opener in ("after", "since", "ever since")
        or clause.is_perfect
        or clause.is_passive
    ):
        return clause.verb is not None and clause.verb.lower in ADJECTIVES["conversational"] - {
            "set",
            "done",
            "back",
            "finished",
            "lost",
            "used",
            "moved",
            "committed",
        }
    follows_speaker = (
        not (clause.mark or clause.opener) or scene.subject(scene.clauses[-1]) == scene.speaker
        if scene.clauses
        else True
    )
    is_descriptive = (
        bool(clause.parts) and clause.parts[0].link in ("on", "by", "with", "in") and clause.tense == "past"
    )
    return is_descriptive or not follows_speaker or len(scene.message.text) > 700


def _fragment(scene: Scene, clause: Clause) -> list[Claim]:
    """Allergic to nuts. Back on Linux. Nurse here."""
    if (
        clause.opener not in ("", "so")
        or not clause.parts
        or (clause.parts[0].phrase.determiner and not clause.particles)
    ):
        return []
    claims = relations.framed(scene, clause, scene.speaker) or []
    is_introduction = "here" in clause.adverbs or clause.says("change") or clause.says("ongoing")
    is_marked = bool(clause.particles) or (clause.parts[0].phrase.is_adjective and len(clause.parts) > 1)
    return [
        c
        for c in claims
        if is_introduction or ((is_marked or c.predicate == "likes") and c.predicate != "works_as")
    ]


def _of_thing(scene: Scene, clause: Clause, who: Referent | None) -> list[Claim]:
    if clause.aim in ("consider", "want"):
        return []
    if (
        clause.object
        and clause.object.head.lower == "me"
        and clause.lemma in VERBS["hiring"]
        and clause.is_done
        and not clause.is_negated
        and clause.subject
        and clause.subject.is_name
    ):
        fields = timing.when_it_happened(clause, scene.message.at)
        return [
            scene.claim(
                clause,
                scene.speaker,
                "works_at",
                clause.subject.text,
                object_type="company",
                changed=True,
                **fields,
            )
        ]
    if clause.object and clause.object.head.lower == "me":  # work moved me to Oslo
        if (
            clause.lemma in ("scare", "terrify", "frighten")
            and clause.subject
            and who
            and clause.tense == "present"
        ):
            return [scene.claim(clause, scene.speaker, "fears", clause.subject.text)] * (
                not clause.is_negated
            )
        return [
            *endings.without_object(scene, clause, scene.speaker),
            *(relations.framed(scene, clause, scene.speaker) or ()),
        ]
    if lost := verdicts.taken_away(scene, clause):
        return lost
    claims = (
        list(choices.decision(scene, clause, scene.speaker))
        if choices.is_decided_for_us(scene, clause)
        else []
    )
    claims = claims or (list(choices.grade(scene, clause, who)) if who else [])
    claims = claims or list(choices.assignment(scene, clause))
    claims = claims or (who and relations.framed(scene, clause, who)) or []
    is_labelled = clause.subject is not None and any(c.isdigit() for c in clause.subject.words[-1].text)
    is_definite = (
        clause.subject is not None and clause.subject.article in ("the", "my", "our") and scene.is_brief
    )
    is_plain = clause.lemma not in ("be", "have", "do") and not (
        clause.is_progressive or clause.is_passive or clause.is_perfect or clause.opener
    )
    if who and not claims and (is_labelled or is_definite) and is_plain and clause.tense == "present":
        claims = list(statements.habit(scene, clause, who))
    return claims


def _of_someone(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    if (
        clause.object
        and clause.object.head.lower == "me"
        and who.kind != "speaker"
        and (clause.is_done or clause.lemma == "let")
    ) and (done_to_me := _of_thing(scene, clause, None)):
        yield from done_to_me
        return
    if who.kind != "speaker":
        yield from verdicts.taken_away(scene, clause)
    is_known = who.is_animate or (
        clause.subject is not None and (clause.subject.is_pronoun or _is_gossip(scene, clause))
    )
    chosen = list(choices.decision(scene, clause, who)) if is_known else []
    chosen = chosen or list(choices.grade(scene, clause, who))
    if not chosen and (
        who.kind == "name"
        or (clause.object and clause.object.article in ("the", "our") and clause.lemma != "replace")
    ):
        is_personal = who.kind == "name" and any(
            c.predicate != "uses" for c in relations.framed(scene, clause, who) or ()
        )
        chosen = [] if is_personal else list(choices.assignment(scene, clause))
    if chosen:
        yield from chosen
    elif _is_ahead(scene, clause):
        if is_known:
            yield from list(
                tallies.valued_agent(scene, clause, who, None)
                if clause.aim in ("want", "decide", "") and clause.tense != "future"
                else ()
            ) or [choices.revisable(scene, clause, c) for c in statements.plan(scene, clause, who)]
    elif clause.modal == "can":
        yield from (
            (
                list(tallies.valued_agent(scene, clause, who, None) if clause.lemma in VERBS["feats"] else ())
                or statements.ability(scene, clause, who)
            )
            if is_known
            else ()
        )
    else:
        yield from _actual(scene, clause, who, is_known=is_known)


def _is_gossip(scene: Scene, clause: Clause) -> bool:
    assert clause.subject is not None
    is_proper = (
        clause.subject.head.is_name and clause.subject.text[0].isupper() and not clause.subject.determiner
    )
    return is_proper and not scene.types(clause.subject) and scene.is_brief


def _is_ahead(scene: Scene, clause: Clause) -> bool:
    if (
        clause.aim in ("plan", "consider", "want")
        or clause.tense == "future"
        or (
            clause.aim == "decide"
            and clause.lemma not in ("stop", "quit", "cancel", "switch", "replace", "drop", "swap", "migrate")
        )
    ):
        return True
    is_planning = (
        clause.lemma in ("plan", "consider", "move", "relocate")
        and clause.is_progressive
        and not clause.is_perfect
    )
    ahead = not clause.is_done and timing.coming(clause, scene.message.at)
    return is_planning or bool(ahead and ahead.relation != "until")


def _actual(scene: Scene, clause: Clause, who: Referent, *, is_known: bool) -> Iterator[Claim]:
    yield from biography.birth(scene, clause, who)
    yield from statements.ambition(scene, clause, who) if is_known else ()
    ended = list(endings.without_object(scene, clause, who))
    framed = ended or relations.framed(scene, clause, who)
    base = next((claim for claim in framed or () if claim.stance == "assert"), None)
    is_open = framed is None and is_known and clause.lemma != "be" and not _is_event(scene, clause)
    habits = (
        [choices.revisable(scene, clause, c) for c in statements.habit(scene, clause, who)] if is_open else []
    )
    valued = list(tallies.valued_agent(scene, clause, who, base or next(iter(habits), None)))
    counted = {claim.value for claim in valued if not claim.rests_on}
    kept = [
        c
        for c in framed or habits
        if not counted
        or (c.predicate not in ("has", "likes", "uses") and c not in habits)
        or c.stance != "assert"
        or not any(c.object in v.object for v in valued)
    ]
    tool = list(relations.tool_of_a_habit(scene, clause, who)) if is_open else []
    said = {claim.object for claim in (*tool, *(v for v in valued if not v.rests_on))}
    yield from (
        claim
        for claim in kept
        if claim.stance != "assert"
        or not (claim.object in said or any(t.object in claim.object for t in tool))
    )
    yield from tool
    yield from valued
    yield from relations.acquired(scene, clause, who) if framed is None else ()
    yield from statements.completion(scene, clause, who) if is_known and not valued else ()
    is_told = (
        bool(valued)
        and not all(claim.rests_on for claim in valued)
        and (clause.is_perfect or not timing.when_it_happened(clause, scene.message.at))
    )
    if (
        is_known
        and _is_event(scene, clause)
        and not is_told
        and all(c.stance == "end" or c.predicate == "studied" for c in framed or ())
    ):
        yield from (
            replace(c, confidence=0.7) if clause.subject is None else c
            for c in statements.event(scene, clause, who)
        )
    elif (
        (clause.lemma in ("be", "feel") or clause.is_passive)
        and (framed is None or bool(ended))
        and not valued
    ):
        yield from copulas.description(scene, clause, who)


def _is_event(scene: Scene, clause: Clause) -> bool:
    if clause.aim in ("start", "stop", "used"):
        return False
    return (
        clause.is_done
        and not (clause.is_perfect and timing.has_lasted(clause, scene.message.at))
        and (clause.lemma != "be" or clause.linked("to", "at", "in") is not None)
    )
