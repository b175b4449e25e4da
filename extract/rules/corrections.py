"""Taking back what was said: "sorry, I meant walnuts", "it's 4B, not 4D"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz import fuzz

from ...kg.echoes import GUESSES, MEANT, REVISED
from ...kg.model import Claim
from .lexicon import CORRECTIONS, finder
from .phrases import Phrase
from .predication import Clause
from .scene import Scene
from .screening import CORRECTING, plain
from .values import comparable, find_values, number_in
from .wording import is_contentful

_HINTING = finder(CORRECTIONS["hints"])
_HESITATING = re.compile(
    r"(?:\w+,? ){0,2}(?:wait|no|actually|technically)\b(?! (?:more|longer|idea|one|way))", re.I
)
_ORIGINS = ("born_in", "grew_up_in")
"""A town and its country can both hold, so only a correction replaces one of these."""
_SHORT = 100
_MISTYPED = 65
"""How alike, out of 100, a word and its correction are taken to be."""
_OPENINGS = (
    "sorry",
    "oops",
    "whoops",
    "wait",
    "actually",
    "no,",
    "no ",
    "hang on",
    "hold on",
    "ah",
    "ugh",
    "argh",
)


def corrected(scene: Scene) -> list[Claim]:
    """The scene's claims, marked as corrections if the message is one."""
    text = scene.message.text[:400]
    is_starred = text.count("*") == 1 and "*" in (text[0], text[-1])
    is_sure = (
        is_starred
        or bool(CORRECTING.search(plain(text)))
        or (len(text) < 130 and bool(_HINTING.search(plain(text))))
    )
    old = next(_wrong_values(scene, is_sure=is_sure), None)
    is_likely = (
        (
            text.lower().startswith(_OPENINGS)
            or (scene.is_terse and bool(_HESITATING.match(text) or re.search(r", sorry\W*$", text)))
        )
        and len(text) < 120
        and not scene.is_changing
    )
    is_contrast = any(part.is_denied for clause in scene.clauses for part in clause.parts) and len(text) < 160
    if not (is_sure or is_likely or is_contrast) or len(scene.message.text) > 400:
        return scene.claims
    stated = [
        c
        for c in scene.claims
        if c.stance == "assert" and c.kind != "event" and not c.past and c.predicate not in GUESSES
    ]
    stated = [c for c in stated if not (old and c.object.lower() == old.lower())]
    if not is_sure and any(claim.changed for claim in stated):
        return scene.claims
    for claim in stated:
        holds_one = (
            bool(claim.measure and claim.measure != "choice")
            or claim.exclusive
            or scene.vocabulary.holds_one(claim.predicate)
            or (is_sure and claim.predicate in _ORIGINS)
        )
        wrong = old or (_same_kind(scene, claim) if (is_sure and len(text) < _SHORT) or holds_one else "")
        if wrong or (is_sure and holds_one):
            fixed = replace(
                claim,
                stance="correct",
                replaces=wrong or claim.replaces,
                changed=claim.changed or bool(claim.measure),
            )
            return [
                fixed if c is claim else c
                for c in scene.claims
                if not (old and c.object.lower() == old.lower())
            ]
    restated = list(_restated(scene, old, is_sure=is_sure)) if is_sure or not stated else []
    if is_sure and not restated and (CORRECTING.search(plain(text)) or re.search(r"\bwrong\b", text)):
        return [
            replace(c, stance="correct") if (c.predicate, c.stance) == (REVISED, "assert") else c
            for c in scene.claims
        ]
    return [*(c for c in scene.claims if not restated or c.predicate not in GUESSES), *restated]


def _wrong_values(scene: Scene, *, is_sure: bool) -> Iterator[str]:
    """Not 4D. I said Corolla. I never studied law."""
    for clause in scene.clauses:
        yield from (part.phrase.text for part in clause.parts if part.is_denied)
    for clause in scene.clauses if is_sure else ():
        if (
            clause.lemma == "tell"
            and clause.tense == "past"
            and clause.parts[1:]
            and clause.parts[0].phrase.head.lower == "you"
        ):
            yield from (p.phrase.text for p in clause.parts[1:2] if not p.link and is_contentful(p.phrase))
        is_quoted = clause.lemma in ("say", "write", "type", "put") and clause.tense == "past"
        if (
            (is_quoted or clause.is_negated)
            and clause.parts
            and not clause.parts[0].phrase.is_pronoun
            and not clause.parts[0].is_action
            and (is_contentful(clause.parts[0].phrase) or clause.parts[0].phrase.value)
        ):
            yield clause.parts[0].phrase.text


def _same_kind(scene: Scene, new: Claim) -> str:
    """The value that the speaker last gave the same predicate."""
    earlier = _own_last_turn(scene)
    said = (
        [c for c in earlier.claims if (c.subject, c.predicate) == (new.subject, new.predicate)]
        if earlier and (new.kind != "plan" or scene.is_terse)
        else []
    )
    return said[0].object if len(said) == 1 and said[0].object != new.object else ""


