"""`whilom bench`. Another module adds a benchmark by importing `bench` and using `@bench.command()`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..kg.errors import InputError
from .bulk import Ray
from .frame import Json, app
from .output import count, progress_bar, say, show, table

if TYPE_CHECKING:
    from ..benchmarks.answers import ChatModel
    from ..benchmarks.report import Figure, Report

bench = typer.Typer(no_args_is_help=True, help="Measure whilom.")
app.add_typer(bench, name="bench", rich_help_panel="Benchmarks")

_ANSWERS = "Answer mode"
File = Annotated[Path, typer.Argument(help="The benchmark's official JSON file, plain or gzipped.")]
Limit = Annotated[int | None, typer.Option(min=1, help="Use a fixed random sample of this many histories.")]
Jobs = Annotated[int, typer.Option(min=1, help="How many processes to use.")]
Ablate = Annotated[bool, typer.Option("--ablate", help="Also measure with each signal switched off.")]
Store = Annotated[
    Path | None,
    typer.Option(help="The folder for caches and for resuming.", show_default="whilom's cache folder"),
]


@bench.command()
def longmemeval(
    context: typer.Context,
    file: File,
    limit: Limit = None,
    store: Store = None,
    jobs: Jobs = 1,
    ray: Ray = None,
    ablate: Ablate = False,
    budget: Annotated[int, typer.Option(min=1, help="The size of each context, in tokens.")] = 1000,
    reader: Annotated[
        str | None, typer.Option(help="The model that answers from the context.", rich_help_panel=_ANSWERS)
    ] = None,
    reader_url: Annotated[
        str | None,
        typer.Option(
            help="Its OpenAI-compatible endpoint. The key is WHILOM_READER_KEY.", rich_help_panel=_ANSWERS
        ),
    ] = None,
    judge: Annotated[
        str | None, typer.Option(help="The model that marks the answers.", rich_help_panel=_ANSWERS)
    ] = None,
    judge_url: Annotated[
        str | None,
        typer.Option(help="Its endpoint, if another. The key is WHILOM_JUDGE_KEY.", rich_help_panel=_ANSWERS),
    ] = None,
    hypotheses: Annotated[
        Path | None,
        typer.Option(help="Write the answers here, for the official judge.", rich_help_panel=_ANSWERS),
    ] = None,
    as_json: Json = False,
) -> None:
    """Retrieval on LongMemEval beside the baselines, and optionally a language model's answers."""
    from ..benchmarks.run import run_benchmark

    _refuse_other_engines(context)
    answering, marking = _models(reader, reader_url, judge, judge_url, hypotheses)
    with progress_bar("Histories") as progress:
        report = run_benchmark(
            "longmemeval",
            file,
            store=_folder(store),
            limit=limit,
            jobs=jobs,
            ray=ray,
            ablate=ablate,
            budget=budget,
            reader=answering,
            judge=marking,
            hypotheses=hypotheses,
            progress=progress,
        )
    show(report, as_json, lambda: _print(report))


@bench.command()
def locomo(
    context: typer.Context,
    file: File,
    limit: Limit = None,
    store: Store = None,
    jobs: Jobs = 1,
    ray: Ray = None,
    ablate: Ablate = False,
    as_json: Json = False,
) -> None:
    """Retrieval on LoCoMo beside the baselines."""
    from ..benchmarks.run import run_benchmark

    _refuse_other_engines(context)
    with progress_bar("Chats") as progress:
        report = run_benchmark(
            "locomo",
            file,
            store=_folder(store),
            limit=limit,
            jobs=jobs,
            ray=ray,
            ablate=ablate,
            progress=progress,
        )
    show(report, as_json, lambda: _print(report))


@bench.command()
def documents(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="A data set in BEIR's layout, such as SciFact.")],
    split: Annotated[str, typer.Option(help="Which file in qrels/ to score against.")] = "test",
    as_json: Json = False,
) -> None:
    """Document search on a BEIR data set."""
    from ..benchmarks.beir import run_beir

    _refuse_other_engines(context)
    with progress_bar("Documents, then queries") as progress:
        figures = run_beir(folder, split, progress)
    rows = [(name, f"{f.mean:.3f}", f"{f.standard_error:.3f}", f.n) for name, f in figures.items()]
    show(figures, as_json, lambda: table(("measure", "mean", "standard error", "n"), rows))


def _folder(store: Path | None) -> Path:
    from platformdirs import user_cache_path

    return store or user_cache_path("whilom") / "bench"


def _refuse_other_engines(context: typer.Context) -> None:
    """Ignoring such an option would put the defaults' figures under another model's name."""
    for option in ("embedder", "embedder_url", "llm", "llm_url", "ontology"):
        if getattr(context.obj, option):
            raise InputError(
                f"The benchmarks measure the default models. Leave out --{option.replace('_', '-')}."
            )


def _models(
    reader: str | None,
    reader_url: str | None,
    judge: str | None,
    judge_url: str | None,
    hypotheses: Path | None,
) -> tuple["ChatModel | None", "ChatModel | None"]:
    from ..benchmarks.answers import ChatModel

    if not any((reader, reader_url, judge, judge_url, hypotheses)):
        return None, None
    if not (reader and reader_url):
        raise InputError("Answer mode needs --reader and --reader-url: the model's name and its endpoint.")
    if not judge and (judge_url or not hypotheses):
        raise InputError(
            "Name a model with --judge to mark the answers, or keep them with --hypotheses alone."
        )
    key = os.environ.get("WHILOM_READER_KEY")
    # The reader's key never goes to another address.
    judge_key = os.environ.get("WHILOM_JUDGE_KEY") or (None if judge_url else key)
    return ChatModel(reader_url, reader, key), ChatModel(
        judge_url or reader_url, judge, judge_key
    ) if judge else None


def _print(report: "Report") -> None:
    histories = f"{report.histories:,} {'history' if report.histories == 1 else 'histories'}"
    say(f"{report.file}: {count(report.questions, 'question')} on {histories}")
    for level, k in (("session", 5), ("turn", 10)):
        names = [f"{name}@{k}" for name in ("recall_all", "recall_any", "recall", "ndcg")]
        _print_table(report, f"By {level}", {name: f"{level}/{name}" for name in names})
    _print_table(report, f"Contexts of {report.budget} tokens", {"answer_in_context": "answer_in_context"})
    _print_table(report, f"Answers by {report.reader}, marked by {report.judge}", {"accuracy": "accuracy"})


def _print_table(report: "Report", title: str, measures: Mapping[str, str]) -> None:
    def cell(figure: "Figure") -> str:
        return f"{figure.mean:.3f} ± {figure.standard_error:.3f}"

    first, rows = next(iter(measures.values())), []
    for group in dict.fromkeys(group for groups in report.results.values() for group in groups):
        heading: tuple[object, ...] = ()
        for system, groups in report.results.items():
            if first in (figures := groups.get(group, {})):
                heading = ("", "") if heading else (group, figures[first].n)
                rows.append((*heading, system, *(cell(figures[name]) for name in measures.values())))
    if rows:
        say(f"\n{title}")
        table(("type", "n", "system", *measures), rows)
