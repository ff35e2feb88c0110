"""`check` takes a table's columns from the lock."""

import pytest
from project_files import ANSWER, LAMP, ORDER, RECEIPT, edit, write

from dragoman.settings import FileSet

TABLES = {
    "keyed": f"SKU,Title,Description\nA-1,{LAMP},{ORDER}\nA-2,{ANSWER},{RECEIPT}\n",
    "positional": f"Title,Description\n{LAMP},{ORDER}\n{ANSWER},{RECEIPT}\n",
}


@pytest.fixture(params=TABLES)
def table(request, project):
    write("en.csv", TABLES[request.param])
    project.run("en.csv", "de.csv", files={"columns": ("Title",)})


def test_a_column_that_was_left_out_is_not_missing(project, table):
    assert project.check("en.csv", "de.csv") == []


def test_a_change_in_the_chosen_column_is_found(project, table):
    edit("en.csv", LAMP, "The lamp has no switch.")

    assert project.check("en.csv", "de.csv") == ["stale"]


def test_a_listed_table_is_checked_as_sync_would_read_it(project, table):
    project.set(files=(FileSet("en.csv", "de.csv"),))

    assert "missing" in project.check("en.csv", "de.csv")
