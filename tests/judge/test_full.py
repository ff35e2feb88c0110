"""The full judge on the real estimator, and the commands that stand on it."""

import json
from pathlib import Path

import pytest
from fixtures_command import write_rows
from scripted import GERMAN, LAMP, Script

from dragoman import DragomanError, Settings, Translator
from dragoman.decision import Candidate
from dragoman.judge.base import Case
from dragoman.judge.consensus import consensus
from dragoman.judge.full import FullJudge
from dragoman.languages import ENGLISH, Language
from dragoman.profile import Profile, load_profile
from dragoman.segment import Segment

UNRELATED = "Das Personal im Hotel war immer sehr freundlich."
CLOSE = "Die Lampe schaltet sich nach einer Stunde ab."


def case(source=LAMP, thorough=True, **texts):
    candidates = tuple(Candidate(name, text, name) for name, text in texts.items())
    return Case(Segment(source), ENGLISH, Language("de"), candidates, thorough)


@pytest.fixture
def judge(t5):
    """In the store that all tests share, so that the encoder is converted once."""
    return FullJudge(load_profile(), always=False)


def test_fluent_nonsense_loses_and_is_flagged(judge):
    ((wrong, right),) = judge.assess([case(a=UNRELATED, b=GERMAN[LAMP])])

    assert 0 < wrong.score < right.score - 0.3 < 0.7
    assert [fault.reason for fault in wrong.faults] == ["the estimator rates it low"]
    assert not right.faults


def test_a_poor_rival_does_not_lower_the_leaders_score(judge):
    alone, together = judge.assess([case(b=GERMAN[LAMP]), case(a=UNRELATED, b=GERMAN[LAMP], c="")])
    assert together[1].score == pytest.approx(alone[0].score)


def test_a_record_settles_a_close_choice_but_not_a_clear_one(judge):
    def winner(favoured, **texts):
        profile = Profile(judge.profile.blend, judge.profile.scale, records={"*": {favoured: 0.4}})
        scores = [verdict.score for verdict in judge.using(profile).assess([case(**texts)])[0]]
        return list(texts)[scores.index(max(scores))]

    assert [winner(name, a=CLOSE, b=GERMAN[LAMP]) for name in "ab"] == ["a", "b"]
    assert winner("a", a=UNRELATED, b=GERMAN[LAMP]) == "b"


def test_only_thorough_cases_are_scored(judge):
    verdicts = judge.assess(
        [case(thorough=quick, a=GERMAN[LAMP]) for quick in (False, True, False)]
    )
    assert [verdict.scored for (verdict,) in verdicts] == [False, True, False]


def test_an_engine_cannot_outvote_another_by_repeating_itself():
    repeated = [Candidate(f"a{n}", UNRELATED, "a") for n in range(5)]
    agreement = consensus(
        [*repeated, Candidate("b", CLOSE, "b"), Candidate("c", GERMAN[LAMP], "c")], [()] * 7
    )

    assert max(agreement[:5]) < min(agreement[5:])


@pytest.mark.parametrize("order", [1, -1])
def test_adding_a_poor_engine_costs_nothing_in_either_order(t5, plug_in, order):
    texts = [LAMP, "The house is small.", "The bank was too steep for the old horse to climb."]
    engines = [t5, Script("poor", lambda request: UNRELATED, free=False).spec][::order]
    with (
        Translator("de", "en", engines=t5) as alone,
        Translator("de", "en", engines=engines) as both,
    ):
        expected, results = alone.translate(texts), both.translate(texts)

    assert [result.score for result in expected] == [None] * 3
    assert all(result.choice.startswith(t5) and result.score > 0 for result in results)
    assert [[n for n in r.asked if n.startswith(t5)] for r in results] == [
        r.asked for r in expected
    ]


def test_a_name_that_stays_as_it_is_buys_nothing_more(t5, plug_in):
    first, second = (Script(name, lambda request: request.text, free=False) for name in "ab")
    (result,) = Translator("de", "en", engines=[first.spec, second.spec]).translate("Bluetooth")

    assert (result.translation, result.asked) == ("Bluetooth", [first.spec])


def test_without_the_encoder_a_run_goes_on_unscored_and_says_so(plug_in, mock_hub, caplog):
    engines = [Script("a").spec, Script("b").spec]
    (result,) = Translator("de", "en", engines=engines).translate(LAMP)

    assert (result.translation, result.score) == (GERMAN[LAMP], None)
    assert "unscored" in caplog.text
    with pytest.raises(DragomanError, match="LaBSE"):
        Translator("de", "en", engines=engines, settings=Settings(judge="full")).translate(LAMP)


def test_score_prints_a_row_for_each_and_needs_no_torch(command, t5, tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError")
    texts = [GERMAN[LAMP], "Die Lampe schaltet sich.", LAMP, ""]
    rows = [{"pair": "en-de", "source": LAMP, "translation": text} for text in texts]
    good, *bad = command("score", write_rows("rows", rows), PYTHONPATH=str(tmp_path)).rows

    assert good == {"score": pytest.approx(0.85, abs=0.15), "needs_review": False, "reasons": []}
    assert [row["needs_review"] and row["score"] < good["score"] for row in bad] == [True] * 3


def test_calibrate_teaches_replay_whom_to_ask(command, t5):
    def row(source, ratings):
        texts = dict.fromkeys(ratings, GERMAN[source])
        return {"pair": "en-de", "source": source, "candidates": texts, "human": ratings}

    ratings = {"weak": 40, "fair": 60, "also-fair": 60, "strong": 90, "unrated": None}
    rows = write_rows("rows", [row(source, ratings) for source in GERMAN] * 10)
    assert command("calibrate", rows, "-o", "profile", "--calls", 1).status == 0

    records = json.loads(Path("profile").read_bytes())["records"]["en-de"]
    assert records["weak"] < records["fair"] == records["also-fair"] < records["strong"]
    assert "unrated" not in records
    decided = command("replay", rows, "--profile", "profile").rows
    assert {(row["choice"], *row["asked"]) for row in decided} == {("strong", "weak", "strong")}


@pytest.mark.parametrize(
    ("human", "cause"),
    [(None, "line 1: 'human'"), ({"a": "good"}, "line 1: the rating of 'a'"), ({"a": 1}, "two")],
)
def test_calibrate_names_a_bad_row_and_writes_nothing(command, human, cause):
    row = {"pair": "en-de", "source": LAMP, "candidates": {"a": CLOSE, "b": CLOSE}, "human": human}

    command("calibrate", write_rows("rows", [row]), "-o", "profile").refused(2, cause)
    assert not Path("profile").exists()
