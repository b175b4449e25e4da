"""A space as one process holds it: its journal, and the branches folded from it."""

import hashlib
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

from .branch import Branch, lineage
from .entries import MAIN, Body, Entry, Fork, Owner, Rewrite, Rollback, SpaceKind
from .errors import NotFoundError
from .journal import Store
from .model import Scope
from .ontology import Ontology, Vocabulary
from .saved_graphs import SavedGraphs

LIVE_BRANCHES = 4

_core_vocabulary = cache(Vocabulary)


def space_key(kind: SpaceKind, owner_id: str) -> str:
    """Ids are data, never paths, and "A" is not "a" even where file names ignore case."""
    return "shared" if kind == "shared" else f"{kind}-{hashlib.sha256(owner_id.encode()).hexdigest()[:32]}"


class Space:
    """Hold `lock` around every use."""

    def __init__(self, store: Store, key: str) -> None:
        self.key = key
        self.lock = threading.RLock()
        self.journal = store.journal(key)
        self.graphs = SavedGraphs(store.folder(key))
        self.entries: list[Entry] = []
        self.owner: Owner | None = None
        self.vocabulary = _core_vocabulary()
        self.tombstones: set[str] = set()
        self.forks: dict[str, Fork] = {}
        """The first entry of each branch but the main one, by the branch's id."""
        self._lasting: Scope = "agent" if key.startswith("agent") else "user"
        self._branches: dict[str, Branch] = {}
        self._outdated: set[str] = set()
        self._written: list[Entry] = []

    @property
    def head(self) -> int:
        return self.entries[-1].position if self.entries else 0

    @property
    def next_position(self) -> int:
        return (self._written[-1].position if self._written else self.head) + 1

    def catch_up(self) -> None:
        """Take in what has been committed since the last call, by any process."""
        while rows := self.journal.read(self.head):
            arrived = [Entry.of(row) for row in rows]
            rewrites = [entry for entry in arrived if isinstance(entry.body, Rewrite)]
            if not rewrites or not self.entries:
                self._take(arrived)
            else:
                positions = {p for e in rewrites if isinstance(e.body, Rewrite) for p in e.body.positions}
                fresh = [*map(Entry.of, self.journal.fetch([p for p in positions if p <= self.head]))]
                # Those were two reads. They show one state only if no rewrite was committed in between.
                if self.journal.read(arrived[-1].position, kind="rewrite"):
                    continue
                kept = [entry for entry in self.entries if entry.position not in positions]
                self._reset(sorted([*kept, *fresh, *arrived], key=lambda entry: entry.position))
            if rewrites:  # also on a first load: this process may have saved one before it let the space go
                self.graphs.discard(before=rewrites[-1].position)
            return

    def branch(self, branch_id: str = MAIN) -> Branch:
        if branch_id != MAIN and branch_id not in self.forks:
            raise NotFoundError("This branch has been dropped. Use the Memory that it was made from.")
        branch = self._branches.pop(branch_id, None)
        if branch is None or branch_id in self._outdated:
            branch = Branch(
                self._lasting, self.vocabulary, lineage(self.entries, branch_id, self.head), branch
            )
            self._outdated.discard(branch_id)
        self._branches[branch_id] = branch
        if len(self._branches) > LIVE_BRANCHES:
            self._branches.pop(next(iter(self._branches))).close()
        return branch

    def branch_known_at(self, branch_id: str, known_at: datetime) -> Branch:
        """A branch as it stood at an earlier time: the fold of a prefix of the journal (rule 8)."""
        known = [entry for entry in self.entries if entry.recorded_at <= known_at]
        ontologies = [entry.body for entry in known if isinstance(entry.body, Ontology)]
        vocabulary = Vocabulary(ontologies[-1] if ontologies else None)
        return Branch(
            self._lasting, vocabulary, lineage(self.entries, branch_id, known[-1].position if known else 0)
        )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the journal's write lock, caught up. What is written takes effect when the block ends."""
        try:
            with self.journal.writing():
                self.catch_up()
                yield
        finally:
            self._written = []
        self.catch_up()

    def append(self, bodies: Iterable[tuple[Body, bytes]], branch_id: str = MAIN) -> list[Entry]:
        """Write entries. They share one `recorded_at`, so that `known_at` never shows half a write."""
        if self._written:
            now = self._written[-1].recorded_at
        else:  # a clock that was set back must not reorder the journal
            now = datetime.now(UTC)
            now = max(now, self.entries[-1].recorded_at + timedelta(microseconds=1)) if self.entries else now
        entries = [Entry(p, branch_id, now, *pair) for p, pair in enumerate(bodies, self.next_position)]
        self.adopt(entries)
        return entries

    def adopt(self, entries: Sequence[Entry]) -> None:
        """Write entries as they are. Their positions must rise from `next_position` on."""
        self.journal.append(entry.row() for entry in entries)
        self._written += entries

    def rewrite(
        self, changes: Mapping[Entry, tuple[Body, bytes] | None], action: str, tombstones: Sequence[str] = ()
    ) -> None:
        """Replace entries in place, or with None delete them, leaving no trace of what they held."""
        positions = tuple(sorted(entry.position for entry in changes))
        self.graphs.discard()  # first, so that a crash cannot leave erased text in one
        self.journal.erase(positions)
        self.journal.append(replace(e, body=new[0], blob=new[1]).row() for e, new in changes.items() if new)
        self.append([(Rewrite(positions=positions, action=action, tombstones=tuple(tombstones)), b"")])

    def close(self) -> None:
        for branch in self._branches.values():
            branch.close()
        self._branches.clear()
        self.journal.close()

    def _reset(self, entries: list[Entry]) -> None:
        branches, self._branches = self._branches, {}
        vocabulary, self.vocabulary = self.vocabulary, _core_vocabulary()
        self.entries, self.owner, self.tombstones, self.forks = [], None, set(), {}
        self._take(entries)
        if vocabulary.extension == self.vocabulary.extension:
            self.vocabulary = vocabulary
        self._branches = branches
        self._outdated.update(branches)

    def _take(self, entries: list[Entry]) -> None:
        self.entries += entries
        for entry in entries:
            match entry.body:
                case Owner() as owner:
                    self.owner = owner
                case Ontology() as ontology:
                    self.vocabulary = Vocabulary(ontology)
                    self._outdated.update(self._branches)
                case Fork() as fork:
                    self.forks[entry.branch] = fork
                case Rewrite() as rewrite:
                    self.tombstones.update(rewrite.tombstones)
                case Rollback():
                    self._outdated.add(entry.branch)
                case _ if entry.branch in self._branches and entry.branch not in self._outdated:
                    self._branches[entry.branch].apply(entry)
