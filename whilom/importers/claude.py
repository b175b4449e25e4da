"""Claude's export: conversations that list their messages, with a parent for each in newer exports."""

from collections.abc import Iterator
from typing import Any

from .files import File
from .json_values import Value, read_each
from .records import OTHER_BRANCH, Item, LeftOut, as_list, as_object, guarded, label, spoken


def recognises(data: object) -> bool:
    return isinstance(data, dict) and "chat_messages" in data


def read(file: File) -> Iterator[Item]:
    return read_each(file, _conversation)


def _conversation(value: Value) -> Iterator[Item]:
    chat = as_object(value.data, "A conversation")
    messages = as_list(chat.get("chat_messages"), '"chat_messages"')
    conversation = label(chat.get("uuid")) or value.line
    abandoned = _abandoned(messages, label(chat.get("current_leaf_message_uuid")))
    for number, message in enumerate(messages, 1):
        if isinstance(message, dict) and label(message.get("uuid")) in abandoned:
            yield LeftOut(OTHER_BRANCH)
        else:
            arguments = (message, value.line, conversation, chat.get("created_at"))
            yield from guarded(value.line, _message, *arguments, part=f"Message {number}")


def _abandoned(messages: list[Any], leaf: str | None) -> set[str]:
    """The messages that do not lead to the last one. Without a parent for each, there is no telling."""
    parents = {
        label(message.get("uuid")) or "": label(message.get("parent_message_uuid"))
        for message in messages
        if isinstance(message, dict)
    }
    if (
        not parents
        or not all(list(parents.values())[1:])
        or not any(parent in parents for parent in parents.values())
    ):
        return set()
    current: str | None = leaf if leaf in parents else next(reversed(parents))
    while current is not None and current in parents:
        current = parents.pop(current)
    return set(parents)


def _message(data: object, line: int, conversation: str | int, started: object) -> Iterator[Item]:
    message = as_object(data, "A message")
    if isinstance(attachments := message.get("attachments"), list) and attachments:
        yield LeftOut("attachments", len(attachments))
    # "text" repeats the parts with reasoning mixed in, so it serves only for exports without parts.
    turn = {"role": message.get("sender"), "content": message.get("content") or message.get("text")}
    yield from spoken(turn, line=line, time=message.get("created_at") or started, conversation=conversation)
