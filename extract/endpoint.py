"""A client for OpenAI-compatible HTTP endpoints, bounded in time, retries and size."""

import json
import math
import random
import threading
import time
import weakref
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ..kg.errors import InputError, ModelError

if TYPE_CHECKING:
    import httpx

MAX_REPLY_BYTES = 64 * 2**20
LONGEST_WAIT = 60.0
"""A server that asks for a longer pause than this, in seconds, has failed."""
FIRST_WAIT = 0.5

_PASSING_STATUSES = frozenset({408, 409, 425, 429, 500, 502, 503, 504, 529})
_REMEDIES = {
    401: "Check api_key.",
    403: "Check api_key and its permissions.",
    404: "Check the model's name, and base_url, which usually ends in /v1.",
    429: "Send less, or raise the account's rate limit.",
}


class EndpointError(ModelError):
    """A request failed for good. `status` is None if no whole reply came."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class _PassingError(EndpointError):
    """A failure that another attempt may not meet."""

    wait: float | None = None


class Endpoint:
    """Posts JSON under `base_url`. Thread-safe.

    `timeout` is in seconds, for one attempt; `retries` is how many more attempts follow a time-out,
    a lost connection, a 429 or a passing 5xx.
    """

    def __init__(
        self, base_url: str, api_key: str | None = None, timeout: float = 60.0, retries: int = 3
    ) -> None:
        self.base_url = _checked_url(base_url)
        if api_key is not None and not (isinstance(api_key, str) and _fits_a_header(api_key.strip())):
            raise InputError("api_key must be a string of printable ASCII. Check how it was copied.")
        if not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
            raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}.")
        if not (isinstance(retries, int) and retries >= 0):
            raise InputError(f"retries must be a whole number from 0 up, not {retries!r}.")
        self.timeout = timeout
        self.retries = retries
        self._key = (api_key or "").strip()
        self._client: httpx.Client | None = None
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"Endpoint({self.base_url!r})"

    def post(self, path: str, body: Mapping[str, Any]) -> dict[str, Any]:
        """The JSON object that the server answers with, or an `EndpointError`."""
        url = f"{self.base_url}/{path.lstrip('/')}"
        content = json.dumps(body).encode()
        attempts = 0
        while True:
            attempts += 1
            try:
                return self._attempt(url, content)
            except _PassingError as error:
                message, status, wait = str(error), error.status, error.wait
            if wait is not None and wait > LONGEST_WAIT:
                raise EndpointError(f"{message} It asks for a pause of {wait:.0f} s: try again then.", status)
            if attempts > self.retries:
                raise EndpointError(f"{message} Gave up after attempt {attempts}.", status)
            # The jitter keeps writers that failed together from coming back together.
            backoff = min(FIRST_WAIT * 2 ** min(attempts - 1, 10), LONGEST_WAIT) * random.uniform(0.5, 1)
            time.sleep(backoff if wait is None else wait)

    def _attempt(self, url: str, content: bytes) -> dict[str, Any]:
        response, reply = self._exchange(url, content)
        status = response.status_code
        if not response.is_success:
            remedy = (
                "Give base_url the address it moved to."
                if response.is_redirect
                else _REMEDIES.get(status, "")
            )
            message = f"{url} answered {status}: {self._excerpt(reply)}. {remedy}".strip()
            if status not in _PASSING_STATUSES:
                raise EndpointError(message, status)
            error = _PassingError(message, status)
            error.wait = _seconds_to_wait(response.headers.get("Retry-After", ""))
            raise error
        try:
            answer = json.loads(reply)
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict):
            raise EndpointError(
                f"{url} answered {self._excerpt(reply)}, which is not a JSON object. "
                "Check that base_url is an OpenAI-compatible endpoint.",
                status,
            )
        return answer

    def _exchange(self, url: str, content: bytes) -> tuple["httpx.Response", bytes]:
        import httpx

        # httpx times each read alone, so a server that drips bytes would never time out.
        deadline = time.monotonic() + self.timeout
        reply = bytearray()
        try:
            with self._connected().stream("POST", url, content=content) as response:
                for chunk in response.iter_bytes():
                    reply += chunk
                    if len(reply) > MAX_REPLY_BYTES:
                        raise EndpointError(f"{url} sent more than {MAX_REPLY_BYTES:,} bytes. Ask for less.")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
                return response, bytes(reply)
        except httpx.TimeoutException:
            problem = f"{url} did not answer within {self.timeout:g} s. If it is only slow, raise timeout."
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            problem = f"{url} failed: {self._excerpt(str(error).encode())}. Check that the server is running."
        # Raised out here so that it has no context: httpx's errors hold the request, and so the key.
        raise _PassingError(problem)

    def _connected(self) -> "httpx.Client":
        import httpx

        with self._lock:
            if self._client is None:
                # A compressed reply could unpack to far more than the limit in one step.
                headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
                if self._key:
                    headers["Authorization"] = f"Bearer {self._key}"
                self._client = httpx.Client(headers=headers, timeout=self.timeout, follow_redirects=False)
                weakref.finalize(self, self._client.close)
            return self._client

    def _excerpt(self, reply: bytes) -> str:
        text = reply[:10_000].decode(errors="replace")
        if self._key:
            for form in (self._key, json.dumps(self._key)[1:-1].replace("/", "\\/")):
                text = text.replace(form, "<api_key>")
        return repr(" ".join(text.split())[:300])


def _fits_a_header(value: str) -> bool:
    return value.isascii() and value.isprintable()


def _checked_url(base_url: str) -> str:
    example = 'such as "http://localhost:8080/v1"'
    if isinstance(base_url, str) and any(mark in base_url for mark in "@?#"):
        raise InputError(f"base_url must hold no password or query, {example}. Pass a key as api_key.")
    try:
        parts = urlsplit(base_url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except (AttributeError, ValueError):
        usable = False
    if not usable:
        raise InputError(f"base_url must be an http or https address, {example}, not {base_url!r}.")
    return base_url.strip().rstrip("/")


def _seconds_to_wait(retry_after: str) -> float | None:
    """Retry-After is a number of seconds or an HTTP date."""
    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            moment = parsedate_to_datetime(retry_after)
        except (ValueError, OverflowError):
            return None
        seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return None if math.isnan(seconds) else max(seconds, 0.0)
