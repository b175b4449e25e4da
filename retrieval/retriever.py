"""The door to retrieval: keeps each layer's indexes, and runs a query over the layers of a view."""

from collections.abc import Callable, Collection, Sequence
from copy import copy
from dataclasses import replace
from datetime import datetime
from weakref import WeakKeyDictionary

from ..kg.errors import InputError
from ..kg.layer import Layer
from ..kg.model import Claim, Turn
from ..kg.results import Context, Events, Hit
from ..kg.view import View
from . import ranking, support
from .anchors import anchored, period_of_anchor
from .bm25 import idf
from .documents.search import DocumentSearch
from .embedder import Embedder
from .encoding import encode
from .fact_index import FactIndex
from .fact_pool import FactPool
from .found import Found, FoundFact, FoundMessage
from .message_index import MessageIndex
from .message_pool import Leads, MessagePool
from .query import Query, analyse
from .ranking import Scores
from .signals import SIGNALS

KINDS = ("fact", "message", "document")
CONTEXT_DEPTH = 40

Indexed = dict[Layer, tuple[MessageIndex, FactIndex]]


class Retriever:
    """The caller holds the locks of the spaces in a view."""

    def __init__(self, embedder: Embedder) -> None:
        self.embedder, self.without = embedder, frozenset[str]()
        self._documents = DocumentSearch(embedder)
        self._indexes: WeakKeyDictionary[Layer, tuple[MessageIndex, FactIndex]] = WeakKeyDictionary()

    def lacking(self, signals: frozenset[str]) -> "Retriever":
        """On the same indexes, with some signals switched off."""
        if unknown := sorted(signals - SIGNALS):
            raise InputError(f"There is no signal {unknown[0]!r}. Choose from {', '.join(sorted(SIGNALS))}.")
        other = copy(self)
        other.without = signals
        return other

    def encode(self, turns: Sequence[Turn], claims: Sequence[Sequence[Claim]]) -> list[bytes]:
        return encode(turns, claims, self.embedder)

    def search(
        self,
        view: View,
        query: str,
        *,
        k: int,
        now: datetime,
        as_of: datetime | None = None,
        kinds: Collection[str] | None = None,
    ) -> list[Hit]:
        found = self.find(view, query, k=k, now=now, as_of=as_of, kinds=kinds)
        hits = [*(fact.hit for fact in found.facts), *(m.hit for m in found.messages), *found.documents]
        return sorted(hits, key=lambda hit: -hit.score)[:k]

    def context(
        self,
        view: View,
        query: str,
        *,
        budget: int,
        now: datetime,
        as_of: datetime | None = None,
        count_tokens: Callable[[str], int] | None = None,
    ) -> Context:
        from .context import build_context

        found = self.find(view, query, k=CONTEXT_DEPTH, now=now, as_of=as_of, is_a_turn=True)
        return build_context(view, found, budget=budget, count_tokens=count_tokens)

    def events(
        self, view: View, query: str | None, *, since: datetime | None, until: datetime | None, now: datetime
    ) -> Events:
        from .events import list_events

        return list_events(view, query, since=since, until=until, now=now)

    def find(
        self,
        view: View,
        text: str,
        *,
        k: int,
        now: datetime,
        as_of: datetime | None = None,
        kinds: Collection[str] | None = None,
        is_a_turn: bool = False,
    ) -> Found:
        """The best `k` of each kind."""
        kinds = () if not text.strip() else KINDS if kinds is None else kinds
        remembers = "fact" in kinds or "message" in kinds
        indexed = {layer: self._index(layer) for layer in view.layers if remembers and layer.messages}
        query = self._anchored(
            replace(self._analyse(text, indexed, now, as_of), is_a_turn=is_a_turn), indexed
        )
        facts: list[FoundFact] = []
        messages: list[FoundMessage] = []
        for layer, indexes in indexed.items():
            fact_scores, message_scores = self._score(layer, *indexes, query, k, kinds)
            if fact_scores and "fact" in kinds:
                facts += ranking.best_facts(fact_scores, view, k)
            if message_scores:
                messages += ranking.best_messages(message_scores, layer, k)
        # Documents call people by their names, and have no times but their words.
        vector = None if query.speakers or query.periods else query.vector
        return Found(
            query,
            sorted(messages, key=lambda found: -found.hit.score)[:k],
            sorted(facts, key=lambda found: -found.hit.score)[:k],
            self._documents.search(view.layers, text, vector, k) if "document" in kinds else [],
        )

    def _score(
        self,
        layer: Layer,
        messages: MessageIndex,
        facts: FactIndex,
        query: Query,
        k: int,
        kinds: Collection[str],
    ) -> tuple[Scores[FactPool] | None, Scores[MessagePool] | None]:
        without = self.without
        fact_scores = None
        if len(facts) and ("fact" in kinds or "graph" not in without):
            pool = FactPool(layer, facts, query, k if "fact" in kinds else 0, messages.speakers, without)
            fact_scores = ranking.score_facts(pool, without)
        if not len(messages) or "message" not in kinds:
            return fact_scores, None
        stated, named = [], {}
        if fact_scores and "graph" not in without:
            stated = support.evidence(fact_scores.pool, fact_scores.total)
            if "mentions" not in without:
                named = support.entity_terms(fact_scores.pool, fact_scores.total, fact_scores.relevance)
        leads = Leads([message_id for message_id, _ in stated], named)
        candidates = MessagePool(messages, query, k, leads, without)
        return fact_scores, ranking.score_messages(candidates, fact_scores, stated, without)

    def _analyse(self, text: str, indexed: Indexed, now: datetime, as_of: datetime | None) -> Query:
        indexes = [messages for messages, _ in indexed.values()]
        size = sum(map(len, indexes))
        return analyse(
            text,
            now=now,
            as_of=as_of,
            embedder=self.embedder,
            speakers={name for index in indexes for name in index.speakers},
            # The rows added stand for a background of English, so that a short history has common words too.
            rarity=lambda stem: idf(sum(index.words.frequency(stem) for index in indexes), size + 20),
            without=self.without if indexed else self.without | {"vector"},
        )

    def _anchored(self, query: Query, indexed: Indexed) -> Query:
        """Give "before I moved" the time of the move, if the graph has it."""
        if query.anchor is None or {"time", "graph"} & self.without:
            return query
        clause = self._analyse(query.anchor.clause, indexed, query.now, query.as_of)
        pools = [
            FactPool(layer, facts, clause, 0, messages.speakers, self.without | {"graph"})
            for layer, (messages, facts) in indexed.items()
            if len(facts)
        ]
        period = period_of_anchor(query.anchor, pools)
        if period is None:
            return query
        rest = self._analyse(query.anchor.rest, indexed, query.now, query.as_of)
        return anchored(query, rest, period)

    def _index(self, layer: Layer) -> tuple[MessageIndex, FactIndex]:
        # Taken out while they change, so that an interrupt cannot leave half a row in them.
        messages, facts = (
            self._indexes.pop(layer) if layer in self._indexes else (MessageIndex(), FactIndex())
        )
        if messages.is_outdated(layer):
            messages, facts = MessageIndex(), FactIndex()
        elif facts.is_outdated():
            facts = FactIndex()
        messages.catch_up(layer)
        facts.catch_up(layer)
        self._indexes[layer] = messages, facts
        return messages, facts
