"""Adding documents to a space."""

import os
from collections.abc import Callable
from pathlib import Path

from ..kg.errors import InputError
from ..kg.files import expanded
from ..kg.model import Document
from ..kg.results import AddedDocuments
from ..retrieval.documents import encode_document, files_in, read_file, read_text
from .engine import Engine, Whose


def read_documents(
    path: str | os.PathLike[str] | None, text: str | None, title: str | None, document_id: str | None
) -> list[Document]:
    """A folder is read whole first, so that one bad file stores nothing."""
    if path is None and text is not None:
        return [read_text(text, title=title, document_id=document_id)]
    if path is None or text is not None:
        raise InputError("add_document() takes either a path or text=, and exactly one of them.")
    if not os.path.isdir(expanded(path)):  # noqa: PTH112  Path.is_dir raises on a very long name
        return [read_file(Path(path), title=title, document_id=document_id)]
    if title is not None or document_id is not None:
        raise InputError(
            f"{str(path)!r} is a folder, whose files have their own titles and ids. Leave those out."
        )
    return [read_file(file) for file in files_in(path)]


def add_documents(
    engine: Engine, whose: Whose, documents: list[Document], progress: Callable[[int, int], None] | None
) -> AddedDocuments:
    unchanged = []
    for done, document in enumerate(documents, 1):
        with engine.reading(whose) as (space, branch):
            engine.require_embedder(space)
            old = branch.lasting.documents.get(document.id)
            previous = (old, branch.lasting.document_vectors[old.id]) if old else None
        if old == document:
            unchanged.append(document.id)
        else:
            vectors = encode_document(document, engine.embedder, previous)
            with engine.writing(whose) as (space, _):
                engine.require_embedder(space)
                space.append([(document, vectors)], engine.branch_id(whose))
        if progress:
            progress(done, len(documents))
    return AddedDocuments(document_ids=[document.id for document in documents], unchanged=unchanged)
