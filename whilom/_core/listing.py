"""Lists what is stored, as it is stored."""

import json
from collections.abc import Sequence
from datetime import datetime

from ..kg.model import Message
from ..kg.results import StoredDocument, StoredMessage
from ..kg.view import View
from .engine import SHARED, Engine, Whose


def messages(
    view: View, conversation: str | None, ids: Sequence[str] | None, now: datetime
) -> list[StoredMessage]:
    """Expired messages, and the records of `remember`, are listed only when they are asked for by id."""
    found = []
    for layer in view.layers:
        if ids is not None:
            wanted = [layer.messages[i] for i in dict.fromkeys(ids) if i in layer.messages]
        else:
            listed = layer.messages.values() if conversation is None else layer.conversation(conversation)
            wanted = [
                m for m in listed if m.role != "statement" and not (m.expires_at and m.expires_at <= now)
            ]
        found += [(m, layer.position(m.id)) for m in wanted if conversation in (None, m.session_id)]
    found.sort(key=lambda pair: (pair[0].at, pair[1]))
    return [_public(message) for message, _ in found]


def _public(message: Message) -> StoredMessage:
    stored = StoredMessage.model_validate(message, from_attributes=True)
    return stored.model_copy(update={"data": json.loads(message.data)}) if message.data else stored


def documents(engine: Engine, user_id: str | None) -> list[StoredDocument]:
    found = []
    for whose in (Whose("user", user_id), SHARED) if user_id else (SHARED,):
        with engine.reading(whose) as (_, branch):
            found += [
                StoredDocument(
                    id=d.id, title=d.title, source=d.source, chunks=len(d.chunks), shared=whose == SHARED
                )
                for d in branch.lasting.documents.values()
            ]
    return found
