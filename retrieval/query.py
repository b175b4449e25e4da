"""What a query asks: about which words, whom and when, and for what kind of answer."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..extract.times import find_times
from .bm25 import pieces, term, terms
from .embedder import Embedder, Vectors, WordEmbedder, unit_rows
from .english import english, has_cue
from .periods import Period, period_of

LONGEST_QUERY = 4000
MOST_TERMS = 32

_ANCHOR = re.compile(r"\b(before|after|since|until)\s+([^,?.;]{3,})", re.I)
_AND = re.compile(r"\W*(and|or|&)?\W*", re.I)


class Anchor(NamedTuple):
    """A time given by something that happened: "before I moved"."""

    relation: str
    clause: str
    rest: str
    """The query without it."""


@dataclass(frozen=True, kw_only=True)
class Query:
    text: str
    now: datetime
    as_of: datetime | None
    clock: datetime
    """The real time. It alone decides what has expired, since `now` never hides anything."""
    terms: tuple[str, ...]
    """The distinct stems that say what it is about. `words`, `rarity` and `word_vectors` run alongside."""
    words: tuple[str, ...]
    rarity: Vectors
    word_vectors: Vectors | None
    vector: Vectors | None
    speakers: frozenset[str]
    """Those whom it asks about by name."""
    periods: tuple[Period, ...]
    anchor: Anchor | None
    is_anchored: bool = False
    """Whether `periods` came from the anchor."""
    is_a_turn: bool = False
    """An agent stores what the user says, and then asks for its context. That turn is no answer to itself."""
    order: Literal["earliest", "latest"] | None
    about_past: bool
    about_assistant: bool
    advice: bool
    counting: bool
    wants_amount: bool
    wants_date: bool

    @property
    def moment(self) -> datetime:
        """When a fact must hold to be current."""
        return self.as_of or max(self.clock, self.now)

    @property
    def windows(self) -> list[tuple[datetime, datetime]]:
        return [period.window() for period in self.periods]

    @cached_property
    def shares(self) -> Vectors:
        """Each term's part in the whole. The root keeps one rare word from drowning the others."""
        roots = np.sqrt(self.rarity)
        return np.asarray(roots / (roots.sum() or 1), np.float32)


def analyse(
    text: str,
    *,
    now: datetime,
    as_of: datetime | None,
    embedder: Embedder,
    speakers: Collection[str],
    rarity: Callable[[str], float],
    without: frozenset[str] = frozenset(),
) -> Query:
    """Read a query. `speakers` are the names that messages go under, and `rarity` gives a stem's idf."""
    text = text[:LONGEST_QUERY]
    is_ahead, is_behind = has_cue("future", text), has_cue("past", text)
    direction: Literal["past"] | None = "past" if is_behind and not is_ahead else None
    times = [] if "time" in without else find_times(text, now, direction=direction)
    parts = pieces(text)
    named, reworded = _speakers_named(text, parts, () if "speaker" in without else speakers)
    # "Two weeks ago" is matched as a time. As words it would find whatever else was two weeks ago, once.
    timing = _parts_within(parts, [(span.start_char, span.end_char) for span in times])
    reworded |= dict.fromkeys(timing, "")
    # A name such as "Friday" is still looked for, but only to the letter: in meaning it is next to Monday.
    literal = {number for number in timing if parts[number][1].istitle()}
    frames = () if "framing" in without else english().cues["framing"].finditer(text)
    framing = _parts_within(parts, [match.span() for match in frames])
    worded = [number for number, part in enumerate(parts) if term(part[1])]
    kept = [number for number in worded if number not in reworded or number in literal]
    if literal.issuperset(kept):  # a name or a time is all there is to look for
        kept, reworded = worded, {}
    places: dict[str, list[int]] = {}
    for number in [number for number in kept if number not in framing] or kept:
        places.setdefault(term(parts[number][1]), []).append(number)
    rarities = {stem: rarity(stem) for stem in places}
    stems = [*places] if len(places) <= MOST_TERMS else sorted(places, key=rarities.__getitem__)[-MOST_TERMS:]
    vector = word_vectors = None
    if "vector" not in without:
        words = [reworded.get(number, part[0]) for number, part in enumerate(parts)]
        vector, word_vectors = _embed(
            embedder, words, [] if "words" in without else [places[s] for s in stems]
        )
    is_first, is_last = has_cue("earliest", text), has_cue("latest", text)
    return Query(
        text=text,
        now=now,
        as_of=as_of,
        clock=datetime.now(UTC),
        terms=tuple(stems),
        words=tuple(parts[places[stem][0]][1] for stem in stems),
        rarity=np.array([rarities[stem] for stem in stems], np.float32),
        word_vectors=word_vectors,
        vector=vector,
        speakers=named,
        periods=tuple(period_of(span, now) for span in times),
        anchor=None if times else _anchor(text),
        order=None if is_first == is_last else "earliest" if is_first else "latest",
        about_past=is_behind or is_first or any(span.end <= now for span in times),
        about_assistant=has_cue("assistant", text),
        advice=has_cue("advice", text) and not has_cue("assistant", text),
        counting=has_cue("counting", text),
        wants_amount=has_cue("amount", text),
        wants_date=has_cue("date", text),
    )


