import asyncio

import pytest

pytest.importorskip("langchain")

from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.utils.function_calling import convert_to_openai_tool

from whilom.adapters.langchain import langchain_tools

pytestmark = pytest.mark.full


class Scripted(GenericFakeChatModel):
    prompt: list | None = None

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *args, **kwargs):
        self.prompt = messages
        return super()._generate(messages, *args, **kwargs)


@pytest.fixture(params=["sync", "async"])
def converse(request, tools):
    """Runs a new conversation whose model makes one call, and returns the end of its last prompt."""

    def run(name, arguments):
        call = AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": "c1"}])
        model = Scripted(messages=iter([call, AIMessage("Done.")]))
        agent, given = create_agent(model, langchain_tools(tools)), {"messages": "Hello."}
        asyncio.run(agent.ainvoke(given)) if request.param == "async" else agent.invoke(given)
        return model.prompt[-1]

    return run


def test_a_fact_from_one_conversation_reaches_the_prompt_of_the_next(converse):
    converse("remember", {"text": "I live in Porto."})
    answer = converse("recall", {"query": "Where do I live?"})
    assert answer.status == "success" and "Porto" in answer.text


@pytest.mark.parametrize("unknown", ["user_id", "config", "self"])
def test_an_unknown_argument_is_refused(memory, converse, unknown):
    answer = converse("remember", {"text": "I live in Porto.", unknown: "ben"})
    assert answer.status == "error" and f"no argument {unknown!r}" in answer.text
    assert memory.users() == []


def test_a_model_is_sent_the_shared_schemas(tools):
    assert [convert_to_openai_tool(tool) for tool in langchain_tools(tools)] == tools.schemas()
