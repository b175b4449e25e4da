import asyncio

import pytest

pytest.importorskip("agents")

from agents import Agent, RunConfig, Runner, SessionSettings, SQLiteSession
from agents.memory import Session
from agents.testing import ScriptedModel, assistant_message, function_call

from whilom import InputError, Memory
from whilom.adapters.openai_agents import WhilomSession, agents_tools

pytestmark = pytest.mark.full

GREETING = {
    "id": "msg_1",
    "type": "message",
    "role": "assistant",
    "status": "completed",
    "content": [{"type": "output_text", "text": "How can I help you today?", "annotations": []}],
}
ITEMS = [
    {"role": "developer", "content": "Be brief."},
    GREETING,
    {
        "role": "user",
        "content": [
            {"type": "input_text", "text": "I live in Porto. 🏠 \ud83c"},
            {"type": "input_image", "image_url": "data:image/png;base64,AAAA", "detail": "low"},
        ],
    },
    {"id": "rs_1", "type": "reasoning", "summary": [], "encrypted_content": "gAAA"},
    {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": '{"city": "Porto"}'},
    {"type": "function_call_output", "call_id": "c1", "output": "I live in Quito."},
    {"role": "user", "content": ""},
    GREETING,
]


def session_of(memory, session_id="monday", user_id="ana", **options):
    return WhilomSession(memory, user_id=user_id, session_id=session_id, **options)


def homes(memory):
    return [fact.object for fact in memory.facts(user_id="ana", predicate="lives_in")]


def run(session, text, *steps, tools=(), recall=False):
    model = ScriptedModel([*([step] for step in steps), [assistant_message("Noted.")]])
    config = RunConfig(tracing_disabled=True, call_model_input_filter=session.recall if recall else None)
    agent = Agent(name="Aide", instructions="Be brief.", model=model, tools=list(tools))
    asyncio.run(Runner.run(agent, text, session=session, run_config=config))
    return model.last_call


def test_a_fact_from_one_session_reaches_the_prompt_of_the_next(memory):
    run(session_of(memory, "monday"), "I live in Porto.")
    prompt = run(session_of(memory, "friday"), "Where do I live?", recall=True)
    assert prompt.system_instructions.startswith("Be brief.") and "Porto" in prompt.system_instructions
    assert prompt.input == [{"role": "user", "content": "Where do I live?"}]
    other = run(session_of(memory, "friday", user_id="ben"), "Where do I live?", recall=True)
    assert "Porto" not in other.system_instructions


def test_the_tools_carry_a_fact_between_runs_and_refuse_unknown_arguments(tools):
    def answer(name, **arguments):
        call = function_call(name, arguments, call_id="c1")
        return run(None, "Hello.", call, tools=agents_tools(tools)).input[-1]["output"]

    answer("remember", text="I live in Porto.", at=None)
    assert "no argument 'user_id'" in answer("recall", query="Where do I live?", user_id="ben")
    assert "Porto" in answer("recall", query="Where do I live?", as_of=None, budget=None, ids=None)


def test_a_run_with_tool_calls_leaves_the_same_history_as_the_sdks_own_session(memory, tools):
    ours, theirs = session_of(memory), SQLiteSession("monday")
    for session in (ours, theirs):
        run(session, "Any notes?", function_call("history", {}, call_id="c1"), tools=agents_tools(tools))
        run(session, "Thanks.")
    assert asyncio.run(ours.get_items()) == asyncio.run(theirs.get_items())
    assert len(asyncio.run(ours.get_items())) == 6
    theirs.close()


def test_items_come_back_exactly_after_reopening(tmp_path):
    with Memory(tmp_path, save_graphs=False) as memory:
        asyncio.run(session_of(memory).add_items(ITEMS))
        memory.add("Not an item.", user_id="ana", session_id="monday")
    with Memory(tmp_path, save_graphs=False) as memory:
        session = session_of(memory)
        assert isinstance(session, Session)
        for limit, wanted in [(None, ITEMS), (3, ITEMS[-3:]), (0, []), (99, ITEMS)]:
            assert asyncio.run(session.get_items(limit)) == wanted
        limited = session_of(memory, session_settings=SessionSettings(limit=2))
        assert asyncio.run(limited.get_items()) == ITEMS[-2:]
        assert homes(memory) == ["Porto"]


def test_popping_takes_one_item_and_its_facts(memory):
    session = session_of(memory)
    asyncio.run(session.add_items([*ITEMS, {"role": "user", "content": "I live in Oslo."}]))
    assert homes(memory) == ["Oslo"]
    assert asyncio.run(session.pop_item())["content"] == "I live in Oslo."
    assert asyncio.run(session.pop_item()) == GREETING
    assert (asyncio.run(session.get_items()), homes(memory)) == (ITEMS[:-1], ["Porto"])


def test_concurrent_pops_each_get_their_own_item(memory):
    async def main():
        session = session_of(memory)
        await session.add_items([{"role": "system", "content": str(n)} for n in range(4)])
        return await asyncio.gather(*(session.pop_item() for _ in range(5)))

    assert sorted(item["content"] if item else "" for item in asyncio.run(main())) == ["", "0", "1", "2", "3"]


@pytest.mark.parametrize("keep", [False, True])
def test_clearing_empties_this_session_alone(memory, on_disk, keep):
    async def main():
        session, other = session_of(memory, keep_cleared=keep), session_of(memory, "friday")
        await session.add_items(ITEMS)
        await other.add_items([GREETING])
        await session.clear_session()
        assert (await session.get_items(), await session.pop_item()) == ([], None)
        await session.add_items([GREETING])
        assert await session.get_items() == await other.get_items() == [GREETING]

    asyncio.run(main())
    assert on_disk("Porto") == bool(homes(memory)) == keep


def test_erasure_reaches_tool_calls_and_leaves_items_that_a_model_accepts(memory, on_disk):
    session = session_of(memory)
    asyncio.run(session.add_items(ITEMS))
    memory.forget(entity="Porto", user_id="ana")
    assert not on_disk("Porto")
    memory.forget(entity="assistant", user_id="ana")
    items = asyncio.run(session.get_items())
    assert (len(items), items[1], items[4]["arguments"]) == (len(ITEMS), GREETING, '{"city": "█████"}')
    memory.forget(entity="summary", user_id="ana")
    assert asyncio.run(session.get_items()) == [*items[:3], *items[4:]]
    memory.forget_user("ana")
    assert asyncio.run(session.get_items()) == [] and not on_disk("gAAA")


@pytest.mark.parametrize("item", ["Hello.", {"role": "user", "content": "Hello.", "extra": {1}}])
def test_a_batch_with_a_bad_item_stores_nothing(memory, item):
    with pytest.raises(InputError):
        asyncio.run(session_of(memory).add_items([GREETING, item]))
    assert memory.users() == []


def test_items_keep_their_order_after_a_clock_that_ran_ahead(memory):
    early = {"role": "system", "content": "", "data": [1, ITEMS[0]], "at": "2999-01-01"}
    memory.add(early, user_id="ana", session_id="monday")
    asyncio.run(session_of(memory).add_items(ITEMS[1:]))
    assert asyncio.run(session_of(memory).get_items()) == ITEMS
