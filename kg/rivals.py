"""Keeps, for each measured claim, the earlier ones that it replaces."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from .topics import Topic, replaced_by

_REACH = 24
"""How many earlier claims are compared for each shared word. Older ones were replaced in their turn."""


def _order(topic: Topic) -> tuple[datetime, str, int, int, str]:
    return topic.record.order


class Rivals:
    """A claim's rivals depend only on the claims said before it, so a new message costs little."""

    def __init__(self) -> None:
        self._by_key: defaultdict[str, list[Topic]] = defaultdict(list)
        self._by_message: defaultdict[str, dict[str, Topic]] = defaultdict(dict)
        self._replaced: dict[str, set[str]] = {}
        self._replacers: defaultdict[str, set[str]] = defaultdict(set)

    def replacers(self, claim_id: str) -> set[str]:
        return self._replacers.get(claim_id, set())

    def update(self, removed: Iterable[Topic], added: Iterable[Topic]) -> set[str]:
        """Returns the ids of the claims whose replacers may have changed."""
        messages: set[str] = set()
        changed: set[str] = set()
        for topic in removed:
            messages |= self._messages_that_see(topic)
            changed |= self._link(topic.record.id, set())
            del self._by_message[topic.record.message.id][topic.record.id]
            for key in topic.index_terms():
                del self._by_key[key][bisect_left(self._by_key[key], _order(topic), key=_order)]
        for topic in added:
            self._by_message[topic.record.message.id][topic.record.id] = topic
            for key in topic.index_terms():
                insort(self._by_key[key], topic, key=_order)
            messages |= self._messages_that_see(topic)
        for message_id in messages:
            siblings = list(self._by_message[message_id].values())
            for topic in siblings:
                rivals = replaced_by(topic, self._before(topic), siblings)
                changed |= self._link(topic.record.id, {rival.record.id for rival in rivals})
        return changed

    def _before(self, topic: Topic) -> list[Topic]:
        found: set[Topic] = set()
        for key in topic.index_terms():
            place = bisect_left(self._by_key[key], _order(topic), key=_order)
            found.update(self._by_key[key][max(place - _REACH, 0) : place])
        return sorted(found, key=_order)

    def _messages_that_see(self, topic: Topic) -> set[str]:
        messages = {topic.record.message.id}
        for key in topic.index_terms():
            place = bisect_left(self._by_key[key], _order(topic), key=_order)
            messages.update(
                later.record.message.id for later in self._by_key[key][place : place + _REACH + 1]
            )
        return messages

    def _link(self, claim_id: str, replaced: set[str]) -> set[str]:
        before = self._replaced.pop(claim_id, set())
        for other in before - replaced:
            self._replacers[other].discard(claim_id)
        for other in replaced - before:
            self._replacers[other].add(claim_id)
        if replaced:
            self._replaced[claim_id] = replaced
        return before ^ replaced
