from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest

from whilom.kg.errors import InputError, ModelError
from whilom.retrieval.embedder import DEFAULT_FILE, DEFAULT_MODEL, FOLDER_VARIABLE, OnnxEmbedder

TEXTS = ["I adopted a puppy.", "The invoice is overdue.", "", "word " * 5000, "half \ud83c"]


@pytest.fixture(scope="module")
def vectors():
    return OnnxEmbedder().embed(TEXTS)


@pytest.fixture
def folder(tmp_path, vectors):
    embedder = OnnxEmbedder()
    (tmp_path / "mini").mkdir()
    for file in ("tokenizer.json", DEFAULT_FILE):
        (tmp_path / "mini" / Path(file).name).symlink_to(embedder._path(file))
    return tmp_path / "mini"


def test_rows_are_unit_vectors_that_follow_meaning(vectors):
    assert (vectors.shape, vectors.dtype) == ((5, 384), np.float32)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.argmax(vectors @ OnnxEmbedder().embed_query("my new dog")) == 0


def test_a_vector_depends_on_neither_its_batch_nor_its_thread(vectors):
    embedder = OnnxEmbedder()
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: embedder.embed([text])[0], TEXTS))
    assert np.array_equal(alone, vectors)
    assert embedder.embed([]).shape == (0, 384)


def test_a_cached_model_is_not_fetched_again(vectors, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_: pytest.fail("fetched"))
    assert np.array_equal(OnnxEmbedder().embed(TEXTS[:1]), vectors[:1])


def test_a_failed_fetch_names_the_model_and_the_way_round(monkeypatch):
    def fail(*_):
        raise OSError("no route")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fail)
    with pytest.raises(ModelError, match=r"someone/model \(no route\).*folder"):
        OnnxEmbedder("someone/model").embed(["x"])


def test_the_variable_names_a_folder_with_the_default_model(folder, vectors, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(folder))
    assert OnnxEmbedder().name == DEFAULT_MODEL
    assert np.array_equal(OnnxEmbedder().embed(TEXTS[:1]), vectors[:1])
    monkeypatch.setenv(FOLDER_VARIABLE, str(folder / "gone"))
    with pytest.raises(ModelError, match=FOLDER_VARIABLE):
        OnnxEmbedder().embed(["x"])


def test_settings_that_change_vectors_change_the_name(folder, vectors):
    assert OnnxEmbedder(folder, threads=2).name == "mini"
    for setting in ({"pooling": "cls"}, {"text_prefix": "passage: "}, {"max_tokens": 9}):
        embedder = OnnxEmbedder(folder, **setting)
        assert embedder.name != "mini"
        assert not np.array_equal(embedder.embed(TEXTS[3:4]), vectors[3:4])


def test_a_damaged_model_is_named(folder):
    (folder / "broken.onnx").write_text("not a model")
    with pytest.raises(ModelError, match=r"Cannot load .*broken\.onnx"):
        OnnxEmbedder(folder, file="broken.onnx").embed(["x"])


@pytest.mark.parametrize("setting", [{"pooling": "max"}, {"threads": 0}, {"max_tokens": "many"}])
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        OnnxEmbedder(**setting)
