"""The rules of the fold, by example and against a slow reference."""

from datetime import UTC, datetime, timedelta
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from whilom.kg.graph import Graph
from whilom.kg.ledger import Ledger
from whilom.kg.model import Claim, Message, RecordedClaim
from whilom.kg.ontology import Vocabulary

EPOCH = datetime(2024, 1, 1, tzinfo=UTC)
SECOND = timedelta(seconds=1)


def day(number):
    return None if number is None else EPOCH + timedelta(days=number)


def said(on, predicate, thing, *, since=None, until=None, subject="user", ttl=None, **fields):
    claim = Claim(
        subject=subject,
        predicate=predicate,
        object=thing,
        start=0,
        end=1,
        valid_from=day(since),
        valid_to=day(until),
        **fields,
    )
    return on, claim, ttl


def recorded(claims, arrival=None):
    """Each claim in a conversation of its own, so that only content can break a tie."""
    records = []
    for position, index in enumerate(arrival or range(len(claims))):
        on, claim, ttl = claims[index]
        message = Message(
            id=f"m{index}", text="x", at=day(on), session_id=f"s{index:03}", expires_at=day(ttl)
        )
        records.append(
            RecordedClaim(id=f"c{index}", claim=claim, message=message, position=position, recorded_at=EPOCH)
        )
    return records


def ledger_of(records, one_by_one=False):
    ledger = Ledger(Vocabulary())
    for batch in [[r] for r in records] if one_by_one else [records]:
        ledger.update({record.message.id: [record] for record in batch})
    return ledger


def intervals(*claims):
    edges = sorted(ledger_of(recorded(claims)).edges.values(), key=lambda edge: edge.order)
    return [
        (e.predicate, e.object, *(t and (t - EPOCH).days for t in (e.valid_from, e.valid_to))) for e in edges
    ]


def content(ledger):
    """Everything about the facts but their ids, which alone may depend on arrival."""

    def evidence(edge):
        return edge and sorted(record.id for record in edge.claims)

    return sorted(
        str((e.source, e.predicate, e.target, e.valid_from, e.valid_to, e.precision, evidence(e)))
        + str(
            (evidence(ledger.edges[e.superseded_by]) if e.superseded_by else None, e.closer and e.closer.id)
        )
        for e in ledger.edges.values()
    )


def test_a_later_value_closes_the_earlier_from_its_stated_start():
    assert intervals(said(0, "lives_in", "Lyon"), said(30, "lives_in", "Porto", since=23)) == [
        ("lives_in", "Lyon", 0, 23),
        ("lives_in", "Porto", 23, None),
    ]


def test_a_stated_start_never_passes_the_last_affirmation():
    claims = said(0, "lives_in", "Lyon"), said(25, "lives_in", "Lyon"), said(30, "lives_in", "Porto", since=5)
    assert intervals(*claims) == [("lives_in", "Lyon", 0, 25), ("lives_in", "Porto", 25, None)]
    assert [e.object for e in ledger_of(recorded(claims)).edges.values() if e.holds_at(day(25))] == ["Lyon"]


def test_a_repeat_can_move_the_start_back():
    claims = (
        said(0, "lives_in", "Lyon"),
        said(30, "lives_in", "Porto"),
        said(40, "lives_in", "Porto", since=9),
    )
    assert intervals(*claims) == [("lives_in", "Lyon", 0, 9), ("lives_in", "Porto", 9, None)]


def test_many_values_coexist_until_one_is_ended():
    claims = said(0, "plays", "chess"), said(1, "plays", "go"), said(5, "plays", "chess", stance="end")
    assert intervals(*claims) == [("plays", "chess", 0, 5), ("plays", "go", 1, None)]


def test_true_then_false_then_true_is_two_intervals():
    claims = said(0, "plays", "go"), said(5, "plays", "go", stance="end"), said(9, "plays", "go", since=2)
    assert intervals(*claims) == [("plays", "go", 0, 5), ("plays", "go", 5, None)]


def test_opposites_close_each_other():
    claims = said(0, "likes", "figs"), said(3, "dislikes", "figs"), said(6, "likes", "figs")
    assert intervals(*claims) == [
        ("likes", "figs", 0, 3),
        ("dislikes", "figs", 3, 6),
        ("likes", "figs", 6, None),
    ]


def test_a_denial_closes_only_the_value_that_it_names():
    claims = (
        said(0, "lives_in", "Lyon"),
        said(3, "lives_in", "Porto", stance="deny"),
        said(6, "lives_in", "Porto"),
    )
    assert intervals(*claims) == [
        ("lives_in", "Lyon", 0, 6),
        ("not_lives_in", "Porto", 3, 6),
        ("lives_in", "Porto", 6, None),
    ]


def test_a_past_state_is_closed_and_replaces_nothing():
    assert intervals(said(0, "lives_in", "Lyon"), said(9, "lives_in", "Graz", past=True)) == [
        ("lives_in", "Graz", None, 0),
        ("lives_in", "Lyon", 0, None),
    ]


def test_a_correction_takes_over_the_whole_interval():
    claims = (
        said(0, "lives_in", "Lyon"),
        said(5, "lives_in", "Porto"),
        said(6, "lives_in", "Braga", stance="correct"),
    )
    assert intervals(*claims) == [
        ("lives_in", "Lyon", 0, 5),
        ("lives_in", "Porto", 5, 5),
        ("lives_in", "Braga", 5, None),
    ]


