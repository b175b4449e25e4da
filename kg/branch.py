"""Which entries a branch sees, and the layers that they make."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from .edits import Edit, Merge
from .entries import Entry, Fork, Reading, Rollback
from .layer import Layer
from .model import Document, Message, Scope
from .ontology import Vocabulary

LayerKey = tuple[Scope, str | None]
LIVE_NARROW_LAYERS = 4


def lineage(entries: Sequence[Entry], branch: str, upto: int) -> list[Entry]:
    """The entries that count on a branch at a position, found by walking back through rollbacks and forks."""
    seen = []
    for entry in reversed(entries):
        body = entry.body
        if entry.branch != branch or (entry.position > upto and not isinstance(body, Fork)):
            continue
        if isinstance(body, Rollback | Fork):
            branch, upto = body.branch, min(upto, body.position)
        else:
            seen.append(entry)
    return seen[::-1]


class Branch:
    """The layers of one branch. Each scope folds by itself, so a wider one never learns from a narrower."""

    def __init__(
        self, lasting: Scope, vocabulary: Vocabulary, entries: Iterable[Entry], old: "Branch | None" = None
    ) -> None:
        """Layers of `old` that have exactly the same entries are kept, with their indexes."""
        self.vocabulary = vocabulary
        self._lasting: LayerKey = (lasting, None)
        self._key_by_id: dict[str, LayerKey] = {}
        self._key_by_position: dict[int, LayerKey] = {}
        self.layers: dict[LayerKey, Layer] = {}
        routed: defaultdict[LayerKey, list[Entry]] = defaultdict(list, {self._lasting: []})
        for entry in entries:
            if key := self._route(entry):
                routed[key].append(entry)
        spare = dict(old.layers) if old else {}
        for key, own in routed.items():
            if old and old.vocabulary is vocabulary and key in spare and spare[key].entries == own:
                self.layers[key] = spare.pop(key)
            else:
                self.layers[key] = Layer(key[0], vocabulary)
                for entry in own:
                    self.layers[key].apply(entry)
        self._recent: list[LayerKey] = [key for key in old._recent if key in self.layers] if old else []
        for layer in spare.values():
            layer.close()

    @property
    def lasting(self) -> Layer:
        """The user's scope, or in an agent's space the agent's."""
        return self.layers[self._lasting]

    def narrow(self, keys: Iterable[LayerKey]) -> list[Layer]:
        """Those of these tasks and sessions that hold anything. Others give up their graphs' memory."""
        wanted = [key for key in keys if key in self.layers]
        self._recent = [*(key for key in self._recent if key not in wanted), *wanted]
        while len(self._recent) > LIVE_NARROW_LAYERS:
            self.layers[self._recent.pop(0)].close()
        return [self.layers[key] for key in wanted]

    def layer_of(self, message_id: str) -> Layer | None:
        key = self._key_by_id.get(message_id)
        return self.layers[key] if key else None

    def apply(self, entry: Entry) -> None:
        if key := self._route(entry):
            if key not in self.layers:
                self.layers[key] = Layer(key[0], self.vocabulary)
            self.layers[key].apply(entry)

    def close(self) -> None:
        for layer in self.layers.values():
            layer.close()

    def _route(self, entry: Entry) -> LayerKey | None:
        match entry.body:
            case Message() as message:
                key = message.scope, message.scope_id
                self._key_by_id[message.id] = self._key_by_position[entry.position] = key
                return key
            case Reading() as reading:
                return self._key_by_position.get(reading.message)
            case Edit() as edit:
                return self._key_by_id.get(edit.anchors[0].message_id)
            case Document() | Merge():
                return self._lasting
        return None
