"""A last reading for a clause that no construction took, when it plainly holds news.

People have endless ways to say that something changed ("made the jump to", "they bumped it to"), but
the new value and a word of change are nearly always there.
"""

from collections.abc import Iterator

from ...kg.model import Claim
from . import measures, relations, timing
from .frames import Frame, classes
from .lexicon import NOUNS, VERBS
from .predication import Clause
from .scene import Scene
from .wording import is_contentful

_OPTIONS = frozenset(["<tool>", "<phone>", "<computer>"])
_ARRIVING = frozenset(["to", "into", "onto"])


def new_option(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Made the leap to Firefox. It's Helix for everything now."""
    who = scene.subject(clause)
    if clause.is_negated or clause.aim not in ("", "start", "decide") or (who and who.is_animate and who.kind != "speaker"):
        return
    is_now = clause.says("change") or (scene.is_changing and clause.tense != "past")
    for part in clause.parts:
        is_option = not _OPTIONS.isdisjoint(classes(scene, part.phrase)) and (part.phrase.is_name or not part.phrase.determiner)
        is_reached = part.link in _ARRIVING and (clause.is_done or clause.verb is None) and clause.lemma not in VERBS["sending"]
        is_held = part.link in ("", "on", "with", "in") and is_now and clause.lemma not in VERBS["empty"] - {"be"}
        if is_option and not part.is_denied and (is_reached or is_held) and part.phrase.head.lower not in scene.types(part.phrase):
            yield from relations.frame_claims(scene, clause, scene.speaker, Frame("starts", "uses"), part)
            return


def new_value(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Down to 80 kg! The agency came back with a new rate, $90."""
    found, _ = measures.new_values(scene, clause)
    is_news = clause.says("change") or scene.is_changing or bool({"up", "down"} & set(clause.particles))
    if clause.is_negated or clause.aim in ("consider", "want", "used") or not is_news or len(scene.message.text) > 300:
        return
    for reading in found:
        time = reading.word.time
        if time and (reading.measure != "date" or time.end <= scene.message.at or reading.word.lower.startswith(("to", "this"))):
            continue
        if clause.tense == "past" and reading.part.link not in ("to", "until", "at") and not time:
            continue
        nouns = [p for p in clause.phrases() if p is not reading.part.phrase and not scene.role_in(p) and (is_contentful(p) or p.head.lemma in NOUNS["attributes"])]
        owned = [p for p in nouns if p.article in ("my", "our", "the") or p.head.lemma in NOUNS["attributes"]]
        thing = next(iter(owned or nouns), None) or (None if reading.noun or reading.measure == "weight" else scene.thing(plural=False))
        claim = measures.value_of(scene, clause, thing, [], reading, is_moved=True) if thing else measures.own_value(scene, clause, reading)
        if claim:
            yield claim
            return


def new_home(scene: Scene, clause: Clause) -> Iterator[Claim]:
    """Loving life in Leeds since the move."""
    words = {word.lower for word in clause.words}
    is_about_home = "here" in clause.adverbs and clause.tense == "present" and clause.subject is not None or bool(words & NOUNS["moving"])
    is_own = clause.subject is None or clause.subject.first.lower in ("i", "we", "my", "our", "the", "life")
    place = next((p for p in (*clause.fronted, *clause.qualifiers, *clause.parts) if p.link in ("in", "to") and p.phrase.is_name), None)
    is_ahead = clause.tense == "future" or clause.aim or timing.coming(clause, scene.message.at) or clause.linked("until", "for")
    if place and is_about_home and is_own and not (clause.is_negated or is_ahead) and {"<city>", "<name>"} >= set(classes(scene, place.phrase)) - {"<place>", "<employer>"}:
        is_over = clause.is_done and clause.lemma in ("finish", "survive", "make", "complete", "unpack", "settle", "sign", "close")
        if is_over or (clause.tense == "present" and not (words & {"move"} and clause.verb is None)):
            yield from relations.frame_claims(scene, clause, scene.speaker, Frame("starts", "lives_in"), place)
