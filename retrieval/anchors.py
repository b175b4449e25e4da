"""Times that a query gives by naming something that happened: "before I moved", "after Porto"."""

from collections.abc import Iterable
from dataclasses import replace
from math import inf

import numpy as np

from .english import has_cue
from .fact_pool import FactPool
from .periods import Period
from .query import Anchor, Query

LEAST_MATCH = 0.6
"""How well a fact must match the clause to give it a time."""


def period_of_anchor(anchor: Anchor, pools: Iterable[FactPool]) -> Period | None:
    """The time on one side of the fact that the clause matches. Of several as good, the latest counts."""
    rivals = [
        (match, edge.valid_from, edge.valid_to if edge.kind == "state" else None)
        for pool in pools
        for match, edge in zip(pool.match.tolist(), pool.edges, strict=True)
        if edge.valid_from and match >= LEAST_MATCH
    ]
    if not rivals:
        return None
    best = max(match for match, _, _ in rivals)
    _, start, end = max((rival for rival in rivals if rival[0] >= best - 0.05), key=lambda rival: rival[1])
    if anchor.relation in ("before", "until"):
        return Period(-inf, start.timestamp())
    return Period((start if end is None or has_cue("happening", anchor.clause) else end).timestamp(), inf)


def anchored(query: Query, rest: Query, period: Period) -> Query:
    """The query with its anchor as a period. The anchor's words still count, but for little."""
    is_asked = np.array([stem in rest.terms for stem in query.terms], np.bool_)
    return replace(
        query,
        periods=(period,),
        is_anchored=True,
        order=query.order or ("latest" if period.start == -inf else "earliest"),
        about_past=True,
        vector=rest.vector,
        rarity=np.where(is_asked, query.rarity, query.rarity / 16),
    )
