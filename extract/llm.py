"""Claims from any model behind an OpenAI-compatible chat endpoint."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ..kg.errors import InputError, ModelError
from ..kg.model import Claim, Turn
from ..kg.ontology import Vocabulary
from .endpoint import Endpoint, EndpointError
from .llm_claims import Checker
from .llm_prompt import Note, chat, read_notes, response_format

PASSAGE_CHARACTERS = 4000
MAX_PASSAGES = 8
FAILURES_TO_STOP = 3
"""After this many in a row the endpoint is taken to be down, so that a long import does not wait on it."""

_BLAMES_THE_MESSAGE = (400, 413, 422)
_log = logging.getLogger("whilom.extract")


class LLMExtractor:
    """Sends each user and assistant message, with the turns before it, to `base_url`.

    `options` is merged into every request, and None removes a field: `{"temperature": None}`.
    `concurrency` is how many requests of one batch run at once.
    """

    def __init__(
        self,
        base_url: str,
        model: str,
        api_key: str | None = None,
        timeout: float = 60.0,
        *,
        retries: int = 3,
        concurrency: int = 4,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        if not (isinstance(model, str) and model.strip()):
            raise InputError(f"model must be the name that the server knows it by, not {model!r}.")
        if not (isinstance(concurrency, int) and concurrency > 0):
            raise InputError(f"concurrency must be a whole number above 0, not {concurrency!r}.")
        self.name = f"llm-1:{model}"
        self._endpoint = Endpoint(base_url, api_key, timeout, retries)
        self._concurrency = concurrency
        settings = {
            "model": model,
            "temperature": 0,
            "response_format": response_format(),
            **_checked(options),
        }
        self._settings = {key: value for key, value in settings.items() if value is not None}

    def extract(self, turns: Sequence[Turn], vocabulary: Vocabulary) -> list[list[Claim] | None]:
        """The claims of each turn, or None where the model failed. Each failure is logged as a warning."""
        outages: list[str] = []

        def read(turn: Turn) -> list[Claim] | None:
            if turn.message.role not in ("user", "assistant") or not turn.message.text.strip():
                return []
            if len(outages) >= FAILURES_TO_STOP:
                return None
            try:
                claims = self._claims(turn, vocabulary)
            except ModelError as error:
                _log.warning("Message %r has no claims until it is re-extracted. %s", turn.message.id, error)
                if isinstance(error, EndpointError) and error.status not in _BLAMES_THE_MESSAGE:
                    outages.append(turn.message.id)
                return None
            outages.clear()
            return claims

        threads = ThreadPoolExecutor(self._concurrency)
        try:
            results = list(threads.map(read, turns))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        if len(outages) >= FAILURES_TO_STOP:
            _log.warning("The endpoint kept failing, so %d messages were left unread.", results.count(None))
        return results

    def _claims(self, turn: Turn, vocabulary: Vocabulary) -> list[Claim]:
        claims = []
        for start, end in _passages(turn.message.text):
            notes = self._ask(chat(turn, turn.message.text[start:end], vocabulary))
            claims += Checker(turn, start, end, vocabulary).claims(notes)
        return claims

    def _ask(self, messages: list[dict[str, str]]) -> list[Note]:
        reply = self._endpoint.post("chat/completions", {**self._settings, "messages": messages})
        match reply:
            case {"choices": [{"finish_reason": "length"}, *_]}:
                raise ModelError("The model's answer was cut off. Raise its context size or max_tokens.")
            case {"choices": [{"message": {"content": str(content)}}, *_]}:
                try:
                    return read_notes(content)
                except ValueError:
                    # The answer is not shown: it repeats the message, which does not belong in a log.
                    raise ModelError(
                        "The model's answer does not fit the schema. Use a server that enforces json_schema."
                    ) from None
        raise ModelError("The reply holds no answer. The model refused, or this is no chat endpoint.")


def _checked(options: Mapping[str, Any] | None) -> Mapping[str, Any]:
    try:
        return dict(json.loads(json.dumps({**(options or {})})))
    except (TypeError, ValueError):
        raise InputError('options must be a dict of JSON values, such as {"max_tokens": 2000}.') from None


def _passages(text: str) -> Iterator[tuple[int, int]]:
    """The head of a text, in pieces that fit a small context, cut at a line or sentence where possible."""
    start = 0
    for _ in range(MAX_PASSAGES):
        end = start + PASSAGE_CHARACTERS
        if end >= len(text):
            yield start, len(text)
            return
        cuts = (text.rfind(mark, (start + end) // 2, end) + 1 for mark in ("\n", ". ", " "))
        end = next(filter(None, cuts), end)
        yield start, end
        start = end
