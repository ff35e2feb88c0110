"""JSON Lines and Parquet: only the picked strings change, and people's edits are kept."""

import gzip
import json
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fixtures_command import read_report, write_rows
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scripted import ANSWER, GERMAN, LAMP, ORDER, RECEIPT, Script

from dragoman.errors import UsageError
from dragoman.formats.base import Reading
from dragoman.formats.records import parquet
from dragoman.formats.records.json_lines import JsonLines
from dragoman.runs.check import check_files
from dragoman.runs.files import translate_files
from dragoman.runs.session import Options
from dragoman.settings import FileSet, Settings

pytestmark = pytest.mark.usefixtures("plug_in")


def run(source, output, *columns, call=translate_files, **options):
    engine = Script("records", one_sentence_at_a_time=True).spec
    chosen = Settings("en", ("de",), (engine,), "fast", no_memory=True)
    return call([FileSet(source, output, columns=columns)], chosen, Options(**options))


def write(name, rows):
    if name.endswith(".jsonl"):
        write_rows(name, rows)
    else:
        pq.write_table(pa.Table.from_pylist(rows), name)


def read(name):
    return read_report(name) if name.endswith(".jsonl") else pq.read_table(name).to_pylist()


@pytest.fixture(params=["jsonl", "parquet"])
def names(request):
    return f"in.{request.param}", f"out.{request.param}"


def test_every_other_byte_of_json_lines_stays():
    layout = (
        '\ufeff{{"id":1.10, "text" :"{}","note":"caf\\u00e9","n":NaN,"text":null}}\r\n'
        "\r\n"
        '{{"text": "  ", "big": 123456789012345678901234567890, "half": "\\ud800"}}\r\n'
        '{{"a\\"text": "x", "text": "{}"}}'
    )
    Path("in.jsonl").write_bytes(layout.format(LAMP, ORDER).encode())
    assert run("in.jsonl", "out.jsonl", "text", report=Path("report")).exit_status == 0
    assert Path("out.jsonl").read_bytes() == layout.format(GERMAN[LAMP], GERMAN[ORDER]).encode()
    assert [row["id"] for row in read_report("report")] == ["1/text", "4/text"]


def test_prose_is_picked_in_nested_fields_and_lists(names):
    def rows(say):
        return [
            {"sku": "A-1", "review": {"title": say(LAMP), "stars": 5}, "notes": []},
            {"sku": "A-2", "review": None, "notes": [say(ORDER), None, "", say(ANSWER)]},
            {"sku": "A-3", "review": {"title": say(RECEIPT), "stars": None}, "notes": None},
        ]

    write(names[0], rows(str))
    run(*names, report=Path("report"))
    assert read(names[1]) == rows(GERMAN.get)
    ids = [row["id"] for row in read_report("report")]
    assert ids == ["1/review.title", "2/notes", "2/notes~2", "3/review.title"]


def test_a_name_picks_one_field_or_all_under_it(names):
    write(names[0], [{"Text": LAMP, "text": ORDER, "more": {"a": ANSWER, "b": RECEIPT}}])
    run(*names, "text", "more")
    more = {"a": GERMAN[ANSWER], "b": GERMAN[RECEIPT]}
    assert read(names[1]) == [{"Text": LAMP, "text": GERMAN[ORDER], "more": more}]
    with pytest.raises(UsageError, match=r"no column 'body': the columns are Text, text, more\.a"):
        run(*names, "body")


def test_a_field_that_only_a_late_row_has_can_be_named():
    write("in.jsonl", [{"id": n} for n in range(3000)] + [{"late": LAMP}])
    run("in.jsonl", "out.jsonl", "late")
    assert read("out.jsonl")[-1] == {"late": GERMAN[LAMP]}


