import io
import zipfile

import openpyxl
import pytest
from documents_support import (
    DE,
    assert_identity,
    awkward_text,
    members_of,
    merged,
    opened,
    quick,
    rendered,
    saved,
    texts,
    zipped,
)
from hypothesis import given, settings
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.utils.escape import unescape

from dragoman.errors import UsageError
from dragoman.formats.office import package

NAME = "shop.xlsx"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Lists" else "visible"
        for row in rows:
            sheet.append(row)
    return saved(book)


def with_shared_strings(strings, rows):
    """As Excel writes it: each cell is the number of a string."""
    cells = "".join(
        "<row>" + "".join(f'<c t="s"><v>{index}</v></c>' for index in row) + "</row>"
        for row in rows
    )
    members = members_of(workbook(Shop=[["x"]]))
    members["xl/worksheets/sheet1.xml"] = (
        f'<worksheet xmlns="{MAIN}"><sheetData>{cells}</sheetData></worksheet>'
    )
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/sharedStrings"
    media = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    link = f'<Relationship Id="s" Type="{kind}" Target="sharedStrings.xml"/>'
    override = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{media}"/>'
    for name, entry in {
        "xl/_rels/workbook.xml.rels": link,
        "[Content_Types].xml": override,
    }.items():
        members[name] = f"{entry}</".join(members[name].decode().rsplit("</", 1))
    items = "".join(f"<si><t>{text}</t></si>" for text in strings)
    members["xl/sharedStrings.xml"] = (
        f'<sst xmlns="{MAIN}" uniqueCount="{len(strings)}">{items}</sst>'
    )
    return zipped(members)


def values(data, sheet="Shop", **options):
    return list(openpyxl.load_workbook(io.BytesIO(data), **options)[sheet].values)


SHOP = workbook(
    Shop=[
        ["Spring range"],
        [],
        ["SKU", "Title", "Body", "Price"],
        ["007", "Tin cup", "<p>Light &amp; strong</p>", 9.5],
        [],
        ["008", '=B4&" set"', 12, "=D4*2"],
    ],
    Help=[["Question", "Answer"], ["Is it safe?", "Yes, always."]],
    Lists=[["Title"], ["Keep me"]],
)


def test_prose_is_translated_on_each_visible_sheet():
    document = opened(NAME, SHOP)
    assert [segment.id for segment in document.segments(DE)] == [
        "Shop!007/Title", "Shop!007/Body#1", "Help!row 1/Question", "Help!row 1/Answer",
    ]  # fmt: skip
    assert "hidden sheet Lists" in document.notices[0]
    output = rendered(NAME, SHOP)
    expected = values(SHOP)
    expected[3] = ("007", "TIN CUP", "<p>LIGHT &amp; STRONG</p>", 9.5)
    assert values(output) == expected
    assert values(output, "Help")[1] == ("IS IT SAFE?", "YES, ALWAYS.")
    assert values(output, "Lists") == values(SHOP, "Lists")
    before, after = members_of(SHOP), members_of(output)
    assert list(before) == list(after)
    assert all("sheet" in n or "Strings" in n for n in before if before[n] != after[n])
    assert_identity(NAME, SHOP)


def test_columns_may_name_a_sheet():
    assert texts(NAME, SHOP, columns=("Answer", "Lists!A")) == ["Yes, always.", "Keep me"]
    with pytest.raises(UsageError, match="no column 'Colour'"):
        opened(NAME, SHOP, columns=("Colour",))


def test_a_shared_string_changes_only_where_it_is_prose():
    data = with_shared_strings(
        ["Brand", "Title", "Apple", "Pear", "Acme"], [[0, 1], [2, 2], [4, 1], [4, 3], [4, 3]]
    )
    output = rendered(NAME, data, lambda s: s.text.upper() + s.id[9] * (s.text == "Pear"))
    assert values(output) == [
        ("Brand", "Title"), ("Apple", "APPLE"), ("Acme", "TITLE"),
        ("Acme", "PEAR3"), ("Acme", "PEAR4"),
    ]  # fmt: skip
    assert b'uniqueCount="9"' in members_of(output)["xl/sharedStrings.xml"]


def test_rich_text_keeps_its_formatting_on_the_moved_words():
    rich = CellRichText("A ", TextBlock(InlineFont(b=True), "red"), " cup")
    data = workbook(Shop=[["SKU", "Title"], ["1", rich]])
    (segment,) = opened(NAME, data).segments(DE)
    _, opening, _, closing, _ = segment.split_at_codes(segment.text)
    output = rendered(NAME, data, lambda _: f"Une tasse {opening}rouge{closing}")
    plain, bold = values(output, rich_text=True)[1][1]
    assert (plain, bold.text, bold.font.b) == ("Une tasse ", "rouge", True)


ONE_CELL = with_shared_strings(["Title", "Cup"], [[0], [1]])


@settings(quick, max_examples=40)
@given(awkward_text.filter(lambda text: "</p>" not in text))
def test_any_translation_reads_back_as_a_string(text):
    output = rendered(NAME, ONE_CELL, lambda _: text)
    cell = openpyxl.load_workbook(io.BytesIO(output)).active["A2"]
    assert cell.data_type == "s" and text in (cell.value, unescape(cell.value))


def test_damage_is_named():
    members = members_of(SHOP)
    broken = zipped(members | {"xl/worksheets/sheet1.xml": "<worksheet>\n<row></worksheet>"})
    for data, cause in [
        (SHOP[:-200], "no zip archive, or is cut"),
        (b"\xd0\xcf\x11\xe0rest", "password, or is in the old format"),
        (zipped({"other": ""}), "has no xl/workbook.xml"),
        (broken, "sheet1.xml, line 2: malformed XML"),
        (with_shared_strings(["Title"], [[0], [7]]), "shared string is missing"),
    ]:
        with pytest.raises(UsageError, match=cause):
            opened(NAME, data)


def test_an_archive_past_the_limit_is_refused_before_it_is_unzipped(monkeypatch):
    data = zipped(members_of(SHOP) | {"xl/media/big": bytes(3_000_000)})
    monkeypatch.setattr(package, "MAX_UNZIPPED_BYTES", 2_000_000)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(UsageError, match="unzipped, it is over the limit of 2 MB"):
        opened(NAME, data)


def test_a_persons_formatting_is_kept():
    rich = CellRichText("Sehr ", TextBlock(InlineFont(b=True), "leicht"))
    source, edited = (workbook(Shop=[["SKU", "Title"], ["1", cell]]) for cell in ("Light", rich))
    assert values(merged(NAME, source, edited), rich_text=True)[1][1] == rich


def test_a_member_in_a_packing_that_has_no_bound_is_refused():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(UsageError, match="a way that Office does not read"):
        opened(NAME, data.getvalue())
