"""Document search on a data set in the layout of BEIR (Thakur et al., 2021)."""

import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from .. import Memory
from ..kg.errors import InputError
from .measures import ranking_measures
from .report import ALL, Figure, Tally

DEPTH = 50
"""How many passages are retrieved. A document ranks where its best passage does."""


def run_beir(folder: Path, split: str, progress: Callable[[int, int], None]) -> dict[str, Figure]:
    """Relevance is binary: any grade above 0 counts the same."""
    corpus, queries = _read(folder, split)
    tally, total = Tally(), len(corpus) + len(queries)
    with Memory(None) as memory:
        for done, (name, title, text) in enumerate(corpus, 1):
            if text.strip() or title.strip():
                memory.add_document(text=text.strip() or title, title=title, document_id=name)
            progress(done, total)
        for done, (query, relevant) in enumerate(queries, len(corpus) + 1):
            hits = memory.search(query, k=DEPTH, kinds=["document"])
            ranked = list(dict.fromkeys(hit.document_id or "" for hit in hits))
            tally.add("whilom", split, ranking_measures(ranked, relevant, 10))
            progress(done, total)
    return tally.results()["whilom"][ALL]


def _read(folder: Path, split: str) -> tuple[list[tuple[str, str, str]], list[tuple[str, set[str]]]]:
    def lines(name: str) -> list[bytes]:
        return [line for line in (folder / name).read_bytes().splitlines() if line.strip()]

    try:
        relevant = defaultdict(set)
        for line in lines(f"qrels/{split}.tsv")[1:]:
            query, document, grade = line.decode().split("\t")
            if int(grade) > 0:
                relevant[query].add(document)
        texts = {str(row["_id"]): row["text"] for row in map(json.loads, lines("queries.jsonl"))}
        queries = [(texts[query], documents) for query, documents in relevant.items()]
        rows = map(json.loads, lines("corpus.jsonl"))
        corpus = [(str(row["_id"]), str(row.get("title") or ""), str(row["text"])) for row in rows]
        if not queries:
            raise ValueError("no query has a relevant document")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"Cannot read {str(folder)!r} as a BEIR data set ({type(error).__name__}: {error}). "
            f"It needs corpus.jsonl, queries.jsonl and qrels/{split}.tsv."
        ) from error
    return corpus, queries
