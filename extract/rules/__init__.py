"""The default extractor: spaCy, a lexicon and a grammar of chat."""

from .extractor import RuleExtractor

__all__ = ["RuleExtractor"]
