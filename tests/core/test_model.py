"""`Memory` against models that are too simple to be wrong."""

import tempfile
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import count, groupby

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from whilom import Memory

EPOCH = datetime(2024, 1, 1, tzinfo=UTC)
CITIES = st.sampled_from(["Lyon", "Porto", "Graz"])
PICK = st.integers(0, 100)


def naive_facts(statements, as_of):
    """Replay what was said up to a time, keeping only the present."""
    held = set()
    for _, predicate, thing in sorted((s for s in statements if s[0] <= as_of), key=lambda s: s[0]):
        if predicate == "lives_in":
            held = {fact for fact in held if fact[0] != "lives_in"}
        opposite = {"likes": "dislikes", "dislikes": "likes"}.get(predicate)
        contrary = predicate[4:] if predicate.startswith("not_") else f"not_{predicate}"
        held = held - {(opposite, thing), (contrary, thing)} | {(predicate, thing)}
    return held


PREDICATES = st.sampled_from(
    ["lives_in", "lives_in", "not_lives_in", "likes", "dislikes", "visits", "not_visits"]
)


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 8), PREDICATES, CITIES), min_size=3, max_size=10), st.data())
def test_the_fold_equals_a_naive_replay_for_any_as_of_and_known_at(statements, data):
    with Memory() as memory:
        moments = []
        for day, predicate, thing in statements:
            memory.remember("user", predicate, thing, user_id="ana", valid_from=EPOCH + timedelta(days=day))
            moments.append(memory.checkpoint(user_id="ana").at)
        known = data.draw(st.integers(1, len(statements)))
        for prefix, known_at, days in (
            (None, None, range(-1, 9)),
            (known, moments[known - 1], range(2, 9, 3)),
        ):
            for day in days:
                facts = memory.facts(user_id="ana", as_of=EPOCH + timedelta(days=day), known_at=known_at)
                assert sorted((f.predicate, f.object) for f in facts) == sorted(
                    naive_facts(statements[:prefix], day)
                )


@dataclass(frozen=True)
class Said:
    id: str
    day: int
    city: str
    retracted: bool = False


def runs(said):
    """The model's facts: each run of messages that name the same home."""
    in_order = sorted((s for s in said if not s.retracted), key=lambda s: s.day)
    return [list(run) for _, run in groupby(in_order, key=lambda s: s.city)]


class Lifecycle(RuleBasedStateMachine):
    """The model is a list of messages for each branch, and checkpoints are copies of those lists."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.memory = Memory(self.folder.name, save_graphs=False)
        self.branches = {None: []}
        self.parents = {}
        self.checkpoints = []
        self.on = None
        self.numbers = count()

    def teardown(self):
        assert self.memory.check().ok
        self.memory.close()
        self.folder.cleanup()

    def handle(self, name):
        return self.memory if name is None else self.memory.open_branch(name, user_id="ana")

    def pick(self, choice):
        index = choice % len(runs(self.branches[self.on]))
        return self.handle(self.on).history(user_id="ana")[index], runs(self.branches[self.on])[index], index

    def change(self, run, **changes):
        self.branches[self.on] = [replace(s, **changes) if s in run else s for s in self.branches[self.on]]

    def has_facts(self):
        return bool(runs(self.branches[self.on]))

    def own_checkpoints(self):
        return [saved for saved in self.checkpoints if saved[1] == self.on]

    @rule(homes=st.lists(st.tuples(st.integers(0, 5), CITIES), min_size=1, max_size=3))
    def add(self, homes):
        for day, city in homes:
            said = Said(f"m{next(self.numbers)}", day, city)
            message = {"role": "user", "content": f"I live in {city}.", "id": said.id}
            self.handle(self.on).add(message, user_id="ana", at=EPOCH + timedelta(days=day))
            self.branches[self.on] = [*self.branches[self.on], said]

    @precondition(has_facts)
    @rule(choice=PICK, city=CITIES)
    def correct(self, choice, city):
        fact, run, _ = self.pick(choice)
        self.handle(self.on).correct(fact.id, city, user_id="ana")
        self.change(run, city=city)

    @precondition(has_facts)
    @rule(choice=PICK, undo=st.booleans())
    def retract(self, choice, undo):
        fact, run, _ = self.pick(choice)
        self.handle(self.on).retract(fact.id, user_id="ana")
        if undo:
            self.handle(self.on).restore(fact.id, user_id="ana")
        else:
            self.change(run, retracted=True)

    @precondition(has_facts)
    @rule(choice=PICK)
    def restore(self, choice):
        fact, _, index = self.pick(choice)
        if fact.valid_to:
            self.handle(self.on).restore(fact.id, user_id="ana")
            self.change(runs(self.branches[self.on])[index + 1], retracted=True)

    @precondition(lambda self: self.branches[self.on])
    @rule(choice=PICK)
    def forget(self, choice):
        gone = self.branches[self.on][choice % len(self.branches[self.on])].id
        self.handle(self.on).forget(user_id="ana", message_id=gone)
        self.branches = {name: [s for s in said if s.id != gone] for name, said in self.branches.items()}
        self.checkpoints = [(c, on, [s for s in said if s.id != gone]) for c, on, said in self.checkpoints]

    @rule()
    def checkpoint(self):
        self.checkpoints.append(
            (self.handle(self.on).checkpoint(user_id="ana"), self.on, self.branches[self.on])
        )

    @precondition(own_checkpoints)
    @rule(choice=PICK)
    def rollback(self, choice):
        saved, _, self.branches[self.on] = self.own_checkpoints()[choice % len(self.own_checkpoints())]
        self.handle(self.on).rollback(saved)

    @precondition(lambda self: self.own_checkpoints() and len(self.branches) < 3)
    @rule(choice=PICK)
    def branch(self, choice):
        saved, _, said = self.own_checkpoints()[choice % len(self.own_checkpoints())]
        name = f"b{next(self.numbers)}"
        self.handle(self.on).branch(saved, name)
        self.branches[name], self.parents[name], self.on = said, self.on, name

    @precondition(lambda self: self.on and self.on not in self.parents.values())
    @rule()
    def drop(self):
        self.memory.drop_branch(self.on, user_id="ana")
        del self.branches[self.on]
        self.on = self.parents.pop(self.on)

    @rule(choice=PICK, reopen=st.booleans())
    def switch(self, choice, reopen):
        self.on = list(self.branches)[choice % len(self.branches)]
        if reopen:
            self.memory.close()
            self.memory = Memory(self.folder.name, save_graphs=False)

    @invariant()
    def every_branch_agrees_with_its_model(self):
        for name, said in self.branches.items():
            expected = [(run[0].city, run[0].day, [s.id for s in run]) for run in runs(said)]
            history = self.handle(name).history(user_id="ana")
            found = [
                (f.object, (f.valid_from - EPOCH).days, [e.message_id for e in f.evidence]) for f in history
            ]
            assert found == expected
            assert [f.valid_to for f in history] == [*(f.valid_from for f in history[1:]), None][
                : len(history)
            ]


TestLifecycle = Lifecycle.TestCase
TestLifecycle.settings = settings(max_examples=15, stateful_step_count=25)
