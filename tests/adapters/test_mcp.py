import asyncio
import contextlib
import json
import os
import re
import signal
import subprocess
import sys

import httpx
import pytest

mcp = pytest.importorskip("mcp")
pytestmark = pytest.mark.full

TOKEN = "a-token-for-these-tests"


def command(folder, *options):
    return [
        sys.executable,
        "-m",
        "whilom",
        "--store",
        str(folder / "store"),
        "mcp",
        "--user",
        "ana",
        *options,
    ]


def over_stdio(folder, *options):
    program, *arguments = command(folder, *options)
    return mcp.StdioServerParameters(command=program, args=arguments, env=dict(os.environ))


@contextlib.contextmanager
def over_http(folder, **variables):
    process = subprocess.Popen(
        command(folder, "--http", "--port", "0"),
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | variables,
    )
    with process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/mcp", process.stderr.readline())[0]
        finally:
            process.terminate()


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("WHILOM_TOKEN", raising=False)


async def text_of(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content
    return result.content[0].text


async def remember_contradict_recall_forget(server):
    async with mcp.Client(server) as client:
        await text_of(client, "remember", text="I live in Porto.", at="2025-01-10")
        moved = json.loads(await text_of(client, "remember", text="I live in Oslo.", at="2025-03-12"))
        assert [fact["object"] for fact in moved["closed"]] == ["Porto"]
        assert "Oslo" in await text_of(client, "recall", query="Where do I live?")
        assert "Oslo" not in await text_of(client, "recall", query="Where do I live?", as_of="2025-02-01")
        rows = await text_of(client, "cypher", query="MATCH ()-[f:FACT]->() RETURN count(f) AS facts")
        assert json.loads(rows) == [{"facts": 2}]

        refused = await client.call_tool("remember", {"text": "I live in Quito.", "user_id": "ben"})
        assert refused.is_error and "no argument 'user_id'" in refused.content[0].text

        await text_of(client, "forget", fact_id=moved["opened"][0]["id"])
        after = await text_of(client, "recall", query="Where do I live?")
        assert "Porto" in after and "Oslo" not in after


def test_the_official_client_drives_a_process_over_stdio(tmp_path, on_disk):
    asyncio.run(remember_contradict_recall_forget(over_stdio(tmp_path)))
    assert on_disk("Porto") and not on_disk("Oslo") and not on_disk("Quito")


def test_the_official_client_drives_a_process_over_http(tmp_path):
    with over_http(tmp_path) as url:
        asyncio.run(remember_contradict_recall_forget(url))


def test_the_listed_tools_are_the_shared_ones_with_their_effects(tools):
    from whilom.adapters.mcp import mcp_server

    async def main():
        async with mcp.Client(mcp_server(tools)) as client:
            return (await client.list_tools()).tools

    listed = asyncio.run(main())
    assert [
        tool.model_dump(include={"name", "description", "input_schema"}, by_alias=False) for tool in listed
    ] == tools.schemas("anthropic")
    assert [t.name for t in listed if not t.annotations.read_only_hint] == [
        "remember",
        "remember_fact",
        "forget",
    ]
    assert [t.name for t in listed if t.annotations.destructive_hint] == ["forget"]


def test_a_read_only_server_offers_no_write_but_sees_those_of_others(memory, tmp_path):
    async def main():
        async with mcp.Client(over_stdio(tmp_path, "--read-only")) as client:
            assert "forget" not in [tool.name for tool in (await client.list_tools()).tools]
            assert (await client.call_tool("remember", {"text": "I keep bees."})).is_error
            assert "Porto" not in await text_of(client, "history")
            memory.remember("user", "lives_in", "Porto", user_id="ana")
            assert "Porto" in await text_of(client, "history")

    asyncio.run(main())


HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    },
}


def test_stdout_carries_only_protocol_even_if_a_library_prints(tmp_path):
    noisy = (
        "import os, whilom.cli; from whilom import Memory\n"
        "Memory.history = lambda *_, **__: print('noise') or os.write(1, b'noise') and []\n"
        "whilom.cli.main()"
    )
    ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    call = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "history"}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-c", noisy, *command(tmp_path)[3:]], text=True, **pipes
    ) as process:
        answers = []
        for messages in ([HELLO], [ready, call]):
            print(*map(json.dumps, messages), sep="\n", file=process.stdin, flush=True)
            answers.append(json.loads(process.stdout.readline()))
        rest, errors = process.communicate(timeout=60)
    assert [answer["id"] for answer in answers if "result" in answer] == [1, 2]
    assert (rest, errors.count("noise"), process.returncode) == ("", 2, 0)


def test_ctrl_c_stops_it_while_stdin_is_open(tmp_path):
    with subprocess.Popen(
        command(tmp_path), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        print(json.dumps(HELLO), file=process.stdin, flush=True)
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT


def test_http_checks_the_token_the_host_and_the_origin(tmp_path):
    with over_http(tmp_path, WHILOM_TOKEN=TOKEN) as url:

        def status(**headers):
            given = {"accept": "application/json, text/event-stream", "authorization": f"Bearer {TOKEN}"}
            return httpx.post(url, json=HELLO, headers=given | headers).status_code

        assert status() == 200
        assert status(authorization="") == status(authorization="Bearer another") == 401
        assert status(host="other.example") == 421
        assert status(origin="https://other.example") == 403


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--http", "--host", "0.0.0.0"], "needs a bearer token"),
        (["--port", "0"], "Add --http"),
        (["--tool", "recal"], "no tool 'recal'"),
    ],
)
def test_bad_options_stop_it_before_it_serves(tmp_path, options, said):
    done = subprocess.run(
        command(tmp_path, *options), capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=60
    )
    assert (done.returncode, done.stdout) == (1, "") and said in done.stderr
