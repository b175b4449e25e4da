"""What a request must pass before any route sees it: Host, Origin, token, size and nesting.

This is plain ASGI middleware, so that the HTTP API and the MCP server share it.
"""

import hashlib
import ipaddress
import json
import re
from collections.abc import Awaitable, Callable, Collection, Mapping, MutableMapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from ..kg.errors import InputError

Scope = MutableMapping[str, Any]
Event = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]

MAX_BODY = 10_000_000
MAX_DEPTH = 128
"""Above the nesting of any checkpoint's state, and far below what would overflow a parser's stack."""
SHORTEST_TOKEN = 16
LIMITED_TO = "whilom.limited_to"
"""The key in the ASGI scope of the one user whom the request may reach. It holds None for all users."""

_MAKE_TOKEN = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"'
_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::\d{1,5})?")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


class RefusedError(Exception):
    """A request that is answered with an error status. `kind` is the error's `type` in the JSON."""

    def __init__(self, status: int, kind: str, message: str, headers: Mapping[str, str] = {}) -> None:
        super().__init__(message)
        self.status, self.headers = status, dict(headers)
        self.body = json.dumps({"error": {"type": kind, "message": message}}).encode()


@dataclass(frozen=True, kw_only=True)
class Policy:
    """Who may call a server. One that would be open to other machines cannot be made."""

    host: str = "127.0.0.1"
    """The address that the server listens on."""
    tokens: Mapping[str, str | None] = field(default_factory=dict, repr=False)
    """Each bearer token, with the one user whom it may reach, or None for all."""
    allowed_hosts: Collection[str] = ()
    """Other names that the server is reached by, such as a proxy's."""
    max_body: int = MAX_BODY

    def __post_init__(self) -> None:
        if isinstance(self.allowed_hosts, str):
            raise InputError(f"allowed_hosts={self.allowed_hosts!r} is one string. Give a list of names.")
        for name in self.allowed_hosts:
            if _host_name(name) != name.lower().strip("[]"):
                raise InputError(f"The allowed host {name!r} is not a bare name, such as memory.example.org.")
        for token, user in self.tokens.items():
            if len(token) < SHORTEST_TOKEN or not re.fullmatch(r"[!-~]+", token):
                raise InputError(
                    f"A token needs at least {SHORTEST_TOKEN} ASCII characters and no spaces. {_MAKE_TOKEN}"
                )
            if user is not None and not (isinstance(user, str) and user.strip()):
                raise InputError(f"A token is limited to {user!r}, which is not a user id. Name its user.")
        if self.max_body < 1:
            raise InputError(f"max_body={self.max_body!r} is refused. Give a positive number of bytes.")
        for name in (self.host, *self.allowed_hosts):
            if not self.tokens and not is_loopback(name):
                raise InputError(
                    f"Other machines can reach {name!r}, so serving there needs a bearer token. "
                    f"Set WHILOM_TOKEN. {_MAKE_TOKEN}"
                )


