"""How well some messages or facts match a query, term by term. Both are measured in the same way."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .bm25 import Bm25
from .embedder import Vectors
from .query import Query
from .vectors import likeness

SAME_WORD = 0.55
"""The usual likeness of two uses of one word. It stands in where a text has no word vectors."""
UNRELATED = 0.1
"""The usual likeness of a term to the nearest word of a text about something else."""


def best_rows(scores: NDArray[Any], count: int) -> NDArray[np.int64]:
    """Up to `count` of the rows that score above zero, best first."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > count:
        rows = rows[np.argpartition(-scores[rows], count)[:count]]
    return np.asarray(rows[np.argsort(-scores[rows], kind="stable")])


def term_matches(index: Bm25, alternatives: Sequence[Iterable[str]]) -> Vectors:
    """BM25 before idf, with a row for each term and a column for each row of the index."""
    matches = np.zeros((len(alternatives), len(index)), np.float32)
    for line, stems in zip(matches, alternatives, strict=True):
        for stem in filter(index.frequency, stems):
            rows, scores = index.matches(stem)
            line[rows] = np.maximum(line[rows], scores)
    return matches


def bm25(query: Query, matches: Vectors) -> Vectors:
    """Scaled so that one rare word out of one, or two out of four, gives about 1."""
    return np.asarray(query.rarity @ matches / (np.linalg.norm(query.rarity) or 1), np.float32)


def compare_words(vectors: Vectors, texts: Sequence[NDArray[np.uint8]]) -> tuple[Vectors, NDArray[np.int64]]:
    """The `likeness` of some vectors to the words of several texts in turn, and how many words each has."""
    counts = np.array([len(words) for words in texts], np.int64)
    filled = [words for words in texts if len(words)]
    return likeness(vectors, np.concatenate(filled) if filled else np.empty((0, 0), np.uint8)), counts


def largest(values: Vectors, counts: NDArray[np.int64]) -> Vectors:
    """The largest in each run along the last axis, given the lengths of the runs. An empty run gives 0."""
    result = np.zeros((*values.shape[:-1], len(counts)), np.float32)
    filled = counts > 0
    if values.size:
        result[..., filled] = np.maximum.reduceat(values, (np.cumsum(counts) - counts)[filled], axis=-1)
    return result
