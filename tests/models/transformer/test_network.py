"""Our graphs against CTranslate2's own arithmetic, in each design that users' models have."""

import os
import shutil
import subprocess
import sys

import ctranslate2
import numpy as np
import pytest
from ctranslate2.specs import Activation

from dragoman.languages import ENGLISH, Language
from dragoman.models.ctranslate import CTranslate2Decoder
from dragoman.models.decoding import Method, Task
from dragoman.models.pool import ModelPool
from dragoman.models.routes import find_route
from dragoman.models.store import DamagedModelError
from dragoman.models.transformer import arithmetic, attention, cache, positions
from dragoman.models.transformer.decoder import NarrowingDecoder
from dragoman.models.translation import TranslationModel

GERMAN = Language("de")
TEXTS = ["The red house is very old.", "Where is it?", "Add 12 items to your cart, and pay later!"]


def model_in(folder):
    return find_route(ENGLISH, GERMAN, str(folder)).legs[0].model


def tasks_for(model, texts=TEXTS, **method):
    start = tuple(model.target_start(GERMAN))
    sources = model.encode(texts, ENGLISH, GERMAN)
    return [Task(source, start, (), Method(**method)) for source in sources]


def errors(model, tasks):
    """How far our tokens' log-probabilities are from float32's, and CTranslate2's own in int8."""
    found = NarrowingDecoder(model).search(tasks)
    written = [each.tokens[:100] for each in found]

    def scored(kind):
        results = ctranslate2.Translator(str(model.folder), compute_type=kind).score_batch(
            [task.source for task in tasks], [[*tasks[0].start, *each] for each in written]
        )
        return np.concatenate([each.log_probs[len(tasks[0].start) : -1] for each in results])

    ours = np.concatenate([f.token_scores[: len(w)] for f, w in zip(found, written, strict=True)])
    exact = scored("float32")
    assert len(exact) >= 10
    return np.abs(ours - exact).mean(), np.abs(scored("int8") - exact).mean()


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("quickmt", {}),
        ("quickmt", {"adds_end_token": True, "stored": "int8"}),
        ("quickmt", {"stored": "float16", "activation": Activation.GELU, "rms_norm": True}),
        ("quickmt", {"stored": "bfloat16", "activation": Activation.SWISH, "ffn_glu": True}),
        ("quickmt", {"layernorm_embedding": True, "pre_norm": False}),
        ("marian", {}),
        ("marian", {"separate": True}),
        ("m2m100", {}),
        ("t5", {}),
        ("t5", {"gated": True}),
    ],
)
@pytest.mark.parametrize("method", [{}, {"beam": 3, "margin": 0.7}])
def test_each_token_is_scored_as_ctranslate2_scores_it(tiny, family, options, method):
    model = model_in(tiny(family, **options))
    tasks = tasks_for(model, with_token_scores=True, **method)

    ours, theirs = errors(model, tasks)

    assert ours < 2 * theirs


def test_the_real_model_is_as_exact_as_ctranslate2s_own_int8(t5):
    model = model_in(t5.partition(":")[2])
    long = " ".join(f"Room {number} has a window," for number in range(101, 125))
    tasks = tasks_for(model, [*TEXTS, long], with_token_scores=True)

    ours, theirs = errors(model, tasks)

    assert ours < 1.5 * theirs


@pytest.mark.parametrize("both_ways", [True, False])
def test_distances_fall_in_the_buckets_that_t5_was_trained_with(both_ways):
    import torch
    from transformers.models.t5.modeling_t5 import T5Attention

    # A decoder never looks ahead.
    distances = torch.arange(-128, 129 if both_ways else 1)
    expected = T5Attention._relative_position_bucket(distances, both_ways, 32, 128).tolist()

    assert positions._buckets(32, 128, both_ways)[: len(expected)].tolist() == expected


def test_the_products_for_processors_that_overflow_give_the_same_results(tiny, monkeypatch):
    model = model_in(tiny("t5"))
    tasks = tasks_for(model, beam=3, margin=0.7)
    usual = NarrowingDecoder(model).search(tasks)
    for module in (arithmetic, attention, cache):
        monkeypatch.setattr(module, "right_hand_zero", lambda: np.uint8(128))

    assert NarrowingDecoder(model).search(tasks) == usual


@pytest.mark.parametrize(
    "design",
    [{"with_relative_position": True}, {"activation": Activation.Tanh}, {"stored": "int16"}],
)
def test_a_design_that_the_graphs_lack_is_left_to_ctranslate2(tiny, design):
    model = model_in(tiny("quickmt", **design))
    decoder = ModelPool(2, 1, "cpu").decoder(model)

    assert isinstance(decoder, CTranslate2Decoder)
    assert all(found.tokens for found in decoder.search(tasks_for(model)))


@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 0.9999])
def test_weights_that_are_cut_short_are_called_damaged(tiny, tmp_path, kept):
    whole = model_in(tiny("quickmt"))
    folder = shutil.copytree(whole.folder, tmp_path / "copy")
    weights = (folder / "model.bin").read_bytes()
    (folder / "model.bin").write_bytes(weights[: int(len(weights) * kept)])

    with pytest.raises(DamagedModelError):
        ModelPool(2, 1, "cpu").decoder(TranslationModel("cut", "", "", folder, whole.layout))


def test_onnx_runtime_makes_no_identifier_or_report_of_its_own(tmp_path):
    """With its telemetry on, it keeps both under the user's folders."""
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(tmp_path))
    program = "from dragoman.models.transformer.arithmetic import right_hand_zero as run; run()"
    environment = {name: os.environ[name] for name in os.environ.keys() - {"ORT_DISABLE_TELEMETRY"}}

    subprocess.run([sys.executable, "-c", program], env=environment | folders, check=True)

    assert not list(tmp_path.iterdir())
