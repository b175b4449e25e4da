"""Look a clause up in the table of verb frames."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from .lexicon import ADJECTIVES, FRAMES, NOUNS, ROLES
from .phrases import Part, Phrase
from .predication import Clause
from .scene import Scene

_IDLE_PARTICLES = frozenset(["back", "over", "around", "out", "down"])


class Frame(NamedTuple):
    effect: str
    """The table that it stands in: states, settled, starts or ends."""
    predicate: str


def _index() -> dict[str, list[Frame]]:
    index: dict[str, list[Frame]] = {}
    for effect, table in FRAMES.items():
        for predicate, frames in table.items():
            for frame in frames:
                for words in product(*(word.split("|") for word in frame.split())):
                    index.setdefault(" ".join(words), []).append(
                        Frame(effect, "" if predicate == "any" else predicate)
                    )
    return index


_FRAMES = _index()


def classes(scene: Scene, phrase: Phrase) -> list[str]:
    """What a phrase is, as frames name it, most specific first."""
    types = list(scene.types(phrase))
    head, role = phrase.head, scene.role_in(phrase)
    if phrase.is_name and head.text[0].isupper() and types[:1] in (["occupation"], ["pet"], ["animal"]):
        types = []
    if head.lemma in ("tool", "app", "software", "device", "place") and not any(
        word.is_name for word in phrase.words
    ):
        types = []
    if "occupation" in types and not ADJECTIVES["amateur"].isdisjoint(
        word.lower for word in phrase.words[:1]
    ):
        types = []
    if head.lemma in NOUNS["graded"] and len(phrase.words) > 1:
        types.insert(0, "tool")
    extra = {
        "team": head.lemma in ("team", "squad", "department"),
        "dwelling": head.lemma == "place" and phrase.determiner is not None,
        "worker": head.lower.endswith(("er", "or", "ist", "ian", "ant", "man"))
        and head.lemma not in NOUNS["visitors"],
        "family": head.lemma == "family",
        "degree": head.lower in ("phd", "degree", "masters", "mba", "course", "apprenticeship", "internship"),
        "habit": head.lemma == "habit",
        "account": head.lemma == "account",
        "business": head.lemma in NOUNS["businesses"] and phrase.article in ("my", "our", "the"),
        "job": head.lemma in NOUNS["jobs"],
        "enthusiast": head.lemma in NOUNS["enthusiasts"],
        "person": role is not None and role.lemma in ROLES,
    }
    is_bare = phrase.determiner is None and head.tag == "NN" and not types and scene.is_lower_case
    is_name = (
        phrase.is_name or (is_bare and head.lemma not in NOUNS["vague"] | NOUNS["spots"] | {"work", "school"})
    ) and not role
    names = ["name", *(["employer"] if "tool" not in types else [])] if is_name else []
    return [f"<{name}>" for name in (*(name for name, holds in extra.items() if holds), *types, *names)]


def find_frames(
    scene: Scene, clause: Clause, verb: str, effects: tuple[str, ...]
) -> Iterator[tuple[Frame, Part]]:
    """Each part of a clause that a frame of `verb` picks out."""
    previous = None
    for part in clause.parts:
        if part.is_inner or part.is_denied or part.phrase.is_time:
            continue
        found = (f for key in _keys(scene, clause, verb, part, previous) for f in _FRAMES.get(key, ()))
        frame = next((f for f in found if f.effect in effects), None)
        if frame:
            yield frame, part
        previous = part


def _keys(scene: Scene, clause: Clause, verb: str, part: Part, previous: Part | None) -> Iterator[str]:
    direct = next((p for p in clause.parts if p.phrase is clause.object), None)
    is_after_object = (
        direct is not None and bool(part.link) and clause.parts.index(direct) < clause.parts.index(part)
    )
    between = []
    if previous and previous.link and part.link and not part.is_listed:
        between += [f"{previous.link} {word}" for word in _stand_ins(scene, previous.phrase)]
    if direct and (is_after_object or (direct.phrase.head.lower == "me" and part is not direct)):
        between += _stand_ins(scene, direct.phrase)
    elif not part.link and direct and part is not direct and not part.is_listed:
        return
    elif not _is_about_an_earlier_part(clause, verb, part):
        between.append("")
    particles = [" ".join(clause.particles)]
    if clause.particles and (verb != "be" or part.link):
        particles += [" ".join(p for p in clause.particles if p not in _IDLE_PARTICLES)] * (part.link != "")
    kinds = ["<action>"] if part.is_action else classes(scene, part.phrase)
    link = "" if part.is_action and part.link == "to" else part.link
    for middle, kind, particle in product(between, [*kinds, ""], particles):
        yield " ".join(filter(None, (verb, particle, middle, link, kind)))
        if middle and particle:
            yield " ".join(filter(None, (verb, middle, particle, link, kind)))


def _is_about_an_earlier_part(clause: Clause, verb: str, part: Part) -> bool:
    """In "interested in museums in Rome" and "working on my serve in tennis", the last is not the verb's."""
    earlier = [
        p.link
        for p in clause.parts[: clause.parts.index(part)]
        if p.link and not p.phrase.is_time and not p.phrase.value
    ]
    if not part.link or (part.is_listed and verb != "work"):
        return False
    if part.link == "of" and "of" in earlier:
        return True
    return ((verb == "be" or (verb, part.link) == ("go", "by")) and bool(earlier)) or (
        verb == "work"
        and (("on" in earlier and not part.phrase.is_name) or ("with" in earlier and part.link == "in"))
    )


def _stand_ins(scene: Scene, phrase: Phrase) -> list[str]:
    return [*dict.fromkeys([phrase.head.lower, phrase.head.lemma]), *classes(scene, phrase), "_"]


def verb_of(clause: Clause) -> str:
    """The verb as frames spell it: "be hired" for "got hired"."""
    return f"be {clause.verb.lower}" if clause.verb and clause.is_passive else clause.lemma or "be"
