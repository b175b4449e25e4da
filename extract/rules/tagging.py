"""Take spaCy's tags, and mend the mistakes that it makes on chat.

The model was trained on edited prose. In "the team tracks bugs" it sees three nouns, and a sentence
that has lost its subject throws it further. What the lexicon knows overrules it.
"""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from ...kg.ontology import Vocabulary, singulars
from ..spacy_model import english_words
from .inflection import FORMS, as_verb, participle, past
from .lexicon import ADJECTIVES, MOOD, NOUNS, ROLES, TAGS, VERBS
from .words import Word

if TYPE_CHECKING:
    from spacy.tokens import Doc

SUBJECT_PRONOUNS = frozenset(["i", "we", "he", "she", "they"])
_AUXILIARIES = frozenset(["be", "have", "do"])
_PARTICLES = frozenset(["up", "down", "out", "off", "back", "over", "away", "around", "round"])
_SAME_AS = {
    "NNPS": "NNP",
    "JJR": "JJ",
    "JJS": "JJ",
    "RBR": "RB",
    "RBS": "RB",
    "PDT": "DT",
    "WDT": "DT",
    "EX": "PRP",
}
_KEPT = frozenset(
    ["NN", "NNS", "NNP", "JJ", "RB", "DT", "IN", "TO", "MD", "PRP", "PRP$", "CC", "CD", "RP", "POS"]
)


def tag(words: list[Word], doc: "Doc", ends: Sequence[int], vocabulary: Vocabulary) -> None:
    """Tag words from the parse of `for_tagger(words)`, in which they end at `ends`."""
    tokens = iter(doc)
    token = next(tokens, None)
    is_shouting = all(not word.text.islower() for word in words if word.text.isalpha()) and len(words) > 3
    for index, (word, end) in enumerate(zip(words, ends, strict=True)):
        while token is not None and token.idx + len(token) < end:
            token = next(tokens, None)
        if not word.tag:
            given = _SAME_AS.get(token.tag_, token.tag_) if token is not None else "NN"
            word.tag = given if given in _KEPT or given.startswith("VB") else "NN"
            if token is not None and token.lower_ == word.lower:
                word.lemma = token.lemma_.lower()
            opens = index == 0 or words[index - 1].tag == ":" or is_shouting
            is_name = word.text[0].isupper() and (
                not opens
                or (word.tag != "RB" and word.text.isalpha() and not is_shouting and _is_unheard_of(word))
            )
            _apply_lexicon(word, is_capitalised=is_name)
    for word, after in zip(words, [*words[1:], None], strict=True):
        is_last = after is None or not (after.is_noun or after.tag == "JJ")
        if word.tag in ("JJ", "RB", "VB") and word.lower not in FORMS and word.lower not in TAGS and is_last:
            word.tag = "NN" if vocabulary.type_of(word.lower) else word.tag
        elif (
            word is words[0] and word.is_name and is_last and "occupation" in vocabulary.types_of(word.lower)
        ):
            word.tag = "NN"
    _mend_leading_name(words)
    for index in range(len(words)):
        _mend(words, index)
    _join_modifiers(words)
    start = 0
    for index, word in enumerate([*words, Word(",", 0, 0, ",")]):
        if word.tag in (",", ":", "CC", "SUB", "WH") or word.lower in SUBJECT_PRONOUNS:
            _mend_compound_subject(words[start:index])
            _find_missing_verb(
                words[start:index],
                follows_comma=start > 0 and words[start - 1].tag in (",", ":"),
                is_joint=start == 2 and words[0].lower == "me",
            )
            start = index + (word.lower not in SUBJECT_PRONOUNS)


