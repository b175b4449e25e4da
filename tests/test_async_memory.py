import asyncio
import inspect
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from whilom import AsyncMemory, InputError, Memory, StoreError

METHODS = [name for name in vars(Memory) if not name.startswith("_")]


def homes(facts):
    return [fact.object for fact in facts if fact.predicate == "lives_in"]


@pytest.mark.parametrize("name", METHODS)
def test_every_method_is_there_with_its_arguments_and_docstring(name):
    ours, theirs = getattr(AsyncMemory, name), getattr(Memory, name)
    assert inspect.iscoroutinefunction(ours)
    assert (inspect.signature(ours), ours.__doc__) == (inspect.signature(theirs), theirs.__doc__)


def test_what_is_added_is_there_after_reopening(tmp_path):
    async def main():
        async with AsyncMemory(tmp_path, timezone="Asia/Tokyo") as memory:
            await memory.add("I live in Porto.", user_id="ana", at="2025-01-10")
        with pytest.raises(StoreError):
            await memory.facts(user_id="ana")

    asyncio.run(main())
    with Memory(tmp_path) as memory:
        (fact,) = memory.facts(user_id="ana")
    assert (fact.object, fact.valid_from.isoformat()) == ("Porto", "2025-01-10T00:00:00+09:00")


def test_the_loop_runs_while_a_call_is_at_work():
    started, released = threading.Event(), threading.Event()

    class Waiting:
        name = "waiting"

        def extract(self, turns, vocabulary):
            started.set()
            assert released.wait(60)
            return [[] for _ in turns]

    async def main():
        async with AsyncMemory(extractor=Waiting()) as memory:
            adding = asyncio.create_task(memory.add("Hello.", user_id="ana"))
            await asyncio.to_thread(started.wait, 60)
            assert await memory.messages(user_id="ana") == []
            released.set()
            assert (await adding).unread == []

    asyncio.run(main())


def test_the_store_opens_once_and_on_first_use(tmp_path):
    async def main():
        memory = AsyncMemory(tmp_path / "store")
        assert not (tmp_path / "store").exists()
        opened = await asyncio.gather(*(asyncio.to_thread(lambda: memory.sync) for _ in range(8)))
        assert len(set(opened)) == 1
        await memory.close()

    asyncio.run(main())


def test_concurrent_calls_keep_users_apart(memory):
    async def main():
        wrapped = AsyncMemory.wrap(memory)
        await asyncio.gather(
            *(wrapped.remember("user", "lives_in", f"Town {n}", user_id=f"u{n}") for n in range(6))
        )
        return await asyncio.gather(*(wrapped.facts(user_id=f"u{n}") for n in range(6)))

    assert list(map(homes, asyncio.run(main()))) == [[f"Town {n}"] for n in range(6)]


def test_a_branch_is_async_and_its_parent_does_not_see_it(memory):
    async def main():
        parent = AsyncMemory.wrap(memory)
        await parent.remember("user", "lives_in", "Porto", user_id="ana")
        async with await parent.branch(await parent.checkpoint(user_id="ana"), "away") as branch:
            await branch.remember("user", "lives_in", "Oslo", user_id="ana")
        reopened = await parent.open_branch("away", user_id="ana")
        assert homes(await reopened.facts(user_id="ana")) == ["Oslo"]
        assert homes(await parent.facts(user_id="ana")) == ["Porto"]

    asyncio.run(main())


def test_errors_are_those_of_memory(memory):
    with pytest.raises(InputError, match="no argument 'userid'"):
        asyncio.run(AsyncMemory.wrap(memory).facts(userid="ana"))


@pytest.mark.full
def test_a_type_checker_sees_the_signatures(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(
        "from whilom import AsyncMemory\n"
        "async def main() -> None:\n"
        "    memory = AsyncMemory('store', timezone='UTC')\n"
        "    branch = await memory.open_branch('away', user_id='ana')\n"
        "    name: str = (await branch.facts(user_id='ana'))[0].object\n"
        "    await memory.facts(userid='ana')\n"
        "    AsyncMemory(time_zone='UTC')\n"
        "    count: int = await memory.users()\n"
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(program)]
    report = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in report.splitlines() if ": error:" in line] == ["6", "7", "8"]
