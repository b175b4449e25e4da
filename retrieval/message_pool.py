"""The messages of one layer that might answer a query, and how each matches it.

Finding them takes one scan of each index. All else is worked out for these few alone.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .bm25 import idf
from .embedder import Vectors
from .encoding import Encoding
from .matching import SAME_WORD, UNRELATED, best_rows, bm25, compare_words, largest, term_matches
from .message_index import NONE, MessageIndex, Rows
from .query import Query

DEPTH = 24
"""How many candidates each index gives, at least."""
SURROUNDED = 12
"""How many of the best from each index bring their neighbours along."""
ALL_TERMS_COSINE = 0.5
"""The usual cosine of a passage that has every term of a query."""


class Leads(NamedTuple):
    """Where the best facts point."""

    message_ids: Sequence[str]
    """The messages that state them."""
    terms: Mapping[str, float]
    """The words of their entities, each weighted by its fact."""


class MessagePool:
    """Each array has an entry for each of `rows`."""

    def __init__(
        self, index: MessageIndex, query: Query, k: int, leads: Leads, without: frozenset[str]
    ) -> None:
        self.index, self.query = index, query
        matches = term_matches(index.words, [() if "bm25" in without else (stem,) for stem in query.terms])
        scores = bm25(query, matches)
        # What came before a move is often told after it, so an anchor says nothing of when a thing was said.
        timeliness = index.timeliness(query) if query.periods and not query.is_anchored else None
        types = term_matches(index.types, [() if "types" in without else (stem,) for stem in query.terms])
        mentions = _naming(index, leads.terms)
        implied = np.asarray(bm25(query, types * (matches == 0)) + mentions / 2, np.float32)
        self.rows = rows = self._gather(scores, implied, timeliness, max(DEPTH, k), leads.message_ids)
        self.has_type, self.mentions = types[:, rows].T > 0, mentions[rows]
        self.bm25 = scores[rows]
        self.timeliness = np.zeros(len(rows)) if timeliness is None else timeliness[rows]
        self.before, self.after = (
            self.places(index.before.values[rows]),
            self.places(index.after.values[rows]),
        )
        self.by_assistant = index.by_assistant.values[rows]
        conversations = index.conversation.values[rows]
        self.conversation = np.unique(conversations).searchsorted(conversations)
        """Numbered from 0 within the pool."""
        self.has_term = matches[:, rows].T > 0
        self.cosine, self.sentence, self.cover = self._compare()

    def __len__(self) -> int:
        return len(self.rows)

    def places(self, rows: Rows) -> Rows:
        """Where some rows of the index stand in the pool, or `NONE`."""
        if not len(self.rows):
            return np.full(len(rows), NONE)
        places = np.minimum(self.rows.searchsorted(rows), len(self.rows) - 1)
        return np.where(self.rows[places] == rows, places, NONE)

    def _gather(
        self,
        scores: Vectors,
        implied: Vectors,
        timeliness: NDArray[np.float64] | None,
        depth: int,
        also: Iterable[str],
    ) -> Rows:
        index, query = self.index, self.query
        visible = index.visible(query)
        searches = [(visible, depth)]
        if timeliness is not None:
            searches.append((visible & (timeliness > 0.5), depth // 2))
        lists = [np.array([index.rows[i] for i in also if i in index.rows], np.int64)]
        for allowed, count in searches:
            # An assistant's long replies hold every word, and would leave no room for what people said.
            lists.append(best_rows(scores * (allowed & ~index.by_assistant.values), count))
            replies = count if query.about_assistant or len(lists[-1]) < count else count // 4
            lists.append(best_rows(scores * (allowed & index.by_assistant.values), replies))
            if query.vector is not None:
                passages, _ = index.passages.search(query.vector, count, allowed[index.passage_rows.values])
                lists.append(index.passage_rows.values[passages])
        lists.append(best_rows((implied + scores) * (visible & (implied > 0)), depth // 2))
        leading = np.concatenate([rows[:SURROUNDED] for rows in lists])
        following = index.after.values[leading]
        following = following[following != NONE]
        rows = np.concatenate(
            [*lists, index.before.values[leading], following, index.after.values[following]]
        )
        rows = rows[rows != NONE]
        prompts = index.before.values[rows[index.passage_count.values[rows] == 0]]
        rows = np.union1d(rows, prompts[prompts != NONE])
        rows = rows[visible[rows]]
        if query.is_a_turn:
            rows = rows[[index.messages[row].text.strip() != query.text.strip() for row in rows.tolist()]]
        return np.asarray(rows)

    def _compare(self) -> tuple[Vectors, Vectors, Vectors]:
        """The cosine of the best passage and of the best sentence, and each term's best word."""
        index, query = self.index, self.query
        literal = np.where(self.has_term, SAME_WORD, UNRELATED).astype(np.float32)
        if query.vector is None:
            zeros = np.zeros(len(self), np.float32)
            return zeros, zeros, literal
        counts = index.passage_count.values[self.rows]
        firsts = np.cumsum(counts) - counts
        passages = np.repeat(index.first_passage.values[self.rows] - firsts, counts)
        cosines = index.passages.cosines(query.vector, passages + np.arange(len(passages)))
        cosine = largest(cosines, counts)
        sentence, cover = cosine.copy(), literal
        if query.word_vectors is not None and len(self):
            # Of a long message only the best passage is read word by word.
            read = [index.encodings[row] for row in self.rows.tolist()]
            for place in np.flatnonzero(counts > 1).tolist():
                read[place] = read[place].passage(int(cosines[firsts[place] :][: counts[place]].argmax()))
            nearest, sentence = _by_words(read, query.word_vectors, query.vector)
            cover = np.maximum(literal, nearest)
        replies = np.flatnonzero((counts == 0) & (self.before != NONE))
        prompts = self.before[replies]
        cosine[replies], sentence[replies] = cosine[prompts], sentence[prompts]
        cover[replies] = np.maximum(cover[replies], cover[prompts])
        # Where the model read only a part, or nothing, the terms that are there must speak for the rest.
        share = self.has_term @ query.shares
        guess = np.where(index.is_unread.values[self.rows], ALL_TERMS_COSINE * share**2, -1).astype(
            np.float32
        )
        return np.maximum(cosine, guess), np.maximum(sentence, guess), cover


def _naming(index: MessageIndex, weights: Mapping[str, float]) -> Vectors:
    """For each message of a person, the weightiest term that it holds. A common term counts for less."""
    values = np.zeros(len(index), np.float32)
    for stem, weight in weights.items():
        rows, _ = index.words.postings(stem)
        values[rows] = np.maximum(values[rows], weight * index.words.idf(stem) / idf(1, len(index)))
    values[index.by_assistant.values] = 0
    return values


def _by_words(texts: Sequence[Encoding], terms: Vectors, vector: Vectors) -> tuple[Vectors, Vectors]:
    """Each term's likeness to the nearest word of each text, and the cosine of each text's best sentence."""
    alike, sizes = compare_words(np.vstack([terms, vector]), [text.words for text in texts])
    counts = np.array([len(text.sentence_starts) for text in texts])
    firsts = np.concatenate([text.sentence_starts for text in texts]) + np.repeat(
        np.cumsum(sizes) - sizes, counts
    )
    sums = np.add.reduceat(alike[-1], firsts) if len(firsts) else alike[-1]
    cosines = sums / np.concatenate([text.sentence_norms for text in texts])
    return largest(alike[:-1], sizes).T, largest(cosines, counts)
