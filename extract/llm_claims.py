"""From a model's notes to claims. Whatever can be checked against the message is not taken on trust."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from ..kg.model import REDACTED, USER, Claim, Turn
from ..kg.ontology import Vocabulary, snake_case
from .llm_prompt import Note
from .times import TimeSpan, find_times

LONGEST_FIELD = 300

_SPEAKER = frozenset({"i", "me", "we", "us", "myself", "speaker", "the speaker"})
_USER = frozenset({USER, "the user"})
_PRONOUNS = frozenset({"you", "he", "she", "it", "they", "this", "that"})
_FILLERS = frozenset({"a", "an", "the", "of", "in", "on", "at", "to", "for", "and", "my", "s"})
_PASTED = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
_WORD = re.compile(r"[^\W_]+")


class Checker:
    """Checks the notes on one passage of a turn, `[start, end)` in its text."""

    def __init__(self, turn: Turn, start: int, end: int, vocabulary: Vocabulary) -> None:
        self._turn, self._message, self._vocabulary = turn, turn.message, vocabulary
        self._start, self._end = start, end

    def claims(self, notes: Iterable[Note]) -> list[Claim]:
        return list(dict.fromkeys(claim for note in notes if (claim := self._claim(note))))

    def _claim(self, note: Note) -> Claim | None:
        fields = (
            note.subject,
            note.predicate,
            note.object,
            note.about,
            note.replaces,
            note.unit,
            note.object_type,
        )
        if any(len(field) > LONGEST_FIELD or REDACTED in field or "\0" in field for field in fields):
            return None
        span, subject, thing = self._evidence(note.quote), self._subject(note), " ".join(note.object.split())
        predicate = snake_case(note.predicate)
        negated = predicate.startswith("not_")
        predicate = predicate.removeprefix("not_")
        if not (span and subject and predicate):
            return None
        if not (self._was_said(thing) if thing else note.stance == "end"):
            return None
        claim = Claim(
            subject=subject,
            predicate=self._vocabulary.canonical(predicate),
            object=thing,
            start=span[0],
            end=span[1],
            kind=note.kind,
            stance="deny" if negated and note.stance == "assert" else note.stance,
            past=note.past and note.kind == "state" and note.stance != "end",
            exclusive=note.exclusive and not self._vocabulary.knows(predicate) and note.kind == "state",
            about=note.about.strip() if self._was_said(note.about) else "",
            replaces=note.replaces.strip() if self._was_said(note.replaces) else "",
            amount=note.amount,
            unit=(note.unit.strip() or None) if note.amount is not None else None,
            object_type=note.object_type.strip().lower(),
        )
        return self._dated(claim, note)

    def _find(self, words: str) -> list[tuple[int, int]]:
        """Where the passage has these words, whatever the case, spacing and style of quotation marks."""
        parts = [
            re.sub("['’‘\"“”]", "['’‘\"“”]", re.escape(word)) for word in words.strip().rstrip(".").split()
        ]
        if not _WORD.search(words):
            return []
        pattern = re.compile(r"\s+".join(parts), re.IGNORECASE)
        return [found.span() for found in pattern.finditer(self._message.text, self._start, self._end)]

    @cached_property
    def _pasted(self) -> list[tuple[int, int]]:
        return [found.span() for found in _PASTED.finditer(self._message.text, 0, self._end)]

    def _evidence(self, quote: str) -> tuple[int, int] | None:
        """The first place where the speaker says it, outside code blocks and quoted lines."""
        for start, end in self._find(quote):
            if not any(left <= start < right for left, right in self._pasted):
                return start, end
        return None

    def _subject(self, note: Note) -> str | None:
        subject, speaker = " ".join(note.subject.split()), self._message.speaker
        lowered = subject.lower()
        if self._message.role == "assistant":
            is_own = lowered in (*_SPEAKER, "assistant", "the assistant", speaker.lower())
            return speaker if is_own and note.kind != "instruction" else None
        if lowered in (*_SPEAKER, *_USER, speaker.lower()) or note.kind == "instruction":
            return speaker
        return subject if lowered not in _PRONOUNS and self._was_said(subject) else None

    @cached_property
    def _context(self) -> str:
        earlier = [m for m in self._turn.previous if m.role in ("user", "assistant")]
        passage = self._message.text[self._start : self._end]
        return " ".join([passage, *(f"{m.speaker} {m.text}" for m in earlier)]).casefold()

    def _was_said(self, phrase: str) -> bool:
        """Whether the conversation has every number of a phrase, and the stem of at least half its words."""
        words = [word for word in _WORD.findall(phrase.casefold()) if word not in _FILLERS]
        words = words or _WORD.findall(phrase.casefold())
        if not set(re.findall(r"\d+", phrase)) <= set(re.findall(r"\d+", self._context)):
            return False
        return bool(words) and 2 * sum(word[:5] in self._context for word in words) >= len(words)

    def _time(self, words: str, claim: Claim) -> TimeSpan | None:
        """The time phrase that the model points to, read in its sentence."""
        places = self._find(words)
        if not places:
            return None
        start, end = min(places, key=lambda place: max(claim.start - place[1], place[0] - claim.end))
        is_over = claim.kind == "event" or claim.past
        offset = max(start - 200, 0)
        spans = find_times(
            self._message.text[offset : end + 200],
            self._message.at,
            direction="future" if claim.kind == "plan" else "past" if is_over else None,
        )
        return next((s for s in spans if s.start_char + offset < end and start < s.end_char + offset), None)

    def _dated(self, claim: Claim, note: Note) -> Claim:
        first, last = self._time(note.start, claim), self._time(note.end, claim)
        when = first or last
        if when is None:
            return claim
        if claim.kind == "plan":
            # A plan is pending from when it is told until its time has passed.
            return replace(claim, valid_to=(last or when).end, precision=when.precision)
        if claim.stance == "end":
            return replace(claim, valid_to=(last or when).start, precision=when.precision)
        if when.relation == "for" and (claim.past or claim.kind == "event"):
            # "I lived there for six years" does not say which six.
            return claim
        if when.relation == "for":
            ahead = when.end - self._message.at > self._message.at - when.start
            first, last = (None, when) if ahead else (when, None)
        elif first and first.relation in ("until", "before"):
            first, last = None, last or first
        elif last and last.relation in ("since", "after"):
            first, last = first or last, None
        start = first.start if first else None
        end = None if last is None else last.start if last.relation == "before" else last.end
        if start and end and end <= start:
            end = None
        return replace(claim, valid_from=start, valid_to=end, precision=when.precision)
