"""The benchmark covers every command, writes both forms of a call, and keeps its table."""

import importlib
import os
import re
from argparse import _SubParsersAction
from pathlib import Path

import pytest

from vise_kg.cli.main import build_parser
from vise_kg.kg.store import Store

ROOT = Path(__file__).parents[1]


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module


def commands(parser):
    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for name, inner in action.choices.items():
                yield from [f"{name} {verb}" for verb in commands(inner)] or [name]


def test_every_command_has_a_job():
    source = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "benchmarks").rglob("*.py"))
    assert set(re.findall(r'Call\(\s*"([^"]+)"', source)) == set(commands(build_parser()))


@pytest.mark.skipif(not hasattr(os, "wait4"), reason="the benchmark needs POSIX")
def test_a_command_and_its_call_start_from_the_same_store_and_a_failure_is_a_row(module, tmp_path):
    call, bench = module("harness").Call, module("bench").Bench("group", tmp_path)
    Path("mine.ttl").write_text("<urn:a> <urn:b> <urn:c> .")
    # Whichever came second would fail, if it saw the collection of the first.
    assert bench.time(call("load", Path("mine.ttl").resolve(), name="mine"), "one triple")
    assert bench.time(call("remove", "absent"), "nothing") is None
    assert [("failed" in row, row.python_seconds == "failed") for row in bench.rows] == [(False, False), (True, True)]
    assert Store(bench.work / "store").generation()


def test_writing_replaces_only_the_rows_of_the_groups_that_ran(module):
    results, page = module("results"), Path("speed.md")
    before = (ROOT / "docs/figures/speed.md").read_text(encoding="utf-8")
    page.write_text(before, encoding="utf-8")
    fresh = results.Row("predict", "`predict`", "9 photos", "2.00", baseline="Slow", ratio="0.0")
    results.write_rows(page, [fresh], list(module("run").GROUPS))

    def others(text):
        return [line for line in text.splitlines() if not line.startswith(("| predict |", "**The worst"))]

    after = page.read_text(encoding="utf-8")
    assert others(after) == others(before)
    assert [line for line in after.splitlines() if line.startswith("| predict |")] == [str(fresh)]
    assert "**The worst ratio is 0.0**: `predict` (9 photos)" in after
