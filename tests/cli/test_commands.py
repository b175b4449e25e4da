import json
import subprocess
import sys

import pytest

from whilom.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("WHILOM_STORE", str(tmp_path / "store"))
    monkeypatch.setenv("WHILOM_USER", "ana")

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["whilom", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        assert stopped.value.code == status, err
        return json.loads(out) if "--json" in arguments else out + err

    return run


@pytest.fixture
def moved(run, memory):
    memory.add("I live in Lyon.", user_id="ana", at="2025-01-10")
    memory.add({"role": "user", "content": "I live in Porto.", "id": "move"}, user_id="ana", at="2025-03-12")
    return memory


def test_add_shows_what_it_opened_and_closed(run):
    run("add", "I live in Lyon.", "--at", "2025-01-10")
    opened, closed = run("add", "I live in Porto.", "--at", "2025-03-12").split("Closed:")
    assert "Porto" in opened and "Lyon" in closed and "2025-03-12" in closed


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["facts", "--as-of", "2025-02-01"], "Lyon"),
        (["history", "--predicate", "lives_in"], "Lyon"),
        (["search", "Where do I live?", "--explain", "--kind", "fact"], "Porto"),
        (["context", "Where do I live?", "--budget", "200"], "Porto"),
        (["events"], "Kew"),
        (["profile"], "Porto"),
        (["messages"], "I live in Lyon."),
        (["entities"], "Porto"),
        (["documents"], "Ferries"),
        (["cypher", "MATCH (e:Entity {name: $n}) RETURN e.name", "--params", '{"n": "Lyon"}'], "Lyon"),
        (["graph-file"], "graph.kuzu"),
        (["users"], "ana"),
        (["stats"], "messages"),
        (["check"], "problems"),
    ],
)
def test_each_read_prints_for_people_and_as_json(run, moved, arguments, shown):
    moved.remember("user", "visited", "Kew", kind="event", user_id="ana")
    moved.add_document(text="They leave at noon.", title="Ferries")
    assert shown in run(*arguments) and shown in json.dumps(run(*arguments, "--json"))


def test_json_is_what_the_method_returns(run, moved):
    assert run("history", "--json") == [fact.model_dump(mode="json") for fact in moved.history(user_id="ana")]


def test_edits_and_erasure(run, moved):
    lyon, porto = (fact.id for fact in moved.history(user_id="ana"))
    assert "Lille" in run("correct", lyon, "Lille")
    assert f"Replaced by {porto}" in run("explain", lyon)
    run("retract", porto)
    run("restore", porto)
    run("merge-entities", "Lille", "Porto")
    run("split-entity", "Lille")
    assert [entry["action"] for entry in run("audit", "--json")] == [
        "correct",
        "retract",
        "restore",
        "merge",
        "split",
    ]
    assert run("forget", "--message", "move", "--dry-run") == "Would erase 1 message.\nmove\n"
    assert run("forget", "--message", "move") == "Erased 1 message.\n"
    assert [fact["object"] for fact in run("facts", "--json")] == ["Lille"]
    run("forget-user", "ana")
    assert run("users", "--json") == []


def test_scopes_expiry_and_documents(run, moved):
    for scope in ("task", "session"):
        run("remember", "user", "lives_in", "Graz", "--scope", scope, f"--{scope}", "x")
        assert "Graz" in run("facts", f"--{scope}", "x")
        run(f"end-{scope}", "x")
        assert "Graz" not in run("facts", f"--{scope}", "x")
    run("add", "Gone soon.", "--at", "2025-01-01", "--ttl", "1h", "--id", "brief")
    assert run("prune", "--dry-run") == "Would erase 1 message.\nbrief\n"
    assert run("remove-messages", "brief", "--json")["message_ids"] == ["brief"]
    assert "Indexed 1 document;" in run("add-document", "--text", "They leave at noon.", "--id", "ferries")
    run("remove-document", "ferries")
    assert "0 changed" in run("reextract") and run("documents", "--json") == []


def test_checkpoints_and_branches(run, moved):
    run("checkpoint", "start", "--state", '{"step": 1}')
    run("branch", "start", "side")
    run("--branch", "side", "remember", "user", "lives_in", "Graz")
    assert "Graz" in run("--branch", "side", "facts") and "Graz" not in run("facts")
    assert run("branches") == "side\n" and "start" in run("checkpoints")
    run("drop-branch", "side")
    assert run("rollback", "start", "--json")["state"] == {"step": 1}


def test_export_import_and_backup(run, moved, tmp_path):
    run("export", "-o", str(tmp_path / "ana.jsonl"))
    run("import", str(tmp_path / "ana.jsonl"), "--user", "bo")
    run("backup", str(tmp_path / "copy"))
    assert run("--store", str(tmp_path / "copy"), "history", "--user", "bo", "--json") == run(
        "history", "--json"
    )


def test_stored_text_is_neither_markup_nor_terminal_control(run, memory):
    memory.remember("user", "likes", "[bold]x[/nope]\x1b[2J", user_id="ana")
    assert "[bold]x[/nope]\ufffd[2J" in run("facts")


def test_an_error_is_one_message_that_names_the_flag(run, tmp_path, monkeypatch):
    assert "no store" in run("facts", status=1) and not (tmp_path / "store").exists()
    assert "ISO 8601" in run("add", "hello", "--at", "soonish", status=1)
    monkeypatch.delenv("WHILOM_USER")
    assert run("facts", status=1) == "whilom: --user is missing. Say whose memory this is: --user ana.\n"


def test_the_demo_shows_each_of_its_answers(run):
    steps = run("demo").split("\n\n")
    assert any("Leeds" in step and "Porto" in step for step in steps)
    for answer in ("Teo works at Fernhill Labs", "handbook > Pets", "Oakline"):
        assert answer in "".join(steps)


def test_help_imports_no_heavy_library():
    heavy = {"spacy", "onnxruntime", "faiss", "kuzu", "pyarrow", "networkx", "numpy", "pydantic", "httpx"}
    command = [sys.executable, "-X", "importtime", "-m", "whilom", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not heavy & imported
