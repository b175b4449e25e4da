"""Which sentences of a message are the speaker's own words, and worth the cost of tagging."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...kg.model import Turn
from .lexicon import CORRECTIONS, SCREEN, either, finder

MAX_WORDS = 3000
"""How much of one message is read. The rest stays searchable as text."""
_MAX_CHARACTERS = 60_000
_TAIL = 4000
"""A question often follows a long paste, so the end of an overlong message is read too."""
_LONGEST_SENTENCE = 700
_CHATTY = 70
"""In a message of more words than this, impersonal sentences are taken for pasted or expository text."""

_CODE = re.compile(
    r"(```|~~~).*?(?:\1|\Z)|^[ \t]*>.*?$|^(?: {4}|\t).*?$|\[[^\]\n]{12,400}\]|<(\w+)>.*?</\2>", re.S | re.M
)
_QUOTATION = re.compile(r'"[^"]{1,3000}"|(?<![\w])\'(?:[^\'\n]|(?<=\w)\'(?=\w)){1,600}\'(?!\w)')
_BOUNDARY = re.compile(r"[.!?…]+[\"')]*(?=\s|$)|\n|[\U0001f300-\U0001faff☀-➿]+")
_ABBREVIATION = re.compile(
    r"(?:\b(?:dr|mr|mrs|ms|prof|st|mt|jr|sr|vs|approx|e\.g|i\.e|inc|ltd|no(?=\. ?\d))|(?:^"
    r"|(?-i:[A-Z])\w*\.? |\b(?:of|by|like) |\.)(?-i:[A-Z]))\Z",
    re.I,
)
_NOT_PROSE = re.compile(
    r"[{}=<>|\\]|\w\(\)|\);|^\W*\d{4}-\d\d-\d\d[ T]\d\d:|\b(?-i:INFO|WARN|ERROR|DEBUG|TRACE)\b"
)
_HEADER = re.compile(
    r"^(?:from|subject|dear|to whom)\b[^\n]{0,80}[:,][^\n]{0,80}\n|^-+ ?(?:forwarded|original)", re.I | re.M
)
_ROLE_PLAY, _ROLE_PLAY_OVER = finder(SCREEN["role_play"]), finder(SCREEN["role_play_over"])
_LASTING_ROLE_PLAY = finder(
    cue for cue in SCREEN["role_play"] if "play" in cue or cue in ("pretend", "in character")
)
_PASTING = finder(SCREEN["pasting"])
_PERSONAL = re.compile(rf"(?<![\w'])(?:{either(SCREEN['first_person'])})(?![\w'])", re.I)
_THIRD_PERSON = re.compile(r"\W*(?:he|she|his|her)\b", re.I)
_ASKING = re.compile(
    r"\W*(?:(?:also|and|so|but|ok),? )?(?:wh(?:at|ich|y|o|ere|en)|how|can|could|would|should|do|does|did|is"
    r"|are|any)\b",
    re.I,
)
_TELLING = re.compile(
    r"\b(?:my|our|i'm|i've|i am|i have|im|since|because|considering|given|as a)\b|[,;—–] *(?:i|we)\b| - ",
    re.I,
)
_POINTING_BACK = re.compile(
    r"(?:\d|two|three|four|five|six|seven|eight|nine|ten) (?:\w+ )?(?:ones|of them)\b"
)
_DECIDING = finder(SCREEN["assistant_decides"])
_DECIDING_BRIEFLY = finder(SCREEN["assistant_decides"] | SCREEN["assistant_intends"])
_ACTING = re.compile(rf"\bI(?:'ve| have)? (?:just |now )?(?:{either(SCREEN['assistant_acts'])})\b")
_REPORTING = re.compile(r"\b(?:id|number|code|reference|ticket)(?: is|:) \W{0,2}[A-Z#-]{0,8}\d[\w-]{2}", re.I)
_ILLUSTRATING = re.compile(r"\b(?:example|e\.g\.|sample|template|for instance|suppose|imagine|story)\b", re.I)
_SHORT_REPORT = 1200
CORRECTING, CHANGING = finder(CORRECTIONS["cues"]), finder(CORRECTIONS["changes"])


class Sentence(NamedTuple):
    text: str
    start: int


def plain(text: str) -> str:
    """The same text, character for character, with one kind of quotation mark and no markup."""
    return text.translate(_PLAIN)


_PLAIN = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "*": " ", "\r": " ", "\xa0": " "})


def sentences_to_read(turn: Turn) -> list[Sentence]:
    message = turn.message
    if message.role == "assistant":
        return [] if _is_role_play(turn) else list(_own_reports(message.text))
    if message.role != "user" or _is_role_play(turn):
        return []
    text = _own_words(message.text)
    is_chatty = len(text.split()) <= _CHATTY
    chosen, budget, follows_personal = [], MAX_WORDS, False
    for sentence in split_sentences(text):
        if _ROLE_PLAY.search(sentence.text):
            chosen += _before_make_believe(sentence)
            break
        is_personal = bool(_PERSONAL.search(sentence.text))
        is_wanted = is_chatty or is_personal or (follows_personal and _THIRD_PERSON.match(sentence.text))
        follows_personal = is_personal
        is_pointed_at = _POINTING_BACK.search(
            text, sentence.start + len(sentence.text), sentence.start + len(sentence.text) + 80
        )
        if _is_prose(sentence.text) and (is_pointed_at or (is_wanted and not _only_asks(sentence.text))):
            budget -= len(sentence.text.split())
            if budget < 0:
                break
            chosen.append(sentence)
    return chosen


def split_sentences(text: str) -> Iterator[Sentence]:
    start = 0
    for match in _BOUNDARY.finditer(text):
        if match[0] == "." and _ABBREVIATION.search(text, max(match.start() - 14, 0), match.start()):
            continue
        yield from _trimmed(text, start, match.end())
        start = match.end()
    yield from _trimmed(text, start, len(text))


def _trimmed(text: str, start: int, end: int) -> Iterator[Sentence]:
    piece = text[start:end]
    if any(character.isalnum() for character in piece):
        yield Sentence(piece.strip(), start + len(piece) - len(piece.lstrip()))


def _own_words(text: str) -> str:
    """The message with code, quotations and pasted text blanked out, so that offsets still hold."""
    if len(text) > _MAX_CHARACTERS:
        head, tail = text.rfind("\n", 0, _MAX_CHARACTERS - _TAIL) + 1, text.find("\n", len(text) - _TAIL)
        is_in_code = text.count("```", 0, tail) % 2 == 1
        ending = "" if tail < 0 or is_in_code else _own_words(text[tail:])
        return _own_words(text[:head]).ljust(len(text) - len(ending)) + ending
    text = _CODE.sub(lambda match: "\n".ljust(len(match[0])), plain(text))
    text = _QUOTATION.sub(
        lambda match: match[0] if _is_title(match[0]) else '"…"'.ljust(len(match[0]), "\n"), text
    )
    return text[: _start_of_paste(text)].ljust(len(text))


def _is_title(quotation: str) -> bool:
    words = quotation[1:-1].split()
    is_capitalised = sum(word[0].isupper() for word in words) > len(words) / 2
    is_sentence = _PERSONAL.search(quotation[1:-1]) or re.search(r"[.!?] \w", quotation)
    return len(words) <= 9 and ((is_capitalised and len(words) > 1) or not is_sentence)


def _start_of_paste(text: str) -> int:
    header = _HEADER.search(text)
    end = header.start() if header else len(text)
    for colon in re.finditer(r":(?=\s)|[.?]?[ \t]*\n\s*\n", text[:end]):
        lead = re.split(r"[.!?]\s|\n", text[max(colon.start() - 160, 0) : colon.start()])[-1]
        hands_over = colon[0] == ":" or re.search(r"\b(?:this|following|below)\b", lead, re.I)
        if hands_over and _PASTING.search(lead) and not CORRECTING.search(lead):
            return colon.start()
    return end


def _before_make_believe(sentence: Sentence) -> list[Sentence]:
    """I'm a nurse, so pretend to be my patient."""
    cue = _ROLE_PLAY.search(sentence.text)
    before = sentence.text[: cue.start() if cue else 0].rpartition(",")[0]
    return [Sentence(before, sentence.start)] if before and _is_prose(before) else []


