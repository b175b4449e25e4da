"""Clauses with "be" and no value: what someone is, and what their attributes are."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...kg.model import Claim
from ...kg.ontology import snake_case
from . import timing
from .attributes import attribute_claim
from .frames import classes
from .lexicon import ADJECTIVES, NOUNS, PEOPLE, ROLES
from .people import has_role
from .phrases import Part, Phrase
from .predication import Clause
from .relations import state_fields
from .scene import Referent, Scene
from .wording import content_words, following, is_contentful, is_vague, keywords, spell, without
from .words import render


def equation(scene: Scene, clause: Clause) -> list[Claim]:
    """My editor is Helix. Maya is my sister. Jazz is my favourite."""
    direct = next((part for part in clause.parts if part.phrase is clause.object), None)
    direct = direct or next((p for p in clause.parts[:1] if p.is_action or p.link in ("in", "at")), None)
    crowned = next(
        (
            p
            for p in clause.parts
            if p.phrase.is_mine
            and p.link in ("as", "")
            and not NOUNS["favorite"].isdisjoint(w.lower for w in p.phrase.words)
        ),
        None,
    )
    is_crowned = (
        crowned is not None
        and clause.lemma in ("become", "take", "overtake", "replace", "dethrone")
        and clause.is_done
    )
    if is_crowned and crowned and clause.subject and not clause.subject.is_pronoun:
        return list(
            value_for(
                scene,
                replace(clause, tense="present"),
                crowned.phrase,
                [Part("", clause.subject, clause.subject.first)],
            )
        )
    direct = direct or next((p for p in clause.parts[:1] if p.phrase.is_time and not p.link), None)
    is_listing = (
        clause.lemma == "include"
        and clause.subject is not None
        and clause.subject.head.lemma in ("hobby", "interest", "allergy")
    )
    if (
        (clause.lemma != "be" and not is_listing)
        or clause.subject is None
        or direct is None
        or clause.is_negated
        or clause.modal == "can"
    ):
        return []
    if (
        clause.subject.text.lower() in ("home", "home base")
        and direct.phrase.is_name
        and clause.tense == "present"
    ):
        return [
            scene.claim(
                clause,
                scene.speaker,
                "lives_in",
                direct.phrase.text,
                changed=clause.says("change"),
                object_type="place",
            )
        ]
    if (
        direct.phrase.head.lemma in ("hobby", "passion")
        and clause.parts[-1].phrase.head.lower == "mine"
        and is_contentful(clause.subject)
    ):
        return [scene.claim(clause, scene.speaker, "likes", clause.subject.text)] * (
            clause.tense == "present"
        )
    left = Part("", clause.subject, clause.subject.first)
    claims = list(
        value_for(
            scene,
            clause,
            clause.subject,
            following(clause.parts, direct, None if direct.is_action else ("of",)),
        )
    )
    for other in (part for part in clause.parts if part.is_listed and not part.is_inner and claims):
        claims += [replace(c, exclusive=False) for c in value_for(scene, clause, clause.subject, [other])]
    if len(claims) > 1:
        claims = [replace(claim, exclusive=False, measure="") for claim in claims]
    is_home = (
        direct.phrase.head.lower == "home"
        and clause.subject.is_name
        and (clause.says("change") or direct.phrase.is_mine)
    )
    if is_home or ("home" in clause.adverbs and clause.subject.is_name):
        return [
            scene.claim(
                clause, scene.speaker, "lives_in", clause.subject.text, changed=True, object_type="place"
            )
        ]
    if not claims and not direct.link and not clause.subject.is_pronoun and not scene.role_in(clause.subject):
        claims = list(value_for(scene, clause, direct.phrase, [left, *clause.qualifiers]))
    return claims


def value_for(scene: Scene, clause: Clause, owned: Phrase, value: list[Part]) -> Iterator[Claim]:
    owner, named = scene.owner(owned), value[0].phrase
    is_favorite = any(
        word.lower in NOUNS["favorite"] or word.lemma in NOUNS["favorite"] for word in owned.words
    )
    if (
        owner is None
        and owned.determiner is None
        and (is_favorite or owned.words[0].lower in ("new", "current"))
    ):
        owner = scene.speaker
    if (
        owner is None
        and owned.article in ("the", "")
        and owned.owner is None
        and owned.head.lemma in NOUNS["attributes"]
        and scene.is_brief
        and owned is not clause.object
    ):
        topic = content_words([*(part.phrase for part in clause.qualifiers), owned])
        if (
            (named.is_name or scene.types(named) or any(word.measure for word in named.words))
            and not value[0].link
            and clause.tense != "past"
            and (len(owned.words) > 1 or owned.determiner)
        ):
            fields = {
                "measure": "choice",
                "topic": keywords(topic),
                "changed": clause.says("change") or scene.is_changing,
            }
            yield from filter(
                None, [attribute_claim(scene, clause, owned, clause.qualifiers, spell(value), fields)]
            )
    if (
        owner is None
        or named.is_pronoun
        or (value[0].link in ("in", "at") and owned.head.lemma not in ("degree", "home", "phd"))
    ):
        return
    if (
        named.article in ("a", "an")
        and not (scene.is_terse or scene.types(named) or named.head.is_name)
        and owned is clause.subject
    ):
        return  # my commute has been a nightmare
    if owned.words[0].lower in ("dream", "ideal") and len(owned.words) > 1 and clause.tense == "present":
        told = value[1:] if value[0].is_action and value[0].phrase.head.lemma == "be" else value
        yield from [scene.claim(clause, owner, snake_case(owned.text), spell(told))] if told else ()
        return
    if (
        owned.head.lemma in NOUNS["looks"]
        and len(owned.words) == 1
        and clause.tense == "present"
        and (named.is_adjective or "color" in scene.types(named))
    ):
        yield from [scene.claim(clause, owner, "has", f"{named.text} {owned.text}")] if scene.is_brief else ()
        return
    is_past = clause.tense == "past" or not NOUNS["not_current"].isdisjoint(
        w.lower for w in owned.words[:-1] if w.lower != "last" or owned.head.lemma != "name"
    )
    fields = (
        timing.while_it_held(clause, scene.message.at)
        if is_past
        else timing.while_it_holds(clause, scene.message.at)
    )
    fields["changed"] = clause.says("change") or owned.words[0].lower == "new"
    text, kinds = spell(value), classes(scene, named)
    role = scene.refer(owned) if scene.role_in(owned) else None
    if owned.head.lemma == "name" and owner.role:
        holder = scene.owner(owned.owner) if owned.owner else scene.speaker
        scene.cast.append(replace(owner, name=text, is_named=True))
        yield has_role(scene, clause, holder or scene.speaker, owner, text, **fields)
    elif role and "<tool>" in kinds and owned.head.lemma == "driver":  # my daily driver
        yield scene.claim(
            clause, owner, "uses", text, measure="choice", object_type=scene.types(named)[0], **fields
        )
    elif (
        role
        and not role.is_named
        and "<name>" in kinds
        and not {"<language>", "<diet>"} & set(kinds)
        and not text.endswith(("ish", "ese", "ian", "ican"))
    ) or (role and clause.subject is named and named.is_name):
        assert role
        scene.cast.append(replace(role, name=text, is_named=True))
        yield has_role(scene, clause, owner, role, text, **fields)
    elif is_favorite and not named.is_pronoun and not is_vague(named):
        if named.is_adjective and not (scene.types(named) or scene.is_terse):
            return  # my favourite jumper is soft
        yield from _favorite(scene, clause, owner, owned, spell(value), fields)
    elif scene.role_in(owned) or not (
        is_contentful(named)
        or value[0].is_action
        or (named.is_adjective and scene.types(named))
        or owned.head.lemma == "type"
    ):
        return
    elif (
        owned.head.lemma in NOUNS["attributes"]
        or "<name>" in kinds
        or "<tool>" in kinds
        or "<car>" in kinds
        or scene.vocabulary.knows(owned.text)
        or "tool" in scene.types(owned)
        or _is_model_or_label(scene, owned, named)
    ):
        yield _attribute(scene, clause, owner, owned, value, fields)


def _is_model_or_label(scene: Scene, owned: Phrase, named: Phrase) -> bool:
    """My laptop is a ThinkPad. My room is 12A."""
    is_model = not {"device", "vehicle"}.isdisjoint(scene.types(owned)) and named.head.is_name
    is_answer = (
        scene.is_terse
        and owned is not named
        and not is_vague(owned)
        and bool(scene.types(named))
        and named.determiner is None
    )
    return is_model or is_answer or bool(re.fullmatch(r"\d{1,4}[A-Za-z]|[A-Z]\d{1,4}", named.text))


def _favorite(
    scene: Scene, clause: Clause, owner: Referent, owned: Phrase, text: str, fields: timing.Fields
) -> Iterator[Claim]:
    words = [word for word in owned.words if word.is_noun and word.lemma not in NOUNS["favorite"]]
    words += [
        word
        for part in clause.qualifiers[:1]
        if owned is clause.subject and part.link == "of"
        for word in part.phrase.words
    ]
    category = " ".join(
        scene.vocabulary.synonym(w.lemma) for w in words if w.lemma not in ("kind", "type", "sort")
    )
    kind = scene.vocabulary.type_of(text) or category
    if not category or owned.head.tag == "NNS" or category in NOUNS["vague"]:
        if category not in NOUNS["vague"] - {
            "thing",
            "time",
            "place",
            "subject",
            "topic",
            "day",
            "way",
        } and not fields.get("past"):
            yield scene.claim(clause, owner, "likes", text, object_type=kind, **fields)
    else:
        fields |= {"exclusive": True, "measure": "choice", "topic": category, "activity": "favor"}
        yield scene.claim(clause, owner, snake_case(f"favorite {category}"), text, object_type=kind, **fields)


def apposed_favorite(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """My favourite author, Le Guin."""
    for phrase in clause.phrases():
        if (
            phrase.is_mine
            and phrase.words[0].lower in NOUNS["favorite"]
            and phrase.apposed
            and phrase.apposed[0].is_name
        ):
            yield from _favorite(scene, clause, scene.speaker, phrase, phrase.apposed[0].text, {})


def labelled(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """New address: 3 Mill Lane."""
    label = clause.parts[0].phrase if clause.verb is None and clause.parts and scene.is_brief else None
    if (
        label
        and label.apposed
        and label.head.lemma in NOUNS["attributes"]
        and (label.is_mine or label.words[0].lower == "new")
    ):
        value = label.apposed[0]
        if not value.value:
            yield from value_for(scene, clause, label, [Part("", value, value.first)])


def _attribute(
    scene: Scene, clause: Clause, owner: Referent, owned: Phrase, value: list[Part], fields: timing.Fields
) -> Claim:
    name = without(owned, {"new", "current", "main", "own"} | NOUNS["not_current"] - {"last"})
    predicate = scene.vocabulary.canonical(name)
    if predicate == "title" and "occupation" in scene.types(value[0].phrase):
        predicate = "works_as"
    text = spell(value, as_gerund=predicate == "likes")
    qualifiers = [part.phrase for part in clause.qualifiers if owned is clause.subject]
    if predicate == "studied" or not scene.vocabulary.knows(predicate):
        fields |= {
            "exclusive": owned.head.tag != "NNS"
            and owned.head.lemma not in ("goal", "dream", "plan", "degree")
        }
    if (
        not scene.vocabulary.holds_one(predicate)
        and not scene.vocabulary.is_lasting(predicate)
        and not value[0].is_action
    ):
        fields |= {"measure": "choice", "topic": keywords(content_words([*qualifiers, owned]))}
        fields["about"] = keywords(content_words(qualifiers))
    is_plan = value[0].is_action and owned.head.lemma in ("goal", "dream", "plan", "target")
    kind = scene.vocabulary.type_of(name) or scene.vocabulary.type_of(text)
    return scene.claim(
        clause, owner, predicate, text, object_type=kind, kind="plan" if is_plan else "state", **fields
    )


def description(scene: Scene, clause: Clause, who: Referent) -> Iterator[Claim]:
    """I'm left-handed. She's a keen cyclist. I'm a big jazz fan."""
    fields = state_fields(scene, clause, "is")
    if fields is None:
        return
    if clause.is_passive and clause.verb:
        if (
            clause.verb.lower in ADJECTIVES["marital"] | {"retired"}
            and all(p.phrase.is_time or p.phrase.value for p in clause.parts)
            and not clause.is_progressive
        ):
            yield _adjective(scene, clause, who, clause.verb.lower, fields)
        return
    for part in clause.parts:
        phrase, head = part.phrase, part.phrase.head
        if part.link == "in" and part is clause.parts[0] and head.lemma in NOUNS["callings"]:
            yield scene.claim(clause, who, "is_in", phrase.text, **fields)
        if clause.lemma == "feel" and not (
            phrase.is_adjective and (head.lower in ADJECTIVES["passing"] or len(scene.message.text) < 40)
        ):
            continue
        if part.link or part.is_inner or part.is_denied or part.is_action or phrase.is_time or phrase.value:
            continue
        if any(
            p.link or p.is_action for p in clause.parts[: clause.parts.index(part)] if not p.phrase.is_time
        ):
            break
        if (
            phrase.words[0].lower in ADJECTIVES["conversational"]
            and not phrase.determiner
            and not phrase.is_adjective
        ):
            break  # I'm glad people came
        words = [word for word in phrase.words if word.lower not in NOUNS["intensifiers"]] or phrase.words
        kinds = scene.vocabulary.types_of(render(words[:-1]))
        if head.lemma in ("user", "shop", "household", "customer") and not {"tool", "device"}.isdisjoint(
            kinds
        ):
            yield scene.claim(
                clause,
                who,
                "uses",
                render(words[:-1]),
                measure="choice",
                object_type=kinds[0],
                changed=clause.says("change"),
                **fields,
            )
        elif (
            head.lemma in NOUNS["enthusiasts"]
            and len(words) > 1
            and words[-2].is_noun
            and head.lemma != "person"
        ):
            predicate = "dislikes" if fields.get("stance") == "deny" else "likes"
            yield scene.claim(
                clause,
                who,
                predicate,
                render(words[:-1]),
                **(fields | {"stance": "assert"} if predicate == "dislikes" else fields),
            )
        elif phrase.is_adjective:
            has_complement = any(
                p.link in ("to", "about", "of", "by", "that", "on", "in", "at") for p in clause.parts[1:2]
            )
            is_cut_short = clause.antecedent is not None or clause.words[-1].tag in ("IN", "TO")
            if head.lower in ADJECTIVES["marital"] or (
                head.lower not in ADJECTIVES["conversational"]
                and not (has_complement or is_cut_short)
                and _is_trait(scene, who, head.text)
            ):
                yield _adjective(scene, clause, who, render(words), fields)
        elif re.fullmatch(r"(?:A|B|AB|O) ?(?:positive|negative|pos|neg|[+-])", phrase.text):
            yield scene.claim(clause, who, "blood_type", phrase.text, **fields)
        elif (
            phrase.is_name
            and who.kind == "speaker"
            and not scene.types(phrase)
            and not head.text.endswith(("ish", "ese", "an", "ch", "ic", "i", "ive"))
        ):
            is_greeting = (
                len(clause.parts) == 1
                and head.text[0].isupper()
                and not clause.is_negated
                and head.text.isalpha()
            )
            if (
                is_greeting
                and clause.subject is not None
                and clause.subject.head.lower == "i"
                and not head.text.isupper()
            ):
                yield scene.claim(clause, who, "name", phrase.text, object_type="person", confidence=0.7)
        elif _is_a_kind_of_person(scene, who, phrase):
            text = spell(
                [
                    replace(p, phrase=Phrase(words)) if p is part else p
                    for p in following(clause.parts, part, ("of",))
                ]
            )
            yield scene.claim(
                clause, who, "is", text, object_type=scene.vocabulary.type_of(text), confidence=0.7, **fields
            )


