"""What runs the encoder: scores, replays, calibration, alignment and techniques."""

import random
from functools import partial
from pathlib import Path

from benchmarks.features.feature import Feature, Texts, settings, write_rows
from benchmarks.instant import german
from dragoman.alignment.contextual import ContextualAligner
from dragoman.alignment.sentences import SentenceAligner
from dragoman.deliberation.policies import make_plan
from dragoman.deliberation.replay import replay
from dragoman.formats.rows import read_rows
from dragoman.judge.full import FullJudge
from dragoman.languages import ENGLISH, Language
from dragoman.post_editing.editor import PostEditor
from dragoman.post_editing.files import row_drafts
from dragoman.profile import load_profile
from dragoman.runs.recorded import recorded_case, scored_case
from dragoman.runs.technique_rows import answer_rows
from dragoman.techniques.advice import Adviser
from dragoman.techniques.architectures import QUESTIONS
from dragoman.techniques.classifier import Classifier
from dragoman.training.calibration.fitting import calibrate
from dragoman.training.calibration.ratings import read_ratings

ROWS = Path("rows.jsonl")
# A program keeps these, so their models are loaded once.
_JUDGE = FullJudge(load_profile(), always=True)
_CLASSIFIER = Classifier(None)
_WORD_ALIGNER, _SENTENCE_ALIGNER = ContextualAligner(), SentenceAligner(second=None)


def _write(texts: Texts, pair: str = "en-de") -> None:
    """Rows that every one of these commands can read, since each ignores what it does not need."""
    chance = random.Random(0)
    write_rows(
        {
            "pair": pair,
            "source": text,
            "translation": german(text),
            "target": german(text),
            "source_span": [2],
            "target_span": [2],
            "candidates": {name: f"{name} {german(text)}" for name in ("Ja,", "Nun,", "Also,")},
            "human": {name: chance.random() for name in ("Ja,", "Nun,", "Also,")},
        }
        for text in texts
    )


def _score(_: Texts) -> None:
    _JUDGE.assess(list(map(scored_case, read_rows(ROWS))))


def _replay(_: Texts) -> None:
    list(replay(map(recorded_case, read_rows(ROWS)), make_plan(settings()), _JUDGE))


def _calibrate(_: Texts) -> None:
    calibrate(list(read_ratings(ROWS)), _JUDGE, sample=10)


def _align_words(texts: Texts) -> None:
    pairs = [(text.split(), german(text).split()) for text in texts]
    _WORD_ALIGNER.align(pairs, ENGLISH, Language("de"))


def _post_edit(_: Texts) -> None:
    with PostEditor(Adviser(_CLASSIFIER, 0.5), settings()) as editor:
        editor.edit(list(row_drafts(ROWS, None, None)))


def _answer(question: str, _: Texts) -> None:
    list(answer_rows(read_rows(ROWS), _CLASSIFIER, QUESTIONS[question], False))


_as_french = partial(_write, pair="en-fr")
FEATURES = [
    Feature("Score", 20, "rows", _write, _score, f"score {ROWS}"),
    Feature("Replay", 10, "rows", _write, _replay, f"replay {ROWS}"),
    Feature(
        "Calibrate", 300, "rows", _write, _calibrate, f"calibrate {ROWS} --sample 10 -o out.json"
    ),
    Feature("Align words", 20, "rows", _write, _align_words, f"align words {ROWS}"),
    Feature(
        "Align sentences",
        20,
        "pairs",
        lambda texts: write_rows([{"source": texts, "target": list(map(german, texts))}]),
        lambda texts: _SENTENCE_ALIGNER.align(texts, list(map(german, texts))),
        f"align sentences {ROWS} --quick",
    ),
    Feature(
        "Techniques, predict",
        20,
        "rows",
        _as_french,
        partial(_answer, "2"),
        f"techniques predict {ROWS}",
    ),
    Feature(
        "Techniques, label",
        20,
        "rows",
        _as_french,
        partial(_answer, "label"),
        f"techniques label {ROWS}",
    ),
    Feature(
        "Post-edit, marking",
        10,
        "rows",
        _as_french,
        _post_edit,
        f"post-edit {ROWS} --min-confidence 0.5",
    ),
]
