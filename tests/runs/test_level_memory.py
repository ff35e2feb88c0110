"""What a long run holds does not depend on its length."""

import gc
import tracemalloc
from itertools import count, islice

import pytest
from scripted import Script

from dragoman import Decision, Translator, translator
from dragoman.deliberation.store import RecentWork
from dragoman.formats.base import Entry
from dragoman.languages import ENGLISH, Language
from dragoman.memory import backlog, store
from dragoman.memory.keys import PaidAnswer, Query
from dragoman.runs import spool
from dragoman.runs.history import PositionalHistory, UnchangedHistory
from dragoman.runs.lock.records import Origin, Record
from dragoman.runs.spool import Computed, Spool
from dragoman.segment import Segment


def decisions_alive():
    gc.collect()
    return sum(type(each) is Decision for each in gc.get_objects())


@pytest.mark.parametrize("in_a_file", [False, True])
def test_a_stream_holds_only_its_window_and_the_latest_work(plug_in, monkeypatch, in_a_file):
    monkeypatch.setattr(translator, "WINDOW", 20)
    monkeypatch.setattr(store, "_BATCH", 30)
    monkeypatch.setattr(backlog, "_DELAY", 3600)  # A disk that is slower than the engine.
    script = Script("level", lambda request: f"Paket {request.text.split()[1]} ist unterwegs.")
    kept = {"memory": "memory.sqlite"} if in_a_file else {"store": RecentWork(60_000)}
    before = decisions_alive()
    with Translator("de", "en", engines=script.spec, effort="fast", **kept) as own:
        stream = own.stream(f"Parcel {number} is on its way." for number in count())
        assert sum(not each.needs_review for each in islice(stream, 600)) == 600
        assert decisions_alive() - before < 150
        stream.close()


def test_decisions_never_crowd_out_a_paid_answer():
    recent, paid = RecentWork(10_000), PaidAnswer(b"key", "Hallo")
    queries = [Query(Segment(str(number)), ENGLISH, Language("de")) for number in range(50)]
    recent.keep_answers([(queries[0], paid)])
    for query in queries:
        recent.keep(query, Decision(query.segment, query.source, query.target, "", "translated"))
    first, *_, last = recent.recall(queries)
    assert (first.decision, last.decision.source) == (None, "49")
    assert recent.recall_answers([b"key"]) == [paid]


def peak_bytes(lines):
    """Of holding a lock's rows, and of matching them to a source and an output with no change."""
    tracemalloc.start()
    try:
        rows = Spool(b"%d" % number for number in range(lines))
        records = Computed(lines, lambda n: Record("", rows[n].decode(), f"{n}!"))
        held = Computed(lines, lambda n: Entry(f"{n}!"))
        assert UnchangedHistory.of(map(str, range(lines)), records, held).standing == lines
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_second_run_holds_nothing_for_each_line(monkeypatch):
    monkeypatch.setattr(spool, "_IN_MEMORY_BYTES", 1000)
    few = peak_bytes(1000)
    assert peak_bytes(11_000) - few < 10_000


@pytest.mark.parametrize(
    ("sources", "outputs", "is_unchanged"),
    [
        ("aab", "AAb", True),
        ("aa", "AAb", False),
        ("aabc", "AAb", False),
        ("aba", "AAb", False),
        ("aab", "AXb", False),
        ("aab", "AA", False),
    ],
)
def test_the_short_way_is_taken_only_where_pairing_would_agree(sources, outputs, is_unchanged):
    records = [Record("", *pair, Origin.MACHINE) for pair in zip("aab", "AAb", strict=True)]
    held = list(map(Entry, outputs))
    short = UnchangedHistory.of(sources, records, held)
    assert (short is not None) == is_unchanged
    if short:
        paired = PositionalHistory(sources, records, held)
        for name in ("strays", "orphans", "rearranged", "standing", "mostly_source"):
            assert getattr(short, name) == getattr(paired, name)
        for place in enumerate(map(Segment, sources)):
            assert short.past(*place) == paired.past(*place)
