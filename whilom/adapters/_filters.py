"""LangGraph's filters on values, and its patterns for namespaces."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..kg.errors import InputError

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}
_OPERATORS = ("$eq", "$ne", *_ORDERINGS)


def check_filter(wanted: object) -> None:
    """Checked by itself, so that a mistyped operator is refused even where no item would reach it."""
    if isinstance(wanted, Mapping):
        for key, inner in wanted.items():
            if _has_operators(wanted) and key not in _OPERATORS:
                raise InputError(f"{key!r} is not a filter operator. Use {', '.join(_OPERATORS)}.")
            if key not in _OPERATORS:
                check_filter(inner)


def fits(value: object, wanted: object) -> bool:
    """A dict matches any that holds as much, unless its keys are operators."""
    if isinstance(wanted, Mapping):
        if _has_operators(wanted):
            return all(_holds(value, name, operand) for name, operand in wanted.items())
        return isinstance(value, dict) and all(fits(value.get(key), inner) for key, inner in wanted.items())
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(fits, value, wanted))
    return value == wanted


def starts_like(namespace: Sequence[str], pattern: Sequence[str]) -> bool:
    pairs = zip(namespace, pattern, strict=False)
    return len(namespace) >= len(pattern) and all(wanted in ("*", label) for label, wanted in pairs)


def _has_operators(wanted: Mapping[Any, Any]) -> bool:
    return any(str(key).startswith("$") for key in wanted)


def _holds(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    try:
        return _ORDERINGS[name](float(value), float(operand))
    except (TypeError, ValueError, OverflowError):  # a missing field, or text such as an ISO date
        return isinstance(value, str) and isinstance(operand, str) and _ORDERINGS[name](value, operand)
