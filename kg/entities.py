"""Entity resolution: which names mean the same thing.

The answer is a function of the set of claims and of the user's merges, never of their order.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from .model import USER, Claim, digest
from .ontology import Vocabulary

_ARTICLES = {"a", "an", "the", "my", "our"}


class Node(NamedTuple):
    id: str
    key: str
    name: str
    kind: str | None


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """A name without its case, accents, punctuation and leading article."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    words = re.findall(r"\w+(?:[.:/@-]\w+)*[+#]*", plain)
    return " ".join(words[1:] if len(words) > 1 and words[0] in _ARTICLES else words) or plain.strip()


class Entities:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._decided: dict[str, str] = {}
        self._nodes: dict[str, Node] = {}
        self._members: defaultdict[str, set[str]] = defaultdict(set)

    def update(
        self, removed: Iterable[Claim], added: Iterable[Claim], decided: Mapping[str, str]
    ) -> set[str]:
        """Take in a change to the claims, and return the name keys whose node changed.

        `decided` holds the user's word: a name merged into another, or mapped to itself if it was split off.
        """
        touched: set[str] = set()
        for claims, step in ((removed, -1), (added, 1)):
            for claim in claims:
                for name, kind in ((claim.subject, claim.subject_type), (claim.object, claim.object_type)):
                    key = name_key(name)
                    touched.add(key)
                    self._spellings[key][name] += step
                    self._kinds[key][kind] += step
        self._decided = {name_key(name): name_key(into) for name, into in decided.items()}
        touched.update(self._decided)
        return {key for key in touched if self._refresh(key)}

    def resolve(self, name: str) -> Node:
        """The node that a name stands for, whether or not any claim has used it."""
        key = name_key(name)
        return self._nodes.get(key) or self._nodes.get(self._root(key)) or self._node(self._root(key), name)

    def aliases(self, node: Node) -> list[str]:
        names = {name for key in self._members.get(node.id, ()) for name in +self._spellings[key]}
        return sorted(names - {node.name})

    def _root(self, key: str) -> str:
        path = [key]
        while (parent := self._decided.get(path[-1], path[-1])) not in path:
            path.append(parent)
        return min(path[path.index(parent) :])

    def _node(self, root: str, fallback: str) -> Node:
        spellings = +self._spellings.get(root, Counter())
        name = min(spellings, key=lambda s: (s.islower(), s.isupper(), len(s), s), default=fallback)
        kind = min((kind for kind in +self._kinds.get(root, Counter()) if kind), default=None)
        return Node(digest(root), root, USER if root == USER else name, kind)

    def _refresh(self, key: str) -> bool:
        old, root = self._nodes.get(key), self._root(key)
        new = self._nodes[key] = self._node(root, root)
        if old:
            self._members[old.id].discard(key)
        self._members[new.id].add(key)
        return new != old