def test_an_edit_outlasts_new_rows_and_new_values(names):
    source, output = names
    write(source, [{"n": 1, "text": LAMP}, {"n": 2, "text": f"{ORDER}\r\n{ANSWER}"}])
    run(*names)
    assert run(*names).is_idle
    assert run(*names, call=check_files).findings == []

    both = f"{GERMAN[ORDER]}\r\n{GERMAN[ANSWER]}"
    write(output, [{"n": 1, "text": "Die Leuchte geht aus."}, {"n": 2, "text": both}])
    write(source, [{"n": 0, "text": RECEIPT}, *read(source)])
    summary = run(*names)
    assert (summary.exit_status, summary.edits, summary.total.calls) == (0, 1, 1)
    texts = [GERMAN[RECEIPT], "Die Leuchte geht aus.", both]
    assert read(output) == [{"n": n, "text": text} for n, text in enumerate(texts)]

    write(source, [row | {"n": 7} for row in read(source)])
    assert run(*names, call=check_files).findings
    assert run(*names).total.calls == 0
    assert read(output) == [{"n": 7, "text": text} for text in texts]


def test_a_change_to_another_field_of_the_output_is_not_overwritten(names):
    source, output = names
    write(source, [{"n": 1, "text": LAMP}])
    run(*names)
    write(output, mine := [{"n": 99, "text": GERMAN[LAMP]}])
    assert run(*names).exit_status == 0
    write(source, [{"n": 1, "text": LAMP}, {"n": 2, "text": ORDER}])
    (refusal,) = run(*names).refused
    assert "other values outside the columns" in refusal
    assert read(output) == mine
    assert run(*names, force=True).exit_status == 0
    assert [row["n"] for row in read(output)] == [1, 2]


def test_a_check_has_the_columns_of_the_run(names):
    write(names[0], [{"title": LAMP, "body": ORDER}])
    run(*names, "body")
    checked = run(*names, call=check_files)
    assert (checked.segments, checked.findings) == (1, [])


@pytest.mark.parametrize(("suffix", "line"), [("jsonl", '{{"text": "{}"}}\n'), ("txt", "{}\n")])
def test_packed_files_are_read_and_written(suffix, line):
    source, output = f"in.{suffix}.gz", f"out.{suffix}.gz"
    Path(source).write_bytes(gzip.compress(line.format(LAMP).encode()))
    run(source, output)
    assert gzip.decompress(Path(output).read_bytes()).decode() == line.format(GERMAN[LAMP])
    assert run(source, output).is_idle
    run(source, f"out.{suffix}")
    assert Path(f"out.{suffix}").read_bytes().decode() == line.format(GERMAN[LAMP])


def test_a_folder_of_parts_is_a_data_set_but_a_log_beside_documents_is_not():
    for folder in ("parts", "docs"):
        Path(folder).mkdir()
        write(f"{folder}/0.jsonl", [{"text": LAMP}])
    Path("docs/a.txt").write_text(ORDER)
    run("parts", "de/parts/")
    run("docs", "de/docs/")
    assert sorted(path.name for path in Path("de").glob("*/[0a].*")) == ["0.jsonl", "a.txt"]


def test_parquet_keeps_types_nulls_and_metadata_over_many_batches(monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 4)

    def table(say):
        texts = [say(LAMP), None, say(ORDER), "", say(LAMP)] * 3
        turn = pa.struct([("at", pa.timestamp("ns")), ("content", pa.large_string())])
        chats = [[{"at": 1, "content": text}] * (n % 3) or None for n, text in enumerate(texts)]
        columns = {
            "text": pa.array(texts, pa.large_string()),
            "label": pa.array(texts).dictionary_encode(),
            "chat": pa.array(chats, pa.list_(turn)),
            "kept": pa.array([ANSWER] * 15),
            "count": pa.array([2**63 + 1, None, 3] * 5, pa.uint64()),
            "price": pa.array([Decimal("1.10")] * 15, pa.decimal128(9, 2)),
            "when": pa.array(range(15), pa.timestamp("ns", "Asia/Tokyo")),
            "flag": pa.array([True, None, False] * 5),
            "vector": pa.array([[0.1, 0.2]] * 15, pa.list_(pa.float32(), 2)),
            "map": pa.array([[("k", b"\xff")]] * 15, pa.map_(pa.string(), pa.binary())),
            "nothing": pa.nulls(15),
        }
        return pa.table(columns, metadata={"owner": "shop"})

    pq.write_table(table(str), "in.parquet", row_group_size=7, compression="zstd")
    pq.write_table(table(GERMAN.get), "wanted.parquet")
    arguments = "in.parquet", "out.parquet", "text", "label", "chat.content"
    run(*arguments)
    made, wanted = pq.read_table("out.parquet"), pq.read_table("wanted.parquet")
    assert made.schema.equals(pq.read_schema("in.parquet"), check_metadata=True)
    assert made["label"].to_pylist() == wanted["label"].to_pylist()
    assert made.drop_columns("label").equals(wanted.drop_columns("label"))
    assert pq.read_metadata("out.parquet").row_group(0).column(0).compression == "ZSTD"
    # Other row groups hold the same values, so even --force has nothing to overwrite.
    written = Path("out.parquet").stat().st_mtime_ns
    assert run(*arguments, force=True).is_idle
    assert Path("out.parquet").stat().st_mtime_ns == written


