"""Streams that close, and signals that come while nothing answers."""

import json
import os
import signal
import subprocess
import threading
from contextlib import chdir
from pathlib import Path

import pytest
from fixtures_command import COMMAND, write_rows
from fixtures_server import wait_until
from mishaps import Till, lines, parcel, query, translated, write_settings
from mocks.server import Reply
from project_files import read, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")

NUMBERS = range(100, 120)
PRINTING = [
    "--help",
    "completion bash",
    "translate in.txt",
    "translate in.json",
    "translate in.txt --estimate",
    "check in.txt -o absent.txt",
    "explain --report report.jsonl --id 1",
    "score rows.jsonl --judge basic",
    "replay rows.jsonl --judge basic",
    "evaluate out.txt --ref out.txt --to de",
    "memory list",
    "memory export",
    "corpus clean corpus.tsv",
]


@pytest.fixture(scope="module")
def project(nursery, tmp_path_factory):
    with Till("deepl").serving() as till, chdir(tmp_path_factory.mktemp("project")):
        write_settings(till.spec)
        write("in.txt", lines(NUMBERS))
        write("in.json", json.dumps({"a": parcel(100)}))
        source, text = parcel(100), translated(parcel(100))
        write("corpus.tsv", f"en\tde\n{source}\t{text}\n")
        row = {"pair": "en-de", "source": source, "translation": text, "candidates": {"a": text}}
        write_rows("rows.jsonl", [row])
        nursery.finish("translate", "in.txt", "-o", "out.txt", "--report", "report.jsonl")
        return Path.cwd()


@pytest.mark.parametrize("line", PRINTING)
def test_a_pipe_that_nobody_reads_ends_a_command_without_a_complaint(nursery, project, line):
    with Till("deepl").serving(), chdir(project):
        ran = nursery.run(*line.split(), stdout="unread")
    assert ran.status == 1, ran.stderr
    assert not [word for word in ("error", "pipe", "exception") if word in ran.stderr.lower()]


def test_what_was_bought_for_a_reader_who_left_is_kept(nursery):
    with Till("openai", delay=0.05).serving() as till:
        write_settings(till.spec, concurrency=4)
        assert nursery.run("translate", text=lines(NUMBERS), stdout="unread").status == 1
        assert nursery.run("translate", text=lines(NUMBERS)).text == lines(NUMBERS, "de")
    assert till.twice == 0


def test_streams_that_are_closed_from_the_start_matter_only_for_results():
    def status(line):
        script = f'"$@" translate in.txt {line}'
        done = subprocess.run(["sh", "-c", script, "sh", *COMMAND], stderr=subprocess.PIPE)
        assert b"Traceback" not in done.stderr
        return done.returncode

    with Till("deepl").serving() as till:
        write_settings(till.spec)
        write("in.txt", lines(NUMBERS))
        assert (status("-o out.txt <&- >&- 2>&-"), status(">&-")) == (0, 1)
    assert read("out.txt") == lines(NUMBERS, "de")


def test_a_signal_waits_for_calls_in_flight_and_sends_no_more(nursery):
    released = threading.Event()
    with Till("openai").serving() as till:
        write_settings(till.spec, concurrency=4)
        till.on_text = lambda count: count == 1 or released.wait(300)
        process = nursery.start("translate", "-o", "out.txt", text=lines(NUMBERS))
        wait_until(lambda: till.billed.total() == 5, 300)
        process.send(signal.SIGTERM)
        wait_until(lambda: "waiting a moment" in process.messages or process.is_over)
        released.set()
        ran = process.wait()
    assert (ran.status, ran.stderr.splitlines()[-1]) == (143, "interrupted")
    assert (till.billed.total(), query("SELECT count(*) FROM calls")) == (5, [(5,)])


def test_a_second_ctrl_c_does_not_wait(nursery):
    with Till("deepl", outage=Reply(delay=300)).serving() as till:
        write_settings(till.spec)
        process = nursery.start("translate", text=lines(NUMBERS))
        till.server.wait_for_requests(1, 300)
        process.send(signal.SIGINT)
        wait_until(lambda: "waiting a moment" in process.messages or process.is_over)
        process.send(signal.SIGINT)
        assert process.wait().status == 130
    # A run that had waited would have closed its memory, and so deleted this.
    assert Path("m.db-wal").exists()
