"""What the graph says of messages: where the best facts point, and which facts stand behind each message."""

from math import exp

import numpy as np
from numpy.typing import NDArray

from .bm25 import terms
from .fact_pool import FactPool
from .found import RELEVANT
from .matching import best_rows
from .message_index import NONE
from .message_pool import MessagePool

Values = NDArray[np.float64]

LEADING_FACTS = 30
"""How many facts bring the messages that state them into the pool."""
NAMING_FACTS = 10
PROPER_NAME = 3
"""A name means the same thing wherever it stands, and a common noun seldom does."""
MOST_EVIDENCE = 6
UNSCORED = 0.25
"""What a fact outside the fact pool counts for. A message that states any fact is likelier to be wanted."""


def evidence(facts: FactPool, scores: Values) -> list[tuple[str, int]]:
    """The id of each message behind the best facts, with the place of its fact. The best come first."""
    stated = []
    for place in best_rows(scores, LEADING_FACTS).tolist():
        edge = facts.edges[place]
        records = [edge.claims[0], *edge.claims[1:][1 - MOST_EVIDENCE :], *filter(None, [edge.closer])]
        stated += [(record.message.id, place) for record in records]
    return stated


def entity_terms(facts: FactPool, scores: Values, relevance: Values) -> dict[str, float]:
    """The words that the best facts add to a query, each weighted by its fact."""
    weights: dict[str, float] = {}
    best = best_rows(scores * (relevance >= RELEVANT), NAMING_FACTS).tolist()
    for place in best:
        name = facts.edges[place].object
        weight = exp(6 * (scores[place] - scores[best[0]])) * (PROPER_NAME if name.istitle() else 1)
        for stem in terms(name):
            weights.setdefault(stem, weight)
    return {stem: weight for stem, weight in weights.items() if stem not in facts.query.terms}


class Support:
    """The links between a pool's messages and facts. Each array has an entry for each link."""

    def __init__(
        self, messages: MessagePool, facts: FactPool, scores: Values, stated: list[tuple[str, int]]
    ) -> None:
        self.messages, self.facts, self.query = messages, facts, messages.query
        ids = [messages.index.messages[row].id for row in messages.rows.tolist()]
        places = {message_id: place for place, message_id in enumerate(ids)}
        self.leading = [(places[i], fact) for i, fact in stated if i in places]
        """The places of a message and of one of the best facts, which it states or ends."""
        index, stated_by = facts.index, facts.index.stated_by
        links = [(place, facts.rows.item(fact)) for place, fact in self.leading]
        links += [(place, row) for place, i in enumerate(ids) if i in stated_by for row in stated_by[i]]
        self._message, rows = np.array(links, np.int64).reshape(-1, 2).T
        fact_places = np.full(len(index), NONE)
        fact_places[facts.rows] = np.arange(len(facts))
        self._fact = fact_places[rows]
        self.score = self.of_facts(np.maximum(scores, 0), UNSCORED) * facts.visible[rows]
        edges = [(ids[place], index.entries[row].edge) for place, row in links]
        self.is_first = np.array([edge.claims[0].message.id == i for i, edge in edges], np.bool_)
        self.is_end = np.array(
            [e.closer is not None and e.closer.message.id == i for i, e in edges], np.bool_
        )
        self.is_real, self.is_event = ~index.is_plan.values[rows], index.is_event.values[rows]

    def __len__(self) -> int:
        return len(self.messages)

    def of_facts(self, values: NDArray[np.floating], otherwise: float = 0) -> Values:
        """For each link, its fact's value, given a value for each fact in the pool."""
        return np.asarray(np.append(values, otherwise)[self._fact], np.float64)

    def best(self, values: Values) -> Values:
        """For each message, the largest value of its links."""
        largest = np.zeros(len(self))
        np.maximum.at(largest, self._message, values)
        return largest
