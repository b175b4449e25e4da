"""The signals that rank messages and facts, and their weights. A score is their weighted sum.

No signal is scaled by the other results, so that scores compare across layers and kinds of hit.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .english import english
from .fact_pool import FactPool
from .matching import SAME_WORD, UNRELATED
from .message_index import NONE
from .message_pool import MessagePool
from .periods import DAY
from .staleness import has_ended
from .support import Support

Values = NDArray[Any]
NEAR_ENOUGH = 0.4
"""A word this like a term counts in full, so that matching all terms loosely beats matching one exactly."""
NO_NEWS = 0.4
"""What a repeat or a plan counts for, against the first statement of a fact."""
HALF_LIFE = 14 * DAY
"""Of a passing state, such as a cold, since it was last mentioned."""


def _share(pool: MessagePool | FactPool, cover: Values) -> Values:
    """How much of the query some words match: 0 if they are unrelated, about 1 if they have every term."""
    return np.asarray(np.maximum(cover - UNRELATED, 0) @ pool.query.shares / (SAME_WORD - UNRELATED))


def _at(values: Values, places: Values) -> Values:
    """The values at some places in a pool, and 0 for a turn that is not in it."""
    return np.asarray(np.concatenate([values, np.zeros_like(values[:1])])[places])


def _best_of_conversation(pool: MessagePool, values: Values) -> Values:
    best = np.zeros_like(values)
    np.maximum.at(best, pool.conversation, values)
    return np.asarray(best[pool.conversation])


def relevance(pool: MessagePool | FactPool) -> Values:
    """How well each matches by itself, from 0 to about 1."""
    return np.asarray(np.maximum(0, 0.6 * _share(pool, pool.cover) + 0.6 * pool.cosine))


def _in_order(pool: MessagePool | FactPool, times: Values) -> Values:
    """For "first" and "latest": among those that match about as well as the best, 1 at the end asked for."""
    values = np.zeros(len(pool))
    if not pool.query.order:
        return values
    match = relevance(pool) + (pool.timeliness if pool.query.periods else 0)
    rivals = np.flatnonzero(match >= match.max() - 0.15)
    if len(rivals) > 1:
        _, ranks = np.unique(
            times[rivals] * (1 if pool.query.order == "earliest" else -1), return_inverse=True
        )
        values[rivals] = 0.5**ranks
    return values


# Both kinds


def bm25(pool: MessagePool | FactPool) -> Values:
    return pool.bm25


def vector(pool: MessagePool | FactPool) -> Values:
    return pool.cosine


def words(pool: MessagePool | FactPool) -> Values:
    """Each term against the word nearest to it in meaning: "instrument" against "clarinet"."""
    return _share(pool, np.minimum(pool.cover, NEAR_ENOUGH))


def time(pool: MessagePool | FactPool) -> Values:
    return pool.timeliness


# Messages


def sentence(pool: MessagePool) -> Values:
    """The cosine of the best sentence, so that an aside counts as much as a whole message on the subject."""
    return pool.sentence


def types(pool: MessagePool) -> Values:
    """It names a member of a type in the query, where the model sees little likeness: "pet", "axolotl"."""
    return np.asarray(np.maximum(pool.has_type * SAME_WORD - pool.cover, 0) @ pool.query.shares)


def length(pool: MessagePool) -> Values:
    """A long text has a near word for any term by chance."""
    counts = pool.index.word_count.values[pool.rows]
    return np.asarray(-np.log(np.clip(counts / 40, 1, 8)) * (1 - (pool.has_term @ pool.query.shares) ** 2))


def crowding(pool: MessagePool) -> Values:
    """A conversation that dwells on the subject would fill the list, and leave no room for the others."""
    matches = relevance(pool)
    strong = np.exp(8 * (matches - matches.max())) * ~pool.by_assistant
    return np.asarray(-np.log1p(np.bincount(pool.conversation, strong))[pool.conversation])


def neighbours(pool: MessagePool) -> Values:
    """The terms that the turn matches together with the two before it and the one after."""
    own = pool.cover * (pool.query.about_assistant | ~pool.by_assistant[:, None])
    before = _at(own, pool.before)
    return _share(
        pool, np.maximum.reduce([pool.cover, before, _at(before, pool.before), _at(own, pool.after)])
    )


def conversation(pool: MessagePool) -> Values:
    """How well the conversation as a whole matches."""
    own = pool.cover * (pool.query.about_assistant | ~pool.by_assistant[:, None])
    return np.asarray(
        _share(pool, _best_of_conversation(pool, own)) / 2 + _best_of_conversation(pool, pool.cosine)
    )


def reply(pool: MessagePool) -> Values:
    """It answers a matching question: "Since June" follows "How long have you had the cat?"."""
    asked = relevance(pool) * pool.index.asks.values[pool.rows] * ~pool.by_assistant
    return _at(asked, pool.before)


def opening(pool: MessagePool) -> Values:
    """People open a conversation with their news."""
    return np.asarray(pool.index.before.values[pool.rows] == NONE)


def speaker(pool: MessagePool) -> Values:
    """The query names who said it."""
    numbers = [pool.index.speakers.get(name, -2) for name in pool.query.speakers]
    return np.asarray((pool.index.speaker.values[pool.rows, None] == numbers).any(axis=1))


def role(pool: MessagePool) -> Values:
    """An assistant's turn counts for less, unless the query asks what the assistant said."""
    return np.asarray(pool.by_assistant * (0.9 if pool.query.about_assistant else -1))


