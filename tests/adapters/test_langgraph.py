import asyncio
import random

import pytest

pytest.importorskip("langgraph")

from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import GetOp, PutOp
from langgraph.store.memory import InMemoryStore

from whilom import InputError, Memory
from whilom.adapters.langgraph import WhilomStore

pytestmark = pytest.mark.full

NOTES = ("notes", "ana")


@pytest.fixture
def store(memory):
    return WhilomStore(memory, user_label=1)


def contents(items):
    return sorted((item.namespace, item.key, item.value) for item in items)


def keys(items):
    return [item.key for item in items]


def test_a_fact_from_one_thread_reaches_the_prompt_of_the_next(memory):
    from langchain_core.language_models import FakeListChatModel

    prompts, model = [], FakeListChatModel(responses=["Noted."])

    def chat(state, config, *, store):
        namespace, said = ("notes", config["configurable"]["user"]), state["messages"][-1]
        prompts.append([item.value["text"] for item in store.search(namespace, query=said.text, limit=1)])
        store.put(namespace, said.id, {"text": said.text})
        return {"messages": model.invoke([("system", "\n".join(prompts[-1])), said])}

    store = WhilomStore(memory, user_label=1, role="user")
    graph = StateGraph(MessagesState).add_node(chat).add_edge(START, "chat").compile(store=store)
    question = "Where do I live?"
    for user, text in [
        ("ana", "I live in Porto."),
        ("ana", "I keep bees."),
        ("ana", question),
        ("ben", question),
    ]:
        graph.invoke({"messages": text}, {"configurable": {"user": user}})
    assert prompts[2:] == [["I live in Porto."], []]
    assert [fact.object for fact in memory.facts(user_id="ana", predicate="lives_in")] == ["Porto"]


def test_random_operations_give_what_langgraphs_own_store_gives(store):
    chance, reference = random.Random(7), InMemoryStore()
    namespaces = [(top, user, *rest) for top in "ab" for user in ("ana", "ben") for rest in ((), ("x",))]
    filters = [None, {"n": 2}, {"n": {"$gte": 1, "$lt": 3}}, {"n": {"$ne": 0}}, {"of": {"tags": ["t", 1]}}]
    for step in range(80):
        namespace, key, n = chance.choice(namespaces), chance.choice("pqr"), chance.randrange(4)
        value = None if step % 5 == 4 else {"n": n, "of": {"tags": ["t", n], "step": step}}
        ops = [PutOp(namespace, key, value, index=chance.choice([None, False]))]
        assert store.batch(ops) == reference.batch(ops)
        prefix, wanted = chance.choice(namespaces)[: chance.randrange(4)], chance.choice(filters)
        ours, theirs = (s.search(prefix, filter=wanted, limit=99) for s in (store, reference))
        assert contents(ours) == contents(theirs)
        assert getattr(store.get(namespace, key), "value", None) == value
    for namespace in namespaces:  # LangGraph's store also lists those that have been emptied
        for each in (store, reference):
            each.put(namespace, "kept", {})
    for options in [
        {},
        {"prefix": ("a", "ben")},
        {"prefix": ("*", "ana")},
        {"prefix": ("b", "*"), "suffix": ("x",)},
        {"suffix": ("ana", "*")},
        {"max_depth": 2, "offset": 1, "limit": 2},
    ]:
        assert store.list_namespaces(**options) == reference.list_namespaces(**options) != []


def test_an_item_survives_reopening_with_its_times(tmp_path):
    with Memory(tmp_path, save_graphs=False) as memory:
        store = WhilomStore(memory, user_id="ana")
        store.put(("notes",), "k", {"text": "First."})
        first = store.get(("notes",), "k")
        store.put(("notes",), "k", {"text": "Second é\0.", "none": None})
    with Memory(tmp_path, save_graphs=False) as memory:
        item = WhilomStore(memory, user_id="ana").get(("notes",), "k")
        assert WhilomStore(memory, user_id="ben").get(("notes",), "k") is None
    assert (item.namespace, item.key, item.value) == (("notes",), "k", {"text": "Second é\0.", "none": None})
    assert item.created_at == first.created_at == first.updated_at < item.updated_at


