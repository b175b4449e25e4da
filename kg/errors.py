"""Every error that whilom raises on purpose. Each message names the value and the remedy."""

import importlib
from types import ModuleType


class WhilomError(Exception):
    """The base of all of whilom's errors."""


class InputError(WhilomError, ValueError):
    """An argument or a file was refused, and nothing was stored from it."""


class ConflictError(InputError):
    """A message's id is already in use for other content."""


class NotFoundError(WhilomError, LookupError):
    """No fact, message, entity, document, checkpoint or branch has that id or name."""


class StoreError(WhilomError):
    """The store cannot be opened, read or written."""


class ModelError(WhilomError):
    """A model cannot be fetched or loaded, or an endpoint failed."""


class QueryError(WhilomError):
    """A Cypher query was refused, failed or ran over a limit."""


class MissingExtraError(WhilomError, ImportError):
    """A feature needs an optional dependency that is not installed."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {module}, which comes with whilom's {extra!r} extra. "
            f'In your clone of whilom, run: pip install ".[{extra}]"'
        ) from error
