"""Scores the facts and messages of one layer, and turns the best into hits."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from math import exp
from typing import Generic, TypeVar

import numpy as np

from ..kg.layer import Layer
from ..kg.results import Hit
from ..kg.view import View
from .bm25 import terms
from .fact_pool import FactPool
from .found import RELEVANT, FoundFact, FoundMessage
from .matching import best_rows
from .message_index import NONE
from .message_pool import MessagePool
from .signals import CHAIN_WEIGHT, FACT_SIGNALS, GRAPH_WEIGHT, MESSAGE_SIGNALS, Values, relevance
from .staleness import has_ended, is_overruled, is_stale, successor

Pool = TypeVar("Pool", FactPool, MessagePool)

LEADING_FACTS = 30
"""How many facts pass their score on to the messages that state them."""
NAMING_FACTS = 10
MOST_EVIDENCE = 6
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


def evidence(facts: Scores[FactPool]) -> list[tuple[str, int]]:
    """The id of each message behind the best facts, with the place of its fact. The best come first."""
    stated = []
    for place in best_rows(facts.total, LEADING_FACTS).tolist():
        edge = facts.pool.edges[place]
        records = [edge.claims[0], *edge.claims[1:][1 - MOST_EVIDENCE :], *filter(None, [edge.closer])]
        stated += [(record.message.id, place) for record in records]
    return stated


def entity_terms(facts: Scores[FactPool]) -> dict[str, float]:
    """The words that the best facts add to a query, weighted from 1 for the very best downwards."""
    weights: dict[str, float] = {}
    best = best_rows(facts.total * (facts.relevance >= RELEVANT), NAMING_FACTS).tolist()
    for place in best:
        for stem in terms(facts.pool.edges[place].object):
            weights.setdefault(stem, exp(6 * (facts.total[place] - facts.total[best[0]])))
    return {stem: weight for stem, weight in weights.items() if stem not in facts.pool.query.terms}


def score_messages(
    pool: MessagePool, facts: Scores[FactPool] | None, stated: list[tuple[str, int]], without: frozenset[str]
) -> Scores[MessagePool]:
    places = pool.places(np.array([pool.index.rows.get(i, NONE) for i, _ in stated], np.int64))
    stating, fact_places = places[places != NONE], np.array([f for _, f in stated], np.int64)[places != NONE]
    if facts is None or not len(stating):
        return Scores(pool, MESSAGE_SIGNALS, without)
    query = pool.query
    if query.periods:
        # "I live in Tartu", said in 2019, is about 2020 too if the graph has it holding then.
        is_a_phase = [query.is_anchored or edge.slot.value is None for edge in facts.pool.edges]
        closers = [edge.closer.message.id if edge.closer else "" for edge in facts.pool.edges]
        is_for = [closers[f] != i for (i, f), place in zip(stated, places, strict=True) if place != NONE]
        np.maximum.at(pool.timeliness, stating, (facts.pool.timeliness * is_a_phase)[fact_places] * is_for)
    messages = Scores(pool, MESSAGE_SIGNALS, without)
    floor = facts.total[fact_places].min() if len(facts.pool) > LEADING_FACTS else 0
    gains = np.zeros(len(pool))
    np.maximum.at(gains, stating, GRAPH_WEIGHT * (facts.total[fact_places] - floor))
    messages.add("graph", gains)
    if "chain" not in without:
        gains = np.zeros(len(pool))
        np.maximum.at(gains, stating, facts.pool.chain[fact_places])
        messages.add("chain", CHAIN_WEIGHT * gains)
        messages.relevance += 0.6 * gains
    if "current" not in without and not query.about_past:
        _put_current_first(messages, facts, list(zip(stating.tolist(), fact_places.tolist(), strict=True)))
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
