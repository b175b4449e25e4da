"""Kills writers at random, and then checks that nothing acknowledged was lost, doubled or brought back."""

import multiprocessing
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path

from pydantic import BaseModel

from ..extract.rules.extractor import RuleExtractor
from ..kg.errors import InputError
from ..memory import Memory
from ..retrieval.embedder import OnnxEmbedder
from .soak_writer import USERS, Note, Step, remember, write

_PATIENCE_SECONDS = 180


class SoakReport(BaseModel):
    writers: int
    kills: dict[str, int]
    """By what the writer was doing."""
    acknowledged: dict[str, int]
    """Steps, by action."""
    messages: int
    """Acknowledged, with those erased later."""
    seconds: float
    problems: list[str]


def soak(
    *, kills: int = 200, writers: int = 4, seed: int = 0, progress: Callable[[int, int], None] | None = None
) -> SoakReport:
    """Run it on a temporary store. It forks, so call it from a process that has no store open."""
    if "fork" not in multiprocessing.get_all_start_methods():
        raise InputError("The soak test needs a system that can fork. Run it on Linux or macOS.")
    started = time.monotonic()
    # Writers are forked with the models loaded, so that a kill costs milliseconds and not seconds.
    # The embedder has no thread pool, which would not survive that.
    opener = partial(Memory, extractor=RuleExtractor(), embedder=OnnxEmbedder(threads=1))
    with opener(None) as scratch:
        scratch.add("I live in Lisbon.", user_id=USERS[0])
        scratch.search("Where do I live?", user_id=USERS[0])
        scratch.graph_file(user_id=USERS[0])
    with tempfile.TemporaryDirectory(prefix="whilom-soak-") as folder:
        run = _Run(Path(folder), partial(opener, folder), random.Random(seed))
        run.go(kills, writers, progress)
        with opener(folder) as memory, opener(None) as reference:
            run.problems += memory.check().problems
            for user in USERS:
                run.problems += differences(memory, reference, user, list(run.kept[user].values()))
        run.problems += residue(Path(folder), run.erased)
    return SoakReport(
        writers=writers,
        kills=run.kills,
        acknowledged=run.acknowledged,
        messages=len(run.erased) + sum(map(len, run.kept.values())),
        seconds=round(time.monotonic() - started, 1),
        problems=run.problems,
    )


def differences(memory: Memory, reference: Memory, user: str, kept: list[Note]) -> Iterator[str]:
    """Compare a user's memory with an empty one that is given just the messages that should be there."""
    stored = Counter(message.text for message in memory.messages(user_id=user))
    expected = Counter(note.text for note in kept)
    yield from (f"Lost: {text}" for text in expected - stored)
    yield from (f"Doubled or brought back: {text}" for text in stored - expected)
    reference.add([note.message() for note in kept], user_id=user)
    if _facts(memory, user) != _facts(reference, user):
        yield f"The facts of {user!r} are not those that its messages give."
    rows = memory.cypher("MATCH (m:Message) RETURN m.text AS text", user_id=user, max_rows=stored.total() + 1)
    if Counter(row["text"] for row in rows) != stored:
        yield f"The graph file of {user!r} does not hold its messages."


def _facts(memory: Memory, user: str) -> Counter[object]:
    return Counter((str(fact), fact.valid_from, fact.valid_to) for fact in memory.history(user_id=user))


def residue(folder: Path, marks: list[str]) -> Iterator[str]:
    for path in folder.glob("spaces/*/*"):
        with suppress(FileNotFoundError):  # a writer has just replaced it
            data = path.read_bytes()
            yield from (
                f"Erased, but still in {path.name}: {mark}" for mark in marks if mark.encode() in data
            )


class _Writer:
    """One of the concurrent writers, through all of its lives."""

    def __init__(self, open_memory: Callable[[], Memory], seed: str) -> None:
        self._open_memory = open_memory
        self.step: Step | None = None
        """What it has begun and not acknowledged."""
        self.own: list[Step] = []
        self.start(seed)

    def start(self, seed: str) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("fork").Process(
            target=write, args=(self._open_memory, theirs, seed, self.step, self.own)
        )
        self.process.start()
        theirs.close()


class _Run:
    def __init__(self, folder: Path, open_memory: Callable[[], Memory], chance: random.Random) -> None:
        self._folder, self._open_memory, self._chance = folder, open_memory, chance
        self.kept: dict[str, dict[str, Note]] = {user: {} for user in USERS}
        self.erased: list[str] = []
        self.kills: Counter[str] = Counter()
        self.acknowledged: Counter[str] = Counter()
        self.problems: list[str] = []

    def go(self, kills: int, count: int, progress: Callable[[int, int], None] | None) -> None:
        writers: list[_Writer] = []
        try:
            writers.extend(_Writer(self._open_memory, self._seed()) for _ in range(count))
            while self.kills.total() < kills and self._let_work(writers):
                self._kill(self._chance.choice(writers))
                if progress:
                    progress(self.kills.total(), kills)
            for writer in writers:
                self._stop(writer)
        finally:
            for writer in writers:
                writer.process.kill()
                writer.process.join()
                writer.pipe.close()

    def _seed(self) -> str:
        return str(self._chance.getrandbits(64))

    def _let_work(self, writers: list[_Writer]) -> bool:
        """Wait for a few steps, counted so that a slow machine does as many, and then a moment more."""
        goal = self.acknowledged.total() + self._chance.randint(1, 12)
        while self.acknowledged.total() < goal and not self.problems:
            ready = wait([writer.pipe for writer in writers], _PATIENCE_SECONDS)
            if not ready:
                self.problems.append(f"No writer moved for {_PATIENCE_SECONDS} seconds.")
            for writer in writers:
                if writer.pipe in ready and not self._hear(writer):
                    self.problems.append(f"A writer died by itself during {writer.step}.")
        time.sleep(self._chance.uniform(0, 0.03))
        return not self.problems

    def _kill(self, writer: _Writer) -> None:
        writer.process.kill()
        writer.process.join()
        while self._hear(writer):
            pass
        writer.pipe.close()
        self.kills[writer.step.action if writer.step else "between steps"] += 1
        writer.start(self._seed())

    def _stop(self, writer: _Writer) -> None:
        with suppress(OSError):
            writer.pipe.send(None)
        while writer.pipe.poll(_PATIENCE_SECONDS) and self._hear(writer):
            pass
        if writer.step:
            self.problems.append(f"A writer never finished {writer.step}.")

    def _hear(self, writer: _Writer) -> bool:
        """Take in one thing that a writer said. False if it is dead and has said everything."""
        try:
            said: Step | str = writer.pipe.recv()
        except (EOFError, OSError):
            return False
        if isinstance(said, str):
            self.problems.append(said)
        elif not said.is_done:
            writer.step = said
        else:
            writer.step = None
            remember(writer.own, said)
            self._acknowledge(said)
        return True

    def _acknowledge(self, step: Step) -> None:
        self.acknowledged[step.action] += 1
        if step.action == "add":
            self.kept[step.user] |= {note.mark: note for note in step.notes}
        elif step.action == "erase":
            self.erased.append(self.kept[step.user].pop(step.notes[0].mark).mark)
            # Now, because the next erasure would clean up after this one.
            self.problems += residue(self._folder, self.erased[-1:])
