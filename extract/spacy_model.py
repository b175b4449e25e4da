"""Find spaCy's small English model, fetching it on first use."""

import asyncio
import importlib.util
import os
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from platformdirs import user_cache_path

from ..kg.errors import ModelError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.pipeline import Lemmatizer

MODEL = "en_core_web_sm"
VERSION = "3.8.0"
FOLDER_VARIABLE = "WHILOM_SPACY_MODEL"

# The model is not on PyPI, and its Hugging Face copy is for an older spaCy.
_PACKAGE = f"spacy-model-{MODEL}=={VERSION}"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
# The grammar needs tags and lemmas alone. The parser would add half to the time and entities more,
# and both go astray in lower-case chat.
_UNUSED = ["parser", "ner", "senter"]

_lock = threading.Lock()
_loaded: dict[str, "Language"] = {}


def load_pipeline() -> "Language":
    """The tagger and the lemmatizer, loaded once in a process."""
    named = os.environ.get(FOLDER_VARIABLE, "")
    with _lock:
        if named not in _loaded:
            _loaded[named] = _load(_locate(named))
        return _loaded[named]


@cache
def english_words(part_of_speech: str) -> frozenset[str]:
    """The base form of every "noun", "adj" or "verb" that the lemmatizer knows."""
    lemmatizer = cast("Lemmatizer", load_pipeline().get_pipe("lemmatizer"))
    return frozenset(lemmatizer.lookups.get_table("lemma_index")[part_of_speech])


def _locate(named: str) -> str | Path:
    if named:
        folder = _model_under(Path(named).expanduser())
        if folder is None:
            raise ModelError(
                f"{FOLDER_VARIABLE} is {named!r}, which holds no spaCy model. "
                f"Set it to the folder of {MODEL} that has config.cfg, or unset it."
            )
        return folder
    if importlib.util.find_spec(MODEL):
        return MODEL
    folder = user_cache_path("whilom") / f"{MODEL}-{VERSION}"
    if not folder.is_dir():
        _fetch(folder)
    return folder


def _model_under(folder: Path) -> Path | None:
    """A model's own folder, given that or the Python package around it."""
    found = [*folder.glob("config.cfg"), *sorted(folder.glob("*/config.cfg"))]
    return found[0].parent if found else None


def _load(source: str | Path) -> "Language":
    import spacy

    try:
        return spacy.load(source, exclude=_UNUSED)
    except Exception as error:  # a damaged file fails in whichever library reads it
        raise ModelError(
            f"Cannot load the spaCy model {str(source)!r}: {error}. Remove it to have it fetched again, "
            f"or set {FOLDER_VARIABLE} to a good copy."
        ) from error


def _fetch(folder: Path) -> None:
    """Unpack beside `folder`, then rename, so that no process ever sees half a model."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    progress = Progress(
        TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn(), console=Console(file=sys.stderr)
    )
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix="fetching-") as scratch, progress:
            task = progress.add_task(f"Fetching {MODEL} (12 MB, once)", total=None)
            # On a thread of its own, since the caller's thread may be running an event loop.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(lambda: asyncio.run(_download(Path(scratch)))).result()
            model = next(Path(scratch, "package").rglob("config.cfg")).parent
            try:
                model.rename(folder)
            except OSError:
                if not folder.is_dir():  # otherwise another process was quicker
                    raise
            progress.update(task, total=1, completed=1)
    except Exception as error:  # rattler's errors share no base
        raise ModelError(
            f"Cannot fetch spaCy's {MODEL} from conda-forge into {str(folder)!r}: {error}. Check the "
            f"connection, or install {MODEL} {VERSION}, or set {FOLDER_VARIABLE} to a folder that holds it."
        ) from error


async def _download(scratch: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    client = Client.default_client()
    found = await Gateway(cache_dir=scratch / "index", client=client).query(
        ["conda-forge"], ["noarch"], [_PACKAGE], recursive=False
    )
    digest = bytes.fromhex(_SHA256)
    urls = [record.url for records in found for record in records if record.sha256 == digest]
    if not urls:
        raise LookupError(f"it has no {_PACKAGE} with the expected checksum")
    received, _ = await download_and_extract(client, urls[0], scratch / "package", digest)
    if received != digest:
        raise ValueError("the download does not have the expected checksum")
