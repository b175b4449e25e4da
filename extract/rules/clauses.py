"""Cut a sentence into clauses, and give each the subject and the list items that belong to it.

The grammar is shallow on purpose. It reads left to right and decides from nearby words, so one wrong
tag spoils one clause, where it would send a full parse of the sentence astray.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from .inflection import FORMS
from .lexicon import MOOD, NOUNS, ROLES, VERBS
from .moods import is_inverted
from .phrases import Part, Phrase
from .predication import Clause, read_clause
from .tagging import SUBJECT_PRONOUNS
from .words import Word

_GOVERNING = MOOD["reporting"] | MOOD["believing"] | MOOD["entertaining"] | MOOD["supposing"]
_RELATIVES = ("who", "which", "that")
_PREPOSITIONS_THAT_JOIN = frozenset(
    [
        "since",
        "ever since",
        "after",
        "before",
        "until",
        "as",
        "like",
        "that",
        "so",
        "once",
        "then",
        "considering",
        "given",
    ]
)
_IN_A_NOUN_PHRASE = frozenset(["NN", "NNS", "NNP", "JJ", "CD", "POS", "VALUE", "&"])


@dataclass(slots=True)
class _Segment:
    words: list[Word] = field(default_factory=list)
    opener: str = ""
    mark: str = ""


def find_clauses(words: list[Word]) -> list[Clause]:
    segments = [piece for segment in _segments(words) for piece in _one_verb_each(segment) if piece.words]
    read = [read_clause(segment.words, segment.opener, segment.mark) for segment in segments]
    clauses: list[Clause] = []
    for index, clause in enumerate(read):
        if clause.verb:
            _complete(clause, clauses)
        elif clauses and _is_absorbed(clause, clauses[-1], read[index + 1 :]):
            clauses[-1].words = [*clauses[-1].words, *_joint(words, clauses[-1], clause), *clause.words]
            continue
        clauses.append(clause)
    return clauses


def _joint(words: list[Word], before: Clause, after: Clause) -> list[Word]:
    return words[words.index(before.words[-1]) + 1 : words.index(after.words[0])]


def _segments(words: list[Word]) -> Iterator[_Segment]:
    """Cut at punctuation, at conjunctions, and before a pronoun that can only be a subject."""
    segment = _Segment()
    for index, word in enumerate(words):
        following = next((w for w in words[index + 1 :] if w.tag != "RB"), None)
        is_mark, is_opener = word.tag in (",", ":"), _opens_clause(words, index, following)
        is_subject = word.lower in SUBJECT_PRONOUNS or (
            word.lower in ("it", "you", "there", "that") and following is not None and following.is_finite
        )
        has_content = any(w.tag != "RB" for w in segment.words)
        verbs = [w for w in segment.words if w.tag != "RB"]
        is_asking = (
            has_content
            and (verbs[-1].lemma in ("be", "have", "do") or verbs[-1].tag == "MD")
            and (
                len(verbs) == 1
                or (
                    segment.opener in ("what", "how", "which", "whose")
                    and not any(w.is_verb for w in verbs[:-1])
                )
            )
        )
        if segment.words and (is_mark or is_opener or (is_subject and has_content and not is_asking)):
            yield segment
            segment = _Segment()
        if is_mark:
            segment.mark = segment.mark if segment.mark == ")" else word.text
        elif is_opener:
            segment.opener = word.lower
        else:
            segment.words.append(word)
    if segment.words:
        yield segment


def _opens_clause(words: list[Word], index: int, following: Word | None) -> bool:
    word, before = words[index], words[index - 1] if index else None
    if following is None:
        return word.tag == "CC"
    if word.tag == "CC":
        joins_adjectives = before is not None and before.tag == "JJ" and following.tag == "JJ"
        has_noun = any(w.is_noun for w in words[index + 2 : index + 3])
        return not (joins_adjectives and has_noun)
    if word.lower == "that" and before is not None and before.lemma in _GOVERNING and before.is_verb:
        return any(w.is_finite for w in words[index + 2 :])
    if word.lower == "that":
        is_relative = before is not None and before.is_noun and following.is_finite
        is_joining = following.lower in SUBJECT_PRONOUNS or following.tag in ("PRP$", "DT", "PRP")
        return is_relative or is_joining
    if word.lower == "so" and (following.tag in ("PRP", "PRP$", "DT", "NNP") or following.is_verb):
        return True
    if word.lower in ("after", "since", "before", "ever since") and following.tag == "VBG":
        return True
    if (
        word.lower == "how"
        and following.tag == "TO"
        and before is not None
        and (before.lemma == "learn" or (before.lemma == "know" and index < 3))
    ):
        return False
    return word.tag in ("SUB", "WH") or (
        word.lower in _PREPOSITIONS_THAT_JOIN and following.lower in SUBJECT_PRONOUNS
    )


def _one_verb_each(segment: _Segment) -> Iterator[_Segment]:
    """The builder says the roof is done. The bike I bought is red."""
    words = segment.words
    first = next(
        (i for i, word in enumerate(words) if word.is_finite or (word.is_verb and i == 0)), len(words)
    )
    index = first + 1
    while index < len(words) and (
        words[index].is_verb
        or words[index].tag == "RB"
        or (first == 0 and index == 1 and words[1].tag == "PRP")
    ):
        index += 1
    for second in range(index, len(words)):
        word = words[second]
        if not word.is_finite:
            continue
        start = _start_of_subject(words, second, index)
        main = next((w for w in reversed(words[first:index]) if w.is_verb), words[first])
        is_reported = main.lemma in MOOD["reporting"] | MOOD["believing"] and start < second
        is_joined = words[start - 1].lower in _PREPOSITIONS_THAT_JOIN and start < second
        is_certain = word.lemma in ("be", "have") or word.tag == "MD"
        if (
            words[first].tag == "VBG"
            and first == 0
            and not segment.opener
            and (is_certain or word.tag == "VBZ")
        ):
            is_real = (
                word.tag != "MD"
                and word.tag != "VBD"
                and NOUNS["not_current"].isdisjoint(w.lower for w in words[second:])
                and word.lemma not in ("sound", "seem")
            )
            yield _Segment(words[:second], "" if is_real else "if", "" if is_real else segment.mark)
            yield _Segment(words[second:], "resumed")
        elif is_joined:
            yield _Segment(words[: start - 1], segment.opener, segment.mark)
            yield from _one_verb_each(_Segment(words[start:], words[start - 1].lower))
        elif is_reported or (
            is_certain
            and index < start < second
            and words[start].tag in ("PRP$", "DT")
            and words[start - 1].tag not in ("IN", "TO")
        ):
            yield _Segment(words[:start], segment.opener, segment.mark)
            yield from _one_verb_each(_Segment(words[start:]))
        elif is_certain and words[second - 1].tag != "TO":
            yield _Segment(words[:second], segment.opener, segment.mark)
            yield from _one_verb_each(_Segment(words[second:], "resumed"))
        else:
            word.tag = (
                "VB" if words[second - 1].tag == "TO" else {"VBD": "VBN", "VBZ": "NNS"}.get(word.tag, "NN")
            )
            continue
        return
    yield segment


def _start_of_subject(words: list[Word], verb: int, floor: int) -> int:
    start = verb
    while start > floor and words[start - 1].tag == "RB":
        start -= 1
    end = start
    while start > floor and words[start - 1].tag in _IN_A_NOUN_PHRASE:
        start -= 1
    if start > floor and words[start - 1].tag in ("DT", "PRP$"):
        start -= 1
    return start if start < end else verb


def _last_phrase(clause: Clause) -> Phrase | None:
    return clause.parts[-1].phrase if clause.parts and not clause.parts[-1].is_action else None


def _complete(clause: Clause, before: list[Clause]) -> None:
    """Give a clause what the clauses before it hold for it."""
    _take_lead(clause, before)
    previous = before[-1] if before else None
    if previous is None:
        return
    last, is_attached = _last_phrase(previous), not (clause.opener or clause.mark)
    reports = previous.lemma in _GOVERNING and (
        not last or last.is_pronoun or last.is_time or last.is_adjective
    )
    is_whole = (
        clause.opener == "that"
        and clause.object is not None
        and previous.lemma in MOOD["reporting"] | {"put", "include", "state"}
        and previous.object is None
    )
    if (
        last
        and last.head.lemma in NOUNS["fancies"]
        and (is_attached or clause.opener in ("that", "where"))
        and clause.subject
    ):
        clause.mood = "unreal"
    elif clause.subject and (is_attached or clause.opener in ("that", "like")) and (reports or is_whole):
        clause.governor = previous
    elif clause.opener in _RELATIVES or (is_attached and clause.subject and last and _has_gap(clause, last)):
        is_got = clause.lemma in VERBS["acquiring"] | {"cost", "arrive", "find", "inherit", "meet"}
        link = previous.parts[-1].link if len(previous.parts) > 1 else ""
        is_origin = (
            link in ("from", "at")
            or (link == "with" and clause.lemma != "meet")
            or (link == "for" and last is not None and (last.is_name or last.head.lemma in ROLES))
        )
        is_author = (link == "by" and clause.opener == "which") or (is_origin and is_got)
        if (
            link == "from"
            and not is_got
            and clause.subject
            and not clause.object
            and clause.lemma in VERBS["placing"] | VERBS["transitive"]
        ):
            clause.mood = "unreal"  # in "a vase from the estate, which I've cleaned", either could be meant
        if (
            last
            and last.head.lower in ("someone", "somebody")
            and previous.parts[-1].link in ("as", "from")
            and len(before) == 1
            and not previous.verb
        ):
            clause.opener = "as"  # as someone who lives in Cork
            return
        _relate(
            clause,
            previous.parts[-2].phrase if is_author else last,
            is_first=len(previous.parts) == 1
            or (previous.parts[-1:] != [] and previous.parts[-1].link in ("", "with", "for")),
        )
    elif clause.subject is None and not is_inverted(clause):
        _inherit(clause, before)


def _has_gap(clause: Clause, before: Phrase) -> bool:
    """The bike I bought. Without a gap, the clause is only a sentence run on to the last."""
    return (
        not (before.is_pronoun or before.is_time)
        and (clause.object is None or clause.aim != "")
        and clause.lemma != "be"
    )


def _take_lead(clause: Clause, before: list[Clause]) -> None:
    """Last May, I left. Maya and I met."""
    if not before or before[-1].verb:
        return
    lead = before[-1]
    if (
        clause.opener == "and"
        and not clause.mark
        and clause.subject
        and len(lead.parts) == 1
        and not lead.parts[0].link
    ):
        other = lead.parts[0].phrase
        clause.subject, clause.companion = (
            (other, clause.subject) if other.head.lower == "me" else (clause.subject, other)
        )
    elif (
        clause.opener
        or (lead.particles and clause.subject is None)
        or not all(part.link or part.phrase.is_time or part.phrase.value for part in lead.parts)
    ):
        return
    else:
        clause.fronted = lead.parts + clause.fronted
        clause.adverbs |= lead.adverbs - {"not", "never"}
    clause.opener, clause.mark, clause.words = lead.opener, lead.mark, lead.words + clause.words
    before.pop()
    _take_lead(clause, before)


def _relate(clause: Clause, antecedent: Phrase | None, *, is_first: bool) -> None:
    """My aunt, who lives in Cork. The bike that I bought."""
    is_person = antecedent is not None and (
        antecedent.head.lemma in ROLES or any(w.lemma in ROLES for w in antecedent.words) or is_first
    )
    if (
        antecedent is None
        or antecedent.is_time
        or antecedent.head.lower in ("one", "ones")
        or (clause.opener == "who" and not is_person)
    ):
        clause.mood = "unreal" if clause.subject is None or clause.object is None else clause.mood
        return
    clause.antecedent = antecedent
    if clause.subject is None:
        clause.subject = antecedent
        return
    verb = clause.words.index(clause.verb) if clause.verb in clause.words else len(clause.words)
    later = clause.words[verb + 1 :]
    stranded = next(
        (
            w
            for w, n in zip(later, [*later[1:], None], strict=False)
            if w.tag in ("IN", "TO")
            and (
                n is None
                or n.tag in ("IN", "RB")
                or (
                    n.time
                    and (n.time.text == n.text or n.lower.startswith("last ") or n.lower.endswith(" ago"))
                )
            )
        ),
        None,
    )
    if stranded and clause.object is None:
        clause.particles = [particle for particle in clause.particles if particle != stranded.lower]
        clause.parts = [
            Part(stranded.lower, antecedent, antecedent.first),
            *(replace(p, link="") if p.start is stranded else p for p in clause.parts),
        ]
    elif clause.object is None or (clause.lemma == "call" and len(clause.parts) == 1):
        clause.parts.insert(0, Part("", antecedent, antecedent.first))


def _inherit(clause: Clause, before: list[Clause]) -> None:
    """I live in Cork and work at Apple. My aunt, a vet, lives in Cork."""
    assert clause.verb is not None
    previous, first = before[-1], next(word for word in clause.words if word.is_verb)
    main = next((c for c in reversed(before) if c.antecedent is None and c.mark != "("), previous)
    if previous.antecedent and main.verb and clause.opener == "and" and clause.mark == ",":
        previous = main  # the comma closes the relative clause
    is_resumed = clause.opener == "resumed" or (clause.mark in (",", ")", "-", "—") and not clause.opener)
    if main.verb is None and main.parts and not main.parts[0].link and is_resumed and first.is_finite:
        is_set_off = previous is not main or main.parts[0].phrase.apposed or first.tag == "VBZ"
        if is_set_off:
            clause.subject, clause.qualifiers = main.parts[0].phrase, main.parts[1:]
            clause.words = main.words + clause.words if previous is main else clause.words
            before.remove(main)
    elif (
        clause.mark == ","
        and previous.aim
        and previous.verb
        and previous.verb.tag == "VB"
        and first.tag in ("VB", "VBP")
        and first.lemma not in ("be", "have")
        and previous.subject
    ) or (clause.opener == "so" and previous.lemma == "be" and not previous.parts):
        clause.mood = "unreal"  # more of a list of things to do, or "is so widely known"
    elif clause.opener == "resumed":
        clause.mood = "unreal"  # its subject is a whole clause
    elif previous.verb and clause.opener in ("and", "but", "or", "") and _agrees(clause, first, previous):
        clause.subject, clause.companion, clause.governor = (
            previous.subject,
            previous.companion,
            previous.governor,
        )
        clause.antecedent, clause.opener = previous.antecedent, clause.opener or "and"
        if (
            (first.tag == previous.verb.tag in ("VB", "VBG") and clause.opener != "but" and not clause.mark)
            or (
                first.tag == "VBP"
                and previous.verb.tag == "VB"
                and (previous.aim or previous.modal)
                and first.lemma not in ("be", "have", "need", "want")
            )
            or _has_action(previous, first)
        ):
            _share_verbs(clause, previous, first)
        elif (
            first.tag in ("VB", "VBP")
            and previous.is_perfect
            and not clause.mark
            and previous.words[-1].tag == "NN"
            and first.lemma
            not in VERBS["reacting"] | MOOD["statement_openers"] | {"be", "have", "need", "want"}
            and clause.object
            and not clause.object.determiner
        ):
            clause.mood = "unreal"  # the noun in "camera and drive settings"
        elif (
            first.tag in ("VB", "VBP")
            and first.lemma not in ("be", "have")
            and not (first.lemma in MOOD["statement_openers"] and clause.says("change"))
            and (previous.tense == "past" or any(part.is_action for part in previous.parts[1:]))
        ):
            clause.mood = (
                "unreal"
                if previous.tense != "past" or (first.tag == "VB" and not clause.is_negated)
                else clause.mood
            )


def _agrees(clause: Clause, first: Word, previous: Clause) -> bool:
    is_speaker = previous.subject is None or previous.subject.head.lower in ("i", "we")
    if first.tag == "VBG" and not (
        clause.opener and ((previous.verb and previous.verb.tag == "VBG") or _has_action(previous, first))
    ):
        return False
    is_descriptive = (
        not clause.opener
        and bool(clause.parts)
        and clause.parts[0].link in ("with", "by")
        and previous.tense != "past"
    )
    is_request = first.tag in ("VB", "VBP") and clause.object is not None and clause.object.head.lower == "me"
    if (first.tag == "VBZ" and is_speaker) or is_descriptive or is_request:
        return False
    if not clause.opener and first.tag != "VBZ":
        return (
            is_speaker and previous.mood == "statement" and not is_inverted(previous) and first.tag != "VBP"
        )
    return (
        is_speaker
        or first.tag not in ("VBP", "VB", "VBG")
        or (previous.verb is not None and previous.verb.tag != "VBZ")
    )


def _has_action(previous: Clause, first: Word) -> bool:
    return first.tag in ("VB", "VBG") and any(part.is_action for part in previous.parts)


def _share_verbs(clause: Clause, previous: Clause, first: Word) -> None:
    """I plan to quit and travel. I love to swim and dance."""
    clause.tense, clause.modal, clause.aim = previous.tense, previous.modal, previous.aim
    clause.lead = previous.lead
    clause.is_perfect, clause.is_progressive = previous.is_perfect, previous.is_progressive
    clause.is_negated = clause.is_negated or (previous.is_negated and clause.opener != "but")
    if _has_action(previous, first) and not (
        previous.aim
        and first.tag == "VB"
        and all(p.phrase.head.tag == "VBG" for p in previous.parts if p.is_action)
    ):
        action = next(part for part in reversed(previous.parts) if part.is_action)
        if action is not previous.parts[0]:
            clause.mood = "unreal"
        own = Part(action.link, Phrase([first]), first, is_action=True)
        clause.parts = [own, *(replace(part, is_inner=True) for part in clause.parts)]
        clause.verb, clause.particles = previous.verb, previous.particles


def _is_absorbed(fragment: Clause, clause: Clause, later: list[Clause]) -> bool:
    """Join words with no verb to the clause before them, as another name, a list item or more detail."""
    if fragment.opener not in ("", "and", "or", "as well as", "but") or fragment.mark == ";":
        return False
    leads_on = (
        bool(later)
        and later[0].verb is not None
        and later[0].subject is not None
        and not (later[0].opener and later[0].mark)
    )
    if leads_on and (later[0].opener == "and" or not later[0].opener) and not later[0].mark:
        is_companion = (
            later[0].opener
            and later[0].words[0].lower == "i"
            and len(later[0].words) > 1
            and fragment.opener != "and"
            and (not clause.parts or fragment.words[-1].lemma in ROLES)
        )
        if (
            (not later[0].opener and fragment.opener)
            or is_companion
            or (not later[0].opener and fragment.parts and fragment.parts[0].link)
        ):
            return False
    if not fragment.parts:
        clause.adverbs |= set() if leads_on else fragment.adverbs - {"not", "never"}
        return not leads_on
    first, last = fragment.parts[0], _last_phrase(clause)
    if fragment.says("ended"):
        return False
    is_schedule = (
        clause.verb is not None
        and first.phrase.value is not None
        and first.phrase.value.measure == "frequency"
    )
    if (
        first.is_denied
        or is_schedule
        or (first.link and not leads_on)
        or (first.phrase.is_time and not leads_on and not fragment.opener)
    ):
        if (
            clause.verb
            and first.link
            and fragment.says("change")
            and not first.phrase.is_time
            and not first.phrase.value
        ):
            return False  # dropped Vim, on Helix now
        clause.parts += fragment.parts
    elif first.link or (last is None and not clause.parts):
        return False
    elif fragment.opener or (
        fragment.mark == "," and _is_in_list(fragment, later) and not _is_named_role(last, first.phrase)
    ):
        if fragment.opener == "but" or (
            clause.verb is None and not clause.parts[-1].link and later and later[0].opener == "resumed"
        ):
            return False
        model = next((part for part in reversed(clause.parts) if not part.phrase.is_time), clause.parts[-1])
        if model.link == "of" or (model.is_inner and not clause.parts[0].is_action):
            fragment.parts = [replace(part, is_inner=model.is_inner) for part in fragment.parts]
        first = replace(fragment.parts[0], link=model.link, is_listed=True)
        clause.parts += [first, *fragment.parts[1:]]
    elif last and _is_apposed(last, fragment, clause):
        target = _target_of(first.phrase, clause) or last
        target.apposed.append(first.phrase)
        clause.parts += [part for part in fragment.parts[1:] if clause.verb]
    else:
        return False
    clause.adverbs |= fragment.adverbs - {"not", "never"}
    return True


def _is_in_list(fragment: Clause, later: list[Clause]) -> bool:
    for item in later:
        if item.verb or not item.parts or item.parts[0].link:
            break
        if item.opener:
            return item.opener in ("and", "or")
    return False


def _is_named_role(role: Phrase | None, name: Phrase) -> bool:
    return role is not None and name.is_name and role.head.lemma in ROLES and not role.is_name


def _is_apposed(phrase: Phrase, fragment: Clause, clause: Clause) -> bool:
    other = fragment.parts[0].phrase
    if phrase.is_pronoun or (phrase.is_time and not other.value):
        return False
    is_value = any(word.measure for word in other.words) and len(other.words) <= 3
    names_it = other.is_name or (
        len(other.words) == 1
        and not other.determiner
        and phrase.head.lemma in ROLES
        and other.head.lower not in FORMS
    )
    describes_it = phrase.is_name and (other.determiner is not None or other.owner is not None)
    return (
        is_value
        or names_it
        or describes_it
        or (fragment.mark == ":" and phrase.head.lemma in NOUNS["attributes"])
    )


def _target_of(value: Phrase, clause: Clause) -> Phrase | None:
    """A value belongs to the attribute before it: "my best score in darts, 140"."""
    is_value = any(word.measure for word in value.words)
    attributes = (
        part.phrase for part in reversed(clause.parts) if part.phrase.head.lemma in NOUNS["attributes"]
    )
    return next(attributes, None) if is_value else None