def _join_modifiers(words: list[Word]) -> None:
    """In "a salt *and* pepper grinder", the conjunction is inside one phrase."""
    for index, word in enumerate(words[2:-2], 2):
        article, first, _, second, noun = words[index - 2 : index + 3]
        is_described = first.lower in english_words("adj") or (
            first.lower.endswith("er") and first.lower[:-2] in english_words("adj")
        )
        if (
            word.tag == ","
            and article.lower in ("a", "an")
            and is_described
            and second.tag == "JJ"
            and noun.is_noun
        ):
            word.tag, first.tag = "&", "JJ"  # a light, creamy sauce
        is_pair = (
            word.lower == "and"
            and (first.tag, second.tag) in (("NN", "NN"), ("NN", "NNS"), ("NNP", "NNP"))
            and first.lemma not in ROLES
        )
        if (
            is_pair
            and article.lower in ("a", "an", "the")
            and noun.is_noun
            and noun.is_name == first.is_name
            and (article.lower != "the" or first.is_name)
        ):
            word.tag = "&"


def _mend_leading_name(words: list[Word]) -> None:
    """*Raj* moved to Leeds. *Jo* *quit*."""
    if len(words) < 2 or not words[0].text.istitle() or words[0].lower in TAGS or words[0].measure:
        return
    first, verb = words[:2]
    base, form = FORMS.get(verb.lower, ("", ""))
    is_own_past = form == "VBP" and past(base) == base
    is_odd = first.tag in ("RB", "JJ") or (first.tag == "NNS" and not first.lower.endswith("s"))
    if (
        (form in ("VBD", "VBZ") or is_own_past)
        and is_odd
        and not first.lower.endswith("ly")
        and first.lower not in english_words("adj") | english_words("adv")
    ):
        first.tag, first.lemma = "NNP", first.lower
    if is_own_past and first.is_name and verb.tag in ("VB", "VBP"):
        verb.tag = "VBD"


def _is_unheard_of(word: Word) -> bool:
    """A capital at the start of a sentence marks a name only on a word that English does not have."""
    forms = (word.lower, *singulars(word.lower))
    is_known = as_verb(word.lower) or not english_words("noun").isdisjoint(
        form for form in forms if len(form) > 3 or form == word.lower
    )
    return word.is_noun and not is_known and len(word.lower) > 2


def _apply_lexicon(word: Word, *, is_capitalised: bool) -> None:
    known, is_own_lemma = FORMS.get(word.lower), word.lemma == word.lower
    is_acronym = word.text.isupper() and len(word.text) > 1 and word.lower in ("us", "it", "who")
    if word.lower in TAGS and not is_acronym and not (is_capitalised and word.lower in ("a", "the")):
        word.tag = TAGS[word.lower]
    elif word.lower in _PARTICLES and not is_capitalised:
        word.tag = "RP"
    elif known and known[0] in _AUXILIARIES:
        word.lemma, word.tag = known[0], word.tag if word.tag.startswith("VB") else known[1]
    elif is_capitalised or (not word.text[1:].islower() and word.text[1:].isalpha() and len(word.text) > 2):
        word.tag, word.lemma = "NNP", word.lower
    elif word.lower == "to":
        word.tag = "TO"
    elif word.tag == "CD":
        word.tag = "NNP" if any(c.isdigit() for c in word.text) else "NN"
    elif word.is_verb and (known := as_verb(word.lower)):
        word.lemma = known[0]
        if known[1] == "VBD" and word.tag not in ("VBD", "VBN"):
            word.tag = "VBD"
        elif known[1] == "VBP" and word.tag == "VBD" and is_own_lemma and past(known[0]) != known[0]:
            word.tag = "VBP"
    elif word.is_verb and not word.lower.endswith(("ed", "ing")):
        word.tag = "NNS" if word.tag == "VBZ" else "NN"
    elif "-" in word.text and (word.is_verb or word.tag in ("RP", "IN", "RB")):
        word.tag = "JJ"


