"""An engine that hangs, throttles or talks nonsense spoils its own segments, and only for now."""

import json
import re
import signal
import threading
import time
from pathlib import Path

import pytest
from faulty import FAULTS
from fixtures_command import read_report
from fixtures_server import running, wait_until
from mishaps import Till, lines, parcel, query, translated, write_settings
from mocks.server import Reply
from project_files import read, write
from scripted import GERMAN, LAMP, Script
from server_support import libre

from dragoman.judge.estimator import Estimate, Estimator
from dragoman.models.hub import HubFaultError
from dragoman.runs.files import translate_files
from dragoman.runs.session import Options
from dragoman.settings import FileSet, Settings, load_settings
from dragoman.translator import Translator

NUMBERS = range(100, 104)
RUN = "translate", "in.txt", "-o", "out.txt", "--report", "report.jsonl"
SERVICES = "openai", "azure", "deepl"
QUICKLY = {"retries": 1, "backoff": 0, "cooldown": 0}
ONE_ANSWER = {
    "openai": {"choices": []},
    "azure": [{"translations": [{"text": translated(parcel(101))}]}],
    "deepl": {"translations": [{"text": translated(parcel(101))}]},
}
OUTAGES = {
    "hangs": lambda _: Reply(delay=300),
    "trickles": lambda _: Reply(body=b" " * 1_000_000, drip=0.001),
    "throttles": lambda _: Reply(429, headers={"Retry-After": "0"}),
    "garbage": lambda _: Reply(body=bytes(range(256))),
    "another shape": lambda _: Reply(body={"translations": [7] * 4, "choices": [7]}),
    "wrong count": lambda kind: Reply(body=ONE_ANSWER[kind]),
}


def settings():
    return load_settings(Path("dragoman.toml"))


@pytest.mark.parametrize("outage", OUTAGES)
@pytest.mark.parametrize("kind", SERVICES)
def test_the_library_and_the_server_name_an_outage_and_outlast_it(kind, outage):
    texts, is_slow = list(map(parcel, NUMBERS)), outage in ("hangs", "trickles")
    with Till(kind, outage=OUTAGES[outage](kind)).serving() as till:
        write_settings(till.spec, **QUICKLY, timeout=0.05 if is_slow else 300)
        with Translator(settings=settings()) as translator:
            decisions = translator.translate(texts)
        assert [each.translation for each in decisions] == texts
        assert all(each.reasons[0].startswith(till.spec) for each in decisions)
        with running(settings()) as server:
            refusal = libre(server, texts)
            assert (refusal.status_code, till.spec in refusal.json()["error"]) == (500, True)
            till.server.outage = None
            # On a busy machine a sound answer too can miss so short a time-out.
            wait_until(lambda: libre(server, texts).is_success)
            assert libre(server, texts).json()["translatedText"] == list(map(translated, texts))


@pytest.mark.parametrize(
    ("kind", "outage"), [("openai", "trickles"), ("azure", "wrong count"), ("deepl", "hangs")]
)
def test_the_command_lists_what_an_outage_spoilt_and_then_buys_only_that(nursery, kind, outage):
    with Till(kind).serving() as till:
        write_settings(till.spec)
        write("in.txt", lines([99]))
        nursery.finish(*RUN)
        write_settings(till.spec, **QUICKLY, timeout=300 if outage == "wrong count" else 0.05)
        write("in.txt", lines([99, *NUMBERS]))
        till.server.outage = OUTAGES[outage](kind)
        ran = nursery.run(*RUN)
        assert (ran.status, read("out.txt")) == (3, lines([99], "de") + lines(NUMBERS))
        assert "4 segments could not be translated" in ran.stderr
        assert outage == "wrong count" or "gave no answer in 0.05 s: trying again" in ran.stderr
        till.server.outage = None
        write_settings(till.spec)
        nursery.finish(*RUN)
    assert (read("out.txt"), till.twice) == (lines([99, *NUMBERS], "de"), 0)


@pytest.mark.parametrize("kind", SERVICES)
def test_an_answer_of_several_lines_never_shifts_a_streams_lines(nursery, kind):
    with Till(kind).serving() as till:
        write_settings(till.spec)
        broken = lambda text: translated(text).replace(" unser ", "\nunser\r\n")  # noqa: E731
        till.server.translate = lambda text, _: broken(text)
        till.server.answer = lambda call: broken(call.text)
        ran = nursery.run("translate", text=lines(NUMBERS))
    assert [re.sub(r"\D", "", line) for line in ran.text.splitlines()] == list(map(str, NUMBERS))


