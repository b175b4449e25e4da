"""From the facts that a query matches, through Kùzu, to the facts that they lead to.

"Where does my sister's husband work?" matches three facts by one word each. No one of them answers it,
but they form a chain, and the chain matches every word. A speaker touches every fact, so nothing here
passes through one of those `hubs`.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from heapq import nlargest

import numpy as np

from ..kg.edge import Edge
from ..kg.layer import Layer
from ..kg.model import USER
from .embedder import Vectors

MOST_EXPANSIONS = 3
"""How many entities are expanded at each hop."""
MOST_READ = 400
"""How many facts are read at one entity. `FAN_OUT` of them are followed."""
FAN_OUT = 12
ANSWER_GAIN = 1.75
"""A chain that starts at the speaker has its answer at the far end."""
DAMPING = 0.6
STEPS = 31


def walk(
    layer: Layer,
    seeds: Sequence[Edge],
    hubs: Collection[str],
    degrees: Mapping[str, int],
    promise: Callable[[Edge], float],
) -> list[Edge]:
    """The most promising facts within two hops of the entities of some facts, which come best first."""
    found: dict[str, Edge] = {}
    visited = set(hubs)
    frontier = seeds
    for _ in range(2):
        ends = dict.fromkeys(end for edge in frontier for end in (edge.object_id, edge.subject_id))
        entities = [end for end in ends if end not in visited and degrees.get(end, 0) > 1][:MOST_EXPANSIONS]
        visited.update(entities)
        frontier = [
            edge
            for entity in entities
            for edge in nlargest(FAN_OUT, layer.graph.around(entity, MOST_READ), lambda e: (promise(e), e.id))
        ]
        found.update((edge.id, edge) for edge in frontier)
    return list(found.values())


def chain_gains(
    edges: Sequence[Edge], matched: Sequence[int], shares: Vectors, hubs: Collection[str]
) -> Vectors:
    """For each fact, the share of the query that its best chain matches and it does not match by itself.

    `matched` has a bit for each term that a fact matches. A chain is two or three facts, end to end.
    """
    gains = np.zeros(len(edges), np.float32)
    is_at_hub = [e.subject_id in hubs or e.object_id in hubs or f"{USER}'s " in e.subject for e in edges]
    for chain in _chains(edges, matched, hubs):
        together = matched[chain[0]] | matched[chain[1]] | matched[chain[-1]]
        answer = chain[-1] if is_at_hub[chain[0]] and not is_at_hub[chain[-1]] else None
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
    for place in sorted(range(len(edges)), key=lambda place: (-matched[place].bit_count(), edges[place].id)):
        edge = edges[place]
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
    """How much of a walk that restarts at the matching facts comes to each fact from another.

    So "my sister" reaches what is known of Mira. It runs from 0 to the largest of `strengths`.
    """
    sharing: defaultdict[str, list[int]] = defaultdict(list)
    for place, edge in enumerate(edges):
        for end in sorted({edge.subject_id, edge.object_id}):
            if end not in hubs:
                sharing[end].append(place)
    links = [(place, end) for end, places in sharing.items() if len(places) > 1 for place in places]
    restarts = {place: float(strengths[place]) for place, _ in links if strengths[place] > 0}
    arrivals = np.zeros(len(edges), np.float32)
    if not restarts:
        return arrivals
    import networkx

    graph = networkx.Graph(links)
    # networkx.pagerank would bring in SciPy, and a subgraph this small is quicker as a dense matrix.
    moves = np.asarray(networkx.google_matrix(graph, DAMPING, restarts))
    ranks = moves[0]
    for _ in range(STEPS):
        ranks = ranks @ moves
    ranks = ranks * sum(restarts.values()) / (1 - DAMPING)
    for node, rank in zip(graph, ranks.tolist(), strict=True):
        if isinstance(node, int) and node not in restarts and rank > 1e-4:
            arrivals[node] = rank
    # A fact's rank is a small part of its source's, and smaller for each fact that shares the entity.
    return np.asarray(np.sqrt(np.minimum(arrivals * 4, strengths.max()) * strengths.max()))
