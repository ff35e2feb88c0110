"""`memory forget` reaches the review log."""

from pathlib import Path

import pytest
from project_files import EDIT
from review_support import desk_of, edit_of, item_of, listed, revise, shop
from scripted import LAMP, ORDER

from dragoman.memory.location import project_database

TYPED = "Ihre Bestellung ist schon unterwegs."


@pytest.fixture
def reviewed(project):
    project.set(no_memory=False)
    shop(project)
    with desk_of(project) as desk:
        revise(desk, LAMP, EDIT)
        typing = edit_of(item_of(desk, ORDER), TYPED, hand="browser")
        with desk.ledger.changing():
            desk.keep_typing(typing)
    return project


def logged():
    path = project_database("reviews", Path())
    return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))


@pytest.mark.parametrize(
    ("arguments", "gone"),
    [
        ((LAMP,), {EDIT}),
        (("--containing", "LEUCHTE"), {EDIT}),
        (("--containing", "schon unterwegs"), {TYPED}),
        (("--all",), {EDIT}),
        (("--all", "--machine"), set()),
        ((LAMP, "--to", "fr"), set()),
    ],
)
def test_the_chosen_edits_leave_the_file(reviewed, command, arguments, gone):
    done = command("memory", "forget", *arguments)

    assert f"reviewers' edits: {len(gone)}" in done.stderr
    assert {text for text in (EDIT, TYPED) if text.encode() not in logged()} == gone


def test_a_review_that_is_open_drops_them_too(reviewed, command):
    with desk_of(reviewed) as desk:
        command("memory", "forget", LAMP)

        assert [edit.text for item in listed(desk) for edit in item.edits] == [TYPED]
