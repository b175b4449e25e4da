"""Run a retrieval benchmark: pick the cases, spread them over processes, and score what comes back."""

import hashlib
import json
import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Literal

from .. import __version__, extract, kg, retrieval
from .._core.workers import workers
from ..kg.errors import InputError, StoreError
from ..retrieval.signals import BASELINES, SIGNALS
from . import locomo, longmemeval
from .answers import ChatModel
from .cache import Cache
from .cases import Case
from .measures import context_measures, retrieval_measures
from .report import Report, Tally
from .trial import Retrieved, Trial

WHILOM = "whilom"
_READERS = {"longmemeval": longmemeval.read, "locomo": locomo.read}
_Results = list[dict[str, Retrieved]]


def run_benchmark(
    benchmark: Literal["longmemeval", "locomo"],
    file: Path,
    *,
    store: Path,
    limit: int | None = None,
    jobs: int = 1,
    ray: str | None = None,
    ablate: bool = False,
    budget: int | None = None,
    reader: ChatModel | None = None,
    judge: ChatModel | None = None,
    hypotheses: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """Measure whilom and its baselines. A `reader` needs a `budget`, and a `judge` needs a `reader`."""
    total, cases = _choose(lambda: _READERS[benchmark](file), limit, with_unanswerable=reader is not None)
    if not total:
        raise InputError(f"{str(file)!r} has no question with labelled evidence. Use the official file.")
    systems = {WHILOM: frozenset[str](), **BASELINES}
    if ablate:
        systems |= {f"without {name}": frozenset([name]) for name in SIGNALS}
    store = store.absolute()  # a Ray worker has another current folder
    trial = Trial(store / "cache.sqlite", store / f"run-{_engine_digest()}", systems, budget)
    tally, questions, answers = Tally(), 0, []
    try:
        trial.folder.mkdir(parents=True, exist_ok=True)
        cache = Cache(trial.cache_file)
        if hypotheses:
            _check_writable(hypotheses, file)
        progress(0, total)
        for done, (case, results) in enumerate(_tried(trial, cases, min(jobs, total), ray), 1):
            for question, retrieved in zip(case.questions, results, strict=True):
                questions += 1
                for system, found in retrieved.items() if question.is_answerable else ():
                    tally.add(
                        system,
                        question.type,
                        retrieval_measures(question, found["turns"], case.session_names),
                    )
                    if budget is not None:
                        tally.add(
                            system, question.type, context_measures(question, found["context"] or "", budget)
                        )
                if reader:
                    reply = reader.answer(question.query, retrieved[WHILOM]["context"] or "", cache)
                    answers.append({"question_id": question.id, "hypothesis": reply})
                    if judge:
                        group = question.type if question.is_answerable else "abstention"
                        tally.add(WHILOM, group, {"accuracy": judge.passes(question, reply, cache)})
            progress(done, total)
        if hypotheses:
            hypotheses.write_text("".join(json.dumps(answer) + "\n" for answer in answers), encoding="ascii")
    except OSError as error:
        raise StoreError(
            f"Cannot write {str(error.filename or store)!r}: {error.strerror}. Check the path and the disk."
        ) from error
    return Report(
        benchmark=benchmark,
        file=file.name,
        version=__version__,
        histories=total,
        questions=questions,
        budget=budget,
        reader=reader.name if reader else None,
        judge=judge.name if judge else None,
        results=tally.results(),
    )


def _check_writable(hypotheses: Path, file: Path) -> None:
    """Before hours of work, and without emptying what an earlier run wrote."""
    hypotheses.open("a").close()
    if hypotheses.samefile(file):
        raise InputError(f"The answers would overwrite {str(file)!r}. Name another file for them.")


def _choose(
    read: Callable[[], Iterator[Case]], limit: int | None, *, with_unanswerable: bool
) -> tuple[int, Iterator[Case]]:
    """A seeded sample, since files are sorted by question type. Counting checks the whole file first."""

    def usable() -> Iterator[Case]:
        for case in read():
            if questions := tuple(q for q in case.questions if q.is_answerable or with_unanswerable):
                yield replace(case, questions=questions)

    count = sum(1 for _ in usable())
    chosen = set(random.Random(0).sample(range(count), min(limit or count, count)))
    return len(chosen), (case for number, case in enumerate(usable()) if number in chosen)


def _engine_digest() -> str:
    """Of the engine's source, so that a run never resumes from what other code stored or retrieved."""
    folders = [Path(package.__path__[0]) for package in (kg, extract, retrieval)]
    files = [
        path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix in (".py", ".toml")
    ]
    files += sorted(Path(__file__).parent.parent.glob("*.py"))
    return hashlib.blake2b(b"".join(path.read_bytes() for path in files), digest_size=6).hexdigest()


def _tried(
    trial: Trial, cases: Iterable[Case], jobs: int, ray: str | None
) -> Iterator[tuple[Case, _Results]]:
    if jobs == 1 and ray is None:
        yield from ((case, trial.run(case.history, [q.query for q in case.questions])) for case in cases)
        return
    running: deque[tuple[Case, Future[_Results]]] = deque()
    with workers(jobs, ray) as pool:
        for case in cases:
            running.append((case, pool.submit(trial.run, case.history, [q.query for q in case.questions])))
            if len(running) > 2 * pool.size:  # submitting them all would read the whole file into memory
                oldest, future = running.popleft()
                yield oldest, future.result()
        yield from ((case, future.result()) for case, future in running)
