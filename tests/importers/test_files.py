import zipfile

import pytest

from whilom.kg.errors import InputError


def test_a_missing_path_is_refused(read, tmp_path):
    with pytest.raises(InputError, match="gone does not exist"):
        read(tmp_path / "gone")


def test_an_archive_that_unpacks_to_far_more_than_chats_do_is_refused(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("chat.json", b" " * 70_000_000)
    with pytest.raises(InputError, match="unpacks to 70,000,000 bytes"):
        read(tmp_path / "a.zip")


def test_packing_that_cannot_be_bounded_is_refused(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("chat.txt", "User: hi")
    with pytest.raises(InputError, match="Unpack the archive"):
        read(tmp_path / "a.zip")


def test_an_archive_is_never_unpacked_to_disk(read, tmp_path):
    (tmp_path / "in").mkdir()
    with zipfile.ZipFile(tmp_path / "in/a.zip", "w") as archive:
        archive.writestr("../chat.txt", "User: hi")
    assert read(tmp_path / "in/a.zip").said == [("user", "hi")]
    assert [path.name for path in tmp_path.rglob("*.*")] == ["a.zip"]


def test_any_damaged_byte_of_an_archive_gives_the_chat_or_an_input_error(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("chat.txt", "User: I row on Sundays.")
    sound = (tmp_path / "a.zip").read_bytes()
    outcomes = set()
    for index in range(len(sound)):
        try:
            outcomes.add(tuple(read(sound[:index] + b"\xff" + sound[index + 1 :], "a.zip").said))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {(("user", "I row on Sundays."),), "refused"}
