"""The figures of a run."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean, pstdev

from pydantic import BaseModel

ALL = "all"


class Figure(BaseModel):
    mean: float
    standard_error: float
    n: int


class Report(BaseModel):
    benchmark: str
    file: str
    version: str
    histories: int
    questions: int
    budget: int | None
    reader: str | None
    judge: str | None
    results: dict[str, dict[str, dict[str, Figure]]]
    """By system, question type and measure. The type "all" comes first."""


class Tally:
    def __init__(self) -> None:
        self._values: defaultdict[tuple[str, str, str], list[float]] = defaultdict(list)

    def add(self, system: str, question_type: str, measures: Mapping[str, float]) -> None:
        for measure, value in measures.items():
            for group in (ALL, question_type):
                self._values[system, group, measure].append(value)

    def results(self) -> dict[str, dict[str, dict[str, Figure]]]:
        results: dict[str, dict[str, dict[str, Figure]]] = {system: {} for system, _, _ in self._values}
        for key in sorted(self._values, key=lambda key: (key[1] != ALL, key[1])):
            (system, group, measure), values = key, self._values[key]
            error = pstdev(values) / len(values) ** 0.5
            figure = Figure(mean=round(fmean(values), 4), standard_error=round(error, 4), n=len(values))
            results[system].setdefault(group, {})[measure] = figure
        return results
