import pytest

from whilom import InputError, Memory, NotFoundError

PLACES = {
    "user": "Lyon",
    "stranger": "Oslo",
    "task": "Graz",
    "session": "Bern",
    "branch": "Riga",
    "agent": "Cork",
}
READS = {
    "search": lambda m, who: m.search("Which places have I visited or lived in?", k=100, **who),
    "facts": lambda m, who: m.facts(**who),
    "history": lambda m, who: m.history(**who),
    "events": lambda m, who: m.events(**who),
    "context": lambda m, who: m.context("Do I like " + " or ".join(PLACES.values()) + "?", **who).hits,
    "profile": lambda m, who: m.profile(**who),
    "messages": lambda m, who: m.messages(**who),
    "entities": lambda m, who: m.entities(**who),
    "cypher": lambda m, who: m.cypher("MATCH (n) RETURN n", **who),
    "export": lambda m, who: m.export(**who),
    "csv": lambda m, who: m.export(format="csv", **who),
    "graphml": lambda m, who: m.export(format="graphml", **who),
}


@pytest.fixture(scope="module")
def scoped():
    def tell(memory, place, **where):
        memory.add(f"I like {PLACES[place]}.", **where)
        memory.remember("user", "visited", PLACES[place], kind="event", **where)

    with Memory() as memory:
        tell(memory, "user", user_id="ana")
        tell(memory, "stranger", user_id="Ana")
        tell(memory, "task", user_id="ana", task_id="x", scope="task")
        tell(memory, "session", user_id="ana", session_id="x", scope="session")
        tell(memory, "agent", agent_id="ana", scope="agent")
        tell(memory.branch(memory.checkpoint(user_id="ana"), "side"), "branch", user_id="ana")
        yield memory


@pytest.mark.parametrize("read", READS)
def test_no_read_crosses_a_user_task_session_or_branch(scoped, read):
    def sees(memory, **who):
        text = repr(READS[read](memory, who))
        return {name for name, place in PLACES.items() if place in text}

    assert sees(scoped, user_id="ana") == sees(scoped, user_id="ana", task_id="y", session_id="y") == {"user"}
    assert sees(scoped, user_id="Ana", task_id="x", session_id="x") == {"stranger"}
    assert sees(scoped, user_id="ana", task_id="x") == {"user", "task"}
    assert sees(scoped, user_id="ana", session_id="x") == {"user", "session"}
    assert sees(scoped.open_branch("side", user_id="ana"), user_id="ana") == {"user", "branch"}
    assert sees(scoped, agent_id="ana") == {"agent"}


def test_the_narrower_scope_wins_without_closing_the_wider_fact(memory):
    everywhere = {"user_id": "ana", "agent_id": "bot", "session_id": "s", "task_id": "t"}
    for scope in ("task", "session", "user", "agent"):
        memory.remember("user", "lives_in", f"{scope}ville", scope=scope, **everywhere)
    memory.remember("user", "likes", "figs", user_id="ana")
    memory.remember("user", "not_likes", "figs", scope="task", **everywhere)

    def held(*names):
        return [f"{f.predicate} {f.object}" for f in memory.facts(**{n: everywhere[n] for n in names})]

    assert held(*everywhere) == ["lives_in taskville", "not_likes figs"]
    assert held("user_id", "agent_id", "session_id") == ["lives_in sessionville", "likes figs"]
    assert held("user_id", "agent_id") == ["lives_in userville", "likes figs"]
    assert [f.object for f in memory.facts(user_id="bo", agent_id="bot")] == ["agentville"]
    assert all(fact.valid_to is None for fact in memory.history(**everywhere))


def test_agent_scope_is_written_only_on_purpose(memory):
    memory.add("I live in Lyon.", user_id="ana", agent_id="bot")
    assert memory.history(user_id="bo", agent_id="bot") == []


def test_a_branch_serves_its_own_user_alone_until_it_is_dropped(memory):
    side = memory.branch(memory.checkpoint("start", user_id="ana"), "side")
    with pytest.raises(InputError, match="'ana'"):
        side.add("hello", user_id="bo")
    with pytest.raises(InputError, match="'ana'"):
        side.add_document(text="hello")
    with pytest.raises(InputError, match="exists"):
        memory.branch("start", "side", user_id="ana")
    side.branch(side.checkpoint(user_id="ana"), "twig")
    with pytest.raises(InputError, match="twig"):
        memory.drop_branch("side", user_id="ana")
    for name in ("twig", "side"):
        memory.drop_branch(name, user_id="ana")
    with pytest.raises(NotFoundError, match="dropped"):
        side.facts(user_id="ana")


def test_a_rollback_stays_in_the_audit_trail_and_in_known_at(memory):
    saved = memory.checkpoint("start", user_id="ana", state={"step": 1})
    fact = memory.remember("user", "likes", "figs", user_id="ana")
    assert memory.rollback("start", user_id="ana") == saved and memory.facts(user_id="ana") == []
    assert memory.facts(user_id="ana", known_at=fact.recorded_at) == [fact]
    assert [(e.action, e.detail) for e in memory.audit(user_id="ana")] == [
        ("checkpoint", "start"),
        ("rollback", "to start"),
    ]


def test_opposites_endings_and_other_names_in_a_task_override_too(memory):
    memory.add("I love olives. I work at Oakline. I play squash.", user_id="ana")
    memory.remember("Odile", "lives_in", "Lyon", user_id="ana")
    memory.remember("Gran", "likes", "figs", user_id="ana")
    memory.merge_entities("Gran", "Odile", user_id="ana")
    task = {"user_id": "ana", "task_id": "t"}
    memory.add("I hate olives. I quit my job at Oakline.", scope="task", **task)
    memory.remember("Gran", "lives_in", "Graz", scope="task", **task)
    held = {f"{fact.predicate} {fact.object}" for fact in memory.facts(**task)}
    assert held == {"plays squash", "likes figs", "dislikes olives", "lives_in Graz"}


def test_more_sessions_than_live_graphs_all_keep_their_facts(memory):
    sessions = [f"s{number}" for number in range(7)]
    for session in sessions:
        memory.remember("user", "likes", session, user_id="ana", session_id=session, scope="session")
    assert [memory.facts(user_id="ana", session_id=s)[0].object for s in sessions * 2] == sessions * 2
