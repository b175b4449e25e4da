"""From text to claims: time phrases, the rule extractor and the LLM extractor."""

from importlib import import_module
from typing import TYPE_CHECKING

from .times import TimeSpan, find_times

if TYPE_CHECKING:
    from .llm import LLMExtractor
    from .rules import RuleExtractor

__all__ = ["LLMExtractor", "RuleExtractor", "TimeSpan", "find_times"]

_LAZY = {"LLMExtractor": ".llm", "RuleExtractor": ".rules"}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)
