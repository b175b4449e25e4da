"""What the graph adds to a search: current values, chains of facts, types and tastes."""

import pytest


def state(memory, *facts, **options):
    for fact in facts:
        memory.remember(*fact.split(" / "), user_id="ana", **options)


def say(memory, *dated):
    for at, text in dated:
        memory.add(text, user_id="ana", at=at, session_id=at)


def search(memory, query, kind, **options):
    return memory.search(query, user_id="ana", kinds=[kind], **options)


HOMES = [
    ("2019-02-01", "I live in Tartu."),
    ("2021-05-01", "I live in Porto."),
    ("2024-03-01", "I moved to Lille."),
]


@pytest.mark.parametrize("kind", ["fact", "message"])
@pytest.mark.parametrize("step", [1, -1])
def test_the_current_value_comes_first_and_the_old_ones_are_stale(memory, kind, step):
    say(memory, *HOMES[::step])
    for query in ("Where do I live?", "Do I live in Tartu?"):
        hits = search(memory, query, kind)
        assert "Lille" in hits[0].text
        assert [hit.stale for hit in hits] == [False, True, True]


@pytest.mark.parametrize("kind", ["fact", "message"])
def test_as_of_gives_the_value_that_held_then_as_current(memory, kind):
    say(memory, *HOMES)
    first, *rest = search(memory, "Where do I live?", kind, as_of="2022-01-01")
    assert ("Porto" in first.text, first.stale) == (True, False)
    assert not any("Lille" in hit.text for hit in rest)


@pytest.mark.parametrize("kind", ["fact", "message"])
@pytest.mark.parametrize(
    ("query", "city"),
    [
        ("Where did I live in 2020?", "Tartu"),
        ("Where did I live before I moved to Lille?", "Porto"),
        ("Where did I live before Porto?", "Tartu"),
        ("Where did I live after Tartu?", "Porto"),
        ("Where did I live first?", "Tartu"),
    ],
)
def test_a_question_about_the_past_gets_the_value_of_its_time(memory, kind, query, city):
    say(memory, *HOMES)
    assert city in search(memory, query, kind)[0].text


def test_a_chain_of_three_facts_outranks_facts_that_match_one_word(memory):
    state(memory, *(f"Person{n} / works_at / Firm{n}" for n in range(50)), "user / works_at / Quayside")
    state(memory, "user / has_sister / Mira", "Mira / has_husband / Teo", "Teo / works_at / Zephyr Kilns")
    state(memory, "user / has_brother / Jon", "Lea / has_husband / Raul", "Raul / works_at / Dunmore")
    hits = search(memory, "Where does my sister's husband work?", "fact", k=3)
    assert hits[0].text == "Teo works_at Zephyr Kilns"
    assert {hit.text for hit in hits[1:]} == {"Mira has_husband Teo", "user has_sister Mira"}
    assert hits[0].why["chain"] > 0


def test_a_chain_does_not_run_through_a_fact_that_has_ended(memory):
    state(
        memory,
        "user / has_manager / Teo",
        "Teo / lives_in / Graz",
        "Lea / lives_in / Bern",
        valid_from="2020-01-01",
    )
    state(memory, "user / has_manager / Lea", valid_from="2024-01-01")
    texts = [hit.text for hit in search(memory, "Where does my boss live?", "fact")]
    assert texts.index("Lea lives_in Bern") < texts.index("Teo lives_in Graz")


def test_a_type_finds_its_members(memory):
    state(
        memory, "user / has / greyhound", "user / has / mortgage", "user / has / ferret", "user / has / van"
    )
    top = search(memory, "Which pets do I have?", "fact", k=2)
    assert {hit.text for hit in top} == {"user has greyhound", "user has ferret"}


def test_a_request_for_advice_brings_tastes(memory):
    state(memory, "user / allergic_to / shellfish", "user / has / sofa", "user / drives / van")
    assert "shellfish" in search(memory, "Can you suggest a restaurant?", "fact")[0].text


def test_a_fact_that_a_task_overrides_is_left_out(memory):
    state(memory, "user / lives_in / Tartu")
    state(memory, "user / lives_in / Oz", scope="task", task_id="game")
    assert [hit.text for hit in search(memory, "Where do I live?", "fact", task_id="game")] == [
        "user lives_in Oz"
    ]


def test_a_stale_message_does_not_outrank_the_fact_that_replaced_it(memory):
    say(memory, ("2025-02-01", "I work at Quayside. Can you check my CV?"))
    state(memory, "user / works_at / Dunmore", valid_from="2025-05-01")
    first, *rest = memory.search("Where do I work?", user_id="ana")
    assert (first.text, first.speaker) == ("user works_at Dunmore", None)
    assert all(hit.stale for hit in rest)


