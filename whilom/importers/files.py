"""The files behind a path: the file itself, or those in a folder or a zip archive."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ..kg.errors import InputError

MAX_UNPACKED_BYTES = 16 * 2**30
MAX_PACKING_RATIO = 200
"""Chats pack to about a tenth. The ratio is only held against archives that unpack to `_SMALL` or more."""
_SMALL = 64 * 2**20
_TEXT_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".md", ".log"}
_READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError)


@dataclass(frozen=True, slots=True)
class File:
    """A file that can be read any number of times."""

    name: str
    """For people: an archive's member is shown under the archive's path."""
    opener: Callable[[], IO[bytes]]
    neighbours: dict[PurePosixPath, "File"] = field(default_factory=dict, compare=False, repr=False)
    """Every file found with it, by `path`."""
    encoding: str | None = None

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name.replace("\\", "/"))

    @property
    def may_be_text(self) -> bool:
        return self.path.suffix.lower() in _TEXT_SUFFIXES

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except _READ_ERRORS as error:
            raise InputError(f"The file cannot be read ({error}). Export or copy it again.") from error


@contextmanager
def files_at(path: Path, encoding: str | None) -> Iterator[list[File]]:
    """The files in order of name. Archives stay open meanwhile, and nothing is unpacked to disk."""
    found: dict[PurePosixPath, File] = {}
    with ExitStack() as archives:
        try:
            for entry in _walk(path):
                for name, opener in _members(entry, archives, named=entry == path):
                    file = File(name, opener, found, encoding)
                    found[file.path] = file
        except (OSError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(
                f"{path} cannot be read ({error}). Check the path and its permissions."
            ) from None
        yield list(found.values())


def _walk(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
        return
    if not path.is_dir():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}. Give the path of a file, a zip archive or a folder.")
    for folder, folders, names in os.walk(path, onerror=_raise):
        folders[:] = sorted(name for name in folders if not _is_clutter(name))
        entries = (Path(folder, name) for name in sorted(names) if not _is_clutter(name))
        yield from filter(Path.is_file, entries)


def _raise(error: OSError) -> None:
    raise error


def _is_clutter(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name not in (".", ".."))


def _members(path: Path, archives: ExitStack, named: bool) -> Iterator[tuple[str, Callable[[], IO[bytes]]]]:
    if path.suffix.lower() != ".zip" and not (named and _starts_as_zip(path)):
        yield str(path), lambda: path.open("rb")
        return
    try:
        archive = archives.enter_context(zipfile.ZipFile(path))
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not a sound zip archive ({error}). Download it again.") from None
    members = [
        member
        for member in archive.infolist()
        if not member.filename.endswith("/") and not any(map(_is_clutter, member.filename.split("/")))
    ]
    _check(path, [member for member in members if Path(member.filename).suffix.lower() in _TEXT_SUFFIXES])
    for member in sorted(members, key=lambda member: member.filename):
        yield f"{path}/{member.filename}", partial(archive.open, member)


def _starts_as_zip(path: Path) -> bool:
    with path.open("rb") as stream:
        return path.suffix.lower() != ".xlsx" and stream.read(4) == b"PK\x03\x04"


def _check(path: Path, members: list[zipfile.ZipInfo]) -> None:
    # zipfile never returns more than a member's stated size, so the stated sizes can be trusted.
    unpacked = sum(member.file_size for member in members)
    limit = min(MAX_UNPACKED_BYTES, max(_SMALL, MAX_PACKING_RATIO * path.stat().st_size))
    if unpacked > limit:
        raise InputError(
            f"{path} unpacks to {unpacked:,} bytes of text, and the limit for an archive of its size is "
            f"{limit:,}. If you trust it, unpack it and import the folder."
        )
    for member in members:
        # zipfile inflates bzip2 and LZMA without a bound on memory.
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                f"{path}/{member.filename} is encrypted or packed in an unusual way. "
                "Unpack the archive and import the folder."
            )
