"""Turn messages into claims with no language model."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from ...kg.echoes import GUESSES
from ...kg.model import REDACTED, USER, Claim, Turn
from ...kg.ontology import Vocabulary
from ..spacy_model import load_pipeline
from .answers import spell_out_answer
from .clauses import find_clauses
from .constructions import claims_of
from .corrections import corrected
from .idioms import idioms
from .moods import mark_moods
from .nicknames import nicknames
from .revisions import revisions
from .scene import Scene
from .screening import CHANGING, Sentence, plain, sentences_to_read
from .substance import has_substance
from .tagging import tag
from .upshots import upshots
from .words import Word, for_tagger, read_words

if TYPE_CHECKING:
    from spacy.tokens import Doc

_LONGEST_NAME = 120
_SHORT_MESSAGE = 300
"""In a longer one, a word of change need not be about every sentence."""
_pipeline_lock = threading.Lock()


def _parse_with_spacy(texts: Sequence[str]) -> Iterable["Doc"]:
    pipeline = load_pipeline()
    with _pipeline_lock:  # spaCy's string store is not thread-safe
        return list(pipeline.pipe(texts))


class _Passage:
    """A sentence to read. `span` is set if it stands for other words of the message."""

    def __init__(self, sentence: Sentence, turn: Turn, span: tuple[int, int] | None = None) -> None:
        self.words: list[Word] = read_words(sentence, turn.message.at)
        self.is_asked = sentence.text.rstrip("!\"') ").endswith("?")
        self.span = span


class RuleExtractor:
    """Reads English with spaCy's tagger, a lexicon and a shallow grammar. The model loads on first use.

    `parse` stands in for `nlp.pipe`, for example to put a cache in front of it.
    """

    name = "rules-1"

    def __init__(self, parse: Callable[[Sequence[str]], Iterable["Doc"]] | None = None) -> None:
        self._parse = parse or _parse_with_spacy

    def extract(self, turns: Sequence[Turn], vocabulary: Vocabulary) -> list[list[Claim] | None]:
        passages = [_passages(turn) for turn in turns]
        self._tag([passage for group in passages for passage in group], vocabulary)
        return [self._claims(turn, group, vocabulary) for turn, group in zip(turns, passages, strict=True)]

    def _claims(self, turn: Turn, passages: list[_Passage], vocabulary: Vocabulary) -> list[Claim] | None:
        try:
            return self._read(turn, passages, vocabulary).claims
        except (LookupError, ValueError, StopIteration, RecursionError):
            # A sentence that trips the grammar must not cost the user the message, or the rest of a batch.
            logging.getLogger("whilom").exception("The rules failed on message %r.", turn.message.id)
            return None

    def _tag(self, passages: list[_Passage], vocabulary: Vocabulary) -> None:
        shown = [for_tagger(passage.words) for passage in passages]
        docs = self._parse([text for text, _ in shown]) if passages else []
        for passage, doc, (_, ends) in zip(passages, docs, shown, strict=True):
            tag(passage.words, doc, ends, vocabulary)

    def _read(self, turn: Turn, passages: list[_Passage], vocabulary: Vocabulary) -> Scene:
        @cache
        def earlier() -> Scene | None:
            if not turn.previous:
                return None
            before = Turn(turn.previous[-1], turn.previous[:-1])
            self._tag(group := _passages(before), vocabulary)
            return self._read(before, group, vocabulary)

        text = turn.message.text
        scene = Scene(turn.message, vocabulary, earlier)
        scene.is_changing = len(text) <= _SHORT_MESSAGE and bool(CHANGING.search(plain(text)))
        sentences = []
        for passage in passages:
            clauses = find_clauses(passage.words)
            mark_moods(clauses, is_asked=passage.is_asked)
            for clause in clauses:
                if clause.mark == "(":  # an aside speaks of the subject around it
                    scene.cast += filter(
                        None, (scene.refer(c.subject) for c in clauses if c.mark == ")" and c.subject)
                    )
                claims = claims_of(scene, clause)
                if passage.span:
                    claims = [
                        replace(c, start=passage.span[0], end=passage.span[1], confidence=0.75)
                        for c in claims
                    ]
                scene.claims += [claim for claim in claims if has_substance(scene, claim)]
                scene.mention(clause)
            if turn.message.role == "user" and not passage.span:
                scene.claims += revisions(scene, clauses)
                sentences.append((passage.words, clauses))
        scene.claims += [*nicknames(scene), *upshots(scene)]
        for words, clauses in sentences:
            scene.claims += idioms(scene, words, clauses)
        scene.claims = list(_sound(corrected(scene), turn))
        return scene


def _passages(turn: Turn) -> list[_Passage]:
    sentences = sentences_to_read(turn)
    passages = [_Passage(sentence, turn) for sentence in sentences]
    answer = spell_out_answer(turn) if sentences else None
    if answer:
        meanings, reply = answer
        span = (reply.start, reply.start + len(reply.text))
        passages = [*(_Passage(Sentence(meaning, 0), turn, span) for meaning in meanings), *passages]
    return [passage for passage in passages if passage.words]


def _sound(claims: list[Claim], turn: Turn) -> Iterator[Claim]:
    """Each claim once, without those that rest on erased text or that the message itself ends."""
    ended = [
        set(claim.object.lower().split())
        for claim in claims
        if claim.stance == "end" and claim.object and claim.predicate not in GUESSES
    ]
    ended += [set(claim.replaces.lower().split()) for claim in claims if claim.replaces]
    seen, filled = set(), set()
    for claim in claims:
        texts = (claim.subject, claim.predicate, claim.object, claim.value, claim.replaces)
        key = (claim.subject.lower(), claim.predicate, claim.object.lower(), claim.stance, claim.past)
        is_granted = (
            claim.predicate.startswith("has")
            and claim.stance == "assert"
            and not claim.changed
            and claim.kind == "state"
            and not claim.amount
        )
        is_ended = is_granted and any(words <= set(claim.object.lower().split()) for words in ended)
        is_unfit = any(REDACTED in text or len(text) > _LONGEST_NAME for text in texts)
        is_hearsay = turn.message.role == "assistant" and (
            claim.subject == USER or not (claim.measure or claim.kind == "event")
        )
        slot = (claim.subject, claim.predicate, claim.about, claim.past)
        is_single = claim.exclusive and claim.stance == "assert" and claim.kind != "instruction"
        is_second = is_single and slot in filled and not claim.changed  # it is of something else
        if not (key in seen or is_ended or is_unfit or is_hearsay or is_second):
            filled.update([slot] * is_single)
            seen.add(key)
            yield replace(
                claim, topic=claim.topic.replace(REDACTED, ""), context=claim.context.replace(REDACTED, "")
            )
