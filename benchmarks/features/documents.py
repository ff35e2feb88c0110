"""A file of each format, with a segment for each text. Every tenth has a placeholder."""

import io
import json
from collections.abc import Callable

import docx
import openpyxl

from benchmarks.features.feature import Texts


def _repeated(item: str, before: str = "", after: str = "", between: str = "") -> Callable:
    def build(texts: Texts) -> bytes:
        items = (
            item.format(text=text, n=n, time=f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}")
            for n, text in enumerate(_with_placeholders(texts), start=1)
        )
        return (before + between.join(items) + after).encode()

    return build


def _with_placeholders(texts: Texts) -> list[str]:
    return [text if n % 10 else f"Dear {{name}}, {text.lower()}" for n, text in enumerate(texts)]


def _xcstrings(texts: Texts) -> bytes:
    strings = {
        f"key{n}": {"localizations": {"en": {"stringUnit": {"state": "translated", "value": text}}}}
        for n, text in enumerate(_with_placeholders(texts))
    }
    catalogue = {"sourceLanguage": "en", "strings": strings, "version": "1.0"}
    return json.dumps(catalogue, indent=2).encode()


def _docx(texts: Texts) -> bytes:
    document, data = docx.Document(), io.BytesIO()
    last = document.add_paragraph()
    for text in _with_placeholders(texts):
        last.insert_paragraph_before(text)  # Appending takes longer with each paragraph.
    document.save(data)
    return data.getvalue()


def _xlsx(texts: Texts) -> bytes:
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(("SKU", "Description", "Price"))
    for n, text in enumerate(_with_placeholders(texts)):
        book.active.append((f"A-{n}", text, 9.5))
    book.save(data)
    return data.getvalue()


_PO = 'msgid ""\nmsgstr ""\n"Language: de\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
_XLIFF = (
    '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
    '<file original="a" source-language="en" target-language="de" datatype="plaintext"><body>\n'
)
#: By name: the suffix, and what builds the file.
DOCUMENTS: dict[str, tuple[str, Callable[[Texts], bytes]]] = {
    "Plain text": ("txt", _repeated("{text}\n")),
    "Markdown": ("md", _repeated("{text}\n", between="\n")),
    "HTML": ("html", _repeated("<p>{text}</p>\n", "<html><body>\n", "</body></html>\n")),
    "DOCX": ("docx", _docx),
    "CSV": ("csv", _repeated('A-{n},"{text}",9.50\n', "SKU,Description,Price\n")),
    "XLSX": ("xlsx", _xlsx),
    "SRT": ("srt", _repeated("{n}\n{time},000 --> {time},900\n{text}\n", between="\n")),
    "WebVTT": ("vtt", _repeated("\n{time}.000 --> {time}.900\n{text}\n", "WEBVTT\n")),
    "JSON": ("json", _repeated('  "key{n}": "{text}"', "{\n", "\n}\n", ",\n")),
    "YAML": ("yml", _repeated('  key{n}: "{text}"\n', "en:\n")),
    "PO": ("po", _repeated('\nmsgid "{text}"\nmsgstr ""\n', _PO)),
    "XLIFF": (
        "xlf",
        _repeated(
            '<trans-unit id="key{n}"><source>{text}</source></trans-unit>\n',
            _XLIFF,
            "</body></file></xliff>\n",
        ),
    ),
    "Android": (
        "xml",
        _repeated('  <string name="key{n}">{text}</string>\n', "<resources>\n", "</resources>\n"),
    ),
    "Apple .strings": ("strings", _repeated('"key{n}" = "{text}";\n')),
    "Apple .xcstrings": ("xcstrings", _xcstrings),
}
