"""A memory block and tools for LlamaIndex."""

import asyncio
from collections import Counter, defaultdict
from typing import Any

from pydantic import Field, PrivateAttr

from ..kg import limits
from ..kg.errors import import_extra
from ..kg.model import digest
from ._binding import AnyMemory, Binding, checked_id
from ._catalogue import BUDGET, Tool
from .tools import MemoryTools

try:
    from llama_index.core.llms import ChatMessage
    from llama_index.core.memory import BaseMemoryBlock
    from llama_index.core.tools import FunctionTool, ToolMetadata
except ModuleNotFoundError:
    import_extra("llama_index.core", "llama-index")
    raise

__all__ = ["WhilomBlock", "llama_index_tools"]

Said = tuple[str, str]
"""A role and its words."""


class WhilomBlock(BaseMemoryBlock[str]):
    """Stores a chat as it goes, and puts what bears on the user's latest message into the prompt.

    LlamaIndex hands a block only the messages that overflow the chat's history, which in a short chat is
    none. So this one also stores those that it is shown when it is read.
    """

    name: str = "whilom"
    memory: AnyMemory = Field(exclude=True)
    user_id: str
    agent_id: str | None = None
    budget: int = Field(default=BUDGET, gt=0)

    _overflowed: defaultdict[str, Counter[str]] = PrivateAttr(
        default_factory=lambda: defaultdict[str, Counter[str]](Counter)
    )
    """For each session, how often each turn has left the history, so that a repeat gets a new id."""

    def model_post_init(self, context: Any, /) -> None:
        checked_id(self.user_id, "user_id")

    async def _aget(self, messages: list[ChatMessage] | None = None, **block_kwargs: Any) -> str:
        turns, session_id = _spoken(messages or []), block_kwargs.get("session_id")
        if len(turns) > 1 and turns[-1] == turns[-2]:
            turns.pop()  # an agent passes as `input` the message that it has just put in the history
        query = next((text for role, text in reversed(turns) if role == "user"), None)
        context = await asyncio.to_thread(self._context, query, session_id) if query else ""
        if session_id and self.accept_short_term_memory:
            await asyncio.to_thread(self._store, turns, session_id, self._overflowed[session_id].copy())
        return context

    async def _aput(self, messages: list[ChatMessage]) -> None:
        session_id = messages[0].additional_kwargs.get("session_id") if messages else None
        counts = self._overflowed[session_id] if session_id else Counter[str]()
        await asyncio.to_thread(self._store, _spoken(messages), session_id, counts)

    def _store(self, turns: list[Said], session_id: str | None, counts: Counter[str]) -> None:
        """Within a session a turn always gets the same id, so it is stored once, and stays forgotten."""
        messages = []
        for role, text in turns:
            turn = digest(session_id, role, text)
            counts[turn] += 1
            message_id = digest(turn, counts[turn]) if session_id else None
            messages.append({"role": role, "content": text, "id": message_id})
        Binding(self.memory).memory.add(messages, user_id=self.user_id, session_id=session_id)

    def _context(self, query: str, session_id: str | None) -> str:
        context = Binding(self.memory).memory.context(
            query[-limits.QUERY_CHARACTERS :],
            budget=self.budget,
            user_id=self.user_id,
            session_id=session_id,
            agent_id=self.agent_id,
        )
        return context.text


def llama_index_tools(tools: MemoryTools) -> list[FunctionTool]:
    """A model's mistake comes back to it as text."""

    def convert(tool: type[Tool]) -> FunctionTool:
        def call(**arguments: Any) -> str:
            return tools.call(tool.name, arguments)

        metadata = ToolMetadata(name=tool.name, description=tool.description(), fn_schema=tool)
        return FunctionTool(fn=call, metadata=metadata)

    return [convert(tool) for tool in tools._tools.values()]


def _spoken(messages: list[ChatMessage]) -> list[Said]:
    roles = {"user": "user", "assistant": "assistant", "model": "assistant", "chatbot": "assistant"}
    return [(roles[m.role.value], m.content) for m in messages if m.role.value in roles and m.content]
