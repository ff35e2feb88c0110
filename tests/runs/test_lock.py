"""The lock as git, a kill and a second run treat it."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pytest
from fixtures_command import COMMAND
from project_files import EDIT, GERMAN, SAMPLES, edit, read, snapshot, write
from scripted import ANSWER, LAMP, ORDER, RECEIPT

from dragoman.errors import UsageError
from dragoman.runs.files import translate_files
from dragoman.settings import FileSet

TEXT, JSON = SAMPLES["a.txt"], SAMPLES["a.json"]
TRANSLATE = ("translate", "--from", "en", "--to", "de", "--engine", "scripted", "--judge", "basic")
KILLER = """
import os, sys
from dragoman.cli import main
left, replace = int(os.environ["STEPS"]), os.replace
def dying(*arguments):
    global left
    if not left:
        os._exit(9)
    replace(*arguments)
    left -= 1
    if not left:
        os._exit(9)
    left -= 1
os.replace = dying
main()
"""


def rows(path="de/dragoman.lock"):
    return [json.loads(line) for line in read(path).splitlines() if line]


def test_it_is_sorted_versioned_and_portable(project):
    write("en/sub/b.json", json.dumps({"z": LAMP, "a": ORDER}))
    write("en/a.txt", ANSWER)
    project.run("en", "out/{lang}/{path}")
    lock = rows("out/dragoman.lock")

    assert lock[0] == {"dragoman_lock": 1}
    assert (lock[1]["pair"], lock[1]["engine"]) == (["en", "de"], "scripted:project")
    places = [(row["file"], row["input"]) for row in lock if "file" in row]
    assert places == [("de/a.txt", "../en/a.txt"), ("de/sub/b.json", "../en/sub/b.json")]
    assert [row["id"] for row in lock if "id" in row] == ["a", "z"]


def test_a_fresh_checkout_needs_no_engine_no_key_and_no_heavy_import(project):
    write("here/en/a.json", JSON.build([LAMP, ORDER]))
    write("here/en/a.txt", TEXT.build([LAMP, ANSWER]))
    with chdir("here"):
        project.run("en", "de/")
    shutil.copytree("here", "there")
    with chdir("there"):
        before = snapshot()
        arguments = ("translate", "en", "-o", "de/", "--to", "de", "--engine", "deepl")
        done = subprocess.run(
            [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments],
            capture_output=True,
            text=True,
        )
        assert (done.returncode, snapshot()) == (0, before), done.stderr
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "asyncio", "httpx2", "py3langid", "sqlite3", "filelock"}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("sample", [TEXT, JSON, SAMPLES["a.md"]], ids=lambda sample: sample.name)
def test_branches_that_add_different_segments_merge(project, sample):
    for folder, texts in {
        "base": (LAMP, ORDER),
        "ours": (ANSWER, LAMP, ORDER),
        "theirs": (LAMP, ORDER, RECEIPT),
    }.items():
        Path(folder).mkdir()
        with chdir(folder):
            project.run(sample.write(*texts), sample.output)
    for name in (f"en/{sample.name}", sample.output, "de/dragoman.lock"):
        versions = (f"{folder}/{name}" for folder in ("ours", "base", "theirs"))
        subprocess.run(["git", "merge-file", *versions], check=True)

    with chdir("ours"):
        summary = project.run(f"en/{sample.name}", sample.output)
    assert (summary.exit_status, summary.edits, project.sent) == (0, 0, [])


def test_conflict_marks_are_mended_by_the_next_run(project):
    source = JSON.write(LAMP, ORDER)
    project.run(source, JSON.output)
    clean = read("de/dragoman.lock")
    ours = next(line for line in clean.splitlines(keepends=True) if LAMP in line)
    theirs = ours.replace(GERMAN[LAMP], EDIT)
    edit("de/dragoman.lock", ours, f"<<<<<<< HEAD\n{theirs}=======\n{ours}>>>>>>> branch\n")

    assert project.run(source, JSON.output).edits == 0
    assert (project.sent, read("de/dragoman.lock")) == ([], clean)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"dragoman_lock": 1', '"dragoman_lock": 2', "format version 2"),
        ('"origin": "machine"', '"origin": 7', "line 6 is damaged"),
        ('"source"', "source", "line 6 is damaged"),
        ('"input"', '"inputs"', "line 5 is damaged"),
        ('"input": "', '"input": "\\u0000', "line 5 is damaged"),
        ('"engine": "scripted:project"', '"engine": 0', "line 3 is damaged"),
    ],
)
def test_a_lock_that_cannot_be_read_stops_the_run(project, old, new, cause):
    source = JSON.write(LAMP)
    project.run(source, JSON.output)
    edit("de/dragoman.lock", old, new)
    before = snapshot()
    with pytest.raises(UsageError, match=cause):
        project.run(source, JSON.output, force=True)
    assert snapshot() == before


def test_outputs_are_known_under_another_template_and_after_a_settings_file_is_added(project):
    source = JSON.write(LAMP)
    project.run(source, "out/de/a.json")
    assert project.run(source, "out/{lang}/{name}").edits == 0
    assert not Path("out/dragoman.lock").exists()

    project.set(folder=Path.cwd())
    assert project.run(source, "out/{lang}/{name}").edits == 0
    assert (project.sent, rows("dragoman.lock")[-1]["origin"]) == ([], "machine")


@pytest.mark.parametrize("steps", range(6))
def test_a_kill_at_any_step_confuses_nobodys_text(project, steps):
    """The steps are before and after the journal, the output and the lock are put in place."""
    source, output = TEXT.write(LAMP, ORDER), TEXT.output
    project.run(source, output)
    edit(output, GERMAN[LAMP], EDIT)
    TEXT.write(ANSWER, ORDER, LAMP)
    arguments = (*TRANSLATE, "--no-memory", "--effort", "fast", source, "-o", output)
    variables = os.environ | {"STEPS": str(steps)}
    assert subprocess.run([sys.executable, "-c", KILLER, *arguments], env=variables).returncode == 9

    edit(output, "unser Lager", "das Lager")
    assert project.run(source, output).exit_status == 0
    origins = {text: row["origin"] for text, row in project.rows.items()}
    assert origins == {ANSWER: "machine", ORDER: "person", LAMP: "person"}
    assert EDIT in read(output)
    assert not list(Path("de").glob("*.journal"))


def test_runs_at_once_pay_once_and_lose_nothing(project):

    source = JSON.write(LAMP, ORDER)

    def run(target):
        settings = replace(project.settings, targets=(target,))
        return translate_files([FileSet(source, "out/{lang}.json")], settings)

    with ThreadPoolExecutor() as pool:
        summaries = list(pool.map(run, ["de", "de", "de-CH", "de-AT"]))

    assert [(summary.exit_status, summary.edits) for summary in summaries] == [(0, 0)] * 4
    assert len(project.sent) == 6
    assert [row["target"] for row in rows("out/dragoman.lock") if "file" in row] == [
        "de-AT",
        "de-CH",
        "de",
    ]


@pytest.mark.parametrize("sample", [TEXT, JSON], ids=lambda sample: sample.name)
def test_an_edit_made_during_the_run_is_not_overwritten(project, sample):
    def edit_and_answer(request):
        edit(sample.output, GERMAN[LAMP], EDIT)
        return GERMAN[ORDER]

    project.run(sample.write(LAMP), sample.output)
    project.words[ORDER] = edit_and_answer
    summary = project.run(sample.write(LAMP, ORDER), sample.output)

    assert (summary.exit_status, EDIT in read(sample.output)) == (1, True)
    assert sorted(path.name for path in Path("de").iterdir()) == [sample.name, "dragoman.lock"]
