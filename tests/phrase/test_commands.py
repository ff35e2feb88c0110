import json
import shutil
from pathlib import Path

import pytest
from fixtures_command import read_report
from mishaps import drop_checksums
from toy_corpus import NOUNS, toy_pairs, write_corpus

from dragoman.corpus.reading import parse_directions
from dragoman.engines.base import Request
from dragoman.engines.folders import open_local
from dragoman.errors import UsageError
from dragoman.languages import Language
from dragoman.models.trained import MANIFEST, read_trained, write_trained
from dragoman.training.language_model import open_arpa
from dragoman.training.phrase.recipe import PhraseJob, train_phrase

EN, FR = Language("en"), Language("fr")
QUICKLY = "--from", "en", "--to", "fr", "--no-memory"


def trained(folder, pairs, directions="en-fr", **options):
    corpus = write_corpus(folder.with_suffix(".tsv"), pairs, directions[:5].split("-"))
    return train_phrase(PhraseJob([corpus], parse_directions(directions), folder, **options))


def translated(folder, texts, pair=(EN, FR)):
    engine = open_local(str(folder), {})
    engine.prepare(*pair)
    return [result.text for result in engine.translate([Request(text, *pair) for text in texts])]


@pytest.fixture(autouse=True)
def basic_judge(isolated_user):
    Path("dragoman.toml").write_text('judge = "basic"')


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("phrase") / "toy", toy_pairs(500), "en-fr,fr-en").folder


def test_it_learns_both_directions_with_reordering_and_tunes_on_rows_that_it_puts_back(model):
    english, french = zip(*toy_pairs(40, seed=9), strict=True)
    details = read_trained(model).details["parts"]["en-fr"]

    assert translated(model, english) == list(french)
    assert translated(model, french, (FR, EN)) == list(english)
    assert details["pairs"] == 500
    assert details["dev_bleu"] > 90


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("The X2 dog sees the X1 cat.", "Le chien X2 voit le chat X1."),
        ("Zorblax sees the 7,5 cat.", "Zorblax voit le chat 7,5."),
        ("the red dog", "le chien rouge"),
        ("The Red Dog", "Le chien rouge"),
        ("", ""),
    ],
)
def test_masks_numbers_and_unknown_words_pass_through_and_labels_stay_labels(
    model, source, expected
):
    assert translated(model, [source]) == [expected]


def test_a_very_long_sentence_loses_nothing(model):
    (found,) = translated(model, ["the red dog sees the cat , " * 300])

    assert found.count("chien rouge") == 300


def test_a_label_gets_no_full_stop_from_a_corpus_that_adds_them(tmp_path):
    folder = trained(tmp_path / "m", [("The dog", "Le chien."), ("The cat", "Le chat.")] * 5).folder

    assert translated(folder, ["The dog"]) == ["Le chien"]


def test_chinese_is_segmented_and_written_without_spaces(tmp_path):
    things = {"music": "音乐", "tea": "茶", "Beijing": "北京"}
    people = {
        "We like": "我们喜欢",
        "They like": "他们喜欢",
        "We need": "我们需要",
        "They need": "他们需要",
    }
    pairs = [(f"{a} {b}.", f"{people[a]}{things[b]}。") for a in people for b in things]
    folder = trained(tmp_path / "zh", pairs[1:] * 3, "en-zh,zh-en").folder

    assert translated(folder, [pairs[0][0]], (EN, Language("zh"))) == [pairs[0][1]]
    assert translated(folder, [pairs[0][1]], (Language("zh"), EN)) == [pairs[0][0]]


def test_the_command_trains_with_no_torch_and_its_model_deliberates_and_explains(command):
    Path("torch.py").write_text("raise ImportError('torch is not to be needed')")
    data = "--data", write_corpus("a.tsv", toy_pairs(300)), "--pairs", "en-fr"
    dev = "--dev", write_corpus("b.tsv", toy_pairs(50, seed=1))
    ran = command("train", "phrase", *data, *dev, "-o", "m", "--minutes", 2)
    assert ran.status == 0, ran.stderr

    options = *QUICKLY, "--engine", "local:m", "--policy", "all", "--report", "r"
    ran = command("translate", *options, stdin="The {name} dog sees the 1,500 cat.\n")
    (row,) = read_report("r")
    assert ran.text == "Le chien {name} voit le chat 1\u202f500.\n", ran.stderr
    assert row["asked"][:2] == ["local:m", "local:m+best-2"]
    assert len({candidate["text"] for candidate in row["candidates"]}) > 2

    shown = command("explain", "--report", "r").text
    for part in ("Source phrase", "voit", "language model", "lexical backward", "total"):
        assert part in shown


