"""The benchmarks from end to end, through the command line."""

import json

import pytest
from typer.testing import CliRunner

from whilom import Memory, WhilomError
from whilom.cli.frame import app


@pytest.fixture
def bench(tmp_path):
    def run(*arguments, store="store", as_json=True):
        options = [*(["--store", tmp_path / store] if store else []), *(["--json"] * as_json)]
        result = CliRunner().invoke(app, ["bench", *map(str, (*arguments, *options))], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if as_json else result.stdout

    return run


def says(text):
    return 200, {"choices": [{"message": {"content": text}}]}


def test_longmemeval_reports_each_system_by_question_type(bench, longmemeval_file):
    report = bench("longmemeval", longmemeval_file)
    assert (report["questions"], report["reader"]) == (2, None)
    assert {"whilom", "bm25", "vector", "no-graph"} <= report["results"].keys()
    whilom = report["results"]["whilom"]
    assert list(whilom) == ["all", "multi-session", "single-session-user"]
    assert whilom["all"]["turn/ndcg@10"] == {"mean": 1, "standard_error": 0, "n": 2}
    assert whilom["all"]["answer_in_context"] == {"mean": 1, "standard_error": 0, "n": 1}
    assert "accuracy" not in whilom["all"]
    printed = bench("longmemeval", longmemeval_file, "--limit", 1, as_json=False)
    assert "1 question on 1 history" in printed and "recall_all@5" in printed


def test_locomo_can_switch_off_each_signal(bench, locomo_file):
    results = bench("locomo", locomo_file, "--ablate")["results"]
    assert list(results["without time"]) == ["all", "1 multi-hop", "4 single-hop"]
    assert results["whilom"]["all"]["turn/recall@10"]["mean"] == 1
    assert results["bm25"]["4 single-hop"]["turn/ndcg@10"]["n"] == 1


def test_an_interrupted_run_resumes_to_the_same_figures(bench, longmemeval_file, monkeypatch):
    def add(memory, messages, **arguments):
        added.append(messages[0]["content"])
        if "box kite" in added[-1] and added.count(added[-1]) == 1:
            raise WhilomError("interrupted")
        return real_add(memory, messages, **arguments)

    whole, added, real_add = bench("longmemeval", longmemeval_file, store="other"), [], Memory.add
    monkeypatch.setattr(Memory, "add", add)
    with pytest.raises(WhilomError, match="interrupted"):
        bench("longmemeval", longmemeval_file)
    assert bench("longmemeval", longmemeval_file) == whole
    assert added.count("My ferret is called Biscuit.") == 1


def test_several_processes_give_the_same_figures(bench, longmemeval_file):
    assert bench("longmemeval", longmemeval_file, "--jobs", 2, store="other") == bench(
        "longmemeval", longmemeval_file
    )


@pytest.mark.full
def test_ray_gives_the_same_figures(bench, longmemeval_file):
    pytest.importorskip("ray")
    on_ray = bench("longmemeval", longmemeval_file, "--ray", "local", store="other")
    assert on_ray == bench("longmemeval", longmemeval_file)


def test_answer_mode_reads_marks_and_writes_the_official_file(bench, longmemeval_file, server, tmp_path):
    replies = ["Biscuit.", "PASS", "<think>Two?</think> Three.", "Fail.", "I do not know.", "pass"]
    server.script = [(400, {"error": "temperature is not supported"}), *map(says, replies)]
    answers = tmp_path / "answers.jsonl"
    options = ["--reader", "small", "--reader-url", server.url, "--judge", "large", "--hypotheses", answers]
    results = bench("longmemeval", longmemeval_file, *options)["results"]["whilom"]
    accuracy = {kind: figures["accuracy"]["mean"] for kind, figures in results.items()}
    assert accuracy == {"all": 0.6667, "abstention": 1, "multi-session": 0, "single-session-user": 1}
    assert [json.loads(line) for line in answers.read_text().splitlines()] == [
        {"question_id": "a1", "hypothesis": "Biscuit."},
        {"question_id": "b2", "hypothesis": "Three."},
        {"question_id": "c3_abs", "hypothesis": "I do not know."},
    ]
    read = [str(request["body"]) for request in server.requests if request["body"]["model"] == "small"]
    assert "My ferret is called Biscuit." in read[0] and "never came up" not in read[-1]
    assert bench("longmemeval", longmemeval_file, *options)["results"]["whilom"] == results
    assert len(server.requests) == 7


def test_a_judge_that_gives_no_verdict_is_an_error(bench, longmemeval_file, server, monkeypatch):
    monkeypatch.setenv("WHILOM_READER_KEY", "secret")
    server.script = [says("Hard to say.")]
    options = [
        "--reader",
        "r",
        "--reader-url",
        server.url,
        "--judge",
        "j",
        "--judge-url",
        f"{server.url}/other",
    ]
    with pytest.raises(WhilomError, match="instead of PASS or FAIL"):
        bench("longmemeval", longmemeval_file, *options)
    assert [request["headers"]["Authorization"] for request in server.requests] == ["Bearer secret", None]


def test_unusable_options_are_refused_before_any_work(bench, longmemeval_file, server, tmp_path):
    reader = ["--reader", "r", "--reader-url", server.url]
    for options, reason in (
        (["--judge", "j"], "needs --reader"),
        (reader, "--hypotheses"),
        ([*reader, "--hypotheses", tmp_path / "gone" / "a.jsonl"], "Cannot write"),
        ([*reader, "--hypotheses", longmemeval_file], "overwrite"),
    ):
        with pytest.raises(WhilomError, match=reason):
            bench("longmemeval", longmemeval_file, *options)
    assert not server.requests


def test_documents_are_scored_on_a_beir_folder(bench, tmp_path):
    with pytest.raises(WhilomError, match=r"corpus\.jsonl"):
        bench("documents", tmp_path, store=None)
    corpus = [
        {"_id": "d1", "title": "Tides", "text": "The moon pulls the sea."},
        {"_id": "d2", "text": "Yeast eats sugar."},
    ]
    (tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, corpus)))
    (tmp_path / "queries.jsonl").write_text('{"_id": "q", "text": "What causes tides?"}')
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels" / "test.tsv").write_text("query-id\tcorpus-id\tscore\nq\td1\t1\nq\td2\t0\n")
    assert bench("documents", tmp_path, store=None)["ndcg@10"] == {"mean": 1, "standard_error": 0, "n": 1}
