"""The graph files in a space's folder. Each is a cache, with a stamp that tells whether it is still good."""

import json
import zlib
from collections.abc import Callable
from pathlib import Path

from .. import __version__
from .files import drafting, make_folder, reporting


class SavedGraphs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, branch_id: str) -> Path:
        return self._folder / (f"graph-{branch_id}.kuzu" if branch_id else "graph.kuzu")

    def is_fresh(self, branch_id: str, position: int) -> bool:
        path = self.path(branch_id)
        try:
            return not _wal_of(path).exists() and _stamp_of(path).read_text() == _stamp(path, position)
        except (OSError, ValueError):
            return False

    def save(self, branch_id: str, position: int, write: Callable[[Path], None]) -> None:
        """Call it under the journal's write lock, caught up, or it could bring back erased text."""
        path = self.path(branch_id)
        with reporting(f"save the graph file {path}"):
            make_folder(self._folder)
            for leftover in self._folder.glob("graph*.draft*"):
                leftover.unlink(missing_ok=True)
            with drafting(path) as draft:
                write(draft)
                _wal_of(path).unlink(missing_ok=True)  # left by a program that opened the old file to write
            with drafting(_stamp_of(path)) as draft:
                draft.write_text(_stamp(path, position))

    def discard(self, before: int | None = None) -> None:
        """Delete every graph file, or those saved before a journal position."""
        with reporting(f"delete the graph files in {self._folder}"):
            for path in self._folder.glob("graph*" if before is None else "graph*.kuzu"):
                if before is None or _saved_at(path) < before:
                    path.unlink(missing_ok=True)


def _saved_at(path: Path) -> float:
    try:
        return float(json.loads(_stamp_of(path).read_text())["position"])
    except (OSError, ValueError, KeyError, TypeError):
        return float("inf")  # another process is saving it just now


def _stamp(path: Path, position: int) -> str:
    # The version is part of it because a later release may fold the same claims better.
    return json.dumps({"position": position, "whilom": __version__, "crc32": zlib.crc32(path.read_bytes())})


def _stamp_of(path: Path) -> Path:
    return path.with_suffix(".json")


def _wal_of(path: Path) -> Path:
    return path.with_name(path.name + ".wal")