def test_a_service_that_takes_one_request_at_a_time_loses_no_segment():
    till, texts, busy = Till("openai"), list(map(parcel, range(100, 120))), threading.Lock()
    respond = till.server.respond

    def grudging(request):
        is_turn = busy.acquire(blocking=False)
        if is_turn:
            time.sleep(0.02)
            busy.release()
            return respond(request)
        with busy:  # So that the other's answer leaves first, however slow the machine.
            return Reply(429, headers={"retry-after-ms": "10"})

    till.server.respond = grudging
    with till.serving():
        write_settings(till.spec, retries=4, backoff=0, concurrency=12)
        with Translator(settings=settings()) as translator:
            decisions = translator.translate(texts)
    assert [each.translation for each in decisions] == list(map(translated, texts))
    assert till.twice == 0


def test_a_cap_that_lost_calls_used_up_says_that_they_were_lost(nursery):
    with Till("deepl", outage=Reply(delay=300)).serving() as till:
        write_settings(till.spec, backoff=0, timeout=0.05)
        write("in.txt", lines(NUMBERS))
        ran = nursery.run(*RUN, "--max-cost", 0.0004)
    assert ran.status == 3
    assert (
        "went on calls that were lost but may be billed (no answer" in ran.stderr.splitlines()[-1]
    )
    assert all("no answer from" in row["reasons"][0] for row in read_report("report.jsonl"))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_plug_ins_fault_fails_its_segments_in_the_library_and_the_server(
    faulty, fault, monkeypatch
):
    monkeypatch.setattr("dragoman.deliberation.plug_ins.CLOSING_SECONDS", 0.01)
    write_settings(f"faulty:{fault}", time_limit=0.1 if fault == "hanging" else 300)
    texts = list(map(parcel, range(100, 130)))
    with Translator(settings=settings()) as translator:
        decisions = translator.translate(texts)
    assert [each.translation for each in decisions] == texts
    assert not [each for each in decisions if "two threads" in each.reasons[0]]
    json.dumps([each.reasons for each in decisions], ensure_ascii=False).encode()
    with running(settings()) as server:
        assert libre(server, texts).status_code == 500


def test_a_plug_in_that_hangs_neither_holds_the_command_nor_ignores_ctrl_c(nursery, faulty):
    write("in.txt", lines(NUMBERS))
    write_settings("faulty:hanging")
    waiting = nursery.start("translate", "in.txt")
    wait_until(Path("called").exists, 300)
    waiting.send(signal.SIGINT)
    write_settings("faulty:hanging", time_limit=0.1)
    ran = nursery.run(*RUN)
    assert (ran.status, "no answer in 0.1 s" in ran.stderr) == (3, True)
    assert waiting.wait(100).status == 130


def test_a_plug_in_is_used_again_once_its_late_call_has_ended(plug_in):
    released = threading.Event()
    script = Script("late", lambda request: released.wait(60) and GERMAN[request.text])
    chosen = Settings(engines=(script.spec,), engine={"scripted": {"time_limit": 0.2}})
    with Translator("de", "en", settings=chosen, effort="fast") as translator:
        assert "no answer in 0.2 s" in translator.translate(LAMP)[0].reasons[0]
        released.set()
        wait_until(lambda: translator.translate(LAMP)[0].translation == GERMAN[LAMP])


@pytest.mark.parametrize("is_free", [True, False])
def test_a_choice_made_without_the_judge_is_made_again_with_it(plug_in, monkeypatch, is_free):
    """Paid text stays in its output until that is asked for, and is not bought again."""
    scripts = [Script(name, free=is_free) for name in "ab"]
    chosen = Settings(
        source="en", targets=("de",), engines=("scripted:a", "scripted:b"), memory="m.db"
    )

    def scores(estimate, **options):
        monkeypatch.setattr(Estimator, "estimate", estimate)
        run = Options(report=Path("report.jsonl"), **options)
        translate_files([FileSet(write("in.txt", LAMP), "out.txt")], chosen, run)
        return read_report("report.jsonl")[0]["score"]

    def unreachable(_self, _pairs):
        raise HubFaultError("cannot fetch it")

    assert (scores(unreachable), query("SELECT * FROM decisions")) == (None, [])
    assert scores(lambda _, pairs: [Estimate(0.99, 0)] * len(pairs), retranslate=not is_free)
    assert is_free or [len(script.texts) <= 1 for script in scripts] == [True, True]
