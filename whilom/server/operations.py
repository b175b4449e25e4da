"""The methods of `Memory` that HTTP offers, and what a token limited to one user may do with them."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

from ..kg.errors import InputError
from ..memory import Memory
from .guard import RefusedError

Group = Literal["Writing", "Reading", "Editing", "Erasing"]

LONGEST_LIMITED_QUERY = 30
"""Seconds of Cypher for a limited token, so that one user cannot hold the workers that all share."""

_LOCAL_ONLY = {"self", "path", "progress"}
_METHODS: dict[Group, str] = {
    "Writing": "add remember add_document checkpoint",
    "Reading": "facts history search context events profile messages entities documents cypher explain "
    "audit checkpoints export users stats",
    "Editing": "correct retract restore merge_entities split_entity rollback",
    "Erasing": "forget forget_user remove_document end_task end_session prune",
}


@dataclass(frozen=True)
class Operation:
    name: str
    group: Group
    parameters: Mapping[str, inspect.Parameter]

    @classmethod
    def of(cls, name: str, group: Group) -> "Operation":
        parameters = inspect.signature(getattr(Memory, name)).parameters
        return cls(name, group, {key: each for key, each in parameters.items() if key not in _LOCAL_ONLY})

    def call(self, memory: Memory, arguments: Mapping[str, Any], limited_to: str | None) -> object:
        """`Memory` checks the values, so that they are refused in the same words as in Python."""
        self._check_names(arguments)
        if limited_to is not None:
            if self.name == "users":
                return [limited_to]
            self._check_reach(arguments, limited_to)
        return getattr(memory, self.name)(**arguments)

    def _check_names(self, arguments: Mapping[str, Any]) -> None:
        known = list(self.parameters)
        takes = f"It takes: {', '.join(known)}." if known else "It takes none."
        if self.name == "add_document" and arguments.get("text") is None:
            raise InputError('Over HTTP, add_document() reads no path. Send the document itself as "text".')
        for name in arguments:
            if name not in known:
                guess = "".join(
                    f" Did you mean {match!r}?" for match in get_close_matches(name[:80], known, 1)
                )
                raise InputError(f"{self.name}() has no argument {name[:80]!r}.{guess} {takes}")
        for name, parameter in self.parameters.items():
            if parameter.default is parameter.empty and name not in arguments:
                raise InputError(f"{self.name}() needs the argument {name!r}. {takes}")

    def _check_reach(self, arguments: Mapping[str, Any], user: str) -> None:
        # With no user_id a call reaches the shared documents or the whole store, so it is never implied.
        if arguments.get("user_id") != user:
            raise _forbidden(f"This token reaches only the user {user!r}. Send that as user_id.")
        if "scope" in self.parameters:
            changes_agent = arguments.get("scope") == "agent"
        else:
            changes_agent = self.group != "Reading" and arguments.get("agent_id") is not None
        if changes_agent:
            raise _forbidden("This token cannot change an agent's memory. Use one that has no user.")
        timeout = arguments.get("timeout")
        if isinstance(timeout, int | float) and timeout > LONGEST_LIMITED_QUERY:
            raise _forbidden(f"This token allows a timeout of {LONGEST_LIMITED_QUERY} seconds at most.")


def _forbidden(message: str) -> RefusedError:
    return RefusedError(403, "ForbiddenError", message)


OPERATIONS = [Operation.of(name, group) for group, names in _METHODS.items() for name in names.split()]
