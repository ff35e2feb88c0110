"""The local engine on the real t5-small, and on tiny models in the other layouts."""

import math
import random
from contextlib import closing
from dataclasses import replace

import pytest

from dragoman import Translator
from dragoman.engines.base import Request, Search
from dragoman.engines.local import LocalEngine
from dragoman.errors import UsageError
from dragoman.languages import ENGLISH, Language
from dragoman.models.pool import ModelPool
from dragoman.models.routes import find_route

GERMAN = Language("de")
TEXTS = [
    "Thanks for your order.",
    "The house is small.",
    "The bank was too steep for the old horse to climb in the rain.",
    "We could not reach you by phone, so we have sent the parcel back to our warehouse.",
    "Prices include tax.",
    "If the lamp flickers, unplug it and let it cool down before you change the bulb.",
    "Our winter boots run small, so most customers order one size up.",
    "He quit.",
]


def ask(engine, texts, source=ENGLISH, target=GERMAN, **fields):
    engine.prepare(source, target)
    return engine.translate([Request(text, source, target, **fields) for text in texts])


@pytest.fixture
def engine(t5):
    with closing(LocalEngine(t5.partition(":")[2], {})) as local:
        yield local


def test_the_library_translates_with_a_real_model(t5):
    with Translator(target="de", source="en", engines=t5) as translator:
        results = translator.translate(["The house is small.", "Thanks for your order."])

    assert [result.translation for result in results] == [
        "Das Haus ist klein.",
        "Vielen Dank für Ihre Bestellung.",
    ]


def test_each_effort_buys_what_it_says(t5):
    with Translator("de", "en", engines=t5) as translator:
        fast = translator.translate(TEXTS, effort="fast")
        balanced = translator.translate([*TEXTS, "Swipe to snooze or nudge stale drafts."])
        (best,) = translator.translate(TEXTS[2], effort="best")

    assert all(result.asked == [t5] for result in fast)
    by_confidence = sorted(balanced, key=lambda result: result.candidates[0].confidence)
    assert by_confidence[0].asked == [t5, f"{t5}+beam"]
    assert by_confidence[-1].asked == [t5]
    assert best.asked == [t5, f"{t5}+beam", *(f"{t5}+sample-{n}" for n in (1, 2, 3))]


@pytest.mark.parametrize(
    "search", [Search(), LocalEngine.plain_search, Search(beam=4), Search(sample=7)]
)
def test_a_result_does_not_depend_on_its_batch(engine, search):
    together = dict(zip(TEXTS, ask(engine, TEXTS, search=search), strict=True))

    for text in random.Random(0).sample(TEXTS, 4):
        assert ask(engine, [text], search=search) == [together[text]]


def test_only_the_fast_effort_drafts_greedily(t5, engine):
    greedy = [result.text for result in ask(engine, TEXTS)]
    branched = [result.text for result in ask(engine, TEXTS, search=engine.plain_search)]
    with Translator("de", "en", engines=t5, policy="draft") as translator:
        fast, balanced = (translator.translate(TEXTS, effort=e) for e in ("fast", "balanced"))

    assert greedy != branched
    assert [each.translation for each in fast] == greedy
    assert [each.translation for each in balanced] == branched


def test_samples_leave_the_draft_and_differ_by_seed(engine):
    (draft,) = ask(engine, TEXTS[2:3])
    samples = {ask(engine, TEXTS[2:3], search=Search(sample=n))[0].text for n in range(4)}

    assert draft.text not in samples
    assert len(samples) > 1


def test_a_prefix_is_obeyed(engine):
    (result,) = ask(engine, ["The house is small."], prefix="Dieses Gebäude")
    assert result.text.startswith("Dieses Gebäude ist")


def test_token_scores_add_up_to_the_confidence(engine):
    (result,) = ask(engine, TEXTS[2:3], search=Search(token_scores=True))

    assert len(result.token_scores) > 10
    mean = sum(result.token_scores) / len(result.token_scores)
    assert math.isclose(mean, result.log_probability, rel_tol=0.1)


def test_no_sentence_of_a_long_line_is_lost(t5):
    colours = {"red": "rot", "green": "grün", "black": "schwarz", "white": "weiß"}
    sentences = " ".join(f"The door is {colour}." for colour in colours)
    run_on = ", and ".join(f"room {number} has a large window" for number in range(101, 161))
    with Translator("de", "en", engines=t5, effort="fast") as translator:
        several, endless = translator.translate([sentences, run_on])

    assert all(colour in several.translation for colour in colours.values())
    assert all(str(number) in endless.translation for number in range(101, 161))
    assert "Fenster" in endless.translation


def test_a_model_that_never_ends_fails_instead_of_being_cut(tiny):
    (result,) = ask(LocalEngine(str(tiny("marian")), {}), ["The red house is very old."])

    assert (result.text, result.failure) == ("", "the model looped until its length cap")


def test_a_pivot_gives_the_first_models_english_to_the_second(t5, t5_home, monkeypatch):
    """Only t5-small is a real model here, so its own two directions stand in for the two legs."""
    from dragoman.models.routes import Leg, Route

    (leg,) = find_route(ENGLISH, GERMAN, t5.partition(":")[2]).legs
    french = Language("fr")
    legs = (Leg(leg.model, ENGLISH, french), Leg(leg.model, ENGLISH, GERMAN))
    monkeypatch.setattr("dragoman.engines.local.find_route", lambda *_: Route(legs))
    (pivoted,) = ask(LocalEngine(None, {}), ["The house is small."])
    monkeypatch.undo()
    monkeypatch.setenv("DRAGOMAN_HOME", str(t5_home))

    direct = LocalEngine(leg.model.name, {})
    (middle,) = ask(direct, ["The house is small."], target=french)
    (last,) = ask(direct, [middle.text])
    assert pivoted.text == last.text
    assert pivoted.log_probability == min(middle.log_probability, last.log_probability)


def test_the_pool_drops_the_model_used_longest_ago(tiny):
    first, second, third = (
        find_route(ENGLISH, GERMAN, str(tiny(family))).legs[0].model
        for family in ("quickmt", "marian", "m2m100")
    )
    pool = ModelPool(2, 1, "cpu")
    kept, dropped = pool.decoder(first), pool.decoder(second)
    pool.decoder(first)
    pool.decoder(third)

    assert pool.decoder(first) is kept
    assert pool.decoder(second) is not dropped


def test_asking_for_a_gpu_that_is_not_there_is_an_error(t5):
    import ctranslate2

    if ctranslate2.get_cuda_device_count():
        pytest.skip("this machine has a GPU")
    with pytest.raises(UsageError, match="no CUDA device"):
        ask(LocalEngine(t5.partition(":")[2], {"device": "cuda"}), TEXTS[:1])


def test_a_segments_candidates_do_not_repeat_each_others_remedies(t5, monkeypatch):
    asked, translate = [], LocalEngine.translate

    def recorded(self, requests):
        asked.extend(requests)
        results = translate(self, requests)
        return [replace(result, text=result.text.replace("12", "")) for result in results]

    monkeypatch.setattr(LocalEngine, "translate", recorded)
    with Translator("de", "en", engines=t5, policy="max-routing") as translator:
        (result,) = translator.translate("We have 12 red chairs in the old house.")

    assert len(result.asked) == 2
    assert len(result.asked) < len(asked) == len(set(asked))
