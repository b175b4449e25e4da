"""One clause: who or what it is about, its verb with tense and aspect, and what follows the verb."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .inflection import FORMS, as_verb
from .lexicon import ADVERBS, AIMS, NOUNS, VERBS
from .phrases import Part, Phrase, read_run
from .words import Word

Mood = Literal["statement", "question", "command", "unreal"]


@dataclass(slots=True, eq=False)
class Clause:
    words: list[Word]
    opener: str = ""
    """The conjunction or relative pronoun before it."""
    mark: str = ""
    """The punctuation before it."""
    subject: Phrase | None = None
    """None if the speaker left themselves out, as in "moved to Leeds"."""
    qualifiers: list[Part] = field(default_factory=list)
    """What follows the subject's noun: "the budget *for the bathroom* is…"."""
    companion: Phrase | None = None
    """Maya, in "Maya and I"."""
    verb: Word | None = None
    tense: Literal["present", "past", "future"] = "present"
    modal: str = ""
    is_perfect: bool = False
    is_progressive: bool = False
    is_passive: bool = False
    is_negated: bool = False
    aim: str = ""
    """How a verb before this one means it: plan, consider, want, start, stop, used or decide."""
    lead: str = ""
    """The words that gave the aim: "need to"."""
    parts: list[Part] = field(default_factory=list)
    fronted: list[Part] = field(default_factory=list)
    adverbs: set[str] = field(default_factory=set)
    particles: list[str] = field(default_factory=list)
    mood: Mood = "statement"
    governor: "Clause | None" = None
    """The clause that reports this one: "she said" for "she said it's late"."""
    antecedent: Phrase | None = None
    """What a relative clause is about."""

    @property
    def lemma(self) -> str:
        return self.verb.lemma if self.verb else ""

    @property
    def object(self) -> Phrase | None:
        """The direct object, or what follows "be"."""
        direct = (part for part in self.parts if not (part.link or part.is_inner or part.is_denied))
        return next((p.phrase for p in direct if not p.phrase.is_time and not _is_adverbial(p.phrase)), None)

    @property
    def is_done(self) -> bool:
        """Whether it tells of something that has happened."""
        return self.tense == "past" or (self.is_perfect and not self.is_progressive)

    def says(self, kind: str) -> bool:
        """Whether it has an adverb of a kind that the lexicon lists."""
        return not ADVERBS[kind].isdisjoint([*self.adverbs, *self.particles])

    def linked(self, *links: str) -> Part | None:
        return next((part for part in (*self.parts, *self.fronted) if part.link in links), None)

    def phrases(self) -> Iterator[Phrase]:
        yield from (part.phrase for part in self.fronted)
        yield from filter(None, (self.companion, self.subject))
        yield from (part.phrase for part in (*self.qualifiers, *self.parts))


def _is_adverbial(phrase: Phrase) -> bool:
    return phrase.value is not None and phrase.value.measure in ("frequency", "weekday")


def read_clause(words: list[Word], opener: str = "", mark: str = "") -> Clause:
    clause = Clause(words, opener, mark)
    start = _first_verb(words)
    before = read_run(words[:start])
    clause.adverbs = before.adverbs
    if start == len(words):
        clause.parts, clause.particles = before.parts, before.particles
        clause.is_negated = not before.adverbs.isdisjoint(("not", "never", "no longer"))
        return clause
    subjects = [
        p
        for p in before.parts
        if not (
            p.link
            or (p.phrase.head.lower in ("all", "both") and len(before.parts) > 1)
            or p.phrase.is_time
            or _is_adverbial(p.phrase)
        )
    ]
    if not subjects and before.parts and before.parts[-1].link in ("since", "after", "as", "before", "until"):
        subjects, clause.opener = before.parts[-1:], before.parts[-1].link
    elif not subjects and len(before.parts) == 1 and not before.parts[0].link and words[start].lemma == "be":
        subjects = before.parts  # today was my last day
    if subjects:
        place = before.parts.index(subjects[-1])
        clause.subject = subjects[-1].phrase
        clause.fronted, clause.qualifiers = before.parts[:place], before.parts[place + 1 :]
    else:
        clause.fronted = before.parts
    after = read_run(words[_read_verbs(clause, start) :])
    clause.parts, clause.particles = after.parts, after.particles
    clause.is_negated = not clause.adverbs.isdisjoint(("not", "never", "no longer"))
    clause.adverbs |= after.adverbs
    if (clause.object and clause.object.article == "no") or "no longer" in clause.adverbs:
        clause.is_negated = True
    return clause


