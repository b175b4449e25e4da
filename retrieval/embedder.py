"""Text to vectors: the `Embedder` protocol, the local ONNX model that is the default, and endpoints."""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ..extract.endpoint import Endpoint
from ..kg.errors import InputError, ModelError

Vectors = NDArray[np.float32]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_FILE = "onnx/model_quantized.onnx"
FOLDER_VARIABLE = "WHILOM_EMBEDDER_MODEL"
_DEFAULT_MAX_TOKENS = 256
_LONGEST_WORD = 48
_AS_TEXT = {"encode_special_tokens": True, "padding": None, "truncation": None}
_CHARACTERS_PER_TOKEN = 16
"""More than any real text averages, so cutting there spares the tokenizer and loses nothing."""


@runtime_checkable
class Embedder(Protocol):
    """Turns text into unit vectors. Called from several threads at once."""

    @property
    def name(self) -> str:
        """What a store records. Embedders with one name make the same vectors. Loads nothing."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One float32 unit row for each stored text, whatever else is in the batch."""

    def embed_query(self, text: str) -> Vectors:
        """The float32 unit vector of a query."""


@runtime_checkable
class WordEmbedder(Embedder, Protocol):
    """An embedder that also gives each word's meaning in its sentence, which ranks messages better."""

    def embed_words(self, words: Sequence[str], *, is_query: bool = False) -> tuple[Vectors, Vectors]:
        """The unit vector of the text `"".join(words)`, and a unit row for each word that was read."""


