import socket
import threading
from contextlib import ExitStack

import pytest


@pytest.fixture
def start(monkeypatch):
    """`start(memory, **options)` serves on a free loopback port until the test ends, and returns the URL."""
    import uvicorn

    from whilom.server import create_app

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ExitStack() as stack:

        def started(memory, **options):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            running = uvicorn.Server(
                uvicorn.Config(create_app(memory, **options), log_config=None, ws="none")
            )
            thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join, 10)
            stack.callback(setattr, running, "should_exit", True)
            return f"http://127.0.0.1:{listener.getsockname()[1]}"

        yield started
