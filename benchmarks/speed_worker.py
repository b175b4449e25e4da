"""One engine under test, in a process of its own. It reads a call on each line, times it and answers.

mem0's own interpreter runs this file too, so only the standard library is imported at the top.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

Message = dict[str, str]
K = 10
_remembering = lru_cache(maxsize=20_000)


class Whilom:
    """With the defaults that a server has."""

    def __init__(self, folder: str) -> None:
        from .. import Memory

        self._open = partial(Memory, folder, save_graphs=False)
        self._memory = self._open()

    def add(self, messages: list[Message], user_id: str) -> None:
        self._memory.add(messages, user_id=user_id)

    def search(self, query: str, user_id: str, now: str) -> int:
        return len(self._memory.search(query, user_id=user_id, k=K, now=now))

    def import_file(self, path: str, user_id: str) -> int:
        return self._memory.import_history(path, user_id=user_id).added

    def count_facts(self, user_id: str) -> int:
        return len(self._memory.history(user_id=user_id))

    def cache_models(self) -> None:
        """For building a history out of repeated text. No call is timed after this."""
        from ..extract import RuleExtractor
        from ..extract.spacy_model import load_pipeline
        from ..retrieval.embedder import OnnxEmbedder

        model, parse = OnnxEmbedder(), _remembering(load_pipeline())
        embed_words = _remembering(model.embed_words)
        embedder: Any = SimpleNamespace(
            name=model.name,
            embed=model.embed,
            embed_query=model.embed_query,
            embed_words=lambda words, **options: embed_words(tuple(words), **options),
        )
        self._memory.close()
        self._memory = self._open(embedder=embedder, extractor=RuleExtractor(partial(map, parse)))

    def close(self) -> None:
        self._memory.close()


class Floor:
    """The two models alone, as whilom loads them."""

    def __init__(self) -> None:
        from ..extract.spacy_model import load_pipeline
        from ..retrieval.embedder import OnnxEmbedder

        self._pipeline, self._embedder = load_pipeline(), OnnxEmbedder()

    def add(self, messages: list[Message], user_id: str) -> None:
        texts = [message["content"] for message in messages]
        list(self._pipeline.pipe(texts))
        self._embedder.embed(texts)

    def search(self, query: str, user_id: str, now: str) -> None:
        self._embedder.embed_query(query)

    def close(self) -> None:
        """It stores nothing."""


class Mem0:
    """With its default stores, Qdrant's local mode and SQLite, and no extraction."""

    def __init__(self, folder: str, model: str, unused_url: str) -> None:
        os.environ.update(
            MEM0_TELEMETRY="False", MEM0_DIR=folder, HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1"
        )
        os.environ.pop("OPENROUTER_API_KEY", None)  # it would take the place of the dummy key and URL
        vectors = {"path": str(Path(folder, "qdrant")), "on_disk": True, "embedding_model_dims": 384}
        self._memory = import_module("mem0").Memory.from_config(
            {
                "llm": {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": unused_url}},
                "embedder": {"provider": "huggingface", "config": {"model": model}},
                "vector_store": {"provider": "qdrant", "config": vectors},
                "history_db_path": str(Path(folder, "history.db")),
            }
        )

    def describe(self) -> str:
        extras = [name for name in ("spacy", "fastembed") if find_spec(name)]
        having = f"with {' and '.join(extras)}" if extras else "without spaCy or fastembed"
        return f"mem0ai {version('mem0ai')} {having}"

    def add(self, messages: list[Message], user_id: str) -> None:
        plain = [{key: m[key] for key in ("role", "name", "content") if key in m} for m in messages]
        self._memory.add(plain, user_id=user_id, infer=False)

    def search(self, query: str, user_id: str, now: str) -> int:
        return len(self._memory.search(query, filters={"user_id": user_id}, top_k=K)["results"])

    def cache_models(self) -> None:
        self._memory.embedding_model.embed = _remembering(self._memory.embedding_model.embed)

    def close(self) -> None:
        self._memory.vector_store.client.close()


ENGINES: dict[str, Callable[..., Any]] = {"whilom": Whilom, "floor": Floor, "mem0": Mem0}


def serve(name: str, settings: Sequence[str]) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints must not be taken for an answer
    engine = ENGINES[name](*settings)
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        wall, cpu = time.perf_counter(), time.process_time()
        value = getattr(engine, method)(*arguments)
        print(
            json.dumps([time.perf_counter() - wall, time.process_time() - cpu, value]),
            file=answers,
            flush=True,
        )
    engine.close()


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2:])
