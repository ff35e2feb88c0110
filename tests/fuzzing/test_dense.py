"""A small file with a great many parts is refused while it is read, in bounded memory."""

import tracemalloc
from pathlib import Path

import pytest
from fixtures_server import running
from server_support import scripted, upload

from benchmarks.limits import inputs
from dragoman.counting import TooDenseError, limited_to
from dragoman.formats.base import Reading
from dragoman.formats.registry import format_for
from dragoman.languages import Language
from dragoman.runs.sources import Parsed
from dragoman.server.access import Limits

SIZE = 200_000
DOCUMENTS = [name for name in inputs.DENSE if not name.endswith(".txt")]
CUE = "00:00:01,000 --> 00:00:02,000\nA lamp\n\n"


def read(name, content, most=100):
    data, path = content.encode() if isinstance(content, str) else content, Path(name)
    with limited_to(most):
        parsed = Parsed.of(format_for(path, data[:100]), data, path, Reading(Language("en")))
        return parsed.segments(Language("de"))


@pytest.mark.parametrize("name", DOCUMENTS)
def test_refusing_costs_a_few_copies_of_the_text(name):
    read(name, "".join(inputs.dense(name, 60)))  # Its imports are not counted.
    content = "".join(inputs.dense(name, SIZE))
    tracemalloc.start()
    try:
        with pytest.raises(TooDenseError, match="the file has over"):
            read(name, content)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 30 * SIZE


@pytest.mark.parametrize(
    ("name", "start", "unit"),
    [
        ("a.md", "", "- A *red* [lamp](a.html)\n"),
        ("a.html", "", '<li class="a">A <b>red</b> lamp</li>\n'),
        ("a.yml", "", "key@: A lamp, red\n"),
        ("a.po", "", '#: a.py:@\nmsgid "Lamp @"\nmsgstr ""\n\n'),
        ("a.csv", "sku,title,price\n", "A-@,A red lamp,5\n"),
        ("a.csv", "sku,title\n", "A-@,<p>A red lamp</p>\n"),
        ("a.srt", "", f"@\n{CUE}"),
    ],
)
def test_an_ordinary_file_may_have_just_as_many_segments_as_the_limit(name, start, unit):
    units = [unit.replace("@", str(number)) for number in range(101)]
    assert len(read(name, start + "".join(units[:100]))) == 100
    with pytest.raises(TooDenseError, match="over 100 "):
        read(name, start + "".join(units))


def test_an_archives_members_share_the_limit(tmp_path):
    names = ("document", "header1", "header2")
    members = {f"word/{name}.xml": inputs.repeated("<p/>", 900, "<a>", "</a>") for name in names}
    inputs.write(tmp_path, {"a.docx": members})
    with pytest.raises(TooDenseError, match="2,000 XML elements"):
        read("a.docx", (tmp_path / "a.docx").read_bytes())


def test_a_long_header_is_counted_in_each_cells_id():
    with pytest.raises(TooDenseError, match="ids"):
        read("a.csv", f"sku,{'long ' * 200}title\n" + "A-1,The lamp is red and round.\n" * 50)


def test_a_segment_may_be_as_long_as_a_line_apart_from_its_codes():
    long = "a" * 5_000_001
    assert len(read("a.html", f'A <img src="{long}"> lamp')) == 1
    with pytest.raises(TooDenseError, match="segment 1 is over 5,000,000"):
        read("a.html", long)


def test_the_server_answers_413_and_goes_on(plug_in):
    script, settings = scripted()
    with running(settings, limits=Limits(file_segments=100)) as server:
        for name in inputs.DENSE:
            answer = upload(server, name, "".join(inputs.dense(name, SIZE)))
            assert (name, answer.status_code) == (name, 413)
            assert answer.json()["error"].startswith("the file has over")
        assert script.batches == []
        assert upload(server, "a.md", "Open\n\n" * 100).status_code == 200
