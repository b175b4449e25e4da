import numpy as np
import pytest

from whilom.retrieval.vectors import VectorIndex, quantise, restore


def unit_vectors(count, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(count, 384)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_a_byte_a_dimension_keeps_the_direction():
    vectors = unit_vectors(20)
    assert (restore(quantise(vectors)) * vectors).sum(axis=1).min() > 0.9995


def test_search_agrees_with_a_plain_product_when_rows_arrive_one_at_a_time():
    vectors, index = unit_vectors(50), VectorIndex()
    assert [index.add(vector[None])[0] for vector in vectors] == list(range(50))
    rows, cosines = index.search(vectors[7], 3)
    assert list(rows) == list(np.argsort(-(vectors @ vectors[7]))[:3])
    assert index.cosines(vectors[7], rows) == pytest.approx(cosines, abs=1e-3)


def test_an_empty_index_finds_nothing():
    assert len(VectorIndex().search(unit_vectors(1)[0], 5)[0]) == 0


def test_the_applications_own_faiss_keeps_its_threads():
    import faiss

    before, index = faiss.omp_get_max_threads(), VectorIndex()
    faiss.omp_set_num_threads(3)
    try:
        index.add(np.eye(4, dtype=np.float32))
        index.search(np.ones(4, np.float32), 2)
        assert faiss.omp_get_max_threads() == 3
    finally:
        faiss.omp_set_num_threads(before)
