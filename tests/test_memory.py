import json
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta, timezone

import kuzu
import pytest

from whilom import ConflictError, InputError, Memory, Ontology, Predicate, StoreError, WhilomError
from whilom.extract import RuleExtractor


def objects(facts):
    return [fact.object for fact in facts]


@pytest.fixture
def moved(memory):
    memory.add("I live in Lyon.", user_id="ana", at="2025-01-10")
    memory.add("I live in Porto.", user_id="ana", at="2025-03-12")
    return memory


def test_a_contradiction_closes_the_old_fact_and_keeps_it(memory):
    (old,) = memory.add("I live in Lyon.", user_id="ana", at="2025-01-10").opened
    result = memory.add("I live in Porto.", user_id="ana", at="2025-03-12")
    (new,), (closed,) = result.opened, result.closed
    assert (closed.id, closed.valid_to, closed.superseded_by) == (old.id, new.valid_from, new.id)
    assert memory.facts(user_id="ana") == [new]
    assert memory.history(user_id="ana") == [closed, new]
    assert (str(new), new.evidence[0].message_id) == ("user lives_in Porto", result.message_ids[0])


def test_a_bare_as_of_date_is_the_end_of_that_day(moved):
    assert objects(moved.facts(user_id="ana", as_of="2025-03-11")) == ["Lyon"]
    assert objects(moved.facts(user_id="ana", as_of=date(2025, 3, 12))) == ["Porto"]
    assert moved.facts(user_id="ana", as_of="2024-12-31") == []


def test_known_at_shows_what_was_believed_before_late_news(memory):
    first = memory.add("I live in Lyon.", user_id="ana", at="2025-01-10").opened[0]
    memory.add("I live in Porto.", user_id="ana", at="2025-03-12")
    assert memory.facts(user_id="ana", known_at=first.recorded_at) == [first]
    assert memory.history(user_id="ana", known_at="2025-06-01") == []
    assert [
        hit.text
        for hit in memory.search("live", user_id="ana", known_at=first.recorded_at, kinds=["message"])
    ] == ["I live in Lyon."]


def test_facts_filter_by_subject_and_by_any_name_of_a_predicate(moved):
    moved.remember("Bo", "lives in", "Oslo", user_id="ana")
    moved.remember("Bo", "likes", "figs", user_id="ana")
    assert objects(moved.facts(user_id="ana", subject="bo")) == ["Oslo", "figs"]
    assert objects(moved.facts(user_id="ana", predicate="resides in")) == ["Porto", "Oslo"]


def test_remember_keeps_stated_intervals_in_any_order(memory):
    memory.remember("user", "works_at", "Bolt", user_id="ana", valid_from="2022-01-01")
    fact = memory.remember("user", "works_at", "Acme", user_id="ana", valid_from="2020-01-01")
    assert (fact.valid_from.year, fact.valid_to.year, fact.precision) == (2020, 2022, "day")
    denied = memory.remember("user", "not_works_at", "Bolt", user_id="ana")
    assert denied.negated and memory.facts(user_id="ana") == [denied]


def test_naive_times_are_in_the_memorys_zone_and_come_out_aware():
    with Memory(timezone="Asia/Tokyo") as memory:
        (fact,) = memory.add("I live in Lyon.", user_id="ana", at="2025-01-10T08:00").opened
    assert fact.valid_from == datetime(2025, 1, 9, 23, tzinfo=UTC)
    assert fact.valid_from.utcoffset() == timedelta(hours=9)


def test_adding_a_message_again_changes_nothing(memory):
    turns = [{"role": "user", "content": "yes"}, {"role": "user", "content": "yes"}]
    first = memory.add(turns, user_id="ana", at="2025-01-10T10:00Z")
    again = memory.add(
        turns, user_id="ana", at=datetime(2025, 1, 10, 12, tzinfo=timezone(timedelta(hours=2)))
    )
    assert len(set(first.message_ids)) == 2 and again.skipped == first.message_ids
    memory.add("yes", user_id="ana")
    memory.add("yes", user_id="ana")
    assert len(memory.messages(user_id="ana")) == 4


def test_an_id_cannot_be_reused_for_other_content(memory):
    memory.add({"role": "user", "content": "I live in Lyon.", "id": 7}, user_id="ana")
    with pytest.raises(ConflictError, match="'7'"):
        memory.add(["fine", {"role": "user", "content": "I live in Porto.", "id": "7"}], user_id="ana")
    assert [message.text for message in memory.messages(user_id="ana")] == ["I live in Lyon."]


