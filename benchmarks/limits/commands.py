"""The limits on what commands read."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.limits import inputs
from benchmarks.limits.inputs import LAMP, Files, nested, padded, repeated

ENGINE = "--engine instant --judge basic --no-memory"
TRANSLATE = f"translate --from en --to de -o out/ {ENGINE}"
_WITH_GLOSSARY = f"{TRANSLATE} a.txt --glossary"
_ROW = json.dumps({"pair": "en-de", "source": LAMP, "translation": "Die Lampe geht aus."})[:-1]
_SHOWN = '<row><c t="s"><v>0</v></c></row>'
_REFERENCE = "ref-00000000-000000000000-0000000000-0000000000"


@dataclass(frozen=True)
class Limit:
    name: str
    #: What the input's size counts.
    unit: str
    most: int
    files: Callable[[int], Files]
    #: Its argument is the first file.
    command: str = TRANSLATE
    #: Part of the refusal, where that is not the limit's own figure.
    cause: str = ""
    #: How far past the limit the next size lies.
    step: int = 1
    #: The room that is left within it for the translation, which must keep to the limit too.
    margin: int = 0
    #: Whether the input that is too large is quick to make.
    is_quick: bool = True

    @property
    def refusal(self) -> str:
        return self.cause or f"{self.most:,}"


def _candidates(count: int) -> Files:
    texts = {f"c{n}": f"Die Lampe geht nach {n} Stunden aus." for n in range(count)}
    return {"a.jsonl": [f'{_ROW}, "candidates": {json.dumps(texts)}}}\n']}


def _plurals(depth: int) -> Files:
    message = "".join(nested("{n, plural, one {a lamp} other {", "}}", depth, "# lamps"))
    return {"a.json": [json.dumps({"a": message})]}


def _returned(last_row: int) -> Files:
    header = inputs.row(1, {"A": "Translation", "B": "Reference"})
    rows = [header, inputs.row(last_row, {"A": "Lampe", "B": _REFERENCE})]
    report = dict.fromkeys(("id", "source", "translation"), "1")
    report |= {"file": "a.txt", "source_language": "en", "target": "de"}
    return {"a.xlsx": inputs.workbook(rows), "report.jsonl": [json.dumps(report)]}


LIMITS = [
    Limit(
        "A document (HTML)", "bytes", 200_000_000,
        lambda n: {"a.html": padded(n, f"<p>{LAMP}</p><script>", "</script>")},
        cause="200 MB", margin=1000, is_quick=False,
    ),
    Limit(
        "One-letter paragraphs of HTML", "segments", 500_000,
        lambda n: {"a.html": repeated("<p>a", n)}, is_quick=False,
    ),
    Limit(
        "A line of text", "characters", 5_000_000,
        lambda n: {"a.txt": padded(n, "", "", f"{LAMP} ")},
    ),
    Limit(
        "A line in a `.gz` file", "characters", 5_000_000,
        lambda n: {"a.tsv.gz": padded(n + 6, "en\tde\nLamp\t", "", "a")},
        "corpus clean -o out.tsv",
    ),
    Limit(
        "A row in a `.gz` file", "bytes", 50_000_000,
        lambda n: {"a.jsonl.gz": padded(n, _ROW, "}")}, "score --judge basic",
    ),
    Limit("A row's candidates", "candidates", 100, _candidates, "replay --judge basic"),
    Limit(
        "A line to evaluate", "characters", 20_000,
        lambda n: {"a.txt": padded(n, "", "", f"{LAMP} "), "b.txt": padded(20_000, "", "", "a b ")},
        "evaluate --to en --ref b.txt",
    ),
    Limit(
        "An archive, unzipped", "bytes", 500_000_000,
        lambda n: {"a.docx": inputs.document(1000) | {"a.bin": repeated("0", n - 1000)}},
        cause="500 MB", margin=1000, is_quick=False,
    ),
    Limit(
        "An archive's members", "members", 20_000,
        lambda n: {"a.docx": inputs.document() | {str(m): [] for m in range(n - 1)}},
    ),
    Limit(
        "Tightly packed XML", "bytes", 20_000_000,
        lambda n: {"a.docx": inputs.document(n, "<w:p/>")}, cause="20 MB", step=6, margin=1000,
    ),
    Limit(
        "Cells that show one string of 20,000 characters", "cells", 10_000,
        lambda n: {"a.xlsx": inputs.workbook(repeated(_SHOWN, n), "1" * 20_000)},
        cause="200,000,000",
    ),
    Limit(
        "A reviewed sheet's last row", "rows", 1_048_576, _returned,
        "review report.jsonl --no-memory --import",
    ),
    Limit(
        "A table's row", "cells", 100_000,
        lambda n: {"a.csv": [f"SKU,Title{',' * (n - 2)}\nA-100,{LAMP}{',1' * (n - 2)}\n"]},
    ),
    Limit("Nesting in JSON", "levels", 100, lambda n: {"a.json": nested("[", "]", n, '"A lamp"')}),
    Limit("Nesting in YAML", "levels", 100, lambda n: {"a.yml": nested("[", "]", n)}),
    Limit("Nesting in XML", "levels", 100, lambda n: {"a.xlf": nested("<xliff>", "</xliff>", n)}),
    Limit("Nesting in HTML", "levels", 100, lambda n: {"a.html": nested("<div>", "</div>", n)}),
    Limit("Nesting in Markdown", "levels", 100, lambda n: {"a.md": repeated(">", n, after=LAMP)}),
    Limit("Nesting of ICU plurals", "levels", 4, _plurals),
    Limit(
        "The keys above a value", "characters", 2000,
        lambda n: {"a.json": [json.dumps({"k" * n: [LAMP] * 1000})]},
    ),
    Limit("YAML's aliases", "values", 1_000_000, lambda n: {"a.yml": inputs.aliases(n)}),
    Limit(
        "An XML entity, used 100,000 times", "characters", 1000,
        lambda n: {"a.xml": inputs.android(f'<!ENTITY a "{"x" * n}">', 100_000)},
    ),
    Limit(
        "Entities within entities", "levels", 0,
        lambda n: {"a.xml": inputs.android(inputs.laughs(n))}, cause="plain text", step=9,
    ),
    Limit(
        "A TMX unit", "elements", 100_000, lambda n: {"a.tmx.gz": inputs.tmx(n - 6)},
        "memory import --memory memory.sqlite",
    ),
    Limit(
        "A glossary", "bytes", 100_000_000,
        lambda n: {"a.csv": padded(n, "en,de,note\nlamp,Lampe,", "\n"), "a.txt": [LAMP]},
        _WITH_GLOSSARY, "100 MB", is_quick=False,
    ),
    Limit(
        "A glossary's term", "characters", 300,
        lambda n: {"a.csv": [f"en,de\n{'a' * n},Lampe\n"], "a.txt": [LAMP]}, _WITH_GLOSSARY,
    ),
]  # fmt: skip


def sparse_sheet() -> Files:
    rows = [inputs.row(1, {"XFD": "Title"}), inputs.row(1_048_576, {"XFD": LAMP})]
    return {"a.xlsx": inputs.workbook(rows)}


# These meet no limit. The first should cost only what it holds; the others cost most for a byte.
EXTREMES: dict[str, Callable[[], Files]] = {
    "A sheet with a cell at XFD1048576": sparse_sheet,
    "200 kB of one-digit numbers in YAML": lambda: {"a.yml": repeated("1,", 100_000, "[", "]")},
    "200 kB of one-letter paragraphs": lambda: {"a.md": repeated("a\n\n", 66_666)},
}
