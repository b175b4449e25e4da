import pytest

from whilom.kg.names import name_key

DIFFERENT = [
    ("€900", "$900"),
    ("900 €", "900"),
    ("5%", "5"),
    ("-5", "5"),
    ("A", "A-"),
    ("AB+", "AB-"),
    ("C", "C++"),
    ("C#", "C++"),
    ("ガス", "カス"),
    ("दिल", "दाल"),
    ("мой", "мои"),
    ("Locker 214", "Locker 215"),
    ("Milo", "Mila"),
]


@pytest.mark.parametrize(
    ("one", "other"),
    [("Zoë", "zoe"), ("the Café", "cafe"), ("$ 900", "$900"), ("O−", "o-"), ("ｶﾞｽ", "ガス"), ("Việt", "viet")],
)
def test_case_latin_accents_and_spacing_make_no_difference(one, other):
    assert name_key(one) == name_key(other)


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_a_sign_a_mark_or_a_digit_makes_another_value(memory, one, other):
    memory.remember("parcel", "status", one, user_id="u", valid_from="2024-01-01")
    memory.remember("parcel", "status", other, user_id="u", valid_from="2024-02-01")
    assert [fact.object for fact in memory.history(user_id="u")] == [one, other]
    assert [fact.object for fact in memory.facts(user_id="u")] == [other]


@pytest.mark.parametrize(
    ("long", "short"),
    [("Robert Lind", "Bob Lind"), ("Professor Ada Voss", "Prof Voss"), ("Customer Data Platform", "CDP")],
)
def test_a_short_form_is_the_same_entity(memory, long, short):
    predicate = "status" if short.isupper() else "works_at"
    memory.remember(long, predicate, "Quillon", user_id="u", valid_from="2024-01-01")
    memory.remember(short, predicate, "Saltmarsh", user_id="u", valid_from="2024-02-01")
    assert [(fact.subject, fact.object) for fact in memory.facts(user_id="u")] == [(long, "Saltmarsh")]


def test_a_first_name_that_two_people_share_is_neither(memory):
    for name in ("Ida Voss", "Ida Lind", "Ida"):
        memory.remember(name, "works_at", "Quillon", user_id="u")
    assert len({fact.subject for fact in memory.facts(user_id="u")}) == 3


def test_a_role_is_the_person_whose_name_comes_up_later(memory):
    memory.add("My sister lives in Tartu.", user_id="u", at="2024-01-01")
    memory.add("My sister Ida moved to Riga.", user_id="u", at="2024-02-01")
    homes = memory.history(user_id="u", predicate="lives_in")
    assert [(fact.subject, fact.valid_to is None) for fact in homes] == [("Ida", False), ("Ida", True)]


@pytest.mark.parametrize("subject", ["I", "me"])
def test_a_fact_stated_in_the_first_person_is_the_users(memory, subject):
    memory.add("I live in Tartu.", user_id="u", at="2024-01-01")
    memory.remember(subject, "lives_in", "Riga", user_id="u")
    memory.remember("Ida", "mentors", "me", user_id="u")
    facts = memory.facts(user_id="u")
    assert sorted((fact.subject, fact.object) for fact in facts) == [("Ida", "user"), ("user", "Riga")]
