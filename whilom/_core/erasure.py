"""Takes text out of a journal, together with everything that was derived from it.

It works on entries, not on a branch's view of them, so it reaches every branch, checkpoint and `known_at`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from ..kg.edits import Edit, Merge
from ..kg.entities import name_key
from ..kg.entries import Body, Entry, Mark, Reading
from ..kg.model import REDACTED, Claim, Document, Message, Turn
from ..kg.results import Erased
from ..kg.space import Space
from ..retrieval.context.layout import PASTED
from ..retrieval.documents import encode_document
from .engine import Engine
from .messages import tombstone

Changes = dict[Entry, tuple[Body, bytes] | None]


class Phrases:
    """Finds any of some phrases as whole words, in any case and with any spacing."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self.phrases = sorted({p for p in phrases if p.strip(REDACTED + " \t\n")}, key=len, reverse=True)
        choices = "|".join(r"[\s_]+".join(map(re.escape, phrase.split())) for phrase in self.phrases)
        # Only in scripts that put spaces between words does a neighbouring letter make it another word.
        letter = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]"
        self._pattern = re.compile(f"(?<!{letter})(?:{choices or '(?!)'})(?!{letter})", re.IGNORECASE)

    def __or__(self, other: "Phrases") -> "Phrases":
        return Phrases([*self.phrases, *other.phrases])

    def offsets(self, text: str) -> set[int]:
        return {offset for match in self._pattern.finditer(text) for offset in range(*match.span())}

    def occur_in(self, *texts: str) -> bool:
        return any(self._pattern.search(text) for text in texts)

    def hide(self, text: str) -> str:
        return self._pattern.sub(lambda match: REDACTED * len(match[0]), text)


