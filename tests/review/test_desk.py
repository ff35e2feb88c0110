"""Nothing that a reviewer does is lost, whatever happens around them."""

import shutil
import threading
from contextlib import chdir
from pathlib import Path

import pytest
from project_files import EDIT, LAMP_LATER, SAMPLES, edit, read, snapshot, write
from review_support import (
    GREETING,
    MESSAGES,
    desk_of,
    edit_of,
    german,
    item_of,
    listed,
    revise,
    rewrite_report,
    save,
    shop,
)
from scripted import ANSWER, GERMAN, LAMP, ORDER, RECEIPT

from dragoman.errors import UsageError
from dragoman.formats.rows import encode_row
from dragoman.memory.store import Memory
from dragoman.review.choices import choice_rows
from dragoman.review.edits import Stage
from dragoman.settings import FileSet, load_settings
from dragoman.training.calibration.ratings import read_ratings

OTHER = "Die Leuchte geht nach einer Stunde aus."


def remembered():
    with Memory("memory.sqlite") as memory:
        return [entry.translation for entry in memory.entries() if entry.approved]


def test_the_worst_come_first_and_keep_their_place(project):
    del project.words[RECEIPT]
    shop(project)
    scores = {"lamp": 0.9, "order": 0.2, "hello": 0.6}
    rewrite_report(lambda row: {"score": scores.get(row["id"], 0.95)})
    order = ["receipt", "answer", "order", "hello", "lamp"]
    with desk_of(project) as desk:
        assert [item.segment.id for item in listed(desk)] == order
        revise(desk, ORDER)
        assert [item.segment.id for item in listed(desk)] == order
        assert list(desk.ledger.board.counts().values()) == [0, 1, 1, 2, 1]
        assert [item.segment.id for item in listed(desk, words="LAGER bestellung")] == ["order"]


def test_approving_clears_a_flag_for_good(project):
    shop(project)
    shutil.copy("report.jsonl", "first.jsonl")
    with desk_of(project) as desk:
        assert "example.org" in item_of(desk, ANSWER).reasons[0]
        revise(desk, ANSWER)
    assert project.run("en.json", "de.json").need_review == 0
    shutil.rmtree("dragoman-home")
    with desk_of(project, "first.jsonl") as desk:
        assert (item_of(desk, ANSWER).state, item_of(desk, ANSWER).reasons) == ("approved", ())


def test_an_approval_can_be_taken_back(project):
    shop(project)
    project.set(no_memory=False, memory="memory.sqlite")
    with desk_of(project) as desk:
        revise(desk, LAMP, EDIT)
        assert remembered() == [EDIT]
        assert revise(desk, LAMP, approves=False, comment="too free").stage is Stage.WRITTEN
    assert remembered() == []
    project.run("en.json", "de.json")
    assert project.rows[LAMP]["reasons"] == ["flagged by a reviewer: too free"]
    assert german()["lamp"] == EDIT


@pytest.mark.parametrize(
    "text",
    ["Hallo, Ihr Paket kommt.", "Hallo {Name}, es kommt.", "Hallo {name}, {was} kommt.", " "],
)
def test_a_broken_placeholder_is_never_written(project, text):
    shop(project)
    before = german()
    with desk_of(project) as desk:
        held = save(desk, edit_of(item_of(desk, GREETING), text), insist=True)
    assert (held.stage, german()) == (Stage.HELD, before)


def test_a_changed_figure_is_saved_only_on_insistence_and_does_not_spread(project):
    source, text = "Call us on 0800 123456 today.", "Rufen Sie uns heute unter 030 987654 an."
    project.script.answer = lambda r: r.text.replace("Call us on", "Rufen Sie uns an unter")
    shop(project, {"call": source})
    project.set(no_memory=False, memory="memory.sqlite")
    with desk_of(project) as desk:
        assert revise(desk, source, text).stage is Stage.HELD
        assert save(desk, edit_of(item_of(desk, source), text), insist=True).stage is Stage.WRITTEN
        assert item_of(desk, source).state == "approved"
    assert (project.check("en.json", "de.json", reviewed=True), remembered()) == ([], [])


def test_a_change_of_spacing_alone_is_written(project):
    shop(project)
    with desk_of(project) as desk:
        revise(desk, LAMP)
        revise(desk, LAMP, spaced := GERMAN[LAMP].replace(".", "\u00a0."))
    assert german()["lamp"] == spaced


def test_an_edit_saved_just_before_a_kill_is_written_by_the_next_review(project):
    shop(project)
    with desk_of(project) as desk:
        save(desk, edit_of(item_of(desk, LAMP), OTHER), deliver=False)
        save(desk, edit_of(item_of(desk, LAMP), EDIT), deliver=False)
    assert german()["lamp"] == GERMAN[LAMP]
    with desk_of(project, report=None) as desk:
        assert item_of(desk, LAMP).text == EDIT
        desk.delivery.deliver()
        assert [each.text for each in item_of(desk, LAMP).edits] == [OTHER, EDIT]
    assert german()["lamp"] == EDIT