def unit_rows(vectors: NDArray[Any]) -> Vectors:
    """Scale each row to length one. A row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


@dataclass(frozen=True, slots=True)
class _Loaded:
    tokenizer: Any
    truncation: Any
    session: Any
    inputs: frozenset[str]


class OnnxEmbedder:
    """A sentence model run on the CPU by ONNX Runtime. It is loaded, and fetched, on first use.

    `model` is a name on the Hugging Face hub, or a folder, that holds `tokenizer.json` and `file`.
    The model's card says which `pooling` it was trained with, and whether it wants prefixes such as
    "query: " and "passage: ". Text beyond `max_tokens` is ignored.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = DEFAULT_MODEL,
        *,
        file: str = DEFAULT_FILE,
        threads: int = 1,
        max_tokens: int = _DEFAULT_MAX_TOKENS,
        pooling: Literal["mean", "cls"] = "mean",
        query_prefix: str = "",
        text_prefix: str = "",
    ) -> None:
        if pooling not in ("mean", "cls"):
            raise InputError(f"pooling={pooling!r} is unknown. Use 'mean' or 'cls'.")
        _check_count("threads", threads)
        _check_count("max_tokens", max_tokens, least=8)
        self._model, self._file, self._threads, self._max_tokens = os.fspath(model), file, threads, max_tokens
        self._pooling, self._query_prefix, self._text_prefix = pooling, query_prefix, text_prefix
        self._folder = _folder_for(model)
        self._loaded: _Loaded | None = None
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        """The model and each setting that changes stored vectors. A folder counts by its own name alone,
        so that a store still opens after the folder has moved."""
        is_named = self._folder is None or self._model == DEFAULT_MODEL
        model = self._model if is_named else Path(self._model).expanduser().resolve().name
        settings = (
            ("file", self._file, DEFAULT_FILE),
            ("max_tokens", self._max_tokens, _DEFAULT_MAX_TOKENS),
            ("pooling", self._pooling, "mean"),
            ("text_prefix", self._text_prefix, ""),
        )
        return " ".join([model, *(f"{key}={value!r}" for key, value, usual in settings if value != usual)])

    def __repr__(self) -> str:
        return f"<OnnxEmbedder {self.name}>"

    def embed(self, texts: Sequence[str]) -> Vectors:
        _check_texts(texts)
        if not texts:
            return np.empty((0, len(self._vector(""))), dtype=np.float32)
        # One text to a run: int8 models scale their activations by the whole batch, so a batch would
        # make each vector depend on its neighbours.
        vectors = {text: self._vector(self._text_prefix + text) for text in dict.fromkeys(texts)}
        return np.stack([vectors[text] for text in texts])

    def embed_query(self, text: str) -> Vectors:
        return self._vector(self._query_prefix + text)

    def embed_words(self, words: Sequence[str], *, is_query: bool = False) -> tuple[Vectors, Vectors]:
        loaded = self._loaded or self._load()
        prefix = self._query_prefix if is_query else self._text_prefix
        *ids, last = loaded.tokenizer.encode(prefix, **_AS_TEXT).ids or [0]
        starts = []
        for word in words:  # the tokenizer gives no offsets, so each word goes through it alone
            tokens = _word_tokens(loaded.tokenizer, word[:_LONGEST_WORD]) or (last,)
            if len(ids) + len(tokens) >= self._max_tokens:
                break
            starts.append(len(ids))
            ids.extend(tokens)
        states = self._states(loaded, [*ids, last])
        if states.ndim == 1 or not starts:
            return self._pool(states), np.empty((0, states.shape[-1]), np.float32)
        return self._pool(states), unit_rows(np.add.reduceat(states[:-1], starts))

    def _vector(self, text: str) -> Vectors:
        loaded = self._loaded or self._load()
        text = _cut(text, self._max_tokens * _CHARACTERS_PER_TOKEN)
        encoding = loaded.tokenizer.encode(
            text, encode_special_tokens=True, padding=None, truncation=loaded.truncation
        )
        return self._pool(self._states(loaded, encoding.ids))

    def _states(self, loaded: _Loaded, tokens: Sequence[int]) -> Vectors:
        ids = np.array([tokens], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        try:
            return np.asarray(loaded.session.run(None, {key: feed[key] for key in loaded.inputs})[0][0])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ModelError(
                f"The embedding model {self.name} failed: {error}. It must be a text encoder that takes "
                f"input_ids, and max_tokens={self._max_tokens} must be within its limit."
            ) from error

    def _pool(self, states: Vectors) -> Vectors:
        if states.ndim == 2:  # otherwise the export pools by itself
            states = states.mean(axis=0) if self._pooling == "mean" else states[0]
        return unit_rows(states)

    def _load(self) -> _Loaded:
        with self._lock:
            if self._loaded is None:
                self._loaded = self._open(self._path("tokenizer.json"), self._path(self._file))
            return self._loaded

    def _path(self, file: str) -> Path:
        if self._folder is None:
            return _fetch(self._model, file)
        for path in (self._folder / file, self._folder / Path(file).name):
            if path.is_file():
                return path
        named_by = f" (named by {FOLDER_VARIABLE})" if self._model == DEFAULT_MODEL else ""
        raise ModelError(
            f"The embedding model's folder {self._folder}{named_by} has no {file}. It needs tokenizer.json "
            f"and {self._file}; pass file= if the ONNX file has another name."
        )

    def _open(self, tokenizer_file: Path, model_file: Path) -> _Loaded:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.inter_op_num_threads = 1
        options.log_severity_level = 4  # failures are raised, so they need not be printed too
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        path = tokenizer_file
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(path)).compile()
            path = model_file
            session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # neither library has a base class for its errors
            raise ModelError(
                f"Cannot load {path}: {error}. The file is damaged or of another kind: replace it, or "
                "delete it if it is in the download cache."
            ) from error
        inputs = frozenset(node.name for node in session.get_inputs())
        return _Loaded(tokenizer, tokenizers.Truncation(self._max_tokens), session, inputs)


