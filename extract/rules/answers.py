"""A fragment that answers a question is rewritten as the sentence that it stands for."""

import re

from ...kg.model import Turn
from .lexicon import ANSWERS, either
from .screening import Sentence, plain, split_sentences

_LONGEST_ANSWER = 9
_YES = re.compile(rf"(?:{either(ANSWERS['yes'])})\b[\s,.!:-]*", re.I)
_NO = re.compile(rf"(?:{either(ANSWERS['no'])})\b[\s,.!:-]*", re.I)
_EVASIVE = re.compile(rf"(?:{either(ANSWERS['evasive'])})\b", re.I)
_HEDGE = re.compile(rf"(?:(?:{either(ANSWERS['hedges'])})\b,? )+", re.I)
_FULL_SENTENCE = re.compile(r"\b(?:i|i'm|im|i've|ive|we|we're|you|my \w+ is)\b", re.I)
_LEAD_IN = re.compile(
    r"^(?:.*[,:;—–] |.* - )?(?:(?:and|so|also|just|first|then) )*"
    r"(?:(?:can|could|may) (?:i|you)(?: please)? (?:ask|have|get|take|confirm|share|provide|tell me|give me"
    r"|remind me)(?: of)? )?",
    re.I,
)
_FIRST_PERSON = {"your": "my", "you": "I", "yourself": "myself", "any": ""}
_ASKED = r"(?P<aux>do|are|have|did) you (?:currently |usually |normally )?(?P<rest>.+)"

# The first pattern that fits the question gives the sentence.
_OPEN_QUESTIONS = [
    (r"what (?:should|can|shall|do) i call you", "my name is {answer}"),
    (r"what do you do(?: for (?:a living|work))?|what (?:kind|line) of work .*", "I work as {answer}"),
    (r"how old are you", "I am {answer}"),
    (r"how old is (?P<noun>.+)", "{noun} is {answer}"),
    (r"(?:where|who) do you work(?: for| at)?|(?:which|what) company .*", "I work at {answer}"),
    (
        r"where(?:abouts)? are you(?: based| located)?|(?:what|which) (?:city|town|country) are you in",
        "I live in {answer}",
    ),
    (
        r"(?:what|which|who|when|where|how much|how long)(?:'s| is| are| was) (?P<noun>(?:your|the|his"
        r"|her) .+?)(?P<rest> due| called)?",
        "{noun} is{rest} {answer}",
    ),
    (r"(?P<noun>your .+)", "{noun} is {answer}"),
    (r"(?:do you have )?any (?P<noun>.*allergies|medications?)(?: .*)?", "my {noun} are {answer}"),
    (
        r"(?P<aux>are|do) you (?:currently )?(?P<rest>(?!have)[\w ]+?) any(?:thing|one| .+)",
        "I {aux} {rest} {answer}",
    ),
    (r"(?:do you have )?any (?:other )?dietary .*", "I am {answer}"),
    (rf"how many (?P<noun>.+?) {_ASKED}", "I {aux} {rest} {answer} {noun}"),
    (
        r"how many (?P<noun>\w+) (?:are|work) (?:there )?(?:on|in|at) (?P<rest>.+)",
        "{rest} has {answer} {noun}",
    ),
    (rf"how long {_ASKED}", "I {aux} {rest} for {answer}"),
    (rf"what time {_ASKED}", "I {aux} {rest} at {answer}"),
    (rf"where {_ASKED}(?<! from)(?<! to)", "I {aux} {rest} in {answer}"),
    (
        r"(?:what|which|who)(?: .+?)? (?P<aux>do|are|have|did) you (?:currently |usually |normally )?"
        r"(?P<noun>\w+)(?P<rest> (?:for|at|in|on|to) \w.+)",
        "I {aux} {noun} {answer}{rest}",
    ),
    (rf"(?:what|which|who|where|when|how much|how often)(?: .+?)? {_ASKED}", "I {aux} {rest} {answer}"),
    (r"(?:what|which) (?P<noun>\w+) (?:is|does) (?P<rest>(?:your|the) .+)", "{rest} is {answer}"),
    (r"(?P<aux>do|are) you (?P<rest>\w+ing|prefer|use|like|have|on|) ?.+ or .+", "I {aux} {rest} {answer}"),
]
_OPEN = [(re.compile(pattern, re.I), template) for pattern, template in _OPEN_QUESTIONS]
_CLOSED = re.compile(r"(?P<aux>do|are|have|did) you (?P<still>still )?(?P<rest>.+)|any (?P<noun>.+)", re.I)


