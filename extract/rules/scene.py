"""What is known while one message is read: who speaks, and who or what has been mentioned."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from ...kg.model import USER, Claim, Message
from ...kg.ontology import Vocabulary
from ..spacy_model import english_words
from .inflection import FORMS
from .lexicon import NOUNS, OPENING_FILLERS, PEOPLE, ROLES
from .phrases import Phrase
from .predication import Clause
from .wording import is_contentful, without
from .words import Word, render

_GENDERS = {"he": "male", "him": "male", "his": "male", "she": "female", "her": "female"}
_OFTEN_COMPOUNDED = frozenset(
    ["family", "baby", "kid", "child", "client", "customer", "student", "parent", "report", "contact", "twin"]
)


@dataclass(frozen=True, slots=True)
class Referent:
    name: str
    kind: Literal["speaker", "person", "pet", "name", "thing"]
    """A "name" could be a person's, a firm's or a product's."""
    gender: str = ""
    role: str = ""
    """What they are to the speaker: "sister", "dog"."""
    is_named: bool = False

    @property
    def is_animate(self) -> bool:
        return self.kind in ("speaker", "person", "pet")


@dataclass(slots=True)
class Scene:
    message: Message
    vocabulary: Vocabulary
    earlier: Callable[[], "Scene | None"]
    """The scene of the turn before, which is read only if something here points back at it."""
    is_changing: bool = False
    """The message says that something has changed."""
    cast: list[Referent] = field(default_factory=list)
    things: list[Phrase] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)

    @property
    def speaker(self) -> Referent:
        return Referent(self.message.speaker, "speaker", is_named=True)

    @property
    def is_brief(self) -> bool:
        """A short message about a name or a thing is news of it. A long one is more often an essay."""
        return len(self.message.text) < 160

    @property
    def is_terse(self) -> bool:
        """So short that whatever it states is its point."""
        return len(self.message.text) < 80

    @property
    def is_lower_case(self) -> bool:
        """Whether names go without their capitals here. A word that is shouted does not count."""
        opening = self.message.text[:200]
        return opening.islower() or (opening[:1].islower() and not re.search(r"[A-Z][a-z]", opening))

    def claim(self, clause: Clause, who: Referent, predicate: str, object: str, **fields: Any) -> Claim:
        """A claim whose span is the clause. `fields` are those of `Claim`."""
        is_inferred = clause.subject is None or (clause.subject.is_pronoun and who.kind != "speaker")
        fields.setdefault("confidence", 0.75 if is_inferred else 0.9)
        fields.setdefault("start", clause.words[0].start)
        fields.setdefault("end", clause.words[-1].end)
        kind = "person" if who.kind == "speaker" else who.kind if who.is_animate else ""
        return Claim(subject=who.name, predicate=predicate, object=object, subject_type=kind, **fields)

    def types(self, phrase: Phrase) -> tuple[str, ...]:
        role = self.role_in(phrase)
        return self.vocabulary.types_of(role.text if role else phrase.text)

    def subject(self, clause: Clause) -> Referent | None:
        return self.speaker if clause.subject is None else self.refer(clause.subject)

    def refer(self, phrase: Phrase) -> Referent | None:
        """Who or what a phrase stands for, if that can be told."""
        if phrase.is_pronoun:
            return self._resolve(phrase.head.lower)
        if phrase.article in ("your", "this", "that", "these", "those", "any", "no", "some", "every"):
            return None
        role = self.role_in(phrase)
        if role:
            return self._relative(phrase, role)
        if (
            phrase.is_name
            or self._is_bare_name(phrase)
            or (phrase.value and phrase.value.measure in ("id", "url", "handle"))
        ):
            known = (
                r
                for r in reversed(self.cast)
                if r.is_named and phrase.text.lower() in (r.name.lower(), r.name.lower().split()[0])
            )
            is_titled = phrase.words[0].lower.rstrip(".") in PEOPLE["titles"]
            return next(known, None) or Referent(
                phrase.text, "person" if is_titled else "name", is_named=True
            )
        if not is_contentful(phrase) or phrase.article in ("a", "an"):
            return None
        name = without(phrase, ("new", "current", "own"))
        owner = self.owner(phrase)
        if owner is None and (phrase.owner or phrase.article in ("his", "her")):
            return None
        is_shared = owner is None or owner.name == USER or phrase.article == "our"
        return Referent(name if is_shared or owner is None else f"{owner.name}'s {name}", "thing")

    def owner(self, phrase: Phrase) -> Referent | None:
        if phrase.owner:
            return self.refer(phrase.owner)
        return (
            self.speaker
            if phrase.is_mine
            else self._resolve(phrase.article)
            if phrase.article in ("his", "her", "their")
            else None
        )

    def role_in(self, phrase: Phrase) -> Word | None:
        """The word for a person or a pet, if the phrase is one: "sister" in "my sister Maya"."""
        is_owned = (
            phrase.determiner is not None and phrase.determiner.tag == "PRP$"
        ) or phrase.owner is not None
        if phrase.words[0].lower in NOUNS["favorite"] or (
            phrase.head.lemma == "manager" and phrase.words[0].lower in NOUNS["managed_by_software"]
        ):
            return None
        for index in reversed(range(len(phrase.words))):
            word, rest = phrase.words[index], phrase.words[index + 1 :]
            types = (
                ()
                if word.is_name and word.text[0].isupper() and index and not is_owned
                else self.vocabulary.types_of(word.lower)
            )
            is_kin = word.lemma in ROLES or word.lower in ROLES
            is_role = (
                is_kin
                or ("pet" in types and bool(phrase.determiner or phrase.owner))
                or word.lower == "horse"
            )
            is_role = is_role or (
                "occupation" in types and (is_owned or (bool(rest) and phrase.determiner is not None))
            )
            if (
                is_role
                and word.tag in ("NN", "NNS", "NNP", "JJ")
                and (not rest or self._names(word, rest, is_owned=is_owned))
            ):
                is_title = (
                    index == 0 and rest and not is_owned and word.text[0].isupper() and not phrase.determiner
                )
                return None if is_title and word.lower not in ("mum", "mom", "dad") else word
        return None

    def name_in(self, phrase: Phrase) -> str:
        """Maya, in "my sister Maya" and in "my sister, Maya"."""
        role = self.role_in(phrase)
        rest = phrase.words[phrase.words.index(role) + 1 :] if role else []
        apposed = (
            p
            for p in phrase.apposed
            if not p.determiner and not p.value and len(p.words) <= 4 and p.head.is_noun
        )
        return render(rest) or next((p.text for p in apposed), "")

    def mention(self, clause: Clause) -> None:
        """Note who and what a clause speaks of. Its subject comes last, as the likeliest antecedent."""
        phrases = [p for p in clause.phrases() if p is not clause.subject and not p.is_pronoun]
        self.things += [
            p
            for p in [*phrases[::-1], clause.subject]
            if p and (is_contentful(p) or p.is_mine) and not self.role_in(p)
        ]
        for phrase in filter(None, [*phrases, clause.subject]):
            for mentioned in filter(
                None,
                (phrase.owner, phrase, *(() if self.role_in(phrase) or phrase.is_name else phrase.apposed)),
            ):
                who = self.refer(mentioned)
                is_subject = phrase is clause.subject and not mentioned.is_pronoun
                could_be_someone = (
                    who
                    and who.kind == "name"
                    and not self.types(mentioned)
                    and ((mentioned.text[0].isupper() and not mentioned.text.isupper()) or self.is_lower_case)
                    and mentioned.text.replace(" ", "").replace(".", "").isalpha()
                    and (is_subject or mentioned is phrase.owner or self._is_addressed(clause, phrase))
                )
                if who and (who.kind in ("person", "pet") or could_be_someone):
                    self.cast.append(who)
        self.clauses.append(clause)

    def everyone(self) -> Iterator[Referent]:
        """Who has been mentioned, here or in the turns before."""
        return (who for scene in self._scenes() for who in scene.cast)

    def occasion(self) -> Phrase | None:
        """What the conversation is about: the first thing that the speaker named in it."""
        own = [scene for scene in self._scenes() if scene.message.speaker == self.message.speaker]
        return next((thing for scene in reversed(own) for thing in scene.things), None)

    def thing(self, *, plural: bool) -> Phrase | None:
        """What "it" or "them" most likely stands for. The speaker's own things come first."""
        recent = [p for p in self.things[-4:] if (p.head.tag == "NNS") == plural]
        known = (
            [p for p in recent if p.is_mine]
            or [p for p in recent if (len(p.words) > 1 or p.owner) and plural]
            or recent
        )
        return known[-1] if known else None

    def _is_addressed(self, clause: Clause, phrase: Phrase) -> bool:
        links = [part.link for part in clause.parts if part.phrase is phrase]
        return links in ([], [""], ["with"], ["for"])

    def _scenes(self) -> Iterator["Scene"]:
        scene: Scene | None = self
        while scene:
            yield scene
            scene = scene.earlier()

    def _resolve(self, pronoun: str) -> Referent | None:
        if pronoun in ("i", "we", "me", "us"):
            return self.speaker
        if pronoun in ("they", "their"):
            last = self.cast[-1] if self.cast else None
            is_group = last and (
                (last.kind == "name" and last.name[0].isupper())
                or last.role in ("client", "customer", "parent", "supplier", "vendor")
            )
            return last if is_group else None
        if pronoun not in _GENDERS:
            return None
        for scene in self._scenes():
            fitting = [r for r in scene.cast if r.gender in ("", _GENDERS[pronoun])]
            gendered = [r for r in fitting[-3:] if r.gender and not r.is_named]
            is_vague = (
                bool(fitting)
                and not fitting[-1].gender
                and "'s" in fitting[-1].name.removeprefix("the user's")
            )
            fitting = (
                gendered if gendered and is_vague else fitting
            )  # after "my mum's doctor", "she" is still mum
            who = next((r for r in reversed(fitting) if r.is_animate), fitting[-1] if fitting else None)
            if who:
                return who if who.is_animate else Referent(who.name, "person", is_named=True)
        return None

    def _relative(self, phrase: Phrase, word: Word) -> Referent | None:
        types = self.vocabulary.types_of(word.lower)
        kind: Literal["person", "pet"] = "pet" if "animal" in types else "person"
        gender = next(
            (g for g in ("female", "male") if word.lemma in PEOPLE[g] or word.lower in PEOPLE[g]), ""
        )
        role = types[0] if kind == "pet" and types[0] not in ("pet", "animal") else word.lemma
        if kind == "person" and role not in ROLES:
            role = "_".join(
                w.lower for w in phrase.words[: phrase.words.index(word) + 1] if w.is_noun or w is word
            )
        name = self.name_in(phrase)
        if name:
            return Referent(name, kind, gender, role, is_named=True)
        is_family = (
            phrase.determiner is None
            and phrase.owner is None
            and (bool(gender) or word.lemma in ("boss", "landlord"))
        )
        owner = (
            self.speaker
            if is_family or (phrase.article == "the" and (kind == "pet" or role in ("kid", "baby")))
            else self.owner(phrase)
        )
        if owner is None or not NOUNS["not_current"].isdisjoint(w.lower for w in phrase.words[:-1]):
            return None
        known = next((r for r in reversed(self.cast) if r.role == role and r.is_named), None)
        if known and owner.kind == "speaker" and word.tag != "NNS" and len(phrase.words) == 1:
            return known
        label = without(phrase, ("new", "own", "current", "lovely", "dear"))
        return Referent(
            f"{'the user' if owner.name == USER else owner.name}'s {label.lower()}", kind, gender, role
        )

    def _names(self, role: Word, rest: list[Word], *, is_owned: bool) -> bool:
        """Whether the words after a role are a name, and not more of the noun, as in "my dog food"."""
        if all(word.is_name and word.text[0].isupper() for word in rest):
            return role.text.islower() or role.lower in ("mum", "mom", "dad")

        is_loose = role.lemma in _OFTEN_COMPOUNDED or role.lemma not in ROLES
        if not is_owned or len(rest) > 1 or not self.is_lower_case or rest[0].lower in FORMS:
            return False
        return rest[0].is_name or (rest[0].tag == "NN" and (not is_loose or self._acts(rest[0])))

    def _acts(self, word: Word) -> bool:
        """In "my cat biscuit keeps biting", a verb of the living follows."""
        after = self.message.text[word.end : word.end + 20].split()
        return (
            bool(after) and FORMS.get(after[0], ("", ""))[1] == "VBZ" and after[0] not in ("costs", "comes")
        )

    def _is_bare_name(self, phrase: Phrase) -> bool:
        """In lower-case chat, a name is a singular noun with no article."""
        is_bare = phrase.determiner is None and phrase.owner is None
        if (
            is_bare
            and len(phrase.words) == 2
            and phrase.words[0].is_name
            and phrase.head.lemma not in english_words("noun")
        ):
            return phrase.head.tag == "NN"
        is_bare = is_bare and len(phrase.words) == 1
        return (
            is_bare
            and phrase.head.tag == "NN"
            and is_contentful(phrase)
            and phrase.head.lower not in OPENING_FILLERS | {"well"}
            and not phrase.head.lower.endswith("ing")
        )
