"""Importing: read everything once to find what is wrong, then again to store it."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

from ..kg.errors import ConflictError, InputError
from .decoding import check_encoding
from .files import File, files_at
from .formats import READERS, Format
from .identity import identify
from .records import Record, label
from .report import ImportReport, Problem
from .survey import Source, Survey
from .times import DateOrder

if TYPE_CHECKING:
    from ..memory import Memory

_BATCH_MESSAGES = 200
_BATCH_CHARS = 1_000_000
_LISTED = 10

Placed = tuple[dict[str, object], str, Record]
"""A message for `add`, with the file and the record that it came from."""


def import_history(
    memory: "Memory",
    path: str | os.PathLike[str],
    *,
    user_id: str,
    me: str | None = None,
    format: Format | None = None,
    date_order: DateOrder | None = None,
    timezone: tzinfo = UTC,
    encoding: str | None = None,
    skip_bad: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> ImportReport:
    """Add the chats in a file, a zip archive or a folder to a user's memory.

    `me` names the speaker who is the user. A record that cannot be read stops the import before
    anything is stored, unless `skip_bad` is set. `progress` is called with the messages done and
    their total. Running it again, on the same export or a later one, adds only what is missing.
    """
    if not os.fspath(path):
        raise InputError("The path is empty. Give the path of a file, a zip archive or a folder.")
    if encoding is not None:
        check_encoding(encoding)
    path = Path(os.path.expanduser(path))  # noqa: PTH111  Path.expanduser raises on a file named ~draft
    with files_at(path, encoding) as files:
        survey = _survey(path, files, Survey(format, date_order), skip_bad)
        mine = _names_of(me, survey)
        counts: Counter[str] = Counter()
        done = 0
        if progress:
            progress(done, survey.messages)
        messages = (placed for source in survey.sources for placed in _messages(source, mine, timezone))
        for batch in _batches(messages):
            _store(memory, user_id, batch, counts, survey.problems)
            done += len(batch)
            if progress:
                progress(done, max(done, survey.messages))
    if done < survey.messages:
        raise InputError(
            f"{path} changed while it was read, and only {done:,} of its {survey.messages:,} messages "
            "were imported. Run the import again."
        )
    return ImportReport(
        added=counts["added"],
        skipped=counts["skipped"],
        opened=counts["opened"],
        closed=counts["closed"],
        formats=Counter(str(source.format) for source in survey.sources),
        left_out=survey.left_out,
        ignored=survey.ignored,
        problems=survey.problems,
        notes=[*survey.notes, *_notes(survey, me, counts["differing"])],
    )


def _survey(path: Path, files: list[File], survey: Survey, skip_bad: bool) -> Survey:
    for file in files:
        survey.look_at(file, alone=file.name == str(path))
    if problems := survey.problems if not (skip_bad and survey.messages) else []:
        listed = "".join(f"\n  {problem}" for problem in problems[:_LISTED])
        more = f"\n  and {len(problems) - _LISTED:,} more" if len(problems) > _LISTED else ""
        remedy = ", or pass --skip-bad (skip_bad=True) to import the rest" if survey.messages else ""
        raise InputError(f"Nothing was imported. Mend what cannot be read{remedy}:{listed}{more}")
    if not survey.sources:
        raise InputError(
            f"No {survey.format or 'chat'} history was recognised in {path}. Check that it is not empty, and "
            f"that it is text in one of these formats: {', '.join(READERS)}. "
            "For a single file, --format (format= in Python) names the one to use."
        )
    if len(survey.owners) > 1:
        raise InputError(
            f"{path} holds the messages of {len(survey.owners):,} users ({_some(sorted(survey.owners))}), "
            "which would all become one user's. Split it by its user_id field, or rename that field to name."
        )
    return survey


def _names_of(me: str | None, survey: Survey) -> set[tuple[str, ...]]:
    """The speaker whom `me` names, as the survey counts them."""
    if me is None:
        return set()
    wanted = (label(me) or "").casefold().lstrip("@")
    mine = {names for names in survey.speakers if wanted in (name.casefold().lstrip("@") for name in names)}
    if not mine and survey.speakers:
        raise InputError(
            f"No speaker is called {me!r}. For --me (me= in Python), choose from {_speakers(survey)}."
        )
    # A format with aliases gives each person's id as the last of them.
    if len(people := {names[-1] for names in mine if len(names) > 1}) > 1:
        raise InputError(f"Several people are called {me!r}. For --me, choose from {_some(sorted(people))}.")
    return mine | {names for names in survey.speakers if len(names) > 1 and names[-1] in people}


def _speakers(survey: Survey) -> str:
    return _some(list(dict.fromkeys(names[0] for names, _ in survey.speakers.most_common())))


def _some(names: list[str]) -> str:
    return ", ".join(map(repr, names[:_LISTED])) + (", ..." if len(names) > _LISTED else "")


def _messages(source: Source, mine: set[tuple[str, ...]], zone: tzinfo) -> Iterator[Placed]:
    latest = dict(source.starts)
    for each in identify(entry for entry in source.entries() if isinstance(entry, tuple)):
        record = each.record
        message: dict[str, object] = {
            "id": each.id,
            "session_id": each.session_id,
            "role": record.role,
            "content": record.text,
        }
        if record.name and not _is_me(record, mine):
            message["name"] = record.name
        if time := each.time or latest.get(record.conversation):
            latest[record.conversation] = time
            message["at"] = _in_zone(time, zone)
        yield message, source.file.name, record


def _is_me(record: Record, mine: set[tuple[str, ...]]) -> bool:
    return record.role == "user" and (record.name, *record.aliases) in mine


def _in_zone(time: datetime, zone: tzinfo) -> datetime:
    """Servers stamp messages in UTC, but "yesterday" is meant on the speaker's own calendar."""
    if time.tzinfo is None:
        return time.replace(tzinfo=zone)
    return time.astimezone(zone) if time.utcoffset() == timedelta() else time


