"""The demo's data: an invented user's conversations over eight months, and one document. Private."""

import json
from importlib.resources import files

from ..memory import Memory

USER = "demo"
NOW = "2025-09-20"


def load(memory: Memory) -> None:
    """Adding it a second time changes nothing."""
    here = files(__package__)
    for conversation in json.loads((here / "conversations.json").read_text("utf-8")):
        turns = [{"role": role, "content": text} for role, text in conversation["turns"]]
        memory.add(turns, user_id=USER, session_id=conversation["id"], at=conversation["at"])
    memory.add_document(text=(here / "handbook.md").read_text("utf-8"), document_id="handbook", user_id=USER)
