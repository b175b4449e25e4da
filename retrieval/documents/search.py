"""The documents' own BM25 and FAISS indexes, and the ranking of passages."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...kg.model import Chunk, Document
from ...kg.results import Hit
from ..arrays import Growing
from ..bm25 import Bm25, terms
from ..embedder import Embedder, Vectors
from ..vectors import Codes, VectorIndex, quantise, restore

# From a grid search on SciFact's training queries, where nDCG@10 stays within 0.006 of its best
# for any vector weight from 0.5 to 0.75. Each signal runs from about 0 to 1, whatever else is stored, so
# scores compare across layers and say how good a match is.
WEIGHTS = {"bm25": 1 / 6, "section": 1 / 6, "vector": 2 / 3}
LEAST_COSINE = 0.2
"""A passage that shares no word with the query is a hit only from here."""
CANDIDATES = 100


class DocumentLayer(Protocol):
    """The part of a `Layer` that holds documents."""

    @property
    def documents(self) -> Mapping[str, Document]: ...
    @property
    def document_vectors(self) -> Mapping[str, bytes]: ...
    @property
    def document_times(self) -> Mapping[str, datetime]: ...
    @property
    def document_arrivals(self) -> Sequence[str]: ...


def encode_document(
    document: Document, embedder: Embedder, previous: tuple[Document, bytes] | None = None
) -> bytes:
    """The chunks' vectors, a signed byte to a dimension. Those of `previous` are not made again."""
    known = dict(zip(_readings(previous[0]), _codes(*previous), strict=True)) if previous else {}
    readings = _readings(document)
    if missing := [text for text in dict.fromkeys(readings) if text not in known]:
        known.update(zip(missing, quantise(embedder.embed(missing)), strict=True))
    return b"".join(known[text].tobytes() for text in readings)


def citation(document: Document, chunk: Chunk) -> str:
    """Such as "Boat manual > Engine, line 12"."""
    path = " > ".join(_path(document, chunk)) or document.id
    if chunk.page is not None:
        return f"{path}, page {chunk.page}"
    return path if chunk.line is None else f"{path}, line {chunk.line}"


def _path(document: Document, chunk: Chunk) -> list[str]:
    return [name for name in dict.fromkeys((document.title, *chunk.headings)) if name]


def _readings(document: Document) -> list[str]:
    """Each chunk under its title and headings, without which "It must be replaced yearly" says little."""
    return ["\n".join([*_path(document, chunk), chunk.text]) for chunk in document.chunks]


def _codes(document: Document, blob: bytes) -> Codes:
    return np.frombuffer(blob, dtype=np.int8).reshape(len(document.chunks), -1)


def _sections(document: Document) -> Iterator[tuple[list[str], list[list[str]]]]:
    """The terms of each run of chunks under one heading and on one page, and those of its chunks."""
    for _, group in groupby(document.chunks, key=lambda chunk: (chunk.headings, chunk.page)):
        chunks = list(group)
        path = terms(" ".join(_path(document, chunks[0])))
        bodies = [terms(chunk.text) for chunk in chunks]
        yield path + [stem for body in bodies for stem in body], [path + body for body in bodies]


def _match(index: Bm25, query: list[str]) -> NDArray[np.float32]:
    """BM25, as a share of what a row of average length gets for holding each term once."""
    return index.scores(query) / np.float32(sum(map(index.idf, query)) or 1)


class _Index:
    """The passages of one layer. A row has the same number in `chunks`, `vectors` and `passages`."""

    def __init__(self) -> None:
        self.chunks, self.sections, self.vectors = Bm25(), Bm25(), VectorIndex()
        self.section_of = Growing(np.int32)
        self.passages: list[tuple[Document, int] | None] = []
        self.replaced = 0
        """Rows of older versions. FAISS keeps them until the index is built again."""
        self._first_rows: dict[str, tuple[Document, int]] = {}
        self._seen = 0

    def catch_up(self, layer: DocumentLayer) -> None:
        for document_id in dict.fromkeys(layer.document_arrivals[self._seen :]):
            if document_id in self._first_rows:
                self._remove(*self._first_rows.pop(document_id))
            if document := layer.documents.get(document_id):
                self._add(document, layer.document_vectors[document_id])
        self._seen = len(layer.document_arrivals)

    def _add(self, document: Document, blob: bytes) -> None:
        self._first_rows[document.id] = document, self.vectors.add(restore(_codes(document, blob))).start
        self.passages += [(document, number) for number in range(len(document.chunks))]
        for section_terms, chunks in _sections(document):
            section = self.sections.add(section_terms)
            for chunk_terms in chunks:
                self.chunks.add(chunk_terms)
                self.section_of.append(section)

    def _remove(self, document: Document, row: int) -> None:
        self.replaced += len(document.chunks)
        for section_terms, chunks in _sections(document):
            self.sections.remove(int(self.section_of.values[row]), section_terms)
            for chunk_terms in chunks:
                self.chunks.remove(row, chunk_terms)
                self.passages[row] = None
                row += 1

    def search(
        self, query: list[str], query_vector: Vectors, k: int, added: Mapping[str, datetime]
    ) -> Iterator[Hit]:
        depth = max(k, CANDIDATES)
        words = _match(self.chunks, query)
        matching = np.flatnonzero(words)
        rows = np.union1d(
            matching[np.argsort(-words[matching], kind="stable")[:depth]],
            self.vectors.search(query_vector, depth + self.replaced)[0],
        )
        rows = rows[np.array([self.passages[row] is not None for row in rows], dtype=bool)]
        cosines = self.vectors.cosines(query_vector, rows)
        signals = {
            "bm25": words[rows],
            "section": _match(self.sections, query)[self.section_of.values[rows]],
            "vector": cosines,
        }
        scores = np.sum([WEIGHTS[name] * values for name, values in signals.items()], axis=0)
        related = np.flatnonzero((words[rows] > 0) | (cosines >= LEAST_COSINE))
        for place in related[np.argsort(-scores[related], kind="stable")[:k]]:
            document, number = self.passages[rows[place]]
            yield Hit(
                kind="document",
                id=f"{document.id}#{number + 1}",
                text=document.chunks[number].text,
                score=float(scores[place]),
                at=added[document.id],
                document_id=document.id,
                source=citation(document, document.chunks[number]),
                why={name: WEIGHTS[name] * float(values[place]) for name, values in signals.items()},
            )


class DocumentSearch:
    """Searches the documents of some layers. The caller holds their locks."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._indexes: WeakKeyDictionary[DocumentLayer, _Index] = WeakKeyDictionary()

    def search(
        self, layers: Iterable[DocumentLayer], query: str, query_vector: Vectors | None, k: int
    ) -> list[Hit]:
        """The best passages. Without a `query_vector`, one is made only if there is a document."""
        indexes = [(self._index(layer), layer.document_times) for layer in layers if layer.documents]
        if not indexes:
            return []
        vector = self._embedder.embed_query(query) if query_vector is None else query_vector
        stems = list(dict.fromkeys(terms(query)))
        hits = [hit for index, added in indexes for hit in index.search(stems, vector, k, added)]
        return sorted(hits, key=lambda hit: (-hit.score, hit.id))[:k]

    def _index(self, layer: DocumentLayer) -> _Index:
        # Taken out while it changes, so that an interrupt cannot leave half a document in it.
        index = self._indexes.pop(layer, None)
        if index is None or 2 * index.replaced > len(index.passages):
            index = _Index()
        index.catch_up(layer)
        self._indexes[layer] = index
        return index
