"""The engine's side of a benchmark, which no label reaches: add a history, then query each system."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TypedDict

from .. import Memory
from ..extract import RuleExtractor
from ..kg.model import digest
from ..retrieval.embedder import OnnxEmbedder
from .cache import Cache, CachedEmbedder, cached_parse
from .cases import History, Query

DEPTH = 50
"""How many turns are retrieved. Sessions are ranked from these."""
_USER = "user"


class Retrieved(TypedDict):
    turns: list[str]
    context: str | None


@dataclass(frozen=True, slots=True)
class Trial:
    cache_file: Path
    folder: Path
    """Holds a store and a file of results for each history."""
    systems: Mapping[str, frozenset[str]]
    """The signals that each system does without."""
    budget: int | None
    """Of the context, or None for no context."""

    def run(self, history: History, queries: Sequence[Query]) -> list[dict[str, Retrieved]]:
        """What each system retrieves for each query. What an earlier run finished is read back."""
        name = digest(history)
        saved = self.folder / f"{name}.json"
        results = _load(saved)
        missing = [
            (system, q) for system in self.systems for q in queries if self._key(system, q) not in results
        ]
        if missing:
            self.folder.mkdir(parents=True, exist_ok=True)  # on a Ray cluster, each machine has its own
            with self._open(self.folder / name) as memory:
                # Messages have ids, so those that an interrupted run added are not added twice.
                for number, session in enumerate(history):
                    if session.messages:
                        memory.add(
                            list(session.messages), user_id=_USER, session_id=f"s{number}", at=session.at
                        )
                variants = {system: memory._without(signals) for system, signals in self.systems.items()}
                for system, query in missing:
                    results[self._key(system, query)] = self._retrieve(variants[system], query)
            unfinished = saved.with_suffix(f".{os.getpid()}.part")
            unfinished.write_text(json.dumps(results), encoding="ascii")
            unfinished.replace(saved)
        return [{system: results[self._key(system, query)] for system in self.systems} for query in queries]

    def _key(self, system: str, query: Query) -> str:
        return digest(sorted(self.systems[system]), query, self.budget)

    def _open(self, folder: Path) -> Memory:
        kept = Cache(self.cache_file)
        embedder, extractor = (
            CachedEmbedder(_embedder(), kept),
            RuleExtractor(parse=partial(cached_parse, kept)),
        )
        return Memory(folder, embedder=embedder, extractor=extractor, save_graphs=False)

    def _retrieve(self, memory: Memory, query: Query) -> Retrieved:
        hits = memory.search(query.text, user_id=_USER, k=DEPTH, now=query.now, kinds=["message"])
        context = None
        if self.budget is not None:
            context = memory.context(query.text, user_id=_USER, budget=self.budget, now=query.now).text
        return {"turns": [hit.id for hit in hits], "context": context}


@cache
def _embedder() -> OnnxEmbedder:
    return OnnxEmbedder()


def _load(saved: Path) -> dict[str, Retrieved]:
    try:
        return dict(json.loads(saved.read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}