def _own_last_turn(scene: Scene) -> Scene | None:
    earlier = scene.earlier()
    while earlier and not (earlier.message.speaker == scene.message.speaker and earlier.claims):
        earlier = earlier.earlier()
    return earlier


def _right_value(scene: Scene) -> tuple[Clause, Phrase] | None:
    def offers(clause: Clause) -> bool:
        is_it = clause.subject is None or clause.subject.head.lower in ("it", "that", "he", "she", "they")
        is_contrast = clause.verb is None and any(part.is_denied for part in clause.parts[1:])
        if clause.subject is None and any(part.phrase.value for part in clause.fronted):
            return True  # 54, typed it wrong
        return is_contrast or (
            not (clause.is_negated or clause.antecedent or clause.opener == "which")
            and (
                clause.lemma in ("mean", "make")
                or (clause.lemma == "say" and clause.tense == "present")
                or (
                    is_it
                    and (
                        clause.lemma in ("be", "")
                        or (clause.subject is not None and clause.tense == "present")
                    )
                )
            )
        )

    for clause in sorted(filter(offers, scene.clauses), key=lambda clause: clause.verb is None):
        for part in (*(clause.fronted if clause.subject is None else ()), *clause.parts):
            for phrase in (*part.phrase.apposed, part.phrase):
                is_cue = bool(CORRECTING.search(phrase.text)) or phrase.head.lower in (
                    "wait",
                    "no",
                    "sorry",
                    "mistake",
                    "bad",
                    "brain",
                    "thanks",
                )
                is_value = (
                    is_contentful(phrase)
                    or any(word.measure for word in phrase.words)
                    or bool(scene.types(phrase))
                )
                is_value = is_value and (
                    len(scene.message.text) < 80 or clause.lemma == "mean" or not phrase.determiner
                )
                if is_value and not ((part.is_denied and phrase is part.phrase) or part.is_action or is_cue):
                    return clause, phrase
    return None


def _is_same_code(one: str, other: str) -> bool:
    """B204 and C317 have their letters and digits in the same places."""
    shapes = {re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", text)) for text in (one, other)}
    return len(shapes) == 1 and "0" in shapes.pop()


def _restated(scene: Scene, old: str | None, *, is_sure: bool) -> Iterator[Claim]:
    """The claim of the speaker's last turn that the new value fits, with that value."""
    right = _right_value(scene)
    earlier = right and _own_last_turn(scene)
    if right is None:
        return
    clause, phrase = right
    span = {"start": clause.words[0].start, "end": clause.words[-1].end}
    word = next((w for w in phrase.words if w.measure), None)
    kind = next(iter(scene.types(phrase)), "")

    def fit(claim: Claim) -> tuple[bool, bool, bool]:
        is_named = bool(old) and str(old).lower() in claim.object.lower()
        is_alike = any(find_values(claim.object)) if word else bool(kind) and kind == claim.object_type
        is_alike = is_alike or fuzz.ratio(phrase.text.lower(), claim.object.lower()) >= _MISTYPED
        is_alike = is_alike or _is_same_code(phrase.text, claim.object)
        return is_named, is_alike, claim.object[:1].isupper() == phrase.text[:1].isupper()

    said = (
        [
            c
            for c in earlier.claims
            if c.stance in ("assert", "correct")
            and c.predicate not in GUESSES
            and c.object
            and (c.kind != "plan" or c.measure or old)
        ]
        if earlier
        else []
    )
    wrong = max(said, key=fit, default=None)
    is_only = (
        sum(fit(claim)[2] for claim in said) == 1
        and scene.is_terse
        and (is_sure or not old)
        and not any(c.isdigit() for claim in said for c in claim.object)
        and not word
        and earlier is not None
        and earlier.is_brief
    )
    if (
        wrong is None
        or not (any(fit(wrong)[:2]) or is_only)
        or (old and not fit(wrong)[0] and (len(said) > 1 or not is_sure))
    ):
        if (
            old
            and old.lower() != phrase.text.lower()
            and (is_sure or (scene.is_terse and (word or phrase.is_name)))
        ):
            yield scene.claim(
                clause, scene.speaker, MEANT, phrase.text, stance="correct", replaces=old, **span
            )
        return
    text, value = phrase.text, ""
    if word and (found := next(find_values(wrong.object), None)):
        text = (
            wrong.object[: found.start] + word.text + wrong.object[found.end :]
            if len(phrase.words) == 1
            else text
        )
        value = (
            word.time.start.date().isoformat()
            if word.time and wrong.measure == "date"
            else comparable(word.text)
        )
    amount = number_in(word.text) if word and wrong.amount is not None else None
    if text.lower() != wrong.object.lower():
        yield replace(
            wrong,
            object=text,
            value=value,
            amount=amount,
            stance="correct",
            replaces=wrong.object,
            changed=True,
            object_type=kind or wrong.object_type,
            confidence=0.75,
            start=span["start"],
            end=span["end"],
        )
