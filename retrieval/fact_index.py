"""The facts of one layer, indexed by their words, the types of their entities, and their vectors."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import NDArray

from ..kg.edge import Edge
from ..kg.layer import Layer
from ..kg.model import USER
from ..kg.occurrences import window_end
from ..kg.ontology import Vocabulary, singulars
from .arrays import Growing
from .bm25 import Bm25, terms, words
from .encoding import Encoding
from .query import Query
from .vectors import VectorIndex, restore


@dataclass(slots=True)
class Entry:
    edge: Edge
    terms: list[str]
    words: NDArray[np.uint8]
    """The word vectors of the words that state it."""


class FactIndex:
    """A fact keeps its row while only its interval or evidence changes. A row that is given up is hidden."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.rows: dict[str, int] = {}
        self.words = Bm25(k1=0.5, b=0.3)
        self.vectors = VectorIndex()
        self.vector_rows = Growing(np.int64)
        self.vector_of = Growing(np.int64)
        """Each row's place in `vectors`, or -1."""
        self.holds = Growing(np.float64, 2)
        """When a state held, or the window in which an event happened."""
        self.is_event, self.expires = Growing(np.bool_), Growing(np.float64)
        self.is_plan = Growing(np.bool_)
        self.degrees: Counter[str] = Counter()
        """How many facts touch each entity."""
        self.stated_by: defaultdict[str, dict[int, None]] = defaultdict(dict)
        """The rows of the facts that each message is evidence for."""
        self._seen = 0

    def __len__(self) -> int:
        return len(self.entries)

    def is_outdated(self) -> bool:
        return len(self.entries) > 1000 + 2 * len(self.rows)

    def catch_up(self, layer: Layer) -> None:
        ledger = layer.ledger
        for fact_id in dict.fromkeys(ledger.changes[self._seen :]):
            edge, row = ledger.edges.get(fact_id), self.rows.get(fact_id)
            if row is not None and (edge is None or _wording(edge) != _wording(self.entries[row].edge)):
                self._remove(row)
                row = None
            if edge is not None:
                self._update(self._add(edge, layer) if row is None else row, edge)
        self._seen = len(ledger.changes)

    def visible(self, query: Query) -> NDArray[np.bool_]:
        alive = self.expires.values > query.clock.timestamp()
        if query.as_of is None:
            return alive
        (starts, ends), as_of = self.holds.values.T, query.as_of.timestamp()
        return np.asarray(alive & (starts <= as_of) & (self.is_event.values | (as_of < ends)))

    def _add(self, edge: Edge, layer: Layer) -> int:
        encoding = Encoding.unpack(layer.vectors.get(edge.claims[0].message.id, b""))
        stated = encoding.words[encoding.words_between(edge.claim.start, edge.claim.end)]
        entry = Entry(edge, _terms(edge, layer.ledger.vocabulary), stated)
        row = self.rows[edge.id] = self.words.add(entry.terms)
        self.entries.append(entry)
        vector = encoding.claim_vector(edge.claim)
        self.vector_of.append(-1 if vector is None else len(self.vectors))
        if vector is not None:
            self.vectors.add(restore(vector[None]))
            self.vector_rows.append(row)
        self.holds.append((0, 0))
        self.is_event.append(edge.kind == "event")
        self.is_plan.append(edge.kind == "plan")
        self.expires.append(0)
        self.degrees.update((edge.subject_id, edge.object_id))
        return row

    def _update(self, row: int, edge: Edge) -> None:
        self._unlink(row)
        self.entries[row].edge = edge
        for record in edge.claims:
            self.stated_by[record.message.id][row] = None
        start = edge.valid_from.timestamp() if edge.valid_from else -inf
        end = edge.valid_to.timestamp() if edge.valid_to else inf
        if edge.kind == "event" and edge.valid_from:
            end = window_end(edge.valid_from, edge.precision).timestamp() if edge.precision else start
        self.holds.values[row] = start, end
        ends = (record.message.expires_at for record in edge.claims)
        self.expires.values[row] = max(end.timestamp() if end else inf for end in ends)

    def _remove(self, row: int) -> None:
        entry = self.entries[row]
        del self.rows[entry.edge.id]
        self._unlink(row)
        self.words.remove(row, entry.terms)
        self.expires.values[row] = -inf
        self.degrees.subtract((entry.edge.subject_id, entry.edge.object_id))

    def _unlink(self, row: int) -> None:
        for record in self.entries[row].edge.claims:
            self.stated_by[record.message.id].pop(row, None)


def alternatives(query: Query, vocabulary: Vocabulary) -> list[set[str]]:
    """What each term of a query may be indexed under: "mum" as "mother", and "employer" as works_at."""
    return [
        {
            stem,
            *terms(vocabulary.synonym(word))[-1:],
            *(f"={vocabulary.canonical(w)}" for w in singulars(word)),
        }
        for stem, word in zip(query.terms, map(str.lower, query.words), strict=True)
    ]


def _wording(edge: Edge) -> tuple[object, ...]:
    return edge.source, edge.predicate, edge.target, edge.claims[0].id, edge.kind


def _terms(edge: Edge, vocabulary: Vocabulary) -> list[str]:
    claim = edge.claim
    names = [edge.predicate, edge.object, claim.object, claim.about]
    names += [edge.target.kind or "", *vocabulary.types_of(edge.object)]
    if edge.subject != USER:
        names += [edge.subject, claim.subject, edge.source.kind or "", *vocabulary.types_of(edge.subject)]
    text = " ".join(dict.fromkeys(names))
    synonyms = " ".join(vocabulary.synonym(word) for word in words(text.lower()))
    return list(dict.fromkeys([*terms(text), *terms(synonyms), "=" + edge.predicate.removeprefix("not_")]))
