"""Importing into a real store."""

import json

import pytest
from typer.testing import CliRunner

from whilom import InputError
from whilom.cli import app
from whilom.importers import history
from whilom.importers.formats import READERS
from whilom.kg import limits

CHAT = [
    "14/03/2022, 09:30 - Zoe: I live in Lyon.\n",
    "14/03/2022, 09:31 - Tam: I live in Leeds.\n",
    "20/06/2023, 18:00 - Zoe: I moved to Nantes.\n",
]


@pytest.fixture
def chat(tmp_path):
    path = tmp_path / "chat.txt"
    path.write_text("".join(CHAT))
    return path


def homes(memory, **when):
    return {f.subject: f.object for f in memory.facts(user_id="zoe", predicate="lives_in", **when)}


def test_times_and_speakers_reach_the_facts(memory, chat):
    report = memory.import_history(chat, user_id="zoe", me="zoe")
    assert (report.added, report.closed) == (3, 1)
    assert homes(memory) == {"user": "Nantes", "Tam": "Leeds"}
    assert homes(memory, as_of="2022-12-31") == {"user": "Lyon", "Tam": "Leeds"}


def test_every_sample_is_stored_once_however_often_it_is_imported(memory, samples):
    first, second = (memory.import_history(samples, user_id="zoe") for _ in range(2))
    assert len(memory.messages(user_id="zoe")) == first.added
    assert (second.added, second.skipped) == (0, first.added + first.skipped)


def test_a_later_export_without_times_adds_only_what_is_new(memory, chat):
    chat.write_text("User: Hello\nAssistant: Hi\n")
    memory.import_history(chat, user_id="zoe")
    chat.write_text("User: Hello\nAssistant: Hi\nUser: Hello\n")
    report = memory.import_history(chat, user_id="zoe")
    assert (report.added, report.skipped) == (1, 2)
    assert [message.text for message in memory.messages(user_id="zoe")] == ["Hello", "Hi", "Hello"]


def test_an_interrupted_import_resumes(memory, chat, monkeypatch):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr(history, "_BATCH_MESSAGES", 2)
    with pytest.raises(KeyboardInterrupt):
        memory.import_history(chat, user_id="zoe", progress=interrupt)
    steps = []
    report = memory.import_history(chat, user_id="zoe", progress=lambda *step: steps.append(step))
    assert (report.added, report.skipped) == (1, 2)
    assert steps == [(0, 3), (2, 3), (3, 3)]


@pytest.mark.parametrize("target", ["message", "entity"])
def test_what_was_erased_stays_erased(memory, chat, target):
    memory.import_history(chat, user_id="zoe")
    said = memory.messages(user_id="zoe")[1]
    memory.forget(user_id="zoe", **({"message_id": said.id} if target == "message" else {"entity": "Leeds"}))
    assert memory.import_history(chat, user_id="zoe").added == 0
    assert "Leeds" not in memory.export(user_id="zoe")


def test_naming_me_on_a_second_run_adds_no_duplicates_and_says_so(memory, chat):
    assert "No speaker was taken to be the user" in memory.import_history(chat, user_id="zoe").notes[-1]
    report = memory.import_history(chat, user_id="zoe", me="Zoe")
    assert (report.added, report.skipped) == (0, 3)
    assert report.notes[-1].startswith("2 of the skipped messages were first imported with other names")


def test_an_id_that_is_taken_is_reported_and_the_rest_is_stored(memory, chat):
    taken = "0b9e5c1e-77aa-4d0c-9f55-3c1d2e4f6a8b"
    memory.add({"role": "user", "content": "Tea", "id": taken}, user_id="zoe")
    chat.write_text(f"id,role,content\n1,user,Milk\n{taken},user,Coffee\n")
    report = memory.import_history(chat, user_id="zoe")
    assert (report.added, [problem.line for problem in report.problems]) == (1, [3])


def test_an_unknown_me_is_refused_with_the_speakers(memory, chat):
    with pytest.raises(InputError, match="choose from 'Zoe', 'Tam'"):
        memory.import_history(chat, user_id="zoe", me="Zoey")


def test_one_bad_record_stores_nothing_unless_it_may_be_skipped(memory, chat):
    texts = ["Half a smile \ud83d", "x" * (limits.MESSAGE_CHARACTERS + 1)]
    chat.write_text("\n".join(json.dumps({"role": "user", "content": t, "chat": "\ud83d"}) for t in texts))
    with pytest.raises(InputError, match=r"(?s)--skip-bad.*chat.txt, line 2: The text has 2,000,001"):
        memory.import_history(chat, user_id="zoe")
    assert memory.users() == []
    report = memory.import_history(chat, user_id="zoe", skip_bad=True)
    assert (report.added, len(report.problems)) == (1, 1)


def test_the_command_reports_in_words_or_json(tmp_path, chat):
    command = ["--store", str(tmp_path / "store"), "import", str(chat), "--user", "zoe", "--me", "Zoe"]
    assert "Added 3 messages from 1 whatsapp file." in CliRunner().invoke(app, command).stdout
    assert json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)["skipped"] == 3


def test_the_commands_help_names_every_format():
    text = CliRunner().invoke(app, ["import", "--help"], env={"COLUMNS": "200"}).stdout
    assert [name for name in READERS if name not in text] == []
