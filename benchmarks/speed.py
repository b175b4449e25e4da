"""The speed benchmark. Whatever is compared takes turns call by call, so that noise falls on all alike."""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import psutil

from .. import __version__
from ..kg.errors import InputError
from ..kg.files import reporting
from .speed_engines import BATCH, Engines, Running, Timed
from .speed_report import Command, Crowd, History, Latency, Rate, SpeedReport, judge
from .speed_text import NOW, Message, Text, read_text

MEM0_UP_TO = 10_000
"""Qdrant's local mode is meant for small collections, so more would be unfair to mem0."""
MESSAGES_PER_USER = 20
WARM_UP = 5
HEAVY = ("faiss", "kuzu", "networkx", "numpy", "onnxruntime", "pyarrow", "spacy", "tokenizers")
_USER = "user-0"


def measure_speed(
    file: Path | None,
    *,
    sizes: Sequence[int],
    calls: int,
    bulk: int,
    users: int,
    mem0: Path | None = None,
    mem0_model: Path | None = None,
    keep: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> SpeedReport:
    """`mem0` is its virtual environment. With 0 for `bulk` or `users`, that part is left out."""
    mem0_python = _python_in(mem0, mem0_model)
    sizes = sorted(set(sizes))
    text = read_text(file, max(*sizes, bulk, users * MESSAGES_PER_USER))
    subjects = [("whilom", size) for size in sizes]
    subjects += [("mem0", size) for size in sizes if mem0 and size <= MEM0_UP_TO]
    total = sum(size + calls for _, size in subjects) + bulk + users * (MESSAGES_PER_USER + 1)
    done = 0

    def advance(steps: int) -> None:
        nonlocal done
        progress(done := done + steps, total)

    with reporting("run the benchmark"), tempfile.TemporaryDirectory(prefix="whilom-") as scratch:
        kept = keep.expanduser().absolute() if keep else Path(scratch, "histories")
        kept.mkdir(parents=True, exist_ok=True)
        engines = Engines(kept, mem0_python, mem0_model and mem0_model.absolute())
        run = _Run(text, engines, Path(scratch), advance)
        rival = run.describe_mem0() if mem0 else None  # first, so that a wrong path costs no waiting
        stores = {subject: run.store(*subject) for subject in subjects}
        commands = [_command("--help"), _command("--store", stores[subjects[0]], "facts", "--user", _USER)]
        histories = run.latencies(stores, calls)
        load = psutil.getloadavg()[0]
        rates = run.rates(bulk) if bulk else []
        crowd = run.crowd(users) if users else None
    return SpeedReport(
        version=__version__,
        text=text.name,
        machine=f"{os.cpu_count()} cores of {_processor()}, Python {platform.python_version()}",
        load=load,
        mem0=rival,
        calls=calls,
        histories=histories,
        bulk=rates,
        crowd=crowd,
        commands=commands,
        targets=list(judge(histories, rates, crowd, commands)),
    )


@dataclass(frozen=True)
class _Run:
    text: Text
    engines: Engines
    scratch: Path
    advance: Callable[[int], None]

    def describe_mem0(self) -> str:
        with self.engines.start("mem0", self.scratch / "trial") as engine:
            return str(engine.call("describe").value)

    def store(self, name: str, size: int) -> Path:
        key = f"{size}-{self.text.fingerprint(size)}"
        return self.engines.copy_history(
            name, key, {_USER: self.text.history(size)}, self.scratch, self.advance
        )

    def latencies(self, stores: dict[tuple[str, int], Path], calls: int) -> list[History]:
        """An add and then a search, again and again, as in an agent's loop."""
        with ExitStack() as stack:
            running: dict[tuple[str, int], Running] = {}
            cold: dict[tuple[str, int], float] = {}
            disk = {subject: _megabytes_in(folder) for subject, folder in stores.items()}
            for subject, folder in {**stores, ("floor", 0): None}.items():
                began = time.perf_counter()
                running[subject] = stack.enter_context(self.engines.start(subject[0], folder))
                running[subject].call("search", self.text.queries[-1], _USER, NOW.isoformat())
                cold[subject] = time.perf_counter() - began
            timed: defaultdict[tuple[str, int], list[tuple[Timed, Timed]]] = defaultdict(list)
            order = list(running)
            for number, exchange in enumerate(islice(self._exchanges(), WARM_UP + calls)):
                order = order[1:] + order[:1]
                for subject in order:
                    timed[subject].append(_converse(running[subject], _USER, *exchange))
                self.advance(len(stores) if number >= WARM_UP else 0)
            return [
                History(
                    engine=subject[0],
                    messages=subject[1],
                    add=Latency.of([add for add, _ in timed[subject][WARM_UP:]]),
                    search=Latency.of([search for _, search in timed[subject][WARM_UP:]]),
                    cold_start_seconds=cold[subject],
                    memory_megabytes=engine.megabytes(),
                    disk_megabytes=disk.get(subject, 0),
                    facts=engine.call("count_facts", _USER).value if subject[0] == "whilom" else 0,
                )
                for subject, engine in running.items()
            ]

    def rates(self, size: int) -> list[Rate]:
        """whilom imports files. The others are handed the same messages, already parsed."""
        messages, file = self.text.history(size), self.scratch / "batch.jsonl"
        warm_up = list(islice(self.text.sequel(), 2 * WARM_UP))
        folders = {"whilom": self.scratch / "bulk", "floor": None}
        folders |= {"mem0": self.scratch / "mem0-bulk"} if self.engines.mem0_python else {}
        timed: defaultdict[str, list[Timed]] = defaultdict(list)
        with ExitStack() as stack:
            running = {name: stack.enter_context(self.engines.start(name, f)) for name, f in folders.items()}
            for batch in (warm_up, *(messages[first : first + BATCH] for first in range(0, size, BATCH))):
                file.write_text("".join(json.dumps(message) + "\n" for message in batch))
                user_id = "warm-up" if batch is warm_up else _USER
                for name, engine in running.items():
                    call = ("import_file", str(file)) if name == "whilom" else ("add", batch)
                    timed[name].append(engine.call(*call, user_id))
                self.advance(0 if batch is warm_up else len(batch))
        return [Rate.of(name, size, each[1:]) for name, each in timed.items()]

    def crowd(self, users: int) -> Crowd:
        """Each user in turn, so every one of them has to be loaded from the journal."""
        messages = self.text.history(size := users * MESSAGES_PER_USER)
        histories = {
            f"user-{number}": messages[first : first + MESSAGES_PER_USER]
            for number, first in enumerate(range(0, size, MESSAGES_PER_USER))
        }
        key = f"{users}-users-{self.text.fingerprint(size)}"
        folder = self.engines.copy_history("whilom", key, histories, self.scratch, self.advance)
        disk, timed, memory = _megabytes_in(folder), [], []
        with self.engines.start("whilom", folder) as engine:
            for exchange in islice(self._exchanges(), WARM_UP):
                _converse(engine, "warm-up", *exchange)
            for user_id, (_, message, query) in zip(histories, self._exchanges(), strict=False):
                timed.append(_converse(engine, user_id, [], message, query))
                memory.append(engine.megabytes())
                self.advance(1)
        return Crowd(
            users=users,
            add=Latency.of([add for add, _ in timed]),
            search=Latency.of([search for _, search in timed]),
            memory_megabytes=[memory[max(0, users * tenth // 10 - 1)] for tenth in range(1, 11)],
            peak_megabytes=max(memory),
            disk_megabytes=disk,
        )

    def _exchanges(self) -> Iterator[tuple[list[Message], Message, str]]:
        """A user's message, with the other turns before it and a query to follow it."""
        before: list[Message] = []
        queries = cycle(self.text.queries)
        for message in self.text.sequel():
            if message["role"] == "user":
                yield before, message, next(queries)
                before = []
            else:
                before.append(message)


def _converse(
    engine: Running, user_id: str, before: list[Message], message: Message, query: str
) -> tuple[Timed, Timed]:
    """Only a user's message is timed: whilom does less with an assistant's, which would flatter it."""
    if before:
        engine.call("add", before, user_id)
    return engine.call("add", [message], user_id), engine.call("search", query, user_id, message["at"])


def _command(*arguments: str | Path) -> Command:
    """The best of three runs, and the heavy libraries that a fourth imports."""
    environment = {name: value for name, value in os.environ.items() if name != "WHILOM_USER"}

    def run(*options: str) -> tuple[float, str]:
        command, began = [sys.executable, *options, "-m", "whilom", *arguments], time.perf_counter()
        log = subprocess.run(
            command, capture_output=True, errors="replace", env=environment, check=True
        ).stderr
        return time.perf_counter() - began, log

    imported = set(re.findall(r"\| +(\w+)", run("-X", "importtime")[1]))
    return Command(
        name="facts" if "facts" in arguments else "--help",
        seconds=min(run()[0] for _ in range(3)),
        imports=[name for name in HEAVY if name in imported],
    )


def _python_in(environment: Path | None, model: Path | None) -> Path | None:
    if environment is None and model is None:
        return None
    if environment is None or model is None or not (model / "modules.json").is_file():
        raise InputError(
            "--mem0 and --mem0-model go together: a virtual environment with mem0ai, and a folder with "
            "sentence-transformers/all-MiniLM-L6-v2."
        )
    for python in (environment / "bin" / "python", environment / "Scripts" / "python.exe"):
        if python.exists():
            return python.absolute()
    raise InputError(
        f"{str(environment)!r} is not a virtual environment. Give the folder that holds bin/python."
    )


def _megabytes_in(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def _processor() -> str:
    with suppress(OSError, IndexError):
        return str(re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0])
    return platform.processor() or platform.machine()
