"""A cursor over the words of a text, with backtracking, and what the rules need to know of the speaker."""

import re
from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Literal, TypeVar

from . import lexicon
from .periods import Period

Direction = Literal["past", "future"]
T = TypeVar("T")

_TOKEN = re.compile(r"[0-9]+|[^\W\d_]+(?:['’][^\W\d_]+)?|\S")
_SENTENCE_ENDS = frozenset(".!?;")
_CUE_REACH = 25
_DEEPEST = 20


class Reader:
    """A rule is a function of a reader that consumes words and gives a value, or None if it does not apply.

    A rule that fails may leave the cursor anywhere: `attempt` and `longest` put it back.
    """

    def __init__(self, text: str, at: datetime, hint: Direction | None) -> None:
        self.text = text
        self.now = at.replace(tzinfo=None)
        self.zone = at.tzinfo
        self.hint = hint
        tokens = list(_TOKEN.finditer(text))
        self.starts = [token.start() for token in tokens]
        self.ends = [token.end() for token in tokens]
        self.words = [token[0].lower().replace("’", "'").removesuffix("'s") for token in tokens]
        self.position = 0
        self.origin = 0
        """Where the phrase that is being read begins."""
        self._depth = 0
        self._recalled: dict[object, tuple[Period | None, int]] = {}

    def begin(self, position: int) -> None:
        self.origin = self.position = position
        self._recalled.clear()

    def peek(self, ahead: int = 0) -> str:
        index = self.position + ahead
        return self.words[index] if 0 <= index < len(self.words) else ""

    def written(self, ahead: int = 0) -> str:
        """The word as it was typed."""
        index = self.position + ahead
        return self.text[self.starts[index] : self.ends[index]] if 0 <= index < len(self.words) else ""

    def touches(self) -> bool:
        """Whether no space stands between the last word and the next."""
        index = self.position
        return 0 < index < len(self.words) and self.ends[index - 1] == self.starts[index]

    def take(self, *words: str) -> str:
        return self.take_any(words)

    def take_any(self, words: Container[str]) -> str:
        word = self.peek()
        if word not in words:
            return ""
        self.position += 1
        return word

    def take_all(self, *words: str) -> bool:
        if tuple(self.words[self.position : self.position + len(words)]) != words:
            return False
        self.position += len(words)
        return True

    def look_up(self, table: Mapping[str, T]) -> T | None:
        return table.get(self.take_any(table))

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Consume the words that a pattern matches in the raw text."""
        found = pattern.match(self.text, self.starts[self.position]) if self.peek() else None
        if found:
            self.position = bisect_left(self.starts, found.end())
        return found

    def attempt(self, rule: Callable[["Reader"], T | None]) -> T | None:
        if self._depth >= _DEEPEST:
            return None
        start = self.position
        self._depth += 1
        try:
            value = rule(self)
        finally:
            self._depth -= 1
        if value is None:
            self.position = start
        return value

    def longest(self, rules: Iterable[Callable[["Reader"], T | None]]) -> T | None:
        """The value of the rule that reads furthest; of the first such rule, in a tie."""
        start = end = self.position
        best = None
        for rule in rules:
            value = self.attempt(rule)
            if value is not None and self.position > end:
                best, end = value, self.position
            self.position = start
        self.position = end
        return best

    def recall(self, rule: Callable[["Reader"], Period | None]) -> Period | None:
        """`attempt`, but only once for each place, since many rules begin with the same one."""
        key = rule, self.position, self.now, self.hint
        if key not in self._recalled:
            self._recalled[key] = self.attempt(rule), self.position
        value, self.position = self._recalled[key]
        return value

    def seen_from(
        self, now: datetime, direction: Direction | None, rule: Callable[["Reader"], T | None]
    ) -> T | None:
        """Try a rule as if the text had been said at another time."""
        actual = self.now, self.hint
        self.now, self.hint = now, direction
        try:
            return self.attempt(rule)
        finally:
            self.now, self.hint = actual

    def after(self, elapsed: timedelta) -> datetime:
        """The speaker's wall clock once some time has passed, even if the clocks change meanwhile."""
        moment = self.now.replace(tzinfo=self.zone).astimezone(UTC) + elapsed
        return moment.astimezone(self.zone).replace(tzinfo=None)

    def local(self, moment: datetime, offset: str) -> datetime:
        """The speaker's wall clock, when it is `moment` at an offset such as "Z" or "+02:00"."""
        return datetime.fromisoformat(moment.isoformat() + offset).astimezone(self.zone).replace(tzinfo=None)

    @property
    def direction(self) -> Direction | None:
        """The caller's hint, or else the nearest cue of tense in the sentence, looking left first."""
        if self.hint:
            return self.hint
        if self.is_rescheduled() or self.preceding(1) in (["is"], ["are"]):
            return "future"
        left = range(self.origin - 1, max(self.origin - _CUE_REACH, 0) - 1, -1)
        right = range(self.position, min(self.position + _CUE_REACH, len(self.words)))
        for side in (left, right):
            for index in side:
                if self.words[index] in _SENTENCE_ENDS:
                    break
                if tense := _tense(self.words[index], self.words[index - 1] if index else ""):
                    return tense
        return None

    def is_rescheduled(self) -> bool:
        """Whether the phrase is the old or the new time in "we moved it from Monday to Friday"."""
        is_led = self.words[self.origin] == "from" or self.preceding(1) in (["from"], ["to"])
        return is_led and not lexicon.CHANGES.isdisjoint(self.preceding(8))

    def preceding(self, count: int) -> list[str]:
        """Up to `count` words before the phrase."""
        return self.words[max(self.origin - count, 0) : self.origin]

    def ends_clause(self) -> bool:
        """Whether the word just read cannot be describing, or acting on, the next one."""
        return not self.peek().isalpha() or self.peek() in lexicon.FUNCTION_WORDS

    def choose(self, series: Iterable[Period | None], modifier: str | None = None) -> Period | None:
        """Which of a recurring period, given in time order, the speaker means."""
        periods = [period for period in series if period]
        over = [period for period in periods if period.end <= self.now]
        ahead = [period for period in periods if period.start > self.now]
        current = [period for period in periods if period.start <= self.now < period.end]
        if modifier in ("last", "past"):
            return over[-1] if over else None
        if modifier in ("next", "coming"):
            return ahead[0] if ahead else None
        near = over[-1:] + ahead[:1]
        if current:
            near = current
        elif direction := self.direction:
            near = (over[-1:] if direction == "past" else ahead[:1]) or near
        elif modifier == "this":
            near = [period for period in near if period.start.year == self.now.year] or near
        return replace(min(near, key=self._distance), floating=modifier is None) if near else None

    def _distance(self, period: Period) -> timedelta:
        return max(period.start - self.now, self.now - period.end)


def _tense(word: str, before: str) -> Direction | None:
    if word in lexicon.FUTURE or word.endswith("'ll") or (before, word) in (("to", "be"), ("thinking", "of")):
        return "future"
    is_regular_past = word.endswith("ed") and len(word) > 3 and word not in lexicon.NOT_PAST
    if (word in lexicon.PAST or is_regular_past) and before not in (
        "be",
        "is",
        "are",
        "am",
        "i'm",
        "get",
        "getting",
    ):
        return "past"
    return None
