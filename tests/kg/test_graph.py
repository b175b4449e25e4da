from whilom._core.engine import Audience


def around(memory, name, limit=10):
    with memory._engine.viewing(Audience("ana", None, None, None)) as view:
        [layer] = view.layers
        edges = layer.graph.around(layer.ledger.entities.resolve(name).id, limit)
        return sorted((edge.subject, edge.object, edge.valid_to is None) for edge in edges)


def test_the_facts_around_an_entity_follow_every_change(memory):
    memory.remember("Teo", "works_at", "Fernhill", user_id="ana", valid_from="2024-01-01")
    assert around(memory, "Fernhill") == [("Teo", "Fernhill", True)]

    fact = memory.remember("Ivo", "works_at", "Fernhill", user_id="ana", valid_from="2024-02-01")
    assert len(around(memory, "Fernhill", limit=1)) == 1
    assert around(memory, "Fernhill") == [("Ivo", "Fernhill", True), ("Teo", "Fernhill", True)]

    memory.remember("Teo", "works_at", "Quayside", user_id="ana", valid_from="2024-06-01")
    assert around(memory, "Fernhill") == [("Ivo", "Fernhill", True), ("Teo", "Fernhill", False)]

    memory.merge_entities("Fernhill", into="Quayside", user_id="ana")
    assert {subject for subject, _, _ in around(memory, "Quayside")} == {"Ivo", "Teo"}

    memory.forget(fact_id=fact.id, user_id="ana")
    assert {subject for subject, _, _ in around(memory, "Quayside")} == {"Teo"}
