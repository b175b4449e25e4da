"""From phrases to the words of a fact."""

from collections.abc import Iterable, Sequence

from ...kg.ontology import singulars
from ..spacy_model import english_words
from .inflection import gerund
from .lexicon import NOUNS
from .phrases import Part, Phrase
from .words import Word, render

LONGEST_OBJECT = 9
_POINTING = frozenset(["this", "that", "these", "those", "your", "any", "such", "which", "what"])


def is_contentful(phrase: Phrase) -> bool:
    """Whether it names something that would be understood outside the conversation."""
    if (
        phrase.head.lower in ("mine", "ours", "yours", "hers")
        or phrase.is_pronoun
        or phrase.is_time
        or phrase.value
        or phrase.is_adjective
    ):
        return False
    if (
        phrase.head.tag == "JJ"
        and phrase.article in ("a", "an", "the")
        and phrase.head.lower in english_words("adj")
        and phrase.head.lower not in english_words("noun")
    ):
        return False  # what is left of "a quiet Monday" when the day is read as a time
    if any(word.is_name for word in phrase.words):
        return phrase.article != "your" and phrase.text not in ("", "…")
    return phrase.article not in _POINTING and not is_vague(phrase)


def is_coined(phrase: Phrase) -> bool:
    """A bare word that English does not have is a product's name, with or without a capital."""
    is_bare = (
        phrase.determiner is None and phrase.owner is None and len(phrase.words) == 1 and phrase.head.is_noun
    )
    return (
        is_bare
        and phrase.head.lower.isalpha()
        and english_words("noun").isdisjoint((phrase.head.lemma, *singulars(phrase.head.lower)))
        and not is_vague(phrase)
        and not phrase.head.lower.endswith("ing")
    )


def is_vague(phrase: Phrase) -> bool:
    head = phrase.head
    is_listed = not head.is_name and not NOUNS["vague"].isdisjoint((head.lemma, head.lower))
    is_compound = len(phrase.words) > 1 and phrase.words[-2].is_noun and head.lemma not in NOUNS["uncounted"]
    is_described = (
        head.lemma in ("place", "person", "people", "world", "life")
        and len(phrase.words) > 1
        and not phrase.determiner
    )
    return is_listed and not (is_compound or is_described)


def following(parts: Sequence[Part], part: Part, links: Iterable[str] | None = None) -> list[Part]:
    """A part, and those straight after it that say more about it. With `links`, only under those."""
    kept = [part]
    for other in parts[parts.index(part) + 1 :]:
        if other.phrase.is_time and links is None:
            continue
        is_object = kept[-1].is_action and not other.link
        is_allowed = (
            other.link in links if links is not None else bool(other.link) or is_object or other.is_listed
        )
        if not is_allowed or other.is_denied or (other.is_listed and not other.is_inner):
            break
        if (
            other.phrase.is_pronoun
            or other.phrase.head.lower == "mine"
            or other.phrase.article in _POINTING
            or (
                other.is_action
                and not is_object
                and other.link not in ("of", "about", "on", "such as", "like")
            )
        ):
            break
        kept.append(other)
    return kept


def spell(parts: Sequence[Part], *, as_gerund: bool = False, with_link: bool = False) -> str:
    """Parts as text, without the first one's article, and as many whole as fit."""
    pieces: list[tuple[Part, str]] = []
    for part in parts:
        text = part.phrase.text
        if pieces or with_link:
            first = part.phrase.first
            article = first.text if first.tag in ("DT", "PRP$") and not part.phrase.is_pronoun else ""
            text = " ".join(filter(None, ("and" if part.is_listed and pieces else part.link, article, text)))
        elif part.is_action and as_gerund and part.phrase.head.tag != "VBG":
            text = gerund(part.phrase.head.lemma)
        if pieces and sum(len(piece.split()) for _, piece in pieces) + len(text.split()) > LONGEST_OBJECT:
            break
        pieces.append((part, text))
    while len(pieces) > 1 and (
        (pieces[-1][0].is_action and (pieces[-1][0].link not in ("such as", "like") or len(pieces) > 2))
        or (
            is_vague(pieces[-1][0].phrase)
            and not pieces[-1][0].phrase.words[0].measure
            and pieces[-1][0].link
            and not pieces[-1][0].phrase.is_mine
        )
    ):
        pieces.pop()
    return " ".join(text for _, text in pieces)


def content_words(phrases: Iterable[Phrase]) -> list[Word]:
    """The nouns and adjectives of some phrases, owners first."""
    words = []
    for phrase in phrases:
        words += content_words([phrase.owner]) if phrase.owner else []
        words += [
            w for w in phrase.words if w.is_noun or (w.tag in ("JJ", "VBG", "VBN", "VB") and not w.measure)
        ]
    return words


def keywords(words: Iterable[Word]) -> str:
    """Words for a claim's topic or context. Names keep their capitals, which is how slots know them."""
    kept = (w for w in words if w.is_name or NOUNS["generic"].isdisjoint((w.lemma, w.lower)))
    return " ".join(word.text if word.is_name or word.measure else word.lemma for word in kept)


def without(phrase: Phrase, dropped: Iterable[str]) -> str:
    """A phrase's text without some modifiers."""
    unwanted = set(dropped)
    return render([w for w in phrase.words[:-1] if w.is_name or w.lower not in unwanted] + phrase.words[-1:])
