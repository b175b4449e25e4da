"""The file format of LoCoMo (Maharana et al., 2024): long chats between two people, with many questions."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

from dateutil import parser
from pydantic import BaseModel, BeforeValidator, Field

from .cases import Case, Query, Question, Session, rows_in, turn_id

_TYPES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: "adversarial"}


class _Turn(BaseModel):
    speaker: str
    dia_id: str
    text: str
    blip_caption: str | None = None

    @property
    def content(self) -> str:
        return f"{self.text} [photo: {self.blip_caption}]" if self.blip_caption else self.text


class _Session(BaseModel):
    date_time: Annotated[datetime, BeforeValidator(lambda text: parser.parse(str(text)).replace(tzinfo=UTC))]
    turns: list[_Turn]


class _Question(BaseModel):
    question: str
    answer: str | int | float | None = None
    evidence: list[str] = []
    category: int


def _sessions(conversation: object) -> dict[str, object]:
    if not isinstance(conversation, dict):
        raise ValueError("it must be an object of sessions and their times")
    return {
        name: {"date_time": conversation.get(f"{name}_date_time"), "turns": turns}
        for name, turns in conversation.items()
        if re.fullmatch(r"session_\d+", name) and turns
    }


class _Row(BaseModel):
    sample_id: str
    conversation: Annotated[dict[str, _Session], BeforeValidator(_sessions), Field(min_length=1)]
    qa: list[_Question]


def read(path: Path) -> Iterator[Case]:
    return map(_case, rows_in(path, _Row, "LoCoMo"))


def _case(row: _Row) -> Case:
    history = []
    turns: dict[str, tuple[str, str]] = {}
    session_names: dict[str, str] = {}
    for number, (name, session) in enumerate(row.conversation.items()):
        spoken = {turn_id(number, n): turn for n, turn in enumerate(session.turns) if turn.content.strip()}
        messages = [
            {"id": id, "role": "user", "name": t.speaker, "content": t.content} for id, t in spoken.items()
        ]
        history.append(Session(session.date_time, tuple(messages)))
        turns |= {turn.dia_id: (id, turn.content) for id, turn in spoken.items()}
        session_names |= dict.fromkeys(spoken, name)
    now = max(session.at for session in history) + timedelta(days=1)
    questions = []
    for number, qa in enumerate(row.qa):
        # Some entries hold several ids, and a few name no turn at all.
        evidence = dict(turns[id] for id in re.findall(r"D\d+:\d+", " ".join(qa.evidence)) if id in turns)
        question = Question(
            id=f"{row.sample_id}/{number}",
            type=f"{qa.category} {_TYPES.get(qa.category, 'other')}",
            query=Query(qa.question, now),
            answer="" if qa.answer is None else str(qa.answer),
            turns=evidence,
            sessions=frozenset(session_names[id] for id in evidence),
            is_answerable=qa.category != 5 and bool(evidence),
        )
        questions.append(question)
    return Case(tuple(history), tuple(questions), session_names)
