"""A numpy array that grows at its end, so that an index never copies itself on a write."""

from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T", bound=np.generic)


class Growing(Generic[T]):
    """Appends in amortised constant time. `values` is a writable view, good until the next append."""

    __slots__ = ("_buffer", "_size")

    def __init__(self, dtype: type[T], width: int | None = None) -> None:
        self._buffer: NDArray[T] = np.empty((4,) if width is None else (4, width), dtype=dtype)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    @property
    def values(self) -> NDArray[T]:
        return self._buffer[: self._size]

    def append(self, value: Any) -> None:
        self._reserve(1)
        self._buffer[self._size] = value
        self._size += 1

    def extend(self, values: ArrayLike) -> None:
        rows = np.asarray(values)
        self._reserve(len(rows))
        self._buffer[self._size : self._size + len(rows)] = rows
        self._size += len(rows)

    def _reserve(self, more: int) -> None:
        if self._size + more > len(self._buffer):
            larger = np.empty(((self._size + more) * 3 // 2, *self._buffer.shape[1:]), self._buffer.dtype)
            larger[: self._size] = self.values
            self._buffer = larger
