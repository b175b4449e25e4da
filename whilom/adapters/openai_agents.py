"""A Session and tools for the OpenAI Agents SDK."""

import asyncio
from collections.abc import Mapping
from typing import Any, cast

from ..importers.content import flatten
from ..kg import limits
from ..kg.errors import InputError, import_extra
from ..kg.model import REDACTED
from ..kg.results import StoredMessage
from ._binding import AnyMemory, Binding, checked_id, time_after
from ._catalogue import BUDGET, Tool
from .tools import MemoryTools

try:
    from agents import FunctionTool, SessionSettings, TResponseInputItem
    from agents.memory import SessionABC
    from agents.run_config import CallModelData, ModelInputData
except ModuleNotFoundError:
    import_extra("agents.memory", "openai-agents")
    raise

__all__ = ["WhilomSession", "agents_tools"]

# A message's data is [_ITEM, the item] or [_CLEARED]. These are stored, and no erasure hides a number.
_ITEM, _CLEARED = 1, 2


class WhilomSession(SessionABC):
    """One conversation of one user. Each item is a message, and what the user says in it becomes facts.

    `pop_item` and `clear_session` erase the items, and so their facts. With `keep_cleared`, clearing
    starts the history afresh and the user's memory keeps what was said.
    """

    def __init__(
        self,
        memory: AnyMemory,
        *,
        user_id: str,
        session_id: str,
        agent_id: str | None = None,
        budget: int = BUDGET,
        keep_cleared: bool = False,
        session_settings: SessionSettings | None = None,
    ) -> None:
        self._binding = Binding(memory)
        self._user_id = checked_id(user_id, "user_id")
        self.session_id = checked_id(session_id, "session_id")
        self.session_settings = session_settings
        self._agent_id, self._budget, self._keep_cleared = agent_id, budget, keep_cleared

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        items = [item for _, item in await asyncio.to_thread(self._history)]
        return items if limit is None or limit < 0 else items[max(0, len(items) - limit) :]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        await asyncio.to_thread(self._add, [_message(item) for item in items])

    async def pop_item(self) -> TResponseInputItem | None:
        return await asyncio.to_thread(self._pop)

    async def clear_session(self) -> None:
        await asyncio.to_thread(self._clear)

    async def recall(self, call: CallModelData[Any]) -> ModelInputData:
        """For `RunConfig.call_model_input_filter`: adds what bears on the user's latest message."""
        given = call.model_data
        messages = map(_message, reversed(given.input))
        query = next((m["content"] for m in messages if m["role"] == "user"), None)
        if not query:
            return given
        context = await asyncio.to_thread(self._context, query)
        instructions = f"{given.instructions}\n\n{context}" if given.instructions else context
        return ModelInputData(input=given.input, instructions=instructions)

    def _context(self, query: str) -> str:
        context = self._binding.memory.context(
            query[-limits.QUERY_CHARACTERS :],
            budget=self._budget,
            user_id=self._user_id,
            session_id=self.session_id,
            agent_id=self._agent_id,
        )
        return context.text

    def _add(self, messages: list[dict[str, Any]]) -> None:
        at = time_after(self._stored())
        self._binding.memory.add(messages, at=at, user_id=self._user_id, session_id=self.session_id)

    def _stored(self) -> list[StoredMessage]:
        """The conversation may also hold messages that were added in another way. They are not items."""
        messages = self._binding.memory.messages(user_id=self._user_id, conversation=self.session_id)
        return [m for m in messages if isinstance(m.data, list) and m.data[:1] in ([_ITEM], [_CLEARED])]

    def _history(self) -> list[tuple[str, TResponseInputItem]]:
        history: list[tuple[str, TResponseInputItem]] = []
        for message in self._stored():
            if message.data == [_CLEARED]:
                history.clear()
            elif (item := _item(message)) is not None:
                history.append((message.id, item))
        return history

    def _pop(self) -> TResponseInputItem | None:
        while history := self._history():
            message_id, item = history[-1]
            # If nothing was erased, another caller popped it first.
            if self._binding.memory.remove_messages([message_id], user_id=self._user_id).message_ids:
                return item
        return None

    def _clear(self) -> None:
        if self._keep_cleared:
            self._add([{"role": "system", "content": "", "data": [_CLEARED]}])
        else:
            self._binding.memory.remove_messages([m.id for m in self._stored()], user_id=self._user_id)


def agents_tools(tools: MemoryTools) -> list[FunctionTool]:
    """The tools, with strict schemas. A model's mistake comes back to it as text."""

    def convert(tool: type[Tool]) -> FunctionTool:
        async def invoke(_: object, arguments: str) -> str:
            return await tools.acall(tool.name, arguments)

        return FunctionTool(
            name=tool.name,
            description=tool.description(),
            params_json_schema=tool.parameters(),
            on_invoke_tool=invoke,
        )

    return [convert(tool) for tool in tools._tools.values()]


def _message(item: object) -> dict[str, Any]:
    """Only speech is searchable. Were a tool's output too, recall would find what it returned before."""
    if not isinstance(item, Mapping):
        raise InputError(f"{item!r:.80} is not a session item. Give a dict, as `to_input_list` does.")
    role = item.get("role")
    text = flatten(item)[: limits.MESSAGE_CHARACTERS] if role in ("user", "assistant") else ""
    return {"role": role if text else "system", "content": text, "data": [_ITEM, dict(item)]}


def _item(message: StoredMessage) -> TResponseInputItem | None:
    """Forgetting a word such as "assistant" also hides it where it is part of an item's form."""
    item = message.data[1]
    if message.role != "system" and "role" in item:
        item["role"] = message.role
    return None if _is_broken(item) else cast(TResponseInputItem, item)


def _is_broken(item: Mapping[str, Any]) -> bool:
    """Whether a model's API would refuse it, and so every later turn of the session."""
    form = [*item, *(str(item.get(key)) for key in ("type", "role", "status", "name"))]
    content = item.get("content")
    parts = [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
    return REDACTED in "".join(form) or any(map(_is_broken, parts))
