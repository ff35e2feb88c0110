"""A damaged memory, lock or profile is named with its remedy, and never gives other text."""

import random
import shutil
import sqlite3
from contextlib import chdir, closing
from pathlib import Path

import pytest
from mishaps import EDIT, Till, lines, parcel, query, seeds, translated, write_settings
from project_files import edit, read, write

from dragoman.memory import schema
from dragoman.memory.store import Memory
from dragoman.profile import BUILT_IN

NUMBERS = range(100, 300)
RUN = "translate", "in.txt", "-o", "out.txt"
GERMAN = lines(NUMBERS, "de").replace(translated(parcel(100)), EDIT)
PAGE = 4096


@pytest.fixture(scope="module")
def done(nursery, tmp_path_factory):
    with Till("deepl").serving() as till, chdir(tmp_path_factory.mktemp("done")):
        write_settings(till.spec)
        write("in.txt", lines(NUMBERS))
        nursery.finish(*RUN)
        edit("out.txt", translated(parcel(100)), EDIT)
        nursery.finish(*RUN)
        return Path.cwd()


@pytest.fixture
def till(done):
    shutil.copytree(done, ".", dirs_exist_ok=True)
    with Till("deepl").serving() as till:
        yield till


def cut_short(data, chance):
    return data[: chance.randrange(len(data) // 2, len(data))]


def page_overwritten(data, chance):
    start = PAGE * chance.randrange(1, len(data) // PAGE)
    return data[:start] + chance.choice([bytes, chance.randbytes])(PAGE) + data[start + PAGE :]


def bits_flipped(data, chance):
    flipped = bytearray(data)
    for _ in range(30):
        flipped[chance.randrange(PAGE, len(data))] ^= 1 << chance.randrange(8)
    return flipped


def one_word_changed(data, _chance):
    return data.replace(b"Paket 150", b"Paket 151")


@pytest.mark.parametrize("seed", seeds(1))
@pytest.mark.parametrize("harm", [cut_short, page_overwritten, bits_flipped, one_word_changed])
def test_a_damaged_memory_gives_the_right_text_or_is_repaired(nursery, till, harm, seed):
    write("m.db", harm(Path("m.db").read_bytes(), random.Random(seed)))
    ran = nursery.run("translate", "in.txt")
    if ran.status:
        assert ran.status == 2
        assert "`dragoman memory repair`" in ran.stderr.splitlines()[-1]
        nursery.finish("memory", "repair")
        assert query("PRAGMA integrity_check") == [("ok",)]
        assert Path("m.db.damaged").exists()
        ran = nursery.run("translate", "in.txt")
    # A person's entry that is itself destroyed cannot be had back from the memory.
    assert (ran.status, ran.text.splitlines()[1:]) == (0, GERMAN.splitlines()[1:])
    assert ran.text.splitlines()[0] in (EDIT, translated(parcel(100)))
    assert till.billed.total() <= len(NUMBERS) // 2


def test_repairing_refuses_what_is_no_memory_and_keeps_all_of_a_sound_one(nursery, till):
    ran = nursery.run("memory", "repair")
    assert "200 entries; stored decisions: 200; paid answers: 200" in ran.stderr
    assert (nursery.run("translate", "in.txt").text, till.billed) == (GERMAN, {})
    nursery.run("memory", "repair", "--memory", "in.txt").refused(2, "nothing in", "move it away")
    assert read("in.txt") == lines(NUMBERS)


@pytest.mark.parametrize("is_repaired", [False, True])
def test_a_memory_from_before_the_checksums_still_answers(nursery, till, is_repaired):
    with closing(sqlite3.connect("m.db", isolation_level=None)) as connection:
        for table in ("entries", "decisions", "calls"):
            connection.execute(f"ALTER TABLE {table} DROP COLUMN checksum")
        connection.execute("PRAGMA user_version = 1")
    if is_repaired:  # A file that is cut short cannot be migrated first.
        write("m.db", Path("m.db").read_bytes()[:-PAGE])
        nursery.finish("memory", "repair")
    assert (nursery.run("translate", "in.txt").text, till.billed) == (GERMAN, {})
    assert query("PRAGMA user_version") == [(len(schema.MIGRATIONS),)]


@pytest.mark.parametrize("seed", seeds(3))
def test_a_lock_that_is_cut_short_loses_no_edit_and_approves_nothing(nursery, till, seed):
    chance, data = random.Random(seed), Path("dragoman.lock").read_bytes()
    kept = data[: chance.randrange(len(data))]
    write("dragoman.lock", [kept, kept[: kept.rfind(b"\n") + 1], b""][seed % 3])
    if (ran := nursery.run(*RUN)).status:
        # Cut between two lines, it cannot be told from a lock that lacks a person's additions.
        assert ("cannot be merged" if seed % 3 == 1 else "delete the lock") in ran.stderr
        Path("dragoman.lock").unlink()
        nursery.finish(*RUN)
    assert (read("out.txt"), till.billed) == (GERMAN, {})
    with Memory("m.db") as memory:
        assert [entry.translation for entry in memory.entries() if entry.approved] == [EDIT]


def test_a_profile_that_is_cut_short_stops_the_run_before_any_call(nursery, till):
    write("p.json", BUILT_IN.read_bytes()[:-40])
    ran = nursery.run(*RUN, "--retranslate", "--profile", "p.json", "--effort", "balanced")
    ran.refused(2, "p.json", "`dragoman calibrate`")
    assert not till.billed
