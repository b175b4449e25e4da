"""A sentence as words: contractions spelled out, values and time phrases whole, each with its place."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ..times import TimeSpan, find_times
from .lexicon import FILLERS, OPENING_FILLERS, SPELLINGS, TAGS
from .screening import Sentence
from .values import find_values

_TOKEN = re.compile(
    r"""(?P<title>"[^"]+"|`[^`]+`|(?<!\w)'(?:[^']|(?<=\w)'(?=\w))+'(?!\w))
    |(?P<word>w/o?(?!\w)|\b(?-i:AB|[A-DO])[-−](?![\w-])|\b(?:Dr|Mr|Mrs|Ms|Prof|St|Jr|Sr)\.|[\w█]+(?:(?:[-./&+_]|'(?!(?:s|m|re|ve|ll|d)\b))[\w█]+)*(?:\+\+?|\#)?)
    (?P<clitic>'(?:s|m|re|ve|ll|d)\b|(?<=s)'(?!\w))?
    |(?P<mark>[,;:()&@—–]|->|→|(?<!\w)-+|-+(?!\w))""",
    re.VERBOSE | re.IGNORECASE,
)
_CLITICS = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'": "'s"}
_MARKS = {",": ",", "&": "&", "@": "IN", "->": "TO", "→": "TO"}
_CONTRACTS_IS = frozenset(
    ["it", "he", "she", "that", "there", "here", "what", "who", "where", "how", "everything"]
)
_TIME_LINKS = frozenset(
    ["on", "in", "at", "by", "until", "till", "since", "for", "from", "to", "before", "after", "during"]
)
_LONGEST_PHRASE = 4
_STAND_INS = {"TIME": "today", "VALUE": "42", "NNP": "Acme"}


@dataclass(slots=True, eq=False)
class Word:
    text: str
    """As typed, unless it is part of a contraction or a chat spelling."""
    start: int
    end: int
    tag: str = ""
    """A Penn Treebank tag, or SUB, WH, VALUE or TIME. Empty until the tagger has given one."""
    lemma: str = ""
    lower: str = ""
    measure: str = ""
    """What kind of value it is, if it is one."""
    time: TimeSpan | None = None

    def __post_init__(self) -> None:
        self.lower = self.lower or self.text.lower()
        self.lemma = self.lemma or self.lower

    @property
    def is_verb(self) -> bool:
        return self.tag.startswith("VB") or self.tag == "MD"

    @property
    def is_finite(self) -> bool:
        return self.tag in ("VBP", "VBZ", "VBD", "MD")

    @property
    def is_noun(self) -> bool:
        return self.tag.startswith("NN")

    @property
    def is_name(self) -> bool:
        return self.tag == "NNP"


def render(words: Sequence[Word]) -> str:
    """Words as text again, with no space where the message had none."""
    text = ""
    for before, word in zip([None, *words], words, strict=False):
        is_attached = before is None or (before.end == word.start and not word.text[0].isalpha())
        text += word.text if is_attached or word.text == "," or word.tag == "POS" else " " + word.text
    return text


def read_words(sentence: Sentence, at: datetime) -> list[Word]:
    words, position = [], 0
    for whole in _wholes(sentence.text, at):
        words += [*_tokens(sentence.text, position, whole.start), whole]
        position = whole.end
    words += _tokens(sentence.text, position, len(sentence.text))
    for word in words:
        word.start += sentence.start
        word.end += sentence.start
    return _without_fillers(list(_join_phrases(_unriddled(list(_with_apostrophes(words))))))


def _with_apostrophes(words: list[Word]) -> Iterator[Word]:
    """At the start of a clause, "were living" is "we're living"."""
    for before, word, after in zip([None, *words], words, [*words[1:], None], strict=False):
        opens = (
            before is None
            or (before.tag in (",", ":") and not any(w.text.istitle() for w in words))
            or before.lower in ("so", "now")
        )
        if (
            word.text == "were"
            and opens
            and after
            and (after.lower.endswith("ing") or TAGS.get(after.lower) in ("IN", "RB"))
        ):
            yield from (replace(word, text=text, lower="", lemma="") for text in ("we", "are"))
        else:
            yield word


def _unriddled(words: list[Word]) -> list[Word]:
    """ "Guess who moved" is "I moved"."""
    if [word.lower for word in words[:2]] != ["guess", "who"] or len(words) < 3:
        return words
    verb = {"is": "am", "has": "have"}.get(words[2].lower, words[2].text)
    return [
        Word("I", words[0].start, words[1].end),
        replace(words[2], text=verb, lower="", lemma=""),
        *words[3:],
    ]


def for_tagger(words: Sequence[Word]) -> tuple[str, list[int]]:
    """The sentence in the plain form that the tagger was trained on, and where each word ends in it."""
    text, ends = "", []
    for word in words:
        shown = _STAND_INS.get(word.tag, word.text)
        text += shown if word.lower in ("'s", ",") or not text else " " + shown
        ends.append(len(text))
    return text[:1].upper()[:1] + text[1:] + ".", ends


def _wholes(text: str, at: datetime) -> list[Word]:
    """Time phrases and values, in order. A time phrase keeps the measure of the value in it."""
    titles = (
        [match.span() for match in _TOKEN.finditer(text) if match["title"]]
        if re.search("[\"'`]", text)
        else []
    )
    values = [v for v in find_values(text) if not any(start <= v.start < end for start, end in titles)]
    wholes = []
    for span in find_times(text, at):
        start, end = span.start_char, span.end_char
        inside = [value for value in values if value.start < end and start < value.end]
        if any(a <= start < b for a, b in titles) or any(v.start < start or v.end > end for v in inside):
            continue
        values = [value for value in values if value not in inside]
        first = span.text.split()[0]
        if first.lower() in _TIME_LINKS and first != span.text:
            wholes.append(
                Word(first, start, start + len(first), "IN", lower=SPELLINGS.get(first.lower(), ""))
            )
            start = end - len(span.text[len(first) :].lstrip())
        measure = "duration" if span.relation == "for" else "date"
        wholes.append(Word(text[start:end], start, end, "TIME", measure=measure, time=span))
    for start, end, measure in values:
        if measure == "rate" and not any(0 <= start - other.end <= 16 for other in values):
            if text[start:end].lower() == "an hour":
                wholes.append(Word(text[start:end], start, end, "VALUE", measure="duration"))
            continue
        if text[start:end].lower() == "one day" and re.search(r"\b(?:to|will|i) $|^$", text[:start], re.I):
            continue
        amounts = (
            other
            for other in values
            if other.measure in ("number", "duration", "distance", "money")
            or text[other.start : other.end].lower() == "an hour"
        )
        if re.fullmatch(
            r"(?:each|every) (?:day|morning|night|week|month)|daily", text[start:end], re.I
        ) and any(0 <= start - other.end <= 12 for other in amounts):
            measure = "rate"  # two hours each day
        tag = {"number": "CD", "ordinal": "JJ", "rate": "RB"}.get(measure, "VALUE")
        wholes.append(Word(text[start:end], start, end, tag, measure=measure))
    return sorted(wholes, key=lambda word: word.start)


def _tokens(text: str, start: int, end: int) -> Iterator[Word]:
    if text.startswith("'s", start) and start:
        yield Word("'s", start, start + 2)
        start += 2
    for match in _TOKEN.finditer(text, start, end):
        if match["title"]:
            yield Word(match["title"][1:-1].strip(" ,."), *match.span(), "NNP")
        elif match["mark"]:
            lower = {"@": "at", "->": "to", "→": "to"}.get(match[0], "")
            yield Word(match[0], *match.span(), _MARKS.get(match[0], ":"), lower=lower)
        else:
            yield from _spelled_out(match)


def _spelled_out(match: re.Match[str]) -> Iterator[Word]:
    text, lower, clitic = match["word"], match["word"].lower(), (match["clitic"] or "").lower()
    if lower + clitic in SPELLINGS and clitic:
        text, clitic = SPELLINGS[lower + clitic], ""
    elif lower in SPELLINGS and not (text.isupper() and len(text) > 1):
        text = SPELLINGS[lower]
    elif lower.endswith("n't"):
        text = f"{lower[:-3]} not"
    elif re.fullmatch("a+nd", lower):
        text = "and"
    for part in text.split():
        yield Word(part, *match.span("word"))
    if clitic:
        spelled = "is" if clitic == "'s" and lower in _CONTRACTS_IS else _CLITICS.get(clitic, clitic)
        yield Word(spelled, match.end("word"), match.end())


def _join_phrases(words: list[Word]) -> Iterator[Word]:
    """Make one word of each fixed phrase, such as "no longer"."""
    index = 0
    while index < len(words):
        for size in range(min(_LONGEST_PHRASE, len(words) - index), 0, -1):
            group = words[index : index + size]
            phrase = " ".join(word.lower for word in group)
            if size == 1 or phrase in TAGS or phrase in FILLERS:
                yield (
                    group[0]
                    if size == 1
                    else Word(render(group), group[0].start, group[-1].end, lower=phrase)
                )
                index += size
                break


def _without_fillers(words: list[Word]) -> list[Word]:
    kept: list[Word] = []
    for word, following in zip(words, [*words[1:], None], strict=False):
        opens = not kept or kept[-1].tag in (",", ":")
        is_set_off = (
            following is None
            or following.tag in (",", ":")
            or following.lower in ("i", "my", "we", "our")
            or word.lower == "sorry"
        )
        is_filler = (
            word.lower in FILLERS and not word.tag and not (word.lower in ("ok", "okay") and not opens)
        )
        opens_idly = word.lower in OPENING_FILLERS and (
            (is_set_off and opens) or (not kept and word.lower in TAGS)
        )
        if is_filler or (opens_idly and not (kept and word.lower in ("and", "but", "so"))):
            continue
        if not (opens and word.tag in (",", ":") and word.text != "(") and not (
            not kept and word.lower == "so"
        ):
            kept.append(word)
    return kept