def test_the_lexicon_becomes_a_glossary_that_translate_obeys(command, model):
    export = "phrase", "glossary", model, "--pair", "en-fr", "-o", "terms.csv"
    assert command(*export).status == 0
    terms = dict(
        line.split(",")[:2] for line in Path("terms.csv").read_text("utf-8-sig").splitlines()
    )
    assert NOUNS.items() <= terms.items()
    assert "the" not in terms

    Path("terms.csv").write_bytes(Path("terms.csv").read_bytes().replace(b"chien", b"toutou"))
    options = *QUICKLY, "--engine", f"local:{model}", "--glossary", "terms.csv"
    assert "toutou" in command("translate", *options, stdin="Paris sees the dog.").text
    command(*export).refused(2, "--force")
    command("phrase", "glossary", model).refused(2, "--pair", "fr-en")


def test_more_text_or_an_arpa_file_changes_the_choice_of_words(command, tmp_path):
    pairs = [("the car", "la voiture")] * 5 + [("the car", "la bagnole")] * 4
    Path("slang.txt").write_text("la bagnole\n" * 200)
    plain = trained(tmp_path / "plain", pairs).folder
    slang = trained(tmp_path / "slang", pairs, text=[Path("slang.txt")]).folder
    assert command("phrase", "arpa", slang, "-o", "slang.arpa.gz").status == 0
    given = trained(
        tmp_path / "given", pairs, language_model=open_arpa(Path("slang.arpa.gz"))
    ).folder

    found = [translated(folder, ["the car"])[0] for folder in (plain, slang, given)]
    assert found == ["la voiture", "la bagnole", "la bagnole"]


def test_with_no_time_it_reads_less_and_still_writes_a_model(tmp_path, model):
    made = trained(tmp_path / "m", toy_pairs(1500), minutes=1e-6, init=model)
    details, first = (each.details["parts"]["en-fr"] for each in (made, read_trained(model)))

    assert (details["pairs"], details["dev_bleu"]) == (1000, None)
    assert details["weights"] == pytest.approx(first["weights"])
    assert translated(made.folder, ["the dog"]) == ["le chien"]


def test_a_failed_training_leaves_the_old_model_and_a_finished_one_replaces_it(tmp_path):
    folder = trained(tmp_path / "m", [("dog", "chien")]).folder
    with pytest.raises(UsageError, match="ragged"):
        trained(folder, [("dog", "chat")] * 40 + [("a", "b", "c")])
    assert translated(folder, ["dog"]) == ["chien"]

    trained(folder, [("dog", "toutou"), ("word " * 300, "mot")])
    assert translated(folder, ["dog"]) == ["toutou"]
    assert len(list(folder.iterdir())) == 2
    write_trained(folder, "transformer", [(EN, FR)], [])
    with pytest.raises(UsageError, match="holds a transformer model"):
        trained(folder, [("dog", "chien")])


def test_a_model_of_another_pair_is_replaced_only_when_asked(command, tmp_path):
    folder = trained(tmp_path / "m", [("dog", "chien")]).folder
    again = "train", "phrase", f"--data={folder}.tsv", write_corpus("b.tsv", [("cat", "chat")])
    again += "--pairs", "fr-en", "-o", folder
    command(*again).refused(2, "a model for en-fr, which would be lost")
    assert translated(folder, ["dog"]) == ["chien"]
    assert command(*again, "--restart").status == 0
    assert translated(folder, ["chien", "chat"], (FR, EN)) == ["dog", "cat"]


def test_a_damaged_or_newer_folder_is_refused(model):
    folder = Path(shutil.copytree(model, "copy"))
    drop_checksums(folder / MANIFEST)
    table = next(folder.glob("*/en-fr/phrases/bounds.npy"))
    for damaged in (table.read_bytes()[:-8] + b"\xff" * 8, table.read_bytes()[:200], b""):
        table.with_suffix(".new").write_bytes(damaged)
        table.with_suffix(".new").replace(table)
        with pytest.raises(UsageError, match=r"bounds\.npy is missing or damaged"):
            translated(folder, ["dog"])

    manifest = json.loads((folder / MANIFEST).read_text())
    manifest["details"]["version"] += 1
    (folder / MANIFEST).write_text(json.dumps(manifest))
    with pytest.raises(UsageError, match="newer Dragoman"):
        translated(folder, ["dog"])


def test_it_runs_where_numba_can_cache_nothing(monkeypatch):
    from numba.core import caching

    from dragoman.statistical.compiled import kernel

    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [])

    assert kernel()(lambda number: number + 1)(1) == 2
