"""Sheets and XLIFF, out and back, as people and their programs save them."""

import csv
import gzip
import io
import json
import re
import unicodedata
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from project_files import EDIT, LAMP_LATER, edit, read, write
from review_support import GREETING, desk_of, german, listed, revise, rewrite_report, shop
from scripted import ANSWER, GERMAN, LAMP, ORDER

from dragoman.errors import UsageError
from dragoman.languages import ENGLISH
from dragoman.protection.codes import with_codes
from dragoman.review.board import Search
from dragoman.review.exchange.rows import Outgoing, Reference
from dragoman.review.exchange.sending import send
from dragoman.review.exchange.taking import read_returned, take
from dragoman.review.exchange.workbook import write_workbook
from dragoman.review.exchange.xliff import write_xliff
from dragoman.review.items import fingerprint
from dragoman.segment import Segment


def exported(desk, name):
    stream = io.BytesIO()
    send(desk, Search(), Path(name), stream)
    return stream.getvalue()


def table_of(desk, **changes):
    """The sheet's rows, with the cells changed that `changes` gives by id and heading."""
    header, *rows = openpyxl.load_workbook(io.BytesIO(exported(desk, "a.xlsx"))).active.values
    named = [dict(zip(header, row, strict=True)) for row in rows]
    return [list(header), *(list((row | changes.get(row["ID"], {})).values()) for row in named)]


def workbook(rows):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["My notes"])
    sheet = book.create_sheet("Tabelle2")
    for row in rows:
        sheet.append(row)
    sheet.row_dimensions[3].hidden = True
    book.save(stream)
    return stream.getvalue()


def separated(rows, separator=";", encoding="utf-8-sig"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode(encoding)


def take_back(desk, data, **options):
    taken = take(desk, read_returned(data, "back"), "Ben", **options)
    desk.delivery.deliver()
    return taken


WAYS = {
    "as it was": workbook,
    "sorted with its header": lambda rows: workbook(rows[::-1]),
    "columns moved": lambda rows: workbook([["x", *row[::-1]] for row in rows]),
    "only what matters": lambda rows: workbook([[*row[1:4], row[-1]] for row in rows]),
    "title and gaps": lambda rows: workbook([["Review, May"], [], rows[0], [], *rows[1:], ["End"]]),
    "headings retyped": lambda rows: workbook([[f" {n.upper()}" for n in rows[0]], *rows[1:]]),
    "csv": separated,
    "accents apart": lambda rows: unicodedata.normalize("NFD", separated(rows).decode()).encode(),
    "unicode text": lambda rows: separated(rows, "\t", "utf-16"),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_sheet_comes_back_as_it_was_saved(project, way):
    shop(project)
    with desk_of(project) as desk:
        changes = {"lamp": {"Translation": f"{EDIT} \n"}, "answer": {"Approve": " Yes"}}
        data = WAYS[way](table_of(desk, order={"Comment": "Lager?"}, **changes))
        assert take_back(desk, data).line(0) == "1 edited, 1 approved, 1 flagged, 2 unchanged"
        states = {item.source: item.state for item in listed(desk)}
        assert [states[text] for text in (LAMP, ANSWER, ORDER)] == ["approved"] * 2 + ["flagged"]
        assert take_back(desk, data).line(0) == "5 unchanged"
    assert german()["lamp"] == EDIT


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: workbook([row[:-1] for row in rows]), "Reference column"),
        (lambda rows: workbook(rows[1:]), "keep their headings"),
        (lambda rows: workbook([[*row, row[1]] for row in rows]), "two columns"),
        (lambda rows: workbook(rows)[:-100], "is cut"),
        (lambda rows: separated([*rows, ["Größe"]], encoding="cp1252"), "CSV UTF-8"),
        (lambda rows: b"<html></html>", "not XLIFF"),
        (lambda rows: b"", "references"),
        (
            lambda rows: workbook(
                [
                    rows[0],
                    *([a[0], b[1], *a[2:]] for a, b in zip(rows[1:], rows[:0:-1], strict=True)),
                ]
            ),
            "only some columns are sorted",
        ),
    ],
)
def test_a_sheet_that_cannot_be_trusted_is_refused_whole(project, change, cause):
    shop(project)
    with desk_of(project) as desk, pytest.raises(UsageError, match=cause):
        take_back(desk, change(table_of(desk)))


def test_rows_that_cannot_be_taken_are_named(project):
    shop(project)
    before = german()
    with desk_of(project) as desk:
        rows = table_of(
            desk,
            hello={"Translation": "Hallo, Ihr Paket ist unterwegs."},
            lamp={"Translation": "#NAME?"},
            order={"Approve": "maybe"},
            receipt={"Translation": None},
            answer={"Translation": 45000},
        )
        taken = take_back(desk, workbook(rows))
        causes = ["number or a date", "formula", "'maybe'", "deleted"]
        assert all(cause in "\n".join(taken.refused) for cause in causes)
        assert [(e.source, e.note) for _, e in taken.edits] == [
            (GREETING, "lost or changed {name}")
        ]
    assert german() == before


