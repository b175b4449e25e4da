"""Function-calling schemas and their dispatcher, for any agent loop."""

import asyncio
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import ValidationError
from pydantic_core import to_json

from ..kg.errors import InputError, NotFoundError, QueryError
from ._binding import AnyMemory, Binding, checked_id
from ._catalogue import CATALOGUE, Scopes, Tool

Arguments = Mapping[str, Any] | str | None

MISTAKES = (InputError, NotFoundError, QueryError)
"""The errors that a model can put right by calling again."""
LONGEST_RESULT = 100_000


class MemoryTools:
    """The tools of one user's memory. `only` names those to offer; `read_only` leaves out all that write."""

    def __init__(
        self,
        memory: AnyMemory,
        *,
        user_id: str,
        only: Sequence[str] | None = None,
        read_only: bool = False,
        session_id: str | None = None,
        task_id: str | None = None,
        agent_id: str | None = None,
    ) -> None:
        self._binding = Binding(memory)
        self._scopes = Scopes(
            user_id=checked_id(user_id, "user_id"),
            session_id=None if session_id is None else checked_id(session_id, "session_id"),
            task_id=None if task_id is None else checked_id(task_id, "task_id"),
            agent_id=None if agent_id is None else checked_id(agent_id, "agent_id"),
        )
        offered = {name: tool for name, tool in CATALOGUE.items() if tool.effect == "reads" or not read_only}
        names = offered if only is None else [only] if isinstance(only, str) else only
        self._tools = {name: _find(name, offered) for name in names}

    def schemas(self, format: Literal["openai", "responses", "anthropic"] = "openai") -> list[dict[str, Any]]:
        """The `tools` argument of OpenAI's Chat Completions or Responses API, or of Anthropic's Messages."""
        if format not in ("openai", "responses", "anthropic"):
            raise InputError(f'format={format!r} is unknown. Give "openai", "responses" or "anthropic".')
        key = "input_schema" if format == "anthropic" else "parameters"
        functions = [
            {"name": tool.name, "description": tool.description(), key: tool.parameters()}
            for tool in self._tools.values()
        ]
        if format == "responses":
            return [{"type": "function", **function, "strict": False} for function in functions]
        return (
            functions if format == "anthropic" else [{"type": "function", "function": f} for f in functions]
        )

    def call(self, name: str, arguments: Arguments = None) -> str:
        """Run a model's call, given as a dict or as JSON, and return the text to send back to it.

        The model's own mistakes come back as text that starts with "Error:". A failing store raises.
        """
        try:
            return self._run(name, arguments)
        except MISTAKES as error:
            return complaint(error)

    async def acall(self, name: str, arguments: Arguments = None) -> str:
        """`call`, in a worker thread."""
        return await asyncio.to_thread(self.call, name, arguments)

    def _run(self, name: str, arguments: Arguments) -> str:
        call = _read(_find(name, self._tools), arguments)
        result = call.run(self._binding.memory, self._scopes)
        if isinstance(result, str):
            return result
        text = to_json(result, fallback=str, bytes_mode="base64", inf_nan_mode="strings").decode()
        if call.effect == "reads" and len(text) > LONGEST_RESULT:
            raise InputError(
                f"The result has {len(text):,} characters, and the limit is {LONGEST_RESULT:,}. Ask for less."
            )
        return text


def complaint(error: Exception) -> str:
    """An error as a model should read it. Memory's remedies name methods, which a model cannot call."""
    message = re.sub(
        r"\w+\(\) lists [\w ]+\.$", "The history and recall tools show what is held.", str(error)
    )
    return "Error: " + re.sub(r"call forget_user\.$", "the application must do it.", message)


def _find(name: str, tools: Mapping[str, type[Tool]]) -> type[Tool]:
    if name not in tools:
        raise InputError(f"There is no tool {name!r} here. Choose from: {', '.join(tools)}.")
    return tools[name]


def _read(tool: type[Tool], arguments: Arguments) -> Tool:
    takes = f"It takes: {', '.join(tool.model_fields)}."
    try:
        given = json.loads(arguments or "{}") if isinstance(arguments, str | None) else arguments
    except (ValueError, RecursionError) as error:
        raise InputError(f"The arguments of {tool.name} are not JSON ({error}). {takes}") from None
    if not isinstance(given, Mapping):
        raise InputError(f"The arguments of {tool.name} must be a JSON object. {takes}")
    try:
        return tool.model_validate(dict(given))
    except ValidationError as error:
        wordings = {
            "extra_forbidden": "has no argument {name!r}",
            "missing": "needs the argument {name!r}",
        }
        problems = (
            wordings.get(e["type"], "refuses {name}={value!r:.60}: {reason}").format(
                name=".".join(map(str, e["loc"])), value=e["input"], reason=e["msg"].replace("Input", "it")
            )
            for e in error.errors()
        )
        raise InputError(f"{tool.name} {', and '.join(problems)}. {takes}") from None
