import gzip
import json
from datetime import UTC, datetime

import pytest

from whilom.benchmarks import locomo, longmemeval
from whilom.kg.errors import InputError


def test_a_longmemeval_history_holds_no_label(longmemeval_file):
    case = next(longmemeval.read(longmemeval_file))
    assert "answer" not in repr(case.history)
    assert case.history[3].messages == (
        {"id": "3.1", "role": "user", "content": "My ferret is called Biscuit."},
    )
    assert case.history[3].at == datetime(2024, 5, 13, 18, 30, tzinfo=UTC)
    assert (list(case.questions[0].turns), case.session_names["3.1"]) == (["3.1"], "answer_0")


def test_locomo_evidence_is_read_leniently_and_photos_become_text(locomo_file):
    [case] = locomo.read(locomo_file)
    assert [list(q.turns) for q in case.questions if q.is_answerable] == [["0.0", "1.0"], ["0.1"]]
    assert case.history[0].messages[1]["content"] == "Look at this! [photo: a green canoe]"
    assert case.questions[0].query.now == datetime(2024, 4, 3, 10, tzinfo=UTC)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: b"\xef\xbb\xbf" + data])
def test_gzip_and_a_byte_order_mark_change_nothing(longmemeval_file, pack):
    plain = list(longmemeval.read(longmemeval_file))
    longmemeval_file.write_bytes(pack(longmemeval_file.read_bytes()))
    assert list(longmemeval.read(longmemeval_file)) == plain


def test_the_other_benchmarks_file_is_refused(longmemeval_file, locomo_file):
    with pytest.raises(InputError, match=r"chats\.json.* not a LongMemEval file.*question_id"):
        list(longmemeval.read(locomo_file))
    with pytest.raises(InputError, match="not a LoCoMo file"):
        list(locomo.read(longmemeval_file))


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda data: data[:-200], "fails after 2 entries"),
        (lambda data: gzip.compress(data)[:-30], "not whole"),
        (lambda data: b"<html>Not found</html>", "not whole"),
        (lambda data: b"", "not whole"),
        (lambda data: json.dumps({"rows": []}).encode(), "no list"),
        (lambda data: data.replace(b"2024/06/20", b"June"), "entry 1, question_date"),
        (lambda data: data.replace(b', "empty"', b""), "differ in number"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(longmemeval_file, damage, reason):
    longmemeval_file.write_bytes(damage(longmemeval_file.read_bytes()))
    with pytest.raises(InputError, match=reason):
        list(longmemeval.read(longmemeval_file))