def spell_out_answer(turn: Turn) -> tuple[list[str], Sentence] | None:
    """What the first sentence of a turn means as an answer to the turn before, and that sentence."""
    message = turn.message
    if message.role != "user" or not turn.previous or turn.previous[-1].speaker == message.speaker:
        return None
    asked = [s.text for s in split_sentences(plain(turn.previous[-1].text[-400:])) if s.text.endswith("?")]
    reply = next(split_sentences(plain(message.text[:200])), None)
    if (
        len(asked) != 1
        or reply is None
        or reply.text.endswith("?")
        or len(reply.text.split()) > _LONGEST_ANSWER
    ):
        return None
    question = asked[0].rstrip("?")
    question = question if re.match(r"wh|how|do you|are you", question, re.I) else _LEAD_IN.sub("", question)
    sentences = _sentences(
        re.sub(r",? (?:please|by the way|if .*)$|\s*\(.*\)", "", question), reply.text.rstrip(".!")
    )
    return ([_in_first_person(sentence) for sentence in sentences], reply) if sentences else None


def _sentences(question: str, reply: str) -> list[str]:
    yes, no = _YES.match(reply), _NO.match(reply)
    rest = reply[(no or yes).end() :] if no or yes else reply  # type: ignore[union-attr]
    hedge = _HEDGE.match(rest)
    answer = (
        "" if _FULL_SENTENCE.search(rest) or _EVASIVE.match(rest) else rest[hedge.end() if hedge else 0 :]
    )
    if len(answer) == 1 and answer.isalpha():
        return []  # a letter of a quiz
    if answer and not no:
        for pattern, template in _OPEN:
            if match := pattern.fullmatch(question):
                fields = {name: text or "" for name, text in match.groupdict().items()}
                return [re.sub(r"\b(in|at|for|on) \1\b", r"\1", template.format(answer=answer, **fields))]
    closed = _CLOSED.fullmatch(question)
    return (
        _yes_or_no(closed, answer, is_no=bool(no))
        if closed and (yes or no or (answer and "any " in question.lower()))
        else []
    )


def _yes_or_no(question: re.Match[str], answer: str, *, is_no: bool) -> list[str]:
    aux, rest = question["aux"] or "do", question["rest"] or f"have {question['noun']}"
    if (
        re.match(
            r"(?:want|need|like me|mean|think|know|have (?:any )?(?:other|more|further|questions))", rest
        )
        or " or " in rest
    ):
        return []
    if question["still"] and (place := re.fullmatch(r"(in|at|with|on) (.+)", rest)):
        verb = {"in": "live in", "at": "work at", "with": "work at", "on": "use"}[place[1]]
        aux, rest = "do", f"{verb} {place[2]}"
    stem = re.match(r"\w+(?: (?:in|at|for|with|on|as))?", rest)
    if is_no:
        instead = (
            [f"I {aux} {stem[0]} {answer} now"]
            if answer and stem and question["still"] and not re.search(r"ed\b|quit|left|sold", answer)
            else []
        )
        return [f"I {aux} not {rest}{' anymore' if question['still'] else ''}", *instead]
    if answer and rest.startswith("have "):
        is_number = re.fullmatch(r"\d+|two|three|four|five|six|one", answer, re.I)
        return [f"I have {answer} {rest[5:]}" if is_number else f"I have {answer}"]
    return [f"I {aux} {rest}"]


def _in_first_person(sentence: str) -> str:
    sentence = re.sub(
        r"\b(?:your|yourself|you|any)\b", lambda m: _FIRST_PERSON[m[0].lower()], sentence, flags=re.I
    )
    sentence = re.sub(r"^I do (?!not)", "I ", re.sub(r"^I are\b", "I am", sentence, flags=re.I), flags=re.I)
    return " ".join(sentence.split())
