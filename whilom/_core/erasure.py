"""Takes text out of a journal, together with everything that was derived from it.

It works on entries, not on a branch's view of them, so it reaches every branch, checkpoint and `known_at`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..kg.edits import Edit, Merge
from ..kg.entities import name_key
from ..kg.entries import Body, Entry, Fork, Mark, Reading
from ..kg.model import REDACTED, Claim, Document, Message, Turn
from ..kg.results import Erased
from ..kg.space import Space
from ..retrieval.context.layout import PASTED
from ..retrieval.documents import encode_document
from .engine import Engine
from .messages import tombstone
from .redaction import Phrases, hide_in_json, hide_offsets, redacted_data

Changes = dict[Entry, tuple[Body, bytes] | None]

_DETAILS = ("replaces", "about", "topic", "activity", "subject_type", "object_type")
"""The fields of a claim that hold words of its message, but that it can do without."""


class Erasure:
    """Gather what must go, then `commit` under the space's write lock. Messages go by journal position."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self.messages = {e.position: e.body for e in space.entries if isinstance(e.body, Message)}
        self.readings = {e: e.body for e in space.entries if isinstance(e.body, Reading)}
        self.claims: defaultdict[int, set[Claim]] = defaultdict(set)
        """Each message's claims, on any branch and from any extraction."""
        for reading in self.readings.values():
            self.claims[reading.message].update(reading.claims)
        self.doomed: set[int] = set()
        self.in_checkpoints = Phrases()
        self.everywhere = Phrases()
        """What to hide in documents, edits and the names of speakers and branches."""
        self._dropped: defaultdict[int, set[Claim]] = defaultdict(set)
        self._hidden: defaultdict[int, set[int]] = defaultdict(set)
        self._banned: dict[int, Phrases] = {}

    def redact_words(self, position: int, words: Phrases) -> None:
        """Hide some words in a message, and drop the claims that state them."""
        message = self.messages[position]
        offsets = words.offsets(message.text)
        dropped = {
            c for c in self.claims[position] if words.occur_in(*_stated(c), c.predicate if offsets else "")
        }
        is_in_data = message.data and hide_in_json(message.data, words.hide) != message.data
        if offsets or dropped or is_in_data or self.everywhere.occur_in(message.name or ""):
            self._dropped[position] |= dropped
            self._hide(position, offsets, words)

    def redact_pasted(self, position: int, words: Phrases) -> None:
        """Hide some words in a context that was pasted into a message, but not in the speaker's own."""
        for pasted in PASTED.finditer(self.messages[position].text):
            if offsets := words.offsets(pasted[0]):
                self._hide(position, {pasted.start() + offset for offset in offsets}, Phrases())

    def redact_claim(self, position: int, claim: Claim, words: Phrases) -> None:
        """Drop a claim, and hide its span but for what other claims need: "I like ███ and coffee"."""
        text, span = self.messages[position].text, set(range(claim.start, claim.end))
        neighbours = {c for c in self.claims[position] if c.start < claim.end and claim.start < c.end}
        self._dropped[position] |= {
            claim,
            *(c for c in neighbours if words.occur_in(*_stated(c), c.predicate)),
        }
        survivors = self.claims[position] - self._dropped[position]
        needed = {offset for other in survivors for offset in range(other.start, other.end)}
        spoken_for = Phrases(phrase for other in survivors for phrase in _stated(other))
        parts = (word for phrase in words.phrases for word in phrase.split() if len(word) > 2)
        telling = Phrases(word for word in parts if not spoken_for.occur_in(word))
        offsets = (span - needed) | (telling.offsets(text) & span) | (words.offsets(text) - (needed - span))
        self._hide(position, offsets, words | telling)

    def commit(
        self, engine: Engine, action: str, *, tombstones: bool, dry_run: bool = False
    ) -> Erased | None:
        """`action` is for the audit trail. Returns None if there was nothing to erase."""
        redacted = {p: self._redacted(p) for p in self._banned.keys() - self.doomed}
        entries = self._space.entries
        bodies = {entry: body for entry in entries if (body := self._after(entry, redacted)) != entry.body}
        if not bodies and not redacted:
            return None
        if not dry_run:
            changes: Changes = {
                e: (body, self._blob(engine, e, body)) if body else None for e, body in bodies.items()
            }
            changes.update(self._readings(engine, redacted))
            changes.update(dict.fromkeys(self._orphaned_merges(changes)))
            gone = [self.messages[position] for position in (*self.doomed, *redacted) if tombstones]
            self._space.rewrite(changes, action, sorted(set(map(tombstone, gone))))
        return Erased(
            message_ids=sorted({self.messages[position].id for position in self.doomed}),
            redacted=sorted({message.id for message in redacted.values()}),
            document_ids=sorted({body.id for body in bodies.values() if isinstance(body, Document)}),
        )

    def _hide(self, position: int, offsets: set[int], words: Phrases) -> None:
        self._hidden[position] |= offsets
        self._banned[position] = self._banned[position] | words if position in self._banned else words

    def _redacted(self, position: int) -> Message:
        message = self.messages[position]
        text = hide_offsets(message.text, self._hidden[position])
        data = message.data and redacted_data(message.data, message.text, text, self._banned[position])
        return replace(
            message, text=text, data=data, name=message.name and self.everywhere.hide(message.name)
        )

    def _after(self, entry: Entry, redacted: dict[int, Message]) -> Body | None:
        """What an entry becomes. Readings and merges follow from the others."""
        hide = self.everywhere.hide
        match entry.body:
            case Message() as message:
                return None if entry.position in self.doomed else redacted.get(entry.position, message)
            case Edit() as edit:
                return self._edit(edit)
            case Mark() as mark if self.in_checkpoints.phrases:
                hide = self.in_checkpoints.hide
                return replace(
                    mark, label=mark.label and hide(mark.label), state=hide_in_json(mark.state, hide)
                )
            case Fork() as fork:
                return replace(fork, name=hide(fork.name))
            case Document() as old if self.everywhere.phrases:
                chunks = (
                    replace(c, text=hide(c.text), headings=tuple(map(hide, c.headings))) for c in old.chunks
                )
                return replace(
                    old, title=hide(old.title), source=old.source and hide(old.source), chunks=tuple(chunks)
                )
        return entry.body

    def _blob(self, engine: Engine, entry: Entry, body: Body) -> bytes:
        if not (isinstance(body, Document) and isinstance(entry.body, Document)):
            return b""
        engine.require_embedder(self._space)
        return encode_document(body, engine.embedder, (entry.body, entry.blob))

    def _edit(self, edit: Edit) -> Edit | None:
        if self.everywhere.occur_in(edit.object):
            edit = Edit(action="retract", anchors=edit.anchors)  # the old value is still wrong
        anchors, pointed_at = list(edit.anchors), {anchor.message_id for anchor in edit.anchors}
        for position in self.doomed | self._dropped.keys():
            if (message_id := self.messages[position].id) in pointed_at:
                claims, dropped = sorted(self.claims[position], key=repr), self._dropped.get(position, ())
                for anchor in [a for a in anchors if a.message_id == message_id]:
                    index = anchor.find(claims)
                    if position in self.doomed or (index is not None and claims[index] in dropped):
                        anchors.remove(anchor)
        return replace(edit, anchors=tuple(anchors)) if anchors else None

    def _readings(self, engine: Engine, redacted: dict[int, Message]) -> Changes:
        """Turns that could borrow erased words are read afresh, where that would lose nothing else."""
        touched, messages = self.doomed | redacted.keys(), self.messages | redacted
        changes: Changes = {}
        affected: dict[Entry, tuple[Reading, Turn]] = {}
        for entry, reading in self.readings.items():
            if reading.message in self.doomed:
                changes[entry] = None
            elif not touched.isdisjoint((reading.message, *reading.previous)):
                previous = tuple(p for p in reading.previous if p not in self.doomed)
                turn = Turn(messages[reading.message], tuple(messages[p] for p in previous))
                affected[entry] = replace(reading, previous=previous), turn
        if affected:
            engine.require_embedder(self._space)
        whole = [
            turn
            for reading, turn in affected.values()
            if reading.extractor == engine.extractor.name
            and reading.message not in redacted
            and REDACTED not in turn.message.text
        ]
        derived = engine.derive(whole, self._space.vocabulary)
        for entry, (reading, turn) in affected.items():
            if turn in derived and derived[turn].extractor == reading.extractor:
                changes[entry] = derived[turn].reading(reading.message, reading.previous)
            else:
                claims = tuple(self._surviving(self.readings[entry], turn))
                changes[entry] = replace(reading, claims=claims), engine.encode([turn], [claims])[0]
        return changes

    def _surviving(self, reading: Reading, turn: Turn) -> Iterator[Claim]:
        """The old claims, less those that were dropped or have a word that only erased text had."""
        had = _stems(*(self.messages[position].text for position in reading.previous))
        has = _stems(turn.message.speaker, *(message.text for message in (*turn.previous, turn.message)))
        lost, banned = had - has, self._banned.get(reading.message, Phrases())
        for claim in reading.claims:
            if claim in self._dropped.get(reading.message, ()) or lost & _stems(
                *_stated(claim), claim.predicate
            ):
                continue
            details = ((name, getattr(claim, name)) for name in _DETAILS)
            cleared: dict[str, Any] = {
                n: "" for n, text in details if banned.occur_in(text) or lost & _stems(text)
            }
            yield replace(claim, context="", **cleared)

    def _orphaned_merges(self, changes: Changes) -> list[Entry]:
        """A merge would be the last place that holds a name which no claim uses any more."""
        merges = {entry: entry.body for entry in self._space.entries if isinstance(entry.body, Merge)}
        names: set[str] = set()
        for entry in self._space.entries if merges else ():
            body, _ = changes.get(entry, (entry.body, b"")) or (None, b"")
            if isinstance(body, Reading):
                names.update(
                    name_key(name) for claim in body.claims for name in (claim.subject, claim.object)
                )
            elif isinstance(body, Edit):
                names.add(name_key(body.object))
        return [
            entry
            for entry, merge in merges.items()
            if not {name_key(merge.name), name_key(merge.into)} <= names
        ]


def _stated(claim: Claim) -> tuple[str, ...]:
    return claim.subject, claim.object, claim.value


def _stems(*texts: str) -> set[str]:
    """Rough enough that "lives_in" is seen to come from "Where do you live?"."""
    return {word[:4] for text in texts for word in re.findall(r"[^\W_]{3,}|\d+", text.lower())}
