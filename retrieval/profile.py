"""Who a user is now: the current facts, grouped into topics by the communities of the graph."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

from ..kg.edge import Edge
from ..kg.results import Change, Profile, Topic
from ..kg.view import View

RECENT_CHANGES = 10
RESOLUTION = 0.5
"""Below networkx's 1, which splits the few facts of a small memory into topics of one."""

_Tie = tuple[str, str]


def profile(view: View, at: datetime) -> Profile:
    topics = [
        Topic(name=name, facts=[edge.fact() for edge in edges]) for name, edges in _topics(view.facts(at))
    ]
    changes = _changes(view, at)
    lines = []
    for topic in topics:
        lines += [f"{_one_line(topic.name)}:", *(f"- {_one_line(fact)}" for fact in topic.facts)]
    if changes:
        lines.append("recent changes:")
    for change in changes:
        outcome = f"now {_one_line(change.new)}" if change.new else "no longer"
        lines.append(f"- {change.at.date()}: {_one_line(change.old)}; {outcome}")
    return Profile(topics=topics, changes=changes, text="\n".join(lines))


def _one_line(value: object) -> str:
    return " ".join(str(value).split()).lstrip("- ")


def _ties(edge: Edge) -> dict[_Tie, float]:
    """What a fact can share with others, and how strongly that binds them."""
    if edge.kind != "state":
        return {("kind", f"{edge.kind}s"): 3.0}
    # The speaker touches every fact, and would make them all one topic.
    speakers = {record.message.speaker for record in edge.claims} | {"user", ""}
    ties = {("predicate", edge.predicate.removeprefix("not_").replace("_", " ")): 1.0}
    for node in (edge.source, edge.target):
        if node.name not in speakers:
            ties["entity", node.name] = 3.0
    if edge.target.kind:
        ties["kind", edge.target.kind] = 1.5
    return ties


def _topics(edges: Sequence[Edge]) -> list[tuple[str, list[Edge]]]:
    import networkx

    ties = [_ties(edge) for edge in edges]
    shared = sorted(tie for tie, uses in Counter(t for each in ties for t in each).items() if uses > 1)
    numbers = {tie: number for number, tie in enumerate(shared, len(edges))}
    graph = networkx.empty_graph(len(edges))  # numbered nodes, so that string hashing plays no part
    for index, each in enumerate(ties):
        graph.add_weighted_edges_from(
            (index, numbers[t], weight) for t, weight in each.items() if t in numbers
        )
    grouped: defaultdict[str, list[int]] = defaultdict(list)
    for community in networkx.community.louvain_communities(graph, resolution=RESOLUTION, seed=0):
        members = sorted(node for node in community if node < len(edges))
        if members:
            grouped[_name([ties[member] for member in members])] += members
    ordered = sorted(grouped.items(), key=lambda item: (-len(item[1]), item[0]))
    return [(name, [edges[member] for member in sorted(members)]) for name, members in ordered]


def _name(ties: list[dict[_Tie, float]]) -> str:
    """What most of a topic's facts share. A lone fact is better named by its predicate than by its object."""
    counts = Counter(tie for each in ties for tie in each)
    preference = ("predicate", "kind", "entity") if len(ties) == 1 else ("entity", "kind", "predicate")
    return min(counts, key=lambda tie: (-counts[tie], preference.index(tie[0]), tie))[1]


def _changes(view: View, at: datetime) -> list[Change]:
    ended = [(e.valid_to, e) for e in view.history() if e.closer and e.valid_to and e.valid_to <= at]
    changes = []
    for time, edge in sorted(ended, key=lambda pair: pair[0], reverse=True)[:RECENT_CHANGES]:
        successor = view.edge(edge.superseded_by or "")
        changes.append(Change(at=time, old=edge.fact(), new=successor.fact() if successor else None))
    return changes