def _first_verb(words: Sequence[Word]) -> int:
    opening = next((index for index, word in enumerate(words) if word.tag != "RB"), 0)
    finite = next((index for index, word in enumerate(words) if word.is_finite), len(words))
    is_subject = finite < len(words) and words[opening].tag in ("VBG", "VBN") and finite > opening
    if words[opening].is_verb and not is_subject:
        return opening
    if finite < len(words) and words[finite].lower == "left" and finite and words[finite - 1].measure:
        return len(words)  # only $60 left on the card
    if finite == len(words) and len(words) > 1 and words[0].lower in ("i", "we"):
        return next((index for index, word in enumerate(words) if word.is_verb), finite)
    return finite


def _read_verbs(clause: Clause, index: int) -> int:
    """Read "have not been planning to move", and return where it ends."""
    words, first = clause.words, clause.words[index]
    clause.tense = (
        "past" if first.tag == "VBD" or (first.tag == "VBN" and first.lower != "been") else "present"
    )
    if first.lower in ("quit", "cut", "hit", "shut") and clause.subject is None:
        clause.tense = "past"
    clause.is_perfect, clause.is_progressive = first.lower == "been", first.tag == "VBG"
    if (
        first.lower == "had"
        and clause.subject is None
        and any(word.lower == "since" or (word.time and word.time.relation == "for") for word in words)
    ):
        clause.tense, clause.is_perfect = "present", True
    is_through = first.lower in ("done", "finished") and [
        word.lower for word in words[index + 1 : index + 2]
    ] == ["with"]
    if clause.subject is None and (
        is_through
        or (first.lower in VERBS["stative"] and first.tag != "VBG" and not any(w.tag == "," for w in words))
    ):
        clause.tense, clause.is_passive = "present", True
    if first.tag == "VBG" and (clause.opener in ("after", "since", "ever since") or first.lower == "having"):
        clause.tense, clause.is_progressive = "present" if first.lower == "having" else "past", False
    if first.lower == "having" and any(
        word.lower in ("worked", "lived", "studied") for word in words[index : index + 3]
    ):
        clause.tense = "past"
    while True:
        word = clause.verb = words[index]
        ahead = _skip_adverbs(clause, index + 1)
        after = words[ahead] if ahead < len(words) else None
        aimed = _read_aim(clause, index)
        if aimed:
            index = aimed
            continue
        if after is None or not after.is_verb or not _is_auxiliary(clause, word, after):
            _read_have_got(clause, after)

            return ahead
        index = ahead


def _skip_adverbs(clause: Clause, index: int) -> int:
    words = clause.words
    while index < len(words) and (words[index].tag == "RB" or words[index].lower in ("all", "both")):
        if words[index].tag != "RB" and not (index + 1 < len(words) and words[index + 1].is_verb):
            break
        clause.adverbs.add(words[index].lower)
        index += 1
    return index


