import json
import subprocess
import sys
from datetime import UTC, datetime

from whilom import Memory
from whilom.benchmarks.soak import differences, residue
from whilom.benchmarks.soak_writer import Note


def test_nothing_acknowledged_is_lost_when_writers_are_killed():
    command = [sys.executable, "-m", "whilom", "bench", "soak", "--kills", "5", "--json"]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    assert finished.stdout, finished.stderr
    report = json.loads(finished.stdout)
    assert (report["problems"], sum(report["kills"].values()), finished.returncode) == ([], 5, 0)
    assert report["messages"] > 0


def test_the_soak_notices_a_lost_a_doubled_and_an_unerased_message(memory, tmp_path):
    at = datetime(2024, 1, 1, tzinfo=UTC)
    doubled, lost = Note("a1", "I live in Oslo.", at), Note("b2", "I live in Lima.", at.replace(year=2025))
    memory.add([doubled.message()] * 2, user_id="first")
    with Memory(None) as reference:
        assert list(differences(memory, reference, "first", [doubled, lost])) == [
            f"Lost: {lost.text}",
            f"Doubled or brought back: {doubled.text}",
            "The facts of 'first' are not those that its messages give.",
        ]
    memory.close()
    assert {found.split()[-1] for found in residue(tmp_path / "store", ["Oslo", "Lima"])} == {"Oslo"}
