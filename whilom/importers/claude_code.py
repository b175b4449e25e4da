"""Claude Code's transcripts: one event to a line, and much in the user's role that no user typed."""

import re
from collections.abc import Iterator
from dataclasses import replace

from .files import File
from .json_values import Value, read_each
from .records import NOTICE, Item, LeftOut, Record, as_object, label, spoken

_INJECTED = re.compile(
    r"<(system-reminder|(?:local-)?command-[a-z]+|bash-[a-z]+|ide_\w+|task-notification|[a-z-]+-hook)>"
    r".*?(?:</\1>|\Z)|\[Request interrupted by user[^\]\n]{0,40}\]",
    re.DOTALL,
)


def recognises(data: object) -> bool:
    if not isinstance(data, dict):
        return False
    return "leafUuid" in data or (
        "sessionId" in data and "type" in data and isinstance(data.get("message"), dict)
    )


def read(file: File) -> Iterator[Item]:
    return read_each(file, _event)


def _event(value: Value) -> Iterator[Item]:
    event = as_object(value.data, "An event")
    kind = (label(event.get("type")) or "user").lower()
    if kind not in ("user", "assistant") or event.get("isMeta") or event.get("isCompactSummary"):
        yield LeftOut(NOTICE)
        return
    if event.get("isSidechain"):
        # The "user" of a subagent is the main agent.
        yield LeftOut("between agents")
        return
    message = as_object(event.get("message"), '"message"')
    time, uuid = event.get("timestamp"), label(event.get("uuid"))
    for item in spoken(message, line=value.line, time=time, conversation=label(event.get("sessionId")) or 0):
        if isinstance(item, Record):
            text = _INJECTED.sub("", item.text) if item.role == "user" else item.text
            # A resumed session repeats earlier events under a new session id, so that is not in the key.
            yield replace(item, text=text, key=(uuid, item.role, text) if uuid and len(uuid) >= 32 else ())