def _mend(words: list[Word], index: int) -> None:
    word = words[index]
    before = next((w for w in reversed(words[:index]) if w.tag != "RB"), None)
    after = words[index + 1] if index + 1 < len(words) else None
    if word.lower == "'s":
        _mend_apostrophe(word, words[index + 1 : index + 3], is_in_object=_is_in_object(words, index))
    elif (
        word.lower == "best"
        and index
        and words[index - 1].lower in ("personal", "my")
        and not (after and (after.is_noun or after.tag == "JJ"))
    ):
        word.tag, word.lemma = "NN", "best"
    elif (word.lower in ("much", "many") and after and after.is_noun) or (
        word.lower == "that"
        and word.tag == "IN"
        and after
        and (after.is_noun or after.tag == "JJ")
        and not (before and before.lemma in MOOD["reporting"] | MOOD["believing"])
    ):
        word.tag = "DT"
    elif word.lower == "since" and before and before.lemma == "have" and after and after.is_verb:
        word.tag = "RB"
    elif (
        word.tag == "VBG"
        and before
        and before.lower in ("do", "does")
        and index > 1
        and after
        and after.lower in ("for", "at")
    ):
        word.tag, word.lemma = "NN", word.lower  # I do *marketing* for Acme
    elif (
        word.tag == "VBG"
        and index
        and words[index - 1].lemma in ("migrate", "move", "switch", "port")
        and after
        and after.lower in ("to", "over", "from")
    ):
        word.tag, word.lemma = "NN", word.lower  # we moved *billing* to Stripe
    elif (
        word.lower == "quit"
        and before
        and before.lower in ("i", "we")
        and not _is_inverted(words, words.index(before))
    ):
        word.tag, word.lemma = "VBD", "quit"
    elif (
        word.tag == "NN"
        and index
        and words[index - 1].tag == "TO"
        and after
        and after.tag == "PRP$"
        and as_verb(word.lower)
    ):
        word.tag = "VB"  # to *monitor* my sleep
    elif word.lower == "her":
        word.tag = "PRP$" if after and (after.is_noun or after.tag in ("JJ", "CD")) else "PRP"
    elif (
        word.lower == "its"
        and after
        and (
            after.tag in ("DT", "CD", "VALUE", "RB", "NNP", "IN", "TIME", "PRP$")
            or (
                (before is None or before.tag in (",", ":"))
                and not any(
                    w.is_finite for w in takewhile(lambda w: w.tag not in (",", ":", "CC"), words[index:])
                )
            )
        )
    ):
        word.text, word.lower, word.tag = "it", "it", "PRP"
        words.insert(index + 1, Word("is", word.start, word.end, "VBZ", "be"))
    elif word.lower == "is" and after and _next_content(words, index).lower in ("been", "got", "had"):
        word.lemma = "have"
    elif (
        word.tag in ("JJ", "RB")
        and word.lower not in TAGS
        and words[index - 1].lower in ("at", "to", "with", "from", "in")
        and (after is None or after.tag in (",", "CC", "RB", "IN"))
        and not word.lower.endswith("ly")
        and word.lower not in english_words("adj")
    ):
        word.tag = "NNP"
    elif (
        word.tag == "RB"
        and word.lower not in TAGS
        and not word.lower.endswith("ly")
        and not word.measure
        and before
        and before.is_verb
        and before.lemma not in _AUXILIARIES
        and word.lower in ("long", "fast", "hard", "early", "late")
        and after
        and after.is_noun
    ):
        word.tag = "JJ"
    elif (
        word.tag in ("JJ", "RB")
        and word.lower not in TAGS
        and not word.measure
        and index
        and words[index - 1].lemma
        in VERBS["reacting"] | VERBS["choosing"] | {"use", "run", "install", "try", "take"}
        and words[index - 1].is_verb
        and not (after and (after.is_noun or after.tag == "JJ"))
        and not word.lower.endswith("ly")
        and word.lower not in english_words("adj") | english_words("adv")
    ):
        word.tag = "NN"  # I hate *cardio*
    elif (
        word.tag == "RB"
        and word.lower in FORMS
        and word.lower not in TAGS
        and before
        and before.lower in SUBJECT_PRONOUNS
        and not _is_inverted(words, words.index(before))
    ):
        _make_verb(word, finite=True)
    elif (
        word.tag in ("JJ", "RB")
        and word.lower not in TAGS
        and not word.measure
        and not word.lower.endswith("ly")
        and index == 0
        and after
        and (after.tag == "MD" or after.lower in ("is", "was", "has"))
    ):
        word.tag = "NN"  # *offsite* will be in Porto
    elif word.tag in ("PRP", "DT", "CC", "SUB", "WH", "RB", "CD", "VALUE", "TIME", ",", ":", "MD", "TO"):
        return
    elif before is None:
        _mend_opening(word, after, has_adverb=index > 0)
    elif before.lower in SUBJECT_PRONOUNS and not _is_inverted(words, words.index(before)):
        if (
            (word.lower in FORMS and (word.lower != "back"))
            or (word.is_noun and not word.is_name)
            or word.tag in ("VB", "VBN")
        ):
            _make_verb(word, finite=True)
    elif (
        (before.lemma == "have" or before.lower in SUBJECT_PRONOUNS)
        and re.fullmatch(r"\w+-\w+ed", word.lower)
        and not (after and after.is_noun and not after.is_name)
    ):
        word.tag, word.lemma = "VBN" if before.lemma == "have" else "VBD", word.lower[:-2]  # binge-watched
    elif (
        before.tag == "CC"
        and word.lower in ("love", "hate", "enjoy", "own", "live", "work")
        and after
        and words[0].lower == "i"
        and after.tag not in (",", "CC")
    ):
        _make_verb(word, finite=True)
    elif _is_noun_in_disguise(words, index):
        word.tag, word.lemma = ("NNS", word.lemma) if word.tag == "VBZ" else ("NN", word.lower)
    elif before.lower in SUBJECT_PRONOUNS and word.lower in FORMS:
        _make_verb(word, finite=False)
    elif (
        _expects_verb(words, before)
        and (word.lower in FORMS or (before.tag == "MD" and as_verb(word.lower)))
        and not word.is_name
        and word.tag != "RP"
    ):
        if before.lemma not in ("be", "have") or FORMS[word.lower][1] in ("VBD", "VBN", "VBG"):
            _make_verb(word, finite=False)
    elif words[index - 1].tag in ("PRP$", "POS") or words[index - 1].lower in ("a", "an", "the"):
        _mend_after_determiner(word, after)


