"""Admit one reading statement, and rewrite it so that Kùzu can read it in no other way.

Kùzu's read-only mode still copies to and loads from files, so the statement itself has to be checked.
The check does not rest on telling clauses from names: every word that could begin a forbidden clause is
either refused or put in backticks, where it can only be a name.
"""

import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Integral, Real
from uuid import UUID

from .errors import QueryError

MAX_QUERY_CHARACTERS = 100_000
MAX_PARAMETER_DEPTH = 16
PARAMETER_PREFIX = "whilom_"
"""Put before each parameter's name, since Kùzu cannot parse `$create` or `$end`."""

_OPENERS = ("MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL")
_PROCEDURES = ("show_tables", "table_info", "show_connection", "show_functions", "db_version")
# COPY, ATTACH, INSTALL and the rest can only begin a statement, where `_OPENERS` keeps them out.
_CLAUSES = frozenset({"CREATE", "MERGE", "SET", "REMOVE", "DELETE", "DETACH", "LOAD", "CALL"})
_BEFORE_A_NAME = frozenset(
    {*".:,([{|=<>+-*/%^", "AS", "RETURN", "WITH", "DISTINCT", "WHERE", "BY", "UNWIND", "IN"}
    | {"AND", "OR", "XOR", "NOT", "CASE", "WHEN", "THEN", "ELSE", "CONTAINS"}
)
_TOKEN = re.compile(
    r"""(?P<space>\s+|//[^\r\n]*|/\*.*?\*/)
    |(?P<quoted>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|`[^`]*`)
    |(?P<parameter>\$(?:[0-9]+|\w+|`\w+`))
    |(?P<number>[0-9]+(?:[eE][-+]?[0-9]+)?)
    |(?P<word>\w+)
    |(?P<unclosed>['"`]|/\*)
    |(?P<mark>.)""",
    re.VERBOSE | re.DOTALL,
)
_READ_ONLY = "Cypher here only reads the graph: change it with add, remember, correct, retract or forget."


def admit(query: str, params: Mapping[str, object] | None) -> tuple[str, dict[str, object]]:
    """The statement and parameters to hand to Kùzu, or a `QueryError`."""
    if params is not None and not isinstance(params, Mapping):
        raise QueryError(f"params must map names to values, and not be a {type(params).__name__}.")
    tokens = _tokens(query)
    texts = [token[0].upper() for token in tokens]
    first = 1 if texts[0] in ("EXPLAIN", "PROFILE") and len(texts) > 1 else 0
    if texts[first] not in _OPENERS:
        raise QueryError(
            f"A query cannot begin with {tokens[first][0][:40]!r}: begin with MATCH, OPTIONAL MATCH, UNWIND, "
            f"WITH, RETURN or CALL. {_READ_ONLY}"
        )
    if ";" in texts:
        raise QueryError("The query holds more than one statement. Send them one at a time.")
    pieces: list[str] = []
    values: dict[str, object] = {}
    for index, token in enumerate(tokens):
        text = token[0]
        if token.lastgroup == "parameter":
            name = text[1:].strip("`")
            if params is None or name not in params:
                raise QueryError(f"The query uses ${name}, which has no value. Give it one in params.")
            if PARAMETER_PREFIX + name not in values:
                values[PARAMETER_PREFIX + name] = _plain(params[name], name)
            text = f"${PARAMETER_PREFIX}{name} "
        elif texts[index] in _CLAUSES:
            text = _defused(text, texts[max(index - 2, 0) : index], texts[index + 1 : index + 3])
        # Comments are dropped, so that it does not matter where Kùzu thinks they end.
        spaced = index and tokens[index - 1].end() < token.start() and not pieces[-1].endswith(" ")
        pieces.append(f" {text}" if spaced else text)
    return "".join(pieces), values


def _tokens(query: str) -> list[re.Match[str]]:
    """Without spaces, comments and closing semicolons."""
    if not isinstance(query, str):
        raise QueryError(f"A query must be a string, not {type(query).__name__}.")
    if len(query) > MAX_QUERY_CHARACTERS:
        raise QueryError(
            f"The query has {len(query):,} characters and the limit is {MAX_QUERY_CHARACTERS:,}. "
            "Pass long values as parameters."
        )
    _check_text(query, "The query")
    tokens = []
    for token in _TOKEN.finditer(query):
        if token.lastgroup == "unclosed":
            raise QueryError(f"The {token[0]} at character {token.start()} of the query is never closed.")
        if token.lastgroup != "space":
            tokens.append(token)
    while tokens and tokens[-1][0] == ";":
        tokens.pop()
    if not tokens:
        raise QueryError("The query is empty. Try: MATCH (e:Entity) RETURN e.name LIMIT 10")
    return tokens


def _defused(word: str, before: list[str], after: list[str]) -> str:
    """What to write for a word that can begin a clause."""
    calls = word.upper() == "CALL"
    if calls and after[1:] == ["("] and after[0].lower() in _PROCEDURES:
        return word
    if before and before[-1] in _BEFORE_A_NAME and before != ["WITH", "*"]:
        return f"`{word}`"
    if calls:
        raise QueryError(f"CALL may only run {', '.join(f'{name}()' for name in _PROCEDURES)}. {_READ_ONLY}")
    raise QueryError(f"{word.upper()} is not allowed. {_READ_ONLY} If it is a name, write `{word}`.")


def _check_text(text: str, what: str) -> None:
    if found := re.search("[\0\ud800-\udfff]", text):
        raise QueryError(f"{what} holds {found[0]!a}, which is not text. Remove it.")


def _plain(value: object, name: str, depth: int = 0) -> object:
    """A parameter as built-in types, with times in naive UTC, because Kùzu drops an offset."""
    if depth > MAX_PARAMETER_DEPTH:
        raise QueryError(f"${name} is nested more than {MAX_PARAMETER_DEPTH} deep. Flatten it.")
    match value:
        case None | bool():
            return value
        case str():
            _check_text(value, f"${name}")
            return "".join(value)
        case Integral():
            if not -(2**63) <= int(value) < 2**63:
                raise QueryError(f"${name} does not fit in 64 bits. Pass it as a float or a string.")
            return int(value)
        case Real() | Decimal():
            return float(value)
        case datetime():
            try:
                return datetime.combine(value.date(), value.time()) - (value.utcoffset() or timedelta())
            except OverflowError:
                raise QueryError(f"${name} is {value}, outside the years 1 to 9999 in UTC.") from None
        case date():
            return date(value.year, value.month, value.day)
        case timedelta():
            return timedelta(value.days, value.seconds, value.microseconds)
        case UUID():
            return str(value)
        case list() | tuple() | set() | frozenset():
            return [_plain(item, name, depth + 1) for item in value]
        case Mapping() if all(isinstance(key, str) for key in value):
            # Kùzu swaps the values of dicts in a list if their keys differ in order.
            return {_plain(key, name): _plain(value[key], name, depth + 1) for key in sorted(value)}
    raise QueryError(
        f"${name} holds a value of type {type(value).__name__}. Pass strings, numbers, booleans, None, "
        "dates, datetimes, or lists and string-keyed dicts of these."
    )
