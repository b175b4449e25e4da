"""The command that serves the HTTP API and the inspector."""

from pathlib import Path
from typing import Annotated

import typer

from ..kg.errors import import_extra
from .frame import app, opened


@app.command(rich_help_panel="Servers")
def serve(
    context: typer.Context,
    host: Annotated[str, typer.Option(help="The address. Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port, or 0 for a free one.")] = 8765,
    tokens: Annotated[
        Path | None, typer.Option(help="A TOML file of bearer tokens, each for one user or for all.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A name that the server is reached by. Repeat it for more.")
    ] = None,
    max_body: Annotated[int, typer.Option(min=1, help="The largest request, in bytes.")] = 10_000_000,
    open_as: Annotated[
        str | None, typer.Option("--open", metavar="USER", help="Open the inspector on this user.")
    ] = None,
) -> None:
    """Serve the HTTP API and the inspector. WHILOM_TOKEN sets a bearer token for all users."""
    from .. import server
    from ..server.guard import Policy
    from ..server.tokens import read_tokens

    # Both can refuse, which should happen before a store is made.
    policy = Policy(host=host, tokens=read_tokens(tokens), allowed_hosts=allow_host or (), max_body=max_body)
    import_extra("fastapi", "server")
    with opened(context, create=True, save_graphs=False) as memory:
        server.serve(memory, port=port, open_as=open_as, **vars(policy))
