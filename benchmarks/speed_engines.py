"""Starts the engines that the speed benchmark compares, and builds the histories that they start from."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from ..kg.errors import WhilomError
from . import speed_worker
from .speed_text import Message

BATCH = 200
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1"
)


class Timed(NamedTuple):
    """Seconds, measured inside the engine's process."""

    wall: float
    cpu: float
    value: Any


class Running:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def call(self, method: str, *arguments: object) -> Timed:
        assert self._process.stdout
        print(json.dumps([method, *arguments]), file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            raise BrokenPipeError
        return Timed(*json.loads(answer))

    def megabytes(self) -> float:
        return float(psutil.Process(self._process.pid).memory_info().rss / 1e6)

    def has_ended(self) -> bool:
        with suppress(subprocess.TimeoutExpired):
            return bool(self._process.wait(timeout=1))
        return False


@dataclass(frozen=True)
class Engines:
    histories: Path
    """Where built histories are kept."""
    mem0_python: Path | None
    mem0_model: Path | None

    @contextmanager
    def start(self, name: str, folder: Path | None = None) -> Iterator[Running]:
        command: list[str | Path] = [
            sys.executable,
            "-m",
            speed_worker.__name__,
            name,
            *filter(None, [folder]),
        ]
        # mem0 wants a language model's URL though it will call none. This port is ours, and answers nothing.
        with socket.socket() as unused, tempfile.TemporaryFile("w+", errors="replace") as log:
            if name == "mem0":
                assert self.mem0_python and self.mem0_model and folder
                unused.bind(("127.0.0.1", 0))
                url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
                command = [self.mem0_python, "-I", speed_worker.__file__, name, folder, self.mem0_model, url]
            pipe = subprocess.PIPE
            process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=log, text=True, env=os.environ | _ONE_THREAD
            )
            running = Running(process)
            try:
                yield running
            except BrokenPipeError:
                if not running.has_ended():
                    raise  # it was another engine's pipe
                log.seek(0)
                reason = log.read().strip().rpartition("\n")[2] or f"status {process.returncode}"
                remedy = " Its environment needs mem0ai and sentence-transformers." if name == "mem0" else ""
                raise WhilomError(f"The {name} process failed: {reason}.{remedy}") from None
            except BaseException:
                process.kill()
                raise
            finally:
                with suppress(BrokenPipeError):
                    process.communicate()

    def copy_history(
        self,
        name: str,
        key: str,
        users: Mapping[str, Sequence[Message]],
        to: Path,
        progress: Callable[[int], None],
    ) -> Path:
        """A store that holds these messages. It is built once, and a build that was interrupted goes on."""
        built, draft = self.histories / f"{name}-{key}", self.histories / f"{name}-{key}.draft"
        if built.exists():
            progress(sum(map(len, users.values())))
        else:
            if name == "mem0":  # it would store every message twice
                shutil.rmtree(draft, ignore_errors=True)
            with self.start(name, draft) as engine:
                engine.call("cache_models")
                for user_id, messages in users.items():
                    for first in range(0, len(messages), BATCH):
                        engine.call("add", batch := messages[first : first + BATCH], user_id)
                        progress(len(batch))
            draft.rename(built)
        return Path(shutil.copytree(built, to / built.name))
