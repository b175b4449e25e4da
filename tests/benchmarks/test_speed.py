import json
import sys
from itertools import islice

import pytest
from typer.testing import CliRunner

from whilom import InputError, WhilomError
from whilom.benchmarks.speed import measure_speed
from whilom.benchmarks.speed_engines import Timed
from whilom.benchmarks.speed_report import History, Latency, Rate, judge
from whilom.benchmarks.speed_text import read_text
from whilom.cli import app


def history(engine, messages, add, search):
    add, search = (Latency.of([Timed(seconds, 0, None)]) for seconds in (add, search))
    sizes = {"facts": 0, "cold_start_seconds": 0, "memory_megabytes": 0, "disk_megabytes": 0}
    return History(engine=engine, messages=messages, add=add, search=search, **sizes)


def test_made_up_chat_is_varied_and_always_the_same():
    messages = read_text(None, 2000).history(2000)
    assert messages == read_text(None, 20_000).history(2000)
    assert len({message["content"] for message in messages}) > 1600
    assert not any("{" in message["content"] for message in messages)


def test_a_short_file_is_repeated_and_the_timed_text_is_in_no_history(locomo_file):
    text = read_text(locomo_file, 50)
    old, new = text.history(50), list(islice(text.sequel(), 5))
    assert len({message["id"] for message in old + new}) == 55
    assert [message["at"] for message in old + new] == sorted(message["at"] for message in old + new)
    assert {message["content"] for message in new} == {"Archery is my new hobby."}
    assert "Archery is my new hobby." not in {message["content"] for message in old}


def test_either_benchmarks_file_gives_text_and_no_other_does(longmemeval_file, tmp_path):
    assert read_text(longmemeval_file, 10).queries
    (tmp_path / "other.json").write_text("[{}]")
    with pytest.raises(InputError, match="LoCoMo or LongMemEval"):
        read_text(tmp_path / "other.json", 10)


def test_targets_are_judged_by_ratios_within_the_run():
    histories = [history("whilom", 100, 2, 1), history("whilom", 1000, 5, 4), history("mem0", 100, 3, 2)]
    rates = [Rate.of(name, 100, [Timed(seconds, 1, None)]) for name, seconds in (("whilom", 5), ("floor", 4))]
    assert [(round(t.found, 2), t.is_met) for t in judge(histories, rates, None, [])] == [
        (2, False),  # search against mem0
        (1.5, True),  # add against mem0
        (0.8, True),  # bulk against the floor
        (2.5, False),  # add at ten times the history
        (4, True),  # search at ten times the history
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script")
def test_a_mem0_that_does_not_start_is_reported_with_its_own_words(tmp_path):
    options = {"sizes": [5], "calls": 1, "bulk": 0, "users": 0, "mem0": tmp_path, "mem0_model": tmp_path}
    with pytest.raises(InputError, match="go together"):
        measure_speed(None, **options)
    (tmp_path / "modules.json").touch()
    with pytest.raises(InputError, match="not a virtual environment"):
        measure_speed(None, **options)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "python").write_text("#!/bin/sh\necho No module named mem0 >&2\nexit 1\n")
    (tmp_path / "bin" / "python").chmod(0o700)
    with pytest.raises(WhilomError, match="mem0 process failed: No module named mem0"):
        measure_speed(None, **options)


@pytest.mark.full
def test_a_small_run_measures_everything_and_keeps_its_histories(tmp_path):
    options = ["--size", "30", "--calls", "3", "--bulk", "20", "--users", "2", "--keep", str(tmp_path)]
    report = json.loads(
        CliRunner().invoke(app, ["bench", "speed", *options, "--json"], catch_exceptions=False).stdout
    )
    ours, floor = report["histories"]
    assert (ours["engine"], ours["messages"], floor["engine"]) == ("whilom", 30, "floor")
    assert ours["facts"] and ours["disk_megabytes"] and 0 < ours["add"]["p50"] <= ours["add"]["p95"]
    assert [rate["engine"] for rate in report["bulk"]] == ["whilom", "floor"]
    assert len(report["crowd"]["memory_megabytes"]) == 10
    assert [target["is_met"] for target in report["targets"] if "imports" in target["name"]] == [True, True]
    assert len(list(tmp_path.iterdir())) == 2
