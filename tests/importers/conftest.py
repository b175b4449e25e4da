import json
from pathlib import Path
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from whilom.importers import import_history


class Inbox:
    """Takes the place of a Memory where only the reading of files is under test, so no model loads."""

    def __init__(self):
        self.messages = []

    def add(self, messages, *, user_id):
        self.messages += messages
        return SimpleNamespace(skipped=[], opened=[], closed=[])


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parent / "samples"


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Import a path, or bytes, text or JSON data saved under a name."""
    folder = tmp_path_factory.mktemp("files")

    def read(source, name="chat.txt", timezone="UTC", **options):
        if not isinstance(source, Path):
            data = source if isinstance(source, str | bytes) else json.dumps(source, indent=1)
            source = folder / name
            source.write_bytes(data if isinstance(data, bytes) else data.encode())
        inbox = Inbox()
        report = import_history(inbox, source, user_id="zoe", timezone=ZoneInfo(timezone), **options)
        return SimpleNamespace(
            report=report,
            messages=inbox.messages,
            said=[(message.get("name", message["role"]), message["content"]) for message in inbox.messages],
            ids=[message["id"] for message in inbox.messages],
            sessions=[message["session_id"] for message in inbox.messages],
            times=[message["at"].isoformat() if "at" in message else None for message in inbox.messages],
        )

    return read
