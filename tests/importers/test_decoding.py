import pytest

from whilom.kg.errors import InputError


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Я живу в Твери", "cp1251"),
        ("Mieszkam w małym domu", "cp1250"),
        ("私は札幌に住んでいます", "shift_jis"),
    ],
)
def test_another_code_page_is_not_guessed_but_can_be_named(read, text, encoding):
    data = f"User: {text}\n".encode(encoding)
    with pytest.raises(InputError, match="--encoding"):
        read(data)
    assert read(data, encoding=encoding).said == [("user", text)]


def test_windows_1252_is_noted(read):
    result = read("User: “Ça coûte 5 €…”\n".encode("cp1252"))
    assert result.said == [("user", "“Ça coûte 5 €…”")]
    assert "Windows-1252" in result.report.notes[0]


def test_damaged_utf8_is_not_read_as_windows_1252(read):
    with pytest.raises(InputError, match="Line 2 is not valid utf-8"):
        read("User: déjà vu\nAssistant: ".encode() + b"\xff\n")


def test_colour_codes_from_a_terminal_are_dropped(read):
    assert read("\x1b[32mUser:\x1b[0m hi\n\x1b[1mAI:\x1b[0m yes\0\n").said == [
        ("user", "hi"),
        ("assistant", "yes"),
    ]


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(read, encoding):
    with pytest.raises(InputError, match="not a text encoding"):
        read("User: hi", encoding=encoding)
