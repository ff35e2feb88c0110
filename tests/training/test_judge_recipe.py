"""`dragoman train judge` on a made-up language pair, which a tiny estimator must really learn."""

import gzip
import json
import random
import subprocess
import sys

import numpy as np
import pytest
import tiny_encoders
from click.testing import CliRunner

from dragoman.cli.train import train
from dragoman.errors import UsageError
from dragoman.judge.estimator import Estimator
from dragoman.judge.head import WEIGHTS_FILE, stack
from dragoman.models.encoder import EncoderChoice, load_encoder
from dragoman.training.judge import yardsticks
from dragoman.training.judge.corruptions import FAULTS, SOUND, corrupt
from dragoman.training.judge.data import KINDS, Row, read_split, training_rows
from dragoman.training.judge.yardsticks import figures


def run_training(root, output):
    options = ["--encoder", root / "encoder", "--work", root / "work", "-o", output]
    arguments = ["judge", root / "data", *options, "--layers", 1, "--steps", 30, "--networks", 1]
    return CliRunner().invoke(train, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def trained_once(tmp_path_factory):
    root = tmp_path_factory.mktemp("judge")
    tiny_encoders.encoder(root / "encoder")
    tiny_encoders.rated_data(root / "data")
    tiny_encoders.rated_data(root / "data", "test", seed=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_HOME", str(root / "home"))
        assert "gain of preference" in run_training(root, root / "estimator").stdout
    return root


@pytest.fixture
def trained(trained_once, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_HOME", str(trained_once / "home"))
    return trained_once


def test_the_estimator_learns_to_flag_and_to_choose(trained):
    rows = [row for kind in KINDS for row in read_split(trained / "data", kind, "test")]
    pairs = [pair for row in rows for pair in row.pairs]
    estimates = dict(zip(pairs, Estimator(trained / "estimator").estimate(pairs), strict=True))
    found = figures(rows, estimates, read_split(trained / "data", "rated", "train"))

    assert found["spearman da, mean"] > 0.7
    assert found["gain of preference"] > 0.7
    assert found["agreement with comet-oracle-strategies"] > 0.7


def test_a_second_run_resumes_and_writes_the_same_weights(trained, tmp_path):
    kept = {path: path.stat().st_mtime_ns for path in (trained / "work").glob("*/**/*.*")}

    run_training(trained, tmp_path)

    assert kept and kept == {path: path.stat().st_mtime_ns for path in kept}
    first = (trained / "estimator" / WEIGHTS_FILE).read_bytes()
    assert (tmp_path / WEIGHTS_FILE).read_bytes() == first
    held_out = (trained / "work" / "held-out.jsonl").read_text().splitlines()
    assert [json.loads(line)["source"] for line in held_out] == [
        row.source for row in training_rows(trained / "data")
    ]


def test_numpy_runs_the_layers_that_torch_trained(trained, tmp_path):
    from dragoman.training.judge.examples import grade, prepare
    from dragoman.training.judge.fitting import predict
    from dragoman.training.judge.network import Network
    from dragoman.training.judge.states import StateCache

    rows = read_split(trained / "data", "rated", "train")[:5]
    texts = [text for row in rows for text in (row.source, *row.translations)]
    cache = StateCache(tmp_path, load_encoder(EncoderChoice(str(trained / "encoder"), 1)), texts)
    cache.add(texts)
    networks = [Network(32, 16, dropout=0.5).eval() for _ in range(2)]
    tensors = [{name: t.numpy() for name, t in each.state_dict().items()} for each in networks]
    head = stack(cache.scaler, tensors)

    first, second = (predict(each, prepare(grade(rows), cache), cache) for each in networks)

    for source, text in (pair for row in rows for pair in row.pairs):
        expected = (first[source, text] + second[source, text]) / 2
        assert head.score(cache[source], cache[text]) == pytest.approx(expected, abs=1e-4)


def test_test_sources_and_rival_judges_stay_out_of_training(tmp_path):
    data = tiny_encoders.rated_data(tmp_path)
    before = training_rows(data)
    in_rows, in_table = before[0].source, before[-1].source
    tiny_encoders.write_rows(data / "other" / "a.test.jsonl.gz", [{"source": [in_rows.upper()]}])
    table = f"en\txx\nwords\t{in_table}\n"
    (data / "other" / "b.test.tsv.gz").write_bytes(gzip.compress(table.encode()))

    assert training_rows(data) == before[1:-1]
    assert {peer for row in before for peer in row.choices} == {"comet-oracle-strategies"}


def test_bad_data_is_named(tmp_path):
    with pytest.raises(UsageError, match="scored holds no usable rows"):
        training_rows(tmp_path)
    good = {"source": "ba", "translation": "ban", "human": 1}
    tiny_encoders.write_rows(tmp_path / "scored" / "a.train.jsonl.gz", [good, {"source": "de"}])
    with pytest.raises(UsageError, match=r"a\.train\.jsonl\.gz, line 2: 'translation' is missing"):
        training_rows(tmp_path)


def test_without_torch_the_command_names_the_extra(tmp_path):
    program = (
        "import sys; sys.modules['torch'] = None\n"
        "import dragoman.training.judge.folds, dragoman.training.judge.yardsticks\n"
        "from dragoman.cli.train import train; train(['judge', '.', '-o', 'out'])"
    )
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert ".[train]" in finished.stderr.splitlines()[-1]


def test_every_kind_of_fault_is_made():
    pairs = [
        ("Der Zug ist um 18 Uhr nicht hier.", "The train is not here at 18 o'clock."),
        ("Wir mögen frisches Brot sehr.", "We like fresh bread very much."),
    ]
    rows = [Row("replay", "de-en", 0, source, {"a": text}) for source, text in pairs] * 10

    made = corrupt(rows, len(FAULTS), random.Random(0))

    assert {name for row in made for name in row.candidates} == {SOUND, *FAULTS}
    assert all(list(row.candidates.values()).count(row.candidates[SOUND]) == 1 for row in made)
    assert made[0].candidates["negation"] == "The train is here at 18 o'clock."


def test_yardsticks_on_rows_worked_by_hand():
    rises = [4, 0, 0, 2]
    rows = [
        Row("rated", "set", 0, f"s{n}", {"weak": "w", "strong": "s"}, {"weak": 0, "strong": rise})
        for n, rise in enumerate(rises)
    ]
    truth = {(row.source, name[0]): value for row in rows for name, value in row.ratings.items()}
    spread = yardsticks.spreads(rows)
    doubts = {(row.source, "w"): -row.ratings["strong"] for row in rows}

    assert spread == {"set": pytest.approx(np.sqrt(5 / 4))}
    assert yardsticks.Choosing(rows, spread).gain(truth) == pytest.approx(0.75 / spread["set"])
    assert yardsticks.routing(rows, doubts, rows) == pytest.approx(4 / 6)
    assert yardsticks.ranks([5, 1, 5, 9]).tolist() == [0.5, 0.125, 0.5, 0.875]