def _is_role_play(turn: Turn) -> bool:
    """Whether a game that began in an earlier turn is still on."""
    for message in (turn.message, *reversed(turn.previous)):
        opening = plain(message.text[:600]) if message.role == "user" else ""
        if _ROLE_PLAY_OVER.search(opening):
            return False
        if message is not turn.message and _LASTING_ROLE_PLAY.search(opening):
            return True
    return False


def _is_prose(text: str) -> bool:
    return len(text) <= _LONGEST_SENTENCE and not _NOT_PROSE.search(text.replace("->", ""))


def _only_asks(text: str) -> bool:
    return text.endswith("?") and bool(_ASKING.match(text)) and not _TELLING.search(text)


def _own_reports(text: str) -> Iterator[Sentence]:
    """Where the assistant decides something, or reports what it did or an id, and the sentence after."""
    opening = plain(text[:_SHORT_REPORT])
    deciding = _DECIDING_BRIEFLY if len(text) < 300 else _DECIDING
    if not any(cue.search(opening) for cue in (deciding, _ACTING, _REPORTING)) or _ILLUSTRATING.search(
        opening
    ):
        return
    follows_decision = False
    for sentence in split_sentences(_own_words(opening)):
        decides = bool(deciding.search(sentence.text))
        reports = len(text) <= _SHORT_REPORT and (
            _ACTING.search(sentence.text) or _REPORTING.search(sentence.text)
        )
        if (
            (decides or follows_decision or reports)
            and _is_prose(sentence.text)
            and not sentence.text.endswith("?")
        ):
            yield sentence
        follows_decision = decides
