import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whilom.importers import json_values
from whilom.importers.files import File
from whilom.kg.errors import InputError

DATA = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)


def values(text):
    return list(json_values.values(File("a.json", lambda: io.BytesIO(text.encode()))))


@given(st.lists(DATA, max_size=5), st.sampled_from([None, 1]), st.integers(1, 20))
def test_blocks_of_any_size_give_what_the_standard_parser_gives(items, indent, block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "_BLOCK", block)
        assert [value.data for value in values(json.dumps(items, indent=indent))] == items


def test_each_value_has_its_line():
    assert [value.line for value in values('// saved\n[\n {"a":\n 1},\n\n {},\n]\n{}')] == [3, 6, 8]


def test_reading_goes_on_after_a_bad_line():
    found = values('{"a": 1}\n{"a": \n{"a": 3}\n{"a": "cut')
    assert [(item.line, getattr(item, "data", "bad")) for item in found] == [
        (1, {"a": 1}),
        (2, "bad"),
        (3, {"a": 3}),
        (4, "bad"),
    ]


def test_a_list_that_was_cut_short_says_so():
    assert "cut short" in values('[{"a": 1},\n')[-1].reason


def test_deep_nesting_is_refused():
    assert "nested too deeply" in values("[" * 200_000)[0].reason


def test_a_value_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(json_values, "MAX_RECORD_CHARS", 100)
    assert len(values(json.dumps([{"a": "x" * 50}] * 20))) == 20
    with pytest.raises(InputError, match="over 100 characters"):
        values(json.dumps([{"a": "x" * 200}]))
