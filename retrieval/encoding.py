"""What is worked out once about a message and stored beside it: its vectors, and the times that it names.

One run of the model over a passage gives the passage's vector, and a vector for each word in its
context. Sentences and claims take theirs from their words, so they cost no run of their own.
"""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..extract.times import find_times
from ..kg.errors import StoreError
from ..kg.model import Claim, Message, Turn
from .bm25 import pieces, term
from .embedder import Embedder, Vectors, WordEmbedder
from .sentences import sentence_spans
from .vectors import Codes, quantise, signs

VERSION = 1
PASSAGE_CHARACTERS = 700
MOST_PASSAGES = 48
"""Text beyond these is found by its words alone."""
SHORT_REPLY = 300
"""An assistant writes most of a chat's words. A longer reply goes by the vectors of the turn it answers."""
TAIL_WORDS = 20

_HEADER = struct.Struct("<B7xIIIIII")


@dataclass(frozen=True, slots=True)
class Encoding:
    """Stored as `_HEADER` (the version, the dimensions, five counts), then these arrays, little-endian."""

    times: NDArray[np.int64]
    """The start and end of each period that the message names, in seconds."""
    word_starts: NDArray[np.uint32]
    """Where each word that has a vector starts in the text."""
    sentence_starts: NDArray[np.uint32]
    """The number of the first such word of each sentence."""
    sentence_norms: Vectors
    """The length of the sum of each sentence's word vectors, which makes that sum a unit vector."""
    passage_starts: NDArray[np.uint32]
    """The number of the first word of each passage."""
    claim_spans: NDArray[np.uint32]
    passages: Codes
    claims: Codes
    words: NDArray[np.uint8]

    def pack(self) -> bytes:
        counted: tuple[NDArray[Any], ...]
        counted = self.times, self.word_starts, self.sentence_starts, self.claim_spans, self.passages
        header = _HEADER.pack(VERSION, self.passages.shape[1], *(len(array) for array in counted))
        return header + b"".join(getattr(self, field.name).tobytes() for field in fields(self))

    @classmethod
    def unpack(cls, blob: bytes) -> "Encoding":
        """The arrays are views of the blob."""
        if blob and blob[0] != VERSION:
            raise StoreError(
                f"A message's vectors are in layout {blob[0]}, and this whilom reads layout {VERSION}. "
                "Upgrade whilom."
            )
        blob = blob or bytes(_HEADER.size)
        _, dimensions, times, words, sentences, claims, passages = _HEADER.unpack_from(blob)
        layout = (
            ((times, 2), "<i8"),
            ((words,), "<u4"),
            ((sentences,), "<u4"),
            ((sentences,), "<f4"),
            ((passages,), "<u4"),
            ((claims, 2), "<u4"),
            ((passages, dimensions), "i1"),
            ((claims, dimensions), "i1"),
            ((words, (dimensions + 7) // 8), "u1"),
        )
        arrays: list[Any] = []
        offset = _HEADER.size
        for shape, kind in layout:
            arrays.append(np.ndarray(shape, kind, blob, offset))
            offset += arrays[-1].nbytes
        return cls(*arrays)

    def passage(self, number: int) -> "Encoding":
        """With only the words and sentences of one passage."""
        first, last = [*self.passage_starts.tolist(), len(self.words)][number : number + 2]
        sentences = slice(*self.sentence_starts.searchsorted((first, last)).tolist())
        return replace(
            self,
            word_starts=self.word_starts[first:last],
            sentence_starts=self.sentence_starts[sentences] - first,
            sentence_norms=self.sentence_norms[sentences],
            words=self.words[first:last],
        )

    def words_between(self, start: int, end: int) -> slice:
        """The words that start within some characters."""
        return slice(*self.word_starts.searchsorted((start, end)).tolist())

    def claim_vector(self, claim: Claim) -> Codes | None:
        """A claim that came later, by an edit or another extractor, takes the vector of the nearest one."""
        if not len(self.claims):
            return self.passages[0] if len(self.passages) else None
        gaps = [abs(start - claim.start) + abs(end - claim.end) for start, end in self.claim_spans.tolist()]
        return np.asarray(self.claims[gaps.index(min(gaps))])


def encode(turns: Sequence[Turn], claims: Sequence[Sequence[Claim]], embedder: Embedder) -> list[bytes]:
    """The blob of each turn, which depends on that turn and its claims alone."""
    spans = [sorted({(claim.start, claim.end) for claim in own}) for own in claims]
    if isinstance(embedder, WordEmbedder):
        return [_by_words(turn, own, embedder).pack() for turn, own in zip(turns, spans, strict=True)]
    # Such an embedder is often an endpoint, so all the texts go in one call.
    texts = [_texts(turn, own) for turn, own in zip(turns, spans, strict=True)]
    flat = [text for own in texts for text in own]
    vectors = embedder.embed(flat) if flat else _NO_VECTORS
    blobs, first = [], 0
    for turn, own, count in zip(turns, spans, map(len, texts), strict=True):
        mine, first = vectors[first : first + count], first + count
        passages, stated = mine[: count - len(own)], mine[count - len(own) :]
        blobs.append(_assemble(turn, own, passages, stated, mine[:0], []).pack())
    return blobs


_NO_VECTORS = np.empty((0, 0), np.float32)


def _texts(turn: Turn, claim_spans: Sequence[tuple[int, int]]) -> list[str]:
    text = turn.message.text
    passages = [
        (_tail(turn) if not number else "") + text[a:b] for number, (a, b) in enumerate(_passages(turn))
    ]
    return passages + [text[start:end].strip() or "." for start, end in claim_spans]


def _by_words(turn: Turn, claim_spans: Sequence[tuple[int, int]], embedder: WordEmbedder) -> Encoding:
    text = turn.message.text
    passages: list[Vectors] = []
    words: list[Vectors] = []
    starts: list[int] = []
    for start, end in _passages(turn):
        lead = [] if passages else [piece[0] for piece in pieces(_tail(turn))]
        own = pieces(text[start:end])
        whole, each = embedder.embed_words(lead + [piece[0] for piece in own])
        passages.append(whole)
        for piece, vector in zip(own, each[len(lead) :], strict=False):
            if term(piece[1]):
                words.append(vector)
                starts.append(start + piece.start(1))
    stated = []
    for start, end in claim_spans:
        inside = words[slice(*np.searchsorted(starts, (start, end)))]
        stated.append(np.sum(inside, axis=0) if inside else embedder.embed([text[start:end]])[0])
    width = len((passages + stated)[0]) if passages or stated else 0
    arrays = (np.array(rows, np.float32).reshape(len(rows), width) for rows in (passages, stated, words))
    return _assemble(turn, claim_spans, next(arrays), next(arrays), next(arrays), starts)


def _assemble(
    turn: Turn,
    claim_spans: Sequence[tuple[int, int]],
    passages: Vectors,
    claims: Vectors,
    words: Vectors,
    word_starts: Sequence[int],
) -> Encoding:
    message = turn.message
    read = message.text[: PASSAGE_CHARACTERS * MOST_PASSAGES] if len(passages) else ""
    times = {(int(s.start.timestamp()), int(s.end.timestamp())) for s in find_times(read, message.at)}
    openings = np.searchsorted(word_starts, [start for start, _ in _passages(turn)])
    firsts = np.searchsorted(word_starts, [start for start, _ in sentence_spans(read, PASSAGE_CHARACTERS)])
    firsts = np.union1d(firsts, openings)
    firsts = firsts[firsts < len(word_starts)]
    sums = np.add.reduceat(np.where(words > 0, 1, -1), firsts) if len(firsts) else np.empty((0, 1))
    if not len(passages) + len(claims):
        passages = claims = words = _NO_VECTORS  # so that the blob does not depend on its batch
    return Encoding(
        times=np.array(sorted(times), "<i8").reshape(-1, 2),
        word_starts=np.array(word_starts, "<u4"),
        sentence_starts=firsts.astype("<u4"),
        sentence_norms=np.sqrt(np.maximum((sums**2).mean(axis=1), 1e-6)).astype("<f4"),
        passage_starts=openings.astype("<u4"),
        claim_spans=np.array(claim_spans, "<u4").reshape(-1, 2),
        passages=quantise(passages),
        claims=quantise(claims),
        words=signs(words),
    )


def readable(message: Message) -> int:
    """How many characters of a message the model reads, at most."""
    return SHORT_REPLY if message.role in ("assistant", "tool") else PASSAGE_CHARACTERS * MOST_PASSAGES


def _passages(turn: Turn) -> list[tuple[int, int]]:
    """The stretches of a message that the model reads."""
    message, limit = turn.message, readable(turn.message)
    is_an_answer = message.role != "user" and bool(turn.previous) and turn.previous[-1].role == "user"
    if message.role == "system" or (is_an_answer and len(message.text) > limit):
        return []
    return list(_runs(message.text[:limit]))


def _runs(text: str) -> Iterator[tuple[int, int]]:
    """Whole sentences, as many together as fit in a passage."""
    first = last = -1
    for start, end in sentence_spans(text, PASSAGE_CHARACTERS):
        if first >= 0 and end - first > PASSAGE_CHARACTERS:
            yield first, last
            first = -1
        first, last = start if first < 0 else first, end
    if first >= 0:
        yield first, last


def _tail(turn: Turn) -> str:
    """The end of the turn before, which says what "Yes, since June" is about."""
    if not turn.previous or turn.message.role == "statement":
        return ""
    before = turn.previous[-1]
    is_essay = before.role != "user" and len(before.text) > SHORT_REPLY
    if before.role in ("system", "statement") or (is_essay and len(turn.message.text) > 60):
        return ""
    return " ".join(before.text[-12 * TAIL_WORDS :].split()[-TAIL_WORDS:]) + " "
