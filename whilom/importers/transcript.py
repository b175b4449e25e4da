"""Plain transcripts: "Name: text", with or without a time before or after the name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from .content import ChatRole, role_named
from .decoding import lines
from .fields import VOCABULARY, plain
from .files import File
from .records import HEADING, Item, LeftOut, Record, label
from .times import CLOCK, NUMERIC_DATE

_WORDS = VOCABULARY["transcript"]
_WORDED_DATE = r"(?:\d{1,2} [A-Za-z]{3,9}\.?|[A-Za-z]{3,9}\.? \d{1,2}),? \d{4}"
_DATED = rf"(?:{NUMERIC_DATE}|{_WORDED_DATE})(?:(?:,?\s|T){CLOCK}(?:\s?(?:Z|UTC|[+-]\d\d:?\d\d))?)?"
_BRACKETED = r"[\[(](?=[^\])]{0,60}\d[:./-]\d|[^\])]{0,60}\d{4})([^\])]{4,60})[\])]"
_TURN = re.compile(
    rf"(?:(?:{_BRACKETED}|({_DATED}|{CLOCK}))\s(?:[-–—|]\s)?)?"
    r"(?:\*\*)?([^\s:：\[(*\"“>#|`{-][^:：\[(*\"“,!?=]{0,39}?)"
    rf"(?:\s{_BRACKETED})?(?:\*\*)?\s?(?::(?![\d/\\:()])(?:\*\*)?\s?|：)(.*)",
    re.DOTALL,
)
_ROLE_HEADING = re.compile(r"#{1,4} (\w+):?\s*")
_PARTICLES = ("de", "da", "di", "del", "van", "von", "der", "bin", "al", "la", "le")


def recognises(head: Sequence[str]) -> bool:
    """Prose has a colon here and there. A transcript starts with a turn, and has a role or a second turn."""
    turns = [item for item in _turns(head) if isinstance(item, Record)]
    return bool(turns) and turns[0].line <= 6 and (len(turns) > 1 or turns[0].name is None or len(head) == 1)


def read(file: File) -> Iterator[Item]:
    return _turns(lines(file))


def _turns(text: Iterable[str]) -> Iterator[Item]:
    current: Record | None = None
    body: list[str] = []
    speakers: set[tuple[ChatRole, str | None]] = set()
    in_code = False
    for number, line in enumerate(map(str.rstrip, text), 1):
        turn = _turn(number, line)
        if turn and _takes_over(turn, current, speakers, in_code):
            if current:
                yield _finished(current, body)
            current, body, in_code = turn, [], False
            speakers.add((turn.role, turn.name))
            line = turn.text
        if current:
            body.append(line)
            in_code ^= line.count("```") % 2 == 1
        elif line:
            yield LeftOut(HEADING)
    if current:
        yield _finished(current, body)


def _finished(turn: Record, body: list[str]) -> Record:
    # "[00:12:07]" is a place in a recording, or a time on an unknown day.
    dated = turn.time is not None and not re.fullmatch(CLOCK, str(turn.time))
    return replace(turn, text="\n".join(body), time=turn.time if dated else None)


def _turn(number: int, line: str) -> Record | None:
    if (heading := _ROLE_HEADING.fullmatch(line)) and (role := role_named(heading[1])):
        return Record(line=number, role=role, text="")
    if not (match := _TURN.match(line)):
        return None
    time, text = match[1] or match[2] or match[4], match[5]
    name = (label(match[3]) or "").removesuffix(" said")
    if role := "user" if plain(name) in _WORDS["me"] else role_named(name):
        return Record(line=number, role=role, text=text, time=time)
    return (
        Record(line=number, role="user", name=name, text=text, time=time) if time or _is_name(name) else None
    )


def _is_name(name: str) -> bool:
    words = name.split()
    if not 1 <= len(words) <= 4 or plain(words[0]) in _WORDS["not_speakers"] or name[0].isdigit():
        return False
    return len(words) == 1 or not any(word[0].islower() and word not in _PARTICLES for word in words)


def _takes_over(
    turn: Record, current: Record | None, speakers: set[tuple[ChatRole, str | None]], in_code: bool
) -> bool:
    """Whether a line that looks like a turn is one, and not more of the message above."""
    if current is None or turn.time:
        return True
    if in_code:
        # A fence may never be closed, and even then the assistant's words must not become the user's.
        return current.role == "user" and (turn.role, turn.name) in speakers | {("assistant", None)}
    if turn.name is None or (turn.role, turn.name) in speakers:
        return True
    # Assistants write "Label: detail" all the time, and a label with nothing after it starts a list.
    in_reply = current.role == "assistant" and ("user", None) in speakers
    return not (in_reply or current.time or (not turn.text and current.text))
