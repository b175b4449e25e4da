"""Unit vectors: one byte a dimension in the journal, and a FAISS index over them in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int8]

_BLOCK = 256
"""So many unpacked rows stay in the processor's cache."""
_STRIP = 16
"""BLAS multiplies so few rows on the calling thread. See `_one_thread`."""


def quantise(vectors: NDArray[np.float32]) -> Codes:
    """Scale each row to fill a signed byte. Only its direction is kept, to a cosine of about 0.9999."""
    peaks = np.abs(vectors).max(axis=-1, keepdims=True, initial=1e-12)
    return np.asarray(np.rint(vectors * (127 / peaks)), dtype=np.int8)


def restore(codes: Codes) -> NDArray[np.float32]:
    """The unit vectors that `quantise` was given."""
    vectors = codes.astype(np.float32)
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


def signs(vectors: NDArray[np.float32]) -> NDArray[np.uint8]:
    """One bit a dimension. It is enough for a word, since many words vote on each match."""
    return np.packbits(vectors > 0, axis=-1)


def likeness(vectors: NDArray[np.float32], bits: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The cosine of each of some vectors, by row, with each of some `signs`, by column.

    A vector has a cosine of about 0.8 with its own signs.
    """
    dimensions = vectors.shape[1]
    strips = np.zeros((-(-len(bits) // _STRIP), _STRIP, bits.shape[1]), np.uint8)
    strips.reshape(len(strips) * _STRIP, bits.shape[1])[: len(bits)] = bits
    products = np.empty((len(strips), _STRIP, len(vectors)), np.float32)
    columns, step = np.ascontiguousarray(vectors.T), _BLOCK // _STRIP
    for first in range(0, len(strips), step):
        ones = np.unpackbits(strips[first : first + step], axis=-1, count=dimensions)
        np.matmul(ones.astype(np.float32), columns, out=products[first : first + step])
    sums = products.reshape(len(strips) * _STRIP, len(vectors))[: len(bits)]
    return np.ascontiguousarray((2 * sums - vectors.sum(axis=1)).T / dimensions**0.5, np.float32)


@contextmanager
def _one_thread() -> Iterator[None]:
    """On a busy machine, waiting for a pool of threads takes several times as long as a whole search.

    OpenMP keeps this setting for each thread, so the application's own use of FAISS is left alone.
    """
    import faiss

    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)


class VectorIndex:
    """Exact cosine search by FAISS. Rows are numbered from 0 as they are added.

    Vectors are held in half precision, which needs no training and halves the memory that a scan reads.
    """

    def __init__(self) -> None:
        self._index: Any = None

    def __len__(self) -> int:
        return 0 if self._index is None else int(self._index.ntotal)

    def add(self, vectors: NDArray[np.float32]) -> range:
        """Append unit rows, and return their numbers."""
        first = len(self)
        if len(vectors):
            if self._index is None:
                import faiss

                self._index = faiss.IndexScalarQuantizer(
                    vectors.shape[1], faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
                )
            with _one_thread():
                self._index.add(np.ascontiguousarray(vectors, dtype=np.float32))
        return range(first, len(self))

    def search(
        self, query: NDArray[np.float32], k: int, among: NDArray[np.bool_] | None = None
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The `k` nearest rows, best first, and their cosines. `among` has a flag for each row."""
        allowed = len(self) if among is None else int(np.count_nonzero(among))
        k = min(k, allowed)
        if k <= 0:
            return np.empty(0, np.int64), np.empty(0, np.float32)
        params = None
        if among is not None and allowed < len(self):
            import faiss

            bitmap = np.packbits(among, bitorder="little")
            params = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bitmap))
        with _one_thread():
            cosines, rows = self._index.search(np.asarray(query[None], np.float32), k, params=params)
        return rows[0], cosines[0]

    def vectors(self, rows: NDArray[np.integer[Any]]) -> NDArray[np.float32]:
        """The vectors of some rows."""
        if not len(rows):
            return np.empty((0, 0 if self._index is None else self._index.d), np.float32)
        with _one_thread():
            return np.asarray(self._index.reconstruct_batch(np.asarray(rows, dtype=np.int64)))

    def cosines(self, query: NDArray[np.float32], rows: NDArray[np.integer[Any]]) -> NDArray[np.float32]:
        """The cosine of each of some rows, such as those that another signal found."""
        return np.asarray(np.vecdot(self.vectors(rows), query)) if len(rows) else np.empty(0, np.float32)
