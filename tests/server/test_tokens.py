import pytest

from whilom import InputError
from whilom.server.guard import Policy
from whilom.server.tokens import read_tokens


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.delenv("WHILOM_TOKEN", raising=False)
    return tmp_path / "tokens.toml"


def test_tokens_come_from_the_file_and_the_environment(file, monkeypatch):
    file.write_text('[[tokens]]\ntoken = "one"\nuser = "ana"\n[[tokens]]\ntoken = "two"\n')
    monkeypatch.setenv("WHILOM_TOKEN", "three")
    assert read_tokens(file) == {"one": "ana", "two": None, "three": None}


@pytest.mark.parametrize(
    "content",
    [
        '[[tokens]]\ntoken = "s3cret"\nuser_id = "ana"',
        '[[tokens]]\ntoken = "s3cret"\nuser = "ana"\n[[tokens]]\ntoken = "s3cret"',
        'user = "ana"\n[[tokens]]\ntoken = "s3cret"',
        'tokens = ["s3cret"]',
        "tokens = []",
        "s3cret",
        "",
    ],
)
def test_a_slip_in_the_file_never_widens_access_or_shows_the_token(file, content):
    file.write_text(content)
    with pytest.raises(InputError, match=r"tokens\.toml") as refusal:
        read_tokens(file)
    assert "s3cret" not in str(refusal.value)


def test_a_missing_file_is_named(file):
    with pytest.raises(InputError, match="cannot be read"):
        read_tokens(file)


def test_an_empty_variable_does_not_leave_the_server_open(monkeypatch):
    monkeypatch.setenv("WHILOM_TOKEN", "")
    with pytest.raises(InputError, match="at least 16"):
        Policy(tokens=read_tokens())