def _batches(messages: Iterator[Placed]) -> Iterator[list[Placed]]:
    batch: list[Placed] = []
    ids: set[object] = set()
    size = 0
    for placed in messages:
        message = placed[0]
        # Two exports in one folder repeat ids, and one call to `add` should not.
        if len(batch) == _BATCH_MESSAGES or size >= _BATCH_CHARS or message["id"] in ids:
            yield batch
            batch, ids, size = [], set(), 0
        batch.append(placed)
        ids.add(message["id"])
        size += len(str(message["content"]))
    if batch:
        yield batch


def _store(
    memory: "Memory", user_id: str, batch: list[Placed], counts: Counter[str], problems: list[Problem]
) -> None:
    try:
        result = memory.add([message for message, _, _ in batch], user_id=user_id)
    except ConflictError:
        message, file, record = batch[0]
        if half := len(batch) // 2:
            _store(memory, user_id, batch[:half], counts, problems)
            _store(memory, user_id, batch[half:], counts, problems)
        elif message["id"] == record.id:
            reason = f"The id {record.id!r} belongs to a stored message with another text or speaker."
            problems.append(Problem(file=file, line=record.line, reason=reason))
        else:  # an id made here stands for the words, so only a name can differ
            counts.update(skipped=1, differing=1)
        return
    skipped = len(result.skipped)
    counts.update(
        added=len(batch) - skipped, skipped=skipped, opened=len(result.opened), closed=len(result.closed)
    )


def _notes(survey: Survey, me: str | None, differing: int) -> Iterator[str]:
    if survey.undated:
        yield f"{survey.undated:,} of the messages have no time, and are dated when they were first imported."
    if survey.speakers and me is None and not survey.has_user:
        yield f"No speaker was taken to be the user: facts are under the names {_speakers(survey)}."
    if differing:
        yield f"{differing:,} of the skipped messages were first imported with other names, and keep them."
