"""Puts an engine together from the arguments of `Memory`. No model is loaded until it is used."""

import reprlib
from collections.abc import Callable
from datetime import tzinfo
from pathlib import Path

from ..extract.protocol import Extractor
from ..extract.rules import RuleExtractor
from ..kg.errors import InputError
from ..kg.ontology import Ontology
from ..retrieval.embedder import Embedder, OnnxEmbedder
from ..retrieval.retriever import Retriever
from .engine import Engine
from .spaces import Location, Spaces


def open_engine(
    location: Location | None,
    zone: tzinfo,
    ontology: Ontology | Location | None,
    extractor: Extractor | None,
    embedder: Embedder | None,
    count_tokens: Callable[[str], int] | None,
    max_spaces: int,
) -> Engine:
    extractor, embedder = extractor or RuleExtractor(), embedder or OnnxEmbedder()
    _require(extractor, "extractor", ("name", "extract"), "whilom.extract.LLMExtractor(...)")
    _require(embedder, "embedder", ("name", "embed", "embed_query"), "whilom.OnnxEmbedder(...)")
    if ontology is not None and not isinstance(ontology, Ontology):
        ontology = Ontology.load(Path(ontology))
    return Engine(
        Spaces(location, max_spaces), zone, ontology, extractor, embedder, Retriever(embedder), count_tokens
    )


def _require(part: object, argument: str, members: tuple[str, ...], example: str) -> None:
    missing = [member for member in members if not hasattr(part, member)]
    if missing:
        raise InputError(
            f"{argument}={reprlib.repr(part)} has no {missing[0]!r}. Give one such as {example}."
        )
