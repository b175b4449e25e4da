import json

import pytest
from typer.testing import CliRunner

from whilom import InputError, Memory
from whilom.benchmarks import longmemeval
from whilom.benchmarks.sample import draw
from whilom.cli import app


@pytest.fixture
def histories(longmemeval_file):
    rows = json.loads(longmemeval_file.read_text())
    rows[0]["haystack_sessions"][0][0]["content"] = "Hello there. I live in Tartu. Any tips?"
    rows[0]["haystack_sessions"][1][0]["content"] = "We moved to Riga."
    for row in rows:
        row["haystack_sessions"][2][0]["content"] = "I play the oboe."
    longmemeval_file.write_text(json.dumps(rows))
    return longmemeval_file


def test_a_closure_comes_with_both_of_its_sentences(histories):
    (closure,) = draw(histories, seed=0, facts=0, closures=5).closures
    assert (closure.closed.fact, closure.closed.source) == ("user / lives_in / Tartu", "I live in Tartu.")
    assert (closure.by.fact, closure.by.source) == ("user / lives_in / Riga", "We moved to Riga.")


def test_the_facts_are_those_that_memory_holds(histories):
    with Memory(None, save_graphs=False) as memory:
        for number, session in enumerate(next(longmemeval.read(histories)).history):
            if session.messages:
                memory.add(list(session.messages), user_id="u", session_id=f"s{number}", at=session.at)
        held = [f"{f.subject} / {f.predicate} / {f.object}" for f in memory.history(user_id="u")]
    drawn = draw(histories, seed=0, facts=99, closures=0, limit=1)
    assert sorted(fact.fact for fact in drawn.facts) == sorted(held) != []


def test_a_shared_conversation_counts_once_and_is_skipped_everywhere(histories):
    def oboes(skip):
        return sum(
            "oboe" in fact.fact for fact in draw(histories, seed=0, facts=99, closures=0, skip=skip).facts
        )

    assert (oboes(0), oboes(1)) == (1, 0)
    with pytest.raises(InputError, match="after the first 3"):
        oboes(3)


def test_the_seed_decides_the_draw(histories):
    def run(seed):
        arguments = ["bench", "sample", str(histories), "--facts", "3", "--seed", str(seed)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    assert run(1) == run(1) != run(2)
    assert run(1).count("Fact ") == 3