def test_sparks_timestamps_keep_their_form_and_far_dates():
    table = pa.table({"until": [datetime(9999, 12, 31)], "text": [LAMP]})
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    run("in.parquet", "out.parquet")
    made = pq.ParquetFile("out.parquet", coerce_int96_timestamp_unit="us")
    assert made.schema.column(0).physical_type == "INT96"
    assert made.read().to_pylist() == [{"until": datetime(9999, 12, 31), "text": GERMAN[LAMP]}]


def test_files_with_no_rows(names):
    Path("in.jsonl").touch()
    pq.write_table(pa.table({"text": pa.array([], pa.string())}), "in.parquet")
    assert run(*names, "text").exit_status == 0
    assert read(names[1]) == []


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jsonl", b'{"text": "Hello there"}\n{"text": \n', "line 2: not JSON"),
        ("a.jsonl", b'["Hello there"]\n', "line 1: each line must be a JSON object"),
        ("a.jsonl", b'{"text": "Hello \\ud800"}\n', "line 1: text holds half of a surrogate"),
        ("a.jsonl", b'{"a":' + b"[" * 200 + b"]" * 200 + b"}", "nest over 100 deep"),
        ("a.jsonl", b'{"a":' + b"[" * 100_000, "nest over 100 deep"),
        ("a.jsonl.gz", gzip.compress(b'{"text": "Hello there"}\n')[:-9], "a.jsonl.gz: "),
        ("a.parquet", b"", "not Parquet"),
        ("a.parquet", b"PAR1" + b"\0" * 40 + b"\x10\0\0\0PAR1", "not Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_nothing_is_written(name, data, cause):
    Path(name).write_bytes(data)
    with pytest.raises(UsageError, match=cause):
        run(name, f"out/{name}")
    assert not Path("out", name).exists()


def test_an_output_has_its_inputs_format():
    write("in.jsonl", [{"text": LAMP}])
    with pytest.raises(UsageError, match=r"cannot be written as \.parquet"):
        run("in.jsonl", "out.parquet")


def test_json_lines_from_standard_input(command):
    ran = command(
        *("translate", "--to", "de", "--from", "en", "--engine", "scripted:x", "--effort", "fast"),
        *("--format", "jsonl", "--columns", "text"),
        stdin=json.dumps({"id": 1, "text": LAMP}) + "\n",
    )
    assert (ran.status, ran.rows) == (0, [{"id": 1, "text": GERMAN[LAMP]}])


_VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


def _marked(value):
    if isinstance(value, str):
        return f'"{value}\\' if value.strip() else value
    if isinstance(value, dict):
        return {key: _marked(each) for key, each in value.items()}
    return list(map(_marked, value)) if isinstance(value, list) else value


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(_VALUES, _VALUES, st.booleans())
def test_any_row_gets_each_text_back_in_its_own_place(other, picked, escaped):
    row = {"other": other, "text": [None, picked]}
    Path("in.jsonl").write_bytes(json.dumps(row, ensure_ascii=escaped).encode())
    file = JsonLines(Path("in.jsonl"), Reading(encoding="utf-8", columns=("text",)))
    with Path("out.jsonl").open("wb") as stream:
        file.write(map(_marked, file.texts()), stream)
    assert json.loads(Path("out.jsonl").read_bytes()) == row | {"text": _marked(row["text"])}
    assert JsonLines(Path("out.jsonl"), Reading(), file.picked).frame == file.frame
