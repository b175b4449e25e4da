"""From the facts that a query matches, through Kùzu, to the facts that they lead to.

"Where does my sister's husband work?" matches three facts by one word each. No one of them answers it,
but they form a chain, and the chain matches every word.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from ..kg.edge import Edge
from ..kg.layer import Layer
from .embedder import Vectors

FAN_OUT = 24
"""How many facts are read at one entity."""
MOST_EXPANSIONS = 4
"""How many entities are expanded at each hop."""
ANSWER_GAIN = 1.75
"""A chain that starts at the speaker has its answer at the far end."""
DAMPING = 0.6


def walk(
    layer: Layer, seeds: Sequence[Edge], hubs: Collection[str], degrees: Mapping[str, int]
) -> list[Edge]:
    """The facts within two hops of the entities of some facts, which come best first.

    A speaker touches every fact, so the walk never goes through one of those `hubs`.
    """
    found: dict[str, Edge] = {}
    visited = set(hubs)
    frontier = seeds
    for _ in range(2):
        ends = dict.fromkeys(end for edge in frontier for end in (edge.object_id, edge.subject_id))
        entities = [end for end in ends if end not in visited and degrees.get(end, 0) > 1][:MOST_EXPANSIONS]
        visited.update(entities)
        frontier = [edge for entity in entities for edge in layer.graph.around(entity, FAN_OUT)]
        found.update((edge.id, edge) for edge in frontier)
    return list(found.values())


def chain_gains(
    edges: Sequence[Edge], matched: Sequence[int], shares: Vectors, hubs: Collection[str]
) -> Vectors:
    """For each fact, the share of the query that its best chain matches and it does not match by itself.

    `matched` has a bit for each term that a fact matches. A chain is two or three facts, end to end.
    """
    gains = np.zeros(len(edges), np.float32)
    for chain in _chains(edges, matched, hubs):
        together = matched[chain[0]] | matched[chain[1]] | matched[chain[-1]]
        first, last = ({edges[end].subject_id, edges[end].object_id} for end in (chain[0], chain[-1]))
        answer = chain[-1] if not first.isdisjoint(hubs) and last.isdisjoint(hubs) else None
        for place in chain:
            added = together & ~matched[place]
            gain = sum(share for bit, share in enumerate(shares.tolist()) if added >> bit & 1)
            gains[place] = max(gains[place], gain * (ANSWER_GAIN if place == answer else 1))
    return gains


def _chains(
    edges: Sequence[Edge], matched: Sequence[int], hubs: Collection[str]
) -> Iterator[tuple[int, ...]]:
    """The chains in which the first and the last fact each match a term that the others do not."""
    touching: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for place, edge in enumerate(edges):
        for near, far in ((edge.subject_id, edge.object_id), (edge.object_id, edge.subject_id)):
            if near not in hubs and len(touching[near]) < FAN_OUT:
                touching[near].append((place, far))
    for links in touching.values():
        for first, start in links:
            for second, middle in links if matched[first] else ():
                if not matched[first] & ~matched[second] or middle == start:
                    continue
                if matched[second] & ~matched[first]:
                    yield first, second
                for third, _ in touching.get(middle, ()):
                    is_needed = matched[first] & ~(matched[second] | matched[third])
                    if is_needed and matched[third] & ~(matched[first] | matched[second]):
                        yield first, second, third


def pagerank(edges: Sequence[Edge], strengths: Vectors, hubs: Collection[str]) -> Vectors:
    """How much of a walk that restarts at the matching facts reaches each fact by way of an entity.

    The best is 1. A fact that shares no entity with another gets 0.
    """
    ends = [
        (place, end)
        for place, e in enumerate(edges)
        for end in {e.subject_id, e.object_id}
        if end not in hubs
    ]
    sharing: defaultdict[str, list[int]] = defaultdict(list)
    for place, end in ends:
        sharing[end].append(place)
    links = [(place, end) for place, end in ends if len(sharing[end]) > 1]
    restarts = {place: float(strengths[place]) for place, _ in links if strengths[place] > 0}
    ranks = np.zeros(len(edges), np.float32)
    if not restarts:
        return ranks
    import networkx

    graph = networkx.Graph(links)
    # networkx.pagerank would bring in SciPy, and a subgraph this small is quicker as a dense matrix.
    moves = np.asarray(networkx.google_matrix(graph, DAMPING, restarts))
    rank = np.full(len(moves), 1 / len(moves))
    for _ in range(20):
        rank = rank @ moves
    total = sum(restarts.values())
    for node, value in zip(graph, rank, strict=True):
        if isinstance(node, int):
            ranks[node] = max(0, value * total - (1 - DAMPING) * restarts.get(node, 0))
    return np.asarray(np.minimum(ranks / ((1 - DAMPING) * strengths.max()), 1))
