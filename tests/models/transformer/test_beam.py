"""The narrowing search, on a table of probabilities small enough to work through by hand."""

import math

import pytest

from dragoman.models.decoding import Method
from dragoman.models.transformer.beam import Beam

END, UNKNOWN = ".", "?"
# The likeliest first letter leads nowhere likely: a.x is 0.5 * 0.3, and b.y is 0.4 * 0.9.
GARDEN_PATH = {"": {"a": 0.5, "b": 0.4, "c": 0.1}, "a": {"x": 0.3, "z": 0.1}, "b": {"y": 0.9}}


def search(table, method, forced="", forbidden=(), cap=10):
    """What finished, and how many hypotheses each step had to compute."""
    beam = Beam(method, tuple(forced), [tuple(run) for run in forbidden], cap, END, UNKNOWN)
    widths = []
    while beam.live:
        widths.append(len(beam.live))
        rows = [table.get("".join(path.tokens), {END: 1}) for path in beam.live]
        scores = [[math.log(chance) for chance in row.values()] for row in rows]
        beam.advance(0, [list(row) for row in rows], scores)
    return {"".join(path.tokens): math.exp(path.total) for path in beam.finished}, widths


def test_a_greedy_pass_takes_the_garden_path():
    assert search(GARDEN_PATH, Method()) == ({"ax.": pytest.approx(0.15)}, [1, 1, 1])


def test_it_branches_only_at_the_doubtful_token_and_narrows_when_that_is_settled():
    assert search(GARDEN_PATH, Method(3, margin=0.7)) == ({"by.": pytest.approx(0.36)}, [1, 2, 1])


def test_without_a_margin_the_beam_stays_full():
    found, widths = search(GARDEN_PATH, Method(3))

    assert found == pytest.approx({"c.": 0.1, "by.": 0.36, "ax.": 0.15, "az.": 0.05})
    assert widths == [1, 3, 3]


def test_a_branch_that_comes_back_to_the_same_words_is_dropped():
    table = {"": {"a": 0.5, "b": 0.4}}
    table |= {start + "xyz"[:n]: {"xyz"[n]: 1} for start in "ab" for n in range(3)}

    assert search(table, Method(3, margin=0.7)) == ({"axyz.": 0.5}, [1, 2, 2, 1, 1])


def test_an_early_end_does_not_shut_out_a_longer_path_that_is_better_by_the_token():
    table = {"": {END: 0.5, "a": 0.4}, "a": {"b": 0.5}}

    assert search(table, Method(3, margin=0.7))[0] == pytest.approx({".": 0.5, "ab.": 0.2})


def test_forced_tokens_count_as_certain():
    assert search(GARDEN_PATH, Method(), forced="b")[0] == {"by.": pytest.approx(0.9)}


@pytest.mark.parametrize(("run", "expected"), [("a", "by."), ("ax", "az."), ("bx", "ax.")])
def test_a_forbidden_run_is_never_written(run, expected):
    assert list(search(GARDEN_PATH, Method(), forbidden=[run])[0]) == [expected]


def test_the_unknown_token_is_never_written():
    assert list(search({"": {UNKNOWN: 0.9, "a": 0.1}}, Method(3, margin=0.7))[0]) == ["a."]


def test_a_loop_runs_into_the_cap_unless_repeats_are_forbidden():
    loop = {"a" * length: {"a": 0.9, END: 0.1} for length in range(10)}

    assert list(search(loop, Method(), cap=6)[0]) == ["aaaaaa"]
    assert list(search(loop, Method(no_repeats=True), cap=6)[0]) == ["aaa."]


def test_a_path_with_every_way_on_forbidden_is_left_unfinished():
    assert list(search(GARDEN_PATH, Method(), forbidden=["ax", "az"])[0]) == ["a"]
