"""Small models of the instant engine's nonsense. Each is trained once, and kept in `build/`."""

import re
from pathlib import Path

from benchmarks.features.feature import write_lines
from benchmarks.instant import german, sentences
from benchmarks.plug_in import ROOT
from benchmarks.processes import DRAGOMAN, time_process
from dragoman.models.trained import MANIFEST

_CONFIGS = {
    "phrase": "",
    "transformer": """
[model]
width = 64
heads = 2
feed_forward = 128
encoder_layers = 1
decoder_layers = 1
[training]
steps = 300
batch_sentences = 32
learning_rate = 0.02
dropout = 0
validations = 2
""",
}


def toy_model(kind: str) -> Path:
    folder = ROOT / "build" / "toy-models" / kind
    if not (folder / MANIFEST).exists():
        texts = (re.sub(r"\d+ ", "", text) for text in sentences(2000))
        write_lines("toy.tsv", ["en\tde", *(f"{text}\t{german(text)}" for text in texts)])
        Path("toy.toml").write_text(_CONFIGS[kind])
        options = ["--data", "toy.tsv", "--pairs", "en-de", "--config", "toy.toml", "-o", folder]
        time_process([*DRAGOMAN, "train", kind, *options])
    return folder
