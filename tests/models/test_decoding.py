"""What both decoders must do, on the real t5-small."""

import random

import ctranslate2
import pytest

from dragoman.languages import ENGLISH, Language
from dragoman.models.ctranslate import CTranslate2Decoder
from dragoman.models.decoding import Method, Task
from dragoman.models.routes import find_route
from dragoman.models.transformer import decoder as narrowing
from dragoman.models.transformer.decoder import NarrowingDecoder

GERMAN = Language("de")
TEXTS = [
    "He quit.",
    "The house is small.",
    "The bank was too steep for the old horse to climb in the rain.",
    "We could not reach you by phone on Monday or on Tuesday, so we have sent the parcel back to "
    "our warehouse, where it will be kept until the end of the month.",
]
DECODERS = {"narrowing": NarrowingDecoder, "ctranslate2": lambda m: CTranslate2Decoder(m, 1)}


@pytest.fixture
def model(t5):
    return find_route(ENGLISH, GERMAN, t5.partition(":")[2]).legs[0].model


@pytest.fixture(params=DECODERS)
def decoder(request, model):
    return DECODERS[request.param](model)


def task(model, text, prefix="", **method):
    (source,) = model.encode([text], ENGLISH, GERMAN)
    return Task(source, (), tuple(model.encode_target(prefix)), Method(**method))


def test_a_result_does_not_depend_on_the_lengths_and_methods_beside_it(decoder, model):
    methods = [{}, {"beam": 3, "margin": 0.7}, {"beam": 4, "no_repeats": True}]
    tasks = [task(model, text, **method) for text in TEXTS for method in methods]
    tasks.append(task(model, TEXTS[1], prefix="Dieses Gebäude"))
    random.Random(0).shuffle(tasks)

    assert decoder.search(tasks) == [decoder.search([each])[0] for each in tasks]


def test_a_batch_too_large_for_its_memory_bound_is_split(model, monkeypatch):
    decoder, tasks = NarrowingDecoder(model), [task(model, text) for text in reversed(TEXTS)]
    whole = decoder.search(tasks)
    monkeypatch.setattr(narrowing, "_MOST_TOKENS", 20)

    assert list(decoder._batches(tasks)) == [[3, 2], [1], [0]]
    assert decoder.search(tasks) == whole


def test_a_prefix_is_kept_and_a_forbidden_run_left_out(decoder, model):
    house = tuple(model.encode_target("Das Haus"))
    tasks = [
        task(model, TEXTS[1], **o) for o in ({}, {"prefix": "Dieses"}, {"forbidden": (house,)})
    ]

    plain, prefixed, avoiding = (model.decode(each.tokens) for each in decoder.search(tasks))

    assert (plain, prefixed) == ("Das Haus ist klein.", "Dieses Haus ist klein.")
    assert "klein" in avoiding
    assert "Das Haus" not in avoiding


def test_a_sample_is_as_sure_as_the_model_is_of_all_its_tokens(decoder, model):
    tasks = [task(model, "The bank was too steep.")] * 4

    samples = decoder.sample(tasks, range(4))

    scored = ctranslate2.Translator(str(model.folder), compute_type="float32").score_batch(
        [each.source for each in tasks], [sample.tokens for sample in samples]
    )
    means = [sum(each.log_probs) / len(each.log_probs) for each in scored]
    assert [sample.log_probability for sample in samples] == pytest.approx(means, abs=0.1)
    assert decoder.search(tasks[:1])[0].tokens not in [sample.tokens for sample in samples]


@pytest.mark.parametrize("kind", DECODERS)
@pytest.mark.parametrize("beam", [1, 4])
def test_a_sentence_that_loops_has_its_own_length_cap(tiny, kind, beam):
    model = find_route(ENGLISH, GERMAN, str(tiny("marian"))).legs[0].model
    tasks = [task(model, text, beam=beam) for text in ("a", "the lamp " * 6)]

    short, long = DECODERS[kind](model).search(tasks)

    assert not short.ended
    assert len(short.tokens) == 56 < len(long.tokens)
