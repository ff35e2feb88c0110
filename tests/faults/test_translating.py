"""Stopping a translation or a review at any moment loses nothing, and buys nothing twice."""

import csv
import os
import random
import shutil
import signal
import threading
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import openpyxl
import pytest
from fixtures_command import read_report
from fixtures_server import wait_until
from mishaps import (
    EDIT,
    Till,
    files,
    lines,
    moment,
    parcel,
    query,
    seeds,
    translated,
    write_settings,
    write_sources,
)
from project_files import edit, read, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")

SYNC = "sync", "--to", "de,fr", "--report", "report.jsonl"
FILES = '[[files]]\ninput = "en"\noutput = "{lang}/{path}"'
ENTRIES = "SELECT source, target, translation, approved FROM entries ORDER BY 1, 2"
CALLS = "SELECT source, target FROM calls"
# Two targets, four files, and the segments that each has gained.
NEW = 2 * 4 * 12


@dataclass
class Outcome:
    files: dict
    memory: list
    report: list

    @classmethod
    def here(cls):
        keys = "file", "id", "target", "source", "translation", "origin", "needs_review"
        report = [[row[key] for key in keys] for row in read_report("report.jsonl")]
        made = {name: data for name, data in files().items() if name != "dragoman.toml"}
        return cls(made, query(ENTRIES), report)


@pytest.fixture(scope="module", params=["deepl", "openai"])
def week(request, nursery, tmp_path_factory):
    """A project with a person's edit and new sources, and what a run makes of it."""
    before, after = (tmp_path_factory.mktemp(name) for name in ("before", "after"))
    with Till(request.param).serving() as till:
        with chdir(before):
            write_settings(till.spec, FILES, concurrency=3)
            write_sources(3)
            nursery.finish(*SYNC)
            edit("de/notes.txt", translated(parcel(100)), EDIT)
            write_sources(15)
        with chdir(shutil.copytree(before, after, dirs_exist_ok=True)):
            steps, outcome = nursery.finish(*SYNC), Outcome.here()
    assert EDIT in outcome.files["de/notes.txt"].decode()
    assert till.billed.total() == 2 * 4 * 3 + NEW
    return request.param, before, steps, outcome


def stopped(nursery, till, seed, steps, number):
    """At one of its steps, or else while a text is with the service."""
    if seed % 2:
        return nursery.run(*SYNC, step=moment(seed, steps), signal=number)
    turn = 1 + moment(seed, NEW)
    till.on_text = lambda count: count == turn and nursery.started[-1].send(number)
    return nursery.run(*SYNC)


@pytest.mark.parametrize("seed", seeds(2))
def test_after_a_kill_the_next_run_ends_as_if_there_had_been_none(nursery, week, seed):
    kind, before, steps, outcome = week
    shutil.copytree(before, ".", dirs_exist_ok=True)
    with Till(kind).serving() as till:
        stopped(nursery, till, seed, steps, signal.SIGKILL)
        for name, data in files().items():
            if name in outcome.files and name.startswith(("de/", "fr/")):
                assert data in (outcome.files[name], (before / name).read_bytes())
        kept = set(query(CALLS))
        nursery.finish(*SYNC)
    assert Outcome.here() == outcome
    assert all(till.billed[call] <= 1 for call in kept)
    assert till.twice <= 3 * (1 if kind == "openai" else 50)


@pytest.mark.parametrize("seed", seeds(2))
def test_after_a_signal_nothing_is_left_lying_or_paid_for_twice(nursery, week, seed, monkeypatch):
    kind, before, steps, outcome = week
    number = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)[seed % 3]
    shutil.copytree(before, ".", dirs_exist_ok=True)
    with Till(kind, delay=0.005).serving() as till:
        ran = stopped(nursery, till, seed, steps, number)
        # The last steps are those of a process that has already finished.
        assert ran.status in (128 + number, -number, 0), ran.stderr
        assert "waiting for another run" not in ran.stderr
        assert not [name for name in files() if name.endswith(".part")]
        nursery.finish(*SYNC)
    assert (Outcome.here(), till.twice) == (outcome, 0)


