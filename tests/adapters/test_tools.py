import asyncio
import json
import subprocess
import sys

import pytest

from whilom import AsyncMemory, InputError, StoreError
from whilom.adapters import MemoryTools

NAMES = ["remember", "remember_fact", "recall", "search_docs", "history", "forget", "cypher"]


def ask(tools, name, **arguments):
    return json.loads(tools.call(name, json.dumps(arguments)))


def names(tools):
    return [schema["name"] for schema in tools.schemas("anthropic")]


def test_each_format_describes_the_same_tools(tools):
    chat, responses, anthropic = (tools.schemas(f) for f in ("openai", "responses", "anthropic"))
    assert names(tools) == NAMES
    for one, two, three in zip(chat, responses, anthropic, strict=True):
        assert one["function"]["parameters"] == two["parameters"] == three["input_schema"]
        assert 100 < len(two["description"]) <= 1024
        assert two["parameters"]["additionalProperties"] is False
        assert all(field["description"] for field in two["parameters"]["properties"].values())
        assert "user_id" not in two["parameters"]["properties"]


def test_a_new_statement_closes_the_old_one(tools):
    ask(tools, "remember", text="I live in Porto.", at="2025-01-10")
    moved = ask(tools, "remember", text="I live in Oslo.", at="2025-03-12")
    assert [fact["object"] for fact in (*moved["opened"], *moved["closed"])] == ["Oslo", "Porto"]
    assert "Oslo" in tools.call("recall", {"query": "Where do I live?"})
    then = tools.call("recall", {"query": "Where do I live?", "as_of": "2025-02-01"})
    assert "Porto" in then and "Oslo" not in then
    latest = ask(tools, "history", predicate="lives_in", limit=1)
    assert (latest["facts"], latest["earlier"]) == (moved["opened"], 1)


def test_history_names_the_predicates_when_a_guess_finds_nothing(tools):
    ask(tools, "remember_fact", subject="user", predicate="lives_in", object="Porto")
    assert ask(tools, "history", predicate="zodiac")["known_predicates"] == ["lives_in"]


def test_a_message_with_no_fact_can_be_found_and_forgotten(tools, on_disk):
    ask(tools, "remember", text="Zanzibar, perhaps?")
    (found,) = ask(tools, "recall", query="Zanzibar", ids=True)
    assert ask(tools, "forget", message_id=found["message_id"])["message_ids"] == [found["message_id"]]
    assert not on_disk("Zanzibar")


def test_no_tool_reaches_another_user(memory, tools):
    fact = memory.remember("user", "lives_in", "Quito", user_id="ben")
    memory.add_document(text="Quito is high.", user_id="ben")
    memory.add_document(text="Porto is low.", title="Heights")
    assert [p["text"] for p in ask(tools, "search_docs", query="Quito high")] in ([], ["Porto is low."])
    assert "Heights" in ask(tools, "search_docs", query="Porto")[0]["source"]
    assert ask(tools, "history")["facts"] == []
    assert ask(tools, "cypher", query="MATCH ()-[f:FACT]->() RETURN f.id") == []
    assert "Quito" not in tools.call("recall", {"query": "Where do I live?"})
    assert tools.call("forget", {"fact_id": fact.id}).startswith("Error:")
    assert memory.facts(user_id="ben") == [fact]


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        ("remember", {"text": "I keep bees.", "user_id": "ben"}, "no argument 'user_id'. It takes: text, at"),
        ("remember", {"text": "I keep bees.", "valid_to": "2025-01-01"}, "no argument 'valid_to'"),
        ("remember", None, "needs the argument 'text'"),
        ("remember", {"text": " "}, "needs some words"),
        ("remember", {"text": 7}, "refuses text=7"),
        ("remember", '{"text": ', "not JSON"),
        ("remember", "[1]", "must be a JSON object"),
        ("remember", {"text": "I keep bees.", "at": "soonish"}, "'soonish' is not a time"),
        ("search_docs", {"query": "bees", "k": 0}, "refuses k=0"),
        ("forget", {}, "exactly one of"),
        ("forget", {"message_id": "m1"}, "history and recall tools"),
        ("cypher", {"query": "CREATE (:Entity {id: 'x'})"}, "CREATE"),
        ("delete", {}, "Choose from: remember, "),
    ],
)
def test_a_mistake_is_explained_to_the_model_and_stores_nothing(memory, tools, name, arguments, said):
    answer = tools.call(name, arguments)
    assert answer.startswith("Error: ") and said in answer
    assert memory.users() == []


def test_half_an_emoji_is_cleaned_and_stored(memory, tools):
    assert ask(tools, "remember", text="Hello \ud83c")["saved"]
    assert memory.messages(user_id="ana")[0].text == "Hello \ufffd"


def test_a_result_too_long_for_a_prompt_is_refused(memory, tools):
    memory.add({"role": "system", "content": "x" * 200_000}, user_id="ana")
    assert "Ask for less" in tools.call("cypher", {"query": "MATCH (m:Message) RETURN m.text"})


def test_a_failing_store_is_raised_to_the_program(memory, tools):
    memory.close()
    with pytest.raises(StoreError):
        tools.call("history")


def test_a_tool_that_is_not_offered_cannot_be_called(memory):
    reader = MemoryTools(memory, user_id="ana", read_only=True)
    assert names(reader) == ["recall", "search_docs", "history", "cypher"]
    assert "no tool 'remember'" in reader.call("remember", {"text": "I keep bees."})
    assert names(MemoryTools(memory, user_id="ana", only=["recall"])) == ["recall"]


@pytest.mark.parametrize(
    "options",
    [{"user_id": ""}, {"user_id": None}, {"only": ["recal"]}, {"only": ["forget"], "read_only": True}],
)
def test_bad_options_are_refused_at_once(memory, options):
    with pytest.raises(InputError):
        MemoryTools(memory, **{"user_id": "ana", **options})


def test_an_async_memory_serves_too(memory):
    tools = MemoryTools(AsyncMemory.wrap(memory), user_id="ana", session_id="monday")
    asyncio.run(tools.acall("remember", {"text": "I live in Porto."}))
    assert [m.session_id for m in memory.messages(user_id="ana")] == ["monday"]


@pytest.mark.parametrize(
    ("absent", "use", "extra"),
    [
        ("langgraph", "import whilom.adapters.langgraph", "langgraph"),
        ("langchain_core", "import whilom.adapters.langchain", "langgraph"),
        ("agents", "import whilom.adapters.openai_agents", "openai-agents"),
        ("llama_index", "import whilom.adapters.llama_index", "llama-index"),
        ("mcp mcp_types", "from whilom.cli import main; main()", "mcp"),
    ],
)
def test_a_missing_extra_gives_its_install_command(tmp_path, absent, use, extra):
    program = f"import sys; sys.modules.update(dict.fromkeys({absent.split()})); {use}"
    command = [sys.executable, "-c", program, "--store", str(tmp_path / "store"), "mcp", "--user", "ana"]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.rstrip().endswith(f'pip install ".[{extra}]"')
    assert not (tmp_path / "store").exists()
