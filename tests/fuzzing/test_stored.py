"""Readers whose commands need a model, on damaged rows and arrays."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
from mutations import damaged, randoms, retyped

from dragoman.errors import UsageError
from dragoman.formats.rows import Row
from dragoman.formats.unit_rows import read_unit
from dragoman.statistical.phrase_table import PhraseTable
from dragoman.training.calibration.ratings import rated_rows

_SENTENCES = {"pair": "en-fr", "source": "It does n't rain .", "target": "Il ne pleut pas ."}


def damaged_rows(fields):
    for random in randoms():
        yield Row(json.loads(retyped(json.dumps(fields), random)), Path("rows.jsonl"), 1)


def test_a_row_that_names_a_unit():
    for row in damaged_rows(_SENTENCES | {"source_span": [1, 2], "target_unit": "ne pas"}):
        with suppress(UsageError):
            read_unit(row, with_target=True)


def test_a_row_of_ratings():
    rated = {"candidates": {"a": "Il pleut.", "b": "Pas de pluie."}, "human": {"a": 10, "b": 80}}
    for row in damaged_rows(_SENTENCES | rated):
        with suppress(UsageError):
            assert np.isfinite([*rated_rows([row], "rows")[0].ratings.values()]).all()


def test_a_phrase_table_is_refused_or_is_what_was_saved(tmp_path):
    table = PhraseTable(np.arange(1, 4), np.arange(5), np.ones((4, 2), np.int32), np.ones((4, 3)))
    for number, random in enumerate(randoms()):
        table.save(folder := tmp_path / str(number))
        path = random.choice(sorted(folder.iterdir()))
        path.write_bytes(damaged(path.read_bytes(), random))
        with suppress(UsageError):
            np.testing.assert_equal(vars(PhraseTable.load(folder)), vars(table))
