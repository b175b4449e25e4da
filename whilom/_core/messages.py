"""From what a caller passes to `add` to the messages that are stored."""

import reprlib
import secrets
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from ..importers.content import flatten, role_of
from ..kg import limits
from ..kg.errors import InputError
from ..kg.model import Message, Scope, digest
from .arguments import Id, Phrase, as_json, clean, validate
from .engine import Audience, Engine, Whose

_FIELDS = ("role", "content", "name", "at", "id", "session_id", "data")
_API_FIELDS = {"type", "status", "parts", "cache_control", "tool_call_id", "tool_calls"}
_LOOK_ALIKES = {"timestamp", "time", "date", "when", "speaker", "user_id", "message_id", "scope", "ttl"}


def place(audience: Audience, scope: Scope) -> tuple[Whose, str | None]:
    """The space that a scope is written to, and the task or session within it."""
    needs = {"user": ["user_id"], "agent": ["agent_id"]}.get(scope, ["user_id", f"{scope}_id"])
    for name in needs:
        if getattr(audience, name) is None:
            raise InputError(f"{name} is missing. Writing with scope={scope!r} needs {' and '.join(needs)}.")
    if scope == "agent":
        return audience.owners()[-1], None
    return audience.owners()[0], {"task": audience.task_id, "session": audience.session_id}.get(scope)


def read_messages(
    engine: Engine, given: object, audience: Audience, scope: Scope, at: object, ttl: timedelta | None
) -> list[Message]:
    """Check a whole batch, so that a refusal stores nothing."""
    items = [given] if isinstance(given, str | Mapping) else given
    if not isinstance(items, list | tuple):
        raise InputError(f"{reprlib.repr(given)} cannot be added. Give a string, or a list of message dicts.")
    if len(items) > limits.BATCH_MESSAGES:
        raise InputError(
            f"{len(items):,} messages are too many for one call. Add {limits.BATCH_MESSAGES:,} at most."
        )
    shared_at, now = engine.time(at, "at"), engine.now()
    template = Message(
        id="",
        text="",
        at=now,
        session_id=audience.session_id,
        scope=scope,
        scope_id=place(audience, scope)[1],
    )
    occurrences: Counter[str] = Counter()
    messages, size = [], 0
    for index, item in enumerate(items):
        try:
            message, stated_at = _read(
                engine, {"role": "user", "content": item} if isinstance(item, str) else item, template
            )
        except InputError as error:
            raise InputError(f"messages[{index}]: {error}") if items is given else error from None
        size += len(message.text) + len(message.data or "")
        if size > limits.BATCH_CHARACTERS:
            raise InputError(
                f"The messages hold over {limits.BATCH_CHARACTERS:,} characters. Add them in parts."
            )
        said = stated_at or shared_at
        message = replace(message, at=said or now, expires_at=(said or now) + ttl if ttl else None)
        if not message.id:
            message = replace(message, id=_content_id(message, occurrences) if said else secrets.token_hex(8))
        messages.append(message)
    return messages


def _read(engine: Engine, item: object, template: Message) -> tuple[Message, datetime | None]:
    if not isinstance(item, Mapping):
        raise InputError(f'{reprlib.repr(item)} is not a message. Give a dict with "role" and "content".')
    role, text = role_of(item), flatten(item)
    for key in item.keys() - _FIELDS - _API_FIELDS:
        # Model APIs keep adding fields to their own messages, but any other would be dropped unseen.
        if item[key] is not None and (role in ("user", "system") or key in _LOOK_ALIKES):
            raise InputError(f"A message has no field {key!r}. Its fields are: {', '.join(_FIELDS)}.")
    if len(text) > limits.MESSAGE_CHARACTERS:
        raise InputError(
            f"A message has {len(text):,} characters, and the limit is {limits.MESSAGE_CHARACTERS:,}. "
            "Use add_document for long texts."
        )
    given_id, name = item.get("id"), item.get("name") if "role" in item else None
    message = replace(
        template,
        id=validate(Id | None, str(given_id) if type(given_id) is int else given_id, "id") or "",
        role=role,
        text=clean(text),
        name=validate(Phrase | None, name or None, "name"),
        session_id=validate(Id | None, item.get("session_id"), "session_id") or template.session_id,
        data=None if item.get("data") is None else as_json(item["data"], "data"),
    )
    return message, engine.time(item.get("at"), "at")


def _content_id(message: Message, occurrences: Counter[str]) -> str:
    """The same turn gets the same id each time that it is added. Two "yes" turns in one call are two."""
    where = message.scope, message.scope_id, message.session_id, message.at.astimezone(UTC).isoformat()
    content = digest(*where, message.role, message.name, message.text, size=16)
    occurrences[content] += 1
    return digest(content, occurrences[content])


def tombstone(message: Message) -> str:
    """Marks an erased message. Other content under the same id is a new message."""
    return digest(message.id, message.text, size=16)
