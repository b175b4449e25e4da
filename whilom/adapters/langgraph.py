"""A LangGraph store whose items are messages in a user's memory."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, Literal

from ..kg import limits
from ..kg.errors import InputError, import_extra
from ..kg.model import digest
from ..kg.results import StoredMessage
from ._binding import AnyMemory, Binding, checked_id, time_after
from ._filters import check_filter, fits, starts_like

try:
    from langgraph.store.base import (
        BaseStore,
        GetOp,
        Item,
        ListNamespacesOp,
        Op,
        PutOp,
        Result,
        SearchItem,
        SearchOp,
        get_text_at_path,
        validate_op_namespace,
    )
except ModuleNotFoundError:
    import_extra("langgraph.store.base", "langgraph")
    raise

__all__ = ["WhilomStore"]

Namespace = tuple[str, ...]

# Each item is a conversation of its own, named by a digest. Its latest message is its value, with the data
# [namespace, key, when it was created if earlier, value]. All of this is part of the store format.
_PREFIX = "langgraph:"
_VERSIONS = 50
_TERSE = 3
"""A value of up to this many words says little without its key: "cuisine: Thai"."""


class WhilomStore(BaseStore):
    """Give `user_id` for one user's store, or `user_label`: the index of the user's id in every namespace.

    With `role="user"` the values are read as the user's own words, and become facts.
    """

    def __init__(
        self,
        memory: AnyMemory,
        *,
        user_id: str | None = None,
        user_label: int | None = None,
        role: Literal["user", "assistant"] = "assistant",
    ) -> None:
        if (user_id is None) == (user_label is None):
            raise InputError(
                'Say whose items these are, in one way: user_id="ana", or user_label=1 for namespaces '
                'such as ("memories", "ana").'
            )
        if user_label is not None and (type(user_label) is not int or user_label < 0):
            raise InputError(f"user_label={user_label!r} is not an index. Give 0 for the first label.")
        if role not in ("user", "assistant"):
            raise InputError(f'role={role!r} is refused. Give "user" or "assistant".')
        self._binding, self._user_label, self._role = Binding(memory), user_label or 0, role
        self._user_id = None if user_id is None else checked_id(user_id, "user_id")

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads see what stood before the batch, and the last put wins."""
        results: list[Result] = []
        puts: defaultdict[str, dict[str, PutOp]] = defaultdict(dict)
        for op in ops:
            validate_op_namespace(op)
            if isinstance(op, PutOp):
                puts[self._owner(op.namespace)][_conversation(op.namespace, op.key)] = op
                results.append(None)
            else:
                results.append(self._read(op))
        for user_id, own in puts.items():
            self._write(user_id, own)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: GetOp | SearchOp | ListNamespacesOp) -> Result:
        if isinstance(op, GetOp):
            user_id = self._owner(op.namespace)
            versions = self._versions(user_id, _conversation(op.namespace, op.key))
            return Item(**_fields(versions[-1], user_id)) if versions else None
        if op.limit < 0 or op.offset < 0:
            raise InputError(f"limit={op.limit} and offset={op.offset} are refused. Neither may be negative.")
        page = slice(op.offset, op.offset + op.limit)
        return self._search(op)[page] if isinstance(op, SearchOp) else self._namespaces(op)[page]

    def _search(self, op: SearchOp) -> list[SearchItem]:
        """The best match first. With no query, or with no score, the latest first."""
        check_filter(op.filter)
        prefix = tuple(op.namespace_prefix)
        found: list[SearchItem] = []
        for user_id in self._owners(prefix):
            messages = self._binding.memory.messages(user_id=user_id)
            items = {
                message_id: item
                for message_id, item in _items(messages, user_id).items()
                if item.namespace[: len(prefix)] == prefix and fits(item.value, op.filter or {})
            }
            if op.query and items:  # the items compete with the user's chats, so every message is ranked
                hits = self._binding.memory.search(
                    op.query, user_id=user_id, k=len(messages), kinds=["message"]
                )
                for hit in hits:
                    if hit.id in items:
                        items[hit.id].score = hit.score
            found += items.values()
        return sorted(found, key=lambda i: (i.score is not None, i.score or 0, i.updated_at), reverse=True)

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefix = next((tuple(c.path) for c in conditions if c.match_type == "prefix"), ())
        found = {
            item.namespace
            for user_id in self._owners(prefix[: prefix.index("*")] if "*" in prefix else prefix)
            for item in _items(self._binding.memory.messages(user_id=user_id), user_id).values()
        }
        for kind, path in conditions:
            step = 1 if kind == "prefix" else -1
            found = {namespace for namespace in found if starts_like(namespace[::step], path[::step])}
        return sorted({namespace[: op.max_depth] for namespace in found})

    def _write(self, user_id: str, puts: dict[str, PutOp]) -> None:
        """The new values go in before the old go out, so that a crash between the two loses nothing."""
        old = {conversation: self._versions(user_id, conversation) for conversation in puts}
        messages = [
            self._message(op, user_id, old[conversation]) | {"session_id": conversation}
            for conversation, op in puts.items()
            if op.value is not None
        ]
        if messages:
            self._binding.memory.add(messages, user_id=user_id)
        # Erasing rewrites the user's journal, so old values that no search can find may wait for a while.
        replaced = [
            message.id
            for conversation, versions in old.items()
            if puts[conversation].value is None or len(versions) >= _VERSIONS or any(m.text for m in versions)
            for message in versions
        ]
        if replaced:
            self._binding.memory.remove_messages(replaced, user_id=user_id)

    def _message(self, op: PutOp, user_id: str, versions: list[StoredMessage]) -> dict[str, Any]:
        if op.ttl is not None:
            raise InputError(f"ttl={op.ttl!r} is refused: this store's items do not expire. Leave it out.")
        if not isinstance(op.value, Mapping):
            raise InputError(f"The value {op.value!r:.80} is not a dict. Wrap it in one.")
        value = dict(op.value)
        if op.index is None:
            texts = list(_texts(value))
        else:
            texts = [text for path in op.index or () for text in get_text_at_path(value, path)]
        text = "\n".join(texts)[: limits.MESSAGE_CHARACTERS]
        # The user's id is left out, or forgetting their name would move every item to another namespace.
        labels = [None if label == user_id else label for label in op.namespace]
        created = (versions[0].data[2] or versions[0].at.timestamp()) if versions else None
        data = [labels, op.key, created, value]
        role = self._role if text else "system"
        return {"role": role, "content": text, "at": time_after(versions), "data": data}

    def _versions(self, user_id: str, conversation: str) -> list[StoredMessage]:
        return self._binding.memory.messages(user_id=user_id, conversation=conversation)

    def _owner(self, namespace: Namespace) -> str:
        if self._user_id is None and len(namespace) <= self._user_label:
            raise InputError(
                f"The namespace {namespace!r} names no user. Put the user's id at index {self._user_label}."
            )
        return self._user_id or namespace[self._user_label]

    def _owners(self, prefix: Namespace) -> list[str]:
        names_one = self._user_id is not None or len(prefix) > self._user_label
        return [self._owner(prefix)] if names_one else self._binding.memory.users()


