from datetime import UTC, datetime

import pytest

from whilom import WhilomError
from whilom.kg.model import Claim, Message, Turn
from whilom.retrieval.embedder import OnnxEmbedder
from whilom.retrieval.encoding import Encoding, encode

EMBEDDER = OnnxEmbedder()


def message(text, role="user"):
    return Message(id=text, role=role, text=text, at=datetime(2025, 3, 12, tzinfo=UTC))


def encoded(turn, claims=()):
    return Encoding.unpack(encode([turn], [claims], EMBEDDER)[0])


def test_a_blob_holds_the_words_sentences_claims_and_times_of_a_message():
    text = "I sold the canoe yesterday. It leaked."
    claim = Claim(subject="user", predicate="sold", object="canoe", start=0, end=16)
    encoding = encoded(Turn(message(text)), [claim])
    assert [text[start : start + 4] for start in encoding.word_starts] == ["sold", "cano", "yest", "leak"]
    assert list(encoding.sentence_starts) == [0, 3]
    assert (encoding.passages.shape, encoding.claims.shape, encoding.words.shape) == (
        (1, 384),
        (1, 384),
        (4, 48),
    )
    assert datetime.fromtimestamp(encoding.times[0, 0], UTC).day == 11


def test_a_blob_does_not_depend_on_its_batch():
    turns = [Turn(message(text)) for text in ("One canoe.", "", "Two very different kayaks.")]
    assert encode(turns, [()] * 3, EMBEDDER) == [encode([turn], [()], EMBEDDER)[0] for turn in turns]


def test_a_long_message_is_split_and_a_long_reply_is_not_read():
    text = "The river rose again in the night. " * 50
    assert len(encoded(Turn(message(text))).passages) == 3
    assert len(encoded(Turn(message(text, "assistant"), (message("Any news?"),))).passages) == 0


def test_a_blob_of_a_later_layout_is_refused():
    with pytest.raises(WhilomError, match="Upgrade whilom"):
        Encoding.unpack(b"\x02" + bytes(80))