def test_a_correction_takes_over_among_many_values_too():
    claims = said(0, "plays", "viola"), said(4, "plays", "violin", stance="correct", replaces="viola")
    assert intervals(*claims) == [("plays", "viola", 0, 0), ("plays", "violin", 0, None)]


def test_an_announced_value_waits_for_its_day():
    claims = said(0, "works_at", "Acme"), said(5, "works_at", "Bolt", since=20), said(9, "works_at", "Acme")
    assert intervals(*claims) == [("works_at", "Acme", 0, 20), ("works_at", "Bolt", 20, None)]


def test_a_repeat_puts_off_a_time_to_live():
    assert intervals(said(0, "has", "cough", ttl=5), said(3, "has", "cough", ttl=8)) == [
        ("has", "cough", 0, 8)
    ]
    assert intervals(said(0, "has", "cough", ttl=5), said(3, "has", "cough")) == [("has", "cough", 0, None)]


def test_an_event_mentioned_twice_counts_once():
    visit = {"kind": "event", "precision": "day"}
    claims = [
        said(3, "visited", "Kew", since=2, **visit),
        said(9, "visited", "Kew", since=0, kind="event", precision="week"),
        said(20, "visited", "Kew", since=19, **visit),
    ]
    assert intervals(*claims) == [("visited", "Kew", 2, None), ("visited", "Kew", 19, None)]


DAYS = st.integers(0, 12)
MAYBE_DAY = st.none() | st.none() | DAYS
ANY_CLAIM = st.builds(
    said,
    DAYS,
    st.sampled_from(["lives_in", "lives_in", "likes", "dislikes", "plays", "score"]),
    st.sampled_from(["Lyon", "lyon", "Porto", "old Porto", "Graz"]),
    since=MAYBE_DAY,
    until=MAYBE_DAY,
    ttl=MAYBE_DAY,
    subject=st.sampled_from(["user", "user", "user", "Liz", "Liz Marsh"]),
    stance=st.sampled_from(["assert", "assert", "assert", "deny", "end", "correct"]),
    kind=st.sampled_from(["state", "state", "state", "event", "plan"]),
    past=st.sampled_from([False, False, False, True]),
    exclusive=st.booleans(),
    about=st.sampled_from(["", "", "", "best time", "best lap time"]),
    replaces=st.sampled_from(["", "", "", "Graz"]),
)
HISTORIES = st.lists(ANY_CLAIM, min_size=2, max_size=14)
HOME_CLAIM = st.builds(
    said,
    DAYS,
    st.just("lives_in"),
    st.sampled_from(["Lyon", "Porto", "Graz"]),
    since=MAYBE_DAY,
    until=MAYBE_DAY,
    ttl=MAYBE_DAY,
    stance=st.sampled_from(["assert", "assert", "assert", "deny", "end", "correct"]),
    past=st.sampled_from([False, False, False, True]),
)


@settings(max_examples=300)
@given(HISTORIES, st.data())
def test_any_order_of_the_same_claims_gives_the_same_facts(claims, data):
    arrival = data.draw(st.permutations(range(len(claims))))
    shuffled = ledger_of(recorded(claims, arrival), one_by_one=True)
    assert content(shuffled) == content(ledger_of(recorded(claims)))


@settings(max_examples=200)
@given(HISTORIES, st.data())
def test_taking_claims_away_is_as_if_they_never_came(claims, data):
    records = recorded(claims)
    gone = data.draw(st.sets(st.sampled_from([record.message.id for record in records])))
    ledger = ledger_of(records, one_by_one=True)
    for message_id in sorted(gone):
        ledger.update({message_id: []})
    assert ledger.edges == ledger_of([r for r in records if r.message.id not in gone]).edges


@settings(max_examples=500)
@given(st.lists(HOME_CLAIM, min_size=2, max_size=10))
def test_a_one_valued_slot_never_holds_two_values_at_once(claims):
    homes = [edge for edge in ledger_of(recorded(claims)).edges.values() if not edge.negated]
    assert all(e.valid_from <= e.valid_to for e in homes if e.valid_from and e.valid_to)
    for time in (day(n) + offset for n in range(-1, 14) for offset in (0 * SECOND, SECOND)):
        for pair in combinations((edge for edge in homes if edge.holds_at(time)), 2):
            # Two former homes with no dates cannot be put in order, so neither claims a start.
            assert [edge.valid_from for edge in pair] == [None, None]


@settings(max_examples=15)
@given(HISTORIES)
def test_a_live_graph_equals_a_rebuilt_one(claims):
    ledger = Ledger(Vocabulary())
    live = Graph(ledger)
    for record in recorded(claims):
        ledger.update({record.message.id: [record]})
        live.facts()
    fresh = ledger_of(recorded(claims))
    rebuilt = Graph(fresh)
    for at in (None, *map(day, range(0, 13, 3))):
        expected = {
            e.id: e for e in fresh.edges.values() if at is None or (e.kind != "event" and e.holds_at(at))
        }
        assert {e.id: e for e in live.facts(at=at)} == {e.id: e for e in rebuilt.facts(at=at)} == expected
    live.close()
    rebuilt.close()
