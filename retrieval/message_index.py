"""The messages of one layer, as rows of a BM25 index, a FAISS index and a few arrays."""

from bisect import bisect_right
from datetime import date
from math import inf

import numpy as np
from numpy.typing import NDArray

from ..kg.layer import Layer
from ..kg.model import Message
from ..kg.ontology import Vocabulary
from .arrays import Growing
from .bm25 import Bm25, terms, words
from .encoding import PASSAGE_CHARACTERS, Encoding, readable
from .english import has_cue
from .periods import DAY, Seconds, nearness
from .query import Query
from .vectors import VectorIndex, restore

Rows = NDArray[np.int64]
NONE = -1
TOLD_WITHIN = 7 * DAY
"""People tell of a thing in the days after it, and seldom before."""


class MessageIndex:
    """Catches up with its layer one message at a time. It holds no reference to the layer."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.encodings: list[Encoding] = []
        self.rows: dict[str, int] = {}
        self.speakers: dict[str, int] = {}
        """A number for each name that messages go under."""
        self.words = Bm25(k1=0.8, b=0.4, longest=6)
        self.types = Bm25(k1=0)
        """The types of the things that people name: "instrument" for a message about an oboe."""
        self._types_of: dict[str, list[str]] = {}
        self.passages = VectorIndex()
        self.passage_rows = Growing(np.int64)
        self.said, self.expires = Growing(np.float64), Growing(np.float64)
        self.speaker, self.conversation = Growing(np.int32), Growing(np.int32)
        self.before, self.after = Growing(np.int64), Growing(np.int64)
        """The rows of the turns on either side, or `NONE`."""
        self.first_passage, self.passage_count = Growing(np.int64), Growing(np.int64)
        self.by_assistant, self.asks, self.has_number = (
            Growing(np.bool_),
            Growing(np.bool_),
            Growing(np.bool_),
        )
        self.has_time, self.word_count = Growing(np.bool_), Growing(np.int32)
        self.is_unread = Growing(np.bool_)
        """Whether some of its text has no vector."""
        self._named_times, self._named_time_rows = Growing(np.float64, 2), Growing(np.int64)
        self._conversations: dict[tuple[str | None, date], tuple[int, list[int]]] = {}
        self._seen = 0

    def __len__(self) -> int:
        return len(self.messages)

    def is_outdated(self, layer: Layer) -> bool:
        """Whether some message has had its vectors made again. Being read again for claims is no reason."""
        return any(
            not np.array_equal(
                self.encodings[self.rows[i]].passages, Encoding.unpack(layer.vectors[i]).passages
            )
            for i in layer.arrivals[self._seen :]
            if i in self.rows
        )

    def catch_up(self, layer: Layer) -> None:
        for message_id in layer.arrivals[self._seen :]:
            message = layer.messages[message_id]
            if message_id not in self.rows and message.role not in ("system", "statement"):
                self._add(message, Encoding.unpack(layer.vectors[message_id]), layer.ledger.vocabulary)
        self._seen = len(layer.arrivals)

    def visible(self, query: Query) -> NDArray[np.bool_]:
        alive = self.expires.values > query.clock.timestamp()
        return alive & (self.said.values <= query.as_of.timestamp()) if query.as_of else alive

    def timeliness(self, query: Query) -> Seconds:
        """How near each message comes to the query's periods, by when it was said or by a time it names."""
        near = nearness(query.periods, self.said.values, self.said.values, late=TOLD_WITHIN)
        starts, ends = self._named_times.values.T
        for period in query.periods:
            # "Last year" meets every day of that year, but says little about any one of them.
            fit = np.minimum(1, (period.end - period.start + TOLD_WITHIN) / np.maximum(ends - starts, 1))
            named = nearness([period], starts + DAY / 2, ends - DAY / 2) * fit
            np.maximum.at(near, self._named_time_rows.values, named)
        return near

    def _add(self, message: Message, encoding: Encoding, vocabulary: Vocabulary) -> None:
        row = self.rows[message.id] = self.words.add(terms(message.text))
        self.types.add(self._types(message.text, vocabulary) if message.role == "user" else [])
        self.messages.append(message)
        self.encodings.append(encoding)
        self.first_passage.append(len(self.passages))
        self.passage_count.append(len(encoding.passages))
        if len(encoding.passages):
            self.passages.add(restore(encoding.passages))
            self.passage_rows.extend([row] * len(encoding.passages))
        if len(encoding.times):
            self._named_times.extend(encoding.times)
            self._named_time_rows.extend([row] * len(encoding.times))
        self.said.append(message.at.timestamp())
        self.expires.append(message.expires_at.timestamp() if message.expires_at else inf)
        is_person = message.role == "user"
        name = message.name
        self.speaker.append(self.speakers.setdefault(name, len(self.speakers)) if name else NONE)
        self.by_assistant.append(not is_person)
        self.asks.append("?" in message.text[-200:])
        self.has_number.append(is_person and has_cue("number", message.text))
        self.has_time.append(len(encoding.times) > 0)
        self.word_count.append(len(encoding.words))
        self.is_unread.append(len(message.text) > readable(message))
        self._link(row, message)

    def _types(self, text: str, vocabulary: Vocabulary) -> list[str]:
        named = set(words(text[: PASSAGE_CHARACTERS * 4].lower()))
        for word in named.difference(self._types_of):
            self._types_of[word] = [stem for kind in vocabulary.types_of(word) for stem in terms(kind)[-1:]]
        return [stem for word in named for stem in self._types_of[word]]

    def _link(self, row: int, message: Message) -> None:
        """Put a turn between its neighbours. A thread that runs for months is a new conversation each day."""
        key = message.session_id, message.at.date()
        number, rows = self._conversations.setdefault(key, (len(self._conversations), []))
        place = bisect_right(rows, message.at, key=lambda other: self.messages[other].at)
        rows.insert(place, row)
        self.conversation.append(number)
        self.before.append(rows[place - 1] if place else NONE)
        self.after.append(rows[place + 1] if place + 1 < len(rows) else NONE)
        if place:
            self.after.values[rows[place - 1]] = row
        if place + 1 < len(rows):
            self.before.values[rows[place + 1]] = row
