"""Noun phrases, and the run of them that stands before or after a verb."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from .inflection import FORMS
from .lexicon import NOUNS, ROLES
from .words import Word, render

_LABELS = frozenset(["number", "version", "id", "ip", "email", "phone", "handle", "url"])
"""Values that can follow a noun as part of its phrase: "Python 3.9", "port 7010"."""
_NAMING = frozenset(["called", "named"])
_IN_A_NAME = frozenset(["of", "&", "the", "de", "van", "von", "of the"])


@dataclass(slots=True, eq=False)
class Phrase:
    words: list[Word]
    """Without the determiner and the owner."""
    determiner: Word | None = None
    owner: "Phrase | None" = None
    """Maya, in "Maya's dog"."""
    apposed: list["Phrase"] = field(default_factory=list)
    """What names or describes it again: "my sister, Maya", "a dog called Rex"."""

    @property
    def head(self) -> Word:
        return next((word for word in reversed(self.words) if word.is_noun), self.words[-1])

    @property
    def text(self) -> str:
        return (
            render(self.words)
            if self.owner is None
            else f"{possessive(self.owner.text)} {render(self.words)}"
        )

    @property
    def first(self) -> Word:
        return self.owner.first if self.owner else self.determiner or self.words[0]

    @property
    def article(self) -> str:
        return self.determiner.lower if self.determiner else ""

    @property
    def is_mine(self) -> bool:
        return self.article in ("my", "our")

    @property
    def is_pronoun(self) -> bool:
        return len(self.words) == 1 and self.words[0].tag in ("PRP", "PRP$", "DT", "WH")

    @property
    def is_name(self) -> bool:
        return self.head.is_name and self.article in ("", "the") and self.owner is None

    @property
    def is_adjective(self) -> bool:
        return self.words[-1].tag in ("JJ", "VBN") and self.determiner is None and not self.head.is_noun

    @property
    def is_time(self) -> bool:
        return self.words[-1].tag == "TIME"

    @property
    def value(self) -> Word | None:
        """The phrase's value, if it is nothing else: "about $40"."""
        bare = [word for word in self.words if word.lower not in NOUNS["approximations"]]
        return bare[0] if len(bare) == 1 and bare[0].measure and self.owner is None else None


@dataclass(slots=True, eq=False)
class Part:
    """A phrase with the preposition before it. A direct object has none."""

    link: str
    phrase: Phrase
    start: Word
    is_action: bool = False
    """The phrase is a verb: "to swim", "swimming"."""
    is_inner: bool = False
    """It belongs to an action before it, and not to the clause's own verb."""
    is_listed: bool = False
    """It follows "and" or a comma, and has the link of the part before it."""
    is_denied: bool = False
    """"Tea, not coffee"."""


@dataclass(slots=True)
class Run:
    parts: list[Part] = field(default_factory=list)
    adverbs: set[str] = field(default_factory=set)
    particles: list[str] = field(default_factory=list)


def read_run(words: Sequence[Word]) -> Run:
    """Read words that hold no finite verb."""
    run, index, link, is_inner = Run(), 0, None, False
    while index < len(words):
        word, after = words[index], words[index + 1] if index + 1 < len(words) else None
        phrase, end = _noun_phrase(words, index, follows_link=link is not None)
        is_action = _is_action(word, link) and (phrase is None or (word.tag != "VBG" and not word.is_name))
        if is_action:
            word.lemma = FORMS[word.lower][0] if word.lower in FORMS else word.lemma
            phrase, end = Phrase([word]), index + 1
        if word.lower in _NAMING and run.parts and after:
            name, end = _noun_phrase(words, index + 1, follows_link=True)
            if name:
                for part in name.words:
                    part.tag = "NNP"
                run.parts[-1].phrase.apposed.append(name)
        elif (
            link
            and link.lower == "of"
            and word.lower in ("mine", "ours")
            and run.parts
            and run.parts[-1].phrase.head.lemma in ROLES
        ):
            run.parts[-1].phrase.determiner = replace(
                run.parts[-1].phrase.first, text="my", lower="my", tag="PRP$"
            )  # a friend of mine
            link, end = None, index + 1
        elif phrase:
            start = link or phrase.first
            is_denied = words.index(start) > 0 and words[words.index(start) - 1].lower == "not"
            run.parts.append(
                Part(link.lower if link else "", phrase, start, is_action, is_inner, False, is_denied)
            )
            link, is_inner = None, is_inner or is_action
        elif word.tag in ("IN", "TO"):
            if link and not is_inner and not any(part.link for part in run.parts):
                run.particles.append(link.lower)
            link = word
        elif word.tag == "RP" and link is not None and link.tag == "TO":
            run.parts.append(Part("to", Phrase([word]), link, is_action=True))  # to back up my photos
            link, is_inner = None, True
        elif (
            word.lower in ("over", "around")
            and run.parts
            and after is not None
            and (after.tag in ("DT", "PRP$") or after.is_noun)
        ):
            link = word
        elif word.tag == "RP" and not is_inner and not any(part.link for part in run.parts):
            run.particles.append(word.lower)
        elif word.tag == "RP" and after is not None and after.tag in ("DT", "PRP$"):
            link = word  # over the weekend
        elif word.tag == "RB":
            run.adverbs.add(word.lower)
        index = max(end, index + 1)
    if link and link.lower in ("in", "on") and not is_inner:
        run.particles.append(link.lower)
    return run


