"""Validation at the boundary: every public method is `checked` against its annotations."""

import inspect
import json
import re
import reprlib
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from difflib import get_close_matches
from functools import cache, wraps
from typing import Annotated, Any, ParamSpec, TypeVar, get_type_hints
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, ConfigDict, Field, SkipValidation, TypeAdapter, ValidationError

from ..kg import limits
from ..kg.errors import InputError

P = ParamSpec("P")
R = TypeVar("R")

_ACCEPTED_TIMES = (
    'Give a date ("2025-03-12"), an ISO 8601 time ("2025-03-12T09:30" or "2025-03-12T09:30+02:00"), '
    "or a date or datetime object."
)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def clean(text: str) -> str:
    """Join surrogate pairs and replace lone halves, which no UTF-8 file can hold."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _text(longest: int, *, may_be_blank: bool = False, must_be_clean: bool = False) -> AfterValidator:
    def check(text: str) -> str:
        if len(text) > longest:
            raise ValueError(f"it has {len(text):,} characters, and the limit is {longest:,}")
        if not may_be_blank and not text.strip():
            raise ValueError("it must not be empty")
        if must_be_clean and (clean(text) != text or "\0" in text):
            raise ValueError("it must be valid Unicode with no NUL")  # cleaning could make two ids one
        return clean(text)

    return AfterValidator(check)


Id = Annotated[str, _text(limits.ID_CHARACTERS, must_be_clean=True)]
Name = Annotated[str, _text(limits.PATH_CHARACTERS, must_be_clean=True)]
"""A path, or a document's id, which may be one."""
Phrase = Annotated[str, _text(limits.PHRASE_CHARACTERS)]
MaybePhrase = Annotated[str, _text(limits.PHRASE_CHARACTERS, may_be_blank=True)]
Query = Annotated[str, _text(limits.QUERY_CHARACTERS, may_be_blank=True)]
Count = Annotated[int, Field(gt=0, lt=2**31)]
When = Annotated[str | date | datetime, SkipValidation]
Duration = Annotated[timedelta | float | str, SkipValidation]


def checked(method: Callable[P, R]) -> Callable[P, R]:
    """Turn a missing, unknown or ill-typed argument into an InputError that names it."""
    signature = inspect.signature(method)
    name = method.__qualname__.removesuffix(".__init__").removeprefix("Memory.")

    @cache
    def hint(parameter: str) -> Any:
        return get_type_hints(method, include_extras=True)[parameter]

    @wraps(method)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise InputError(_misuse(name, signature, kwargs, error)) from None
        for parameter, value in list(bound.arguments.items())[1:]:
            if value is not signature.parameters[parameter].default:
                bound.arguments[parameter] = validate(hint(parameter), value, f"{name}(): {parameter}")
        return method(*bound.args, **bound.kwargs)

    return call


@cache
def _adapter(hint: Any) -> TypeAdapter[Any]:
    return TypeAdapter(tuple[hint], config=ConfigDict(strict=True, arbitrary_types_allowed=True))


def validate(hint: Any, value: object, name: str) -> Any:
    try:
        return _adapter(hint).validate_python((value,))[0]
    except ValidationError as error:
        reasons = (e["msg"].removeprefix("Value error, ").replace("Input", "it") for e in error.errors())
        raise InputError(
            f"{name}={reprlib.repr(value)} is refused: {', or '.join(dict.fromkeys(reasons))}."
        ) from None


def _misuse(name: str, signature: inspect.Signature, kwargs: dict[str, Any], error: TypeError) -> str:
    known = list(signature.parameters)[1:]
    for unknown in kwargs.keys() - known:
        guess = "".join(f" Did you mean {match!r}?" for match in get_close_matches(unknown, known, 1))
        return f"{name}() has no argument {unknown!r}.{guess} It takes: {', '.join(known)}."
    keywords = [p.name for p in signature.parameters.values() if p.kind is p.KEYWORD_ONLY]
    return f"{name}(): {error}. These go by keyword: {', '.join(keywords)}."


def read_zone(zone: str | tzinfo) -> tzinfo:
    if isinstance(zone, tzinfo):
        return zone
    try:
        return datetime.strptime(zone, "%z").tzinfo or ZoneInfo(zone) if zone[:1] in "+-" else ZoneInfo(zone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f'timezone={zone!r} is unknown. Give a name such as "Europe/Paris", or "+02:00".'
        ) from None


def read_time(value: object, name: str, zone: tzinfo, *, day_end: bool = False) -> datetime | None:
    """An aware time with a fixed offset. A bare date is the start of that day, or with `day_end` its end."""
    if value is None:
        return None
    moment = _parse(value.strip()) if isinstance(value, str) else value
    if not isinstance(moment, date):
        raise InputError(f"{name}={reprlib.repr(value)} is not a time. {_ACCEPTED_TIMES}")
    if moment.year not in limits.YEARS:
        raise InputError(
            f"{name}={value!r} is out of range. Give a year from {limits.YEARS[0]} to {limits.YEARS[-1]}."
        )
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time.max if day_end else time.min)
    offset = moment.utcoffset()
    if offset is None:
        offset = moment.replace(tzinfo=zone).utcoffset() or timedelta()
    # Whole minutes, as the journal stores them: zones had odd offsets until about 1900.
    fixed = timezone(timedelta(minutes=int(offset.total_seconds() / 60)))
    return datetime.combine(moment.date(), moment.time(), fixed)


def is_bare_date(value: object) -> bool:
    moment = _parse(value.strip()) if isinstance(value, str) else value
    return isinstance(moment, date) and not isinstance(moment, datetime)


def _parse(text: str) -> date | None:
    for parse in (date.fromisoformat, datetime.fromisoformat):
        try:
            return parse(text)
        except ValueError:
            continue
    return None


def read_duration(value: object, name: str) -> timedelta | None:
    if value is None:
        return None
    seconds = 0.0
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
    elif isinstance(value, int | float) and not isinstance(value, bool):
        seconds = value
    elif isinstance(value, str) and (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw]?)", value.strip())):
        seconds = float(match[1]) * _SECONDS[match[2] or "s"]
    if not 0 < seconds <= 500 * 365 * _SECONDS["d"]:
        raise InputError(
            f"{name}={reprlib.repr(value)} is not a length of time. Give a positive timedelta, a number of "
            'seconds, or a number with a unit, such as "90m", "12h", "7d" or "2w".'
        )
    return timedelta(seconds=seconds)


def as_json(value: object, name: str) -> str:
    too_deep = InputError(f"{name} is nested more than {limits.STATE_DEPTH} levels deep. Flatten it.")
    try:
        text = json.dumps(value, allow_nan=False)
    except RecursionError:
        raise too_deep from None
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name} cannot be written as JSON: {error}. Give dicts, lists and plain values."
        ) from None
    if len(text) > limits.STATE_CHARACTERS:
        raise InputError(
            f"{name} has {len(text):,} characters as JSON; the limit is {limits.STATE_CHARACTERS:,}."
        )
    level = [value]
    for _ in range(limits.STATE_DEPTH + 1):
        nested = (item for item in level if isinstance(item, dict | list | tuple))
        level = [child for item in nested for child in (item.values() if isinstance(item, dict) else item)]
    if level:
        raise too_deep
    return text
