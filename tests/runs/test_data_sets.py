"""Data sets as people have them: with translations in them, a README, or another name."""

import gzip
import json
from pathlib import Path

import pytest
from fixtures_command import read_report, write_rows
from scripted import ANSWER, GERMAN, LAMP, ORDER, Script

from dragoman.formats.tabular.versions import in_other_languages
from dragoman.languages import find_language

FRENCH = "La lampe s'éteint toute seule."
ROWS = "".join(json.dumps({"text": text}) + "\n" for text in (LAMP, ORDER))


@pytest.fixture
def translate(command):
    engine = Script("data-sets", one_sentence_at_a_time=True).spec
    options = ("--from", "en", "--to", "de", "--engine", engine, "--effort", "fast", "--no-memory")
    return lambda *more, **keywords: command("translate", *more, *options, **keywords)


@pytest.mark.parametrize(
    ("headers", "source", "left"),
    [
        ("translation.de,translation.en", None, "translation.de"),
        ("translation.de,translation.en", "de", "translation.en"),
        ("Title,Title (French),Body,Body pt-BR", "en", "Title (French),Body pt-BR"),
        ("en_title,fr_title,title", "en", "fr_title"),
        ("German,French", None, "French"),
        ("Title,Title (short),Body (HTML),Made in,Notes to", "en", ""),
    ],
)
def test_headers_tell_which_columns_are_translations(headers, source, left):
    names = dict(enumerate(headers.split(",")))
    assert ",".join(map(names.get, in_other_languages(names, find_language(source)))) == left


def test_a_field_in_another_language_stays(translate):
    write_rows("in.jsonl", [{"translation": {"en": LAMP, "fr": FRENCH}}])
    assert "other languages: translation.fr" in translate("in.jsonl", "-o", "out.jsonl").stderr
    assert read_report("out.jsonl") == [{"translation": {"en": GERMAN[LAMP], "fr": FRENCH}}]


def test_a_column_in_another_language_stays_unless_named(translate):
    Path("in.csv").write_text(f"sku,title,title_fr\nA-1,{LAMP},{ORDER}\n")
    assert ORDER in translate("in.csv").stdout.decode()
    assert GERMAN[ORDER] in translate("in.csv", "--columns", "title,title_fr").stdout.decode()


@pytest.mark.parametrize("name", ["-", "part.json", "part.json.gz", "part.txt"])
def test_json_lines_under_another_name_needs_its_format(translate, name):
    Path(name).write_bytes(gzip.compress(ROWS.encode()) if ".gz" in name else ROWS.encode())
    refused = translate(name, stdin=ROWS)
    assert "give --format jsonl" in refused.stderr
    assert not refused.stdout
    done = translate(name, "--format", "jsonl", stdin=ROWS).stdout.splitlines()
    assert [json.loads(row) for row in done] == [{"text": GERMAN[t]} for t in (LAMP, ORDER)]


def test_parts_beside_a_readme_are_not_left_out_in_silence(translate):
    Path("set").mkdir()
    Path("set/README.md").write_text(ANSWER)
    Path("set/0.jsonl").write_text(ROWS)
    assert translate("set", "-o", "out/").stderr.count("left out, such as 0.jsonl") == 1


@pytest.mark.parametrize(("label", "picked"), [("positive", "text"), (ORDER, "text, label")])
def test_a_class_label_is_no_prose(translate, label, picked):
    write_rows("in.jsonl", [{"text": LAMP, "label": label}])
    assert f"the columns {picked} (" in translate("in.jsonl").stderr
