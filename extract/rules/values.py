"""Values in text: amounts, times, schedules and identifiers, each kept whole and given its measure."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .lexicon import CURRENCIES, NOUNS, NUMBERS, UNITS, either, finder

_SMALL = {word: n for n, word in enumerate(NUMBERS["cardinal"])}
_TENS = {word: 20 + 10 * n for n, word in enumerate(NUMBERS["tens"])}
_ORDINALS = {word: n for n, word in enumerate(NUMBERS["ordinal"])}
_SCALES = {"dozen": 12, "hundred": 100, "k": 1e3, "grand": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}

_DIGITS = r"\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,6})?"
_SPELLED = rf"(?:{either(_TENS)})(?:[- ](?:{either(NUMBERS['cardinal'][1:10])}))?|{either(_SMALL)}"
_NUMBER = rf"(?:{_DIGITS}|{_SPELLED})(?: (?:dozen|hundred|thousand|million))?"
_RANGE = rf"{_NUMBER}(?: ?[-–] ?{_NUMBER})?(?: and a half)?"
_MONTH = rf"(?:{either(NUMBERS['months'])})"
_WEEKDAY = rf"(?:{either(NUMBERS['weekdays'])})"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?"
_PERIOD = (
    rf"(?:day|weekday|night|morning|evening|afternoon|weekend|week|fortnight|month|quarter|year|{_WEEKDAY})"
)
_SIGNS = either(sign for sign in CURRENCIES if len(sign) == 1)
_TIME_UNIT = rf"(?:{either(unit for unit, measure in UNITS.items() if measure == 'duration')})"

_PATTERNS = {
    "email": r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    "url": r"(?:https?|s3|postgres(?:ql)?|ssh)://[^\s<>\"]*[^\s<>\".,;:!?)]"
    r"|[a-z][\w-]*(?:\.[\w-]+)*\.(?:com|org|net|io|dev|app|ai|co|uk|de|example|test|internal|local)"
    r"(?::\d+)?(?:/[\w./-]*\w)?",
    "handle": r"[@#][a-z][\w.-]*\w",
    "date": rf"\d{{4}}-\d\d-\d\d|{_MONTH}\.? (?:the )?{_DAY}(?:,? \d{{4}})?(?![:.]\d)|(?:the )?{_DAY} "
    rf"(?:of )?{_MONTH}"
    rf"(?:,? \d{{4}})?|\d\d?/\d\d?/\d{{2,4}}|the \d\d?(?:st|nd|rd|th)(?! (?!of|now|and|at|so|instead)[a-z])",
    "phone": r"\+\d[\d ()-]{6,18}\d|\(?\d{3,5}\)?[ -]\d{3,4}[ -]\d{3,4}|\d{3}-\d{4}|0\d{3,4} ?\d{6,7}",
    "ip": r"\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?",
    "version": r"v\d+(?:\.\d+)*(?:-\w+)?|\d+\.\d+\.\d+(?:-\w+)?",
    "clock": r"\d\d?(?::\d\d)? ?(?:[ap]m)? ?[-–] ?\d\d?(?::\d\d)? ?[ap]m|\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b"
    r"|\d\d?:\d\d(?::\d\d)?|noon|midday|midnight|\d\d? o'clock",
    "money": rf"(?:{_SIGNS}) ?{_DIGITS}(?: ?(?:k|m|million|thousand)\b)?(?:[-–](?:{_SIGNS})?{_DIGITS}k?)?"
    rf"|{_NUMBER}k? ?(?:{either(CURRENCIES)}|grand)|(?:[2-9]\d|\d{{3}})(?:\.\d)?k",
    "thousands": r"1?\d(?:\.\d)?k",
    "height": r"[3-7]'\d\d?\"?",
    "percent": rf"{_RANGE} ?(?:%|percent|per cent)(?: off)?",
    "frequency": rf"(?:once|twice|thrice|{_RANGE} ?(?:x|times|days|nights|mornings|evenings))"
    rf"(?: (?:a|per|each|every) |/){_PERIOD}|(?:once|twice) (?:daily|weekly|monthly)|most {_PERIOD}s|"
    rf"(?:once )?(?:every|each) (?:other |second |{_RANGE} )?{_PERIOD}s?"
    rf"|{_WEEKDAY}s(?:(?:,| and|, and) {_WEEKDAY}s)+"
    r"|daily|nightly|weekly|bi-?weekly|fortnightly|monthly|quarterly|yearly|annually",
    "times": rf"twice|thrice|{_NUMBER} times(?! (?:as|more|less|faster|bigger))",
    "weekday": rf"{_WEEKDAY}s|{_WEEKDAY} (?:morning|afternoon|evening|night)s",
    "age": rf"{_NUMBER}[ -](?:years?|months?|yrs?)[ -]old|\d\d? ?y/?o",
    "duration": r"an? (?:hour|day|week|month|year) and a half|half an hour",
    "rate": rf"(?:a|an|per|each) (?:{_PERIOD}|hour|head|person)(?! (?:ago|back|and a half|or two|off|from))"
    rf"|/(?:mo|month|yr|year|hr|hour|week)",
    "unit": rf"(?:(?<!\S)[-−](?=\d))?{_RANGE}[ -]?(?P<name>{either(UNITS)})(?: "
    rf"(?:and )?\d\d? ?{_TIME_UNIT})?",
    "ordinal": rf"\d{{1,6}}(?:st|nd|rd|th)|{either(NUMBERS['ordinal'][2:])}",
    "number": _RANGE,
    "id": r"(?-i:[A-Z]{1,3}\d{1,4}[A-Z]? \d?[A-Z]{2,3})|#\d+|(?=[a-z_-]{0,24}\d)[a-z0-9]+"
    r"(?:[-_/][a-z0-9]+)+|(?=[a-z]{0,24}\d)[a-z0-9]{6,}|\d{1,3},\d{3}[a-z]{2,4}",
}
_VALUE = re.compile(
    r"(?<![\w@#])(?<!\w[-/.:])(?:"
    + "|".join(f"(?P<{measure}>{pattern})" for measure, pattern in _PATTERNS.items())
    + r")(?![\w@]|[-/.:]\w|,\d{3})|(?<=\w)(?P<per>/(?:mo|month|yr|year|hr|hour|week))\b",
    re.IGNORECASE,
)
_ABOUT_MONEY = finder(NOUNS["financial"])
_FIRST_NUMBER = re.compile(rf"({_DIGITS}|\b(?:{_SPELLED})\b) ?({either(_SCALES)})?\b", re.IGNORECASE)
_CURRENCY = re.compile(rf"{_SIGNS}|(?<![a-z])(?:{either(CURRENCIES)})\b", re.IGNORECASE)


class Value(NamedTuple):
    start: int
    end: int
    measure: str


def find_values(text: str) -> Iterator[Value]:
    for match in _VALUE.finditer(text):
        measure = next((name for name in _PATTERNS if match[name]), "rate")
        if measure == "thousands":
            if _ABOUT_MONEY.search(text):  # elsewhere 10k is a race
                yield Value(*match.span(), "money")
            continue
        yield Value(*match.span(), UNITS[match["name"].lower()] if measure == "unit" else measure)


def number_in(text: str) -> float | None:
    """The first number of a text, in digits or in words."""
    lower = text.lower()
    if lower in _ORDINALS or lower in ("single", "once", "twice", "thrice"):
        return float({"single": 1, "once": 1, "twice": 2, "thrice": 3, **_ORDINALS}[lower])
    if lower.startswith(("a ", "an ", "half ")) and "half" in lower:
        return 0.5 if lower.startswith("half") else 1.5
    match = _FIRST_NUMBER.search(lower) or re.search(rf"({_DIGITS})()", lower)
    if match is None:
        return None
    if match[1][0].isdigit():
        number = float(match[1].replace(",", "")) * (-1 if lower.startswith(("-", "−")) else 1)
    else:
        number = sum(_SMALL.get(word, 0) + _TENS.get(word, 0) for word in re.split("[- ]", match[1]))
    return float(number * _SCALES.get(match[2], 1))


def unit_in(text: str, measure: str) -> str | None:
    """The unit of a value: "USD" for "$40", "hours" for "an hour and 2 hours" alike."""
    if measure == "money":
        match = _CURRENCY.search(text)
        return CURRENCIES[match[0].lower()] if match else None
    if measure == "percent":
        return "%"
    unit = next((word for word in re.findall(r"[a-z°]+", text.lower()) if word in UNITS), None)
    return unit + "s" if unit and unit + "s" in UNITS and len(unit) > 3 else unit


def comparable(text: str) -> str:
    """A value in one spelling, so that "Four" equals "4" and "14 April" equals "Apr 14th"."""
    lower = re.sub(
        r"\b(?:the|of|on|at|by|about|around|a|per|past|last|now|over|almost|nearly|roughly)\b|(?<=\d)(?:st"
        r"|nd|rd|th)\b",
        " ",
        text.lower(),
    )
    codes = [CURRENCIES[match[0]].lower() for match in _CURRENCY.finditer(lower)][:1]
    lower = _CURRENCY.sub(" ", lower)
    lower = re.sub(r"\btwice\b", "2 times", re.sub(r"\bonce\b|\bevery\b", "1 times", lower))
    lower = re.sub(rf"\b({either(_ORDINALS)}|single)\b", lambda m: f"{number_in(m[0]):g}", lower)
    lower = _FIRST_NUMBER.sub(lambda m: m[0] if m[0].count(".") else f" {number_in(m[0]):.0f} ", lower)
    parts = ["minus"] * text.startswith(("-", "−")) + re.findall(r"\d+(?:\.\d+)*|[^\W\d]+", lower)
    days = [part for part in parts if part.removesuffix("s") in NUMBERS["weekdays"]]
    if len(days) > 1:
        parts = [str(len(days)), "time", "week", *days]
    months = [part[:3] for part in parts if part in NUMBERS["months"]]
    return " ".join(
        months + [part.removesuffix("s") for part in parts if part not in NUMBERS["months"]] + codes
    )
