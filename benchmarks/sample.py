"""Random facts and closures from LongMemEval's histories, each beside its source, for someone to judge."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from ..extract.protocol import Extractor
from ..extract.rules import RuleExtractor
from ..extract.rules.screening import split_sentences
from ..kg.edge import Edge
from ..kg.errors import InputError
from ..kg.ledger import Ledger
from ..kg.model import CONTEXT_TURNS, Message, RecordedClaim, Role, Turn, digest
from ..kg.ontology import Vocabulary
from . import longmemeval
from .cases import History

_ROLE = TypeAdapter[Role](Role)


class Sourced(BaseModel):
    """A fact, and the sentence that first said it."""

    fact: str
    kind: str
    said: str
    source: str


class Closure(BaseModel):
    """A fact, and the claim that closed it."""

    closed: Sourced
    by: Sourced


class Sample(BaseModel):
    histories: int
    distinct_facts: int
    distinct_closures: int
    facts: list[Sourced]
    closures: list[Closure]


def draw(
    path: Path,
    *,
    seed: int,
    facts: int,
    closures: int,
    skip: int = 0,
    limit: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Sample:
    """Histories share conversations, so each fact or closure has one chance however often it recurs.

    For the same reason, nothing is drawn whose messages also stand in the skipped histories.
    """

    def histories(start: int, stop: int | None) -> Iterator[History]:
        return (case.history for case in islice(longmemeval.read(path), start, stop))

    stop = skip + limit if limit else None
    skipped = {digest(turn.message.text) for history in histories(0, skip) for turn in _turns(history)}
    total = sum(1 for _ in histories(skip, stop))
    if not total:
        raise InputError(f"{str(path)!r} has no history after the first {skip}. Skip fewer.")
    extractor, vocabulary = RuleExtractor(), Vocabulary()
    found: dict[tuple[str, str], Sourced] = {}
    closed: dict[tuple[str, str, str], Closure] = {}
    for done, history in enumerate(histories(skip, stop), 1):
        for edge in edges_of(history, extractor, vocabulary):
            fact = _sourced(edge.claims[0], f"{edge.subject} / {edge.predicate} / {edge.object}")
            is_new = digest(edge.claims[0].message.text) not in skipped
            if is_new:
                found.setdefault((fact.fact, fact.source), fact)
            if edge.closer and (is_new or digest(edge.closer.message.text) not in skipped):
                by = _sourced(edge.closer)
                closed.setdefault((fact.fact, fact.source, by.source), Closure(closed=fact, by=by))
        if progress:
            progress(done, total)
    chance = random.Random(seed)
    return Sample(
        histories=total,
        distinct_facts=len(found),
        distinct_closures=len(closed),
        facts=[found[key] for key in chance.sample(sorted(found), min(facts, len(found)))],
        closures=[closed[key] for key in chance.sample(sorted(closed), min(closures, len(closed)))],
    )


def edges_of(history: History, extractor: Extractor, vocabulary: Vocabulary) -> Iterable[Edge]:
    """The facts that `Memory` would hold, without the cost of embedding and storing the messages."""
    turns = list(_turns(history))
    records = {
        turn.message.id: [
            RecordedClaim(
                id=f"{turn.message.id}.{number}",
                claim=claim,
                message=turn.message,
                position=position,
                recorded_at=turn.message.at,
            )
            for number, claim in enumerate(claims or ())
        ]
        for position, (turn, claims) in enumerate(
            zip(turns, extractor.extract(turns, vocabulary), strict=True)
        )
    }
    ledger = Ledger(vocabulary)
    ledger.update(records)
    return ledger.edges.values()


def _turns(history: History) -> Iterator[Turn]:
    for number, session in enumerate(history):
        previous: tuple[Message, ...] = ()
        for each in session.messages:
            role = _ROLE.validate_python(each["role"])
            message = Message(
                id=each["id"], role=role, text=each["content"], at=session.at, session_id=f"s{number}"
            )
            if role != "system":
                yield Turn(message, previous)
                previous = (*previous, message)[-CONTEXT_TURNS:]


def _sourced(record: RecordedClaim, fact: str = "") -> Sourced:
    claim, message = record.claim, record.message
    sentences = (
        sentence.text
        for sentence in split_sentences(message.text)
        if sentence.start < claim.end and claim.start < sentence.start + len(sentence.text)
    )
    return Sourced(
        fact=fact or f"{claim.subject} / {claim.predicate or '*'} / {claim.object or '*'}",
        kind=claim.stance if claim.stance != "assert" else "past state" if claim.past else claim.kind,
        said=message.at.date().isoformat(),
        source=" ".join(sentences),
    )
