"""`Memory`, the public API. It checks arguments and delegates; the work is in `_core`."""

import copy
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, SkipValidation

from ._core import (
    documents,
    editing,
    exporting,
    forgetting,
    graphs,
    listing,
    maintenance,
    restoring,
    versions,
    writing,
)
from ._core.arguments import (
    Count,
    Duration,
    Id,
    MaybePhrase,
    Name,
    Phrase,
    Query,
    When,
    checked,
    read_duration,
    read_zone,
)
from ._core.engine import SHARED, Audience, Engine, Whose
from ._core.exporting import ExportFormat
from ._core.messages import place, read_messages
from ._core.opening import open_engine
from ._core.spaces import is_database
from .extract.protocol import Extractor
from .importers import DateOrder, Format, ImportReport, import_history
from .kg.errors import InputError
from .kg.files import expanded
from .kg.model import Kind, Scope
from .kg.ontology import Ontology
from .kg.results import (
    AddedDocuments,
    AddResult,
    AuditEntry,
    Checkpoint,
    CheckReport,
    Context,
    Entity,
    Erased,
    Events,
    Explanation,
    Fact,
    Hit,
    HitKind,
    Profile,
    Reextracted,
    Stats,
    StoredDocument,
    StoredMessage,
)
from .retrieval.embedder import Embedder
from .retrieval.profile import profile

FilePath = Name | Annotated[os.PathLike[str], Field(strict=False)]
Messages = Annotated[str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]], SkipValidation]
Progress = Callable[[int, int], None]
"""Called with how much is done, and how much there is."""