def test_a_late_turn_changes_what_the_next_one_can_borrow():
    class Echo:
        name = "echo"

        def extract(self, turns, vocabulary):
            seen.update({turn.message.text: [m.text for m in turn.previous] for turn in turns})
            return [[] for _ in turns]

    seen = {}
    with Memory(extractor=Echo()) as memory:
        for text, minute in (("c", 3), ("a", 1), ("b", 2)):
            memory.add(text, user_id="ana", session_id="s", at=f"2025-01-01T10:0{minute}")
    assert seen == {"a": [], "b": ["a"], "c": ["a", "b"]}


def test_context_pasted_into_a_message_is_not_learned_again(moved):
    before = moved.history(user_id="ana")
    context = moved.context("Where do I live?", user_id="ana").text
    moved.add(f"{context}\nWhat is the weather like?", user_id="ana")
    assert "Lyon" in context and moved.history(user_id="ana") == before


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda m: m.add("hi"), "user_id"),
        (lambda m: m.add("hi", user_id=""), "user_id"),
        (lambda m: m.add("hi", user_id=7), "user_id=7"),
        (lambda m: m.add("hi", "ana"), "keyword"),
        (lambda m: m.add("hi", user="ana"), "Did you mean 'user_id'"),
        (lambda m: m.add("hi", user_id="ana", at="last-ish"), "last-ish"),
        (lambda m: m.add("hi", user_id="ana", at="0001-01-01"), "out of range"),
        (lambda m: m.add("hi", user_id="ana", ttl=-1), "ttl=-1"),
        (lambda m: m.add("hi", user_id="ana", scope="team"), "team"),
        (lambda m: m.add("hi", user_id="ana", scope="task"), "task_id"),
        (lambda m: m.add(None, user_id="ana"), "None"),
        (
            lambda m: m.add(["ok", {"role": "wizard", "content": "hi"}], user_id="ana"),
            r"messages\[1\].*wizard",
        ),
        (
            lambda m: m.add(["ok", {"role": "user", "content": "hi", "timestamp": 1}], user_id="ana"),
            "timestamp",
        ),
        (lambda m: m.add(["ok", {"role": "user", "content": "hi", "at": 17}], user_id="ana"), "at=17"),
        (lambda m: m.remember("user", "!!", "x", user_id="ana"), "predicate"),
        (lambda m: m.facts(), "user_id"),
        (lambda m: m.search("x", user_id="ana", k=0), "k=0"),
        (lambda m: m.search("x", user_id="ana", k=10**30), "less than"),
        (lambda m: m.search("x", user_id="ana", kinds=["email"]), "email"),
        (lambda m: m.search("x", user_id="ana", kinds="message"), "kinds"),
        (lambda m: m.search("x", kinds=["message"]), "user_id"),
        (lambda m: m.events(user_id="ana", since="2025-02-01", until="2025-01-01"), "2025-01-01.*2025-02-01"),
        (lambda m: m.add_document(), "path or text"),
        (lambda m: m.add_document("~$draft.md"), "draft.md"),
        (lambda m: m.add_document(text="x", document_id="\ud83c"), "document_id"),
        (lambda m: m.forget(user_id="ana"), "exactly one"),
        (lambda m: m.forget(user_id="ana", message_id="nope"), "nope"),
        (lambda m: m.retract("nope", user_id="ana"), "nope"),
        (lambda m: m.rollback("nope", user_id="ana"), "nope"),
        (lambda m: m.drop_branch("nope", user_id="ana"), "nope"),
        (lambda m: m.checkpoint(user_id="ana", state={1, 2}), "JSON"),
        (lambda m: m.checkpoint(user_id="ana", state=json.loads("[" * 200 + "]" * 200)), "nested"),
        (lambda m: Memory(timezone="Mars/Olympus"), "Mars/Olympus"),
        (lambda m: Memory("mysql://me:secret@host/db"), "^'mysql://…'"),
        (lambda m: Memory(embedder="big"), "embedder='big'"),
    ],
)
def test_bad_input_is_named_and_stores_nothing(memory, call, named):
    with pytest.raises(WhilomError, match=named):
        call(memory)
    assert memory.users() == []


def test_a_closed_memory_says_so(moved):
    moved.close()
    with pytest.raises(StoreError, match="closed"):
        moved.facts(user_id="ana")


def test_stock_kuzu_finds_the_closed_edge_in_the_file_that_close_saved(tmp_path):
    with Memory(tmp_path) as memory:
        memory.add("I live in Lyon.", user_id="ana", at="2025-01-10")
        memory.add("I live in Porto.", user_id="ana", at="2025-03-12T02:00+02:00")
    (path,) = tmp_path.rglob("graph.kuzu")
    with kuzu.Database(path, read_only=True) as database, kuzu.Connection(database) as connection:
        rows = connection.execute(
            "MATCH (:Entity {name: 'user'})-[f:FACT]->(o:Entity)<-[:MENTIONS]-(m:Message) "
            "WHERE f.valid_to IS NOT NULL RETURN o.name, f.valid_to, m.text"
        ).get_all()
    assert rows == [["Lyon", datetime(2025, 3, 12), "I live in Lyon."]]


