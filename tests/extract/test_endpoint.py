import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from whilom.extract import endpoint
from whilom.extract.endpoint import Endpoint
from whilom.kg.errors import InputError, ModelError

KEY = "test-key-0123456789"
OK = (200, {"answer": 1})


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(endpoint.time, "sleep", taken.append)
    return taken


def test_posts_json_under_the_base_url_with_the_key(server):
    server.script = [OK]
    assert Endpoint(server.url + "/", KEY).post("/embeddings", {"input": "half \ud83c"}) == {"answer": 1}
    [request] = server.requests
    assert request["path"] == "/v1/embeddings"
    assert request["headers"]["Authorization"] == f"Bearer {KEY}"
    assert request["body"] == {"input": "half \ud83c"}


def test_sends_no_key_that_it_was_not_given(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script = [OK]
    Endpoint(server.url).post("x", {})
    assert "Authorization" not in server.requests[0]["headers"]


def test_waits_as_long_as_retry_after_says(server, pauses):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=50), usegmt=True)
    server.script = [(429, {}, {"Retry-After": "7"}), (503, {}, {"Retry-After": date}), OK]
    assert Endpoint(server.url).post("x", {}) == {"answer": 1}
    assert pauses[0] == 7
    assert 10 < pauses[1] <= 50


@pytest.mark.parametrize("header", ["", "soon", "nan"])
def test_backs_off_and_gives_up_without_a_usable_retry_after(server, pauses, header):
    server.script = [(500, {"error": "busy"}, {"Retry-After": header})]
    with pytest.raises(ModelError, match=r"500.*busy.*attempt 4"):
        Endpoint(server.url, retries=3).post("x", {})
    assert len(server.requests) == 4
    assert len(pauses) == 3
    assert pauses == sorted(pauses)


def test_fails_at_once_when_asked_to_wait_for_an_hour(server, pauses):
    server.script = [(429, {}, {"Retry-After": "3600"})]
    with pytest.raises(ModelError, match="3600 s"):
        Endpoint(server.url).post("x", {})
    assert pauses == []


def test_a_refusal_is_not_retried_and_never_shows_the_key(server):
    server.script = [(401, {"error": f"{KEY} is wrong"})]
    client = Endpoint(server.url, KEY)
    with pytest.raises(ModelError, match="Check api_key") as caught:
        client.post("x", {})
    assert KEY not in "".join(traceback.format_exception(caught.value)) + repr(client)
    assert len(server.requests) == 1


def test_a_redirect_is_not_followed(server):
    server.script = [(307, b"", {"Location": server.url + "/elsewhere"})]
    with pytest.raises(ModelError, match="307"):
        Endpoint(server.url, KEY).post("x", {})
    assert len(server.requests) == 1


def test_a_dropped_connection_and_a_cut_reply_are_retried(server, pauses):
    server.script = [lambda handler: None, (200, b'{"a', {"Content-Length": 50}), OK]
    assert Endpoint(server.url).post("x", {}) == {"answer": 1}
    assert len(pauses) == 2


def stay_silent(handler):
    handler.server.finished.wait()


def drip(handler):
    handler.reply(200, b" ", {"Content-Length": 10**6})
    while not handler.server.finished.wait(0.02):
        handler.wfile.write(b" ")


@pytest.mark.parametrize("behaviour", [stay_silent, drip])
def test_a_slow_server_times_out(server, behaviour):
    server.script = [behaviour]
    with pytest.raises(ModelError, match=r"within 0\.2 s"):
        Endpoint(server.url, timeout=0.2, retries=0).post("x", {})


def test_a_reply_over_the_size_limit_is_refused(server, monkeypatch):
    monkeypatch.setattr(endpoint, "MAX_REPLY_BYTES", 1000)
    server.script = [(200, {"text": "x" * 2000})]
    with pytest.raises(ModelError, match="more than 1,000 bytes"):
        Endpoint(server.url).post("x", {})


@pytest.mark.parametrize(
    "body", [b"<html>Welcome</html>", b"[1]", b"", b"\xff\xfe\x00", b"[" * 100_000], ids=range(5)
)
def test_a_reply_that_is_no_json_object_is_a_clear_error(server, body):
    server.script = [(200, body)]
    with pytest.raises(ModelError, match="not a JSON object"):
        Endpoint(server.url).post("x", {})


@pytest.mark.parametrize(
    "arguments",
    [
        {"base_url": ""},
        {"base_url": None},
        {"base_url": "localhost:8080"},
        {"base_url": "http://localhost:port"},
        {"base_url": f"http://me:{KEY}@localhost"},
        {"api_key": f"{KEY}\nX: y"},
        {"timeout": 0},
        {"retries": -1},
    ],
)
def test_bad_settings_are_refused_by_name_without_showing_a_secret(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))) as caught:
        Endpoint(**{"base_url": "http://localhost", **arguments})
    assert KEY not in str(caught.value)
