"""Files that are private to their owner, and that appear whole or not at all."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import StoreError

DRAFT = ".draft"


@contextmanager
def reporting(action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Cannot {action}: {error}. Check the path, its permissions and the free space."
        ) from error


def expanded(path: str | os.PathLike[str]) -> Path:
    """With "~" as the home folder. `Path.expanduser` raises on a file that is just called "~$draft"."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    with reporting("make a temporary folder"):
        return tempfile.TemporaryDirectory(prefix="whilom-")


def make_folder(path: Path) -> None:
    if not path.is_dir():
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        sync(path.parent)


@contextmanager
def drafting(path: Path, *, replace: bool = True) -> Iterator[Path]:
    """Yield a path to write to, then move it into place. Without `replace`, an existing file wins."""
    draft = path.with_name(f"{path.name}.{secrets.token_hex(4)}{DRAFT}")
    try:
        yield draft
        draft.chmod(0o600)
        sync(draft)
        if replace:
            draft.replace(path)
        else:
            _claim(draft, path)
        sync(path.parent)
    finally:
        for leftover in (
            draft,
            *(draft.with_name(draft.name + suffix) for suffix in (".wal", ".shadow", ".tmp")),
        ):
            leftover.unlink(missing_ok=True)


def _claim(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except FileExistsError:
        pass
    except OSError:  # a file system with no hard links
        if not path.exists():
            draft.replace(path)


def sync(path: Path) -> None:
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