def _is_a_kind_of_person(scene: Scene, who: Referent, phrase: Phrase) -> bool:
    head = phrase.head
    if head.lemma == "person":
        return (
            len(phrase.words) > 1
            and phrase.words[-2].lower not in ADJECTIVES["conversational"] | ADJECTIVES["idle"]
            and phrase.article != "the"
        )
    if not is_contentful(phrase) or (head.lemma in NOUNS["locals"] and len(phrase.words) > 1):
        return False
    is_human = head.lemma in PEOPLE["identities"] | ROLES or head.lemma.endswith(("er", "or", "ist", "ian"))
    is_likely = (
        scene.is_terse or head.is_name or is_human or (who.kind == "pet" and "animal" in scene.types(phrase))
    )
    return is_likely if who.is_animate else head.lemma in PEOPLE["identities"] | ROLES


def _is_trait(scene: Scene, who: Referent, adjective: str) -> bool:
    """Of others, "she's lovely" is an opinion. A bare name may not be a person's at all."""
    is_plain = (
        adjective in ADJECTIVES["marital"] | ADJECTIVES["passing"]
        or adjective in ("pregnant", "deaf", "blind", "retired")
        or adjective.endswith(("etic", "atic", "exic", "iac", "tolerant", "handed", "istic"))
    )
    is_lasting = adjective[0].isupper() or adjective in ADJECTIVES["traits"] or scene.is_terse
    return (who.kind == "speaker" and is_lasting) or is_plain


def _adjective(scene: Scene, clause: Clause, who: Referent, text: str, fields: timing.Fields) -> Claim:
    if text in ADJECTIVES["marital"]:
        return scene.claim(clause, who, "marital_status", text, **fields)
    is_passing = text.split()[-1] in ADJECTIVES["passing"]
    return scene.claim(clause, who, "is", text, passing=is_passing, confidence=0.7, **fields)
