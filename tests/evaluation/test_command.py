import gzip
import unicodedata
from pathlib import Path

import pytest
import sacrebleu
from fixtures_command import write_rows

from dragoman.errors import UsageError
from dragoman.evaluation.comparison import Options, compare
from dragoman.evaluation.texts import read_texts, system_names
from dragoman.languages import ENGLISH, Language

GERMAN = Language("de")
FILES = {
    "src": [
        "The small house stands at the end of the street.",
        "Anna Weber paid 25 euros for the ticket, and then took the last train home.",
        "We like green apples.",
    ],
    "ref": [
        "Das kleine Haus steht am Ende der Straße.",
        "Anna Weber zahlte 25 Euro für die Karte und nahm dann den letzten Zug nach Hause.",
        "Wir mögen grüne Äpfel.",
    ],
    "good": [
        "Das kleine Haus liegt am Ende der Straße.",
        "Anna Weber zahlte 25 Euro für das Ticket und nahm dann den letzten Zug nach Hause.",
        "Wir lieben grüne Äpfel.",
    ],
    "poor": ["Das Haus Haus ist Straße.", "Anna zahlte 52 <script>Euro</script>.", ""],
}


@pytest.fixture(autouse=True)
def files(isolated_user):
    for name, lines in FILES.items():
        Path(name).write_bytes("".join(f"{line}\n" for line in lines).encode())


def read(*names, references=("ref",), **options):
    return read_texts(list(map(Path, names)), GERMAN, list(map(Path, references)), **options)


def test_one_system_from_standard_input_has_its_scores_at_the_top(command):
    ran = command(
        "evaluate", "-", "--ref", "ref", "--to", "de", "--json", stdin=Path("good").read_bytes()
    )

    (found,) = ran.rows
    assert (ran.status, ran.stderr) == (0, "")
    for name in ("bleu", "chrf", "ter"):
        theirs = getattr(sacrebleu, f"corpus_{name}")(FILES["good"], [FILES["ref"]])
        assert found[name] == pytest.approx(theirs.score)
    assert "tok:13a" in found["signatures"]["bleu"]


def test_several_systems_as_json_and_as_a_page(command, open_page):
    ran = command(
        *("evaluate", "good", "poor", "good", "--ref", "ref", "--src", "src", "--to", "German"),
        *("--names", "ours,<b>$x^$ 系统,again", "--json", "--html", "report.html"),
    )

    (found,) = ran.rows
    ours, poor, _ = found["systems"]
    assert found["source"] == "en"
    assert (ours["numbers_carried"], poor["numbers_carried"], poor["names_carried"]) == (100, 0, 50)
    assert [band["segments"] for band in poor["by_length"]] == [2, 1]
    assert [c["p"] for c in found["comparisons"] if c["against"] == "ours"][1::2] == [1, 1, 1]
    assert found["examples"][0]["line"] == 2

    page = open_page(Path("report.html").resolve().as_uri())
    assert page.locator("script, table b:text('x^')").count() == 0
    assert page.get_by_text("52 <script>Euro</script>.").count() == 1
    assert page.get_by_role("row", name=f"<b>$x^$ 系统 {poor['bleu']:.2f}").count() == 1
    widths = page.eval_on_selector_all("img", "all => all.map(each => each.naturalWidth)")
    assert len(widths) == 4
    assert all(widths)


def test_the_table(command):
    ran = command("evaluate", "good", "poor", "--ref", "ref", "--ref", "good", "--to", "de")

    lines = [" ".join(line.split()) for line in ran.text.splitlines()]
    assert lines[1:3] == [
        "System BLEU chrF TER",
        "good 100.00 (100.00 to 100.00) 100.00 (100.00 to 100.00) 0.00 (0.00 to 0.00)",
    ]
    assert "Against good. By paired approximate randomisation" in ran.text
    assert "nrefs:2" in ran.text


@pytest.mark.parametrize(
    ("arguments", "causes"),
    [
        ("short --ref ref --to de", ["short has 2 lines", "ref has 3"]),
        ("good --ref ref", ["--to"]),
        ("good --ref ref --to de --html ref", ["ref is an input"]),
        ("--html poor good --ref ref --to de", ["--html would overwrite poor"]),
        ("--ref ref --to de", ["HYPOTHESES"]),
    ],
)
def test_wrong_usage_is_one_line(command, arguments, causes):
    Path("short").write_text("a\nb\n")

    command("evaluate", *arguments.split()).refused(2, *causes)


