"""Okapi BM25 over rows that arrive one at a time."""

import re
import threading
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import inf, log

import numpy as np
import Stemmer
from numpy.typing import NDArray

from .arrays import Growing
from .english import english

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han put no space between words
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:['’][^\W\d_]+)?")
_PIECE = re.compile(rf"(?<!\s)\s*({_WORD.pattern}|\S)")
_STEMMER = Stemmer.Stemmer("english", 0)
_STEMMER_LOCK = threading.Lock()


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def pieces(text: str) -> list[re.Match[str]]:
    """The words and marks of a text, each with the space before it. Group 1 leaves the space out."""
    return list(_PIECE.finditer(text))


@lru_cache(maxsize=1 << 16)
def term(word: str) -> str:
    """What a word is indexed under: "Cafés" is "cafe", "bought" is "buy", and a stop word is ""."""
    word = word.casefold().replace("’", "'")
    if word.endswith("n't") or not _WORD.match(word):
        return ""
    word = word.partition("'")[0]
    if not word.isascii():
        word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word))
    if word in english().stop_words:
        return ""
    with _STEMMER_LOCK:
        return str(_STEMMER.stemWord(english().base_forms.get(word, word)))


def terms(text: str) -> list[str]:
    """The stems of a text's words, in order and without stop words."""
    return list(filter(None, map(term, words(text))))


def idf(holding: int, rows: int) -> float:
    """How telling a term is, when `holding` out of `rows` have it."""
    return log(1 + (rows - holding + 0.5) / (holding + 0.5))


class Bm25:
    """An inverted index. Rows are numbered from 0 as they are added, and a number is never reused."""

    def __init__(self, *, k1: float = 1.2, b: float = 0.75, longest: float = inf) -> None:
        """A row of over `longest` times the mean length counts as that long, so that it can still win."""
        self._k1, self._b, self._longest = k1, b, longest
        self._postings: dict[str, array[int]] = {}  # row, count, row, count, ...
        self._lengths = Growing(np.float32)
        self._total_length = 0
        self._removed: set[int] = set()

    def __len__(self) -> int:
        """How many rows were ever added, which is the length of `scores`."""
        return len(self._lengths)

    def add(self, row_terms: Sequence[str]) -> int:
        row = len(self)
        for stem, count in Counter(row_terms).items():
            postings = self._postings.get(stem)
            if postings is None:
                postings = self._postings[stem] = array("i")
            postings.append(row)
            postings.append(count)
        self._lengths.append(len(row_terms))
        self._total_length += len(row_terms)
        return row

    def remove(self, row: int, row_terms: Iterable[str]) -> None:
        """Take out a row, given the terms that it was added with. It scores 0 from then on."""
        if row in self._removed:
            return
        self._removed.add(row)
        self._total_length -= int(self._lengths.values[row])
        for stem in set(row_terms):
            place = 2 * int(np.searchsorted(self.postings(stem)[0], row))
            del self._postings[stem][place : place + 2]
            if not self._postings[stem]:
                del self._postings[stem]

    def postings(self, stem: str) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The rows that hold a term, ascending, and how often each does."""
        pairs = np.array(self._postings.get(stem, ()), dtype=np.int32)
        return pairs[0::2], pairs[1::2]

    def frequency(self, stem: str) -> int:
        """How many rows hold a term."""
        return len(self._postings.get(stem, ())) // 2

    def idf(self, stem: str) -> float:
        return idf(self.frequency(stem), len(self) - len(self._removed))

    def matches(self, stem: str) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """The rows that hold a term, and its score in each before `idf`: 1 for once in an average row."""
        rows, counts = self.postings(stem)
        mean_length = max(self._total_length, 1) / max(len(self) - len(self._removed), 1)
        lengths = np.minimum(self._lengths.values[rows] / mean_length, self._longest)
        scores = (self._k1 + 1) * counts / (counts + self._k1 * (1 - self._b + self._b * lengths))
        return rows, scores.astype(np.float32)

    def scores(self, query: Iterable[str]) -> NDArray[np.float32]:
        """The score of every row. A repeated term counts once."""
        scores = np.zeros(len(self), dtype=np.float32)
        for stem in dict.fromkeys(query):
            rows, matches = self.matches(stem)
            scores[rows] += self.idf(stem) * matches
        return scores
