"""Text for a prompt: what memory and documents hold on a query, within a budget of tokens."""

from .assembly import build_context
from .tokens import estimate_tokens

__all__ = ["build_context", "estimate_tokens"]
