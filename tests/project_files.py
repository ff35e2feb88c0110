"""A small project on disk, a dictionary for an engine, and one file of each format."""

import io
import json
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from fixtures_command import read_report
from scripted import ANSWER, LAMP, ORDER, RECEIPT, Script
from scripted import GERMAN as _GERMAN

from dragoman.engines.base import Result
from dragoman.runs.check import check_files
from dragoman.runs.files import translate_files
from dragoman.runs.session import Options
from dragoman.settings import FileSet, Settings

LAMP_LATER = "The lamp switches itself off after a long while."
GERMAN = _GERMAN | {LAMP_LATER: "Die Lampe schaltet sich nach langer Zeit aus."}
# What a person makes of LAMP.
EDIT = "Nach einer Stunde geht die Leuchte von selbst aus."
KEYS = {LAMP: "lamp", LAMP_LATER: "lamp", ORDER: "order", ANSWER: "answer", RECEIPT: "receipt"}


class Project:
    """Runs in the current folder, with no memory unless the settings are changed."""

    def __init__(self):
        self.words = dict(GERMAN)
        self.script = Script("project", self._answer)
        self.settings = Settings(
            source="en",
            targets=("de",),
            engines=(self.script.spec,),
            effort="fast",
            judge="basic",
            no_memory=True,
        )

    def set(self, **changes):
        self.settings = replace(self.settings, **changes)

    def run(self, source, output, *, files=None, **options):
        self.script.batches.clear()
        options = Options(**{"report": Path("report.jsonl")} | options)
        return translate_files([FileSet(source, output, **files or {})], self.settings, options)

    def check(self, source, output, **options):
        found = check_files([FileSet(source, output)], self.settings, **options).findings
        return [finding.kind for finding in found]

    @property
    def sent(self):
        return self.script.texts

    @property
    def rows(self):
        return {row["source"]: row for row in read_report("report.jsonl")}

    def _answer(self, request):
        text = self.words.get(request.text)
        return text(request) if callable(text) else text or Result(failure="no such words")


@pytest.fixture
def project(plug_in):
    return Project()


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def read(name):
    """A file's text, or that of all the members of a zipped one."""
    if not zipfile.is_zipfile(name):
        text = Path(name).read_bytes().decode()
        # A long subtitle is broken over two lines.
        return (
            re.sub(r"(?<=[a-z])\n(?=[^\W\d])", " ", text) if name.endswith(("srt", "vtt")) else text
        )
    with zipfile.ZipFile(name) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode(errors="replace")


def edit(name, old, new):
    assert old in read(name)
    if not zipfile.is_zipfile(name):
        write(name, read(name).replace(old, new))
        return
    with zipfile.ZipFile(name) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(name, "w") as archive:
        for member, data in members.items():
            archive.writestr(member, data.replace(old.encode(), new.encode()))


def snapshot():
    files = (path for path in Path().rglob("*") if path.is_file())
    return {path.as_posix(): path.read_bytes() for path in files if path.name != "report.jsonl"}


@dataclass(frozen=True)
class Sample:
    name: str
    build: Callable[[list[str]], str | bytes]

    def write(self, *texts):
        return write(f"en/{self.name}", self.build(list(texts)))

    @property
    def output(self):
        return f"de/{self.name}"


def _lines(pattern, before="", after="", between=""):
    def build(texts):
        rows = (pattern.format(text=t, key=KEYS[t], n=n) for n, t in enumerate(texts, start=1))
        return before + between.join(rows) + after

    return build


def _docx(texts):
    import docx

    document, data = docx.Document(), io.BytesIO()
    for text in texts:
        document.add_paragraph(text)
    document.save(data)
    return data.getvalue()


def _xlsx(texts):
    import openpyxl

    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in [("SKU", "Description"), *((f"{KEYS[text]}-1", text) for text in texts)]:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


def _xcstrings(texts):
    unit = {"state": "translated"}
    strings = {
        KEYS[text]: {"localizations": {"en": {"stringUnit": unit | {"value": text}}}}
        for text in texts
    }
    return json.dumps({"sourceLanguage": "en", "strings": strings, "version": "1.0"}, indent=2)


PO_HEADER = (
    'msgid ""\nmsgstr ""\n"Language: de\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
    '"Plural-Forms: nplurals=2; plural=(n != 1);\\n"\n'
)
_CUE = "00:00:0{n}%s000 --> 00:00:0{n}%s900\n{text}\n"
SAMPLES = {
    sample.name: sample
    for sample in (
        Sample("a.txt", _lines("{text}\n", between="\n")),
        Sample("a.md", _lines("{text}\n", after="\n```\ncode\n```\n", between="\n")),
        Sample("a.html", _lines("<p>{text}</p>\n", '<html lang="en"><body>\n', "</body></html>\n")),
        Sample("a.json", _lines('  "{key}": "{text}"', "{\n", "\n}\n", ",\n")),
        Sample("a.arb", _lines('  "{key}": "{text}"', '{\n  "@@locale": "en",\n', "\n}\n", ",\n")),
        Sample("a.yml", _lines("  {key}: {text}\n", "en:\n")),
        Sample(
            "strings.xml",
            _lines('  <string name="{key}">{text}</string>\n', "<resources>\n", "</resources>\n"),
        ),
        Sample("a.strings", _lines('"{key}" = "{text}";\n')),
        Sample(
            "a.stringsdict",
            _lines(
                "<key>{key}</key>\n<dict><key>NSStringLocalizedFormatKey</key>"
                "<string>{text}</string></dict>\n",
                "<plist><dict>\n",
                "</dict></plist>\n",
            ),
        ),
        Sample("a.po", _lines('\nmsgid "{text}"\nmsgstr ""\n', PO_HEADER)),
        Sample(
            "one.xlf",
            _lines(
                '<trans-unit id="{key}"><source>{text}</source></trans-unit>\n',
                '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n<file '
                'original="a" source-language="en" target-language="de" datatype="plaintext">'
                "<body>\n",
                "</body></file></xliff>\n",
            ),
        ),
        Sample(
            "two.xlf",
            _lines(
                '<unit id="{key}"><segment><source>{text}</source></segment></unit>\n',
                '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" '
                'trgLang="de">\n<file id="a">\n',
                "</file></xliff>\n",
            ),
        ),
        Sample("a.xcstrings", _xcstrings),
        Sample("keyed.csv", _lines("{key}-1,{text},9.50\n", "SKU,Description,Price\n")),
        Sample("plain.tsv", _lines("{text}\t9.50\n", "Description\tPrice\n")),
        Sample("a.srt", _lines("{n}\n" + _CUE % (",", ","), between="\n")),
        Sample("a.vtt", _lines("\n" + _CUE % (".", "."), "WEBVTT\n")),
        Sample("a.docx", _docx),
        Sample("a.xlsx", _xlsx),
    )
}
