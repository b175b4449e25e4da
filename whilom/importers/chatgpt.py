"""ChatGPT's export: each conversation is a tree, of which the user sees one branch."""

import re
from collections.abc import Iterator
from typing import Any

from ..kg.errors import InputError
from .content import flatten, role_of
from .files import File
from .json_values import Value, read_each
from .records import OTHER_BRANCH, Item, LeftOut, Record, as_object, guarded, label

_REASONING = ("thoughts", "reasoning_recap")
_CITATION = re.compile(r" ?(?:【\d[^】\n]{0,200}】|\ue200\w*cite\ue202[^\ue201]{0,500}\ue201)")


def recognises(data: object) -> bool:
    return isinstance(data, dict) and isinstance(data.get("mapping"), dict)


def read(file: File) -> Iterator[Item]:
    return read_each(file, _conversation)


def _conversation(value: Value) -> Iterator[Item]:
    chat = as_object(value.data, "A conversation")
    nodes = {
        key: as_object(node, "A node") for key, node in as_object(chat.get("mapping"), '"mapping"').items()
    }
    conversation = label(chat.get("conversation_id") or chat.get("id")) or next(iter(nodes), "chatgpt")
    branch = _active_branch(nodes, label(chat.get("current_node")))
    if others := sum(1 for key, node in nodes.items() if node.get("message") and key not in branch):
        yield LeftOut(OTHER_BRANCH, others)
    time = chat.get("create_time")
    for key, node in reversed(branch.items()):
        if message := node.get("message"):
            time = (message.get("create_time") if isinstance(message, dict) else None) or time
            yield from guarded(
                value.line, _message, message, key, value.line, conversation, time, part=key[:60]
            )


def _active_branch(nodes: dict[str, dict[str, Any]], current: str | None) -> dict[str, dict[str, Any]]:
    """From the last message back to the first."""
    if current not in nodes:
        parents = {label(node.get("parent")) for node in nodes.values()}
        current = max(
            reversed([key for key in nodes if key not in parents]),
            key=lambda key: _time(nodes[key]),
            default=None,
        )
    branch = {}
    while current is not None and current in nodes:
        if current in branch:
            raise InputError(f"Message {current!r} is its own ancestor. Export the conversation again.")
        branch[current] = nodes[current]
        current = label(nodes[current].get("parent"))
    return branch


def _time(node: dict[str, Any]) -> float:
    message = node.get("message")
    time = message.get("create_time") if isinstance(message, dict) else None
    return time if isinstance(time, int | float) else 0


def _message(data: object, key: str, line: int, conversation: str, time: object) -> Iterator[Item]:
    message = as_object(data, "A message")
    author, content = (
        as_object(message.get("author"), '"author"'),
        as_object(message.get("content"), '"content"'),
    )
    if content.get("content_type") in _REASONING:
        yield LeftOut("hidden reasoning")
        return
    if content.get("content_type") == "user_editable_context":
        # Custom instructions, inside ChatGPT's own wording and repeated in every conversation.
        yield LeftOut("copies of the custom instructions")
        return
    parts = content.get("parts") or content.get("text") or content.get("result")
    turn = {"role": author.get("role"), "content": parts}
    role, text = role_of(turn), flatten(turn)
    metadata = message.get("metadata")
    if text and isinstance(metadata, dict) and metadata.get("is_visually_hidden_from_conversation"):
        role = "system" if role == "user" else role  # the user never saw it, so never typed it
    if role == "assistant":
        text = _CITATION.sub("", text)
        if text and (tool := label(message.get("recipient"))) not in (None, "all"):
            text = f"[call {tool}({text})]"
    yield Record(line=line, role=role, text=text, time=time, conversation=conversation, key=(key, text))
