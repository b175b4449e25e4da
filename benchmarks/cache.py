"""Parses, vectors and model replies, kept by text and model, so that no run pays for them twice."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..extract.spacy_model import load_pipeline
from ..kg.errors import StoreError
from ..kg.model import digest
from ..retrieval.embedder import Vectors, WordEmbedder, unit_rows

if TYPE_CHECKING:
    from spacy.tokens import Doc


class Cache:
    """A SQLite file that several processes fill at once."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._connected() as database:
            database.execute("CREATE TABLE IF NOT EXISTS made (key TEXT PRIMARY KEY, value BLOB NOT NULL)")

    def get(
        self, model: str, texts: Sequence[str], make: Callable[[list[str]], Iterable[bytes]]
    ) -> list[bytes]:
        """What `model` makes of each text. `make` is called with those that it has not seen."""
        keys = {text: digest(model, text, size=16) for text in texts}
        with self._connected() as database:
            rows = {
                t: database.execute("SELECT value FROM made WHERE key = ?", (k,)).fetchone()
                for t, k in keys.items()
            }
        values = {text: row[0] for text, row in rows.items() if row}
        if missing := [text for text in keys if text not in values]:
            values.update(zip(missing, make(missing), strict=True))
            with self._connected() as database:
                made = [(keys[text], values[text]) for text in missing]
                database.executemany("INSERT OR IGNORE INTO made VALUES (?, ?)", made)
        return [values[text] for text in texts]

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as database:
                database.execute("PRAGMA synchronous = OFF")  # all of it can be made again
                with database:
                    yield database
        except sqlite3.Error as error:
            raise StoreError(
                f"Cannot use the cache {str(self._path)!r}: {error}. Check the disk, or delete the file."
            ) from error


class CachedEmbedder:
    def __init__(self, embedder: WordEmbedder, cache: Cache) -> None:
        self._embedder, self._cache = embedder, cache

    @property
    def name(self) -> str:
        return self._embedder.name

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return self._embedder.embed(texts)
        blobs = self._cache.get(
            self.name, texts, lambda new: (r.tobytes() for r in self._embedder.embed(new))
        )
        return np.stack([np.frombuffer(blob, dtype=np.float32) for blob in blobs])

    def embed_query(self, text: str) -> Vectors:
        return self._embedder.embed_query(text)

    def embed_words(self, words: Sequence[str], *, is_query: bool = False) -> tuple[Vectors, Vectors]:
        if is_query:
            return self._embedder.embed_words(words, is_query=True)

        def make(_: list[str]) -> list[bytes]:
            whole, each = self._embedder.embed_words(words)
            # A byte to a dimension, or the file would take gigabytes. No value rounds to zero, because
            # the engine keeps a word's signs.
            scaled = np.abs(each) * 127 / np.abs(each).max(axis=1, keepdims=True, initial=1e-12)
            codes = (np.sign(each) * np.maximum(np.rint(scaled), 1)).astype(np.int8)
            return [len(whole).to_bytes(4) + whole.tobytes() + codes.tobytes()]

        [blob] = self._cache.get(f"{self.name} words", [json.dumps(list(words))], make)
        width = int.from_bytes(blob[:4])
        codes = np.frombuffer(blob, np.int8, offset=4 + 4 * width).reshape(-1, width)
        return np.frombuffer(blob, np.float32, width, offset=4), unit_rows(codes.astype(np.float32))


def cached_parse(cache: Cache, texts: Sequence[str]) -> list["Doc"]:
    from spacy.tokens import DocBin

    pipeline = load_pipeline()
    model = " ".join([pipeline.meta["name"], pipeline.meta["version"], *pipeline.pipe_names])
    blobs = cache.get(model, texts, lambda new: (DocBin(docs=[doc]).to_bytes() for doc in pipeline.pipe(new)))
    return [doc for blob in blobs for doc in DocBin().from_bytes(blob).get_docs(pipeline.vocab)]
