"""What the speed benchmark found, and how that stands against the project's targets."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Self

import numpy as np

from ..kg.results import Result
from .speed_engines import Timed

_MODELS = {"spacy", "onnxruntime", "tokenizers"}


class Latency(Result):
    """In milliseconds."""

    p50: float
    p95: float
    cpu_p50: float
    """Processor time, which leaves out waiting for the disk and for other programs."""

    @classmethod
    def of(cls, calls: Sequence[Timed]) -> Self:
        p50, p95 = np.percentile([1000 * call.wall for call in calls], (50, 95))
        return cls(p50=p50, p95=p95, cpu_p50=float(np.median([1000 * call.cpu for call in calls])))


class History(Result):
    """One engine on one user's history."""

    engine: str
    messages: int
    facts: int
    add: Latency
    search: Latency
    cold_start_seconds: float
    """From starting a process to the answer to its first search."""
    memory_megabytes: float
    disk_megabytes: float


class Rate(Result):
    engine: str
    messages: int
    per_second: float
    per_cpu_second: float

    @classmethod
    def of(cls, engine: str, messages: int, calls: Sequence[Timed]) -> Self:
        wall, cpu = sum(call.wall for call in calls), max(sum(call.cpu for call in calls), 1e-9)
        return cls(
            engine=engine, messages=messages, per_second=messages / wall, per_cpu_second=messages / cpu
        )


class Crowd(Result):
    users: int
    add: Latency
    search: Latency
    memory_megabytes: list[float]
    """After each tenth of the users."""
    peak_megabytes: float
    disk_megabytes: float


class Command(Result):
    name: str
    seconds: float
    imports: list[str]
    """The heavy libraries that it imports."""


class Target(Result):
    name: str
    need: str
    found: float
    is_met: bool


class SpeedReport(Result):
    version: str
    text: str
    machine: str
    load: float
    """The machine's load average after the timed calls. The benchmark itself adds 1."""
    mem0: str | None
    calls: int
    histories: list[History]
    bulk: list[Rate]
    crowd: Crowd | None
    commands: list[Command]
    targets: list[Target]


def judge(
    histories: Sequence[History], rates: Sequence[Rate], crowd: Crowd | None, commands: Sequence[Command]
) -> Iterator[Target]:
    """The targets that a run can speak to, from the p50 of elapsed time."""
    ours = {each.messages: each for each in histories if each.engine == "whilom"}
    for rival in (each for each in histories if each.engine == "mem0"):
        own, where = ours[rival.messages], f"at {rival.messages:,} messages"
        yield _at_least(3, f"search, times faster than mem0 {where}", rival.search.p50 / own.search.p50)
        yield _at_least(1, f"add, times faster than mem0 {where}", rival.add.p50 / own.add.p50)
    if speeds := {rate.engine: rate.per_second for rate in rates}:
        yield _at_least(0.7, "bulk import, share of the floor's rate", speeds["whilom"] / speeds["floor"])
    for small, large in pairwise(ours.values()):
        if large.messages == 10 * small.messages:
            span = f"from {small.messages:,} to {large.messages:,} messages"
            yield _at_most(2, f"add, times slower {span}", large.add.p50 / small.add.p50)
            yield _at_most(4, f"search, times slower {span}", large.search.p50 / small.search.p50)
    if crowd:
        yield _at_most(1000, f"peak memory with {crowd.users:,} users, MB", crowd.peak_megabytes)
        growth = crowd.memory_megabytes[-1] / crowd.memory_megabytes[1]
        yield _at_most(1.1, "memory after all users, against after a fifth", growth)
    for command in commands:
        if command.name == "--help":
            yield _at_most(0, "heavy libraries that --help imports", len(command.imports))
        else:
            yield _at_most(
                0, f"model libraries that {command.name} imports", len(_MODELS & {*command.imports})
            )


def _at_least(bound: float, name: str, found: float) -> Target:
    return Target(name=name, need=f"at least {bound:,}", found=found, is_met=found >= bound)


def _at_most(bound: float, name: str, found: float) -> Target:
    return Target(name=name, need=f"at most {bound:,}", found=found, is_met=found <= bound)
