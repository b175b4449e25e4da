import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from pydantic_core import to_jsonable_python

from whilom import InputError

pytest.importorskip("fastapi")
pytestmark = pytest.mark.full

ADMIN, ANA = "admin-token-0123456789", "ana-token-0123456789"
JSON = {"Content-Type": "application/json"}
OSLO = {"subject": "user", "predicate": "lives_in", "object": "Oslo", "valid_from": "2020-01-01"}


class Client(httpx.Client):
    def __init__(self, url, token=None):
        super().__init__(base_url=url, timeout=120, headers={"Authorization": f"Bearer {token}"})

    def call(self, method, **arguments):
        response = self.post(f"/v1/{method}", json=arguments)
        assert response.status_code == 200, response.text
        return response.json()

    def refusal(self, method, /, **arguments):
        response = self.post(f"/v1/{method}", json=arguments)
        return response.status_code, *response.json()["error"].values()


@pytest.fixture
def url(memory, start):
    return start(memory, tokens={ADMIN: None, ANA: "ana"}, max_body=100_000)


@pytest.fixture
def admin(url):
    with Client(url, ADMIN) as client:
        yield client


@pytest.fixture
def ana(url):
    with Client(url, ANA) as client:
        yield client


def test_reads_give_what_python_gives(admin, memory):
    old = admin.call("remember", **OSLO, user_id="ana")
    admin.call("remember", **OSLO | {"object": "Turin", "valid_from": "2024-01-01"}, user_id="ana")
    admin.call("add", messages=[{"role": "user", "content": "I keep bees."}], at="2024-02-01", user_id="ana")
    admin.call("add_document", text="Bees need water nearby.", title="Bees")
    admin.call("checkpoint", label="start", state={"step": [1]}, user_id="ana")
    reads = {
        "facts": {"as_of": "2021-01-01"},
        "search": {"query": "bees", "now": "2025-01-01", "kinds": ["message", "document"]},
        "context": {"query": "Where do I live?", "now": "2025-01-01", "budget": 300},
        "profile": {"as_of": "2025-01-01"},
        "explain": {"fact_id": old["id"]},
        "cypher": {"query": "MATCH ()-[f:FACT]->() RETURN f.valid_from AS t ORDER BY t"},
        "export": {"format": "csv"},
        **{name: {} for name in ("history", "events", "messages", "entities", "documents")},
        **{name: {} for name in ("audit", "checkpoints", "stats")},
    }
    for method, arguments in reads.items():
        expected = to_jsonable_python(getattr(memory, method)(user_id="ana", **arguments))
        assert admin.call(method, user_id="ana", **arguments) == expected, method
    assert [fact["object"] for fact in admin.call("facts", user_id="ana", as_of="2021-01-01")] == ["Oslo"]


def test_edits_and_erasure_reach_the_store(ana, memory):
    fact_id = ana.call("remember", **OSLO, user_id="ana")["id"]
    ana.call("checkpoint", label="start", user_id="ana")
    assert ana.call("correct", fact_id=fact_id, object="Bergen", user_id="ana")["object"] == "Bergen"
    ana.call("retract", fact_id=fact_id, user_id="ana")
    assert memory.facts(user_id="ana") == []
    ana.call("rollback", checkpoint="start", user_id="ana")
    assert [fact.object for fact in memory.facts(user_id="ana")] == ["Oslo"]
    ana.call("forget", fact_id=fact_id, user_id="ana")
    assert memory.history(user_id="ana") == []


def test_user_ids_are_data_and_stay_apart_under_concurrent_calls(admin):
    users = ["..", "../a", "a/b", "a%2Fb", "A", "a", "李 ?#"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda u: admin.call("remember", **OSLO | {"object": f"Town {u}"}, user_id=u), users))
    assert sorted(admin.call("users")) == sorted(users)
    for user in users:
        assert [fact["object"] for fact in admin.call("facts", user_id=user)] == [f"Town {user}"]


def test_a_bad_value_is_refused_in_the_words_that_python_uses(admin, memory):
    with pytest.raises(InputError) as expected:
        memory.facts(user_id="ana", as_of="whenever")
    assert admin.refusal("facts", user_id="ana", as_of="whenever") == (400, "InputError", str(expected.value))


@pytest.mark.parametrize(
    ("method", "arguments", "status", "words"),
    [
        ("facts", {"asof": "2020-01-01"}, 400, "Did you mean 'as_of'"),
        ("facts", {"self": 1}, 400, "no argument 'self'"),
        ("search", {}, 400, "needs the argument 'query'"),
        ("search", {"query": "a", "k": "3"}, 400, "k='3'"),
        ("explain", {"fact_id": "none"}, 404, "'none'"),
        ("cypher", {"query": "CREATE (:Entity {id: 'a'})"}, 400, "CREATE"),
        ("add", {"messages": [{"role": "user", "id": "1", "content": c} for c in "ab"]}, 409, "'1'"),
        ("graph_file", {}, 404, "/openapi.json"),
        ("import_history", {}, 404, "/openapi.json"),
        ("backup", {}, 404, "/openapi.json"),
    ],
)
def test_errors_have_a_fitting_status_and_name_the_value(admin, method, arguments, status, words):
    found, _, message = admin.refusal(method, user_id="ana", **arguments)
    assert found == status
    assert words in message


def test_no_route_reads_a_path(admin, memory, tmp_path):
    (file := tmp_path / "private.txt").write_text("Kept on the server.")
    assert "reads no path" in admin.refusal("add_document", path=str(file))[2]
    assert admin.refusal("add_document", path=str(file), text="a")[0] == 400
    assert admin.refusal("cypher", query=f"LOAD FROM '{file}' RETURN *", user_id="ana")[0] == 400
    assert admin.get("/inspector/%2e%2e/app.py").status_code == 404
    assert memory.documents() == []