class Erasure:
    """Gather what must go, then `commit` under the space's write lock. Messages go by journal position."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self.messages = {e.position: e.body for e in space.entries if isinstance(e.body, Message)}
        self.doomed: set[int] = set()
        self.has_changed = False
        self._claims: defaultdict[int, set[Claim]] = defaultdict(set)
        for entry in space.entries:
            if isinstance(entry.body, Reading):
                self._claims[entry.body.message].update(entry.body.claims)
        self._dropped: defaultdict[int, set[Claim]] = defaultdict(set)
        self._hidden: defaultdict[int, set[int]] = defaultdict(set)
        self._in_data: defaultdict[int, set[str]] = defaultdict(set)
        self._in_states = self._in_documents = Phrases([])
        self._document_ids: set[str] = set()

    def redact_words(self, position: int, words: Phrases) -> None:
        """Hide some words in a message, and drop its claims that hold them."""
        offsets = words.offsets(self.messages[position].text)
        dropped = {claim for claim in self._claims[position] if words.occur_in(*_phrases(claim))}
        if offsets or dropped:
            self._hidden[position] |= offsets
            self._dropped[position] |= dropped
        if (data := self.messages[position].data) and _hide_in_json(data, words.hide) != data:
            self._in_data[position].update(words.phrases)

    def redact_claim(self, position: int, claim: Claim, words: Phrases) -> None:
        """Drop a claim, and hide its span but for what other claims need: "I like ███ and coffee"."""
        text, span = self.messages[position].text, set(range(claim.start, claim.end))
        neighbours = {c for c in self._claims[position] if c.start < claim.end and claim.start < c.end}
        self._dropped[position] |= {claim, *(c for c in neighbours if words.occur_in(*_phrases(c)))}
        survivors = self._claims[position] - self._dropped[position]
        needed = {offset for other in survivors for offset in range(other.start, other.end)}
        spoken_for = Phrases(phrase for other in survivors for phrase in _phrases(other))
        telling = Phrases(
            w for p in words.phrases for w in p.split() if len(w) > 2 and not spoken_for.occur_in(w)
        )
        self._hidden[position] |= (span - needed) | (telling.offsets(text) & span)
        self._hidden[position] |= words.offsets(text) - (needed - span)

    def hide_copies(self, quotes: Phrases, values: Phrases, near: Iterable[int] = ()) -> None:
        """Hide what others repeated: an assistant's echo, or whilom's own context in a system message.

        Quotes are hidden wherever the user is not the speaker. A bare value could be chance, so it is
        hidden only in system messages and, for a fact, in checkpoints and the turns around its evidence.
        """
        near, both = set(near), quotes | values
        readings = (entry.body for entry in self._space.entries if isinstance(entry.body, Reading))
        turns = ({reading.message, *reading.previous} for reading in readings)
        around = {position for turn in turns if turn & near for position in turn}
        for position, message in self.messages.items():
            if message.role not in ("user", "statement"):
                is_close = message.role == "system" or position in around
                self.redact_words(position, both if is_close else quotes)
            for pasted in PASTED.finditer(message.text):
                self._hidden[position].update(pasted.start() + offset for offset in both.offsets(pasted[0]))
        self._in_states = both if near else quotes

    def hide_everywhere(self, words: Phrases) -> None:
        self._in_states = self._in_documents = words

    def summary(self) -> Erased:
        return Erased(
            message_ids=sorted({self.messages[position].id for position in self.doomed}),
            redacted=sorted({self.messages[position].id for position in self._redacted()}),
            document_ids=sorted(self._document_ids),
        )

    def commit(self, engine: Engine, *, leave_tombstones: bool = True) -> Erased:
        redacted = self._redacted()
        readings = dict(self._readings(engine, redacted))
        changes: Changes = dict(readings)
        names = self._names_left(readings)
        for entry in self._space.entries:
            body: Body | None = entry.body
            match entry.body:
                case Message():
                    body = None if entry.position in self.doomed else redacted.get(entry.position, entry.body)
                case Edit() as edit:
                    body = self._edit(edit)
                case Merge(name=name, into=into) if not {name_key(name), name_key(into)} <= names:
                    body = None
                case Mark() as mark if self._in_states.phrases:
                    state = _hide_in_json(mark.state, self._in_states.hide)
                    body = replace(mark, label=mark.label and self._in_states.hide(mark.label), state=state)
                case Document() as document if self._in_documents.phrases:
                    changes.update(self._document(engine, entry, document))
            if body != entry.body:
                changes[entry] = (body, b"") if body else None
        if changes:
            gone = [self.messages[position] for position in (*self.doomed, *redacted) if leave_tombstones]
            self._space.rewrite(changes, sorted(set(map(tombstone, gone))))
            self.has_changed = True
        return self.summary()

    def _redacted(self) -> dict[int, Message]:
        redacted = {}
        for position in {*self._hidden, *self._dropped, *self._in_data} - self.doomed:
            message, hidden = self.messages[position], self._hidden.get(position, set())
            if hidden or self._dropped.get(position) or position in self._in_data:
                text = "".join(
                    REDACTED if i in hidden else character for i, character in enumerate(message.text)
                )
                words = Phrases(self._in_data.get(position, ()))
                data = message.data and _redacted_data(message.data, message.text, text, words)
                redacted[position] = replace(message, text=text, data=data)
        return redacted

    def _readings(
        self, engine: Engine, redacted: dict[int, Message]
    ) -> Iterator[tuple[Entry, tuple[Body, bytes] | None]]:
        """A redacted message keeps its other claims. One that could borrow erased words is read afresh."""
        touched, messages = self.doomed | redacted.keys(), self.messages | redacted
        affected: list[tuple[Entry, Reading, Turn]] = []
        for entry in self._space.entries:
            reading = entry.body
            if not isinstance(reading, Reading) or touched.isdisjoint((reading.message, *reading.previous)):
                continue
            if reading.message in self.doomed:
                yield entry, None
                continue
            reading = replace(reading, previous=tuple(p for p in reading.previous if p not in self.doomed))
            affected.append(
                (
                    entry,
                    reading,
                    Turn(messages[reading.message], tuple(messages[p] for p in reading.previous)),
                )
            )
        if affected:
            engine.require_embedder(self._space)
        borrowers = [turn for _, reading, turn in affected if reading.message not in redacted]
        derived = engine.derive(borrowers, self._space.vocabulary)
        for entry, reading, turn in affected:
            if turn in derived:
                yield entry, derived[turn].reading(reading.message, reading.previous)
            else:
                # A claim's context is the other words of its clause, which the erased ones may be among.
                dropped = self._dropped[reading.message]
                claims = tuple(replace(claim, context="") for claim in reading.claims if claim not in dropped)
                yield entry, (replace(reading, claims=claims), engine.retriever.encode([turn], [claims])[0])

    def _names_left(self, readings: Changes) -> set[str]:
        if not any(isinstance(entry.body, Merge) for entry in self._space.entries):
            return set()
        bodies = (new[0] for entry in self._space.entries if (new := readings.get(entry, (entry.body, b""))))
        names: set[str] = set()
        for body in bodies:
            if isinstance(body, Reading):
                names.update(name for claim in body.claims for name in (claim.subject, claim.object))
            elif isinstance(body, Edit) and self._edit(body):
                names.add(body.object)
        return set(map(name_key, names))

    def _edit(self, edit: Edit) -> Edit | None:
        if self._in_documents.occur_in(edit.object):
            return None
        anchors = list(edit.anchors)
        for position in self.doomed | self._dropped.keys():
            claims = sorted(self._claims[position], key=repr)
            for anchor in [a for a in anchors if a.message_id == self.messages[position].id]:
                index = anchor.find(claims)
                if position in self.doomed or (
                    index is not None and claims[index] in self._dropped[position]
                ):
                    anchors.remove(anchor)
        return replace(edit, anchors=tuple(anchors)) if anchors else None

    def _document(self, engine: Engine, entry: Entry, document: Document) -> Changes:
        hide = self._in_documents.hide
        chunks = tuple(
            replace(c, text=hide(c.text), headings=tuple(map(hide, c.headings))) for c in document.chunks
        )
        hidden = replace(document, title=hide(document.title), chunks=chunks)
        if hidden == document:
            return {}
        engine.require_embedder(self._space)
        self._document_ids.add(document.id)
        return {entry: (hidden, encode_document(hidden, engine.embedder, (document, entry.blob)))}


def _phrases(claim: Claim) -> tuple[str, ...]:
    slot = claim.about, claim.topic, claim.activity, claim.object_type, claim.subject_type
    return claim.subject, claim.predicate, claim.object, claim.value, claim.replaces, *slot


def _redacted_data(data: str, before: str, after: str, words: Phrases) -> str:
    """A message's data may copy its text. A line that it copies is redacted alike; of any other line, the
    hidden words are hidden wherever the data has them."""
    lines = {line[0]: after[line.start() : line.end()] for line in re.finditer(".+", before)}
    changed = [line for line in sorted(lines, key=len, reverse=True) if lines[line] != line]
    copied = [line for line in changed if json.dumps(line)[1:-1] in data]
    for line in set(changed) - set(copied):
        words |= Phrases(w[0] for w in re.finditer(r"\w+", line) if REDACTED in lines[line][slice(*w.span())])

    def hide(text: str) -> str:
        for line in copied:
            text = text.replace(line, lines[line])
        return words.hide(text)

    return _hide_in_json(data, hide)


def _hide_in_json(text: str, hide: Callable[[str], str]) -> str:
    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            return {hide(key): walk(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [walk(inner) for inner in value]
        return hide(value) if isinstance(value, str) else value

    return json.dumps(walk(json.loads(text)))