@pytest.mark.parametrize(
    ("name", "encoding", "ending", "last"),
    [
        ("saved", "utf-8-sig", "\r\n", "\r\n"),
        ("saved", "utf-16", "\r\n", ""),
        ("saved", "cp1252", "\r", "\r"),
        ("saved", "utf-8", " \r\r\n", ""),
        ("saved.gz", "utf-8", "\n", "\n"),
    ],
)
def test_files_as_people_save_them(name, encoding, ending, last):
    data = (ending.join(FILES["good"]) + last).encode(encoding)
    Path(name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)

    assert read(name).systems[name] == FILES["good"]


def test_a_file_with_decomposed_letters_is_named(caplog):
    Path("mac").write_bytes(unicodedata.normalize("NFD", "\n".join(FILES["good"])).encode())

    read("good", "mac")

    assert [message.partition(" in ")[0] for message in caplog.messages] == ["mac has 2 lines not"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a\nb\nc\n\n\n", "5 lines, but ref has 3 .the longer one ends in empty lines"),
        ("a\rb\u2028c\nd\n".encode(), "2 lines, but ref has 3$"),
        (b"", "0 lines"),
        (b"a\n" + b"b" * 20_001 + b"\nc\n", "line 2: over 20,000 characters"),
        (bytes(range(256)), "bad: this is a binary file"),
    ],
    ids=range(5),
)
def test_unusable_files_are_refused_with_the_cause(data, cause):
    Path("bad").write_bytes(data)

    with pytest.raises(UsageError, match=cause):
        read("bad")


@pytest.mark.parametrize(
    ("references", "options", "cause"),
    [
        ([], Options(), "--ref, or the source with --src"),
        (["ref"], Options(("blue",)), "'bleu'"),
        (["ref"], Options(("estimator",)), "needs the source"),
        (["ref"], Options(("BLEURT",)), "DRAGOMAN_SCORER_PYTHON"),
        (["ref"], Options(("comet:a", "comet:b")), "one model"),
    ],
)
def test_a_metric_that_cannot_be_had_is_named(references, options, cause):
    with pytest.raises(UsageError, match=cause):
        compare(read("good", references=references), options)


def test_systems_are_named_by_what_tells_their_paths_apart():
    paths = [Path("runs/a/out.de"), Path("runs/b/out.de"), Path("runs/a/out.de")]

    assert system_names(paths) == ["a/out.de", "b/out.de", "a/out.de (3)"]
    assert system_names(paths[:1]) == ["out.de"]


def test_letter_case_can_be_ignored():
    Path("upper").write_bytes(Path("ref").read_text("utf-8").lower().encode())

    assert compare(read("upper")).scores["bleu"]["upper"].value < 50
    lowered = compare(read("upper"), Options(lowercase=True))
    assert lowered.scores["bleu"]["upper"].value == pytest.approx(100)


def contrasts():
    rows = zip(
        FILES["src"], FILES["ref"], FILES["poor"], ["lexical", "lexical", "other"], strict=True
    )
    keys = ("source", "correct", "wrong", "kind")
    return write_rows(
        "pairs.jsonl", [{"pair": "en-de", **dict(zip(keys, r, strict=True))} for r in rows]
    )


def test_contrastive_accuracy_of_systems(command):
    Path("mixed").write_bytes(f"{FILES['good'][0]}\n{FILES['poor'][1]}\n\n".encode())

    (found,) = command("evaluate", "good", "mixed", "--contrastive", contrasts(), "--json").rows

    accuracy = {
        n: {k: e["value"] for k, e in kinds.items()} for n, kinds in found["contrastive"].items()
    }
    assert accuracy["good"] == {"lexical": 100, "other": 100, "all": 100}
    assert accuracy["mixed"] == {"lexical": 50, "other": 50, "all": 50}


def test_with_no_reference_the_estimator_scores_as_the_score_command_does(t5):
    from dragoman.evaluation.contrastive import read_contrasts
    from dragoman.formats.rows import Row
    from dragoman.judge.registry import create_judge
    from dragoman.runs.recorded import scored_case
    from dragoman.settings import Settings

    found = compare(read("good", "poor", references=[], sources=Path("src"), source=ENGLISH))

    pairs = zip(FILES["src"], FILES["good"], strict=True)
    rows = [Row({"pair": "en-de", "source": s, "translation": t}, Path(), 1) for s, t in pairs]
    verdicts = create_judge(Settings(judge="full")).assess(list(map(scored_case, rows)))
    good, poor = found.scores["estimator"].values()
    assert good.value == pytest.approx(sum(100 * v.score for (v,) in verdicts) / 3, abs=0.1)
    assert good.value > poor.value + 20
    assert read_contrasts(Path(contrasts())).of_scorers()["estimator"]["all"].value == 100
