"""Checkpoints, rollback and branches. Each is one journal entry that names a position; nothing is copied."""

import json
import secrets
from dataclasses import replace

from ..kg.branch import lineage
from ..kg.edits import Edit, Merge
from ..kg.entries import Entry, Fork, Mark, Rewrite, Rollback
from ..kg.errors import InputError, NotFoundError
from ..kg.results import AuditEntry, Checkpoint
from ..kg.space import Space
from .arguments import as_json
from .engine import Engine, Whose


def whose_checkpoint(checkpoint: Checkpoint | str, user_id: str | None, agent_id: str | None) -> Whose:
    if isinstance(checkpoint, Checkpoint) and user_id is None and agent_id is None:
        return Whose.of(checkpoint.user_id, checkpoint.agent_id)
    return Whose.of(user_id, agent_id)


def checkpoint(engine: Engine, whose: Whose, label: str | None, state: object) -> Checkpoint:
    mark = Mark(id=secrets.token_hex(8), label=label, state=as_json(state, "state"))
    with engine.writing(whose) as (space, _):
        (entry,) = space.append([(mark, b"")], engine.branch_id(whose))
    return _public(entry, whose)


def checkpoints(engine: Engine, whose: Whose) -> list[Checkpoint]:
    with engine.reading(whose) as (space, _):
        return [_public(entry, whose) for entry in _marks(space, engine.branch_id(whose))]


def rollback(engine: Engine, whose: Whose, wanted: Checkpoint | str) -> Checkpoint:
    branch_id = engine.branch_id(whose)
    with engine.reading(whose) as (space, _):
        _find(space, branch_id, wanted)  # before the write, which would create an unknown user's journal
        with engine.writing(whose):
            entry = _find(space, branch_id, wanted)
            space.append([(Rollback(branch=entry.branch, position=entry.position), b"")], branch_id)
    return _public(entry, whose)


def branch(engine: Engine, whose: Whose, wanted: Checkpoint | str, name: str) -> Engine:
    branch_id = secrets.token_hex(8)
    with engine.writing(whose) as (space, _):
        if any(fork.name == name for fork in space.forks.values()):
            raise InputError(
                f"A branch called {name!r} exists. Open it with open_branch, or choose another name."
            )
        entry = _find(space, engine.branch_id(whose), wanted)
        space.append([(Fork(name=name, branch=entry.branch, position=entry.position), b"")], branch_id)
    return replace(engine, fork=(whose, branch_id))


def branches(engine: Engine, whose: Whose) -> list[str]:
    with engine.reading(whose) as (space, _):
        return sorted(fork.name for fork in space.forks.values())


def open_branch(engine: Engine, whose: Whose, name: str) -> Engine:
    with engine.reading(whose) as (space, _):
        return replace(engine, fork=(whose, _branch_id(space, name)))


def drop_branch(engine: Engine, whose: Whose, name: str) -> None:
    with engine.writing(whose) as (space, _):
        branch_id = _branch_id(space, name)
        children = sorted(fork.name for fork in space.forks.values() if fork.branch == branch_id)
        if children:
            raise InputError(f"The branches {children} were made from {name!r}. Drop them first.")
        space.rewrite({entry: None for entry in space.entries if entry.branch == branch_id}, "drop_branch")


def audit(engine: Engine, whose: Whose) -> list[AuditEntry]:
    with engine.reading(whose) as (space, _):
        own = _own_or_inherited(space, engine.branch_id(whose))
        labels = {e.position: e.body.label or e.body.id for e in space.entries if isinstance(e.body, Mark)}
        trail = []
        for entry in space.entries:
            match entry.body:
                case Rewrite(action=action) if action:
                    detail = ""
                case Fork(name=name, position=position) if (
                    entry.branch == engine.branch_id(whose) or not engine.fork
                ):
                    action, detail = "branch", f"{name} from {labels.get(position)}"
                case _ if entry not in own:
                    continue
                case Edit() as edit:
                    action, detail = edit.action, ", ".join(sorted({a.message_id for a in edit.anchors}))
                case Merge(name=name, into=into):
                    action, detail = ("split", name) if name == into else ("merge", f"{name} into {into}")
                case Mark():
                    action, detail = "checkpoint", labels[entry.position]
                case Rollback(position=position):
                    action, detail = "rollback", f"to {labels.get(position)}"
                case _:
                    continue
            trail.append(AuditEntry(at=entry.recorded_at, action=action, detail=detail))
        return trail


def _own_or_inherited(space: Space, branch_id: str) -> set[Entry]:
    """A branch's own entries, also those that were rolled back, and what it was forked with."""
    fork = space.forks.get(branch_id)
    inherited = lineage(space.entries, fork.branch, fork.position) if fork else []
    return {*inherited, *(entry for entry in space.entries if entry.branch == branch_id)}


def _marks(space: Space, branch_id: str) -> list[Entry]:
    marks = (entry for entry in _own_or_inherited(space, branch_id) if isinstance(entry.body, Mark))
    return sorted(marks, key=lambda entry: entry.position)


def _find(space: Space, branch_id: str, wanted: Checkpoint | str) -> Entry:
    """By id, or the latest with that label."""
    name = wanted.id if isinstance(wanted, Checkpoint) else wanted
    for entry in reversed(_marks(space, branch_id)):
        if isinstance(entry.body, Mark) and name in (entry.body.id, entry.body.label):
            return entry
    raise NotFoundError(f"No checkpoint here has the id or label {name!r}. checkpoints() lists them.")


def _branch_id(space: Space, name: str) -> str:
    for branch_id, fork in space.forks.items():
        if fork.name == name:
            return branch_id
    raise NotFoundError(f"No branch here is called {name!r}. branches() lists them.")


def _public(entry: Entry, whose: Whose) -> Checkpoint:
    assert isinstance(entry.body, Mark)
    return Checkpoint(
        id=entry.body.id,
        label=entry.body.label,
        state=json.loads(entry.body.state),
        at=entry.recorded_at,
        user_id=whose.id if whose.kind == "user" else None,
        agent_id=whose.id if whose.kind == "agent" else None,
    )
