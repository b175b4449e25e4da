"""Entity resolution: which names mean the same thing.

The answer is a function of the set of claims and of the user's merges, never of their order. Each
name points to at most one other, and an entity is all the names that lead to the same one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .model import USER, Claim, digest
from .names import Clue, Name, choose, name_key, offered, sought, standard
from .ontology import Vocabulary

__all__ = ["Entities", "Node", "gives_alias", "name_key"]

_ONLY_OF_PEOPLE = frozenset(
    ["works_at", "works_as", "likes", "dislikes", "married_to", "studies_at", "age", "allergic_to"]
)
_ONE_OF_MANY = frozenset(
    [
        "friend",
        "buddy",
        "mate",
        "colleague",
        "cousin",
        "client",
        "customer",
        "student",
        "teammate",
        "classmate",
    ]
)
"""That one friend has a name says nothing of who "my friend" is the next time."""
_VAGUE_KINDS = frozenset(["place", "pet", "person", "tool"])


class Node(NamedTuple):
    id: str
    key: str
    name: str
    kind: str | None


@dataclass(slots=True)
class _Mentions:
    spellings: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    roles: Counter[str] = field(default_factory=Counter)


def gives_alias(claim: Claim, speaker: str = USER) -> bool:
    """Whether a claim only gives someone another name. What speakers call themselves is a fact."""
    return claim.predicate == "also_called" and claim.subject not in (USER, speaker) and claim.stance != "end"


class Entities:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._mentions: defaultdict[str, _Mentions] = defaultdict(_Mentions)
        self._names: dict[str, Name] = {}
        self._stated: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """From the standard spelling of "Bob" or "the user's brother" to who the claims say that is."""
        self._offers: defaultdict[Clue, set[str]] = defaultdict(set)
        self._seekers: defaultdict[Clue, set[str]] = defaultdict(set)
        self._decided: dict[str, str] = {}
        self._parents: dict[str, str] = {}
        self._nodes: dict[str, Node] = {}
        self._members: defaultdict[str, set[str]] = defaultdict(set)

    def update(
        self, removed: Iterable[Claim], added: Iterable[Claim], decided: Mapping[str, str]
    ) -> set[str]:
        """Take in a change to the claims, and return the name keys whose node changed.

        `decided` holds the user's word: a name merged into another, or mapped to itself if it was split off.
        """
        touched: set[str] = set()
        clues: set[Clue] = set()
        for claims, step in ((removed, -1), (added, 1)):
            for claim in claims:
                touched.update(self._count(claim, step))
                clues.update(self._count_link(claim, step))
        before, self._decided = (
            self._decided,
            {name_key(name): name_key(into) for name, into in decided.items()},
        )
        for key, into in before.items() ^ self._decided.items():
            touched |= {key, into}
            clues |= offered(self._names[key], self._vocabulary) if key in self._names else set()
        for key in touched:
            clues |= self._describe(key)
        touched.update(*(self._seekers.get(clue, ()) for clue in clues))
        return self._regroup(touched)

    def resolve(self, name: str) -> Node:
        """The node that a name stands for, whether or not any claim has used it."""
        key = name_key(name)
        if key in self._nodes:
            return self._nodes[key]
        guesses = (Name(key, not name.islower(), name.isupper()), Name(f"{USER} s {key}"))
        parent = next(
            filter(None, (g.key if g.key in self._nodes else self._parent(g) for g in guesses)), key
        )
        return self._nodes.get(parent) or Node(digest(parent), parent, name, None)

    def aliases(self, node: Node) -> list[str]:
        names = {name for key in self._members.get(node.id, ()) for name in self._mentions[key].spellings}
        return sorted(names - {node.name})

    def _count(self, claim: Claim, step: int) -> Iterator[str]:
        predicate = self._vocabulary.canonical(claim.predicate)
        is_person = predicate in _ONLY_OF_PEOPLE or (predicate == "lives_in" and claim.subject.istitle())
        for name, kind, role in (
            (claim.subject, claim.subject_type or ("person" if is_person else ""), ""),
            (
                claim.object,
                claim.object_type or ("company" if predicate == "works_at" else ""),
                _role(predicate, claim),
            ),
            *([(claim.replaces, "", "")] if claim.replaces else []),
        ):
            mentions = self._mentions[key := name_key(name)]
            for counter, item in ((mentions.spellings, name), (mentions.kinds, kind), (mentions.roles, role)):
                _add(counter, item, step)
            yield key

    def _count_link(self, claim: Claim, step: int) -> Iterator[Clue]:
        """Robert is also called Bob. The user's brother is Robert."""
        role = _role(self._vocabulary.canonical(claim.predicate), claim)
        if gives_alias(claim):
            alias, name = name_key(claim.object), claim.subject
        elif role and role not in _ONE_OF_MANY:
            alias, name = f"{name_key(claim.subject)} s {role}", claim.object
        else:
            return
        alias = standard(alias, self._vocabulary)
        _add(self._stated[alias], name_key(name), step)
        yield "spelling", alias

    def _describe(self, key: str) -> set[Clue]:
        """Index what is now known of a name, and return the clues whose answer this may change."""
        mentions, old = self._mentions[key], self._names.get(key)
        new = None
        if mentions.spellings or key in self._decided or key in self._decided.values():
            new = Name(
                key,
                is_proper=any(spelling[:1].isupper() for spelling in mentions.spellings),
                is_capitals=any(spelling.isupper() for spelling in mentions.spellings),
                is_person="person" in mentions.kinds,
                is_company="company" in mentions.kinds,
                roles=frozenset(mentions.roles) - {""},
            )
        clues: set[Clue] = set()
        for name, change in ((old, set.discard), (new, set.add)):
            if name and old != new:
                clues |= (own := offered(name, self._vocabulary))
                for clue in own:
                    change(self._offers[clue], key)
                for clue in sought(name, self._vocabulary):
                    change(self._seekers[clue], key)
        if new:
            self._names[key] = new
        else:
            self._names.pop(key, None)
        return clues

    def _parent(self, name: Name) -> str | None:
        if name.key in self._decided or name.key in (USER, ""):
            return self._decided.get(name.key)
        stated = sorted(
            self._stated.get(standard(name.key, self._vocabulary), ()), key=lambda k: (-len(k), k)
        )
        if (
            stated
            and all(set(key.split()) <= set(stated[0].split()) for key in stated)
            and stated[0] != name.key
        ):
            return None if self._decided.get(stated[0]) == stated[0] else stated[0]
        for clue in sought(name, self._vocabulary):
            free = [
                key for key in self._offers.get(clue, ()) if self._decided.get(key) != key and key != USER
            ]
            if parent := choose(name, clue, [self._names[key] for key in free]):
                return parent
        return None

    def _root(self, key: str) -> str:
        path = [key]
        while (parent := self._parents.get(path[-1], path[-1])) not in path:
            path.append(parent)
        return min(path[path.index(parent) :])

    def _regroup(self, touched: set[str]) -> set[str]:
        """Link some names afresh, and make again every entity that they leave or join."""
        for key in touched:
            self._parents[key] = (key in self._names and self._parent(self._names[key])) or key
        keys = touched | {self._parents[key] for key in touched}
        keys.update(*(self._members.pop(self._nodes[key].id, ()) for key in list(keys) if key in self._nodes))
        groups = defaultdict(set)
        for key in keys & self._names.keys():
            groups[self._root(key)].add(key)
        old = {key: self._nodes.pop(key, None) for key in keys}
        for root, members in groups.items():
            node = self._node(root, members)
            self._members[node.id] = members
            self._nodes.update(dict.fromkeys(members, node))
        return {key for key in keys if self._nodes.get(key) != old[key]}

    def _node(self, root: str, members: set[str]) -> Node:
        spellings = self._mentions[root].spellings
        name = min(spellings, key=lambda s: (s.islower(), s.isupper(), len(s), s), default=root)
        kinds = {kind for key in members for kind in self._mentions[key].kinds if kind}
        kind = min(kinds, key=lambda k: (k in _VAGUE_KINDS, k), default=None) or self._vocabulary.type_of(
            name
        )
        return (
            Node(digest(root), root, USER, "person")
            if root == USER
            else Node(digest(root), root, name, kind or None)
        )


def _role(predicate: str, claim: Claim) -> str:
    """ "sister" for a claim that names someone's sister."""
    names_someone = (
        claim.stance in ("assert", "correct")
        and not claim.past
        and claim.measure in ("", "choice")
        and claim.kind == "state"
    )
    return predicate[4:].replace("_", " ") if predicate.startswith("has_") and names_someone else ""


def _add(counter: Counter[str], item: str, step: int) -> None:
    counter[item] += step
    if not counter[item]:
        del counter[item]
