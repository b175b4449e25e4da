"""One scope of one space on one branch: its messages, documents and facts."""

from bisect import insort
from collections import defaultdict
from datetime import datetime
from typing import TYPE_CHECKING

from .edits import Edit, Merge, apply_edits
from .entries import Entry, Reading
from .ledger import Ledger
from .model import Claim, Document, Message, RecordedClaim, Scope, Turn, digest
from .ontology import Vocabulary

if TYPE_CHECKING:
    from .graph import Graph


class Layer:
    """Only ever grows. Erasure and rollback make a new layer, so caches can be keyed on the object."""

    def __init__(self, scope: Scope, vocabulary: Vocabulary) -> None:
        self.scope = scope
        self.entries: list[Entry] = []
        self.messages: dict[str, Message] = {}
        self.vectors: dict[str, bytes] = {}
        self.arrivals: list[str] = []
        """The id of each message that was read, or read again, in turn. Indexes catch up from it."""
        self.documents: dict[str, Document] = {}
        self.document_vectors: dict[str, bytes] = {}
        self.document_times: dict[str, datetime] = {}
        self.document_arrivals: list[str] = []
        self.decided: dict[str, str] = {}
        """The user's merges and splits."""
        self._by_id: dict[str, Entry] = {}
        self._by_position: dict[int, Message] = {}
        self._readings: dict[str, Reading] = {}
        self._edits: defaultdict[str, list[Entry]] = defaultdict(list)
        self._conversations: defaultdict[str | None, list[Message]] = defaultdict(list)
        self._unsettled: dict[str, None] = {}
        self._has_new_merge = False
        self._ledger = Ledger(vocabulary)
        self._graph: Graph | None = None

    @property
    def ledger(self) -> Ledger:
        self._settle()
        return self._ledger

    @property
    def graph(self) -> "Graph":
        from .graph import Graph

        self._settle()
        self._graph = self._graph or Graph(self._ledger)
        return self._graph

    def conversation(self, session_id: str | None) -> list[Message]:
        """Its messages by time, then in the order that they were added."""
        return self._conversations.get(session_id, [])

    def position(self, message_id: str) -> int:
        return self._by_id[message_id].position

    def reading(self, message_id: str) -> Reading:
        return self._readings[message_id]

    def turn(self, message_id: str) -> Turn:
        previous = tuple(self._by_position[position] for position in self._readings[message_id].previous)
        return Turn(self.messages[message_id], previous)

    def edits(self, message_id: str) -> list[Entry]:
        return self._edits.get(message_id, [])

    def extracted(self, message_id: str) -> list[RecordedClaim]:
        """A message's claims before any edit."""
        entry, message = self._by_id[message_id], self.messages[message_id]
        claims = {claim_id(message_id, claim): claim for claim in self._readings[message_id].claims}
        return [
            RecordedClaim(
                id=i, claim=c, message=message, position=entry.position, recorded_at=entry.recorded_at
            )
            for i, c in claims.items()
        ]

    def apply(self, entry: Entry) -> None:
        self.entries.append(entry)
        match entry.body:
            case Message() as message:
                self.messages[message.id] = self._by_position[entry.position] = message
                self._by_id[message.id] = entry
                insort(self._conversations[message.session_id], message, key=lambda m: m.at)
            case Reading() as reading:
                message_id = self._by_position[reading.message].id
                self._readings[message_id], self.vectors[message_id] = reading, entry.blob
                self.arrivals.append(message_id)
                self._unsettled[message_id] = None
            case Edit() as edit:
                for message_id in {anchor.message_id for anchor in edit.anchors} & self.messages.keys():
                    self._edits[message_id].append(entry)
                    self._unsettled[message_id] = None
            case Merge() as merge:
                self.decided[merge.name] = merge.into
                self._has_new_merge = True
            case Document() as document:
                self.documents[document.id], self.document_vectors[document.id] = document, entry.blob
                self.document_times[document.id] = entry.recorded_at
                self.document_arrivals.append(document.id)

    def _settle(self) -> None:
        """Fold what has arrived since the last call."""
        if not self._unsettled and not self._has_new_merge:
            return
        claims = {
            i: apply_edits(self.extracted(i), (e.body for e in self.edits(i) if isinstance(e.body, Edit)))
            for i in self._unsettled
        }
        self._ledger.update(claims, self.decided)
        self._unsettled, self._has_new_merge = {}, False

    def close(self) -> None:
        if self._graph:
            self._graph.close()


def claim_id(message_id: str, claim: Claim) -> str:
    """Made from what the claim says and where, so that it survives rebuilds and re-extraction."""
    return digest(
        message_id, claim.start, claim.subject, claim.predicate, claim.object, claim.stance, claim.about
    )
