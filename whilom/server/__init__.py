"""The HTTP API and the inspector. They need the "server" extra, which is imported only on use."""

import socket
import sys
import threading
import webbrowser
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from ..kg.errors import InputError, import_extra
from .guard import MAX_BODY, App, Policy

if TYPE_CHECKING:
    from ..memory import Memory

__all__ = ["create_app", "serve"]

PORT = 8765


def create_app(
    memory: "Memory",
    *,
    host: str = "127.0.0.1",
    tokens: Mapping[str, str | None] | None = None,
    allowed_hosts: Collection[str] = (),
    max_body: int = MAX_BODY,
) -> App:
    """An ASGI application for a server that listens on `host`.

    `tokens` maps each bearer token to the one user whom it may reach, or to None for all users.
    """
    policy = Policy(host=host, tokens=tokens or {}, allowed_hosts=allowed_hosts, max_body=max_body)
    import_extra("fastapi", "server")
    from .app import build

    return build(memory, policy)


def serve(
    memory: "Memory",
    *,
    host: str = "127.0.0.1",
    port: int = PORT,
    open_as: str | None = None,
    tokens: Mapping[str, str | None] | None = None,
    allowed_hosts: Collection[str] = (),
    max_body: int = MAX_BODY,
) -> None:
    """Serve until interrupted. Port 0 takes a free one. `open_as` opens the browser on that user."""
    app = create_app(memory, host=host, tokens=tokens, allowed_hosts=allowed_hosts, max_body=max_body)
    uvicorn = import_extra("uvicorn", "server")
    with _listen(host, port) as listener:
        name = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(host, host)
        url = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/"
        if open_as is not None:
            url += f"#{urlencode({'user': open_as})}"
            # A browser that runs in the terminal would block, and wait for this server for ever.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        print(f"Serving the inspector and the API at {url} (Ctrl+C stops it)", file=sys.stderr, flush=True)
        config = uvicorn.Config(app, log_level="warning", server_header=False, ws="none")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run(sockets=[listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host!r}, port {port}: {error}. Choose another port, or 0 for a free one."
        ) from None
    # Connections inherit this. Without it, each answer on a kept connection waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
