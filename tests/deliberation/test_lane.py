"""Which items a lane puts together, and in what order."""

import asyncio
import time

from dragoman.deliberation.batching import Entry, Waiting
from dragoman.deliberation.lane import PATIENT, Lane


def batches(items, size=64, idle_workers=1):
    """Items are (name, key, length, seconds waited)."""

    async def take_all():
        waiting, loop = Waiting(), asyncio.get_running_loop()
        for ticket, (name, key, length, waited) in enumerate(items):
            entry = Entry(ticket, time.monotonic() - waited, name, loop.create_future())
            waiting.add(entry, key, length)
        while waiting.count:
            taken.append("".join(sorted(entry.item for entry in waiting.take(size, idle_workers))))

    taken = []
    asyncio.run(take_all())
    return taken


def test_without_lengths_the_oldest_picks_the_batch():
    items = [("a", 1, 0, 0), ("b", 2, 0, 0), ("c", 2, 0, 0), ("d", 1, 0, 0), ("e", 2, 0, 0)]

    assert batches(items, size=2) == ["ad", "bc", "e"]


def test_like_lengths_share_a_batch_and_a_long_one_waits_but_not_for_ever():
    short = [("a", 1, 16, 0), ("b", 1, 24, 0), ("c", 1, 24, 0), ("d", 2, 24, 0)]

    assert batches([("z", 1, 128, 0), *short]) == ["abc", "d", "z"]
    assert batches([("z", 1, 128, 5), *short]) == ["abcz", "d"]


def test_a_large_batch_takes_no_much_shorter_items():
    assert batches([*[("a", 1, 32, 1)] * 4, ("b", 1, 16, 0)], size=8) == ["aaaa", "b"]


def test_patient_items_give_way_in_small_batches_but_are_not_starved():
    async def submit():
        hurried = [lane.submit("h", key) for key in range(6)]
        PATIENT.set(True)
        await asyncio.gather(*hurried, *(lane.submit("p") for _ in range(6)))

    seen = []
    lane = Lane(lambda items: seen.append("".join(items)) or items, batch_size=8)
    asyncio.run(submit())
    lane.close(patience=5)

    assert seen == ["h", "h", "h", "pp", "h", "h", "h", "pp", "pp"]


def test_in_a_backlog_the_longest_go_first_unless_others_have_waited_far_longer():
    short, long = [("a", 1, 16, 1)] * 2, [("z", 1, 64, 1)] * 2

    assert batches([*short, *long], size=2) == ["zz", "aa"]
    assert batches([*[("a", 1, 16, 60)] * 2, *long], size=2) == ["aa", "zz"]


def test_idle_workers_share_the_work_by_its_length():
    items = [("z", 1, 48, 9), *[("a", 1, 16, 0)] * 3]

    assert batches(items, idle_workers=2)[0] == "z"
    assert batches([(name, key, 0, 0) for name, key, *_ in items], idle_workers=2) == ["aaaz"]
