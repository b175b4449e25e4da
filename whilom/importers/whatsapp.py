"""WhatsApp's "Export chat" text, from Android and from iOS."""

import re
from collections.abc import Iterator, Sequence

from .content import role_named
from .decoding import lines
from .files import File
from .records import HEADING, NO_TEXT, NOTICE, Bad, Item, LeftOut, Record, label
from .times import CLOCK, NUMERIC_DATE

_STAMP = rf"(?:{NUMERIC_DATE},?\s{CLOCK}|{CLOCK},?\s{NUMERIC_DATE})"
_ENTRY = re.compile(rf"[\u200e\u200f]*(?:\[({_STAMP})\]|({_STAMP})\s[-–—])\s(.*)", re.DOTALL)
# A stamp with words in it ("9:30 nachm.") must not pass for the rest of the message above.
_ODD_ENTRY = re.compile(
    rf"\u200e?\[?{NUMERIC_DATE},?\s[^\d\n]{{0,12}}{CLOCK}[^\d\n]{{0,16}}(?:\]|\s-)\s[^:]{{1,80}}: "
)
_SAID = re.compile(r'([^:"“”\n]{1,80}):(?!//) ?(.*)', re.DOTALL)
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_PLACEHOLDER = re.compile(
    r"<[^<>\n]*(omitted|attached:[^<>\n]*)>|This message was deleted\.?|You deleted this message\.?|null"
)
_DECORATION = re.compile(r"\A\S+\.\w{2,4} \(file attached\)| ?<This message was edited>")


def recognises(head: Sequence[str]) -> bool:
    entries = [entry for line in head if (entry := _ENTRY.match(line))]
    speakers = [said[1] for entry in entries if (said := _SAID.match(entry[3]))]
    return any(map(_ENTRY.match, head[:5])) and not any(map(role_named, speakers))


def read(file: File) -> Iterator[Item]:
    start, stamp = 0, ""
    body: list[str] = []
    for number, line in enumerate(lines(file), 1):
        entry = _ENTRY.match(line)
        if entry or _ODD_ENTRY.match(line):
            if stamp:
                yield _entry(start, stamp, "\n".join(body))
            start, stamp, body = (
                (number, entry[1] or entry[2], [entry[3].rstrip()]) if entry else (number, "", [])
            )
            if not entry:
                yield Bad(number, f"The time in {line[:40]!r} cannot be read. Export with a 24-hour clock.")
        elif start:
            body.append(line.rstrip())
        elif line.strip():
            yield LeftOut(HEADING)
    if stamp:
        yield _entry(start, stamp, "\n".join(body))


def _entry(line: int, stamp: str, body: str) -> Item:
    said = _SAID.match(body)
    # iOS gives its own notices a sender too, and sets them apart with a left-to-right mark.
    if not said or said[2].startswith("\u200e"):
        return LeftOut(NOTICE)
    name, text = (_DIRECTION_MARKS.sub("", part).strip() for part in said.groups())
    if _PLACEHOLDER.fullmatch(text):
        return LeftOut(NO_TEXT)
    if not (speaker := label(name.lstrip("~"))):
        return Bad(line, "The speaker is empty. Write a name before the colon.")
    return Record(line=line, role="user", name=speaker, text=_DECORATION.sub("", text), time=stamp)