class Memory:
    """Temporal memory for agents, in a folder or a `postgresql://` database. With None it is temporary.

    It is thread-safe, and any number of processes can share a store. On a read, `session_id`, `task_id`
    and `agent_id` add their scope to what is seen; they do not filter.
    """

    @checked
    def __init__(
        self,
        path: FilePath | None = None,
        *,
        timezone: str | tzinfo = "UTC",
        ontology: Ontology | FilePath | None = None,
        extractor: Annotated[Extractor | None, SkipValidation] = None,
        embedder: Annotated[Embedder | None, SkipValidation] = None,
        count_tokens: Callable[[str], int] | None = None,
        save_graphs: bool = True,
        max_spaces: Count = 12,
    ) -> None:
        self._engine = open_engine(
            path, read_zone(timezone), ontology, extractor, embedder, count_tokens, max_spaces
        )
        self._save_graphs = save_graphs and path is not None and not is_database(path)
        self._owns_store = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Memory({self._engine.spaces.store.location!r})"

    def close(self) -> None:
        """Save the graph file of each changed space. Every write is already durable without this."""
        if self._owns_store and not self._engine.spaces.is_closed:
            try:
                if self._save_graphs:
                    graphs.save_changed_graphs(self._engine)
            finally:
                self._engine.spaces.close()

    # Writing

    @checked
    def add(
        self,
        messages: Messages,
        *,
        user_id: Id | None = None,
        at: When | None = None,
        scope: Scope = "user",
        ttl: Duration | None = None,
        session_id: Id | None = None,
        task_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> AddResult:
        """Store a string or OpenAI-style messages, and fold what they say. A refused batch stores nothing."""
        audience = Audience(user_id, session_id, task_id, agent_id)
        checked_messages = read_messages(
            self._engine, messages, audience, scope, at, read_duration(ttl, "ttl")
        )
        return writing.add(self._engine, place(audience, scope)[0], checked_messages)

    @checked
    def remember(
        self,
        subject: Phrase,
        predicate: Phrase,
        object: MaybePhrase,
        *,
        user_id: Id | None = None,
        valid_from: When | None = None,
        valid_to: When | None = None,
        kind: Kind = "state",
        scope: Scope = "user",
        ttl: Duration | None = None,
        session_id: Id | None = None,
        task_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> Fact:
        """State a fact directly. "I" and "me" are the user. A predicate that starts with `not_` denies."""
        audience = Audience(user_id, session_id, task_id, agent_id)
        return writing.remember(
            self._engine, (subject, predicate, object), audience, scope, kind, (valid_from, valid_to), ttl
        )

    @checked
    def add_document(
        self,
        path: FilePath | None = None,
        *,
        text: str | None = None,
        title: str | None = None,
        document_id: Name | None = None,
        user_id: Id | None = None,
        progress: Progress | None = None,
    ) -> AddedDocuments:
        """Index a file, a folder or a text, for everyone or for one user. The same id replaces one."""
        found = documents.read_documents(path, text, title, document_id)
        return documents.add_documents(
            self._engine, Whose("user", user_id) if user_id else SHARED, found, progress
        )

    @checked
    def import_history(
        self,
        path: FilePath,
        *,
        user_id: Id,
        me: Phrase | None = None,
        format: Format | None = None,
        date_order: DateOrder | None = None,
        timezone: str | tzinfo | None = None,
        encoding: str | None = None,
        skip_bad: bool = False,
        progress: Progress | None = None,
    ) -> ImportReport:
        """Add a chat export, or restore whilom's own. Running it again adds no duplicates."""
        if restoring.is_export(path):
            return restoring.restore_export(self._engine, Whose("user", user_id), expanded(path))
        zone = self._engine.zone if timezone is None else read_zone(timezone)
        return import_history(
            self,
            path,
            user_id=user_id,
            me=me,
            format=format,
            date_order=date_order,
            timezone=zone,
            encoding=encoding,
            skip_bad=skip_bad,
            progress=progress,
        )

    @checked
    def reextract(
        self,
        *,
        user_id: Id | None = None,
        agent_id: Id | None = None,
        unread_only: bool = False,
        progress: Progress | None = None,
    ) -> Reextracted:
        """Read the stored messages again with this Memory's extractor. Edits are kept."""
        return writing.reextract(self._engine, Whose.of(user_id, agent_id), unread_only, progress)

    # Reading

    @checked
    def facts(
        self,
        *,
        user_id: Id | None = None,
        subject: Phrase | None = None,
        predicate: Phrase | None = None,
        as_of: When | None = None,
        known_at: When | None = None,
        session_id: Id | None = None,
        task_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> list[Fact]:
        """The states, instructions and pending plans that hold at `as_of`, as believed at `known_at`."""
        at = self._engine.time(as_of, "as_of", day_end=True) or self._engine.now()
        with self._engine.viewing(
            Audience(user_id, session_id, task_id, agent_id), known_at=known_at
        ) as view:
            return [edge.fact() for edge in view.facts(at, subject, predicate)]

    @checked
    def history(
        self,
        *,
        user_id: Id | None = None,
        subject: Phrase | None = None,
        predicate: Phrase | None = None,
        known_at: When | None = None,
        session_id: Id | None = None,
        task_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> list[Fact]:
        """Every fact and event, open or closed, in time order."""
        with self._engine.viewing(
            Audience(user_id, session_id, task_id, agent_id), known_at=known_at
        ) as view:
            return [edge.fact() for edge in view.history(subject, predicate)]

    @checked
    def search(
        self,
        query: Query,
        *,
        user_id: Id | None = None,
        k: Count = 10,
        now: When | None = None,
        as_of: When | None = None,
        known_at: When | None = None,
        kinds: Annotated[Sequence[HitKind], Field(min_length=1)] | None = None,
        session_id: Id | None = None,
        task_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> list[Hit]:
        """The best facts, messages and passages. `now` anchors "last week"; `as_of` hides what was not so."""
        engine, wanted = self._engine, tuple(kinds or ("fact", "message", "document"))
        at, moment = engine.time(as_of, "as_of", day_end=True), engine.now(now)
        with engine.viewing(
            Audience(user_id, session_id, task_id, agent_id),
            known_at=known_at,
            searching=True,
            documents="document" in wanted,
        ) as view:
            return engine.retriever.search(view, query, k=k, now=moment, as_of=at, kinds=wanted)

    @checked
    def context(
        self,
        query: Query,
        *,
        user_id: Id | None = None,
        budget: Count = 2000,
        now: When | None = None,
        as_of: When | None = None,
        known_at: When | None = None,
        session_id: Id | None = None,
        task_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> Context:
        """What a model should know to answer `query`, as text of at most `budget` tokens."""
        engine = self._engine
        at, moment = engine.time(as_of, "as_of", day_end=True), engine.now(now)
        with engine.viewing(
            Audience(user_id, session_id, task_id, agent_id),
            known_at=known_at,
            searching=True,
            documents=True,
        ) as view:
            return engine.retriever.context(
                view, query, budget=budget, now=moment, as_of=at, count_tokens=engine.count_tokens
            )

    @checked
    def events(
        self,
        query: Query | None = None,
        *,
        user_id: Id | None = None,
        since: When | None = None,
        until: When | None = None,
        now: When | None = None,
        known_at: When | None = None,
        session_id: Id | None = None,
        task_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> Events:
        """The happenings that match `query`, across conversations, each once."""
        engine = self._engine
        start, end = engine.time(since, "since"), engine.time(until, "until", day_end=True)
        if start and end and end < start:
            raise InputError(f"until={until!r} is before since={since!r}. Swap or change them.")
        with engine.viewing(
            Audience(user_id, session_id, task_id, agent_id), known_at=known_at, searching=bool(query)
        ) as view:
            return engine.retriever.events(view, query, since=start, until=end, now=engine.now(now))

    @checked
    def profile(
        self,
        *,
        user_id: Id | None = None,
        as_of: When | None = None,
        known_at: When | None = None,
        session_id: Id | None = None,
        task_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> Profile:
        """Who this user is now: current facts by topic, and what changed lately."""
        at = self._engine.time(as_of, "as_of", day_end=True) or self._engine.now()
        with self._engine.viewing(
            Audience(user_id, session_id, task_id, agent_id), known_at=known_at
        ) as view:
            return profile(view, at)

    @checked
    def messages(
        self,
        *,
        user_id: Id | None = None,
        conversation: Id | None = None,
        ids: Sequence[Id] | None = None,
        session_id: Id | None = None,
        task_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> list[StoredMessage]:
        """Stored messages in time order: all, those added under the session id `conversation`, or `ids`."""
        with self._engine.viewing(Audience(user_id, session_id, task_id, agent_id)) as view:
            return listing.messages(view, conversation, ids, self._engine.now())

    @checked
    def entities(
        self,
        *,
        user_id: Id | None = None,
        session_id: Id | None = None,
        task_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> list[Entity]:
        """The nodes of the graph, by name."""
        with self._engine.viewing(Audience(user_id, session_id, task_id, agent_id)) as view:
            return view.entities()

    @checked
    def documents(self, *, user_id: Id | None = None) -> list[StoredDocument]:
        """The shared documents, after those of `user_id`."""
        return listing.documents(self._engine, user_id)

    @checked
    def cypher(
        self,
        query: Query,
        params: Mapping[str, Any] | None = None,
        *,
        user_id: Id | None = None,
        timeout: Annotated[float, Field(gt=0, le=86400)] = 10.0,
        max_rows: Count = 10_000,
        session_id: Id | None = None,
        task_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> list[dict[str, Any]]:
        """Run one read-only Cypher statement on this user's graph."""
        return graphs.cypher(
            self._engine,
            Audience(user_id, session_id, task_id, agent_id),
            query,
            params,
            timeout=timeout,
            max_rows=max_rows,
        )

    @checked
    def graph_file(self, *, user_id: Id | None = None, agent_id: Id | None = None) -> Path:
        """The path of an up-to-date Kùzu file of the lasting scope. Stock Kùzu opens it."""
        return graphs.graph_file(self._engine, Whose.of(user_id, agent_id))

    @checked
    def export(
        self,
        *,
        user_id: Id | None = None,
        format: ExportFormat = "jsonl",
        everything: bool = False,
        session_id: Id | None = None,
        task_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> str:
        """What a read sees or, with `everything`, every task, session and branch as well."""
        return exporting.export(
            self._engine, Audience(user_id, session_id, task_id, agent_id), format, everything
        )

    # Audit and undo

    @checked
    def explain(
        self,
        fact_id: Id,
        *,
        user_id: Id | None = None,
        known_at: When | None = None,
        session_id: Id | None = None,
        task_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> Explanation:
        """The words that a fact came from, what closed it, when that was learned, and every edit."""
        with self._engine.viewing(
            Audience(user_id, session_id, task_id, agent_id), known_at=known_at
        ) as view:
            return editing.explain(view, fact_id)

    @checked
    def correct(
        self, fact_id: Id, object: Phrase, *, user_id: Id | None = None, agent_id: Id | None = None
    ) -> Fact:
        """Change a fact's object over its whole interval."""
        return editing.correct(self._engine, Audience(user_id, agent_id=agent_id), fact_id, object)

    @checked
    def retract(self, fact_id: Id, *, user_id: Id | None = None, agent_id: Id | None = None) -> Fact:
        """Say that a fact was never true. What it had closed reopens, and its words stay."""
        return editing.retract(self._engine, Audience(user_id, agent_id=agent_id), fact_id)

    @checked
    def restore(self, fact_id: Id, *, user_id: Id | None = None, agent_id: Id | None = None) -> Fact:
        """Cancel one closure or retraction. A successor that cannot hold beside the fact is retracted."""
        return editing.restore(self._engine, Audience(user_id, agent_id=agent_id), fact_id)

    @checked
    def merge_entities(
        self, name: Phrase, into: Phrase, *, user_id: Id | None = None, agent_id: Id | None = None
    ) -> Entity:
        """Say that two names mean the same thing."""
        return editing.merge(self._engine, Whose.of(user_id, agent_id), name, into)

    @checked
    def split_entity(self, name: Phrase, *, user_id: Id | None = None, agent_id: Id | None = None) -> Entity:
        """Say that a name means something of its own, whatever it was resolved or merged to."""
        return editing.merge(self._engine, Whose.of(user_id, agent_id), name, name)

    @checked
    def audit(self, *, user_id: Id | None = None, agent_id: Id | None = None) -> list[AuditEntry]:
        """Every edit, checkpoint, rollback, branch and erasure, oldest first."""
        return versions.audit(self._engine, Whose.of(user_id, agent_id))

    # Erasure. It reaches every branch and checkpoint, and cannot be undone.

    @checked
    def forget(
        self,
        *,
        user_id: Id | None = None,
        agent_id: Id | None = None,
        message_id: Id | None = None,
        fact_id: Id | None = None,
        entity: Phrase | None = None,
        dry_run: bool = False,
    ) -> Erased:
        """Erase a message, a fact with the words that it came from, or every mention of an entity."""
        return forgetting.forget(
            self._engine, Whose.of(user_id, agent_id), message_id, fact_id, entity, dry_run
        )

    @checked
    def forget_user(self, user_id: Id, *, keep_tombstones: bool = True) -> Erased:
        """Erase all that is held on a user. Tombstones stop a later import from bringing it back."""
        return forgetting.forget_user(self._engine, Whose("user", user_id), keep_tombstones)

    @checked
    def remove_messages(
        self, ids: Sequence[Id], *, user_id: Id | None = None, agent_id: Id | None = None
    ) -> Erased:
        """Erase these messages and no more. Unlike `forget`, it leaves others' quotes and no tombstones."""
        return forgetting.remove_messages(self._engine, Whose.of(user_id, agent_id), ids)

    @checked
    def remove_document(self, document_id: Name, *, user_id: Id | None = None) -> Erased:
        """Erase every version of a shared document, or of one of this user's."""
        return forgetting.remove_document(
            self._engine, Whose("user", user_id) if user_id else SHARED, document_id
        )

    @checked
    def end_task(self, task_id: Id, *, user_id: Id) -> Erased:
        """Erase what was stored with `scope="task"` for this task."""
        return forgetting.end_scope(self._engine, Whose("user", user_id), "task", task_id)

    @checked
    def end_session(self, session_id: Id, *, user_id: Id) -> Erased:
        """Erase what was stored with `scope="session"` for this session."""
        return forgetting.end_scope(self._engine, Whose("user", user_id), "session", session_id)

    @checked
    def prune(
        self,
        *,
        user_id: Id | None = None,
        agent_id: Id | None = None,
        now: When | None = None,
        dry_run: bool = False,
    ) -> Erased:
        """Erase the messages and stated facts whose `ttl` has run out."""
        return forgetting.prune(self._engine, Whose.of(user_id, agent_id), self._engine.now(now), dry_run)

    # Checkpoints and branches. A checkpoint is given as itself, or by its id or label.

    @checked
    def checkpoint(
        self,
        label: Phrase | None = None,
        *,
        state: Any = None,
        user_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> Checkpoint:
        """Save the present position, with any JSON state of the agent's own."""
        return versions.checkpoint(self._engine, Whose.of(user_id, agent_id), label, state)

    @checked
    def checkpoints(self, *, user_id: Id | None = None, agent_id: Id | None = None) -> list[Checkpoint]:
        """The checkpoints that this branch can return to, oldest first."""
        return versions.checkpoints(self._engine, Whose.of(user_id, agent_id))

    @checked
    def rollback(
        self, checkpoint: Checkpoint | Phrase, *, user_id: Id | None = None, agent_id: Id | None = None
    ) -> Checkpoint:
        """Return to a checkpoint, and get its state back. What came after stays in the journal."""
        return versions.rollback(
            self._engine, versions.whose_checkpoint(checkpoint, user_id, agent_id), checkpoint
        )

    @checked
    def branch(
        self,
        checkpoint: Checkpoint | Phrase,
        name: Id,
        *,
        user_id: Id | None = None,
        agent_id: Id | None = None,
    ) -> "Memory":
        """Fork a memory at a checkpoint. Neither side sees what the other writes from then on."""
        whose = versions.whose_checkpoint(checkpoint, user_id, agent_id)
        return self._on(versions.branch(self._engine, whose, checkpoint, name))

    @checked
    def branches(self, *, user_id: Id | None = None, agent_id: Id | None = None) -> list[str]:
        """The names of the branches."""
        return versions.branches(self._engine, Whose.of(user_id, agent_id))

    @checked
    def open_branch(self, name: Id, *, user_id: Id | None = None, agent_id: Id | None = None) -> "Memory":
        """A Memory on a branch. It works for as long as this one is open."""
        return self._on(versions.open_branch(self._engine, Whose.of(user_id, agent_id), name))

    @checked
    def drop_branch(self, name: Id, *, user_id: Id | None = None, agent_id: Id | None = None) -> None:
        """Erase a branch and what was written on it."""
        versions.drop_branch(self._engine, Whose.of(user_id, agent_id), name)

    # The whole store

    @checked
    def users(self) -> list[str]:
        """The id of each user on whom something is held."""
        return [whose.id for whose in maintenance.owners(self._engine) if whose.kind == "user"]

    @checked
    def stats(self, *, user_id: Id | None = None, agent_id: Id | None = None) -> Stats:
        """Counts for one user or agent, or for the whole store."""
        spaces = [Whose.of(user_id, agent_id)] if user_id or agent_id else maintenance.owners(self._engine)
        return maintenance.stats(self._engine, spaces)

    @checked
    def check(self, *, progress: Progress | None = None) -> CheckReport:
        """Verify every journal."""
        return maintenance.check(self._engine, progress)

    @checked
    def backup(self, destination: FilePath, *, progress: Progress | None = None) -> int:
        """Copy the live store to a new folder or a `postgresql://` database. Returns the number of spaces."""
        return maintenance.backup(self._engine, destination, progress)

    @checked
    def reembed(self, *, progress: Progress | None = None) -> int:
        """Make all vectors again with this Memory's embedder. Returns the number of spaces that changed."""
        return maintenance.reembed(self._engine, progress)

    def _on(self, engine: Engine) -> Self:
        """Another handle on the same open store. Closing it does nothing."""
        other = copy.copy(self)
        other._engine, other._owns_store = engine, False
        return other

    def _without(self, signals: frozenset[str]) -> Self:
        """For ablations: the same store, with some ranking signals switched off."""
        return self._on(replace(self._engine, retriever=self._engine.retriever.lacking(frozenset(signals))))
