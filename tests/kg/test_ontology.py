import pytest

from whilom import InputError, Memory, Ontology, Predicate

TOML = """
[[predicates]]
name = "moored_at"
synonyms = "berthed at"
cardinality = "one"
inverse = "berths"

[[predicates]]
name = "trusts"
opposites = "distrusts"

[types]
boat = "ketch, sloop"
"""


@pytest.fixture(params=["file", "objects"])
def extended(request, tmp_path):
    path = tmp_path / "boats.toml"
    path.write_text(TOML)
    predicates = [
        Predicate(name="moored_at", synonyms=["berthed at"], cardinality="one", inverse="berths"),
        Predicate(name="trusts", opposites=["distrusts"]),
    ]
    objects = Ontology(predicates=predicates, types={"boat": ["ketch", "sloop"]})
    with Memory(None, ontology=path if request.param == "file" else objects, save_graphs=False) as memory:
        yield memory


def test_a_synonym_and_an_inverse_share_a_one_valued_slot(extended):
    told = [
        ("Petrel", "moored_at", "Pier 1"),
        ("Petrel", "berthed at", "Pier 2"),
        ("Pier 3", "berths", "Petrel"),
    ]
    for month, triple in enumerate(told, 1):
        extended.remember(*triple, user_id="u", valid_from=f"2024-0{month}-01")
    history = extended.history(user_id="u")
    assert {(fact.subject, fact.predicate) for fact in history} == {("Petrel", "moored_at")}
    assert [fact.object for fact in history if fact.valid_to is None] == ["Pier 3"]


def test_opposites_close_each_other_in_what_is_said(extended):
    extended.add("I trust Quillon.", user_id="u", at="2024-01-01")
    extended.add("I distrust Quillon.", user_id="u", at="2024-02-01")
    assert [fact.predicate for fact in extended.facts(user_id="u")] == ["distrusts"]


def test_entities_take_their_type_from_the_core_and_the_additions(extended):
    extended.add("I own a ketch. I play the violin.", user_id="u")
    kinds = {entity.name: entity.kind for entity in extended.entities(user_id="u")}
    assert (kinds["ketch"], kinds["violin"]) == ("boat", "instrument")


def test_a_file_with_an_unknown_field_is_refused(tmp_path):
    (tmp_path / "bad.toml").write_text('[[predicates]]\nname = "x"\ncardinal = "one"')
    with pytest.raises(InputError, match=r"(?s)bad\.toml.*cardinal"):
        Ontology.load(tmp_path / "bad.toml")
