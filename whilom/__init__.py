"""Temporal knowledge-graph memory for AI agents.

Names load on first use, so that `whilom --help` and a bare import cost next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .async_memory import AsyncMemory
    from .importers import ImportReport
    from .kg.errors import (
        ConflictError,
        InputError,
        MissingExtraError,
        ModelError,
        NotFoundError,
        QueryError,
        StoreError,
        WhilomError,
    )
    from .kg.ontology import Ontology, Predicate
    from .kg.results import (
        AddedDocuments,
        AddResult,
        AuditEntry,
        Change,
        Checkpoint,
        CheckReport,
        Context,
        Edited,
        Entity,
        Erased,
        Events,
        Evidence,
        Explanation,
        Fact,
        Hit,
        Profile,
        Reextracted,
        Stats,
        StoredDocument,
        StoredMessage,
        Topic,
    )
    from .memory import Memory
    from .retrieval.embedder import Embedder, OnnxEmbedder, OpenAIEmbedder

__all__ = [
    "AddResult",
    "AddedDocuments",
    "AsyncMemory",
    "AuditEntry",
    "Change",
    "CheckReport",
    "Checkpoint",
    "ConflictError",
    "Context",
    "Edited",
    "Embedder",
    "Entity",
    "Erased",
    "Events",
    "Evidence",
    "Explanation",
    "Fact",
    "Hit",
    "ImportReport",
    "InputError",
    "Memory",
    "MissingExtraError",
    "ModelError",
    "NotFoundError",
    "OnnxEmbedder",
    "Ontology",
    "OpenAIEmbedder",
    "Predicate",
    "Profile",
    "QueryError",
    "Reextracted",
    "Stats",
    "StoreError",
    "StoredDocument",
    "StoredMessage",
    "Topic",
    "WhilomError",
]

_HOMES = (".kg.errors", ".kg.results", ".kg.ontology", ".retrieval.embedder", ".memory", ".async_memory")


def __getattr__(name: str) -> object:
    if name in __all__:
        for home in _HOMES:
            if value := getattr(import_module(home, __name__), name, None):
                return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
