"""Finding a turn of phrase in a sentence, word for word. english/idioms.toml gives the notation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from .lexicon import IDIOM_CLASSES, IDIOM_SKIPPED
from .words import Word

_LONGEST_GAP = 3
_LONGEST_THING = 4
_ARTICLES = frozenset(["the", "my", "our", "a", "an", "any"])
_BREAKS = frozenset([",", ":", "CC", "SUB", "WH", "TIME"])
_NOT_A_THING = frozenset(["been", "being", "got", "done", "gone", "one", "way", "time", "thing", "work"])


@dataclass(frozen=True, slots=True)
class Match:
    words: Sequence[Word]
    thing: Sequence[Word]
    """What stands for X, without its article."""
    before: Word | None
    after: Word | None


def spelled_out(sentence: Sequence[Word]) -> list[Word]:
    """The words to match, one by one: "out of" and "three weeks" are two each."""
    return [
        word if word.is_noun else replace(word, lower=piece)
        for word in sentence
        for piece in ([word.lower] if word.is_noun else word.lower.split())
        if piece not in IDIOM_SKIPPED
    ]


def could_match(pattern: str, present: set[str]) -> bool:
    """A quick test, by which words a sentence has."""
    return not any(present.isdisjoint(choices) for choices in _needed(pattern))


def matches(pattern: str, words: list[Word]) -> Iterator[Match]:
    for start in range(len(words)):
        for end, thing in _ends(pattern.split(), words, start, ()):
            yield Match(
                words[start:end], thing, words[start - 1] if start else None, next(iter(words[end:]), None)
            )
            return


@cache
def _choices(step: str) -> list[list[str]]:
    named = (
        IDIOM_CLASSES.get(choice.strip("<>"), ()) if "<" in choice else [choice] for choice in step.split("|")
    )
    return [choice.split() for choices in named for choice in sorted(choices)]


@cache
def _needed(pattern: str) -> list[set[str]]:
    """A sentence without one word of each of these sets cannot match."""
    steps = (
        step
        for step in pattern.split()
        if step not in ("X", "*", "$") and "?" not in step and "<" not in step
    )
    return [{choice[0] for choice in _choices(step)} for step in steps]


def _ends(
    steps: list[str], words: list[Word], at: int, thing: Sequence[Word]
) -> Iterator[tuple[int, Sequence[Word]]]:
    """Each place where the steps can end if they begin `at`."""
    if not steps:
        yield at, thing
    elif steps[0] == "X":
        first = at + (at < len(words) and words[at].lower in _ARTICLES)
        for end in range(_end_of_thing(words, first), first, -1):
            yield from _ends(steps[1:], words, end, words[first:end])
    else:
        for length in _lengths(steps[0], words[at:]):
            yield from _ends(steps[1:], words, at + length, thing)


def _lengths(step: str, rest: list[Word]) -> Iterator[int]:
    """How many of the next words one step can take."""
    if step == "*":
        yield from range(min(_LONGEST_GAP, len(rest)) + 1)
    elif step == "$":
        if (
            not rest
            or rest[0].tag in _BREAKS
            or rest[0].text.lower() in ("now", "today", "for good", "at last")
        ):
            yield 0
    else:
        for choice in _choices(step.removesuffix("?")):
            if choice == [word.lower for word in rest[: len(choice)]]:
                yield len(choice)
        if step.endswith("?"):
            yield 0


def _end_of_thing(words: list[Word], first: int) -> int:
    end = first
    for word in words[first : first + _LONGEST_THING]:
        is_nominal = word.is_noun or word.tag == "JJ" or (word.tag == "VBG" and end == first)
        is_cut = (
            end > first and words[end - 1].is_name and word.text.islower() != words[end - 1].text.islower()
        )
        if not is_nominal or is_cut or word.lower in _NOT_A_THING:
            break
        end += 1
    return end
