"""Counts, days of the month, years and durations, in digits or in words."""

import re

from . import lexicon
from .periods import Duration
from .reader import Reader

_DECIMAL = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]{1,3}\.[0-9]{1,2}(?![0-9])")
_CONTINUED_NUMBER = re.compile(r"[0-9]+(?:[.:][0-9]|,[0-9]{3}(?![0-9])|\s?(?:%|[ap]\.?m\b))", re.IGNORECASE)


def digits(reader: Reader, shortest: int, longest: int) -> int | None:
    word = reader.peek()
    if not (shortest <= len(word) <= longest and word.isascii() and word.isdigit()):
        return None
    reader.position += 1
    return int(word)


def whole_digits(reader: Reader, shortest: int, longest: int) -> int | None:
    """Digits that are not the front of a clock time, a decimal or an amount."""
    if reader.match(_CONTINUED_NUMBER):
        return None
    return digits(reader, shortest, longest)


def _after_tens(reader: Reader, table: dict[str, int]) -> int | None:
    reader.take("-")
    value = reader.look_up(table)
    return value if value and value < 10 else None


def below_hundred(reader: Reader) -> int | None:
    """forty-two"""
    if tens := reader.look_up(lexicon.TENS):
        return tens + (reader.attempt(lambda r: _after_tens(r, lexicon.CARDINALS)) or 0)
    return reader.look_up(lexicon.CARDINALS)


def _remainder(reader: Reader) -> int | None:
    reader.take("and", "-")
    return below_hundred(reader)


def spelled(reader: Reader) -> int | None:
    """two thousand and six"""
    total = 0
    value = 1 if reader.peek(1) in ("hundred", "thousand") and reader.take("a") else below_hundred(reader)
    if value is None:
        return None
    for word, scale in (("thousand", 1000), ("hundred", 100)):
        if reader.take(word):
            total, value = total + value * scale, reader.attempt(_remainder) or 0
    return total + value


def ordinal(reader: Reader) -> int | None:
    """23rd, twenty-third"""
    if (value := digits(reader, 1, 2)) is not None:
        return value if reader.take("st", "nd", "rd", "th") else None
    if tens := reader.look_up(lexicon.TENS):
        ones = _after_tens(reader, lexicon.ORDINALS)
        return tens + ones if ones else None
    return reader.look_up(lexicon.ORDINALS)


def day_number(reader: Reader) -> int | None:
    """23rd, 23, twenty-three"""
    value = reader.attempt(ordinal) or reader.attempt(below_hundred)
    if value is None:
        value = reader.attempt(lambda r: whole_digits(r, 1, 2))
    return value if value and value <= 31 and reader.peek() not in lexicon.MEASURES else None


def in_century(two_digits: int, this_year: int) -> int:
    """The year that ends so, from 79 years back to 20 ahead."""
    return this_year + 20 - (this_year + 20 - two_digits) % 100


def _year_in_pairs(reader: Reader) -> int | None:
    """nineteen eighty-four, twenty oh five"""
    century = reader.look_up(lexicon.CARDINALS) or reader.look_up(lexicon.TENS)
    reader.take("-")
    zero = reader.take("oh", "o", "zero")
    rest = below_hundred(reader)
    if century is None or rest is None or not 15 <= century <= 20 or bool(zero) != (rest < 10):
        return None
    return 100 * century + rest


def year_number(reader: Reader) -> int | None:
    """2019, '19, twenty nineteen"""
    if reader.take("'", "’", "‘"):
        short = digits(reader, 2, 2)
        return None if short is None else in_century(short, reader.now.year)
    if reader.peek().isdigit():
        year = whole_digits(reader, 4, 4)
    else:
        year = reader.longest((_year_in_pairs, spelled))
    return year if year and 1000 <= year < 2200 and reader.peek() not in lexicon.MEASURES else None


def count(reader: Reader) -> float | None:
    """3, 1.5, three, a, a couple of, half a, two or three"""
    if reader.take("half"):
        reader.take("a", "an")
        return 0.5
    if found := reader.match(_DECIMAL):
        return float(found[0].replace(",", ""))
    value = digits(reader, 1, 5)
    if value is None:
        value = reader.attempt(spelled)
    if value is not None:
        upper = reader.attempt(_upper_bound)
        return (value + upper) // 2 if upper and value < upper <= 2 * value + 1 else value + _half(reader)
    article = reader.take("a", "an", "another")
    if vague := reader.look_up(lexicon.VAGUE_COUNTS):
        reader.take("of")
        return vague
    return 1 if article else None


def _upper_bound(reader: Reader) -> int | None:
    return (digits(reader, 1, 3) or below_hundred(reader)) if reader.take("or", "to", "-", "–") else None


def _half(reader: Reader) -> float:
    return 0.5 if reader.take_all("and", "a", "half") or reader.take("½") else 0


def _quantity(reader: Reader) -> Duration | None:
    number = count(reader)
    reader.take("more", "whole", "full", "straight", "calendar")
    word = reader.peek()
    unit = reader.look_up(lexicon.UNITS)
    if unit is None and reader.touches() and reader.peek(1) == "ago":
        unit = reader.look_up(lexicon.LETTER_UNITS)
    if number is None or unit is None or (reader.peek() == "-" and reader.touches()):
        return None
    if reader.peek() in ("old", "older", "younger"):
        return None
    # In "a 3 day pass" the singular describes the noun that follows it.
    if number > 1 and word == unit and reader.peek() not in ("ago", "later", "from", "after", "before"):
        return None
    return Duration.of(number + _half(reader), unit)


def _further_quantity(reader: Reader) -> Duration | None:
    reader.take(",")
    joined = reader.take("and")
    return _quantity(reader) if joined or reader.peek() not in ("a", "an") else None


def duration(reader: Reader) -> Duration | None:
    """about two years and three months"""
    for _ in range(2):
        if not (reader.take_any(lexicon.ABOUT) or reader.take_all("more", "than")):
            reader.take_all("close", "to")
    total = _quantity(reader)
    if total is None:
        return None
    for _ in range(3):
        if further := reader.attempt(_further_quantity):
            total = total.then(further)
    reader.take_all("or", "so")
    return total
