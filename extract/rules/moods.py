"""Which clauses state something, and which ask, command, wish or suppose."""

from itertools import dropwhile

from .lexicon import MOOD
from .predication import Clause, Mood

_QUESTION_WORDS = frozenset(["what", "how", "why", "where", "when", "which", "who", "whose"])


def mark_moods(clauses: list[Clause], *, is_asked: bool) -> None:
    """Set the mood of each clause of a sentence. `is_asked` if it ends in a question mark."""
    is_supposed = False
    for index, clause in enumerate(clauses):
        previous = clauses[index - 1] if index else None
        if clause.opener in _QUESTION_WORDS and clause.words[0].tag == "TO" and clause.subject:
            clause.opener, clause.governor = "", None  # "where to go" was over before this clause began
        is_supposed = (is_supposed and clause.opener != "but") or _supposes(clause, previous)
        if is_supposed:
            clause.mood = "unreal"
        elif clause.mood == "statement":
            clause.mood = _mood(clause, previous, is_asked=is_asked and index == len(clauses) - 1)
        if clause.opener in ("if", "unless") and previous and previous.tense == "future":
            previous.mood = "unreal"


def _supposes(clause: Clause, previous: Clause | None) -> bool:
    """Say I moved. If I quit, I lose the flat."""
    first = clause.words[0]
    if clause.lemma in MOOD["supposing"] and (first is clause.verb or clause.tense == "future"):
        return True
    is_aside = clause.subject is not None and clause.subject.head.lower in ("it", "that", "this", "you")
    opens = previous is None or bool(clause.mark) or previous.verb is None
    return clause.opener in ("if", "unless", "even if") and opens and not is_aside


def _mood(clause: Clause, previous: Clause | None, *, is_asked: bool) -> Mood:
    is_asking = (
        clause.opener in _QUESTION_WORDS
        and previous is None
        and clause.opener != "when"
        and not clause.antecedent
    )
    if is_asking or is_inverted(clause):
        return "question"
    is_hoped = (
        previous is not None
        and clause.opener == "and"
        and previous.verb is None
        and not MOOD["doubting"].isdisjoint(previous.adverbs)
    )
    if is_hoped or clause.modal in MOOD["unreal_modals"] or not MOOD["doubting"].isdisjoint(clause.adverbs):
        return "unreal"
    if (
        previous
        and previous.mood == "command"
        and not (clause.mark or clause.opener not in ("", "that"))
        and previous.words[-1].lower in ("saying", "claiming", "pretending", "stating")
    ):
        return "unreal"
    is_purpose = (previous is not None and previous.aim in ("want", "plan", "consider")) or (
        previous is not None and previous.mood == "unreal"
    )
    if (
        is_purpose
        and not clause.governor
        and not clause.antecedent
        and (
            clause.opener == "that"
            or (clause.opener == "so" and clause.is_negated and clause.tense == "present")
        )
    ):
        return "unreal"  # I want a routine, so I don't forget
    if clause.governor:
        return "statement" if _passes_on(clause.governor) else "unreal"
    if clause.antecedent:
        return _relative_mood(clause, previous)
    if clause.opener in MOOD["factive_openers"]:
        return "statement"
    is_placing = (
        clause.opener == "where"
        and clause.lemma in ("live", "work")
        and not clause.modal
        and previous is not None
        and any(p.is_name for p in previous.phrases())
    )
    if clause.opener in MOOD["unreal_openers"] or (
        clause.opener in ("when", "where", "after", "while") and _is_timeless(clause) and not is_placing
    ):
        return "unreal"
    if previous and clause.opener == "and" and previous.mood != "statement":
        shares_subject = clause.subject is previous.subject and not (
            clause.mark and clause.is_done and previous.mood == "command"
        )
        if shares_subject or (
            not clause.mark and (previous.governor or previous.opener in ("if", "whether"))
        ):
            return previous.mood
    if _is_command(clause):
        return "command"
    is_about_speaker = clause.subject is not None and clause.subject.first.lower in ("i", "we", "my", "our")
    has_tag = (
        clause.verb is not None
        and any(word.tag == "," for word in clause.words)
        and (clause.is_done or clause.subject is not None)
    )  # moved to Leeds, any tips?
    return "question" if is_asked and not (has_tag or (is_about_speaker and clause.verb)) else "statement"


