"""What every operation needs: the spaces, the models, and the branch that this `Memory` is on."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, NamedTuple

from ..extract.rules import RuleExtractor
from ..kg.branch import Branch, LayerKey
from ..kg.entries import MAIN, Owner, Reading, SpaceKind
from ..kg.errors import InputError, StoreError
from ..kg.layer import Layer
from ..kg.model import Claim, Message, Turn
from ..kg.ontology import Ontology, Vocabulary
from ..kg.space import Space, space_key
from ..kg.view import View
from ..retrieval.context.layout import PASTED
from ..retrieval.embedder import Embedder, OnnxEmbedder
from .arguments import read_time
from .spaces import Spaces

if TYPE_CHECKING:
    from ..extract.protocol import Extractor
    from ..retrieval.retriever import Retriever

RELAY_TURNS = 25
"""In bulk work, how many turns the extractor hands to the embedder at a time."""


class Whose(NamedTuple):
    """Names a space."""

    kind: SpaceKind
    id: str

    @classmethod
    def of(cls, user_id: str | None, agent_id: str | None) -> "Whose":
        if user_id is not None and agent_id is not None:
            raise InputError("This works on one memory at a time. Give user_id or agent_id, not both.")
        return Audience(user_id, agent_id=agent_id).owners()[0]

    @property
    def key(self) -> str:
        return space_key(self.kind, self.id)


SHARED = Whose("shared", "")


class Audience(NamedTuple):
    """The scopes that a call names."""

    user_id: str | None
    session_id: str | None = None
    task_id: str | None = None
    agent_id: str | None = None

    def owners(self) -> list[Whose]:
        if self.user_id is None and self.agent_id is None:
            raise InputError('user_id is missing. Say whose memory this is: user_id="ana".')
        named = Whose("user", self.user_id or ""), Whose("agent", self.agent_id or "")
        return [whose for whose in named if whose.id]

    def layers(self, branch: Branch) -> list[Layer]:
        narrow: tuple[LayerKey, ...] = ("task", self.task_id), ("session", self.session_id)
        return [*branch.narrow(narrow), branch.lasting]


class Derived(NamedTuple):
    """What the models make of a turn."""

    claims: tuple[Claim, ...]
    extractor: str | None
    vectors: bytes

    def reading(self, message: int, previous: Sequence[int]) -> tuple[Reading, bytes]:
        body = Reading(
            message=message, previous=tuple(previous), claims=self.claims, extractor=self.extractor
        )
        return body, self.vectors


@dataclass(frozen=True)
class Engine:
    spaces: Spaces
    zone: tzinfo
    ontology: Ontology | None
    extractor: "Extractor"
    embedder: Embedder
    retriever: "Retriever"
    count_tokens: Callable[[str], int] | None
    changed: set[Whose] = field(default_factory=set)
    """The spaces whose graph file is out of date through this `Memory`'s writes."""
    fork: tuple[Whose, str] | None = None
    """For a branch: its space and its id."""

    def time(self, value: object, name: str, *, day_end: bool = False) -> datetime | None:
        return read_time(value, name, self.zone, day_end=day_end)

    def now(self, value: object = None) -> datetime:
        moment = self.time(datetime.now(self.zone) if value is None else value, "now")
        assert moment is not None
        return moment

    def branch_id(self, whose: Whose) -> str:
        if self.fork is None:
            return MAIN
        forked, branch_id = self.fork
        if whose.kind == forked.kind and whose != forked:
            raise InputError(f"This branch belongs to the {forked.kind} {forked.id!r}, not to {whose.id!r}.")
        return branch_id if whose == forked else MAIN

    def vocabulary(self, space: Space) -> Vocabulary:
        """The vocabulary that a space has once this `Memory` has written to it."""
        is_same = self.ontology is None or self.ontology == space.vocabulary.extension
        return space.vocabulary if is_same else Vocabulary(self.ontology)

    @contextmanager
    def reading(self, whose: Whose) -> Iterator[tuple[Space, Branch]]:
        with self.spaces.using(whose.key) as space:
            yield space, space.branch(self.branch_id(whose))

    @contextmanager
    def writing(self, whose: Whose) -> Iterator[tuple[Space, Branch]]:
        """One transaction. Append to `branch_id(whose)`."""
        if self.fork and whose != self.fork[0]:
            raise InputError(
                f"This branch writes only to the {self.fork[0].kind} {self.fork[0].id!r}. "
                "Use the Memory that it was made from."
            )
        with self.spaces.using(whose.key) as space, space.writing():
            if space.owner is None:
                space.append([(Owner(kind=whose.kind, id=whose.id, embedder=self.embedder.name), b"")])
            if self.ontology is not None and self.ontology != space.vocabulary.extension:
                space.append([(self.ontology, b"")])
            yield space, space.branch(self.branch_id(whose))
            self.changed.add(whose)

    @contextmanager
    def viewing(
        self, audience: Audience, *, known_at: object = None, searching: bool = False, documents: bool = False
    ) -> Iterator[View]:
        """The layers that a read sees. Spaces are always locked in the order user, agent, shared."""
        moment = self.time(known_at, "known_at", day_end=True)
        is_anonymous = documents and not any(audience)
        layers: list[Layer] = []
        with ExitStack() as stack:
            for whose in [*(() if is_anonymous else audience.owners()), *([SHARED] if documents else ())]:
                with ExitStack() as held:
                    space, branch = held.enter_context(self.reading(whose))
                    if whose == SHARED and not branch.lasting.documents:
                        continue  # holding it would make every user's search wait for every other's
                    if searching:
                        self.require_embedder(space)
                    if moment:
                        branch = space.branch_known_at(self.branch_id(whose), moment)
                        held.callback(branch.close)
                    layers += audience.layers(branch)
                    stack.push(held.pop_all())
            yield View(layers)

    def require_main(self, action: str) -> None:
        if self.fork:
            raise InputError(
                f"{action} cannot be done through a branch. Use the Memory that it was made from."
            )

    def require_embedder(self, space: Space) -> None:
        if space.owner and space.owner.embedder != self.embedder.name:
            raise StoreError(
                f"The vectors in {self.spaces.store.location} were made by {space.owner.embedder!r}, "
                f"not by {self.embedder.name!r}. Open it with that embedder, or make the vectors "
                "again with this one: call memory.reembed(), or run `whilom reembed` with the same options."
            )

    def derive(self, turns: Sequence[Turn], vocabulary: Vocabulary) -> dict[Turn, Derived]:
        """Run the extractor and the embedder: the slow part of a write, best done with no lock held."""
        is_local = isinstance(self.extractor, RuleExtractor) and isinstance(self.embedder, OnnxEmbedder)
        if len(turns) < 2 * RELAY_TURNS or not is_local:  # an endpoint does best with one large batch
            return self._embed(turns, self._extract(turns, vocabulary)) if turns else {}
        # The embedder runs outside Python's lock, so another core can embed while this one extracts.
        threads = ThreadPoolExecutor(2, "whilom-embed")
        try:
            parts = _tapering(turns)
            jobs = [threads.submit(self._embed, part, self._extract(part, vocabulary)) for part in parts]
            return {turn: derived for job in jobs for turn, derived in job.result().items()}
        finally:
            threads.shutdown(cancel_futures=True)

    def _extract(self, turns: Sequence[Turn], vocabulary: Vocabulary) -> Sequence[Sequence[Claim] | None]:
        return self.extractor.extract(_without_pasted(turns), vocabulary)

    def _embed(self, turns: Sequence[Turn], found: Sequence[Sequence[Claim] | None]) -> dict[Turn, Derived]:
        claims = [tuple(each or ()) for each in found]
        vectors = self.encode(turns, claims)
        names = [None if each is None else self.extractor.name for each in found]
        return dict(zip(turns, map(Derived, claims, names, vectors), strict=True))

    def encode(self, turns: Sequence[Turn], claims: Sequence[Sequence[Claim]]) -> list[bytes]:
        return self.retriever.encode(_without_pasted(turns), claims)


def _tapering(turns: Sequence[Turn]) -> Iterator[Sequence[Turn]]:
    """Parts that shrink towards the end, because the last one is embedded with nothing running beside it."""
    first = 0
    while first < len(turns):
        size = min(RELAY_TURNS, max(3, (len(turns) - first) // 2))
        yield turns[first : first + size]
        first += size


def _without_pasted(turns: Sequence[Turn]) -> list[Turn]:
    return [Turn(_own_words(turn.message), tuple(map(_own_words, turn.previous))) for turn in turns]


def _own_words(message: Message) -> Message:
    """Blank a context that was pasted into a message, or memory would feed on itself. Spans stay valid."""
    text, found = PASTED.subn(lambda match: " " * len(match[0]), message.text)
    return replace(message, text=text) if found else message
