import os
import re
import signal
import socket
import subprocess
import sys
from importlib.util import find_spec

import httpx
import pytest

from whilom import InputError, MissingExtraError
from whilom.server import serve

needs_extra = pytest.mark.skipif(find_spec("fastapi") is None, reason="needs the server extra")


def whilom(store, *arguments, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "WHILOM_TOKEN"}
    command = [sys.executable, "-m", "whilom", "--store", str(store), *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=inherited | variables)


def test_another_address_with_no_token_is_refused_before_binding(memory, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It tried to bind."))
    with pytest.raises(InputError, match="WHILOM_TOKEN"):
        serve(memory, host="0.0.0.0")


def test_a_refused_command_makes_no_store(tmp_path):
    with whilom(tmp_path / "store", "serve", "--port", "0", WHILOM_TOKEN="short") as process:
        assert "at least 16" in process.stderr.read()
    assert process.returncode == 1
    assert not (tmp_path / "store").exists()


def test_a_missing_extra_gives_its_install_command(memory, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    with pytest.raises(MissingExtraError, match=re.escape('pip install ".[server]"')):
        serve(memory, port=0)


@pytest.mark.full
@needs_extra
def test_a_port_in_use_is_named(memory):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port}"):
            serve(memory, port=port)


@pytest.mark.full
@needs_extra
def test_the_command_serves_on_loopback_until_it_is_interrupted(tmp_path):
    token = "ana-token-0123456789"
    (tokens := tmp_path / "tokens.toml").write_text(f'[[tokens]]\ntoken = "{token}"\nuser = "ana"')
    with whilom(tmp_path / "store", "serve", "--port", "0", "--tokens", str(tokens)) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", process.stderr.readline())[0]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                assert client.post("v1/users").status_code == 401
                assert client.post("v1/users", headers={"Authorization": f"Bearer {token}"}).json() == ["ana"]
        finally:
            process.send_signal(signal.SIGINT)
        assert process.stderr.read() == ""
    assert process.returncode == 0
