"""The events that a question is about.

A list that is counted must not be padded with near misses, so events are matched, not ranked: each word
of the question has to be accounted for by the event's verb, its object, a type or the words it was told in.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from importlib.resources import files

from ..extract.times import TimeSpan, find_times
from ..kg.edge import Edge
from ..kg.model import USER
from ..kg.occurrences import window_end
from ..kg.ontology import Vocabulary
from ..kg.results import Events
from ..kg.view import View
from .bm25 import term, terms, words
from .kinds import edges_of_kind

_ALTERNATIVES = re.compile(r",|\b(?:or|and)\b", re.IGNORECASE)
_FIRST_PERSON = re.compile(r"\b(?:I|we)\b", re.IGNORECASE)
_END_OF_PHRASE = re.compile(r",| (?:of|for|in|at|on|with|from|to|by|about|near|called|named|and) ")


@dataclass(frozen=True, slots=True)
class _Wording:
    filler: frozenset[str]
    spending: frozenset[str]
    alike: dict[str, set[str]]
    """From the stem of a verb to those of the verbs that can tell the same happening."""
    phrases: dict[str, str]


@cache
def _wording() -> _Wording:
    data = tomllib.loads((files(__package__) / "events.toml").read_text("utf-8"))
    alike = defaultdict(set)
    for group in map(terms, data["actions"]):
        for verb in group:
            alike[verb].update(group)
    filler, spending = frozenset(terms(data["filler"])), frozenset(terms(data["spending"]))
    return _Wording(filler, spending, dict(alike), data["phrases"])


@dataclass(frozen=True, slots=True)
class _Question:
    verbs: frozenset[str]
    things: tuple[tuple[str, ...], ...]
    """The words of each alternative, as in "weddings or garden parties"."""
    periods: tuple[TimeSpan, ...]
    is_about_money: bool
    is_about_speaker: bool


def list_events(
    view: View, query: str | None, *, since: datetime | None, until: datetime | None, now: datetime
) -> Events:
    return Events(edge.fact() for edge in matching_events(view, query, since=since, until=until, now=now))


def matching_events(
    view: View, query: str | None, *, since: datetime | None, until: datetime | None, now: datetime
) -> list[Edge]:
    """Distinct events in time order. One that is dated loosely counts in every period that it overlaps."""
    question = _read(query or "", now)
    matches = [
        edge
        for layer in view.layers
        for edge in edges_of_kind(layer, "event")
        if not edge.negated
        and (since is None or _lasts_until(edge, since))
        and (until is None or _start(edge) <= until)
        and (not question.periods or any(_is_in(edge, period) for period in question.periods))
        and _answers(edge, question, layer.ledger.vocabulary)
    ]
    return sorted(_distinct(matches), key=lambda edge: edge.order)


def names_nothing(query: str, now: datetime) -> bool:
    """Whether it asks about no particular thing or action: "What happened in March?"."""
    question = _read(query, now)
    return not (question.things or question.verbs or question.is_about_money)


def _read(query: str, now: datetime) -> _Question:
    wording, periods = _wording(), find_times(query, now, direction="past")
    for period in reversed(periods):
        query = f"{query[: period.start_char]} {query[period.end_char :]}"
    stems = set(terms(query))
    verbs = stems & wording.alike.keys() - wording.filler
    spent = {"", *verbs, *wording.filler, *wording.spending}
    phrases = (tuple(w for w in words(part) if term(w) not in spent) for part in _ALTERNATIVES.split(query))
    return _Question(
        verbs=frozenset(verbs),
        things=tuple(filter(None, phrases)),
        periods=_joined([period for period in periods if period.relation != "for"]),
        is_about_money=bool(stems & wording.spending),
        is_about_speaker=bool(_FIRST_PERSON.search(query)),
    )


def _joined(periods: list[TimeSpan]) -> tuple[TimeSpan, ...]:
    """A start and an end, as in "after March and before June", make one period."""
    starts = [
        p.start if p.relation == "since" else p.end for p in periods if p.relation in ("since", "after")
    ]
    ends = [p.end if p.relation == "until" else p.start for p in periods if p.relation in ("until", "before")]
    if starts and ends:
        return (periods[0].model_copy(update={"start": starts[0], "end": ends[0], "relation": "on"}),)
    return tuple(periods)


def _start(edge: Edge) -> datetime:
    return edge.valid_from or edge.claims[0].message.at


def _lasts_until(edge: Edge, time: datetime) -> bool:
    """Whether it may have been going on at a time, or came later."""
    start = _start(edge)
    end = edge.valid_to or (window_end(start, edge.precision) if edge.precision else start)
    return time <= start or time < end


def _is_in(edge: Edge, period: TimeSpan) -> bool:
    match period.relation:
        case "since" | "after":
            return _lasts_until(edge, period.start if period.relation == "since" else period.end)
        case "until" | "before":
            return _start(edge) < (period.end if period.relation == "until" else period.start)
    return _start(edge) < period.end and _lasts_until(edge, period.start)


def _stems(edge: Edge) -> list[str]:
    return terms(_wording().phrases.get(edge.predicate, edge.predicate))


def _verbs(edge: Edge) -> set[str]:
    """Its own verb and those like it. A phrase such as "gave birth" is not like "gave" alone."""
    own = _stems(edge)
    return {*own[:1], *(_wording().alike.get(own[0], ()) if len(own) == 1 else ())}


def _answers(edge: Edge, question: _Question, vocabulary: Vocabulary) -> bool:
    if question.is_about_speaker and edge.subject not in (USER, edge.claims[0].message.speaker):
        return False
    if question.is_about_money:
        if edge.fact().amount is None:
            return False
    elif question.verbs and not question.verbs & _verbs(edge).union(terms(edge.object)):
        return False
    if not question.things:
        return True
    kinds = " ".join([*vocabulary.types_of(edge.object), edge.target.kind or ""])
    told = " ".join(r.message.text[r.claim.start : r.claim.end] for r in edge.claims)
    known = _senses(
        f"{edge.subject} {edge.predicate} {edge.object} {edge.claim.about} {kinds} {told}", vocabulary
    )
    # A wedding gift is no wedding, though its price is money spent on one.
    mere = set() if question.is_about_money else _modifiers(edge.object) - set(terms(kinds))
    return any(
        term(thing[-1]) not in mere and all(_senses(word, vocabulary) & known for word in thing)
        for thing in question.things
    )


def _senses(text: str, vocabulary: Vocabulary) -> set[str]:
    return {*terms(text), *(s for word in words(text) for s in terms(vocabulary.synonym(word.lower())))}


def _modifiers(phrase: str) -> set[str]:
    """The common words before its head: "wedding" in "a wedding gift for Noor"."""
    *before, head = words(_END_OF_PHRASE.split(phrase)[0]) or [""]
    return {term(word) for word in before if word.islower() and word.isalpha()} - {term(head)}


def _distinct(edges: Iterable[Edge]) -> list[Edge]:
    """The fold joins mentions in one slot. This joins those told with another verb, or in another scope."""
    groups: defaultdict[tuple[str, str], list[Edge]] = defaultdict(list)
    for edge in sorted(edges, key=_most_exact_first):
        group = groups[edge.subject_id, edge.object_id]
        same = next((n for n, other in enumerate(group) if _is_retelling(edge, other)), None)
        if same is None:
            group.append(edge)
        else:
            group[same] = replace(group[same], claims=group[same].claims + edge.claims)
    return [edge for group in groups.values() for edge in group]


def _most_exact_first(edge: Edge) -> tuple[object, ...]:
    start = _start(edge)
    return edge.precision is None, window_end(start, edge.precision) - start, edge.order


def _is_retelling(edge: Edge, first: Edge) -> bool:
    if (edge.slot, edge.scope) == (first.slot, first.scope) or edge.claim.about != first.claim.about:
        return False
    if edge.predicate != first.predicate and not _verbs(first).intersection(_stems(edge)[:1]):
        return False
    if len({r.claim.amount for r in (*edge.claims, *first.claims)} - {None}) > 1:
        return False
    return _lasts_until(edge, _start(first)) and (not edge.precision or _lasts_until(first, _start(edge)))
