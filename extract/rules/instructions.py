"""Commands that are meant to outlast the turn."""

from collections.abc import Iterator

from ...kg.model import Claim
from .lexicon import INSTRUCTIONS
from .predication import Clause
from .scene import Scene
from .wording import content_words
from .words import render

_LONGEST = 14


def instruction(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Always answer in French. From now on, keep your replies short. Call me Sam."""
    verb = next(
        (word for word in clause.words if word.is_verb and word.lemma != "do" and word.tag != "MD"), None
    )
    if verb is None or (clause.lemma not in INSTRUCTIONS["verbs"] and clause.aim != "stop"):
        return
    rest = [
        w
        for w in clause.words[clause.words.index(verb) :]
        if w.lower not in INSTRUCTIONS["standing"] | {"please"}
    ]
    name = (
        clause.parts[1].phrase
        if len(clause.parts) == 2 and clause.object and clause.object.head.lower == "me"
        else None
    )
    if (
        clause.lemma == "call"
        and name
        and not clause.parts[1].link
        and not clause.is_negated
        and not (name.is_time or name.value or name.determiner)
    ):
        yield scene.claim(clause, scene.speaker, "also_called", name.text, exclusive=True)
        return
    if clause.aim == "stop" or (clause.is_negated and clause.says("ended")):
        words = content_words(part.phrase for part in clause.parts)
        if words:
            yield scene.claim(clause, scene.speaker, "instructs", render(words), stance="end")
    is_ever = clause.is_negated and "ever" in clause.adverbs
    is_about_replies = any(word.lower in INSTRUCTIONS["nouns"] for word in rest) and clause.lemma in (
        "keep",
        "use",
        "avoid",
        "make",
        "format",
    )
    is_standing = is_ever or is_about_replies or not INSTRUCTIONS["standing"].isdisjoint(clause.adverbs)
    if is_standing and clause.aim != "stop" and 1 < len(rest) <= _LONGEST:
        lead = "never" if clause.is_negated else "always"
        text = f"{lead} {rest[0].lower} {render(rest[1:])}"
        language = next(
            (part.phrase.text for part in clause.parts if "language" in scene.types(part.phrase)), ""
        )
        slot = (
            {"exclusive": True, "about": "language", "value": language}
            if language and not clause.is_negated
            else {}
        )
        yield scene.claim(clause, scene.speaker, "instructs", text, kind="instruction", **slot)


def is_addressed(clause: Clause) -> bool:
    """You should always cite sources. Could you always use metric?"""
    is_you = any(word.lower == "you" for word in clause.words[:2]) and any(
        word.tag == "MD" for word in clause.words[:2]
    )
    return is_you and (clause.aim == "stop" or not INSTRUCTIONS["standing"].isdisjoint(clause.adverbs))
