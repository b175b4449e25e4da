"""The document layer: files become chunks that cite their place, searched apart from memory."""

from .reading import files_in, read_file, read_text
from .search import DocumentSearch, encode_document

__all__ = ["DocumentSearch", "encode_document", "files_in", "read_file", "read_text"]
