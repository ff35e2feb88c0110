"""The packaged estimator, over the real sentence-transformers/LaBSE."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from dragoman.errors import UsageError
from dragoman.judge.estimator import PACKAGED, Estimator
from dragoman.judge.head import DESCRIPTION_FILE, WEIGHTS_FILE, read_encoder_choice

ENGLISH = "The museum opens at 10 on Sundays, and children do not pay for a ticket."
GERMAN = "Das Museum öffnet sonntags um 10 Uhr, und Kinder zahlen keinen Eintritt."
CHINESE = "博物馆周日10点开门，儿童不用买票。"
FAULTY = {
    "omission": "Das Museum öffnet sonntags um 10 Uhr.",
    "negation": GERMAN.replace("öffnet", "öffnet nicht"),
    "wrong word": GERMAN.replace("Kinder", "Kartoffeln"),
    "repetition": GERMAN.replace("Kinder", "Kinder Kinder Kinder Kinder"),
    "untranslated": ENGLISH,
    "unrelated": "Der Zug nach Hamburg fällt heute wegen eines Sturms aus.",
}


@pytest.fixture(scope="module")
def estimator(t5_home):
    assert read_encoder_choice(PACKAGED).name == "sentence-transformers/LaBSE"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_HOME", str(t5_home))
        loaded = Estimator()
        loaded.estimate([(ENGLISH, GERMAN)])
        assert loaded.is_installed()
    return loaded


@pytest.mark.parametrize("fault", FAULTY)
def test_a_fault_lowers_both_scores(fault, estimator):
    good, bad = estimator.estimate([(ENGLISH, GERMAN), (ENGLISH, FAULTY[fault])])

    assert 0 <= bad.quality < good.quality <= 1
    assert bad.preference < good.preference


def test_quality_compares_across_segments_and_languages(estimator):
    good = [(ENGLISH, GERMAN), (CHINESE, ENGLISH), (ENGLISH, CHINESE), ("Save", "Speichern")]
    bad = [
        (ENGLISH, FAULTY["unrelated"]),
        (CHINESE, "Museum the Sunday ten door no ticket buy buy"),
    ]

    worst_good = min(each.quality for each in estimator.estimate(good))

    assert worst_good > max(each.quality for each in estimator.estimate(bad))


def test_the_end_of_a_long_text_counts(estimator):
    source = " ".join([ENGLISH] * 50)
    spoiled = " ".join([GERMAN] * 42 + [FAULTY["unrelated"]] * 8)

    good, bad, stub = estimator.estimate(
        [(source, " ".join([GERMAN] * 50)), (source, spoiled), (source, "Das")]
    )

    assert good.quality > bad.quality
    assert good.preference > bad.preference > stub.preference


def test_blank_texts(estimator):
    missing, invented, both, poor = estimator.estimate(
        [(ENGLISH, " "), ("", GERMAN), ("", ""), (ENGLISH, "🙂")]
    )

    assert (missing.quality, invented.quality, both.quality) == (0, 0, 1)
    assert missing.preference < poor.preference


def test_a_score_depends_on_neither_neighbours_nor_threads(estimator):
    pairs = [(ENGLISH, text) for text in (*FAULTY.values(), GERMAN, CHINESE, GERMAN)]

    with ThreadPoolExecutor(4) as pool:
        alone = [each.quality for [each] in pool.map(estimator.estimate, [[p] for p in pairs])]

    assert [each.quality for each in estimator.estimate(pairs)] == pytest.approx(alone, abs=0.01)


def test_it_runs_without_importing_torch(estimator, t5):
    program = (
        "import sys; from dragoman.judge.estimator import Estimator\n"
        "print(Estimator().estimate([('Save', 'Speichern')])[0].quality, 'torch' in sys.modules)"
    )

    quality, imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    assert float(quality) == pytest.approx(estimator.estimate([("Save", "Speichern")])[0].quality)
    assert imported == "False"


def test_nothing_is_read_until_needed_and_bad_weights_are_explained(tmp_path):
    broken = Estimator(tmp_path)
    assert broken.estimate([]) == []
    assert not Estimator().is_installed()
    with pytest.raises(UsageError, match=DESCRIPTION_FILE):
        broken.estimate([(ENGLISH, GERMAN)])

    (tmp_path / DESCRIPTION_FILE).write_text(json.dumps({"format": 99}))
    with pytest.raises(UsageError, match="has format 99"):
        broken.estimate([(ENGLISH, GERMAN)])

    shutil.copy(PACKAGED / DESCRIPTION_FILE, tmp_path)
    (tmp_path / WEIGHTS_FILE).write_bytes(b"cut short")
    with pytest.raises(UsageError, match="does not hold an estimator's weights"):
        broken.estimate([(ENGLISH, GERMAN)])
