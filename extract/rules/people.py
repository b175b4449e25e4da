"""What a phrase takes for granted: "my sister Maya" says who Maya is, even inside a question."""

from collections.abc import Iterator
from itertools import pairwise

from ...kg.model import Claim
from ...kg.ontology import snake_case
from . import timing
from .biography import home, local, workplace
from .lexicon import NOUNS, PEOPLE
from .phrases import Phrase, every_phrase
from .predication import Clause
from .scene import Referent, Scene
from .wording import without

_BELONGINGS = frozenset(["pet", "vehicle", "instrument", "camera", "console", "smartwatch"])
_GETTING = frozenset(["have", "adopt", "get", "rescue", "own", "keep", "buy", "welcome", "hire"])


def taken_for_granted(scene: Scene, clause: Clause) -> Iterator[Claim]:
    for outer in clause.phrases():
        for phrase in every_phrase(outer):
            is_current = NOUNS["not_current"].isdisjoint(word.lower for word in phrase.words[:-1])
            if is_current and not clause.says("bygone") and clause.aim != "used":
                for construction in (
                    _named_role,
                    _described_name,
                    _nickname,
                    _belonging,
                    workplace,
                    home,
                    local,
                ):
                    yield from construction(scene, clause, phrase)


def role_predicate(scene: Scene, role: Referent) -> str:
    return snake_case(f"has {scene.vocabulary.synonym(role.role)}")


def has_role(
    scene: Scene, clause: Clause, owner: Referent, role: Referent, name: str, **fields: object
) -> Claim:
    predicate = role_predicate(scene, role)
    kind = (
        role.role
        if role.kind == "pet"
        else "company"
        if role.role in ("client", "supplier", "vendor")
        else "person"
    )
    if (
        role.role not in PEOPLE["female"] | PEOPLE["male"]
        and role.kind != "pet"
        and role.role not in ("friend", "colleague", "client", "customer", "student")
    ):
        fields |= {"measure": "choice", "topic": _kind_of(clause, role)}  # "my new doctor" replaces the last
        fields["about"] = " ".join(word for word in _kind_of(clause, role).split()[:-1] if word != "line") * (
            role.role == "manager"
        )
        fields.setdefault(
            "changed",
            any(
                word.lower == "new" and role.role.split("_")[-1] in (w.lemma for w in clause.words[i : i + 3])
                for i, word in enumerate(clause.words)
            ),
        )
    return scene.claim(clause, owner, predicate, name, object_type=kind, **fields)


def _kind_of(clause: Clause, role: Referent) -> str:
    """ "Energy supplier", where the role is "supplier"."""
    kinds = (
        before.lemma
        for before, word in pairwise(clause.words)
        if word.lemma == role.role and before.tag == "NN"
    )
    return " ".join([*kinds, role.role.replace("_", " ")])


def _span(phrase: Phrase) -> dict[str, int]:
    return {"start": phrase.first.start, "end": (phrase.apposed or [phrase])[-1].words[-1].end}


def _named_role(scene: Scene, clause: Clause, phrase: Phrase) -> Iterator[Claim]:
    """My sister Maya. We adopted a beagle called Otto."""
    who, word = scene.refer(phrase), scene.role_in(phrase)
    if who is None or word is None or not who.is_named or not scene.name_in(phrase):
        return
    is_got = (
        clause.lemma in _GETTING and clause.mood == "statement" and not clause.aim and not clause.is_negated
    )
    owner = scene.owner(phrase) or (
        scene.subject(clause) if is_got and phrase is not clause.subject else None
    )
    if owner is None and phrase.words[0].lower == "new" and clause.subject in (None, phrase):
        owner = scene.speaker
    if owner is None or (is_got and clause.lemma == "have" and clause.tense == "past" and who.kind == "pet"):
        return
    fields = timing.when_it_happened(clause, scene.message.at) if is_got and clause.is_done else {}
    yield has_role(scene, clause, owner, who, who.name, **fields, **_span(phrase))
    if who.kind == "pet" and scene.vocabulary.synonym(word.lemma) != who.role:
        breed = " ".join(w.text for w in phrase.words[: phrase.words.index(word) + 1] if not w.measure)
        yield scene.claim(clause, who, "is", breed, object_type=who.role, **_span(phrase))


def _described_name(scene: Scene, clause: Clause, phrase: Phrase) -> Iterator[Claim]:
    """Maya, my sister. Maya, a vet."""
    who = scene.refer(phrase)
    for other in phrase.apposed if who and who.is_named else ():
        role, owner = scene.refer(other), scene.owner(other)
        if who and role and role.role and owner:
            scene.cast.append(Referent(who.name, role.kind, role.gender, role.role, is_named=True))
            yield has_role(scene, clause, owner, role, who.name, **_span(phrase))
        elif who and "occupation" in scene.types(other) and other.article in ("a", "an"):
            yield scene.claim(clause, who, "works_as", other.text, object_type="occupation", **_span(phrase))


def _nickname(scene: Scene, clause: Clause, phrase: Phrase) -> Iterator[Claim]:
    """My brother Robert (Bobby). The Customer Data Platform (CDP). Maya, @mk on Slack."""
    who = scene.refer(phrase)
    if clause.lemma == "be" and phrase is clause.object and clause.subject:
        who = scene.refer(clause.subject)
    elif (
        clause.lemma == "call"
        and phrase is clause.object
        and len(clause.parts) > 1
        and clause.tense == "present"
    ):
        name = clause.parts[1]
        if (
            who
            and who.kind != "speaker"
            and not name.link
            and not name.phrase.determiner
            and name.phrase.head.is_noun
        ):
            yield scene.claim(clause, who, "also_called", name.phrase.text)
    if (
        who is None
        or who.kind == "speaker"
        or not (who.is_named or (phrase.apposed and phrase.apposed[0].text.isupper()))
    ):
        return
    for other in phrase.apposed:
        is_in_brackets = scene.message.text[other.first.start - 1 : other.first.start] == "("
        is_handle = other.head.measure == "handle"
        is_second_name = other.is_name and other.text != who.name and (who.role or is_in_brackets)
        is_given = scene.message.text[: other.first.start].lower().endswith(("aka ", "a.k.a. "))
        if is_handle or is_given or (is_second_name and not scene.types(other) and len(other.words) <= 2):
            yield scene.claim(clause, who, "also_called", other.text.lstrip("@"), **_span(phrase))


def _belonging(scene: Scene, clause: Clause, phrase: Phrase) -> Iterator[Claim]:
    """How often should I tune my cello?"""
    types = scene.types(phrase) if phrase.is_mine else ()
    is_model = "device" in types and any(word.is_name for word in phrase.words)
    is_recalled = clause.tense == "past" or clause.mood == "unreal" or clause.is_negated
    is_counted = phrase.words[0].tag == "CD"
    if (is_model or not _BELONGINGS.isdisjoint(types)) and not (
        scene.name_in(phrase) or is_recalled or is_counted
    ):
        text = without(phrase, ("new", "own", "current", "trusty", "beloved"))
        yield scene.claim(
            clause, scene.speaker, "has", text, object_type=types[0], confidence=0.7, **_span(phrase)
        )
