"""What `Memory` asks of an extractor."""

from collections.abc import Sequence
from typing import Protocol

from ..kg.model import Claim, Turn
from ..kg.ontology import Vocabulary


class Extractor(Protocol):
    name: str
    """Stored beside the claims that it made."""

    def extract(self, turns: Sequence[Turn], vocabulary: Vocabulary) -> Sequence[Sequence[Claim] | None]:
        """The claims of each turn, or None for a turn on which the extractor failed.

        A turn's claims depend on that turn alone, never on the rest of the batch. Thread-safe.
        """
        ...
