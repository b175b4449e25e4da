import numpy as np
import pytest

from whilom.benchmarks.cache import Cache, CachedEmbedder, cached_parse
from whilom.extract.spacy_model import load_pipeline
from whilom.kg.errors import StoreError
from whilom.retrieval.embedder import OnnxEmbedder


def test_a_text_is_made_once_for_each_model(tmp_path):
    def make(texts):
        made.extend(texts)
        return [text.upper().encode() for text in texts]

    made = []
    assert Cache(tmp_path / "c").get("one", ["a", "b", "a"], make) == [b"A", b"B", b"A"]
    assert Cache(tmp_path / "c").get("one", ["c", "b"], make) == [b"C", b"B"]
    Cache(tmp_path / "c").get("two", ["a"], make)
    assert made == ["a", "b", "c", "a"]


def test_cached_vectors_are_the_models_own(tmp_path):
    model, words = OnnxEmbedder(), ["I ", "keep ", "bees."]
    cached = CachedEmbedder(model, Cache(tmp_path / "c"))
    whole, each = model.embed_words(words)
    for _ in range(2):
        assert np.array_equal(cached.embed(words), model.embed(words))
        kept_whole, kept_each = cached.embed_words(words)
        assert np.array_equal(kept_whole, whole) and np.array_equal(kept_each > 0, each > 0)
        assert (kept_each * each).sum(axis=1).min() > 0.999


def test_a_cached_parse_is_the_models_own(tmp_path):
    texts = ["We moved to Porto.  It's lovely!", ""]
    expected = [doc.to_json() for doc in load_pipeline().pipe(texts)]
    for _ in range(2):
        assert [doc.to_json() for doc in cached_parse(Cache(tmp_path / "c"), texts)] == expected


def test_a_damaged_cache_says_to_delete_it(tmp_path):
    (tmp_path / "c").write_text("not a database, though long enough to be taken for one")
    with pytest.raises(StoreError, match="delete the file"):
        Cache(tmp_path / "c")
