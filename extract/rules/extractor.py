"""Turn messages into claims with no language model."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ...kg.model import REDACTED, Claim, Message, Turn
from ...kg.ontology import Vocabulary
from ..spacy_model import load_pipeline

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_lock = threading.Lock()
_PREDICATES = {"move to": "lives_in", "have": "has", "be": "is"}


def _parse(texts: Sequence[str]) -> Iterable["Doc"]:
    with _lock:
        return list(load_pipeline().pipe(texts))


class RuleExtractor:
    name = "rules-1"

    def __init__(self, parse: Callable[[Sequence[str]], Iterable["Doc"]] | None = None) -> None:
        self._parse = parse or _parse

    def extract(self, turns: Sequence[Turn], vocabulary: Vocabulary) -> list[list[Claim]]:
        docs = self._parse([t.message.text[:4000] if t.message.role == "user" else "" for t in turns])
        return [
            [claim for token in doc for claim in _statement(token, turn.message, vocabulary)]
            for turn, doc in zip(turns, docs, strict=True)
        ]


def _statement(verb: "Token", message: Message, vocabulary: Vocabulary) -> Iterator[Claim]:
    """I live in Dubai."""
    subject = next((t for t in verb.children if t.dep_ == "nsubj" and t.lower_ in ("i", "we")), None)
    if subject is None or verb.sent.text.endswith("?"):
        return
    for child in verb.rights:
        link = child.lower_ if child.dep_ == "prep" else ""
        thing = next(child.rights, None) if link else child
        if thing is None or thing.dep_ not in ("dobj", "pobj", "attr", "acomp"):
            continue
        words = [t for t in verb.doc[thing.left_edge.i : thing.i + 1] if t.pos_ != "DET"]
        phrase = f"{verb.lemma_} {link}".strip()
        name = _PREDICATES.get(phrase) or vocabulary.canonical(f"{verb.lemma_}s {link}")
        text = " ".join(t.text for t in words)
        if text and REDACTED not in text:
            yield Claim(
                subject=message.speaker,
                predicate=name,
                object=text,
                start=subject.idx,
                end=thing.idx + len(thing),
                stance="deny" if any(t.dep_ == "neg" for t in verb.children) else "assert",
            )
        return
