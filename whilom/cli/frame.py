"""The application, its global options, and the options that many commands share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import __version__
from ..kg.errors import InputError
from ..kg.files import expanded

if TYPE_CHECKING:
    from ..extract.protocol import Extractor
    from ..memory import Memory
    from ..retrieval.embedder import Embedder

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

_SCOPES = "Scopes"
User = Annotated[str | None, typer.Option("--user", "-u", envvar="WHILOM_USER", help="Whose memory.")]
NeededUser = Annotated[str, typer.Option("--user", "-u", envvar="WHILOM_USER", help="Whose memory.")]
Session = Annotated[str | None, typer.Option("--session", help="The conversation.", rich_help_panel=_SCOPES)]
Task = Annotated[str | None, typer.Option("--task", help="The task.", rich_help_panel=_SCOPES)]
Agent = Annotated[str | None, typer.Option("--agent", help="The agent.", rich_help_panel=_SCOPES)]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AsOf = Annotated[str | None, typer.Option(help="Show what held at this ISO date or time.")]
KnownAt = Annotated[str | None, typer.Option(help="Use only what had been recorded by this time.")]
Now = Annotated[str | None, typer.Option(help='The time that "last week" counts from.')]


@dataclass(frozen=True)
class Settings:
    """The global options."""

    store: str
    branch: str | None
    timezone: str
    ontology: Path | None
    embedder: str | None
    embedder_url: str | None
    llm: str | None
    llm_url: str | None

    def open(self, *, save_graphs: bool = True) -> "Memory":
        from ..memory import Memory

        return Memory(
            self.store,
            timezone=self.timezone,
            ontology=self.ontology,
            extractor=self.make_extractor(),
            embedder=self.make_embedder(),
            save_graphs=save_graphs,
        )

    def make_extractor(self) -> "Extractor | None":
        if self.llm is None and self.llm_url is None:
            return None
        if self.llm is None or self.llm_url is None:
            raise InputError("--llm and --llm-url go together: give the model's name and its endpoint.")
        from ..extract.llm import LLMExtractor

        return LLMExtractor(self.llm_url, self.llm, api_key=os.environ.get("WHILOM_LLM_KEY"))

    def make_embedder(self) -> "Embedder | None":
        from ..retrieval.embedder import OnnxEmbedder, OpenAIEmbedder

        if self.embedder_url is None:
            return OnnxEmbedder(self.embedder) if self.embedder else None
        if self.embedder is None:
            raise InputError("--embedder-url needs --embedder, the name of the model at that endpoint.")
        return OpenAIEmbedder(self.embedder_url, self.embedder, api_key=os.environ.get("WHILOM_EMBEDDER_KEY"))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"whilom {__version__}")
        raise typer.Exit


@app.callback()
def settings(
    context: typer.Context,
    store: Annotated[
        str, typer.Option(envvar="WHILOM_STORE", help="A folder or a postgresql:// URL.")
    ] = "./memory",
    branch: Annotated[str | None, typer.Option(help="Work on this branch of the user's memory.")] = None,
    timezone: Annotated[
        str, typer.Option(envvar="WHILOM_TIMEZONE", help="For times with no offset.")
    ] = "UTC",
    ontology: Annotated[Path | None, typer.Option(help="A TOML file of predicates and types.")] = None,
    embedder: Annotated[str | None, typer.Option(help="Another embedding model: a name or a folder.")] = None,
    embedder_url: Annotated[
        str | None,
        typer.Option(help="An OpenAI-compatible endpoint for --embedder. Its key is WHILOM_EMBEDDER_KEY."),
    ] = None,
    llm: Annotated[str | None, typer.Option(help="Extract with this model instead of the rules.")] = None,
    llm_url: Annotated[
        str | None, typer.Option(help="An OpenAI-compatible endpoint for --llm. Its key is WHILOM_LLM_KEY.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Memory for AI agents: what is true about a user, since when, and what it replaced."""
    context.obj = Settings(store, branch, timezone, ontology, embedder, embedder_url, llm, llm_url)


@contextmanager
def opened(
    context: typer.Context,
    user: str | None = None,
    agent: str | None = None,
    *,
    create: bool = False,
    save_graphs: bool = True,
) -> Iterator["Memory"]:
    """The store, on the branch of that user or agent if one was asked for. Only `create` makes a new one."""
    from ..kg.sqlite_store import MARKER

    chosen: Settings = context.obj
    if not create and "://" not in chosen.store and not (expanded(chosen.store) / MARKER).exists():
        raise InputError(f"There is no store at {chosen.store!r}. Name one with --store, before the command.")
    with chosen.open(save_graphs=save_graphs) as memory:
        if chosen.branch is None:
            yield memory
        else:
            yield memory.open_branch(chosen.branch, user_id=user, agent_id=None if user else agent)
