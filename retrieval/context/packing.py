"""Fill a budget with the most valuable pieces, giving each section a share of it first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from numbers import Real
from typing import Any

from ...kg.errors import InputError
from ...kg.results import Context, Hit
from . import layout

SECTIONS = ("Standing instructions", "Facts", "Events", "Messages", "Documents")
INSTRUCTIONS, FACTS, EVENTS, MESSAGES, DOCUMENTS = SECTIONS
Span = tuple[int, int]


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Item:
    """One entry of a section."""

    section: str
    group: str = ""
    """A line that stands once above all the items that share it."""
    order: tuple[Any, ...]
    label: str
    text: str
    hit: Hit


@dataclass(frozen=True, slots=True)
class Piece:
    """The part of an item's text that is taken or left as a whole."""

    item: Item
    span: Span
    value: float


def pack(
    pieces: Iterable[Piece],
    shares: Mapping[str, float],
    frame: Sequence[str],
    budget: int,
    count_tokens: Callable[[str], int],
) -> Context:
    """`frame` is the lines above the sections. If not even they fit, the text is empty."""

    def count(text: str) -> int:
        tokens = count_tokens(text)
        if not isinstance(tokens, Real) or not 0 <= tokens < float("inf"):
            raise InputError(f"count_tokens must return a number of tokens, not {tokens!r:.60}.")
        return -int(-tokens // 1)

    ranked = sorted(pieces, key=lambda piece: -piece.value)
    chosen = _choose(ranked, shares, budget - count(_render([], frame)), count)
    # The choice added up the counts of parts, but a counter may make more of the whole.
    while (tokens := count(text := _render(chosen, frame))) > budget and chosen:
        chosen.pop()
    if tokens > budget:
        text, tokens = "", count("")
    if tokens > budget:
        raise InputError(f"count_tokens gives {tokens} for an empty text. Raise budget={budget} above that.")
    items = dict.fromkeys(piece.item for piece in chosen)
    return Context(text=text, tokens=tokens, hits=[item.hit for item in sorted(items, key=_place)])


def _choose(
    ranked: list[Piece], shares: Mapping[str, float], room: int, count: Callable[[str], int]
) -> list[Piece]:
    """First each section within its share, then whatever is best, in the order that they were chosen."""
    chosen: dict[Piece, None] = {}
    paid: set[object] = set()
    sizes: dict[str, int] = {}
    spent: defaultdict[str, int] = defaultdict(int)
    left = room
    for within_shares in (True, False):
        for piece in ranked:
            item = piece.item
            limit = min(left, shares[item.section] * room - spent[item.section]) if within_shares else left
            if limit < 4 or piece in chosen:
                continue
            owed = {
                item.section: f"\n\n## {item.section}",
                item.group: item.group and f"\n{item.group}",
                item: f"\n- {item.label}",
            }
            texts = [
                _words(item, [piece.span], " "),
                *(text for key, text in owed.items() if key not in paid),
            ]
            sizes.update((text, count(text)) for text in texts if text not in sizes)
            cost = sum(sizes[text] for text in texts if text) + 1
            if cost <= limit:
                chosen[piece] = None
                paid.update(owed)
                spent[item.section] += cost
                left -= cost
    return list(chosen)


def _place(item: Item) -> tuple[int, tuple[Any, ...]]:
    return SECTIONS.index(item.section), item.order


def _render(chosen: Iterable[Piece], frame: Sequence[str]) -> str:
    spans = defaultdict(list)
    for piece in chosen:
        spans[piece.item].append(piece.span)
    lines = list(frame)
    for section, in_section in groupby(sorted(spans, key=_place), key=lambda item: item.section):
        lines += ["", f"## {section}"]
        for group, items in groupby(in_section, key=lambda item: item.group):
            lines += [group] if group else []
            lines += [f"- {item.label}{_words(item, spans[item], '…')}" for item in items]
    return "\n".join([*lines, layout.CLOSING])


def _words(item: Item, spans: list[Span], gap_mark: str) -> str:
    text = "".join(_with_gaps(item.text, sorted(spans), f" {gap_mark} ")).strip(" ")
    return f"\n{layout.quoted(text)}" if item.section == DOCUMENTS else f" {layout.inline(text)}"


def _with_gaps(text: str, spans: list[Span], gap: str) -> Iterator[str]:
    done = 0
    for start, end in [*spans, (len(text), len(text))]:
        between = text[done:start]
        yield gap if between.strip() else between
        yield text[start:end]
        done = end