def test_a_sheet_that_is_out_of_date_overwrites_nothing_unless_forced(project):
    shop(project)
    theirs, ours = "Ihre Bestellung ist schon unterwegs.", "Ihre Bestellung ist versandt."
    with desk_of(project) as desk:
        data = workbook(table_of(desk, lamp={"Translation": EDIT}, order={"Translation": theirs}))
        revise(desk, ORDER, ours)
    edit("en.json", LAMP, LAMP_LATER)
    project.run("en.json", "de.json")
    with desk_of(project) as desk:
        for _ in range(2):
            take_back(desk, data)
        held = [e for item in listed(desk) for e in item.edits if e.stage == "held"]
        assert {(e.source, e.text) for e in held} == {(LAMP, EDIT), (ORDER, theirs)}
        assert (len(held), german()["order"]) == (2, ours)
        take_back(desk, data, overrule=True)
    assert german()["order"] == theirs and german()["lamp"] != EDIT


def test_reflowed_text_is_no_edit_and_a_changed_source_is_named(project):
    shop(project)
    with desk_of(project) as desk:
        reflowed = {
            "Source": LAMP.replace(" ", "\n"),
            "Translation": GERMAN[LAMP].replace(" ", "\n"),
        }
        taken = take_back(desk, workbook(table_of(desk, lamp=reflowed, order={"Source": EDIT})))
    assert taken.line(0) == "1 not taken, 4 unchanged"
    assert "only its source" in taken.refused[0]


def test_text_is_never_a_formula(project):
    project.script.answer = lambda request: request.text.replace("the total", "die Summe")
    shop(project, {"=1+1": "=SUM(A1) is the total", "b": "@all see the total", "c": "-the total"})
    with desk_of(project) as desk:
        data = exported(desk, "a.xlsx")
        assert take_back(desk, data).line(0) == "3 unchanged"
    sheet = openpyxl.load_workbook(io.BytesIO(data)).active
    cells = [cell for row in sheet.iter_rows() for cell in row if cell.value]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}
    assert "=1+1" in [cell.value for cell in cells]
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")


def test_xliff_comes_back_as_a_translators_tool_saves_it(project):
    shop(project)
    with desk_of(project) as desk:
        text = exported(desk, "a.xlf").decode()
        waiting = '<target state="needs-review-translation">'
        assert '<source>Hello <ph id="1">{name}</ph>, your' in text
        text = re.sub(
            f"{waiting}Hallo .*</target>",
            '<target><mrk mtype="seg" mid="0">Ihr Paket kommt, <x id="1"/>!</mrk></target>',
            text,
        )
        text = text.replace(waiting + GERMAN[ORDER], '<target state="signed-off">' + GERMAN[ORDER])
        text = text.replace('encoding="UTF-8"', 'encoding="UTF-16"').replace("\n", "\r\n")
        taken = take_back(desk, text.encode("utf-16"))
    assert taken.line(0) == "1 edited, 1 approved, 3 unchanged"
    assert german()["hello"] == "Ihr Paket kommt, {name}!"


PIECES = st.sampled_from(["=", "{a}", "<b>", "</b>", "&", "\n", " ", "\x07", "_x000D_", "'", "]]>"])


@settings(max_examples=25)
@given(st.lists(st.lists(PIECES | st.text(max_size=3)).map("".join), min_size=1, max_size=8))
@pytest.mark.parametrize("writer", [write_workbook, write_xliff])
def test_a_text_that_nobody_touched_comes_back_unchanged(writer, texts):
    stream, marks = io.BytesIO(), list(map(fingerprint, texts))
    references = [Reference("0" * 8, "0" * 12, mark, mark) for mark in marks]
    rows = (
        Outgoing(reference, "a", ENGLISH, ENGLISH, with_codes(Segment(text, "a")), text, (), {})
        for reference, text in zip(references, texts, strict=True)
    )
    writer(rows, stream)
    back = read_returned(stream.getvalue(), "a")
    assert [(fingerprint(r.source), fingerprint(r.translation)) for r in back] == [
        (mark, mark) for mark in marks
    ]


def test_choices_come_from_the_report_though_the_import_had_none(project, command):
    shop(project)
    rival = {"name": "rival", "text": EDIT}
    rewrite_report(lambda row: {"candidates": [row["candidates"][0] | {"name": "draft"}, rival]})
    with desk_of(project, report=None) as desk:
        revise(desk, LAMP, EDIT)
    report = read("report.jsonl")

    command("review", "--choices", "report.jsonl").refused(2, "would overwrite report.jsonl")
    for _ in range(2):
        assert command("review", "report.jsonl", "--choices", "choices.jsonl").status == 0

    assert read("report.jsonl") == report
    assert json.loads(read("choices.jsonl"))["human"] == {"draft": 0, "rival": 1}
    assert command("review", "report.jsonl", "--choices", "choices.jsonl.gz").status == 0
    assert gzip.decompress(Path("choices.jsonl.gz").read_bytes()).decode() == read("choices.jsonl")


def test_the_command_sends_out_and_takes_back(project, command):
    shop(project)
    assert command("review", "report.jsonl", "--export", "out.xlf").status == 0
    command("review", "--export", "out.xlf").refused(2, "--force")
    edit("out.xlf", GERMAN[LAMP], EDIT)
    edit("out.xlf", 'Hallo <ph id="1">{name}</ph>', "Hallo")
    ran = command("review", "--import", "out.xlf", "--choices", "choices.jsonl")
    assert ran.status == 3
    assert "out.xlf: 1 edited, 1 held, 3 unchanged" in ran.stderr
    assert "(hello) is held: lost or changed {name}" in ran.stderr
    assert EDIT in read("de.json")
    assert EDIT in command("memory", "list", "--approved", "--json").text
    command("review", "--import", write("notes.txt", "Hello")).refused(2, "notes.txt", "Reference")
