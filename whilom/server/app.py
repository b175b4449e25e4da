"""The ASGI application: `POST /v1/METHOD` for each operation, its OpenAPI document, and the inspector."""

import json
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, NoReturn

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic_core import to_jsonable_python
from starlette.exceptions import HTTPException

from .. import __version__
from ..kg import errors
from ..memory import Memory
from .guard import LIMITED_TO, App, Guard, Policy, RefusedError
from .openapi import describe
from .operations import OPERATIONS, Operation

_log = logging.getLogger(__name__)

_JSON = "application/json"
_INSPECTOR = Path(__file__).with_name("inspector")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Cache-Control": "no-store",  # what is erased must not live on in a browser's cache
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_STATUSES: dict[type[errors.WhilomError], int] = {
    errors.InputError: 400,
    errors.QueryError: 400,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.WhilomError: 500,
    errors.MissingExtraError: 501,
    errors.ModelError: 502,
    errors.StoreError: 503,
}


def build(memory: Memory, policy: Policy) -> App:
    # FastAPI's own documentation pages load their scripts from another site.
    api = FastAPI(title="whilom", version=__version__, docs_url=None, redoc_url=None, redirect_slashes=False)
    for operation in OPERATIONS:
        api.add_api_route(
            f"/v1/{operation.name}", _endpoint(memory, operation), methods=["POST"], **describe(operation)
        )
    pages = {"/health": (b'{"ok":true}', _JSON), **_inspector_files()}
    for path, (content, media_type) in pages.items():
        api.add_api_route(path, _page(content, media_type), methods=["GET", "HEAD"], include_in_schema=False)
    api.openapi()["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
    for kind in (RefusedError, errors.WhilomError, HTTPException, Exception):
        api.add_exception_handler(kind, _answer_error)
    return Guard(api, policy, public={*pages, "/openapi.json"})


def _endpoint(memory: Memory, operation: Operation) -> Callable[[Request], Awaitable[Response]]:
    def answer(body: bytes, limited_to: str | None) -> bytes:
        result = operation.call(memory, _arguments(body), limited_to)
        plain = to_jsonable_python(result, fallback=str, bytes_mode="base64", inf_nan_mode="null")
        return json.dumps(plain).encode()  # escaped, as a checkpoint's state may hold half an emoji

    async def endpoint(request: Request) -> Response:
        if request.query_params:
            raise errors.InputError("Arguments in the URL are not read. Put them in the JSON body.")
        body = await request.body()
        if body and request.headers.get("content-type", "").partition(";")[0].strip().lower() != _JSON:
            raise RefusedError(415, "InputError", f"Send the arguments with `Content-Type: {_JSON}`.")
        content = await run_in_threadpool(answer, body, request.scope[LIMITED_TO])
        return Response(content, headers=_HEADERS, media_type=_JSON)

    return endpoint


def _arguments(body: bytes) -> dict[str, Any]:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not a JSON value")

    try:
        arguments = json.loads(body.decode("utf-8-sig") or "{}", parse_constant=refuse)
    except ValueError as error:
        raise errors.InputError(f"The body is not valid UTF-8 JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise errors.InputError('The body must be an object of arguments, such as {"user_id": "ana"}.')
    return arguments


def _inspector_files() -> dict[str, tuple[bytes, str]]:
    """Read once and given a route each, so that no request's path ever reaches the file system."""
    files = {}
    for file in _INSPECTOR.rglob("*"):
        if file.suffix in _MEDIA_TYPES:
            path = "/" if file.name == "index.html" else f"/{file.relative_to(_INSPECTOR.parent).as_posix()}"
            files[path] = file.read_bytes(), _MEDIA_TYPES[file.suffix]
    return files


def _page(content: bytes, media_type: str) -> Callable[[], Awaitable[Response]]:
    async def page() -> Response:
        return Response(content, headers=_HEADERS, media_type=media_type)

    return page


async def _answer_error(request: Request, error: Exception) -> Response:
    refusal = _as_refusal(request, error)
    return Response(refusal.body, refusal.status, {**_HEADERS, **refusal.headers}, _JSON)


def _as_refusal(request: Request, error: Exception) -> RefusedError:
    see_log = "The server failed. Its log has the cause."
    if isinstance(error, RefusedError):
        return error
    if isinstance(error, HTTPException):
        message = (
            f"There is no route {request.method} {request.scope['path'][:100]!r}. "
            "Calls are POST /v1/METHOD, and /openapi.json lists them."
        )
        return RefusedError(error.status_code, "RouteError", message, error.headers or {})
    if not isinstance(error, errors.WhilomError):
        return RefusedError(500, "ServerError", see_log)
    kind = next(kind for kind in type(error).__mro__ if kind in _STATUSES)
    status, message = _STATUSES[kind], str(error)
    if status >= 500:
        _log.error("%s failed: %s", request.scope["path"], error)
        if request.scope[LIMITED_TO] is not None:  # the message may name the server's folders and endpoints
            message = see_log
    return RefusedError(status, kind.__name__, message)