def _mend_after_determiner(word: Word, after: Word | None) -> None:
    """My *run*. The *finished* quilt."""
    if (word.is_verb and word.lemma not in _AUXILIARIES) or word.tag == "RP":
        is_modifier = word.tag in ("VBD", "VBN") and after is not None and after.is_noun
        word.tag = "JJ" if is_modifier else "NNS" if word.tag == "VBZ" else "NN"
        word.lemma = word.lemma if word.tag == "NNS" else word.lower


def _next_content(words: list[Word], index: int) -> Word:
    return next((word for word in words[index + 1 :] if word.tag != "RB"), words[index])


def _is_inverted(words: list[Word], pronoun: int) -> bool:
    return pronoun > 0 and (words[pronoun - 1].lemma in _AUXILIARIES or words[pronoun - 1].tag == "MD")


def _expects_verb(words: list[Word], before: Word) -> bool:
    index = words.index(before)
    is_negated_do = before.lemma == "do" and words[index + 1].lower == "not"
    return before.tag == "MD" or is_negated_do or (before.lemma in ("be", "have") and before.is_verb)


def _is_in_object(words: list[Word], index: int) -> bool:
    """Whether the noun before `index` follows a verb or a preposition, and so is not a subject."""
    before = next(
        (w for w in reversed(words[:index]) if not (w.is_noun or w.tag in ("JJ", "DT", "PRP$", "POS"))), None
    )
    if (
        before is None
        or before.lemma in MOOD["reporting"] | MOOD["believing"]
        or before.lower in ("since", "as", "that", "so", "like")
    ):
        return False
    return before.is_verb or (before.tag in ("IN", "TO") and any(word.is_verb for word in words[:index]))


