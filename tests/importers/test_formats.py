"""The samples hold one short chat in every format."""

import json
import shutil
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whilom.importers.formats import READERS
from whilom.kg.errors import InputError

FILES = {
    "openai.json": "openai",
    "openai.jsonl": "openai",
    "chatgpt.json": "chatgpt",
    "claude.json": "claude",
    "claude-code.jsonl": "claude-code",
    "slack/garden/2025-03-14.json": "slack",
    "whatsapp.txt": "whatsapp",
    "table.csv": "csv",
    "transcript.txt": "transcript",
}
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "split accents": lambda text: text.replace("ç", "c\u0327"),
    "no-break spaces": lambda text: text.replace("old mill", "old\xa0mill"),
    "blank lines": lambda text: f"\n{text}\n \n",
    "fenced": lambda text: f"```text\n{text}```\n",
}


def test_every_format_has_a_sample():
    assert set(FILES.values()) == set(READERS)


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_chat(read, samples, name):
    result = read(samples / ("slack" if "/" in name else name), me="zoé marchal")
    other = "Tam" if FILES[name] in ("slack", "whatsapp") else "assistant"
    assert list(result.report.formats) == [FILES[name]]
    assert result.said == [
        ("user", "I moved to Besançon, near the old mill."),
        (other, "How do you like it?"),
        ("user", "It’s quiet.\nI cycle to work."),
    ]
    assert result.times == [f"2025-{time}:00+00:00" for time in ("03-14T09:30", "03-14T09:31", "04-02T18:05")]
    assert len(set(result.sessions)) == 1


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", FILES)
def test_how_a_file_was_saved_or_named_changes_nothing(read, samples, name, way):
    text = (samples / name).read_text(encoding="utf-8")
    assert read(SAVED[way](text), "export (1).TXT").messages == read(text, name.split("/")[-1]).messages


def test_a_folder_and_its_archive_give_the_same_and_name_what_they_ignore(read, samples, tmp_path):
    folder = shutil.copytree(samples, tmp_path / "export")
    (folder / "photo.png").write_bytes(b"\x89PNG\0\0\0\0")
    (folder / "README.txt").write_text("Title: my chats\nThese were saved in spring.\n")
    archive = shutil.make_archive(tmp_path / "export", "zip", tmp_path, "export")
    with zipfile.ZipFile(archive, "a") as packed:
        packed.writestr("__MACOSX/export/._table.csv", b"\0\5\26\7")
    loose, packed = read(folder), read(tmp_path / "export.zip")
    assert sorted(loose.ids) == sorted(packed.ids)
    assert len(loose.ids) == 3 * len(FILES)
    assert {name.split("/")[-1] for name in packed.report.ignored} == {
        "photo.png",
        "README.txt",
        "users.json",
    }


def test_format_picks_the_files_of_a_folder(read, samples):
    assert read(samples, format="whatsapp").report.formats == {"whatsapp": 1}


@pytest.mark.parametrize(
    "data", [b"", b"\x89PNG\r\n\x1a\n" + bytes(range(9)) * 9, b"Just prose.\n", b'{"a": 1}']
)
def test_a_file_that_is_no_history_is_refused(read, data):
    with pytest.raises(InputError, match="No chat history was recognised"):
        read(data)


def ends_well(read, data, name, format):
    try:
        result = read(data, name.split("/")[-1], format=format, skip_bad=True)
    except InputError as error:
        return bool(str(error))
    return result.report.added == len(set(result.ids)) and all(text.strip() for _, text in result.said)


SPLINTERS = st.sampled_from(
    [*(bytes([byte]) for byte in b'\n"[]{},:;/09 -\0\xff\xe9'), b"", b"```", b"9" * 30]
)


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=60)
@given(
    edits=st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 9), SPLINTERS), max_size=4),
    forced=st.booleans(),
)
def test_a_damaged_file_ends_in_a_result_or_an_input_error(read, samples, name, edits, forced):
    data = bytearray((samples / name).read_bytes())
    for start, length, splinter in edits:
        data[start % len(data) : start % len(data) + length] = splinter
    assert ends_well(read, bytes(data), name, FILES[name] if forced else None)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", [name for name in FILES if ".json" in name])
def test_any_value_of_the_wrong_type_ends_in_a_result_or_an_input_error(read, samples, name):
    text = (samples / name).read_text(encoding="utf-8")
    data = [json.loads(line) for line in text.splitlines()] if name.endswith("l") else json.loads(text)
    for holder, key in list(places(data)):
        original = holder[key]
        for holder[key] in (None, True, 1e400, " ", "\ud83c", [[]], {"a": {}}):
            assert ends_well(read, data, name, FILES[name])
        holder[key] = original
