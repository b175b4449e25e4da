"""The facts of one layer that might answer a query: those that match it, and those that they lead to."""

from collections.abc import Collection, Iterable

import numpy as np

from ..kg.edge import Edge
from ..kg.layer import Layer
from ..kg.model import USER
from .embedder import Vectors
from .english import english
from .fact_index import FactIndex, alternatives
from .matching import SAME_WORD, UNRELATED, best_rows, bm25, compare_words, largest, term_matches
from .message_index import Rows
from .periods import DAY, nearness
from .query import Query
from .staleness import has_ended, successor
from .traversal import chain_gains, pagerank, walk

DEPTH = 30
SEEDS = 6
"""How many of the best facts the walk starts from."""
NEAR_WORD = 0.5
"""From this likeness on, a word counts as a link of a chain."""


class FactPool:
    """Each array has an entry for each of `edges`."""

    def __init__(
        self,
        layer: Layer,
        index: FactIndex,
        query: Query,
        k: int,
        speakers: Collection[str],
        without: frozenset[str],
    ) -> None:
        self.layer, self.index, self.query = layer, index, query
        resolve = layer.ledger.entities.resolve
        self.subjects = {resolve(name).id for name in query.speakers or (USER,)}
        """Whom the query is about."""
        self.visible = index.visible(query)
        stems = (
            [set[str]()] * len(query.terms)
            if "bm25" in without
            else alternatives(query, layer.ledger.vocabulary)
        )
        self._matches = term_matches(index.words, stems)
        self._scores = bm25(query, self._matches)
        self.edges: list[Edge] = []
        self.places: dict[str, int] = {}
        self.rows: Rows = np.empty(0, np.int64)
        self.cosine: Vectors = np.empty(0, np.float32)
        self.cover: Vectors = np.empty((0, len(query.terms)), np.float32)
        self._include(self._gather(max(DEPTH, k)))
        self.chain = self.pagerank = np.zeros(len(self), np.float32)
        if "graph" not in without:
            self._traverse({resolve(name).id for name in (USER, *speakers)}, without)
        self._include(self._rows_of(self._successors()))
        self.chain, self.pagerank = (
            np.append(values, np.zeros(len(self) - len(values), np.float32))
            for values in (self.chain, self.pagerank)
        )

    def __len__(self) -> int:
        return len(self.edges)

    @property
    def bm25(self) -> Vectors:
        return self._scores[self.rows]

    @property
    def match(self) -> Vectors:
        """From about 0 for an unrelated fact to about 1 for one that says what the query asks."""
        words = (self.cover @ self.query.shares - UNRELATED) / (SAME_WORD - UNRELATED)
        return np.asarray(np.maximum(0, 0.6 * words + 0.6 * self.cosine), np.float32)

    @property
    def timeliness(self) -> Vectors:
        """How near each fact's interval comes to the query's periods. Only meeting at an end is not near."""
        starts, ends = self.index.holds.values[self.rows].T
        margin = np.where(self.index.is_event.values[self.rows], 0, 3 * DAY)
        near = nearness(self.query.periods, starts + margin, ends - margin)
        for period in self.query.periods:
            near[(starts < period.end) & (period.start < ends)] = 1
        return near.astype(np.float32)

    def _gather(self, depth: int) -> Rows:
        index, query = self.index, self.query
        searches = [self.visible]
        if query.periods:
            starts, ends = index.holds.values.T
            searches.append(
                self.visible & index.is_event.values & (nearness(query.periods, starts, ends) > 0.5)
            )
        if query.advice:
            tastes = term_matches(index.words, [[f"={name}" for name in english().tastes]])[0] > 0
            searches.append(self.visible & tastes)
        lists = []
        for number, allowed in enumerate(searches):
            count = depth // 3 if number else depth
            lists.append(best_rows(self._scores * allowed, count))
            if query.vector is not None:
                found, _ = index.vectors.search(query.vector, count, allowed[index.vector_rows.values])
                lists.append(index.vector_rows.values[found])
        return np.concatenate(lists)

    def _rows_of(self, edges: Iterable[Edge]) -> Rows:
        return np.array([self.index.rows[edge.id] for edge in edges], np.int64)

    def _successors(self) -> Iterable[Edge]:
        replaced = (edge for edge in self.edges if edge.superseded_by)
        return [new for edge in replaced if (new := successor(edge, self.layer, self.query.moment))]

    def _include(self, rows: Rows) -> None:
        index, query = self.index, self.query
        rows = np.array(sorted(set(rows[self.visible[rows]].tolist()) - set(self.rows.tolist())), np.int64)
        if not len(rows):
            return
        entries = [index.entries[row] for row in rows.tolist()]
        cover = np.where(self._matches[:, rows].T > 0, SAME_WORD, UNRELATED).astype(np.float32)
        cosine = np.zeros(len(rows), np.float32)
        if query.vector is not None:
            places = index.vector_of.values[rows]
            cosine[places >= 0] = index.vectors.cosines(query.vector, places[places >= 0])
            if query.word_vectors is not None:
                alike, sizes = compare_words(query.word_vectors, [entry.words for entry in entries])
                cover = np.maximum(cover, largest(alike, sizes).T)
        self.places.update((entry.edge.id, place) for place, entry in enumerate(entries, len(self)))
        self.edges += [entry.edge for entry in entries]
        self.rows = np.concatenate([self.rows, rows])
        self.cosine, self.cover = np.concatenate([self.cosine, cosine]), np.concatenate([self.cover, cover])

    def _traverse(self, speakers: Collection[str], without: frozenset[str]) -> None:
        query, rows = self.query, self.index.rows
        seeds = [self.edges[place] for place in best_rows(self.match, SEEDS)]
        # Another speaker is a way on, but only for a query that leads to them: "Noor's manager".
        hubs = self.subjects | (set(speakers) - {edge.object_id for edge in seeds})
        promise = np.where(self.visible, self._scores, -1)
        found = walk(self.layer, seeds, hubs, self.index.degrees, lambda edge: promise[rows[edge.id]])
        self._include(self._rows_of(found))
        self.chain, self.pagerank = np.zeros((2, len(self)), np.float32)
        # What has ended is no link, unless the question is about the past.
        moment = query.moment
        places = [p for p, edge in enumerate(self.edges) if query.about_past or not has_ended(edge, moment)]
        edges = [self.edges[place] for place in places]
        if "chain" not in without:
            matched = (self.cover[places] >= NEAR_WORD) @ (1 << np.arange(len(query.terms)))
            self.chain[places] = chain_gains(edges, matched.tolist(), query.shares, hubs)
        if "pagerank" not in without and places:
            match = self.match[places]
            self.pagerank[places] = pagerank(edges, np.where(match >= 0.8 * match.max(), match, 0), hubs)
