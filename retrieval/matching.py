"""How well some messages or facts match a query, term by term. Both are measured in the same way."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .bm25 import Bm25
from .embedder import Vectors
from .query import Query
from .vectors import from_signs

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
        for stem in stems:
            rows, scores = index.matches(stem)
            line[rows] = np.maximum(line[rows], scores)
    return matches


def bm25(query: Query, matches: Vectors) -> Vectors:
    """Scaled so that one rare word out of one, or two out of four, gives about 1."""
    return np.asarray(query.rarity @ matches / (np.linalg.norm(query.rarity) or 1), np.float32)


def word_vectors(bits: Sequence[NDArray[np.uint8]], dimensions: int) -> tuple[Vectors, NDArray[np.int64]]:
    """The word vectors of several texts in one array, and how many each text has."""
    counts = np.array([len(own) for own in bits], np.int64)
    filled = [own for own in bits if len(own)]
    if not filled:
        return np.empty((0, dimensions), np.float32), counts
    return from_signs(np.concatenate(filled), dimensions), counts


def largest(values: Vectors, counts: NDArray[np.int64]) -> Vectors:
    """The largest in each run of rows, given the lengths of the runs. An empty run gives 0."""
    result = np.zeros((len(counts), *values.shape[1:]), np.float32)
    filled = counts > 0
    if len(values):
        result[filled] = np.maximum.reduceat(values, (np.cumsum(counts) - counts)[filled])
    return result
