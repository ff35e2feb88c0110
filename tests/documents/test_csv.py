import csv
import io

import pytest
from documents_support import (
    DE,
    assert_identity,
    awkward_text,
    merged,
    opened,
    quick,
    rendered,
    texts,
    translated,
)
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import UsageError
from dragoman.formats.base import Entry
from dragoman.tables import column_letter, read_table

NAME = "shop.csv"
ROWS = [
    ["Handle", "Title", "Body (HTML)", "Vendor", "Colour", "Policy", "Variant SKU", "Price"],
    ["tin-cup", "Cup, tin", '<p>A 3" cup.</p>\n<p>Light.</p>', "Acme Ltd",
     "Red", "deny", "007", "9,50"],
    ["tin-cup", "", "", "", "Dark blue", "deny", "008", "9,50"],
    ["pan", "Pan", "=B4&C2", "Acme Ltd", "KT-450", "deny", "", "12,00"],
]  # fmt: skip
SEGMENTS = {
    "007/Title": "Cup, tin",
    "007/Body (HTML)#1": 'A 3" cup.',
    "007/Body (HTML)#2": "Light.",
    "007/Colour": "Red",
    "008/Colour": "Dark blue",
    "pan/Title": "Pan",
}


def written(rows, **dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows(rows)
    return output.getvalue()


def read(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


def by_id(source, **reading):
    return {s.id: s.text for s in opened(NAME, source, **reading).segments(DE)}


@pytest.mark.parametrize(
    "source",
    [
        written(ROWS),
        written(ROWS, delimiter=";", lineterminator="\n").rstrip(),
        written(ROWS, delimiter="\t").encode("utf-16"),
        written(ROWS, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
        "sep=|\r\n" + written(ROWS, delimiter="|"),
        "Spring range, all shops\n\n" + written(ROWS, delimiter=";"),
        written([["Range"] + [""] * 7, ["Saved", "2024-03-01"], *ROWS[:2], [""] * 8, *ROWS[2:]]),
        written([ROWS[0], *ROWS[:0:-1]]),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved_or_sorted(source):
    assert by_id(source) == SEGMENTS
    assert_identity(NAME, source)
    rendered(NAME, source)


def test_only_prose_changes_and_the_columns_are_named():
    document = opened(NAME, written(ROWS))
    assert document.keyed and "Title, Body (HTML), Colour (" in document.notices[0]
    expected = [row.copy() for row in ROWS]
    expected[1][1:5] = ["CUP, TIN", '<p>A 3" CUP.</p>\n<p>LIGHT.</p>', "Acme Ltd", "RED"]
    expected[2][4], expected[3][1] = "DARK BLUE", "PAN"
    assert translated(NAME, written(ROWS)) == written(expected)


@pytest.mark.parametrize("translation", ["杯", "tasse", "T-34"])
def test_an_output_reads_back_though_it_looks_less_like_prose(translation):
    rendered(NAME, written(ROWS), lambda _: translation)


@pytest.mark.parametrize(
    "value",
    ["1 Mar 2024", "March 3rd, 2024 4:05 PM", "EUR 9.50", "12 kg", "a@b.example", "TRUE", "XL"],
)
def test_a_column_of_values_is_not_prose_whatever_its_header(value):
    assert texts(NAME, written([["id", "Title", "Extra"], ["1", "Cup", value]])) == ["Cup"]


def test_columns_are_chosen_by_header_or_letter():
    assert list(by_id(written(ROWS), columns=("vendor", "B"))) == [
        "007/Title", "007/Vendor", "pan/Title", "pan/Vendor",
    ]  # fmt: skip
    assert texts(NAME, 'id,"Size, long"\n1,Very big\n', columns=("Size", " long")) == ["Very big"]
    with pytest.raises(UsageError, match="no column 'Titel': the columns are Handle, Title"):
        opened(NAME, written(ROWS), columns=("Titel",))


def test_tables_with_no_header_no_key_or_one_column():
    assert by_id("A-1,Red cup,9.50\nA-2,Pan,3.00\n") == {"A-1/B": "Red cup", "A-2/B": "Pan"}
    assert not opened(NAME, "Title,Price\nCup,9\nPan,3\n").keyed
    assert texts(NAME, "Title\nCup, red\nPan, large\n") == ["Cup, red", "Pan, large"]
    assert texts("a.tsv", 'id\tTitle\n1\t"Big" cup\n2\t3" pan\n') == ['"Big" cup', '3" pan']
    assert "no column looks like prose" in opened(NAME, "sku,price\n1,2\n").notices[0]
    assert texts(NAME, "") == []


@pytest.mark.parametrize(
    ("source", "translation", "cell"),
    [
        ("Sum", "=1+1", "'=1+1"),
        ("Us", "@Laden", "'@Laden"),
        ("Sale now", "-20 %", "'-20 %"),
        ("- Soft", "- Weich", "- Weich"),
        ("- Soft", "-1+SUM(A1)", "'-1+SUM(A1)"),
    ],
)
def test_a_translation_never_becomes_a_formula(source, translation, cell):
    assert read(translated(NAME, f"id,Title\n1,{source}\n", lambda _: translation))[1][1] == cell


def test_a_code_page_gives_way_to_utf8_that_excel_recognises():
    document = opened(NAME, "id;Title\r\n1;Café\r\n".encode("cp1252"))
    output = document.render(DE, {"1/Title": Entry("Кафе")})
    assert output == "id;Title\r\n1;Кафе\r\n".encode("utf-8-sig")
    assert "UTF-8" in document.notices[-1]


@pytest.mark.parametrize("row", ['2,"Pan\n3,Pot', '2,"A 3" pan"'])
def test_a_stray_quote_names_its_line(row):
    with pytest.raises(UsageError, match="line 4: a quoted cell is not closed"):
        opened(NAME, f'id,Title\n1,"Cup\nred"\n{row}\n')


def test_column_letters():
    assert [column_letter(n) for n in (0, 25, 26, 701, 702)] == ["A", "Z", "AA", "ZZ", "AAA"]


CELL = st.text(' ,;\t"\r\nab1é', max_size=6)


@quick
@given(st.lists(st.tuples(CELL, CELL), max_size=5), st.sampled_from(",;\t"))
def test_cells_and_their_spans_agree_with_the_standard_library(pairs, separator):
    rows = [["id", "Title", "Note"], *([str(n), *pair] for n, pair in enumerate(pairs))]
    source = written(rows, delimiter=separator)
    table = read_table(source)
    assert [table.header.cells, *(row.cells for row in table.rows)] == rows
    for row in table.rows:
        assert read(row.span(1).of(source) + separator, delimiter=separator)[0][0] == row.cells[1]
    assert_identity(NAME, source)


@quick
@given(awkward_text.filter(lambda text: "</p>" not in text), st.sampled_from(",;\t"))
def test_any_translation_reads_back_as_one_cell(text, separator):
    source = written([["id", "Title", "Price"], ["1", "Cup", "2"]], delimiter=separator)
    _, (key, cell, price) = read(translated(NAME, source, lambda _: text), delimiter=separator)
    assert (key, price) == ("1", "2") and cell in (text, f"'{text}") and cell[0] not in "=+-@"


def test_markup_that_a_person_added_is_kept():
    edited = "id,Body\n1,<p>Sehr <b>leicht</b></p>\n"
    assert merged(NAME, "id,Body\n1,<p>Light</p>\n", edited).decode() == edited


def test_a_list_of_addresses_with_words_after_it_is_prose():
    cell = ",".join(f"https://example.com/{n}.png" for n in range(60)) + " and more"
    assert texts(NAME, f'SKU,Description\nA-100,"{cell}"\n') == [cell]


def test_a_nul_is_neither_read_nor_written():
    with pytest.raises(UsageError, match="line 2: this is a binary file"):
        opened(NAME, "\ufeffTitle\nA\0 lamp\n")
    written = opened(NAME, "SKU,Title\nA-100,A lamp\n").render(DE, {"A-100/Title": Entry("L\0a")})
    assert written == b"SKU,Title\nA-100,La\n"


@pytest.mark.parametrize("order", ["le", "be"])
def test_utf_16_with_no_mark_is_read_in_its_own_order(order):
    data = "SKU,Title\nA-100,A lamp\n".encode(f"utf-16-{order}")
    assert texts(NAME, data, encoding="utf-16") == ["A lamp"]
