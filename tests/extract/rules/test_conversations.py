"""Short conversations, one to a line of conversations/*.txt, and what must hold after each.

`||` starts a conversation on a later day, `|` a turn of the same one, and `A:` marks the assistant, whom
the next turn answers. After `=>` come patterns for "subject predicate object": `+` holds, `-` does not,
and `~` once held and is closed.
"""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import pytest

from whilom.extract.rules import RuleExtractor
from whilom.kg.ledger import Ledger
from whilom.kg.model import Message, RecordedClaim, Turn
from whilom.kg.ontology import Vocabulary

START = datetime(2024, 3, 5, 12, tzinfo=UTC)
VOCABULARY = Vocabulary()
CASES = [
    pytest.param(*line.split(" => "), id=f"{path.stem}:{number}")
    for path in sorted((Path(__file__).parent / "conversations").glob("*.txt"))
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
]


def turns(script):
    previous, day = (), -1
    for number, (joint, text) in enumerate(re.findall(r"(\|\|?) (.+?)(?= \||$)", f"|| {script}")):
        role = "assistant" if text.startswith("A: ") else "user"
        is_answer = role == "user" and previous and previous[-1].role == "assistant"
        if joint == "||" and not is_answer:
            previous, day = (), day + 1
        at = START + timedelta(days=9 * day)
        message = Message(
            id=str(number), role=role, text=text.removeprefix("A: "), at=at, session_id=str(day)
        )
        yield Turn(message, previous)
        previous = (*previous, message)


@cache
def records(script):
    said = list(turns(script))
    return {
        turn.message.id: [
            RecordedClaim(
                id=f"{position}.{number}",
                claim=claim,
                message=turn.message,
                position=position,
                recorded_at=START,
            )
            for number, claim in enumerate(claims)
        ]
        for position, (turn, claims) in enumerate(
            zip(said, RuleExtractor().extract(said, VOCABULARY), strict=True)
        )
    }


def edges(*updates):
    ledger = Ledger(VOCABULARY)
    for update in updates:
        ledger.update(update)
    return ledger.edges


@pytest.mark.parametrize(("script", "expected"), CASES)
def test_the_right_facts_hold_afterwards(script, expected):
    now = list(turns(script))[-1].message.at + timedelta(hours=1)
    states = [edge for edge in edges(records(script)).values() if edge.kind != "event" and not edge.negated]
    holding = "\n".join(f"{e.subject} {e.predicate} {e.object}" for e in states if e.holds_at(now))
    closed = "\n".join(f"{e.subject} {e.predicate} {e.object}" for e in states if not e.holds_at(now))
    for sign, pattern in ((each[0], each[1:]) for each in expected.split(", ")):
        assert bool(re.search(pattern, holding, re.I | re.M)) == (sign == "+"), holding
        assert sign != "~" or re.search(pattern, closed, re.I), closed


@pytest.mark.parametrize(("script", "expected"), [case for case in CASES if "|" in case.values[0]])
def test_the_facts_depend_only_on_the_messages_that_are_there(script, expected):
    each = [{message_id: claims} for message_id, claims in records(script).items()]
    assert edges(*each) == edges(*reversed(each)) == edges(records(script))
    assert edges(*each, {"0": []}) == edges(*each[1:])


def test_every_span_lies_in_its_message():
    for case in CASES:
        for record in (record for claims in records(case.values[0]).values() for record in claims):
            assert 0 <= record.claim.start < record.claim.end <= len(record.message.text), case.values[0]


def test_a_turn_is_read_the_same_alone_and_in_a_batch():
    said = [turn for case in CASES[::20] for turn in turns(case.values[0])]
    said = [replace(turn, message=replace(turn.message, id=str(n))) for n, turn in enumerate(said)]
    extractor = RuleExtractor()
    assert extractor.extract(said, VOCABULARY) == [extractor.extract([t], VOCABULARY)[0] for t in said]
