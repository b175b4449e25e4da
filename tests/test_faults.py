"""Ways in which memory engines are known to go wrong, each through the public API."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from threading import Barrier

import pytest

from whilom import InputError, Memory


def objects(facts):
    return sorted(fact.object.lower() for fact in facts)


def interval(fact):
    return tuple(time and time.date().isoformat() for time in (fact.valid_from, fact.valid_to))


def test_a_fact_about_the_same_things_closes_nothing(memory):
    memory.add("Priya works at Saltmarsh Studio.", user_id="u", at="2024-01-05")
    result = memory.add("Priya manages Saltmarsh's build servers.", user_id="u", at="2024-02-05")
    assert result.closed == []
    assert len(memory.facts(user_id="u", subject="Priya")) == 2


def test_stopping_ends_the_fact_and_adds_none(memory):
    memory.add("I play squash.", user_id="u", at="2024-04-02")
    memory.add("I stopped playing squash.", user_id="u", at="2024-04-20")
    assert memory.facts(user_id="u") == []
    assert [interval(fact) for fact in memory.history(user_id="u")] == [("2024-04-02", "2024-04-20")]


def test_what_is_true_again_has_two_intervals(memory):
    for text, at in [("works at", "2023-02-01"), ("left", "2023-05-01"), ("works at", "2023-11-01")]:
        memory.add(f"Marta {text} Quillon.", user_id="u", at=at)
    spells = memory.history(user_id="u", predicate="works_at")
    assert [interval(fact) for fact in spells] == [("2023-02-01", "2023-05-01"), ("2023-11-01", None)]
    assert memory.facts(user_id="u", as_of="2023-08-01") == []


@pytest.mark.parametrize("step", [1, -1], ids=["in order", "newest first"])
@pytest.mark.parametrize("kind", ["fact", "message"])
def test_the_current_value_ranks_above_the_stale_one(memory, step, kind):
    for text, at in [("I live in Tartu.", "2024-01-10"), ("I now live in Bergen.", "2024-07-10")][::step]:
        memory.add(text, user_id="u", at=at)
    hits = memory.search("Where do I live?", user_id="u", kinds=[kind])
    assert [("Bergen" in hit.text, hit.stale) for hit in hits] == [(True, False), (False, True)]


def test_a_change_of_heart_keeps_both_sides(memory):
    memory.add("I love camping.", user_id="u", at="2024-01-01")
    memory.add("I hate camping.", user_id="u", at="2024-09-01")
    assert [fact.predicate for fact in memory.facts(user_id="u")] == ["dislikes"]
    assert [fact.predicate for fact in memory.history(user_id="u")] == ["likes", "dislikes"]


def test_an_interval_that_ends_before_it_starts_is_refused(memory):
    memory.remember("user", "lives_in", "Tartu", user_id="u")
    before = memory.history(user_id="u")
    with pytest.raises(InputError, match=r"2021-01-01.*2022-01-01"):
        memory.remember(
            "user", "lives_in", "Riga", user_id="u", valid_from="2022-01-01", valid_to="2021-01-01"
        )
    assert memory.history(user_id="u") == before


def test_no_argument_is_dropped(memory):
    fact = memory.remember(
        "user", "owns", "a kayak", user_id="u", valid_from="2020-01-01", valid_to="2021-01-01"
    )
    assert interval(fact) == ("2020-01-01", "2021-01-01")
    with pytest.raises(InputError, match="valid_until"):
        memory.remember("user", "owns", "a canoe", user_id="u", valid_until="2021-01-01")
    with pytest.raises(InputError, match="timestamp"):
        memory.add({"role": "user", "content": "Hi", "timestamp": "2021-01-01"}, user_id="u")


def test_times_in_different_zones_are_ordered_by_the_instant_across_a_reopen(tmp_path):
    with Memory(tmp_path, save_graphs=False) as memory:
        memory.add("I live in Bergen.", user_id="u", at="2024-05-01T09:00")
    with Memory(tmp_path, save_graphs=False) as memory:
        memory.add("I live in Tartu.", user_id="u", at="2024-05-01T11:00+03:00")
        old, new = memory.history(user_id="u")
    assert (old.object, new.object) == ("Tartu", "Bergen")
    assert (old.valid_from, old.valid_to) == tuple(datetime(2024, 5, 1, hour, tzinfo=UTC) for hour in (8, 9))
    assert old.recorded_at.tzinfo is not None


def test_yesterday_is_on_the_speakers_calendar(memory):
    memory.add("I visited the aquarium yesterday.", user_id="u", at="2024-06-15T01:10+12:00")
    assert [event.valid_from.date() for event in memory.events(user_id="u")] == [date(2024, 6, 14)]


def test_an_old_message_is_dated_when_it_was_said_and_recorded_now(memory):
    started = datetime.now(UTC)
    memory.add("I climbed a volcano last month.", user_id="u", at="2019-08-20")
    (event,) = memory.events(user_id="u")
    assert (event.valid_from.year, event.valid_from.month) == (2019, 7)
    assert event.recorded_at >= started


def test_a_time_that_cannot_be_read_is_an_error_and_not_an_empty_result(memory):
    with pytest.raises(InputError, match=r"'a while back'.*ISO 8601"):
        memory.facts(user_id="u", as_of="a while back")


@pytest.mark.parametrize(("at", "messages"), [(None, 4), ("2024-01-01", 1)])
def test_the_same_words_from_several_threads_at_once_are_one_fact(memory, at, messages):
    together = Barrier(4)

    def add(_):
        together.wait()
        memory.add("I own a harp.", user_id="u", at=at)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(4)))
    assert len(memory.history(user_id="u")) == 1
    assert len(memory.messages(user_id="u")) == messages


def test_names_that_differ_by_a_digit_are_different_things(memory):
    memory.add("Shelf 108 holds the flour. Shelf 109 holds the sugar.", user_id="u")
    facts = memory.facts(user_id="u")
    assert sorted(fact.subject.lower() for fact in facts) == ["shelf 108", "shelf 109"]


@pytest.mark.parametrize(
    "message",
    [
        {"role": "assistant", "content": "I adore origami. You might move to Porto."},
        {"role": "tool", "content": "I adore origami. I live in Porto."},
        {
            "role": "user",
            "content": [{"type": "tool_result", "content": "I adore origami. I live in Porto."}],
        },
    ],
)
def test_what_an_assistant_or_a_tool_says_is_searchable_but_not_the_users(memory, message):
    memory.add(message, user_id="u")
    assert memory.history(user_id="u", subject="user") == []
    assert "origami" in memory.search("origami", user_id="u", kinds=["message"])[0].text


@pytest.mark.parametrize("role", ["system", "user"])
def test_memory_does_not_feed_on_its_own_context(memory, role):
    memory.add("I live in Tartu. I own a harp.", user_id="u", at="2024-01-01")
    before = memory.history(user_id="u")
    for _ in range(3):
        context = memory.context("Where do I live?", user_id="u").text
        assert context.count("I live in Tartu") <= 1
        memory.add([{"role": role, "content": context}, {"role": "user", "content": "Thanks!"}], user_id="u")
    assert memory.history(user_id="u") == before != []


def test_reported_words_are_about_the_one_who_said_them(memory):
    memory.add("My colleague Ingrid said she hates karaoke.", user_id="u")
    assert [(f.subject, f.object) for f in memory.facts(user_id="u", predicate="dislikes")] == [
        ("Ingrid", "karaoke")
    ]


def test_users_who_write_at_once_never_see_each_other(memory):
    homes = {"a": "Tartu", "A": "Bergen", "../a": "Porto", "a ": "Quito", "shared": "Hanoi"}
    with ThreadPoolExecutor(len(homes)) as pool:
        list(pool.map(lambda user: memory.add(f"I live in {homes[user]}.", user_id=user), homes))
    for user, home in homes.items():
        reads = [
            memory.history(user_id=user),
            memory.search(" ".join(homes.values()), user_id=user),
            memory.context("Where do I live?", user_id=user),
            memory.profile(user_id=user),
            memory.export(user_id=user),
        ]
        for read in reads:
            assert [city for city in homes.values() if city in repr(read)] == [home]


def test_an_erased_message_leaves_nothing_and_the_rest_is_intact(tmp_path):
    with Memory(tmp_path) as memory:
        said = ["I own a harp.", "I live in Zagorsk.", "It is lovely there."]
        secret = memory.add(said, user_id="u", session_id="s").message_ids[1]
    with Memory(tmp_path) as memory:
        memory.forget(user_id="u", message_id=secret)
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        assert b"zagorsk" not in path.read_bytes().lower(), path
    with Memory(tmp_path) as memory:
        reads = memory.search("Zagorsk", user_id="u"), memory.profile(user_id="u"), memory.export(user_id="u")
        assert "zagorsk" not in repr(reads).lower()
        assert [message.text for message in memory.messages(user_id="u")] == [said[0], said[2]]
        assert any("harp" in each for each in objects(memory.facts(user_id="u")))


def test_half_an_emoji_is_cleaned_and_stored(memory):
    memory.add("I live in Tartu \ud83d", user_id="u")
    assert [message.text for message in memory.messages(user_id="u")] == ["I live in Tartu \ufffd"]
    assert memory.graph_file(user_id="u").exists()


def test_the_context_says_when_nothing_relevant_is_known(memory):
    memory.add(["I live in Tartu.", "I own a harp.", "My sister is a pilot."], user_id="u")
    assert "nothing relevant" in memory.context("What is my shoe size?", user_id="u").text.lower()
    assert "nothing relevant" not in memory.context("Where do I live?", user_id="u").text.lower()
