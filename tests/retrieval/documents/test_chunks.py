import random

from hypothesis import given
from hypothesis import strategies as st

from whilom.retrieval.documents import read_text
from whilom.retrieval.documents.chunks import LONGEST, Block, chunk


def sentences(count):
    rng = random.Random(1)
    words = ["valve", "pump", "seal", "gauge", "pipe", "tank", "filter", "drain"]
    return [f"Step {n} checks the {' '.join(rng.choices(words, k=9))}." for n in range(count)]


def test_long_text_is_cut_between_sentences():
    chunks = read_text(" ".join(sentences(100))).chunks
    assert len(chunks) > 5
    assert all(c.text.startswith("Step") and c.text.endswith(".") for c in chunks)


def test_cuts_fall_between_paragraphs_where_they_can():
    lines = sentences(90)
    paragraphs = [" ".join(lines[n : n + 3]) for n in range(0, 90, 3)]
    chunks = read_text("\n\n".join(paragraphs)).chunks
    assert [p for c in chunks for p in c.text.split("\n\n")] == paragraphs


def test_an_insertion_at_the_top_leaves_later_chunks_alone():
    before = read_text(" ".join(sentences(400))).chunks
    after = read_text(" ".join(["Read this warning before anything else.", *sentences(400)])).chunks
    assert 1 <= len({c.text for c in after} - {c.text for c in before}) <= 3


def test_each_chunk_cites_the_line_it_starts_on():
    lines = sentences(100)
    for passage in read_text("\n".join(lines)).chunks:
        assert passage.text.startswith(lines[passage.line - 1])


def test_a_heading_with_nothing_under_it_is_still_text():
    chunks = read_text("# Plan\n## Buy paint\n## Sand\nUse fine paper.").chunks
    assert [(c.headings, c.text) for c in chunks] == [
        (("Plan", "Buy paint"), "Buy paint"),
        (("Plan", "Sand"), "Use fine paper."),
    ]


@given(st.lists(st.lists(st.sampled_from(["A b. ", "x" * 700, "word " * 90, "\n- i", "  "]), max_size=9)))
def test_chunks_fit_and_hold_all_the_text_once(paragraphs):
    texts = ["".join(parts) for parts in paragraphs]
    chunks = list(chunk(map(Block, texts)))
    assert all(0 < len(c.text) <= LONGEST for c in chunks)
    assert "".join("".join(c.text for c in chunks).split()) == "".join("".join(texts).split())