def _mend_apostrophe(word: Word, ahead: list[Word], *, is_in_object: bool) -> None:
    """Maya's a vet. Maya's moved to Cork. Maya's dog."""
    word.tag = "POS"
    if not ahead or (is_in_object and ahead[0].tag != "DT"):
        return
    after, form = ahead[0], (as_verb(ahead[0].lower) or ("", ""))[1]
    is_participle = form in ("VBD", "VBN", "VBG") and (
        len(ahead) == 1 or not (ahead[1].is_noun or ahead[1].is_finite)
    )
    is_participle = is_participle or (
        form == "VBD"
        and after.lower in FORMS
        and FORMS[after.lower][0] in VERBS["changing"]
        and after.lower.endswith("ed")
    )
    if (
        len(ahead) > 1
        and after.lower in FORMS
        and after.lower == participle(FORMS[after.lower][0])
        and ahead[1].tag in ("PRP", "DT", "PRP$")
    ):
        word.tag, word.lemma, word.lower, after.tag, after.lemma = (
            "VBZ",
            "have",
            "has",
            "VBN",
            FORMS[after.lower][0],
        )
        return
    is_complement = (
        after.tag in ("DT", "IN", "RB", "RP", "VALUE", "TO", "PRP$") and after.measure != "frequency"
    )
    is_last_adjective = after.tag == "JJ" and (
        len(ahead) == 1 or ahead[1].tag in ("RB", "TO", "IN", ",", "CC")
    )
    if is_participle or is_complement or is_last_adjective or after.lower in ("due", "been", "got"):
        word.tag, word.lemma, word.lower = "VBZ", "have" if after.lower in ("been", "got") else "be", "is"


def _is_noun_in_disguise(words: list[Word], index: int) -> bool:
    """I play *squash*. Allergic to *shellfish*. In my student *days*."""
    word, before = words[index], words[index - 1]
    if (
        word.tag in ("VB", "VBP")
        and before.is_verb
        and before.tag != "MD"
        and before.lemma not in _AUXILIARIES
    ):
        return before.lemma not in ("let", "help", "go", "come")
    if word.tag in ("VB", "VBP", "VBZ") and before.tag in ("IN", "JJ", "CD") and before.lower != "that":
        return word.lemma not in _AUXILIARIES and (
            before.tag == "IN" or word.lower not in FORMS or (index > 1 and words[index - 2].tag == "DT")
        )
    if (
        word.tag == "VBZ"
        and word.lemma not in _AUXILIARIES
        and before.tag == "VBP"
        and index > 1
        and words[index - 2].lower in SUBJECT_PRONOUNS
    ):
        return True
    clause = list(takewhile(lambda w: w.tag not in (",", ":", "SUB", "WH"), reversed(words[:index])))
    if (
        word.tag == "VB"
        and before.is_noun
        and any(w.is_finite for w in clause)
        and not any(
            w.tag == "MD" or w.lemma in ("let", "help", "make", "see", "hear", "watch", "do", "suggest")
            for w in clause
        )
    ):
        return True  # in a shoe *rack*
    if word.tag == "VB" and before.tag == "TO" and index > 1:
        has_object = index + 1 < len(words) and words[index + 1].tag in ("DT", "PRP$", "PRP", "JJ")
        return not has_object and not NOUNS["takes_to"].isdisjoint(
            (words[index - 2].lower, words[index - 2].lemma)
        )
    return word.tag == "VBZ" and before.is_noun and word.lemma in NOUNS["vague"] and word.lower not in FORMS


def _mend_opening(word: Word, after: Word | None, *, has_adverb: bool) -> None:
    """Moved to Leeds. Love ramen."""
    base, form = FORMS.get(word.lower, ("", ""))
    if after is None or (after.is_finite and after.lemma in _AUXILIARIES) or after.lower == "'s":
        return
    is_statement = form == "VBP" and (
        base in MOOD["statement_openers"] or has_adverb or base in ("quit", "hit", *VERBS["scrapping"])
    )
    if form in ("VBD", "VBG", "VBN") or (is_statement and not after.is_finite):
        word.tag, word.lemma = form, base
    elif word.tag == "VBN":
        word.tag = "VBD"


def _make_verb(word: Word, *, finite: bool) -> None:
    base, form = as_verb(word.lower) or (word.lemma, "VBD" if word.lower.endswith("ed") else "VBP")
    if form == "VBP" and word.tag in ("VBD", "VBN") and (past(base) == base or not finite):
        form = "VBD"  # "read", "put" and "quit" are their own past
    if not finite:
        form = {"VBD": "VBN", "VBP": "VB"}.get(form, form)
    word.tag, word.lemma = "VBD" if finite and form == "VBN" and word.lower != "been" else form, base


