"""Memory for agent loops. `MemoryTools` needs no extra; each framework's module needs its own."""

from .tools import MemoryTools

__all__ = ["MemoryTools"]
