import numpy as np
import pytest

from whilom.kg.errors import InputError, ModelError
from whilom.retrieval.embedder import OpenAIEmbedder


def rows(*vectors):
    return 200, {"data": [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)][::-1]}


def test_texts_go_in_batches_and_come_back_in_order_as_unit_rows(server):
    server.script = [rows([3, 4], [0, 2]), rows([5, 0])]
    embedder = OpenAIEmbedder(server.url, "small", "key", batch_size=2, max_characters=4, dimensions=2)
    assert embedder.name == "openai:small dimensions=2"
    assert embedder.embed(["harbour", "", "\ud83c"]) == pytest.approx(np.array([[0.6, 0.8], [0, 1], [1, 0]]))
    assert [request["body"]["input"] for request in server.requests] == [["harb", "."], ["?"]]
    assert server.requests[0]["path"] == "/v1/embeddings"
    assert server.requests[0]["headers"]["Authorization"] == "Bearer key"


@pytest.mark.parametrize(
    "reply", [rows(), rows([]), rows("AAAA"), rows([1, None]), rows([[1], [2]]), (200, {"choices": []})]
)
def test_a_reply_without_vectors_is_refused(server, reply):
    server.script = [reply]
    with pytest.raises(ModelError, match="'chatty' is an embedding model"):
        OpenAIEmbedder(server.url, "chatty").embed_query("tide")


def test_a_change_of_dimensions_is_refused(server):
    server.script = [rows([1, 0]), rows([1, 0, 0])]
    embedder = OpenAIEmbedder(server.url, "small")
    embedder.embed_query("tide")
    with pytest.raises(ModelError, match="3 dimensions where 2"):
        embedder.embed_query("tide")


def test_a_model_must_be_named(server):
    with pytest.raises(InputError, match="model=''"):
        OpenAIEmbedder(server.url, "")
