"""Scores the facts and messages of one layer, and turns the best into hits."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Generic, TypeVar

import numpy as np

from ..kg.layer import Layer
from ..kg.results import Hit
from ..kg.view import View
from .fact_pool import FactPool
from .found import FoundFact, FoundMessage
from .matching import best_rows
from .message_index import NONE
from .message_pool import MessagePool
from .signals import FACT_SIGNALS, GRAPH_SIGNALS, MESSAGE_SIGNALS, Values, link, relevance
from .staleness import has_ended, is_overruled, is_stale, successor
from .support import Support

Pool = TypeVar("Pool", FactPool, MessagePool)

AHEAD = 0.01


class Scores(Generic[Pool]):
    """Each signal's weighted value for each member of a pool."""

    def __init__(
        self,
        pool: Pool,
        signals: Mapping[str, tuple[Callable[[Pool], Values], float]],
        without: frozenset[str],
    ) -> None:
        self.pool: Pool = pool
        self.why: dict[str, Values] = {}
        self.total: Values = np.zeros(len(pool))
        self.relevance = relevance(pool)
        for name, (signal, weight) in signals.items():
            if name not in without and len(pool):
                self.add(name, weight * signal(pool))

    def add(self, name: str, values: Values) -> None:
        self.why[name] = values
        self.total += values

    def lift(self, place: int, score: float, relevance: float) -> None:
        """Put what is current just ahead of the outdated thing that found it."""
        gain = max(0, score + AHEAD - self.total[place])
        self.why.setdefault("current", np.zeros(len(self.pool)))[place] += gain
        self.total[place] += gain
        self.relevance[place] = max(self.relevance[place], relevance)

    def shares(self, place: int) -> dict[str, float]:
        return {name: value for name, values in self.why.items() if (value := values.item(place))}


def score_facts(pool: FactPool, without: frozenset[str]) -> Scores[FactPool]:
    facts = Scores(pool, FACT_SIGNALS, without)
    facts.relevance += 0.6 * np.maximum(pool.chain, pool.pagerank)  # as relevant as what led to it
    if "current" not in without and not pool.query.about_past:
        # Whatever finds the old value must find the new one first, though they may share no word.
        for old, edge in enumerate(pool.edges):
            new = successor(edge, pool.layer, pool.query.moment) if edge.superseded_by else None
            if new and new.id in pool.places:
                score = facts.total[old] - (facts.why["ended"][old] if "ended" in facts.why else 0)
                facts.lift(pool.places[new.id], score, facts.relevance[old])
    return facts


def score_messages(
    pool: MessagePool, facts: Scores[FactPool] | None, stated: list[tuple[str, int]], without: frozenset[str]
) -> Scores[MessagePool]:
    if facts is None or not stated or not len(pool):
        return Scores(pool, MESSAGE_SIGNALS, without)
    query, support = pool.query, Support(pool, facts.pool, facts.total, stated)
    if query.periods:
        # "I live in Tartu", said in 2019, is about 2020 too if the graph has it holding then.
        is_a_phase = [query.is_anchored or edge.slot.value is None for edge in facts.pool.edges]
        holding = support.of_facts(facts.pool.timeliness * is_a_phase) * ~support.is_end
        pool.timeliness = np.maximum(pool.timeliness, support.best(holding))
    messages = Scores(pool, MESSAGE_SIGNALS, without)
    for name, (signal, weight) in GRAPH_SIGNALS.items():
        if name not in without:
            messages.add(name, weight * signal(support))
    if "chain" not in without:
        messages.relevance += 0.6 * link(support)
    if "current" not in without and not query.about_past:
        _put_current_first(messages, facts, support.leading)
    return messages


def _put_current_first(
    messages: Scores[MessagePool], facts: Scores[FactPool], links: list[tuple[int, int]]
) -> None:
    """Where a message was found for an outdated fact, what replaced or ended the fact goes ahead of it."""
    pool, layer, moment = messages.pool, facts.pool.layer, messages.pool.query.moment
    scores = messages.total.copy()
    for old, fact in links:
        edge, message = facts.pool.edges[fact], pool.index.messages[pool.rows[old]]
        if is_overruled(message.id, layer):
            facts.lift(fact, scores[old], messages.relevance[old])
        is_found_for_it = facts.relevance[fact] >= 0.7 * messages.relevance[old]
        if (
            not (edge.closer and has_ended(edge, moment) and is_found_for_it)
            or edge.closer.message is message
        ):
            continue
        new = successor(edge, layer, moment)
        if new and new.id in facts.pool.places:
            facts.lift(facts.pool.places[new.id], scores[old] + AHEAD, messages.relevance[old])
        said = (new.claims[0] if new else edge.closer).message
        [place] = pool.places(np.array([pool.index.rows.get(said.id, NONE)]))
        if place not in (NONE, old):
            messages.lift(place, scores[old], messages.relevance[old])


def best_facts(facts: Scores[FactPool], view: View, k: int) -> Iterator[FoundFact]:
    pool, moment = facts.pool, facts.pool.query.moment
    places = best_rows(facts.total, len(pool)).tolist()
    for place in islice((p for p in places if not view.is_overridden(pool.edges[p], moment)), k):
        edge = pool.edges[place]
        first = edge.claims[0].message
        hit = Hit(
            kind="fact",
            id=edge.id,
            text=f"{edge.subject} {edge.predicate} {edge.object}".strip(),
            score=facts.total[place],
            at=edge.valid_from or first.at,
            session_id=first.session_id,
            speaker=None if first.role == "statement" else first.speaker,
            stale=has_ended(edge, moment),
            why=facts.shares(place),
        )
        yield FoundFact(hit, edge, pool.layer, float(facts.relevance[place]))


def best_messages(messages: Scores[MessagePool], layer: Layer, k: int) -> Iterator[FoundMessage]:
    pool = messages.pool
    for place in np.argsort(-messages.total, kind="stable")[:k].tolist():
        message = pool.index.messages[pool.rows[place]]
        if shares := messages.shares(place):
            hit = Hit(
                kind="message",
                id=message.id,
                text=message.text,
                score=messages.total[place],
                at=message.at,
                session_id=message.session_id,
                speaker=message.speaker,
                stale=is_stale(message, layer, pool.query.moment),
                why=shares,
            )
            yield FoundMessage(hit, message, layer, float(messages.relevance[place]), pool.query)
