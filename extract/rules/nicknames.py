"""A second name given in passing: "Katherine (we call her Kit)", "Elasticsearch, ES for short"."""

import re
from collections.abc import Iterator

from ...kg.model import Claim
from .lexicon import IDIOM_CLASSES, either
from .phrases import Phrase
from .scene import Scene
from .screening import plain
from .words import Word

_NAME = r"""["']?([^\W\d][\w-]*)["']?"""
_ASIDE = re.compile(
    rf"\s*[(,–—-]\s*(?:(?:or |just )?{_NAME} (?:{either(IDIOM_CLASSES['after_a_nickname'])})"
    rf"|(?:(?:who|which|but|though) )?(?:(?:we|i|everyone|everybody|people|they|she|he) )?(?:(?:all|just) )*"
    rf"(?:{either(IDIOM_CLASSES['before_a_nickname'])}) {_NAME})\s*(?:[),.–—-]|$)",
    re.IGNORECASE,
)


_CALLED = re.compile(
    r"(?i:(?:we|i|everyone|everybody|people) (?:all |just |always )?calls? )"
    r"(?P<pronoun>her|him) (?P<name>(?!\w+days?\b)[A-Z]\w+)(?:\s*[).,!]|$)"
)


def nicknames(scene: Scene) -> Iterator[Claim]:
    if any(claim.predicate == "also_called" for claim in scene.claims):
        return
    text = plain(scene.message.text)
    for clause in (clause for clause in scene.clauses if clause.mood != "unreal"):
        called = _CALLED.match(text, clause.words[0].start)
        who = scene.refer(Phrase([Word(called["pronoun"], 0, 0, "PRP")])) if called else None
        if called and who:
            yield scene.claim(clause, who, "also_called", called["name"])
            return
    for clause in (clause for clause in scene.clauses if clause.mood != "unreal"):
        for phrase in clause.phrases():
            aside = _ASIDE.match(text, phrase.words[-1].end)
            who = scene.refer(phrase) if aside else None
            if aside and who and who.kind != "speaker" and "place" not in scene.types(phrase):
                name = aside[1] or aside[2]
                yield scene.claim(clause, who, "also_called", name, start=phrase.first.start, end=aside.end())
