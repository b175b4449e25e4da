"""Scores the facts and messages of one layer, and turns the best into hits."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import TypeVar

import numpy as np

from ..kg.edge import Edge
from ..kg.layer import Layer
from ..kg.model import Message
from ..kg.results import Hit
from ..kg.view import View
from .fact_pool import FactPool, has_ended
from .found import FoundFact, FoundMessage
from .matching import best_rows
from .message_index import NONE
from .message_pool import MessagePool
from .signals import FACT_SIGNALS, GRAPH_WEIGHT, MESSAGE_SIGNALS, Values, relevance

Pool = TypeVar("Pool", FactPool, MessagePool)
Why = dict[str, Values]
"""Each signal's weighted value for each member of a pool."""

LEADING_FACTS = 30
"""How many facts pass their score on to the messages that state them."""
MOST_EVIDENCE = 6
AHEAD = 0.01


def score_facts(pool: FactPool, without: frozenset[str]) -> Why:
    why = _weigh(pool, FACT_SIGNALS, without)
    if "current" not in without and not pool.query.about_past:
        # Whatever finds the old value must find the new one first, though they may share no word.
        scores, lift = total(why, len(pool)), np.zeros(len(pool))
        before = scores - why.get("ended", 0)
        for old, edge in enumerate(pool.edges):
            if (successor := pool.successor(edge)) and (new := pool.places.get(successor.id)) is not None:
                lift[new] = max(lift[new], before[old] - scores[new])
        why["current"] = lift
    return why


def evidence(pool: FactPool, why: Why) -> Iterator[tuple[str, int, float]]:
    """The messages behind the best facts: each one's id, with its fact's place and score."""
    scores = total(why, len(pool))
    for place in best_rows(scores, LEADING_FACTS).tolist():
        records = pool.edges[place].claims
        for record in (records[0], *records[1:][1 - MOST_EVIDENCE :]):
            yield record.message.id, place, float(scores[place])


def score_messages(pool: MessagePool, facts: FactPool | None, fact_why: Why, without: frozenset[str]) -> Why:
    if facts is None or "graph" in without or not (stated := list(evidence(facts, fact_why))):
        return _weigh(pool, MESSAGE_SIGNALS, without)
    ids, fact_places, scores = zip(*stated, strict=True)
    places = pool.places(np.array([pool.index.rows.get(i, NONE) for i in ids]))
    found = places != NONE
    if pool.query.periods:
        # "I live in Tartu", said in 2019, is about 2020 too if the graph has it holding then.
        timely = facts.timeliness * [
            pool.query.is_anchored or edge.slot.value is None for edge in facts.edges
        ]
        np.maximum.at(pool.timeliness, places[found], timely[np.array(fact_places)[found]])
    why = _weigh(pool, MESSAGE_SIGNALS, without)
    floor = min(scores) if len(facts) > LEADING_FACTS else 0
    why["graph"] = np.zeros(len(pool))
    np.maximum.at(why["graph"], places[found], GRAPH_WEIGHT * (np.array(scores)[found] - floor))
    if "current" not in without and not pool.query.about_past:
        links = [(p, facts.edges[f]) for p, f in zip(places.tolist(), fact_places, strict=True) if p != NONE]
        why["current"] = _current_first(total(why, len(pool)), links, facts)
    return why


def _current_first(scores: Values, links: list[tuple[int, Edge]], facts: FactPool) -> Values:
    """What lifts the message that gives a new value just above those that were found for the old one."""
    lift = np.zeros(len(scores))
    found_for: dict[int, Edge] = {}
    stating: dict[str, list[int]] = {}
    for place, edge in links:
        found_for.setdefault(place, edge)
        stating.setdefault(edge.id, []).append(place)
    for old, edge in found_for.items():
        if (successor := facts.successor(edge)) and successor.id in stating:
            new = max(stating[successor.id], key=lambda place: scores[place])
            if new != old:
                lift[new] = max(lift[new], scores[old] + AHEAD - scores[new])
    return lift


def best_facts(pool: FactPool, why: Why, view: View, k: int) -> Iterator[FoundFact]:
    scores, moment = total(why, len(pool)), pool.query.moment
    # A fact that stands in for an old one, or in a chain, is as relevant as what led to it.
    relevances = relevance(pool) + 0.6 * pool.chain + why.get("current", 0)
    places = best_rows(scores, len(pool)).tolist()
    shown = (p for p in places if not view.is_overridden(pool.edges[p], moment))
    for _, place in zip(range(k), shown, strict=False):
        edge = pool.edges[place]
        first = edge.claims[0].message
        hit = Hit(
            kind="fact",
            id=edge.id,
            text=f"{edge.subject} {edge.predicate} {edge.object}".strip(),
            score=scores[place],
            at=edge.valid_from or first.at,
            session_id=first.session_id,
            speaker=first.speaker,
            stale=has_ended(edge, moment),
            why=_shares(why, place),
        )
        yield FoundFact(hit, edge, pool.layer, float(relevances[place]))


def best_messages(pool: MessagePool, why: Why, layer: Layer, k: int) -> Iterator[FoundMessage]:
    scores = total(why, len(pool))
    relevances = relevance(pool)
    for place in np.argsort(-scores, kind="stable")[:k].tolist():
        message = pool.index.messages[pool.rows[place]]
        if shares := _shares(why, place):
            hit = Hit(
                kind="message",
                id=message.id,
                text=message.text,
                score=scores[place],
                at=message.at,
                session_id=message.session_id,
                speaker=message.speaker,
                stale=_is_superseded(message, layer, pool.query.moment),
                why=shares,
            )
            yield FoundMessage(hit, message, layer, float(relevances[place]), pool.query)


def _is_superseded(message: Message, layer: Layer, moment: datetime) -> bool:
    """Whether it gives as true something that a later message ended. "I used to ski" stays true."""
    return any(
        has_ended(edge, moment)
        and edge.closer is not None
        and edge.closer.message.id != message.id
        and any(record.message.id == message.id and not record.is_over for record in edge.claims)
        for edge in layer.ledger.edges_of(message.id)
    )


def _weigh(
    pool: Pool, signals: Mapping[str, tuple[Callable[[Pool], Values], float]], without: frozenset[str]
) -> Why:
    if not len(pool):
        return {}
    return {name: weight * signal(pool) for name, (signal, weight) in signals.items() if name not in without}


def total(why: Why, size: int) -> Values:
    return np.asarray(sum(why.values(), np.zeros(size)))


def _shares(why: Why, place: int) -> dict[str, float]:
    return {name: value for name, values in why.items() if (value := values.item(place))}
