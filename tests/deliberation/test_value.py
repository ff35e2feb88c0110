"""The value policy, as a pure function of the evidence."""

from dataclasses import replace

import pytest

from dragoman.decision import Fault, Severity, Verdict
from dragoman.deliberation.evidence import Ask, Evidence, Kind, Option, Stop
from dragoman.deliberation.value import Value
from dragoman.profile import Profile, Stopping

PROFILE = Profile(stopping=Stopping(stakes_by_score=-0.5, variety=0.2, price=0.05))
DRAFT, OTHER, THIRD = (Option(name, name) for name in ("draft", "other", "third"))
BEAM = Option("draft+beam", "draft", Kind.SEARCH, cost=0)
SAMPLE = Option("draft+sample", "draft", Kind.SEARCH, cost=0)


def answer(options, *verdicts, profile=PROFILE, **records):
    """The first options are bought, with these scores or verdicts."""
    found = [Verdict(v) if isinstance(v, float) else v for v in verdicts]
    bought = dict(zip((option.name for option in options), found, strict=False))
    policy = Value(replace(profile, records={"en-de": records}))
    return policy(Evidence(tuple(options), bought, pair="en-de"))


def test_it_stops_at_a_good_draft_and_buys_for_a_poor_one():
    # The next advantage has a deviation of 0.2 * 2 ** 0.5, and so a mean excess of 0.1128.
    # A score of 0.9 has stakes of 9 ** -0.5, so the gain is 0.038. At 0.8 it is 0.056.
    stop = answer([DRAFT, OTHER], 0.9)

    assert stop.choice == "draft"
    assert "expected gain 0.038, needed 0.050" in stop.reason
    assert answer([DRAFT, OTHER], 0.8) == Ask(("other",))


def test_a_strategy_must_be_worth_two_calls():
    strategy = Option("other+scene", "other", Kind.STRATEGY, cost=2)

    assert isinstance(answer([DRAFT, strategy], 0.8), Stop)
    assert answer([DRAFT, strategy], 0.5) == Ask((strategy.name,))
    assert answer([DRAFT, strategy, THIRD], 0.5) == Ask(("third",))


def test_the_best_record_is_bought_first_and_a_poor_one_not_at_all():
    assert answer([DRAFT, OTHER, THIRD], 0.9, other=0.1, third=0.4) == Ask(("third",))
    assert isinstance(answer([DRAFT, OTHER], 0.6, draft=0.4, other=-0.4), Stop)


def test_each_candidate_that_brings_nothing_new_lowers_the_hopes_of_the_next():
    options = [DRAFT, OTHER, THIRD, Option("fourth", "fourth")]

    assert answer(options, 0.5, 0.5) == Ask(("third",))
    assert isinstance(answer(options, 0.5, 0.5, 0.5), Stop)


@pytest.mark.parametrize("draft", [None, Verdict(0.1, (Fault(Severity.BROKEN, "loops"),))])
def test_without_a_sound_candidate_it_buys_at_any_price_but_not_for_ever(draft):
    dear = PROFILE.at_price(100)
    many = [DRAFT, *(Option(f"e{n}", f"e{n}") for n in range(8))]

    assert answer([DRAFT, OTHER], draft, profile=dear) == Ask(("other",))
    assert answer(many, *[draft] * 4, profile=dear).choice is None


def test_a_local_model_searches_once_more_only_where_it_is_unsure():
    sure, unsure = (Verdict(c, evidence={"confidence": c}) for c in (0.6, 0.5))

    assert answer([DRAFT, BEAM, SAMPLE], sure).choice == "draft"
    assert answer([DRAFT, BEAM, SAMPLE], unsure) == Ask((BEAM.name,))
    assert isinstance(answer([DRAFT, BEAM, SAMPLE], unsure, unsure), Stop)


def test_a_free_engine_is_always_asked():
    assert answer([DRAFT, replace(OTHER, cost=0)], 0.99) == Ask(("other",))
