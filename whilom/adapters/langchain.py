"""The memory tools, for LangChain agents and LangGraph's ToolNode."""

from typing import Any

from ..kg.errors import import_extra
from .tools import MISTAKES, MemoryTools, complaint

try:
    from langchain_core.tools import BaseTool, ToolException
except ModuleNotFoundError:
    import_extra("langchain_core", "langgraph")
    raise

__all__ = ["langchain_tools"]


class _MemoryTool(BaseTool):
    source: MemoryTools

    def _to_args_and_kwargs(
        self, tool_input: str | dict[str, Any], tool_call_id: str | None
    ) -> tuple[tuple[str, ...], dict[str, Any]]:
        # Spread as keywords, an argument called "config" or "run_manager" would be taken for LangChain's.
        return (), {"arguments": tool_input}

    def _run(self, arguments: str | dict[str, Any]) -> str:
        try:
            return self.source._run(self.name, arguments)
        except MISTAKES as error:
            raise ToolException(complaint(error)) from error


def langchain_tools(tools: MemoryTools) -> list[BaseTool]:
    """A model's mistake comes back to it as a ToolMessage whose status is "error"."""
    return [
        _MemoryTool(
            name=tool.name,
            description=tool.description(),
            args_schema=tool.parameters(),
            handle_tool_error=True,
            source=tools,
        )
        for tool in tools._tools.values()
    ]