def test_a_query_ranks_by_meaning_among_the_users_chats(memory, store):
    memory.add([f"Which pet is number {n}?" for n in range(60)], user_id="ana")
    store.put(NOTES, "dog", {"text": "Has a spaniel puppy called Biscuit."})
    store.put(NOTES, "job", {"text": "Audits pension funds."})
    store.put(NOTES, "field", {"title": "Tax return", "body": "pet dog puppy"}, index=["title"])
    store.put(NOTES, "hidden", {"text": "pet dog puppy"}, index=False)
    found = store.search(NOTES, query="pet dog")
    assert (found[0].key, found[-1].key, found[-1].score) == ("dog", "hidden", None)
    assert keys(store.search(NOTES, query="pet dog", offset=1, limit=2)) == keys(found[1:3])
    assert keys(store.search(NOTES)) == ["hidden", "field", "job", "dog"]


def test_values_are_not_the_users_words_unless_the_store_says_so(memory, store):
    store.put(NOTES, "k", {"text": "I live in Quito."})
    assert memory.facts(user_id="ana", subject="user") == []


def test_comparisons_pass_over_items_that_lack_the_field(store):
    store.batch(
        [PutOp(NOTES, "a", {"day": "2025-03-01"}), PutOp(NOTES, "b", {}), PutOp(NOTES, "c", {"day": []})]
    )
    assert keys(store.search(NOTES, filter={"day": {"$gt": "2025-01-01"}})) == ["a"]


def test_a_batch_reads_what_stood_before_it_and_its_last_put_wins(store):
    async def main():
        await store.aput(NOTES, "k", {"n": 0})
        puts = [PutOp(NOTES, "k", {"n": n}) for n in (1, 2)]
        *_, before = await store.abatch(iter([*puts, GetOp(NOTES, "k")]))
        assert (before.value, (await store.aget(NOTES, "k")).value) == ({"n": 0}, {"n": 2})
        await asyncio.gather(*(store.aput(NOTES, "k", {"n": n}) for n in range(3, 7)))
        assert [item.value["n"] > 2 for item in await store.asearch(NOTES)] == [True]
        await store.adelete(NOTES, "k")
        assert await store.alist_namespaces() == []

    asyncio.run(main())


def test_old_values_leave_the_disk(memory, store, on_disk):
    store.put(NOTES, "k", {"text": "Likes Quito."})
    store.put(NOTES, "k", {"text": "Likes Porto."})
    assert on_disk("Porto") and not on_disk("Quito")
    for n in range(60):
        store.put(NOTES, "k", {"n": n, "text": "Oslo"}, index=False)
    assert len(memory.messages(user_id="ana")) < 50
    store.delete(NOTES, "k")
    assert not on_disk("Oslo")


def test_forgetting_reaches_one_users_items(memory, store, on_disk):
    store.put(NOTES, "k", {"name": "Ana", "city": "Porto"}, index=False)
    store.put(("notes", "ben"), "k", {"city": "Oslo"})
    memory.forget(entity="Ana", user_id="ana")
    assert contents(store.search(NOTES)) == [(NOTES, "k", {"name": "███", "city": "Porto"})]
    memory.forget_user("ana")
    assert store.list_namespaces() == [("notes", "ben")] and not on_disk("Porto")


@pytest.mark.parametrize(
    "misuse",
    [
        lambda store: store.put(("notes",), "k", {}),
        lambda store: store.put(NOTES, "k", {"set": {1}}),
        lambda store: store.put(NOTES, "k", "text"),
        lambda store: store.batch([PutOp(NOTES, "k", {}, ttl=5)]),
        lambda store: store.search(NOTES, filter={"n": {"$in": [1]}}),
        lambda store: store.search(NOTES, limit=-1),
        lambda store: WhilomStore("./memory", user_id="ana"),
        lambda store: WhilomStore(None),
    ],
)
def test_misuse_is_refused_and_loses_nothing(store, misuse):
    store.put(NOTES, "k", {"n": 1})
    with pytest.raises(InputError):
        misuse(store)
    assert store.get(NOTES, "k").value == {"n": 1}
