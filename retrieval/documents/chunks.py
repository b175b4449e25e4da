"""A document's headings and paragraphs, cut into chunks that an edit elsewhere leaves as they were."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...kg.model import Chunk
from ..sentences import sentence_spans

LONGEST = 1000
"""Characters in a chunk. With its title, that is about what the default model reads."""
SHORTEST = 330
"""No cut leaves less than this, where another cut is possible."""
LONGEST_HEADING = 200


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, or a heading of level 1 (outermost) and up, as a reader found it."""

    text: str
    level: int = 0
    page: int | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class _Sentence:
    text: str
    gap: str
    """The white space between it and the sentence before."""
    line: int | None


def chunk(blocks: Iterable[Block]) -> Iterator[Chunk]:
    """Chunks never cross a heading or a page."""
    for headings, paragraphs in _sections(blocks):
        sentences = [sentence for paragraph in paragraphs for sentence in _sentences(paragraph)]
        for run in _runs(sentences):
            text = run[0].text + "".join(sentence.gap + sentence.text for sentence in run[1:])
            yield Chunk(text=text, headings=headings, page=paragraphs[0].page, line=run[0].line)


def _sections(blocks: Iterable[Block]) -> Iterator[tuple[tuple[str, ...], list[Block]]]:
    path: list[Block] = []
    paragraphs: list[Block] = []
    bare: list[Block] = []  # a heading with nothing under it so far; it is text that must be found too
    for block in blocks:
        if not block.text.strip():
            continue
        is_heading = block.level > 0 and len(block.text) <= LONGEST_HEADING
        ends_bare = is_heading and bare and block.level <= bare[0].level
        if ends_bare or (paragraphs and (is_heading or block.page != paragraphs[0].page)):
            yield tuple(heading.text for heading in path), paragraphs or bare
            paragraphs = []
        if is_heading:
            path = [*(heading for heading in path if heading.level < block.level), block]
        else:
            paragraphs.append(block)
        bare = [block] if is_heading else []
    if paragraphs or bare:
        yield tuple(heading.text for heading in path), paragraphs or bare


def _sentences(paragraph: Block) -> Iterator[_Sentence]:
    text, line, previous_start, previous_end = paragraph.text, paragraph.line, 0, 0
    for start, end in sentence_spans(text, LONGEST - SHORTEST):
        if line is not None:
            line += text.count("\n", previous_start, start)
        gap = text[previous_end:start] if previous_end else "\n\n" + text[:start]
        yield _Sentence(text[start:end], gap[:40], line)
        previous_start, previous_end = start, end


def _runs(sentences: list[_Sentence]) -> Iterator[list[_Sentence]]:
    """Cut in two until each part fits, between paragraphs if possible.

    Filling chunks from the top would move every later boundary after an insertion, and all of them would
    be embedded again. A checksum of the sentence picks the cut instead, so the same cuts are found again.
    """
    offsets = [0]
    for sentence in sentences:
        offsets.append(offsets[-1] + len(sentence.gap) + len(sentence.text))
    merits = [(s.gap.count("\n\n") > 0, zlib.crc32(s.text.encode())) for s in sentences]
    pending = [(0, len(sentences))]
    while pending:
        low, high = pending.pop()
        if high - low == 1 or offsets[high] - offsets[low] <= LONGEST:
            yield sentences[low:high]
            continue
        margins = {
            i: min(offsets[i] - offsets[low], offsets[high] - offsets[i]) for i in range(low + 1, high)
        }
        roomy = [(merits[i], margin, i) for i, margin in margins.items() if margin >= SHORTEST]
        cut = max(roomy)[2] if roomy else max(margins, key=margins.__getitem__)
        pending += [(cut, high), (low, cut)]
