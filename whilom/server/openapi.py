"""Describes each operation for OpenAPI, from the signature of its method."""

import inspect
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model

from ..kg.results import Fact
from ..memory import Memory
from .operations import Operation

_TIME = "An ISO 8601 date or time."
_MEANINGS = {
    "user_id": "Whose memory this is.",
    "session_id": "The conversation. On a read it adds that scope to what is seen.",
    "task_id": "The task. On a read it adds that scope to what is seen.",
    "agent_id": "The agent. On a read it adds that scope to what is seen.",
    "messages": "A string, or messages with `role`, `content` and optionally `name`, `at` and `id`.",
    "at": f"When it was said. {_TIME}",
    "as_of": f"Hides what was not yet, or no longer, true then. {_TIME}",
    "known_at": f"Uses only what had been recorded by then. {_TIME}",
    "now": f'The time that "last week" counts from. {_TIME}',
    "ttl": 'How long it lasts: seconds, or a number with a unit, such as "12h" or "7d".',
    "checkpoint": "A checkpoint's id or label.",
    **dict.fromkeys(("valid_from", "valid_to", "since", "until"), _TIME),
}
_AS_JSON: dict[str, Any] = {
    "checkpoint": str,
    "ttl": float | str | None,
    **{name: str | None for name, meaning in _MEANINGS.items() if meaning.endswith(_TIME)},
}
"""Arguments for which Python takes objects that JSON does not have."""


class Problem(BaseModel):
    type: str = Field(description="The class of the error, such as InputError or NotFoundError.")
    message: str = Field(description="What was wrong, and the remedy.")


class Failure(BaseModel):
    error: Problem


def describe(operation: Operation) -> dict[str, Any]:
    """The arguments for FastAPI's `add_api_route`. They document the route, and check nothing."""
    method = getattr(Memory, operation.name)
    hints = get_type_hints(method, include_extras=True)
    fields: dict[str, Any] = {
        name: (
            _AS_JSON.get(name, hints[name]),
            Field(... if each.default is each.empty else each.default, description=_MEANINGS.get(name)),
        )
        for name, each in operation.parameters.items()
    }
    description = inspect.getdoc(method)
    if operation.name == "add_document":
        fields["text"] = (str, ...)
        description = "Index a text, for everyone or for one user. The same id replaces one."
    title = f"{operation.name.title().replace('_', '')}Arguments"
    schema = create_model(title, __config__=ConfigDict(extra="forbid"), **fields).model_json_schema()
    return {
        "operation_id": operation.name,
        "summary": operation.name,
        "description": description,
        "tags": [operation.group],
        "response_model": list[Fact] if operation.name == "events" else hints["return"],
        "responses": {"default": {"model": Failure, "description": "The call was refused, or failed."}},
        "openapi_extra": {
            "requestBody": {"required": True, "content": {"application/json": {"schema": schema}}},
            "security": [{"bearer": []}, {}],
        },
    }