def _mend_compound_subject(words: list[Word]) -> None:
    """*Refund* window is a week. *Burnt* orange is my colour. *Heating* bill rose to $90."""
    if (
        len(words) > 3
        and words[0].tag == "VBG"
        and words[1].tag == "NN"
        and words[2].is_verb
        and words[2].lemma in VERBS["changing"] | {"be"}
        and any(word.measure for word in words[3:])
    ):
        words[0].tag, words[0].lemma = "NN", words[0].lower
        words[2].tag = "VBD" if words[2].tag == "VBN" else words[2].tag
    verb = next((i for i, word in enumerate(words) if i and word.lower in ("is", "are", "was", "has")), 0)
    if (
        verb > 1
        and words[0].is_verb
        and words[0].lemma not in MOOD["reporting"] | MOOD["believing"] | MOOD["supposing"]
    ) and (
        all(word.is_noun or word.tag in ("JJ", "CD") for word in words[1:verb])
        and words[0].tag not in ("VBG", "MD")
        and words[0].lemma not in _AUXILIARIES
    ):
        words[0].tag, words[0].lemma = "JJ" if words[0].tag in ("VBD", "VBN") else "NN", words[0].lower


def _find_missing_verb(words: list[Word], *, follows_comma: bool, is_joint: bool) -> None:
    """The team tracks bugs in Jira. My editor's Helix."""
    if len(words) > 3 and words[0].tag == "VBG":
        for word in words[2:-1]:  # living in Oslo means dark winters
            if word.lower in ("means", "makes", "gets", "sucks", "costs", "feels", "has") and word.is_noun:
                word.tag, word.lemma = "VBZ", FORMS.get(word.lower, (word.lower[:-1],))[0]
    if len(words) < 2 or any(word.is_finite for word in words) or words[0].tag in ("VB", "VBG", "IN", "TO"):
        return
    for index, word in enumerate(words[:-1]):
        before, after = words[index - 1] if index else None, words[index + 1]
        base, form = FORMS.get(word.lower, ("", ""))
        if word.tag == "TO" or (
            word.tag == "IN" and word.lower not in ("of", "from") and not words[0].is_name
        ):
            break
        follows_noun = before is not None and (before.is_noun or before.tag in ("RB", "PRP", "VALUE", "CD"))
        is_plural = before is not None and (is_joint or before.tag in ("NNS", "PRP"))
        opens = before is None and follows_comma and (form == "VBD" or after.tag in ("IN", "DT", "TO"))
        if not form and before and before.is_name and after.tag in ("DT", "NNP", "PRP$", "IN"):
            base, form = as_verb(word.lower) or ("", "")
        if (
            not form
            and index == 2
            and words[0].tag == "PRP$"
            and word.tag == "NNS"
            and after.tag in ("RB", "DT", "PRP$", "PRP")
        ):
            base, form = as_verb(word.lower) or ("", "")
        is_form = form in ("VBZ", "VBD") or (form == "VBP" and is_plural)
        if (
            is_form
            and (follows_noun or opens)
            and not word.is_name
            and word.tag != "RP"
            and after.lower not in ("of", "'s")
        ):
            word.tag, word.lemma = form, base
            return
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        is_valued = before.lemma in NOUNS["attributes"] and words[0].tag == "PRP$"
        is_model = after.tag == "CD" and words[-1].is_name  # my wife's 2015 Golf
        is_said_of = (
            after.tag in ("VBG", "VBN", "CD", "TIME") and not is_model
        ) or after.lower in ADJECTIVES["marital"]
        is_last = after is words[-1] and after.tag in ("JJ", "NNP") and words[0].tag == "PRP$"
        if word.tag == "POS" and (is_valued or is_said_of or is_last or words[-1].lower == "now"):
            word.tag, word.lemma, word.lower = "VBZ", "be", "is"
            return