@pytest.mark.parametrize("body", [b"{", b"[]", b'{"k": NaN}', b"\xff", b"[" * 50_000, b"9" * 5000])
def test_a_malformed_body_is_a_json_error(admin, body):
    response = admin.post("/v1/users", content=body, headers=JSON)
    assert (response.status_code, response.json()["error"]["type"]) == (400, "InputError")


def test_half_an_emoji_is_cleaned_and_stored(admin):
    admin.post("/v1/add", content=json.dumps({"messages": "hi \ud83c", "user_id": "ana"}), headers=JSON)
    assert admin.call("messages", user_id="ana")[0]["text"] == "hi \ufffd"


def test_a_checkpoint_gives_back_any_state_that_it_took(admin):
    body = json.dumps({"state": ["\ud83c"], "user_id": "ana"})
    assert admin.post("/v1/checkpoint", content=body, headers=JSON).status_code == 200
    assert admin.call("checkpoints", user_id="ana")[0]["state"] == ["\ud83c"]


def test_infinity_from_cypher_is_null_as_json_has_no_such_number(admin):
    assert admin.call("cypher", query="RETURN 1.0 / 0.0 AS n", user_id="ana") == [{"n": None}]


def test_the_routes_are_those_that_the_manual_lists(admin):
    manual = (Path(__file__).parents[2] / "docs" / "http.md").read_text("utf-8")
    rows = re.findall(r"^\| (?:Writing|Reading|Editing|Erasing) \|(.*)", manual, re.MULTILINE)
    listed = {f"/v1/{name}" for name in re.findall(r"`(\w+)`", "".join(rows))}
    assert admin.get("/openapi.json").json()["paths"].keys() == listed


def test_arguments_are_never_dropped_for_being_in_the_wrong_place(admin):
    assert admin.post("/v1/stats?user_id=ana").status_code == 400
    assert admin.post("/v1/stats", data={"user_id": "ana"}).status_code == 415
    assert admin.get("/v1/stats").status_code == 405


def test_the_guard_stands_before_the_routes(admin, url):
    assert admin.post("/v1/users", headers={"Host": "site.example"}).status_code == 421
    assert admin.post("/v1/users", headers={"Origin": "https://site.example"}).status_code == 403
    assert admin.post("/v1/users", content=iter([b" " * 60_000] * 2), headers=JSON).status_code == 413
    assert httpx.post(f"{url}/v1/users").status_code == 401
    assert httpx.get(f"{url}/health").json() == {"ok": True}


def test_a_limited_token_reaches_no_other_user_on_any_route(admin, ana):
    admin.call("remember", **OSLO, user_id="ben")
    assert ana.call("users") == ["ana"]
    for path, route in admin.get("/openapi.json").json()["paths"].items():
        schema = route["post"]["requestBody"]["content"]["application/json"]["schema"]
        needed = {name: "x" for name in schema.get("required", ()) if name != "user_id"}
        for whose in ({"user_id": "ben"}, {"user_id": None}, {"user_id": ["ana"]}):
            assert ana.post(path, json=needed | whose).status_code == (400 if path == "/v1/users" else 403)


def test_a_limited_token_reads_what_is_shared_but_cannot_change_it(admin, ana):
    fact_id = admin.call("remember", **OSLO, agent_id="guide", scope="agent")["id"]
    admin.call("add_document", text="Ferries leave hourly.", document_id="ferries")
    both = {"user_id": "ana", "agent_id": "guide"}
    assert ana.refusal("add", messages="I ski.", scope="agent", **both)[0] == 403
    assert ana.refusal("remember", **OSLO, scope="agent", **both)[0] == 403
    assert ana.refusal("correct", fact_id=fact_id, object="Rome", **both)[0] == 403
    assert ana.refusal("retract", fact_id=fact_id, **both)[0] == 403
    assert ana.refusal("forget", fact_id=fact_id, agent_id="guide")[0] == 403
    assert ana.refusal("add_document", text="No ferries.", document_id="ferries")[0] == 403
    assert ana.refusal("remove_document", document_id="ferries")[0] == 403
    assert ana.refusal("remove_document", document_id="ferries", user_id="ana")[0] == 404
    assert ana.refusal("cypher", query="RETURN 1", timeout=3600, user_id="ana")[0] == 403
    assert [fact["object"] for fact in ana.call("facts", **both)] == ["Oslo"]
    assert ana.call("search", query="ferries", user_id="ana")[0]["document_id"] == "ferries"


def test_a_failing_store_is_explained_only_to_a_token_for_all_users(admin, ana, memory):
    memory.close()
    status, kind, message = admin.refusal("facts", user_id="ana")
    assert (status, kind) == (503, "StoreError")
    assert "closed" in message
    assert ana.refusal("facts", user_id="ana") == (503, kind, "The server failed. Its log has the cause.")


def test_openapi_is_complete_and_offers_no_argument_for_a_path(admin):
    response = admin.get("/openapi.json")
    document = response.json()
    references = set(re.findall(r'"\$ref":"([^"]+)"', response.text))
    assert references <= {f"#/components/schemas/{name}" for name in document["components"]["schemas"]}
    assert "bearer" in document["components"]["securitySchemes"]
    assert not re.search(r'"(path|destination|progress)":', response.text)
    facts = document["paths"]["/v1/facts"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert {"user_id", "as_of", "known_at"} <= facts["properties"].keys()
    assert facts["additionalProperties"] is False