def _is_action(word: Word, link: Word | None) -> bool:
    is_base = FORMS.get(word.lower, ("", ""))[1] == "VBP"
    is_infinitive = link is not None and link.tag == "TO" and (word.tag == "VB" or (is_base and word.is_verb))
    return is_infinitive or (word.is_verb and word.tag != "MD" and word.lower not in _NAMING)


def _noun_phrase(words: Sequence[Word], start: int, *, follows_link: bool) -> tuple[Phrase | None, int]:
    index, determiner = start, None
    if words[start].tag == "PRP":
        return Phrase([words[start]]), start + 1
    while index < len(words) and words[index].tag in ("DT", "PRP$"):
        determiner, index = words[index], index + 1
    owner, taken = None, list[Word]()
    while index < len(words):
        word = words[index]
        if word.tag == "POS" and taken and _continues(words, index + 1, [], has_determiner=True):
            owner, taken, determiner = Phrase(taken, determiner, owner), [], None
        elif word.tag == "POS" and taken:
            return Phrase([*taken, word], determiner, owner), index + 1  # Trader Joe's
        elif _continues(words, index, taken, has_determiner=bool(determiner or owner)):
            taken.append(word)
        else:
            break
        index += 1
    if taken:
        return Phrase(taken, determiner, owner), index
    if owner:
        return owner, index
    return (Phrase([determiner]) if determiner else None), index


def _continues(words: Sequence[Word], index: int, taken: list[Word], *, has_determiner: bool) -> bool:
    """Whether the word at `index` belongs to the phrase that has been `taken` so far."""
    if index >= len(words):
        return False
    word, last = words[index], taken[-1] if taken else None
    after = words[index + 1] if index + 1 < len(words) else None
    has_noun = last is not None and last.is_noun
    is_modifier = after is not None and (after.is_noun or after.tag == "JJ")
    if last and last.tag in ("VALUE", "TIME") and len(taken) > 1 and taken[-2].is_noun:
        return word.is_name or (word.is_noun and last.measure == "frequency" and " " not in last.text)
    if last and last.tag == "TIME" and not has_determiner:
        return False
    if word.is_noun or word.tag == "&":
        return not (
            last and last.tag == "NNS" and word.tag == "NN" and after is None and word.lower == "home"
        )
    if word.tag == "JJ":
        return (
            not has_noun
            or (is_modifier and after is not None and after.is_noun and word.lower != "due")
            or (
                last is not None and len(last.text) <= 2 and last.is_name  # O negative
            )
        )
    if word.tag in ("CD", "VALUE"):
        is_label = word.measure in _LABELS and not (word.tag == "CD" and after and after.tag == "NNS")
        is_first = last is None or (last.tag not in ("VALUE", "CD") and (has_determiner or last.tag != "JJ"))
        return is_label or (has_determiner and is_modifier) if has_noun else is_first or word.tag == "CD"
    if word.tag == "TIME":
        return not taken and (not has_determiner or is_modifier)
    if word.lower in NOUNS["approximations"] and not taken and after and after.tag in ("CD", "VALUE"):
        return word.lower != "like"
    if word.lower == "only" and has_determiner and not taken:
        return True
    if word.lower in NOUNS["intensifiers"] or word.lower in ("most", "more", "full-time", "part-time"):
        return (
            not has_noun
            and after is not None
            and (after.tag == "JJ" or (word.lower.endswith("time") and is_modifier))
        )
    if word.tag in ("VBN", "VBG", "VBD") and after and word.lower not in _NAMING:
        is_inside = has_determiner or (last is not None and last.tag in ("JJ", "CD"))
        return (
            (
                after.is_noun
                and ((is_inside and not has_noun) or (word.tag == "VBG" and has_noun and after.tag != "NNP"))
            )
            or (word.tag == "VBG" and is_inside and not has_noun)
            or (word.tag == "VBG" and last is not None and last.tag == "NN" and not has_determiner)
        )
    if (
        word.tag == "VBG"
        and (after is None or after.tag in ("IN", ","))
        and last is not None
        and last.tag == "NN"
        and word.lower
        in ("watching", "climbing", "riding", "dancing", "racing", "making", "training", "skating")
    ):
        return True  # bird watching
    if word.tag == "VBG" and after is None:
        return last is not None and last.tag in ("NN", "JJ") and not has_determiner  # rock climbing
    if word.lower == "to" and after is not None and after.lower in FORMS:  # Born to Run
        return _joins_a_name(words, index, last)
    return word.lower in _IN_A_NAME and _joins_a_name(words, index, last)


def _joins_a_name(words: Sequence[Word], index: int, last: Word | None) -> bool:
    """Bank of America. Lord of the Rings."""
    following = [word for word in words[index + 1 : index + 3] if word.lower != "the"]
    is_inside = last is not None and ((last.text[0].isupper() and last.is_name) or last.lower == "of")
    return is_inside and bool(following) and following[0].is_name and following[0].text[0].isupper()


def every_phrase(phrase: Phrase) -> Iterator[Phrase]:
    """A phrase, its owners, and what is apposed to it."""
    yield phrase
    if phrase.owner:
        yield from every_phrase(phrase.owner)
    yield from phrase.apposed


def possessive(owner: str) -> str:
    return owner + (
        "'" if owner.endswith("s") and owner[-2:-1].islower() and owner.split()[-1].islower() else "'s"
    )