def is_inverted(clause: Clause) -> bool:
    """Do I need one? Is my bike too big?"""
    words = [word for word in clause.words if word.tag != "RB"]
    if clause.fronted and clause.subject is None:
        words = list(dropwhile(lambda word: not word.is_verb, words))
    if len(words) < 2 or not (words[0].is_finite or words[0].tag == "VB") or clause.subject:
        return clause.opener in ("what", "how") and bool(clause.mark)
    is_auxiliary = words[0].tag == "MD" or words[0].lemma in ("be", "do", "have")
    asks = words[0].lower in ("is", "are", "does", "did", "has") or (
        words[0].tag == "MD" and not words[1].is_verb
    )
    asks = asks and not (clause.is_negated and words[1].tag in ("VB", "VBN"))  # didn't renew it
    is_subject = not clause.mark or words[1].lower in ("that", "this", "my", "our", "the", "there", "these")
    return is_auxiliary and (
        words[1].tag == "PRP"
        or (asks and clause.opener not in ("resumed", "and", "but", "who", "which", "that") and is_subject)
    )


def _passes_on(governor: Clause) -> bool:
    """Whether what a clause reports is given as true."""
    subject = governor.subject
    is_speaker = subject is None or subject.head.lower in ("i", "we")
    if governor.lemma == "be" and governor.mood == "statement":  # I'm glad that…, the thing is…
        return not governor.is_negated and not any(
            w.lower in ("worried", "afraid", "scared", "possible", "like") for w in governor.words
        )
    if governor.mood == "command":
        return governor.lemma in (
            "remember",
            "note",
            "know",
            "forget",
            "keep",
            "add",
            "mention",
            "put",
            "include",
            "state",
        )
    if governor.mood != "statement" or (
        governor.is_negated and governor.lemma not in ("believe", "realize", "realise", "mention")
    ):
        return False
    if governor.lemma in MOOD["believing"]:
        return governor.is_negated or (
            is_speaker and governor.tense == "present" and not governor.is_progressive
        )
    return governor.lemma in MOOD["reporting"]


def _relative_mood(clause: Clause, previous: Clause | None) -> Mood:
    """ "A job that pays well" may not exist, but "my aunt, who lives in Cork" does."""
    assert clause.antecedent is not None
    if previous and previous.verb is None and previous.opener in _QUESTION_WORDS:
        return "unreal"  # how many hours I worked
    if (
        previous
        and clause.opener == "that"
        and any(
            p.phrase is clause.antecedent and p.link in ("in", "at", "near") and p.phrase.is_name
            for p in previous.parts[1:]
        )
    ):
        return "unreal"  # in "cafes in Rome that open late", it is not Rome that does
    if clause.opener == "who" and not clause.mark and clause.antecedent.head.tag == "NNS":
        return "unreal"  # "my friends who ski" are only some of them
    is_known = (
        clause.antecedent.is_name
        or clause.antecedent.head.is_name
        or clause.antecedent.article in ("my", "our", "the")
    )
    is_real = previous is not None and previous.mood == "statement" and previous.aim in ("", "start", "stop")
    if clause.subject is clause.antecedent:
        is_known = is_known or (is_real and clause.opener == "which" and clause.lemma == "bring")
        return "statement" if is_known or (is_real and previous and previous.lemma == "have") else "unreal"
    bare = clause.antecedent
    if len(bare.words) == 1 and bare.head.tag == "NNS" and not (bare.determiner or bare.owner or clause.mark):
        return "unreal"  # "books I have read" names none
    return "statement" if clause.is_done or clause.is_perfect or bool(clause.mark) else "unreal"


def _is_timeless(clause: Clause) -> bool:
    return clause.tense != "past"


def _is_command(clause: Clause) -> bool:
    first = next((word for word in clause.words if word.is_verb), None)
    if first is None or clause.verb is None or clause.subject is not None or first.tag not in ("VB", "VBP"):
        return False
    is_softened = not clause.adverbs.isdisjoint(
        ("please", "always", "never", "just")
    ) and first.lemma not in ("love", "hate")
    is_habit = not clause.adverbs.isdisjoint(
        ("still", "really", "currently", "usually", "mostly", "anymore", "any more")
    )
    is_for_me = clause.object is not None and clause.object.head.lower in ("me", "us")
    has_plain_verb = (
        (clause.lemma in MOOD["statement_openers"] and not (clause.opener or is_for_me))
        or first.lower in ("quit", "hit")
        or (first.lower == "have" and clause.linked("until", "till") is not None)
        or (first.lower in ("cut", "shut") and bool(clause.particles))
        or (clause.lemma in ("like", "eat") and clause.is_negated)
        or (
            first.lower == "have"
            and (
                clause.is_perfect
                or (
                    clause.object is not None
                    and clause.object.article != "the"
                    and clause.object.head.lower not in ("look", "day", "it")
                )
            )
        )
    )
    return (is_softened and first.lower not in ("quit", "hit")) or not (is_habit or has_plain_verb)
