"""The file format of LongMemEval (Wu et al., 2025): each question comes with a history of its own."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, model_validator

from .cases import Case, Query, Question, Session, rows_in, turn_id


def _time(text: object) -> datetime:
    # The weekday is dropped, because strptime would read its name in the user's locale.
    return datetime.strptime(re.sub(r" \(\w+\)", "", str(text)), "%Y/%m/%d %H:%M").replace(tzinfo=UTC)


_Time = Annotated[datetime, BeforeValidator(_time)]


class _Turn(BaseModel):
    role: Literal["user", "assistant", "system"]
    content: str
    has_answer: bool = False


class _Row(BaseModel):
    question_id: str
    question_type: str
    question: str
    question_date: _Time
    answer: str | int | float
    answer_session_ids: list[str]
    haystack_session_ids: list[str]
    haystack_dates: list[_Time]
    haystack_sessions: list[list[_Turn]]

    @model_validator(mode="after")
    def _lists_agree(self) -> Self:
        if not len(self.haystack_session_ids) == len(self.haystack_dates) == len(self.haystack_sessions):
            raise ValueError("the haystack's ids, dates and sessions differ in number")
        return self


def read(path: Path) -> Iterator[Case]:
    return map(_case, rows_in(path, _Row, "LongMemEval"))


def _case(row: _Row) -> Case:
    history = []
    evidence: dict[str, str] = {}
    session_names: dict[str, str] = {}
    for number, turns in enumerate(row.haystack_sessions):
        spoken = {turn_id(number, place): turn for place, turn in enumerate(turns) if turn.content.strip()}
        messages = tuple(
            {"id": id, "role": turn.role, "content": turn.content} for id, turn in spoken.items()
        )
        history.append(Session(row.haystack_dates[number], messages))
        evidence |= {id: turn.content for id, turn in spoken.items() if turn.has_answer}
        session_names |= dict.fromkeys(spoken, row.haystack_session_ids[number])
    question = Question(
        id=row.question_id,
        type=row.question_type,
        query=Query(row.question, row.question_date),
        answer=str(row.answer),
        turns=evidence,
        sessions=frozenset(row.answer_session_ids),
        is_answerable=not row.question_id.endswith("_abs"),
    )
    return Case(tuple(history), (question,), session_names)