def test_the_new_value_is_not_dragged_in_by_another_part_of_the_old_message(memory):
    say(memory, ("2025-02-01", "I work at Quayside. How do I descale a kettle?"))
    state(memory, "user / works_at / Dunmore", valid_from="2025-05-01")
    assert "kettle" in memory.search("descaling a kettle", user_id="ana")[0].text


def test_the_message_that_ends_a_fact_comes_before_the_one_that_gave_it(memory):
    say(memory, ("2025-02-01", "I play squash."), ("2025-04-01", "I stopped playing squash."))
    assert [hit.stale for hit in search(memory, "Do I play squash?", "message")] == [False, True]


def test_a_corrected_or_retracted_message_is_stale_until_it_is_restored(memory):
    [fact] = memory.add("I live in Tartu.", user_id="ana").opened
    memory.retract(fact.id, user_id="ana")
    assert [hit.stale for hit in memory.search("Where do I live?", user_id="ana")] == [True]
    memory.restore(fact.id, user_id="ana")
    assert not any(hit.stale for hit in memory.search("Where do I live?", user_id="ana"))
    memory.correct(fact.id, "Tallinn", user_id="ana")
    hits = memory.search("Where do I live?", user_id="ana")
    assert [(hit.text, hit.stale) for hit in hits] == [
        ("user lives_in Tallinn", False),
        ("I live in Tartu.", True),
    ]


def test_the_links_of_a_chain_can_be_said_in_different_conversations(memory):
    said = [
        "My sister is called Mira.",
        "I work at Quayside.",
        "Mira's husband is Teo.",
        "My friend Raul works at Dunmore.",
        "Work has been busy.",
        "Teo works at Zephyr Kilns.",
        "My neighbour Lea works at the library.",
    ]
    say(memory, *((f"2025-0{month}-01", text) for month, text in enumerate(said, 1)))
    question = "Where does my sister's husband work?"
    assert {hit.text for hit in search(memory, question, "message", k=3)} == {said[0], said[2], said[5]}
    assert "Zephyr Kilns" in search(memory, question, "fact")[0].text


def test_a_passing_state_fades_unless_it_is_mentioned_again(memory):
    def fading():
        return search(memory, "Where am I staying?", "fact", now="2025-03-01")[0].why.get("faded", 0)

    say(memory, ("2025-01-01", "I am staying in Graz."))
    long_ago = fading()
    say(memory, ("2025-02-27", "I am staying in Graz."))
    assert long_ago < fading() < 0


def test_a_question_about_a_relative_reaches_the_facts_under_her_name(memory):
    state(
        memory,
        "user / has_sister / Mira",
        "Mira / plays / cello",
        "user / plays / drums",
        "Lea / plays / harp",
    )
    hits = search(memory, "Tell me about my sister", "fact", k=2)
    assert [hit.text for hit in hits] == ["user has_sister Mira", "Mira plays cello"]
    assert hits[1].why["pagerank"] > 0


def test_a_count_gives_weight_to_what_happened_and_none_to_plans_or_talk(memory):
    say(
        memory,
        ("2025-01-05", "Which concerts are worth attending, and how many tickets can one person buy?"),
        ("2025-02-05", "I'm planning to attend a concert."),
        ("2025-03-05", "Cold out today. I attended a jazz concert in Ghent, and now I need a soup recipe."),
    )
    hits = search(memory, "How many concerts have I attended?", "message")
    assert len(hits) == 3
    assert ["tally" in hit.why for hit in hits] == ["jazz" in hit.text for hit in hits]
    assert not any("tally" in hit.why for hit in search(memory, "jazz concert", "message"))


def test_the_first_statement_of_a_fact_counts_for_more_than_a_repeat(memory):
    say(memory, ("2025-01-05", "I play the oboe."), ("2025-02-05", "I play the oboe."))
    first, repeat = search(memory, "Which instrument do I play?", "message")
    assert first.at < repeat.at
    assert first.why["statement"] > repeat.why["statement"] > 0


def test_an_event_told_late_is_found_by_when_it_happened(memory):
    say(memory, ("2025-06-05", "I bought a kayak on 3 March."), ("2025-06-06", "I bought a tent on 9 May."))
    hits = search(memory, "What did I buy in March?", "message", now="2025-07-01")
    assert "kayak" in hits[0].text
    assert hits[0].why["happening"] > hits[1].why.get("happening", 0)
