"""When a clause holds or happened, as fields of its claim."""

from datetime import datetime
from typing import Any

from ..times import TimeSpan, find_times
from .predication import Clause

Fields = dict[str, Any]


def spans(clause: Clause, said: datetime) -> list[TimeSpan]:
    """The clause's time phrases. What is done is not in the future, whatever "on Friday" suggests."""
    found = []
    for part in (*clause.parts, *clause.fronted, *clause.qualifiers):
        word = part.phrase.words[-1]
        if (
            word.time
            and clause.is_done
            and word.time.start > said
            and part.link not in ("to", "until", "for")
            and clause.aim != "decide"
        ):
            found += find_times(word.time.text, said, direction="past")[:1]
        elif word.time:
            found.append(word.time)
        elif (
            word.measure == "duration"
            and clause.is_perfect
            and part.link in ("", "for")
            and clause.lemma in ("be", "have", "live", "work")
        ):
            found += find_times(f"for {word.text}", said, direction="past")[:1]
    return found


def has_lasted(clause: Clause, said: datetime) -> bool:
    """I've had it since May. I've been here for years."""
    is_dated = any(span.relation in ("since", "for") for span in spans(clause, said))
    return (
        is_dated
        or clause.says("ongoing")
        or clause.linked("since", "ever since") is not None
        or clause.words[-1].lower in ("since", "ever since")
    )


def while_it_holds(clause: Clause, said: datetime) -> Fields:
    """I've lived here since 2019. I'm in Rome until Sunday."""
    fields: Fields = {}
    for span in spans(clause, said):
        if span.relation == "until":
            fields["valid_to"] = span.end
        elif span.start <= said and (
            span.relation == "since" or (span.relation == "for" and clause.is_perfect)
        ):
            fields |= {"valid_from": span.start, "precision": span.precision}
    return fields


def while_it_held(clause: Clause, said: datetime) -> Fields:
    """I lived in Oslo from 2015 to 2019."""
    fields: Fields = {"past": True}
    for span in spans(clause, said):
        if span.relation == "until":
            fields["valid_to"] = min(span.start, said)
        elif span.relation != "for" and span.start <= said:
            fields |= {"valid_from": span.start, "precision": span.precision}
            if span.relation != "since":
                fields["valid_to"] = min(span.end, said)
    return fields


def when_it_happened(clause: Clause, said: datetime) -> Fields:
    """I moved last week."""
    span = next(
        (s for s in spans(clause, said) if s.relation not in ("for", "until") and s.start <= said), None
    )
    return {"valid_from": span.start, "precision": span.precision} if span else {}


def when_it_ended(clause: Clause, said: datetime) -> Fields:
    """I quit in June."""
    time = when_it_happened(clause, said).get("valid_from")
    return {"stance": "end", "valid_to": time}


def coming(clause: Clause, said: datetime) -> TimeSpan | None:
    """The time phrase, if it lies ahead."""
    ahead = (s for s in spans(clause, said) if s.relation not in ("for", "since") and s.start > said)
    return next(ahead, None)
