"""A trained folder: as an engine, exported, fine-tuned, combined and drawn."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import ctranslate2
import pytest
import torch
from click.testing import CliRunner
from mishaps import drop_checksums
from toy_languages import job, sentences, write_corpus
from toy_networks import one_thread  # noqa: F401

from dragoman import Translator
from dragoman.cli.neural import neural
from dragoman.engines.base import Request, Search
from dragoman.engines.folders import open_local
from dragoman.errors import UnsupportedPairError, UsageError
from dragoman.languages import ENGLISH, Language
from dragoman.models.decoding import Hypothesis, preference
from dragoman.neural.export import export
from dragoman.neural.folder import build, load, save_weights
from dragoman.neural.network import Batch, weights_of
from dragoman.neural.search import Rules, search
from dragoman.settings import Settings
from dragoman.training.neural import curves
from dragoman.training.neural.combining import make_average, make_ensemble
from dragoman.training.neural.run import train

GERMAN, FRENCH, DUTCH = Language("de"), Language("fr"), Language("nl")
ENGLISH_LINES, GERMAN_LINES, FRENCH_LINES = map(list, zip(*sentences()[:40], strict=True))
TUNING = {"training": {"batch_tokens": 256, "validations": 2, "precision": "fp32"}}


def outputs(folder, target=GERMAN, texts=ENGLISH_LINES, **fields):
    engine = open_local(str(folder), {})
    engine.prepare(ENGLISH, target)
    return [
        r.text for r in engine.translate([Request(t, ENGLISH, target, **fields) for t in texts])
    ]


def share_equal(found, wanted):
    return sum(a == b for a, b in zip(found, wanted, strict=True)) / len(wanted)


def exported_scores(folder, vocabulary, sources, targets):
    runtime = ctranslate2.Translator(str(folder), compute_type="float32", intra_threads=1)
    found = runtime.score_batch(
        [[vocabulary.source_tokens[n] for n in source] for source in sources],
        [[vocabulary.target_tokens[n] for n in target[:-1]] for target in targets],
    )
    return [score for each in found for score in each.log_probs]


def assert_same_scores(folder, network, vocabulary, tolerance):
    """The exported weights are rounded to eight bits."""
    sources = vocabulary.encode_sources(ENGLISH_LINES[:5], ENGLISH, GERMAN)
    batch = Batch.of(sources, targets := vocabulary.encode_targets(GERMAN_LINES[:5]))
    ours = network.log_probabilities(batch)[batch.target_mask].tolist()
    assert exported_scores(folder, vocabulary, sources, targets) == pytest.approx(
        ours, abs=tolerance
    )


def test_one_model_writes_each_language_that_its_tag_asks_for(toy_model):
    assert share_equal(outputs(toy_model), GERMAN_LINES) > 0.9
    assert share_equal(outputs(toy_model, FRENCH), FRENCH_LINES) > 0.9
    with pytest.raises(UnsupportedPairError, match="covers en to de, fr"):
        outputs(toy_model, DUTCH)


@pytest.mark.parametrize("beam", [1, 4])
def test_ctranslate2_and_our_search_give_the_same_output(toy_model, beam):
    network, vocabulary, *_ = load(toy_model)
    found = search(network, vocabulary.encode_sources(ENGLISH_LINES, ENGLISH, GERMAN), Rules(beam))
    theirs = ctranslate2.Translator(str(toy_model)).translate_batch(
        vocabulary.model.encode(ENGLISH_LINES, ENGLISH, GERMAN), beam_size=beam
    )
    assert [vocabulary.target_ids(each.hypotheses[0]) for each in theirs] == [
        best.tokens for best, *_ in found
    ]


def test_shared_layers_and_heads_that_do_not_divide_the_width_are_exported(toy_model, tmp_path):
    vocabulary = load(toy_model).vocabulary
    shape = {"width": 32, "heads": 5, "head_width": 8, "feed_forward": 16, "shared_layers": 2}
    torch.manual_seed(0)
    network = build("transformer", shape, vocabulary.sizes).eval()
    for name, weight in network.named_parameters():
        weight.data *= 8 if name.endswith(("out.weight", "narrow.weight")) else 1
    folder = shutil.copytree(toy_model, tmp_path / "copy")
    assert export(network, vocabulary, folder)
    assert_same_scores(folder, network, vocabulary, 0.03)


def test_files_translate_with_their_placeholders_and_without_torch(toy_model):
    messages = {
        "a": "The {name} sees the dog.",
        "b": "The king finds the 😀.",
        "c": "The {a} likes the {b}.",
    }
    Path("en.json").write_text(json.dumps(messages))
    program = "import sys; sys.modules['torch'] = None; from dragoman.cli import main; main()"
    options = ["--from", "en", "--to", "de", "--engine", f"local:{toy_model}", "--effort", "fast"]
    command = [sys.executable, "-c", program, "translate", "en.json", "-o", "de.json", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(Path("de.json").read_bytes()) == {
        "a": "Den Hund sieht der {name}.",
        "b": "Den 😀 findet der König.",
        "c": "Den {b} mag der {a}.",
    }


def test_an_ensemble_deliberates_through_torch(toy_model, tmp_path):
    folder = make_ensemble([toy_model, toy_model], tmp_path / "both").folder
    assert not (folder / "model.bin").exists()
    assert outputs(folder) == outputs(toy_model)
    assert all(text.startswith("Den Zug") for text in outputs(folder, prefix="Den Zug"))
    sample = {"search": Search(sample=1), "texts": ["The the the.", "sees finds", "dog"]}
    assert outputs(folder, **sample)[2:] == outputs(folder, **sample | {"texts": ["dog"]})
    options = {"engines": [f"local:{folder}"], "policy": "all", "settings": Settings(judge="basic")}
    with Translator(source="en", target="de", **options) as translator:
        (result,) = translator.translate(ENGLISH_LINES[:1])
    assert result.translation == GERMAN_LINES[0]
    assert len(result.asked) > 2


def test_fine_tuning_adds_a_language_with_new_letters_and_keeps_the_old(toy_model, tmp_path):
    rows = [(en, de, de.replace("Den", "Ĳ").replace("der", "þ")) for en, de, _ in sentences()]
    data = write_corpus("nl.tsv", rows[40:], ("en", "de", "nl"))
    settings = {"init": str(toy_model), "steps": 90, "learning_rate": 0.015, "dropout": 0}
    tuned = train(job("tuned", "en-nl,en-de", data, TUNING, **settings))
    assert share_equal(outputs(tuned.folder, DUTCH), [row[2] for row in rows[:40]]) > 0.8
    assert share_equal(outputs(tuned.folder), GERMAN_LINES) > 0.8
    assert (ENGLISH, FRENCH) in tuned.pairs
    with pytest.raises(UsageError, match="different vocabularies"):
        make_ensemble([toy_model, tuned.folder], tmp_path / "both")


@pytest.mark.parametrize("measure", ["loss", "bleu"])
def test_fine_tuning_that_only_harms_keeps_the_start(toy_model, measure):
    settings = {"init": str(toy_model), "steps": 3, "learning_rate": 2.0, "measure": measure}
    assert outputs(train(job("tuned", base=TUNING, **settings)).folder) == outputs(toy_model)


def test_averaging_takes_the_mean_of_the_weights(toy_model, tmp_path):
    other = shutil.copytree(toy_model, tmp_path / "other")
    weights = {name: each * 3 for name, each in weights_of(load(other).network).items()}
    save_weights(weights, other)
    drop_checksums(other / "dragoman-engine.json")
    mean = load(make_average([toy_model, other], tmp_path / "mean").folder)
    torch.testing.assert_close(mean.network.embedding, 2 * load(toy_model).network.embedding)
    assert mean.description.exported


@pytest.mark.parametrize(
    ("family", "options"), [("marian", {}), ("t5", {}), ("t5", {"gated": True})]
)
def test_a_published_model_is_fine_tuned_and_exported(tiny, family, options, monkeypatch):
    monkeypatch.setattr(curves, "draw", lambda *_: None)
    data = write_corpus("few.tsv", sentences()[:60])
    settings = {"init": str(tiny(family, **options)), "steps": 8, "learning_rate": 0.01}
    folder = train(job("tuned", data=data, base=TUNING, **settings)).folder
    first, *_, last = curves.read_table(folder)
    assert last["dev loss"] < first["dev loss"] - 0.2
    network, vocabulary, *_ = load(folder)
    assert_same_scores(folder, network, vocabulary, 0.25)
    sources = vocabulary.encode_sources(ENGLISH_LINES[:1], ENGLISH, GERMAN)
    ((found, *_),) = search(network, sources, Rules(beam=2), limits=[5])
    forced = Batch.of(sources, [found.tokens + [network.end_token] * found.ended])
    assert found.token_scores == pytest.approx(
        network.log_probabilities(forced)[0].tolist(), abs=1e-3
    )


@pytest.mark.parametrize("file", ["model.bin", "pieces.model", "target_vocabulary.json"])
def test_a_missing_file_is_named(toy_model, tmp_path, file):
    folder = shutil.copytree(toy_model, tmp_path / "copy")
    (folder / file).unlink()
    with pytest.raises(UsageError, match=f"damaged .{file} is missing"):
        outputs(folder)


def test_a_cut_file_a_lost_manifest_and_an_unfinished_run_are_named(toy_model):
    folder = shutil.copytree(toy_model, Path("run/checkpoint"))
    with pytest.raises(UsageError, match=r"unfinished run.*local:run.checkpoint"):
        open_local("run", {})
    drop_checksums(folder / "dragoman-engine.json")
    (folder / "pieces.model").write_bytes(b"")
    with pytest.raises(UsageError, match=r"damaged .pieces\.model cannot be read.*train it again"):
        open_local(str(folder), {}).prepare(ENGLISH, GERMAN)
    (folder / "dragoman-engine.json").unlink()
    with pytest.raises(UsageError, match=r"has no dragoman-engine\.json"):
        open_local(str(folder), {})


def test_pictures_of_attention_and_of_learning(toy_model):
    run = CliRunner().invoke
    asked = ["attention", str(toy_model), "The dog sees the king.", "-o", "a.svg"]
    assert "give --to" in str(run(neural, asked).exception)
    found = json.loads(run(neural, [*asked, "--to", "de"]).stdout)
    assert found["translation"] == "Den König sieht der Hund."
    king, dog = (found["source_tokens"].index(word) for word in ("▁king", "▁dog"))
    rows = dict(zip(found["target_tokens"], found["weights"], strict=True))
    assert rows["▁König"][king] + rows["▁Hund"][dog] > rows["▁König"][dog] + rows["▁Hund"][king]
    assert run(neural, ["curves", str(toy_model), "-o", "c.svg"]).exit_code == 0
    assert "dev loss" in Path("c.svg").read_text(encoding="utf-8")
    assert "König" in Path("a.svg").read_text(encoding="utf-8")
    assert (toy_model / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_a_hypothesis_with_each_mask_once_beats_a_likelier_one():
    source = ["X1", "▁sees", "X2"]
    found = [(["X1"], -0.1), (["X1", "X2", "X2"], -0.2), (["X2", "X1"], -3), (["X1", "X2"], -2)]
    best = max(found, key=lambda each: preference(Hypothesis(*each, (), True), each[1], source))
    assert best[0] == ["X1", "X2"]


def test_a_direction_that_was_never_trained_goes_through_two_that_were():
    train(job("model", "de-en,en-fr", steps=350, learning_rate=0.02, dropout=0))
    engine = open_local("model", {})
    assert "goes through English" in engine.prepare(GERMAN, FRENCH)[0]
    found = engine.translate([Request(line, GERMAN, FRENCH) for line in GERMAN_LINES])
    assert share_equal([result.text for result in found], FRENCH_LINES) > 0.7
    direct = open_local("model", {"zero_shot": True})
    assert "may do it badly" in direct.prepare(GERMAN, FRENCH)[0]
