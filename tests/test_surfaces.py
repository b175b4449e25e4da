"""One table of cases, run through Python, AsyncMemory, the command line, HTTP and MCP."""

import asyncio
import json
from contextlib import contextmanager

import pytest
from pydantic_core import to_jsonable_python
from typer.testing import CliRunner

from whilom import AsyncMemory, WhilomError
from whilom.cli import app

USER = "ana"
FIELDS = ("subject", "predicate", "object", "valid_from", "valid_to")


class Refused(Exception):
    pass


# A surface is a function from a method's name and Python's arguments to its result as JSON.


def python(memory, store):
    def call(method, arguments):
        with refusals():
            return to_jsonable_python(getattr(memory, method)(user_id=USER, **arguments))

    return call


def asynchronous(memory, store):
    def call(method, arguments):
        with refusals():
            result = getattr(AsyncMemory.wrap(memory), method)(user_id=USER, **arguments)
            return to_jsonable_python(asyncio.run(result))

    return call


def command_line(memory, store):
    def call(method, arguments):
        words = ["--store", str(store), method, "--user", USER, "--json"]
        for name, value in arguments.items():
            is_triple = method == "remember" and name in FIELDS[:3]
            flag = "--" + name.removesuffix("_id").replace("_", "-")
            words += [value] if is_triple or name in ("messages", "query") else [flag, str(value)]
        with refusals():
            result = CliRunner().invoke(app, words, catch_exceptions=False)
        if result.exit_code:
            raise Refused(result.stderr.replace("-", "_"))
        return json.loads(result.stdout)

    return call


def http(memory, store):
    pytest.importorskip("fastapi")
    from starlette.testclient import TestClient

    from whilom.server import create_app

    client = TestClient(create_app(memory), base_url="http://127.0.0.1")

    def call(method, arguments):
        response = client.post(f"/v1/{method}", json={"user_id": USER, **arguments})
        if response.is_client_error:
            raise Refused(response.json()["error"]["message"])
        return response.raise_for_status().json()

    return call


def mcp(memory, store):
    sdk = pytest.importorskip("mcp")
    from whilom.adapters import MemoryTools
    from whilom.adapters.mcp import mcp_server

    async def send(tool, arguments):
        async with sdk.Client(mcp_server(MemoryTools(memory, user_id=USER))) as client:
            return await client.call_tool(tool, arguments)

    def call(method, arguments):
        tool = {"add": "remember", "remember": "remember_fact", "context": "recall"}.get(method, method)
        result = asyncio.run(send(tool, {"text" if k == "messages" else k: v for k, v in arguments.items()}))
        text = result.content[0].text
        if result.is_error:
            raise Refused(text)
        if method == "context":
            return {"text": text}
        return json.loads(text)["facts"] if method == "history" else json.loads(text)

    return call


@contextmanager
def refusals():
    try:
        yield
    except WhilomError as error:
        raise Refused(str(error)) from error


@pytest.fixture(
    params=[
        python,
        asynchronous,
        command_line,
        *(pytest.param(s, marks=pytest.mark.full) for s in (http, mcp)),
    ]
)
def surface(request, memory, tmp_path):
    return request.param(memory, tmp_path / "store")


def said(text, at):
    return "add", {"messages": text, "at": at}


def stated(value, **more):
    return "remember", {"subject": "user", "predicate": "lives_in", "object": value, **more}


def home(value, start, end=None):
    return ["user", "lives_in", value, f"{start}T00:00:00Z", end and f"{end}T00:00:00Z"]


def rows(facts):
    return [[fact[field] for field in FIELDS] for fact in facts]


PORTO, OSLO = said("I live in Porto.", "2025-01-10"), said("I live in Oslo.", "2025-03-12")
MOVED = [home("Porto", "2025-01-10", "2025-03-12"), home("Oslo", "2025-03-12")]
CLOSED = (
    "MATCH ()-[f:FACT]->(o:Entity) WHERE f.valid_to IS NOT NULL RETURN o.name AS place, f.valid_to AS until"
)

# Some calls, then a read and what it gives.
CASES = {
    "a change closes the old fact": ([PORTO, OSLO], ("history", {}), MOVED),
    "arrival does not matter": ([OSLO, PORTO], ("history", {"predicate": "lives_in"}), MOVED),
    "adding again changes nothing": ([PORTO, PORTO], ("history", {}), [home("Porto", "2025-01-10")]),
    "valid_to is not dropped": (
        [stated("Ghent", valid_from="2020-05-01", valid_to="2021-06-01")],
        ("history", {}),
        [home("Ghent", "2020-05-01", "2021-06-01")],
    ),
    "text and offsets are kept": (
        [stated('São Tomé\'s "<b>" 🏠', valid_from="2025-03-10T00:30+09:00")],
        ("history", {"subject": "user"}),
        [["user", "lives_in", 'São Tomé\'s "<b>" 🏠', "2025-03-10T00:30:00+09:00", None]],
    ),
    "forgetting reopens what it had closed": (
        [PORTO, OSLO, ("forget", {"entity": "Oslo"})],
        ("history", {}),
        [home("Porto", "2025-01-10")],
    ),
    "cypher sees the closure": (
        [PORTO, OSLO],
        ("cypher", {"query": CLOSED}),
        [{"place": "Porto", "until": "2025-03-12T00:00:00Z"}],
    ),
}

# A call, and what its refusal names.
REFUSALS = {
    "an unknown argument": (stated("Ghent", valid_until="2030-01-01"), "valid_until"),
    "an argument of another call": (("add", {**OSLO[1], "valid_to": "2030-01-01"}), "valid_to"),
    "an inverted interval": (
        stated("Ghent", valid_from="2021-06-01", valid_to="2020-05-01"),
        "valid_to='2020-05-01' is not after valid_from='2021-06-01'",
    ),
    "a time that is none": (("context", {"query": "home", "as_of": "soonish"}), "'soonish' is not a time"),
    "forgetting with no target": (("forget", {}), "exactly one of"),
    "an unknown fact": (("forget", {"fact_id": "f00"}), "'f00'"),
    "a query that writes": (("cypher", {"query": "MATCH (e:Entity) DETACH DELETE e"}), "DETACH|DELETE"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_case_gives_the_same_result(surface, case):
    calls, (method, arguments), expected = CASES[case]
    for call in calls:
        surface(*call)
    result = surface(method, arguments)
    assert (rows(result) if method == "history" else result) == expected


def test_a_write_reports_what_it_opened_and_closed(surface):
    surface(*PORTO)
    result = surface(*OSLO)
    assert rows(result["closed"] + result["opened"]) == MOVED


@pytest.mark.parametrize(("as_of", "place"), [("2025-02-01", "Porto"), ("2025-04-01", "Oslo")])
def test_a_context_is_the_same_text(surface, memory, as_of, place):
    surface(*PORTO)
    surface(*OSLO)
    arguments = {"query": "Where do I live?", "as_of": as_of, "budget": 300}
    text = surface("context", arguments)["text"]
    assert place in text and text == memory.context(user_id=USER, **arguments).text


@pytest.mark.parametrize("case", REFUSALS)
def test_a_refusal_names_its_cause_and_changes_nothing(surface, memory, case):
    call, cause = REFUSALS[case]
    memory.add(**PORTO[1], user_id=USER)
    before = memory.export(user_id=USER)
    with pytest.raises(Refused, match=cause):
        surface(*call)
    assert memory.export(user_id=USER) == before
