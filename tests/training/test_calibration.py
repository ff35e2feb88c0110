import random

import numpy as np
import pytest

from dragoman.decision import Candidate
from dragoman.judge.base import Case
from dragoman.languages import ENGLISH, Language
from dragoman.segment import Segment
from dragoman.training.calibration.ratings import Rated
from dragoman.training.calibration.records import learn_records
from dragoman.training.regression import log_linear, logistic


def rated(target="de", **ratings):
    candidates = tuple(Candidate(name) for name in ratings)
    return Rated(Case(Segment("text"), ENGLISH, Language(target), candidates), ratings, {})


def test_records_allow_for_the_rivals_that_a_name_met():
    # b always loses and c always wins, yet b is the better: it met only a, and c only d.
    truth = {"a": 0.6, "b": 0.3, "c": -0.3, "d": -0.6}
    chance = random.Random(0)
    rows = []
    for names in ["ab", "cd", "ad"] * 300:
        level = chance.gauss(0, 3)
        rows.append(rated(**{name: level + truth[name] for name in names}))

    records = learn_records(rows)["en-de"]
    assert sorted(records, key=records.get, reverse=True) == list("abcd")


def test_few_ratings_give_a_modest_record_that_leans_on_other_pairs():
    few = [rated(a=1, b=-1)]
    elsewhere = [rated("fr", a=-1, b=1)] * 200

    assert 0 < learn_records(few)["en-de"]["a"] < 0.1
    assert learn_records(few + elsewhere)["en-de"]["a"] < -0.3


def test_the_regressions_recover_known_weights():
    chance = np.random.default_rng(0)
    features = np.c_[np.ones(20_000), chance.normal(size=20_000)]
    line = features @ [0.5, -1.0]

    outcomes = chance.random(20_000) < 1 / (1 + np.exp(-line))
    assert logistic(features, outcomes) == pytest.approx([0.5, -1], abs=0.06)
    amounts = chance.exponential(np.exp(line))
    assert log_linear(features, amounts, [0, 0], firmness=5) == pytest.approx([0.5, -1], abs=0.06)