def test_cypher_sees_each_write(moved):
    query = "MATCH ()-[f:FACT]->(o) WHERE f.valid_to IS NULL RETURN o.name AS place"
    assert moved.cypher(query, user_id="ana") == [{"place": "Porto"}]
    moved.add("I live in Graz.", user_id="ana")
    assert moved.cypher(query, user_id="ana") == [{"place": "Graz"}]
    assert moved.cypher(query, user_id="nobody") == []


def test_an_ontology_stays_with_the_memory_that_it_was_used_for(tmp_path):
    ontology = Ontology(predicates=[Predicate(name="on_call_for", synonyms=["covers"], cardinality="one")])
    with Memory(tmp_path, ontology=ontology, save_graphs=False) as memory:
        memory.remember("Bo", "covers", "Billing", user_id="ana")
        memory.remember("Bo", "on call for", "Search", user_id="ana")
    with Memory(tmp_path) as memory:
        assert list(map(str, memory.facts(user_id="ana"))) == ["Bo on_call_for Search"]


class Failing:
    name = "failing"

    def extract(self, turns, vocabulary):
        return [None for _ in turns]


def test_a_message_that_could_not_be_read_is_kept_for_reextract(tmp_path):
    with Memory(tmp_path, extractor=Failing(), save_graphs=False) as memory:
        result = memory.add("I live in Lyon.", user_id="ana")
        assert result.unread == result.message_ids == [hit.id for hit in memory.search("Lyon", user_id="ana")]
    with Memory(tmp_path, extractor=RuleExtractor(), save_graphs=False) as memory:
        assert memory.reextract(user_id="ana", unread_only=True).changed == 1
        assert memory.reextract(user_id="ana").changed == 0
    with Memory(tmp_path, extractor=Failing(), save_graphs=False) as memory:
        assert memory.reextract(user_id="ana").unread == result.message_ids
        assert objects(memory.facts(user_id="ana")) == ["Lyon"]


def test_another_embedder_is_refused_until_the_store_is_reembedded(tmp_path):
    from whilom import OnnxEmbedder

    with Memory(tmp_path, save_graphs=False) as first:
        first.add("I live in Lyon.", user_id="ana")
        first.add_document(text="Trams run until midnight.", document_id="trams")
        with Memory(tmp_path, embedder=OnnxEmbedder(pooling="cls"), save_graphs=False) as other:
            assert objects(other.facts(user_id="ana")) == ["Lyon"]
            for call in (other.search, other.add):
                with pytest.raises(StoreError, match="whilom reembed"):
                    call("trams in Lyon", user_id="ana")
            assert (other.reembed(), other.reembed()) == (2, 0)
            assert {hit.kind for hit in other.search("trams in Lyon", user_id="ana")} == {
                "fact",
                "message",
                "document",
            }
        with pytest.raises(StoreError, match="reembed"):
            first.search("Lyon", user_id="ana")


def test_documents_are_shared_or_private_and_make_no_facts(memory):
    memory.add_document(text="I live in Lyon. Trams run until midnight.", document_id="guide")
    memory.add_document(text="The trams pass my door.", document_id="diary", user_id="ana")

    def found(**who):
        return {hit.document_id for hit in memory.search("trams", **who)}

    assert (found(user_id="ana"), found(user_id="bo"), found()) == ({"guide", "diary"}, {"guide"}, {"guide"})
    assert memory.history(user_id="ana") == []
    assert memory.add_document(
        text="The trams pass my door.", document_id="diary", user_id="ana"
    ).unchanged == ["diary"]
    assert [(d.id, d.shared) for d in memory.documents(user_id="ana")] == [("diary", False), ("guide", True)]
    with pytest.raises(InputError, match="folder"):
        memory.add_document(".", title="all")


def test_spaces_pushed_out_of_the_cache_come_back_whole(tmp_path):
    with Memory(tmp_path, max_spaces=2) as memory:
        for user in "abcd":
            memory.remember("user", "likes", user, user_id=user)
        assert [objects(memory.facts(user_id=user)) for user in memory.users()] == [
            ["a"],
            ["b"],
            ["c"],
            ["d"],
        ]
        assert (memory.stats().users, memory.stats(user_id="a").current_facts) == (4, 1)
    assert len(list(tmp_path.rglob("graph.kuzu"))) == 4


def test_reading_facts_loads_no_model(moved, tmp_path):
    script = (
        "import sys, whilom; facts = whilom.Memory(sys.argv[1]).facts(user_id='ana');"
        "print(facts[0].object, *{'spacy', 'onnxruntime', 'faiss'} & sys.modules.keys())"
    )
    output = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "store"], capture_output=True, text=True, check=True
    )
    assert output.stdout == "Porto\n"