@pytest.mark.parametrize("delivered", [True, False])
def test_the_later_of_two_reviewers_is_held(project, delivered):
    shop(project)
    with desk_of(project) as ada, desk_of(project) as ben:
        late = edit_of(item_of(ben, LAMP), OTHER, "Ben")
        save(ada, edit_of(item_of(ada, LAMP), EDIT), deliver=delivered)
        assert save(ben, late).stage is Stage.HELD
        ada.delivery.deliver()
        item = item_of(ada, LAMP)
        assert (item.state, [each.text for each in item.edits]) == ("held", [EDIT, OTHER])
    assert german()["lamp"] == EDIT


def test_reviews_side_by_side_lose_none_of_each_others_edits(project):
    project.script.answer = lambda request: "Der Satz " + request.text.split()[-1]
    names = [f"{a}{b}x" for a in "abcd" for b in "aeiou"]
    shop(project, {name: f"The sentence {name}" for name in names})

    def review(own):
        with desk_of(project) as desk:
            desk.delivery.start()
            for name in own:
                item = item_of(desk, f"The sentence {name}")
                save(desk, edit_of(item, f"Ein Satz {name}"), deliver=False)
                desk.delivery.hurry()

    threads = [threading.Thread(target=review, args=(names[n::3],)) for n in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert german() == {name: f"Ein Satz {name}" for name in names}
    assert project.check("en.json", "de.json", reviewed=True) == []


def test_edits_made_in_the_file_meanwhile_are_kept(project):
    shop(project)
    with desk_of(project) as desk:
        edits = [edit_of(item_of(desk, LAMP), EDIT), edit_of(item_of(desk, RECEIPT))]
        edit("de.json", GERMAN[LAMP], OTHER)
        assert [save(desk, each).stage for each in edits] == [Stage.HELD, Stage.WRITTEN]
        assert item_of(desk, LAMP).text == OTHER
    assert german()["lamp"] == OTHER


@pytest.mark.parametrize("synced", [True, False])
def test_an_edit_whose_source_changed_is_held_beside_the_new_source(project, synced):
    shop(project)
    with desk_of(project) as desk:
        edits = [edit_of(item_of(desk, LAMP), EDIT), edit_of(item_of(desk, ORDER), "Ist raus.")]
        edit("en.json", LAMP, LAMP_LATER)
        edit("en.json", f'"order": "{ORDER}",', "")
        if synced:
            project.run("en.json", "de.json")
        before = read("de.json")
        assert [save(desk, each).stage for each in edits] == [Stage.HELD] * 2
    assert read("de.json") == before
    with desk_of(project) as desk:
        held = {item.source: item.edits[0].text for item in listed(desk, states=["held"])}
    assert held == {LAMP_LATER: EDIT, ORDER: "Ist raus."}


def test_an_edit_follows_its_line_when_that_moves(project):
    write("a.txt", f"{LAMP}\n{ORDER}\n")
    project.run("a.txt", "de.txt")
    with desk_of(project) as desk:
        late = edit_of(item_of(desk, LAMP), EDIT)
        write("a.txt", f"{RECEIPT}\n{ORDER}\n{LAMP}\n")
        project.run("a.txt", "de.txt")
        assert save(desk, late).stage is Stage.WRITTEN
    assert read("de.txt") == f"{GERMAN[RECEIPT]}\n{GERMAN[ORDER]}\n{EDIT}\n"


def test_edits_wait_while_the_output_cannot_be_merged(project):
    write("a.md", f"{LAMP}\n\n{ORDER}\n")
    project.run("a.md", "de.md")
    write("de.md", read("de.md") + (addition := "\nNur in Deutschland gibt es mehr.\n"))
    with desk_of(project) as desk:
        assert revise(desk, LAMP, EDIT).stage is Stage.WAITING
        assert "cannot be merged" in item_of(desk, LAMP).listing.trouble
        edit("de.md", addition, "")
        desk.delivery.deliver()
    assert read("de.md") == f"{EDIT}\n\n{GERMAN[ORDER]}\n"


@pytest.mark.parametrize("name", ["dragoman.lock", "en.json", "de.json"])
def test_edits_wait_while_a_file_is_damaged(project, name):
    shop(project)
    whole = read(name)
    with desk_of(project) as desk:
        write(name, "{ half")
        assert revise(desk, LAMP, EDIT).stage is Stage.WAITING
        assert name in item_of(desk, LAMP).listing.trouble
        write(name, whole)
        desk.delivery.deliver()
        assert not item_of(desk, LAMP).listing.trouble
    assert german()["lamp"] == EDIT


def test_a_folder_of_catalogues_filled_in_place(project):
    for code in ("de", "fr"):
        write(f"po/{code}.po", SAMPLES["a.po"].build([LAMP]).replace(": de", f": {code}"))
    project.set(targets=("de", "fr"), folder=Path.cwd(), files=(FileSet("po"),))
    project.run("po", "")
    with desk_of(project, report=None) as desk:
        assert [item.listing.place.name for item in listed(desk, order="reading")] == [
            "po/de.po",
            "po/fr.po",
        ]
        assert not any(listing.trouble for listing in desk.ledger.board.listings)


@pytest.mark.parametrize("fetched", [("de.json", "dragoman.lock"), ("de.json",), ()])
@pytest.mark.parametrize("name", ["/home/runner/work/shop/en.json", "D:\\a\\shop\\en.json"])
def test_a_run_made_elsewhere(project, fetched, name):
    with chdir(write("ci/keep", "") and "ci"):
        shop(project)
        rewrite_report(lambda row: {"file": name})
    write(
        "here/dragoman.toml", 'targets = ["de"]\n[[files]]\ninput = "en.json"\noutput = "de.json"'
    )
    for file in ("en.json", *fetched):
        shutil.copy(f"ci/{file}", "here")
    shutil.move("ci/report.jsonl", ".")
    shutil.rmtree("ci")
    engines = project.settings.engines
    project.settings = load_settings(Path("here/dragoman.toml"))
    with desk_of(project, checkout=Path("here")) as desk:
        assert list(desk.ledger.board.counts().values()) == [0, 0, 1, 4, 0]
        assert revise(desk, LAMP, EDIT).stage is Stage.WRITTEN
    project.set(engines=engines, no_memory=True, judge="basic")
    with chdir("here"):
        assert (german()["lamp"], german()["order"]) == (EDIT, GERMAN[ORDER])
        assert project.run("en.json", "de.json").need_review == 1
        assert project.sent == []
        assert project.check("en.json", "de.json", reviewed=True) == ["unreviewed"] * 4


@pytest.mark.parametrize("way", ["report", "lock", "link", "git"])
def test_nothing_outside_the_checkout_is_written(project, tmp_path, way):
    with chdir(write("checkout/keep", "") and "checkout"):
        shop(project)
        outside = Path(".git" if way == "git" else "../outside")
        outside.mkdir()
        for name in ("en.json", "de.json"):
            shutil.copy(name, outside)
        if way == "report":
            Path("dragoman.lock").unlink()
            rewrite_report(lambda row: {"file": "../outside/en.json", "output": "../outside/x"})
        elif way == "link":
            Path("de.json").unlink()
            Path("de.json").symlink_to(tmp_path / "outside/de.json")
        else:
            edit("dragoman.lock", '"file": "de.json"', f'"file": "{outside.as_posix()}/de.json"')
        with chdir(outside):
            before = snapshot()
        project.set(no_memory=False, memory="memory.sqlite")
        with desk_of(project) as desk:
            assert revise(desk, LAMP, EDIT).stage is Stage.REMEMBERED
        assert remembered() == [EDIT]
        with chdir(outside):
            assert snapshot() == before


def test_the_user_can_name_the_output_of_a_run_that_left_no_lock(project):
    shop(project)
    for name in ("dragoman.lock", "de.json"):
        Path(name).unlink()
    with desk_of(project) as desk:
        revise(desk, LAMP, EDIT)
    with desk_of(project, given={"output": "{lang}.json"}) as desk:
        desk.delivery.deliver()
    assert (german()["lamp"], german().keys()) == (EDIT, MESSAGES.keys())


def test_a_report_with_odd_values_opens_and_another_file_is_refused(project):
    shop(project)
    odd = {"candidates": [1, {"name": "a", "text": "b", "score": "x"}], "terms": 5, "score": 1e999}
    rewrite_report(lambda row: odd | {"reasons": {"a": 1}, "matches": [{"translation": "\ud800"}]})
    with desk_of(project) as desk:
        details = desk.details(item_of(desk, LAMP))
    assert [each["text"] for each in details["candidates"]] == ["b"]
    with pytest.raises(UsageError, match="line 1: this is no report"):
        desk_of(project, write("other.jsonl", '{"pair": "en-de"}\n'))


def test_choices_are_ratings_that_calibrate_reads(project):
    shop(project)

    def with_rival(row):
        rival = {"name": "rival", "text": OTHER if row["id"] == "lamp" else "Etwas ganz anderes."}
        return {"candidates": [row["candidates"][0] | {"name": "draft"}, rival]}

    rewrite_report(with_rival)
    with desk_of(project) as desk:
        revise(desk, LAMP, OTHER.replace("Die", "Diese"))
        revise(desk, ORDER)
        revise(desk, RECEIPT, "Quittung gut aufheben!")
        rows = list(choice_rows(desk))
    assert [row["human"] for row in rows] == [{"draft": 0, "rival": 1}, {"draft": 1, "rival": 0}]
    rated = read_ratings(Path(write("choices.jsonl", b"".join(map(encode_row, rows)))))
    assert [each.case.segment.text for each in rated] == [LAMP, ORDER]
