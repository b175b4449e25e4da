import csv
import io
import json

import networkx
import pytest

from whilom import InputError, Memory


@pytest.fixture
def rich(memory):
    (lyon,) = memory.add("I live in Lyon.", user_id="ana", at="2025-01-10T09:00+01:00").opened
    saved = memory.checkpoint("start", user_id="ana", state=[1])
    memory.add("I live in Oslo.", user_id="ana")
    memory.rollback(saved)
    memory.add("I live in Porto.\u2028Ça va.", user_id="ana", at="2025-03-12")
    memory.correct(lyon.id, "Lille", user_id="ana")
    memory.remember("user", "likes", "=1+1\x01<b>", user_id="ana")
    memory.add("I like figs.", user_id="ana", task_id="t", scope="task")
    memory.add_document(text="The ferry leaves at noon.", user_id="ana")
    memory.branch(saved, "side").add("I live in Graz.", user_id="ana")
    return memory


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_export_imports_back_to_identical_facts_and_history(rich, tmp_path, encoding):
    path = tmp_path / "ana.jsonl"
    path.write_text(rich.export(user_id="ana", everything=True), encoding=encoding, newline="\r\n")
    with Memory() as copy:
        assert copy.import_history(path, user_id="bo").added == 6
        assert copy.import_history(path, user_id="bo").added == 0
        first = rich.history(user_id="ana")[0].recorded_at
        for options in ({}, {"task_id": "t"}, {"known_at": first}):
            assert copy.history(user_id="bo", **options) == rich.history(user_id="ana", **options)
        assert [f.object for f in copy.open_branch("side", user_id="bo").facts(user_id="bo")] == ["Graz"]
        assert copy.search("ferry", user_id="bo")[0].kind == "document"
        assert copy.check().ok


def test_an_export_of_one_view_restores_a_forgotten_user(rich, tmp_path):
    before, text = rich.history(user_id="ana"), rich.export(user_id="ana")
    assert all(json.loads(line) for line in text.splitlines()) and "Oslo" not in text
    (tmp_path / "ana.jsonl").write_text(text, encoding="utf-8")
    rich.forget_user("ana")
    rich.import_history(tmp_path / "ana.jsonl", user_id="ana")
    assert rich.history(user_id="ana") == before and rich.rollback("start", user_id="ana").state == [1]


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda text: text[:-20], "line"),
        (lambda text: text.replace('"whilom_export": 1', '"whilom_export": 99'), "newer whilom"),
        (lambda text: text.replace('"branch": ""', '"branch": "../x"'), "branch id"),
        (
            lambda text: "".join(line for line in text.splitlines(True) if '"kind": "message"' not in line),
            "incomplete",
        ),
    ],
)
def test_a_damaged_export_is_refused_whole(rich, tmp_path, damage, named):
    (tmp_path / "ana.jsonl").write_text(damage(rich.export(user_id="ana")), encoding="utf-8")
    with pytest.raises(InputError, match=named):
        rich.import_history(tmp_path / "ana.jsonl", user_id="bo")
    assert rich.users() == ["ana"]


def test_an_export_is_not_mixed_into_another_memory(rich, tmp_path):
    (tmp_path / "ana.jsonl").write_text(rich.export(user_id="ana"), encoding="utf-8")
    rich.remember("user", "likes", "plums", user_id="bo")
    with pytest.raises(InputError, match="already has one"):
        rich.import_history(tmp_path / "ana.jsonl", user_id="bo")


def test_csv_cells_stay_text(rich):
    rows = list(csv.DictReader(io.StringIO(rich.export(user_id="ana", format="csv"))))
    assert [row["object"] for row in rows] == ["Lille", "Porto", "'=1+1\x01<b>"]
    assert rows[0]["valid_from"] == "2025-01-10T09:00:00+01:00"


def test_graphml_opens_in_networkx(rich):
    graph = networkx.parse_graphml(rich.export(user_id="ana", format="graphml"))
    edges = {graph.nodes[target]["name"]: data for _, target, data in graph.edges(data=True)}
    assert edges.keys() == {"Lille", "Porto", "=1+1\ufffd<b>"} and edges["Lille"]["valid_to"].startswith(
        "2025-03-12"
    )


def test_a_backup_of_a_live_store_is_whole(rich, tmp_path):
    assert rich.backup(tmp_path / "copy") == 1
    with Memory(tmp_path / "copy") as copy:
        assert copy.export(user_id="ana", everything=True) == rich.export(user_id="ana", everything=True)
    with pytest.raises(InputError, match="not an empty folder"):
        rich.backup(tmp_path / "copy")