def _is_auxiliary(clause: Clause, word: Word, after: Word) -> bool:
    if word.tag == "MD":
        clause.modal = word.lower
        clause.tense = "future" if word.lower in ("will", "shall") else clause.tense
    elif word.lemma == "do" and after.tag != "VBG":
        pass
    elif word.lemma in ("have", "be") and (
        after.lower in ("been", "got") or (word.lemma == "have" and after.tag != "VBG")
    ):
        clause.is_perfect = True
    elif (
        word.lemma == "be"
        and clause.subject
        and clause.subject.head.lemma in NOUNS["attributes"] | {"pastime", "activity"}
        and after.tag == "VBG"
        and after.lemma not in VERBS["changing"]
    ):
        return False  # my hobby is playing chess
    elif (
        word.lemma == "be"
        and clause.subject
        and not NOUNS["favorite"].isdisjoint(w.lower for w in clause.subject.words)
        and after.lower != "called"
    ):
        return False
    elif word.lemma == "be" and after.tag == "VBG":
        clause.is_progressive = True
    elif word.lemma in ("be", "get") and after.tag in ("VBN", "VBD"):
        # In "she's moved" the 's is "has".
        is_has = word.start == clause.words[max(clause.words.index(word) - 1, 0)].end
        is_active = (
            is_has
            and word.lower == "is"
            and (after is not clause.words[-1] or after.lemma not in ("sell", "go"))
            and (after.lemma in _ACTIVE or after.lemma in VERBS["changing"])
        )
        clause.is_perfect, clause.is_passive = clause.is_perfect or is_active, not is_active
    else:
        return False
    return True


_ACTIVE = frozenset(
    [
        "move",
        "relocate",
        "start",
        "leave",
        "quit",
        "join",
        "become",
        "take",
        "switch",
        "stop",
        "have",
        "go",
        "buy",
        "sell",
        "change",
        "give",
        "transfer",
        "adopt",
        "grow",
        "lose",
        "resign",
        "decide",
    ]
)


def _read_have_got(clause: Clause, after: Word | None) -> None:
    """I've got a dog, but not "I've got back into chess"."""
    is_phrasal = after is not None and after.lower in ("back", "into", "out", "off")
    if (
        not is_phrasal
        and clause.verb
        and clause.verb.lower == "got"
        and clause.is_perfect
        and clause.tense == "present"
    ):
        clause.verb.lemma, clause.is_perfect = "have", False


def _read_aim(clause: Clause, index: int) -> int | None:
    """If the verb at `index` only leads to another, note how, and return where that one is."""
    words, key, ahead = clause.words, clause.words[index].lemma, index
    for _ in range(4):
        ahead = (
            _skip_adverbs(Clause(words), ahead + 1)
            if words[min(ahead + 1, len(words) - 1)].lower != "forward"
            else ahead + 1
        )
        if ahead >= len(words):
            return None
        aim, word = _aim_of(clause, key), words[ahead]
        unlisted = as_verb(word.lower) if key.endswith(" to") and aim in ("plan", "want", "decide") else None
        base, form = FORMS.get(word.lower) or unlisted or (word.lemma, word.tag)
        is_infinitive = key.endswith(" to") and (
            word.tag == "VB" or (form == "VBP" and not word.is_name and not _is_goal(key, word))
        )
        if aim and (is_infinitive or (form == "VBG" and not word.is_name)):
            word.lemma, word.tag = base, "VB" if is_infinitive else "VBG"
            _skip_adverbs(clause, index + 1)
            if aim != "plain" and clause.aim not in ("plan", "consider", "want"):
                clause.aim, clause.lead = aim, key
            if key == "remember" and form == "VBG":
                clause.tense = "past"  # what one remembers doing has been done
            clause.is_progressive = clause.is_progressive and aim == "plain"
            return ahead
        key += " " + word.lower
    return None


def _is_goal(key: str, word: Word) -> bool:
    """ "Going to work" names a place, and "switched to Swift" a thing."""
    return key.split()[0] in ("go", "switch", "get") and not word.is_verb


def _aim_of(clause: Clause, key: str) -> str:
    if key in ("like to", "love to", "prefer to") and clause.modal == "would":
        clause.modal = ""
        return "want"
    if (key == "go to" and not clause.is_progressive) or (key == "use to" and clause.tense != "past"):
        return ""
    if key == "have to" and clause.is_done:
        return "plain"
    return AIMS.get(key, "")
