"""The command that serves one user's memory to MCP clients."""

import os
import signal
import sys
from typing import Annotated

import typer

from ..kg.errors import InputError
from .frame import Agent, NeededUser, Session, Task, app, opened

_HTTP = "HTTP"
PORT = 8766


@app.command(rich_help_panel="Servers")
def mcp(
    context: typer.Context,
    user: NeededUser,
    tool: Annotated[list[str] | None, typer.Option(help="Offer only this tool. Repeat it for more.")] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Offer no tool that writes.")] = False,
    http: Annotated[
        bool, typer.Option("--http", help="Serve streamable HTTP, not stdio.", rich_help_panel=_HTTP)
    ] = False,
    host: Annotated[
        str | None,
        typer.Option(help="127.0.0.1 by default. Any but loopback needs a token.", rich_help_panel=_HTTP),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help=f"{PORT} by default; 0 takes a free one.", rich_help_panel=_HTTP),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(help="A name that the server is reached by. Repeat it for more.", rich_help_panel=_HTTP),
    ] = None,
    session: Session = None,
    task: Task = None,
    agent: Agent = None,
) -> None:
    """Serve one user's memory to MCP clients. Over HTTP, WHILOM_TOKEN sets the bearer token."""
    import asyncio

    from ..adapters import MemoryTools
    from ..adapters.mcp import mcp_server, serve_http, serve_stdio
    from ..server.guard import Policy

    if not http and (host is not None or port is not None or allow_host):
        raise InputError("--host, --port and --allow-host are for HTTP. Add --http, or leave them out.")
    token = os.environ.get("WHILOM_TOKEN") if http else None
    policy = Policy(
        host="127.0.0.1" if host is None else host,
        tokens={} if token is None else {token: user},
        allowed_hosts=allow_host or (),
    )
    with opened(context, user, create=True, save_graphs=False) as memory:
        tools = MemoryTools(
            memory,
            user_id=user,
            only=tool,
            read_only=read_only,
            session_id=session,
            task_id=task,
            agent_id=agent,
        )
        if http:
            serve_http(mcp_server(tools), policy, PORT if port is None else port)
        else:
            # The SDK's thread that reads stdin cannot be interrupted, and every write is already durable.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            if sys.stdin.isatty():
                print("Waiting for an MCP client on standard input (Ctrl+C stops it)", file=sys.stderr)
            asyncio.run(serve_stdio(mcp_server(tools)))
