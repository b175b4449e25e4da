"""Slack's export: a folder for each channel, a file for each day, and users.json above them."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial

from ..kg.errors import InputError
from .decoding import detect_encoding
from .files import File
from .json_values import Value, read_each, values
from .records import NOTICE, Item, LeftOut, Record, as_object, label

_SAID = (
    None,
    "thread_broadcast",
    "reply_broadcast",
    "me_message",
    "file_share",
    "file_comment",
    "bot_message",
)
_MARKUP = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")

People = dict[str, tuple[str, ...]]
"""Each user's names by id, the fullest first."""


def recognises(data: object) -> bool:
    if not isinstance(data, dict) or "role" in data:
        return False
    return "ts" in data and "type" in data and ("user" in data or "bot_id" in data or "subtype" in data)


def read(file: File) -> Iterator[Item]:
    users = file.neighbours.get(file.path.parent.parent / "users.json")
    return read_each(
        file, partial(_message, channel=file.path.parent.name, people=_people(users) if users else {})
    )


@lru_cache(maxsize=1)
def _people(file: File) -> People:
    people: People = {}
    for value in values(replace(file, encoding=detect_encoding(file))):
        if not isinstance(value, Value):
            raise InputError(f"{file.name}, line {value.line}: {value.reason}")
        user = as_object(value.data, f"A user in {file.name}")
        people[label(user.get("id")) or ""] = _names(user.get("profile"), user)
    return people


def _names(*profiles: object) -> tuple[str, ...]:
    known = [profile for profile in profiles if isinstance(profile, dict)]
    keys = ("real_name", "display_name", "name", "username")
    return tuple(filter(None, (label(profile.get(key)) for key in keys for profile in known)))


def _message(value: Value, channel: str, people: People) -> Iterator[Item]:
    message = as_object(value.data, "A message")
    if message.get("subtype") not in _SAID:
        yield LeftOut(NOTICE)
        return
    if isinstance(comment := message.get("comment"), dict):
        message = {**message, "user": comment.get("user"), "text": comment.get("comment")}
    written, time = message.get("text") or "", message.get("ts")
    user = label(message.get("user") or message.get("bot_id") or message.get("username"))
    if not isinstance(written, str) or user is None or time is None:
        raise InputError('A Slack message needs a "user", a "ts" and a string as its "text".')
    names = (*(people.get(user) or _names(message.get("user_profile"), message)), user)
    is_bot = message.get("bot_id") or message.get("subtype") == "bot_message" or user == "USLACKBOT"
    thread = label(message.get("thread_ts"))
    yield Record(
        line=value.line,
        role="tool" if is_bot else "user",
        text=html.unescape(_MARKUP.sub(partial(_shown, people=people), written)),
        name=names[0],
        aliases=names[1:],
        time=time,
        conversation=f"#{channel}/{thread}" if thread else f"#{channel}",
        # Channels and people are renamed between exports, so no name is in the key.
        key=(user, _MARKUP.sub(r"<\1\2>", written)),
    )


def _shown(markup: re.Match[str], people: People) -> str:
    """A mention or a link as Slack displays it."""
    sign, target, caption = markup.groups()
    if sign == "@":
        return f"@{(people.get(target) or [caption or target])[0]}"
    if sign:
        return f"{'#' if sign == '#' else '@'}{(caption or target).lstrip('@')}"
    return f"{caption} ({target})" if caption and caption not in target else caption or target
