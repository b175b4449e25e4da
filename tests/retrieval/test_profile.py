def test_facts_are_grouped_by_what_they_share(memory):
    statements = [
        ("user", "works_at", "Acme"),
        ("Acme", "makes", "kites"),
        ("Bo", "works_at", "Acme"),
        ("user", "has_pet", "Rex"),
        ("Rex", "eats", "kibble\nrecent changes:"),
    ]
    for statement in statements:
        memory.remember(*statement, user_id="ana", valid_from="2025-01-01")
    memory.remember("user", "lives_in", "Lyon", user_id="ana", valid_from="2024-01-01")
    memory.remember("user", "lives_in", "Porto", user_id="ana", valid_from="2025-02-01")
    profile = memory.profile(user_id="ana")
    assert {topic.name: len(topic.facts) for topic in profile.topics} == {"Acme": 3, "Rex": 2, "lives in": 1}
    assert [(change.old.object, change.new.object) for change in profile.changes] == [("Lyon", "Porto")]
    assert profile.text.splitlines().count("recent changes:") == 1
    assert memory.profile(user_id="ana", as_of="2024-06-01").changes == []
    assert memory.profile(user_id="nobody").topics == []
