"""Inputs of any size. Each is written in pieces, so that the measuring process stays small."""

import gzip
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

LAMP = "The lamp switches itself off after one hour."
Text = Iterable[str]
Files = Mapping[str, Text | Mapping[str, Text]]


def write(folder: Path, files: Files) -> None:
    """A mapping becomes a zip archive, and a name that ends in `.gz` is packed."""
    for name, content in files.items():
        path = folder / name
        if isinstance(content, Mapping):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=4) as archive:
                for member, text in content.items():
                    with archive.open(member, "w") as stream:
                        stream.writelines(map(str.encode, text))
            continue
        with gzip.open(path, "wb", 1) if name.endswith(".gz") else path.open("wb") as file:
            file.writelines(map(str.encode, content))


def repeated(unit: str, count: int, before: str = "", after: str = "") -> Iterator[str]:
    step = max(1, 1_000_000 // len(unit))
    yield before
    for done in range(0, count, step):
        yield unit * min(step, count - done)
    yield after


def padded(size: int, before: str, after: str, filler: str = " ") -> Iterator[str]:
    """Just so many characters in all."""
    count, rest = divmod(size - len(before) - len(after), len(filler))
    return repeated(filler, count, before, filler[:rest] + after)


_CUE = "00:00:01,000 --> 00:00:02,000\n"
_CHOICES = "".join(f"{{{name}, select, a {{b}} other {{c}}}} " for name in "abcdefg")
#: The most work for a byte, by file name: the start, what is repeated, and the end.
DENSE = {
    "paragraphs.md": ("", "a\n\n", ""),
    "emphasis.md": ("", "*a* ", ""),
    "sentences.md": ("", "Go! ", ""),
    "paragraphs.html": ("", "<p>a", ""),
    "tags.html": ("", "<b>a</b>", ""),
    "lines.txt": ("", "a\n", ""),
    "numbers.json": ("[", "1,", "1]"),
    "choices.json": ("[", f'"{_CHOICES}",', "1]"),
    "numbers.yml": ("[", "1,", "1]"),
    "comments.po": ("", "#\n", ""),
    "keys.strings": ("", "a;", ""),
    "rows.csv": ("sku,title\n", "1,Red lamp\n", ""),
    "elements.xlf": ("<xliff>", "<a/>", "</xliff>"),
    "cues.srt": ("", f"{_CUE}a\n", ""),
    "tags.srt": (_CUE, "<i>", ""),
}


def dense(name: str, size: int) -> Text:
    before, unit, after = DENSE[name]
    return repeated(unit, (size - len(before) - len(after)) // len(unit), before, after)


def nested(opening: str, closing: str, depth: int, inside: str = LAMP) -> Text:
    return chain(repeated(opening, depth, after=inside), repeated(closing, depth))


def document(size: int = 0, filler: str = " ") -> dict[str, Text]:
    """A Word file's members, with XML of this size."""
    start = f'<w:document xmlns:w="w"><w:body><w:p><w:r><w:t>{LAMP}</w:t></w:r></w:p>'
    end = "</w:body></w:document>"
    count = max(0, size - len(start) - len(end)) // len(filler)
    return {"word/document.xml": repeated(filler, count, start, end)}


def workbook(rows: Text, shared: str = LAMP) -> dict[str, Text]:
    """An Excel file's members, with one sheet that claims Excel's largest size."""
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    package = "http://schemas.openxmlformats.org/package/2006"
    types = "application/vnd.openxmlformats-officedocument.spreadsheetml"
    return {
        "[Content_Types].xml": [
            f'<Types xmlns="{package}/content-types">'
            f'<Override PartName="/xl/workbook.xml" ContentType="{types}.sheet.main+xml"/></Types>'
        ],
        "xl/workbook.xml": [
            f'<workbook {main} xmlns:r="{kinds}"><sheets>'
            '<sheet name="Lamps" sheetId="1" r:id="a"/></sheets></workbook>'
        ],
        "xl/_rels/workbook.xml.rels": [
            f'<Relationships xmlns="{package}/relationships">'
            f'<Relationship Id="a" Type="{kinds}/worksheet" Target="sheet.xml"/>'
            f'<Relationship Id="b" Type="{kinds}/sharedStrings" Target="strings.xml"/>'
            "</Relationships>"
        ],
        "xl/strings.xml": [f"<sst {main}><si><t>{shared}</t></si></sst>"],
        "xl/sheet.xml": chain(
            [f'<worksheet {main}><dimension ref="A1:XFD1048576"/><sheetData>'],
            rows,
            ["</sheetData></worksheet>"],
        ),
    }


def row(number: int, texts: Mapping[str, str]) -> str:
    """`texts` is by the column's letters."""
    cells = (
        f'<c r="{column}{number}" t="inlineStr"><is><t>{text}</t></is></c>'
        for column, text in texts.items()
    )
    return f'<row r="{number}">{"".join(cells)}</row>'


def android(entities: str, uses: int = 1) -> Text:
    start = f'<!DOCTYPE resources [{entities}]><resources><string name="a">{LAMP}</string>'
    return repeated("&a;", uses, start + '<string translatable="false">', "</string></resources>")


def laughs(levels: int) -> str:
    """Entities that would each expand to ten of the next."""
    names = ["a", *(f"a{level}" for level in range(levels))]
    values = [*(f"&{name};" * 10 for name in names[1:]), "ha"]
    return "".join(f'<!ENTITY {n} "{value}">' for n, value in zip(names, values, strict=True))


def aliases(values: int) -> Text:
    """YAML whose aliases stand for this many values."""
    thousands, rest = divmod(values, 1000)
    start = f"text: {LAMP}\none: &one 1\nmany: &many [{'1,' * 999}]\nagain: ["
    return repeated("*many,", thousands, start, "*one," * rest + "]\n")


def tmx(marks: int) -> Text:
    """A unit of five elements, and this many more."""
    start = '<tmx><header srclang="en"/><body><tu><tuv xml:lang="en"><seg>Lamp'
    end = '</seg></tuv><tuv xml:lang="de"><seg>Lampe</seg></tuv></tu></body></tmx>'
    return repeated("<hi/>", marks, start, end)