class Guard:
    """Wraps an ASGI app. `public` paths hold no data, and can be read with no token."""

    def __init__(self, app: App, policy: Policy, *, public: Collection[str] = ()) -> None:
        self._app, self._policy, self._public = app, policy, public
        self._names = {name.lower().strip("[]") for name in policy.allowed_hosts}
        # Looked up by digest, so that the time taken says nothing about a token's first characters.
        self._users = {_digest(token): user for token, user in policy.tokens.items()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        try:
            self._check_site(_header(scope, "host") or "", _header(scope, "origin"))
            if scope["method"] in ("GET", "HEAD") and scope["path"] in self._public:
                return await self._app(scope, receive, send)
            limited_to = self._identify(_header(scope, "authorization") or "")
            body = await self._read(scope, receive)
        except RefusedError as refusal:
            return await _refuse(send, refusal)
        if body is not None:
            await self._app({**scope, LIMITED_TO: limited_to}, _replay(body, receive), send)

    def _check_site(self, host: str, origin: str | None) -> None:
        """Stops a web page that the user has open, whether it calls directly or by rebinding its name."""
        name, bound = _host_name(host), self._policy.host
        is_own_address = _address(name) is not None and not is_loopback(bound)
        if not name or not (is_loopback(name) or is_own_address or name in {bound.lower(), *self._names}):
            raise RefusedError(
                421,
                "HostError",
                f"This server does not answer to the Host {host[:100]!r}. Start it with --allow-host NAME.",
            )
        if origin is not None:
            scheme, _, site = origin.lower().partition("://")
            if scheme not in ("http", "https") or (
                site != host.lower() and _host_name(site) not in self._names
            ):
                raise RefusedError(
                    403,
                    "OriginError",
                    f"Pages at {origin[:100]!r} may not call this server. Call it from your own backend.",
                )

    def _identify(self, authorization: str) -> str | None:
        if not self._users:
            return None
        scheme, _, token = authorization.partition(" ")
        key = _digest(token.strip())
        if scheme.lower() != "bearer" or key not in self._users:
            raise RefusedError(
                401,
                "TokenError",
                "The token is missing or unknown. Send the header `Authorization: Bearer TOKEN`.",
                {"WWW-Authenticate": "Bearer"},
            )
        return self._users[key]

    async def _read(self, scope: Scope, receive: Receive) -> bytes | None:
        """The whole body, or None if the client left. A chunked one can only be counted as it comes."""
        limit, declared = self._policy.max_body, _header(scope, "content-length") or ""
        too_large = RefusedError(
            413, "TooLargeError", f"The body is over the limit of {limit:,} bytes. Send it in parts."
        )
        if declared.isdecimal() and float(declared) > limit:
            raise too_large
        body = bytearray()
        while (event := await receive())["type"] == "http.request":
            body += event.get("body", b"")
            if len(body) > limit:
                raise too_large
            if not event.get("more_body"):
                _check_nesting(whole := bytes(body))
                return whole
        return None


def is_loopback(host: str) -> bool:
    """Names are never resolved: what one points to can change."""
    address = _address(host.strip("[]"))
    return address.is_loopback if address else host.lower() == "localhost"


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _host_name(host: str) -> str:
    """A Host header without its port, or "" if it is malformed."""
    match = _HOST.fullmatch(host.lower())
    return (match["v6"] or match["name"]) if match else ""


def _header(scope: Scope, name: str) -> str | None:
    """A repeated header is joined, so that it matches nothing."""
    values = [value.decode("latin-1") for key, value in scope["headers"] if key == name.encode()]
    return ", ".join(values) if values else None


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def _check_nesting(body: bytes) -> None:
    if b"\0" in body:  # UTF-16 and UTF-32, which some parsers accept, would get past the count below
        raise RefusedError(400, "InputError", "The body is not UTF-8 JSON. Encode it as UTF-8.")
    if body.count(b"[") + body.count(b"{") <= MAX_DEPTH:
        return
    outside_strings = body.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')[::2]
    brackets = b"".join(outside_strings).translate(None, _NOT_BRACKETS)
    if any(depth > MAX_DEPTH for depth in accumulate(1 if each in b"[{" else -1 for each in brackets)):
        raise RefusedError(400, "InputError", f"The JSON is nested over {MAX_DEPTH} deep. Flatten it.")


def _replay(body: bytes, receive: Receive) -> Receive:
    pending: list[Event] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replayed() -> Event:
        return pending.pop() if pending else await receive()

    return replayed


async def _refuse(send: Send, refusal: RefusedError) -> None:
    headers = {
        "Content-Type": "application/json",
        "Content-Length": str(len(refusal.body)),
        "X-Content-Type-Options": "nosniff",
        **refusal.headers,
    }
    encoded = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": refusal.status, "headers": encoded})
    await send({"type": "http.response.body", "body": refusal.body})
