"""CSV and its relatives: a row to a message, under a header that names the columns."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ..kg.errors import InputError
from .decoding import MAX_RECORD_CHARS, lines
from .fields import Fields, plain
from .files import File
from .records import HEADING, Bad, Item, LeftOut, guarded

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30


def recognises(head: Sequence[str]) -> bool:
    """Prose can list "text, sender" too, but not among nothing but short names."""
    found = _find_header(head)
    return found is not None and max(map(len, found[2])) <= 40 and ": " not in head[found[0]]


def read(file: File) -> Iterator[Item]:
    text = lines(file)
    head = list(islice(text, _HEADER_WITHIN))
    if not (found := _find_header(head)):
        raise InputError(
            f"No row among the first {_HEADER_WITHIN} names the columns. Add a header with "
            '"content" and with "role" or "speaker".'
        )
    above, delimiter, header = found
    if titles := sum(1 for line in head[:above] if re.search(r"\w", line)):
        yield LeftOut(HEADING, titles)
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    rows = csv.reader(chain(head[above + 1 :], text), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = above + 2 + rows.line_num
        try:
            cells = [cell.strip() for cell in next(rows)]
        except StopIteration:
            return
        except csv.Error as error:
            end = above + 1 + rows.line_num
            yield Bad(line, f'The quotes up to line {end} do not pair ({error}). In a field, write " as "".')
            continue
        if any(cells) and list(map(plain, cells)) != header:
            yield from guarded(line, _row, header, cells, line)


def _find_header(head: Sequence[str]) -> tuple[int, str, list[str]] | None:
    for index, line in enumerate(head[:_HEADER_WITHIN]):
        for delimiter in _DELIMITERS:
            row = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            header = list(map(plain, row))
            fields = Fields(dict.fromkeys(header))
            if fields.is_exchange() or (fields.has("content") and fields.has("role", "speaker", "name")):
                return index, delimiter, header
    return None


def _row(header: list[str], cells: list[str], line: int) -> Iterator[Item]:
    named = max(index for index, name in enumerate(header, 1) if name)
    if len(cells) < named or any(cells[named:]):
        raise InputError(
            f"The row has {len(cells)} fields, and the header names {named}. "
            "Put quotes around a field that holds a separator or a line break."
        )
    return Fields(dict(reversed(list(zip(header, cells, strict=False))))).read(line, conversation=0)
