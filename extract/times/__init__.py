"""Time phrases in English text: a small grammar over the words in `words.toml`."""

from .find import TimeSpan, find_times

__all__ = ["TimeSpan", "find_times"]
