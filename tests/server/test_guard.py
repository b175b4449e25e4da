"""The guard is driven in-process, as ASGI: no test here opens a socket."""

import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whilom import InputError
from whilom.server.guard import LIMITED_TO, MAX_DEPTH, Guard, Policy

ADMIN, ANA = "admin-token-0123456789", "ana-token-0123456789"


async def echo(scope, receive, send):
    body = json.dumps({"user": scope.get(LIMITED_TO, "unchecked"), "size": len((await receive())["body"])})
    await send({"type": "http.response.start", "status": 200, "headers": []})
    await send({"type": "http.response.body", "body": body.encode()})


def request(policy=None, *, chunks=(b"",), method="POST", path="/", host="127.0.0.1:8765", **headers):
    """The status and the JSON. Each chunk is taken from `chunks` only when the guard asks for it."""
    named = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "http", "method": method, "path": path, "headers": [(b"host", host.encode()), *named]}
    pending, sent = iter(chunks), []

    async def receive():
        chunk = next(pending, None)
        return {"type": "http.request", "body": chunk or b"", "more_body": chunk is not None}

    async def send(event):
        sent.append(event)

    asyncio.run(Guard(echo, policy or Policy(), public={"/health"})(scope, receive, send))
    return sent[0]["status"], json.loads(sent[1]["body"])


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost:80", "LOCALHOST", "[::1]:8765"])
def test_loopback_names_pass(host):
    assert request(host=host) == (200, {"user": None, "size": 0})


@pytest.mark.parametrize(
    "host", ["site.example", "localhost.site.example", "127.0.0.1@site.example", "0.0.0.0", "192.0.2.1", ""]
)
def test_other_hosts_are_refused_even_for_public_paths(host):
    status, body = request(host=host, method="GET", path="/health")
    assert (status, body["error"]["type"]) == (421, "HostError")


@pytest.mark.parametrize("origin", ["https://site.example", "null", "http://127.0.0.1:3000", "", "file://"])
def test_pages_of_other_sites_are_refused(origin):
    assert request(origin=origin)[0] == 403


def test_its_own_page_passes():
    assert request(origin="http://127.0.0.1:8765")[0] == 200


def test_an_allowed_name_passes_as_host_and_as_the_origin_behind_a_proxy():
    policy, token = Policy(tokens={ADMIN: None}, allowed_hosts=["Memory.example"]), f"Bearer {ADMIN}"
    assert request(policy, host="memory.example", authorization=token)[0] == 200
    assert request(policy, origin="https://memory.example", authorization=token)[0] == 200
    assert request(policy, host="other.example", authorization=token)[0] == 421


def test_a_server_on_every_address_answers_to_addresses_but_not_to_unknown_names():
    policy, token = Policy(host="0.0.0.0", tokens={ADMIN: None}), f"Bearer {ADMIN}"
    assert request(policy, host="192.0.2.1:8765", authorization=token)[0] == 200
    assert request(policy, host="site.example", authorization=token)[0] == 421


@pytest.mark.parametrize(
    "options", [{"host": "0.0.0.0"}, {"host": "::"}, {"host": ""}, {"allowed_hosts": ["memory.example"]}]
)
def test_being_reachable_from_elsewhere_needs_a_token(options):
    with pytest.raises(InputError, match="WHILOM_TOKEN"):
        Policy(**options)


@pytest.mark.parametrize(
    "options",
    [
        {"tokens": {"short": None}},
        {"tokens": {"": None}},
        {"tokens": {ANA: ""}},
        {"tokens": {ANA: 7}},
        {"tokens": {ANA: None}, "allowed_hosts": ["https://memory.example"]},
        {"tokens": {ANA: None}, "allowed_hosts": "memory.example"},
        {"max_body": 0},
    ],
)
def test_a_policy_that_makes_no_sense_is_refused_without_showing_a_token(options):
    with pytest.raises(InputError) as refusal:
        Policy(**options)
    assert ANA not in str(refusal.value)


def test_a_token_tells_the_app_its_user():
    policy = Policy(tokens={ADMIN: None, ANA: "ana"})
    assert request(policy, authorization=f"Bearer {ADMIN}")[1]["user"] is None
    assert request(policy, authorization=f"bearer {ANA}")[1]["user"] == "ana"


@pytest.mark.parametrize("header", ["", "Bearer", f"Basic {ANA}", f"Bearer {ANA[:-1]}", "Bearer é"])
def test_a_wrong_token_is_refused(header):
    assert request(Policy(tokens={ANA: "ana"}), authorization=header)[0] == 401


def test_a_public_path_can_only_be_read_without_a_token():
    policy = Policy(tokens={ANA: "ana"})
    assert request(policy, method="GET", path="/health")[0] == 200
    assert request(policy, method="POST", path="/health")[0] == 401


def test_a_body_of_the_largest_size_arrives_whole():
    assert request(Policy(max_body=10), chunks=[b"12345", b"67890"])[1]["size"] == 10


def test_a_chunked_body_is_not_read_past_the_limit():
    chunks = iter([b"123456"] * 5)
    assert request(Policy(max_body=10), chunks=chunks)[0] == 413
    assert len(list(chunks)) == 3


def test_a_declared_length_over_the_limit_is_refused_unread():
    chunks = iter([b"1"])
    assert request(Policy(max_body=10), chunks=chunks, content_length="11")[0] == 413
    assert list(chunks) == [b"1"]


@given(st.text('[]{}"\\a', max_size=30), st.integers(MAX_DEPTH - 2, MAX_DEPTH + 2))
def test_nesting_is_limited_and_brackets_in_strings_do_not_count(text, depth):
    value = text
    for _ in range(depth):
        value = [text, value]
    assert request(chunks=[json.dumps(value).encode()])[0] == (200 if depth <= MAX_DEPTH else 400)


def test_a_body_in_utf16_is_refused():
    assert request(chunks=["{}".encode("utf-16")])[0] == 400