def _anchor(text: str) -> Anchor | None:
    found = _ANCHOR.search(text)
    if found is None:
        return None
    rest = text[: found.start()].rstrip() + text[found.end() :]
    # In "How long since I moved?" the clause is what is asked about, not when.
    is_a_span = found[1].lower() in ("since", "until") and has_cue("span", text[: found.start()])
    has_subject = not is_a_span and terms(english().cues["framing"].sub("", rest))
    return Anchor(found[1].lower(), found[2], rest) if has_subject else None


def _parts_within(parts: Sequence[re.Match[str]], spans: Sequence[tuple[int, int]]) -> set[int]:
    return {
        number for number, part in enumerate(parts) for start, end in spans if start <= part.start(1) < end
    }


def _speakers_named(
    text: str, parts: Sequence[re.Match[str]], speakers: Collection[str]
) -> tuple[frozenset[str], dict[int, str]]:
    """Whom "What did Noor and Ivo tell Teo?" is about, and what to read in place of their names.

    People say "I" of themselves, so that is how a question about them comes closest to their words.
    """
    words = [re.sub(r"['’]s$", "", part[1]).casefold() for part in parts]
    names = {name: [piece[1].casefold() for piece in pieces(name)] for name in speakers}
    named: set[str] = set()
    rewording: dict[int, str] = {}
    last_end = None
    for number, part in enumerate(parts):
        found = {
            name: len(own) if words[number : number + len(own)] == own else 1
            for name, own in names.items()
            if own and own[0] == words[number] and (term(part[1]) or (number and part[1].istitle()))
        }
        if not found or number in rewording:
            continue
        if last_end is not None and not _AND.fullmatch(text, last_end, part.start(1)):
            break
        length = max(found.values())
        named.update(name for name, size in found.items() if size == length)
        last = parts[number + length - 1]
        rewording |= dict.fromkeys(range(number, number + length), "")
        rewording[number] = " my" if last[1].endswith(("'s", "’s")) else " I"
        last_end = last.end()
    return frozenset(named), rewording


def _embed(
    embedder: Embedder, words: Sequence[str], places: Sequence[Sequence[int]]
) -> tuple[Vectors, Vectors | None]:
    """The vector of the whole, and of each term at its places among the words."""
    if not isinstance(embedder, WordEmbedder):
        return embedder.embed_query("".join(words).strip()), None
    kept = [number for number, word in enumerate(words) if word]
    vector, read = embedder.embed_words([words[number] for number in kept], is_query=True)
    if not len(read) or not places:
        return vector, None
    each = np.zeros((len(words), len(vector)), np.float32)
    each[kept[: len(read)]] = read
    return vector, unit_rows(np.array([each[own].sum(axis=0) for own in places]))