class OpenAIEmbedder:
    """A model behind an OpenAI-compatible `/embeddings` route. Every message and query is sent there.

    `dimensions` asks for shorter vectors, where the model offers them. Text beyond `max_characters` is
    ignored, because servers refuse an input that is too long.
    """

    def __init__(
        self,
        base_url: str,
        model: str,
        api_key: str | None = None,
        *,
        dimensions: int | None = None,
        batch_size: int = 64,
        max_characters: int = 6000,
        timeout: float = 60.0,
        retries: int = 3,
    ) -> None:
        if not isinstance(model, str) or not model.strip():
            raise InputError(f"model={model!r} must be the name of one of the endpoint's embedding models.")
        _check_count("batch_size", batch_size)
        _check_count("max_characters", max_characters)
        self._request: dict[str, object] = {"model": model, "encoding_format": "float"}
        self._name = f"openai:{model}"
        if dimensions is not None:
            _check_count("dimensions", dimensions)
            self._request["dimensions"] = dimensions
            self._name += f" dimensions={dimensions}"
        self._endpoint = Endpoint(base_url, api_key, timeout=timeout, retries=retries)
        self._batch_size, self._max_characters, self._width = batch_size, max_characters, dimensions

    @property
    def name(self) -> str:
        """Without the address, so that a store still opens after the server has moved."""
        return self._name

    def __repr__(self) -> str:
        return f"<OpenAIEmbedder {self.name} at {self._endpoint.base_url}>"

    def embed(self, texts: Sequence[str]) -> Vectors:
        _check_texts(texts)
        if not texts:
            return np.empty((0, self._width or 0), dtype=np.float32)
        starts = range(0, len(texts), self._batch_size)
        return np.concatenate([self._batch(texts[start : start + self._batch_size]) for start in starts])

    def embed_query(self, text: str) -> Vectors:
        return np.asarray(self._batch([text])[0])

    def _batch(self, texts: Sequence[str]) -> Vectors:
        inputs = [_cut(text, self._max_characters).strip() or "." for text in texts]  # "" is refused
        reply = self._endpoint.post("embeddings", {**self._request, "input": inputs})
        source = f"{self._endpoint.base_url}/embeddings"
        try:
            rows = {row.get("index", n): row["embedding"] for n, row in enumerate(reply["data"])}
            vectors = np.array([rows[n] for n in range(len(texts))], dtype=np.float32)
        except (AttributeError, KeyError, TypeError, ValueError):
            vectors = np.empty(0, dtype=np.float32)
        if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
            raise ModelError(
                f"{source} did not answer with a vector of numbers for each of {len(texts)} texts. "
                f"Check that {self._request['model']!r} is an embedding model."
            )
        self._width = self._width or vectors.shape[1]
        if vectors.shape[1] != self._width:
            raise ModelError(
                f"{source} gave {vectors.shape[1]} dimensions where {self._width} were expected. "
                "Check which model it serves, and that it supports dimensions=."
            )
        return unit_rows(vectors)


@lru_cache(maxsize=1 << 15)
def _word_tokens(tokenizer: Any, word: str) -> tuple[int, ...]:
    return tuple(tokenizer.encode(_cut(word, len(word)), add_special_tokens=False, **_AS_TEXT).ids)


def _check_count(argument: str, value: object, least: int = 1) -> None:
    if not isinstance(value, int) or value < least:
        raise InputError(f"{argument}={value!r} must be a whole number of at least {least}.")


def _check_texts(texts: Sequence[str]) -> None:
    if isinstance(texts, str):
        raise InputError("embed takes a list of texts. For one text, pass [text].")


def _cut(text: str, length: int) -> str:
    """Half an emoji, which no tokenizer accepts, becomes a question mark."""
    return text[:length].encode(errors="replace").decode()


def _folder_for(model: str | os.PathLike[str]) -> Path | None:
    """The folder that `model` stands for, or None for a name on the hub."""
    if model == DEFAULT_MODEL:
        named = os.environ.get(FOLDER_VARIABLE)
        return Path(named).expanduser().resolve() if named else None
    path = Path(model).expanduser()
    is_path = not isinstance(model, str) or path.is_absolute() or model.startswith(".") or path.is_dir()
    return path.resolve() if is_path else None


def _fetch(model: str, file: str) -> Path:
    """A file from the hub's cache. Only a file that is not there yet causes a network call."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub

    try:
        cached = huggingface_hub.try_to_load_from_cache(model, file)
        return Path(cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(model, file))
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        where = f"set {FOLDER_VARIABLE} to" if model == DEFAULT_MODEL else "pass"
        reason = str(error).strip().partition("\n")[0].partition(". ")[0]
        raise ModelError(
            f"Cannot fetch {file} of the embedding model {model} ({reason}). Check the name, file= and the "
            f"connection, or {where} a folder that holds tokenizer.json and the ONNX file."
        ) from error
