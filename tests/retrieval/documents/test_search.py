from collections import defaultdict
from datetime import UTC, datetime

import pytest

from whilom.retrieval.documents import DocumentSearch, encode_document, read_text
from whilom.retrieval.embedder import OnnxEmbedder

MODEL = OnnxEmbedder()
MANUAL = """\
# Boat manual
## Engine
Change the oil every 100 hours.
## Galley
The stove burns spirit. Part number ZX-4471.
## Lifejackets
They must be replaced every ten years.
"""


class Shelf:
    """The documents of a layer."""

    def __init__(self, **texts):
        self.documents, self.document_vectors, self.document_arrivals = {}, {}, []
        self.document_times = defaultdict(lambda: datetime(2025, 1, 1, tzinfo=UTC))
        for name, text in texts.items():
            self.put(name, text)

    def put(self, name, text):
        self.documents[name] = read_text(text, document_id=name)
        self.document_vectors[name] = encode_document(self.documents[name], MODEL, None)
        self.document_arrivals.append(name)


@pytest.fixture
def search():
    searcher = DocumentSearch(MODEL)
    return lambda query, *shelves: searcher.search(shelves, query, None, 10)


@pytest.mark.parametrize(
    ("query", "source"),
    [
        ("motor lubricant", "Boat manual > Engine, line 3"),
        ("ZX-4471", "Boat manual > Galley, line 5"),
        ("lifejackets", "Boat manual > Lifejackets, line 7"),
    ],
)
def test_a_passage_is_found_by_meaning_word_or_heading_and_cites_its_place(search, query, source):
    best = search(query, Shelf(boat=MANUAL))[0]
    assert (best.kind, best.document_id, best.source) == ("document", "boat", source)
    assert sum(best.why.values()) == pytest.approx(best.score)


def test_an_unrelated_query_finds_nothing(search):
    assert search("Who composed Tosca?", Shelf(boat=MANUAL)) == []
    assert search("oil", Shelf()) == []


def test_layers_are_ranked_together(search):
    shelves = Shelf(boat=MANUAL), Shelf(salad="Dress the salad with olive oil.")
    assert search("oil change interval", *shelves)[0].document_id == "boat"
    assert search("salad dressing", *shelves)[0].document_id == "salad"


def test_an_index_that_caught_up_equals_a_fresh_one(search):
    shelf = Shelf(boat=MANUAL, salad="Dress the salad with olive oil.")
    for hours in range(200, 207):
        shelf.put("boat", MANUAL.replace("100", str(hours)))
        live, fresh = search("oil", shelf), DocumentSearch(MODEL).search([shelf], "oil", None, 10)
        assert [hit.text for hit in live] == [hit.text for hit in fresh]
        assert [hit.score for hit in live] == pytest.approx([hit.score for hit in fresh], abs=1e-5)
        assert [hit.text for hit in live if "hours" in hit.text] == [f"Change the oil every {hours} hours."]


def test_adding_again_embeds_only_what_changed():
    class Counting:
        def embed(self, texts):
            embedded.extend(texts)
            return MODEL.embed(texts)

    embedded = []
    old, new = read_text(MANUAL), read_text("\n\n" + MANUAL.replace("ten", "five"))
    blob = encode_document(new, Counting(), (old, encode_document(old, MODEL, None)))
    assert embedded == ["Boat manual\nLifejackets\nThey must be replaced every five years."]
    assert blob == encode_document(new, MODEL, None)
