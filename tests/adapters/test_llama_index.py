import asyncio

import pytest

pytest.importorskip("llama_index.core")

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.memory import Memory as ChatMemory

from whilom.adapters.llama_index import WhilomBlock, llama_index_tools

pytestmark = [pytest.mark.full, pytest.mark.filterwarnings("ignore::pydantic.PydanticDeprecationWarning")]


def chat_of(memory, session_id, user_id="ana", token_limit=30_000, **options):
    block = WhilomBlock(memory=memory, user_id=user_id, **options)
    return ChatMemory.from_defaults(
        session_id, memory_blocks=[block], token_limit=token_limit, token_flush_size=5, tokenizer_fn=str.split
    )


def converse(chat, *texts, tools=(), call=None):
    """Runs an agent on each text, and returns the last prompt that its model saw."""
    prompts = []

    def reply(messages, **_):
        prompts.append("\n".join(message.content or "" for message in messages))
        if call and len(prompts) == 1:
            return ChatMessage(role="assistant", blocks=[ToolCallBlock(tool_call_id="c1", **call)])
        return ChatMessage(role="assistant", content="Noted.")

    async def main():
        llm = MockFunctionCallingLLM(response_generator=reply, is_chat_model=True)
        agent = FunctionAgent(llm=llm, tools=list(tools), streaming=False)
        for text in texts:
            await agent.run(text, memory=chat)

    asyncio.run(main())
    return prompts[-1]


def said(memory):
    return [message.text for message in memory.messages(user_id="ana") if message.role == "user"]


def test_a_fact_from_one_short_chat_reaches_the_prompt_of_the_next(memory):
    converse(chat_of(memory, "monday"), "I live in Porto.")
    assert [m.text for m in memory.messages(user_id="ana")] == ["I live in Porto.", "Noted."]
    assert "Porto" in converse(chat_of(memory, "friday"), "Where do I live?")
    assert "Porto" not in converse(chat_of(memory, "friday", user_id="ben"), "Where do I live?")


@pytest.mark.parametrize("token_limit", [30_000, 15])
def test_each_turn_is_stored_once_whether_or_not_the_history_overflows(memory, token_limit):
    texts = [f"I live in {city}." for city in ("Porto", "Oslo", "Oslo", "Quito", "Porto")]
    converse(chat_of(memory, "monday", token_limit=token_limit), *texts)
    assert said(memory) == texts
    assert [fact.object for fact in memory.facts(user_id="ana")] == ["Porto"]


def test_what_was_forgotten_does_not_come_back_from_the_chats_history(memory, on_disk):
    chat = chat_of(memory, "monday")
    converse(chat, "I live in Porto.")
    memory.forget_user("ana")
    converse(chat, "Hello.")
    assert said(memory) == ["Hello."] and not on_disk("Porto")


def test_a_block_that_accepts_no_chat_only_reads(memory):
    chat = chat_of(memory, "monday", accept_short_term_memory=False)
    asyncio.run(chat.memory_blocks[0].aput([ChatMessage("I live in Porto.")]))
    assert "Porto" in converse(chat, "Where do I live?")
    assert said(memory) == ["I live in Porto."]


def test_the_tools_carry_a_fact_between_runs_and_refuse_unknown_arguments(tools):
    def answer(name, **arguments):
        chat = ChatMemory.from_defaults(tokenizer_fn=str.split)
        call = {"tool_name": name, "tool_kwargs": arguments}
        return converse(chat, "Hello.", tools=llama_index_tools(tools), call=call)

    answer("remember", text="I live in Porto.")
    assert "no argument 'user_id'" in answer("recall", query="Where do I live?", user_id="ben")
    assert "Porto" in answer("recall", query="Where do I live?")