def test_two_runs_on_one_project_share_the_work_even_if_one_is_killed(nursery, week):
    kind, before, _, outcome = week
    shutil.copytree(before, ".", dirs_exist_ok=True)
    released = threading.Event()
    with Till(kind).serving() as till:
        till.on_text = lambda _: released.wait(300)
        first = nursery.start(*SYNC)
        wait_until(lambda: till.billed, 300)
        others = [nursery.start(*SYNC) for _ in range(2)]
        wait_until(lambda: all("waiting for another run" in run.messages for run in others), 300)
        first.send()
        first.wait()
        released.set()
        assert [run.wait().status for run in others] == [0, 0]
    assert Outcome.here() == outcome
    assert till.twice <= 3 * (1 if kind == "openai" else 50)


@pytest.mark.parametrize("seed", seeds(1))
def test_standard_input_is_taken_up_where_a_kill_left_it(nursery, seed):
    numbers, turn = range(100, 160), 1 + moment(seed, 60)
    with Till("openai").serving() as till:
        write_settings(till.spec, concurrency=2)
        till.on_text = lambda count: count == turn and nursery.started[-1].send()
        killed = nursery.run("translate", text=lines(numbers))
        ran = nursery.run("translate", text=lines(numbers))
    assert (killed.status, ran.text) == (-signal.SIGKILL, lines(numbers, "de"))
    assert ran.text.startswith(killed.text)
    assert till.twice <= 2


def test_free_work_that_was_done_before_a_kill_is_not_done_again(nursery, faulty):
    write_settings("faulty:stalling")
    write("in.txt", lines(range(100, 200)))
    arguments = "translate", "in.txt", "-o", "out.txt", "--report", "report.jsonl"
    write("stall", "")
    process = nursery.start(*arguments)
    wait_until(lambda: query("SELECT count(*) FROM decisions") == [(50,)], 300)
    process.send()
    process.wait()
    Path("stall").unlink()
    nursery.finish(*arguments)

    assert read("out.txt") == lines(range(100, 200), "de")
    assert sum(not row["asked"] for row in read_report("report.jsonl")) == 50
    assert sorted(files()) == ["dragoman.lock", "dragoman.toml", "in.txt", "out.txt"]


def test_each_call_of_a_long_batch_is_kept_as_it_comes_back(nursery):
    """Azure takes these in two calls, and the quota ends between them."""
    texts = [f"{parcel(number)} {'It is well packed. ' * 25}".strip() for number in range(100, 200)]
    write("in.txt", "\n".join(texts))
    till = Till("azure", quota=35_000)
    till.server.translate = lambda text, _: f"{translated(text)} {'Es ist gut verpackt. ' * 25}"
    with till.serving():
        write_settings(till.spec)
        assert nursery.run("translate", "in.txt", "-o", "out.txt").status == 1
        till.server.quota = 100_000
        nursery.run("translate", "in.txt", "-o", "out.txt")
    assert till.server.billed == sum(map(len, texts))


@pytest.fixture(scope="module")
def returned(nursery, tmp_path_factory):
    """A project with a reviewer's sheet for it, and what taking that back makes of it."""
    before, after = (tmp_path_factory.mktemp(name) for name in ("before", "after"))
    with Till("deepl").serving() as till, chdir(before), pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_HOME", "dragoman-home")
        write_settings(till.spec, FILES)
        write_sources(3)
        nursery.finish("sync", "--report", "report.jsonl")
        nursery.finish("review", "--export", "sheet.xlsx")
        with Path("sheet.csv").open("w", encoding="utf-8", newline="") as sheet:
            for row in openpyxl.load_workbook("sheet.xlsx").active.values:
                cells = (str(cell or "") for cell in row)
                csv.writer(sheet).writerow(c.replace("Das Paket", "Die Sendung") for c in cells)
        with chdir(shutil.copytree(before, after, dirs_exist_ok=True)):
            steps, outcome = nursery.finish("review", "--import", "sheet.csv"), Outcome.here()
    assert [(row[2][:11], row[3]) for row in outcome.memory] == [("Die Sendung", 1)] * 12
    return before, steps, outcome


@pytest.mark.parametrize("seed", sorted({*seeds(1), 14}))
def test_a_review_that_was_stopped_takes_every_edit_the_next_time(nursery, returned, seed):
    before, steps, outcome = returned
    shutil.copytree(before, ".", dirs_exist_ok=True)
    chance = random.Random(seed)
    number = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT])
    nursery.run("review", "--import", "sheet.csv", step=chance.randrange(steps), signal=number)
    if chance.random() < 0.5:  # With no key set, this fails if it wants to buy anything.
        nursery.finish("sync")
    nursery.finish("review", "--import", "sheet.csv")
    assert Outcome.here() == outcome
