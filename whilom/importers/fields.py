"""A message from named fields, under the many names that JSON keys and CSV columns have."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.resources import files

from ..kg.errors import InputError
from .content import role_named
from .records import Item, label, spoken

VOCABULARY: dict[str, dict[str, list[str]]] = tomllib.loads(
    (files(__package__) / "vocabulary.toml").read_text(encoding="utf-8")
)
_NAMES = VOCABULARY["fields"]
_ABOUT_TIME = re.compile(r"(?!updat|edit|modif|delet|expir|respons).*(timestamp|date|time)(utc|gmt|iso|ms)?")


@lru_cache(maxsize=1024)
def plain(key: str) -> str:
    """One spelling for Session ID, session_id and sessionId."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", key).casefold())


class Fields:
    def __init__(self, given: Mapping[str, object]) -> None:
        self._given = given
        self._values = {plain(key): value for key, value in reversed(list(given.items()))}

    def has(self, *meanings: str) -> bool:
        return any(name in self._values for meaning in meanings for name in _NAMES[meaning])

    def get(self, meaning: str) -> object:
        values = map(self._values.get, _NAMES[meaning])
        return next((value for value in values if value is not None and value != ""), None)

    def is_exchange(self) -> bool:
        """Whether it holds both what the user said and the assistant's reply."""
        asks = self.has("prompt", "content") or "user" in self._values
        return asks and self.has("reply") and not self.has("role")

    def messages(self) -> list[object] | None:
        """The list that makes this a conversation and not a message."""
        if self.has("role") or (self.is_exchange() and isinstance(self.get("prompt"), str)):
            return None
        return next(
            (value for value in map(self._values.get, _NAMES["messages"]) if isinstance(value, list)), None
        )

    def time(self) -> object:
        if (time := self.get("time")) is not None:
            return time
        date, clock = self.get("date"), self.get("clock")
        if date is not None and clock is not None:
            return clock if str(date) in str(clock) else f"{date} {clock}"
        others = (value for key, value in self._values.items() if _ABOUT_TIME.fullmatch(key))
        return date or clock or next((value for value in others if isinstance(value, str) and value), None)

    def read(self, line: int, conversation: str | int, time: object = None) -> Iterator[Item]:
        """The message. Its own conversation and time, if it has them, overrule the ones given."""
        if self.is_exchange():
            for half in self._halves():
                yield from half.read(line, conversation, time)
            return
        message = dict(self._given)
        name = None
        if self.has("role", "speaker", "name") and not ("call_id" in message and not self.has("role")):
            message["role"], name = self._speaker()
        if self.has("content"):
            content = self.get("content")
            message["content"] = str(content) if type(content) in (int, float) else content
        own_time = self.time()
        yield from spoken(
            message,
            line=line,
            name=name,
            time=time if own_time is None else own_time,
            conversation=self.conversation() or conversation,
            id=label(self.get("id")),
            owner=None if name else label(self.get("owner")),
        )

    def conversation(self) -> str | None:
        values = map(self._values.get, _NAMES["conversation"])
        return next(
            filter(None, (label(value) for value in values if not isinstance(value, list | dict))), None
        )

    def _halves(self) -> tuple["Fields", "Fields"]:
        asked, replied = self.get("prompt") or self.get("content"), self.get("reply")
        shared = {key: value for key, value in self._values.items() if key not in _NAMES["content"]}
        if not self.has("prompt", "content"):
            asked = shared.pop("user")
        names = (*_NAMES["name"], *_NAMES["speaker"])
        nameless = {key: value for key, value in shared.items() if key not in names}
        return (
            Fields({**shared, "role": "user", "content": asked}),
            Fields({**nameless, "role": "assistant", "content": replied}),
        )

    def _speaker(self) -> tuple[object, str | None]:
        role, speaker = self.get("role"), self.get("speaker")
        if isinstance(speaker, dict):
            role, speaker = role or speaker.get("role"), speaker.get("name")
        name = label(self.get("name")) or label(speaker)
        if role is None and self.has("role"):
            raise InputError('The role is empty. Use "user", "assistant", "system" or "tool".')
        if name is None and role is None:
            raise InputError("The speaker is empty. Give a name or a role.")
        stated = (speaker, self._values.get("type"), name)
        role = role or next((word for word in stated if isinstance(word, str) and role_named(word)), "user")
        return role, None if name is None or role_named(name) else name