def answer(pool: MessagePool) -> Values:
    """It has a time for "when", or a number for "how many"."""
    is_dated, has_number = pool.index.has_time.values[pool.rows], pool.index.has_number.values[pool.rows]
    return np.asarray((is_dated & pool.query.wants_date) | (has_number & pool.query.wants_amount))


def message_order(pool: MessagePool) -> Values:
    return _in_order(pool, pool.index.said.values[pool.rows])


# Messages, by way of the graph


def statement(support: Support) -> Values:
    """The score of its best fact. Saying a thing again, or only intending it, counts for less."""
    is_news = (support.is_first | support.is_end) & support.is_real
    return support.best(support.score * np.where(is_news, 1, NO_NEWS))


def tally(support: Support) -> Values:
    """A count is of what someone has or did, and not of the talk about it."""
    return support.best(support.score * support.is_real * support.query.counting)


def happening(support: Support) -> Values:
    """It tells of an event in the period that the query names."""
    return support.best(support.of_facts(support.facts.timeliness) * support.is_event)


def link(support: Support) -> Values:
    """It states a link of a chain."""
    return support.best(support.of_facts(support.facts.chain))


def mentions(support: Support) -> Values:
    """It names an entity of one of the best facts, though it may state no fact itself."""
    return support.messages.mentions


# Facts


def chain(pool: FactPool) -> Values:
    return pool.chain


def pagerank(pool: FactPool) -> Values:
    return pool.pagerank


def subject(pool: FactPool) -> Values:
    """It is about the speaker whom the query names, or else the user."""
    return np.array(
        [edge.subject_id in pool.subjects or edge.object_id in pool.subjects for edge in pool.edges]
    )


def taste(pool: FactPool) -> Values:
    """A liking, an allergy or a diet, when the query asks for advice."""
    if not pool.query.advice:
        return np.zeros(len(pool))
    tastes = english().tastes
    is_taste = [edge.predicate.removeprefix("not_") in tastes for edge in pool.edges]
    return np.where(is_taste, 0.5 + relevance(pool), 0)


def fact_order(pool: FactPool) -> Values:
    return _in_order(pool, pool.index.holds.values[pool.rows, 0])


def ended(pool: FactPool) -> Values:
    """It no longer holds, and the query is about the present."""
    is_over = [has_ended(edge, pool.query.moment) for edge in pool.edges]
    return np.where(is_over, 0.0 if pool.query.about_past else -1.0, 0)


def faded(pool: FactPool) -> Values:
    """A passing state that has not been mentioned for a while. Nothing says that it is over."""
    values = np.zeros(len(pool))
    today = (pool.query.as_of or pool.query.now).timestamp()
    for place, edge in enumerate(pool.edges):
        if edge.claim.passing and not pool.query.about_past:
            said = (record.message.at.timestamp() for record in edge.claims)
            values[place] = (
                0.5 ** ((today - max((at for at in said if at <= today), default=today)) / HALF_LIFE) - 1
            )
    return values


# Chosen on LongMemEval and LoCoMo together, guided by a fit. Those of facts, and of chains and
# order, which the benchmarks hardly test, come from the cases in tests/retrieval. See docs/retrieval.md.
MESSAGE_SIGNALS: dict[str, tuple[Callable[[MessagePool], Values], float]] = {
    "bm25": (bm25, 0.04),
    "vector": (sentence, 0.15),
    "words": (words, 0.2),
    "types": (types, 0.7),
    "neighbours": (neighbours, 0.15),
    "conversation": (conversation, 0.3),
    "crowding": (crowding, 0.07),
    "reply": (reply, 0.1),
    "opening": (opening, 0.07),
    "length": (length, 0.2),
    "speaker": (speaker, 0.12),
    "role": (role, 0.25),
    "answer": (answer, 0.1),
    "time": (time, 0.18),
    "order": (message_order, 0.06),
}
FACT_SIGNALS: dict[str, tuple[Callable[[FactPool], Values], float]] = {
    "bm25": (bm25, 0.1),
    "vector": (vector, 0.4),
    "words": (words, 0.6),
    "chain": (chain, 0.6),
    "pagerank": (pagerank, 0.3),
    "subject": (subject, 0.1),
    "taste": (taste, 0.4),
    "time": (time, 0.3),
    "order": (fact_order, 0.15),
    "ended": (ended, 0.15),
    "faded": (faded, 0.3),
}
GRAPH_SIGNALS: dict[str, tuple[Callable[[Support], Values], float]] = {
    "statement": (statement, 0.08),
    "tally": (tally, 0.1),
    "happening": (happening, 0.04),
    "chain": (link, 0.25),
    "mentions": (mentions, 0.03),
}

SIGNALS = frozenset({*MESSAGE_SIGNALS, *FACT_SIGNALS, *GRAPH_SIGNALS, "graph", "current", "framing"})
BASELINES = {
    "bm25": SIGNALS - {"bm25"},
    "vector": SIGNALS - {"vector"},
    "hybrid": SIGNALS - {"bm25", "vector"},
    "no-graph": frozenset({"graph"}),
}
