"""What a search found, with all that the context packer needs to choose from it."""

from dataclasses import dataclass

import numpy as np

from ..kg.edge import Edge
from ..kg.layer import Layer
from ..kg.model import Message
from ..kg.results import Hit
from .bm25 import terms
from .encoding import Encoding
from .matching import SAME_WORD, UNRELATED
from .query import Query
from .sentences import sentence_spans
from .vectors import likeness

RELEVANT = 0.35
"""Below this `relevance`, a thing is only the nearest that there is."""
LONGEST_SENTENCE = 400


@dataclass(frozen=True, slots=True)
class FoundMessage:
    hit: Hit
    message: Message
    layer: Layer
    relevance: float
    """From 0 to about 1, whatever else is stored."""
    query: Query

    @property
    def sentences(self) -> list[tuple[int, int, float]]:
        """The start and end of each sentence in order, and how much of the query it matches, from 0 to 1."""
        query, text = self.query, self.message.text
        encoding = Encoding.unpack(self.layer.vectors[self.message.id])
        alike = np.empty((0, len(query.terms)), np.float32)
        if query.word_vectors is not None and len(encoding.words):
            alike = likeness(query.word_vectors, encoding.words).T
        shares, scored = query.shares, []
        for start, end in sentence_spans(text, LONGEST_SENTENCE):
            own = set(terms(text[start:end]))
            cover = np.array([SAME_WORD if stem in own else UNRELATED for stem in query.terms])
            if len(alike):
                cover = np.maximum(cover, alike[encoding.words_between(start, end)].max(axis=0, initial=0))
            scored.append((start, end, min(1, float((cover - UNRELATED) @ shares) / (SAME_WORD - UNRELATED))))
        return scored


@dataclass(frozen=True, slots=True)
class FoundFact:
    hit: Hit
    edge: Edge
    layer: Layer
    relevance: float


@dataclass(frozen=True, slots=True)
class Found:
    """Each list is best first."""

    query: Query
    messages: list[FoundMessage]
    facts: list[FoundFact]
    documents: list[Hit]

    @property
    def relevance(self) -> float:
        """That of the best message or fact. A document's `score` is its own such measure."""
        return max([0.0, *(m.relevance for m in self.messages), *(f.relevance for f in self.facts)])
