"""Where one claim stands: its slot (rule 1), and what it closes in other slots."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import Stemmer

from .echoes import GUESSES, MEANT
from .entities import Entities, gives_alias
from .model import Claim, RecordedClaim
from .names import name_key, without_currency
from .ontology import Vocabulary
from .topics import Topic

_FUNCTION_WORDS = frozenset("a an the my our of to for in on at with and s is has was".split())  # noqa: SIM905
_SAID_OF_ANY_TASTE = frozenset(
    ["food", "film", "music", "book", "game", "eat", "drink", "watch", "play", "go", "do"]
)
"""Who likes "horror films" or "watching horror" likes "horror"."""


def _deed(stem: str) -> str:
    """When the inspectors come is when they inspect."""
    return re.sub(r"(?<=\w{5})[eo]r$", "", stem)


def _doing(claim: Claim) -> str:
    """Who quits smoking is no longer a smoker."""
    is_doer = claim.predicate in ("is", "works_as") and claim.object.endswith("er")
    return claim.object.split()[-1][:-2] + "ing" if is_doer else ""


def _core(phrase: str) -> str:
    head, *rest = re.split(r"(?<=\w) (?:of|for|with|from|in|on|at) ", phrase)
    return " ".join([head, *(word for piece in rest for word in piece.split() if not word.islower())])


class Slot(NamedTuple):
    subject: str
    predicate: str
    """Opposites share the name of the first of them."""
    about: str
    value: str | None
    """Each value of a many-valued predicate has a slot of its own. None in a one-valued slot."""
    negated: bool
    is_event: bool


class Cue(NamedTuple):
    """What a closing and the claims that it may reach have in common, so that each finds the other."""

    subject: str
    predicate: str
    negated: bool
    word: str


@dataclass(frozen=True, slots=True)
class Closing:
    """What a claim closes. An empty predicate, topic or set of words stands for any."""

    subject: str
    predicate: str
    about: str
    words: tuple[str, ...]
    reach: Literal["same", "narrower", "wider", "named"]
    """Which objects it takes in: the same one, those with more words or with fewer, or any that it names."""
    negated: bool = False
    kind: str = ""
    spares_lasting: bool = False
    spares_plans: bool = False

    def cues(self) -> list[Cue]:
        words = (*self.words, "") if self.reach == "wider" and self.words else self.words or ("",)
        return [Cue(self.subject, self.predicate, self.negated, word) for word in words]

    def reaches(self, other: "Placement") -> bool:
        if (
            other.slot is None
            or self.about not in ("", other.slot.about)
            or (self.spares_lasting and other.is_lasting)
        ):
            return False
        if self.predicate not in ("", *other.predicates):
            return False
        own = frozenset(self.words)
        if self.reach == "same":
            return (
                bool(own & other.words) and (own ^ other.words) <= _SAID_OF_ANY_TASTE
            ) or own == other.words
        if self.reach == "wider":
            return other.words <= own
        if other.record.claim.kind == "plan" and (self.spares_plans or (own and own.isdisjoint(other.core))):
            return False  # selling the van leaves the plan to buy a shed for the van
        # Giving up coffee leaves the coffee table alone.
        is_other_thing = (
            bool(self.kind and other.kind) and self.kind not in other.kinds and own != other.words
        )
        implied = frozenset() if other.is_lasting else other.implied
        if own <= other.words | implied and not is_other_thing:
            return True
        is_named = bool(self.words) and (self.words[-1] in other.words or other.is_product)
        return (
            self.reach == "named"
            and bool(other.words)
            and other.words <= own
            and is_named
            and not is_other_thing
        )


@dataclass(frozen=True, slots=True)
class Placement:
    record: RecordedClaim
    slot: Slot | None
    value: str
    """Claims of a slot with the same value are evidence for the same fact."""
    subjects: tuple[str, ...]
    predicates: tuple[str, ...]
    words: frozenset[str]
    core: frozenset[str]
    """Its names, and its words up to the first preposition."""
    implied: frozenset[str]
    """Other words by which an ending may name it: its verb, and the types of its object."""
    kinds: tuple[str, ...]
    is_lasting: bool
    closings: tuple[Closing, ...]
    topic: Topic | None

    @property
    def kind(self) -> str:
        return next(iter(self.kinds), "")

    @property
    def is_product(self) -> bool:
        return "tool" in self.kinds or "medicine" in self.kinds

    def cues(self) -> list[Cue]:
        if self.slot is None or self.slot.is_event:
            return []
        return [
            Cue(subject, predicate, self.slot.negated, word)
            for subject in self.subjects
            for predicate in (*self.predicates, "")
            for word in ("", *self.words, *self.implied)
            if predicate or word
        ]


class Placer:
    def __init__(self, vocabulary: Vocabulary, entities: Entities) -> None:
        self._vocabulary, self._entities = vocabulary, entities
        self._stemmer = Stemmer.Stemmer("english")

    def place(self, record: RecordedClaim) -> Placement:
        claim, vocabulary = record.claim, self._vocabulary
        subject, target = self._entities.resolve(claim.subject).key, self._entities.resolve(claim.object).key
        predicate = vocabulary.canonical(claim.predicate)
        about = " ".join(sorted(self.stems(claim.about)))
        negated, is_event = claim.stance == "deny", claim.kind == "event"
        holds_one = (claim.exclusive or vocabulary.holds_one(predicate)) and not (negated or is_event)
        compared = name_key(claim.value) if claim.value and (holds_one or not claim.measure) else target
        is_name = vocabulary.holds_one(predicate) and not claim.measure  # Orbital is not Orbit
        value = compared if is_name else " ".join(self._stemmer.stemWords(compared.split()))
        slot = None
        is_idle = predicate in GUESSES  # a guess that nothing earlier bore out
        if claim.stance != "end" and not is_idle and not gives_alias(claim, record.message.speaker):
            opposites = () if negated or is_event or holds_one else vocabulary.opposites(predicate)
            family = min(
                (predicate, *(other for other in opposites if vocabulary.opposites(other) == (predicate,)))
            )
            slot = Slot(
                subject,
                predicate if len(opposites) != 1 else family,
                about,
                None if holds_one else value,
                negated,
                is_event,
            )
        is_favorite = predicate.startswith("favorite_")
        kinds = vocabulary.types_of(claim.object)
        verb = (
            ()
            if claim.kind == "plan" or (vocabulary.holds_one(predicate) and predicate.startswith("has"))
            else self.stems(predicate.replace("_", " "))
        )
        is_shared = claim.measure == "choice" and not claim.subject_type and record.message.role == "user"
        is_shared = is_shared or (predicate == "name" and record.message.role == "user")  # "Max, not Rex"
        is_current = slot is not None and not (negated or is_event or record.is_over)
        return Placement(
            record=record,
            slot=slot,
            value=f"{predicate} {value}",
            subjects=tuple({subject, name_key(record.message.speaker)}) if is_shared else (subject,),
            predicates=(predicate, "likes") if is_favorite else (predicate,),
            words=frozenset(self.stems(target)),
            core=frozenset(self.stems(_core(claim.object))),
            implied=frozenset(
                (
                    *verb,
                    *self.stems(_doing(claim)),
                    *self.stems(" ".join(k for k in kinds[:2] if " " not in k)),
                )
            ),
            kinds=kinds,
            is_lasting=is_favorite or vocabulary.is_lasting(predicate),
            closings=() if is_idle else tuple(self._closings(record, subject, predicate, about)),
            topic=self._topic(record, subject) if claim.measure and is_current else None,
        )

    def stems(self, phrase: str) -> tuple[str, ...]:
        words = (word for word in without_currency(name_key(phrase)).split() if word not in _FUNCTION_WORDS)
        return tuple(self._stemmer.stemWords([self._vocabulary.synonym(word) for word in words]))

    def _closings(self, record: RecordedClaim, subject: str, predicate: str, about: str) -> Iterator[Closing]:
        claim = record.claim
        words = self.stems(self._entities.resolve(claim.object).key)
        kind = self._vocabulary.type_of(claim.object)
        if old := self.stems(self._entities.resolve(claim.replaces).key) if claim.replaces else ():
            # A bare number names a value only within its measure, which is the topics' business.
            is_number = all(word.rstrip("%").isdigit() for word in old)
            is_open = claim.stance == "correct" or (claim.changed and not is_number)
            kind_of_old = self._vocabulary.type_of(claim.replaces)
            yield Closing(
                subject,
                "" if is_open else predicate,
                "",
                old,
                "same" if set(old) < set(words) else "named",  # oat milk replaces milk, but not soy milk
                kind=kind_of_old,
                spares_lasting=is_open and claim.stance != "correct",
                spares_plans=claim.kind != "plan" and claim.activity != "decide" and predicate != MEANT,
            )
        if claim.stance in ("end", "deny"):
            if words or (predicate and not claim.object):
                reach: Literal["named", "narrower"] = "named" if claim.stance == "end" else "narrower"
                yield Closing(
                    subject,
                    predicate,
                    about,
                    words,
                    reach,
                    kind=kind,
                    spares_lasting=not predicate,
                    spares_plans=claim.activity != "cancel",
                )
        elif claim.kind != "event" and not record.is_over:
            yield Closing(subject, predicate, about, words, "wider", negated=True)
            for opposite in self._vocabulary.opposites(predicate):
                yield Closing(subject, opposite, about, words, "same")
            if claim.stance == "correct" and not (old or claim.measure or claim.exclusive):
                yield Closing(subject, predicate, about, (), "narrower")
            if claim.changed and self._vocabulary.holds_one(predicate) and not claim.measure:
                yield Closing(
                    subject, predicate, "", (), "narrower"
                )  # a move ends the flat and the country too

    def _topic(self, record: RecordedClaim, subject: str) -> Topic:
        claim = record.claim
        is_speaker = subject == name_key(record.message.speaker)
        words = tuple(map(_deed, self.stems(claim.topic)))

        def names(phrase: str) -> frozenset[str]:
            return frozenset(map(_deed, self.stems(" ".join(w for w in phrase.split() if not w.islower()))))

        subject_words = () if is_speaker else tuple(map(_deed, self.stems(claim.subject)))
        return Topic(
            record=record,
            subject=subject,
            is_animate=is_speaker or claim.subject_type in ("person", "pet"),
            is_speaker=is_speaker,
            verb=frozenset(self.stems(claim.predicate.replace("_", " "))),
            is_tool="tool" in self._vocabulary.types_of(claim.object),
            subject_words=frozenset(subject_words),
            words=frozenset(words),
            head=(words or subject_words or ("",))[-1],
            names=names(claim.topic) | (frozenset() if is_speaker else names(claim.subject)),
            context=frozenset(map(_deed, self.stems(claim.context))),
            context_names=names(claim.context),
            value=frozenset(
                self.stems(claim.value or claim.object)
                if claim.measure == "choice"
                else (claim.value or claim.object).split()
            ),
            replaces=frozenset(
                self.stems(claim.replaces)
                if claim.measure == "choice"
                else without_currency(name_key(claim.replaces.replace(",", ""))).rstrip("%").split()
            ),
        )