def _conversation(namespace: Namespace, key: str) -> str:
    return _PREFIX + digest(*map(str, namespace), str(key), size=16)


def _items(messages: list[StoredMessage], user_id: str) -> dict[str, SearchItem]:
    """By the id of the message that holds each."""
    latest = {m.session_id: m for m in messages if m.data and (m.session_id or "").startswith(_PREFIX)}
    return {message.id: SearchItem(**_fields(message, user_id)) for message in latest.values()}


def _fields(message: StoredMessage, user_id: str) -> dict[str, Any]:
    labels, key, created, value = message.data
    return {
        "namespace": tuple(label or user_id for label in labels),
        "key": key,
        "value": value,
        "created_at": datetime.fromtimestamp(created, UTC) if created else message.at.astimezone(UTC),
        "updated_at": message.at.astimezone(UTC),
    }


def _texts(value: object, key: str = "", depth: int = 0) -> Iterator[str]:
    if depth > limits.STATE_DEPTH:
        raise InputError(f"A value is nested more than {limits.STATE_DEPTH} levels deep. Flatten it.")
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _texts(inner, str(name), depth + 1)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _texts(inner, key, depth + 1)
    elif value is not None and (text := str(value).strip()):
        is_sentence = len(text.split()) > _TERSE or text[-1] in ".!?"
        yield text if is_sentence else f"{key}: {text}"
