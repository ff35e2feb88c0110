"""Target tokens a second in training, beside JoeyNMT with the same network, pieces and data."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from statistics import harmonic_mean
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.machine import describe_machine
from benchmarks.markdown import table
from benchmarks.processes import BenchmarkError, time_process
from benchmarks.training.runs import Workshop, columns, record
from dragoman.models.pieces import Pieces
from dragoman.training.neural.curves import read_table

# It shares our torch, so that no difference is down to the version. These are what else it imports.
_PEER = (
    "joeynmt==2.3.0",
    "tensorboard",
    "absl-py",
    "protobuf",
    "plotly",
    "narwhals",
    "subword-nmt",
)
_WIDTH, _HEADS, _FEED_FORWARD, _LAYERS, _BATCH_TOKENS, _DROPOUT = 256, 4, 512, 3, 2048, 0.1
# JoeyNMT counts padding, and does not sort by length. This gives it as many real tokens a batch.
_PADDED_BATCH_TOKENS = 4096
_REPORTS = 4


def ours(train: Path, work: Path, steps: int, precision: str) -> tuple[Path, float]:
    config = f"""
        [model]
        width = {_WIDTH}
        heads = {_HEADS}
        feed_forward = {_FEED_FORWARD}
        encoder_layers = {_LAYERS}
        decoder_layers = {_LAYERS}
        [training]
        precision = "{precision}"
        batch_tokens = {_BATCH_TOKENS}
        dropout = {_DROPOUT}
        dropout_epochs = 0
        steps = {steps}
        validations = {_REPORTS}
    """
    dev = work / "dev.tsv"
    dev.write_text("en\tde\nA dog runs.\tEin Hund rennt.\n", encoding="utf-8")
    # Long enough for the steps to end the run, and for every report to be made.
    model = Workshop(work, 60).train(precision, "transformer", [train], "en-de", [dev], config)
    first, *_, last = read_table(model)
    return model, (last["tokens"] - first["tokens"]) / (last["seconds"] - first["seconds"])


def joey(train: Path, work: Path, peer: Path, model: Path, steps: int, precision: str) -> float:
    pieces = Pieces((model / "pieces.model").read_bytes())
    lines = columns(train)
    for language, side in (("en", "source"), ("de", "target")):
        text = "".join(" ".join(pieces.split(line)) + "\n" for line in lines[language][:10_000])
        (work / f"train.{language}").write_bytes(text.encode())
        tokens = json.loads((model / f"{side}_vocabulary.json").read_bytes())
        (work / f"vocabulary.{language}").write_bytes("\n".join(tokens).encode())
    settings = work / "joey.json"
    settings.write_text(json.dumps(_joey_settings(work, steps)), encoding="utf-8")
    program = Path(__file__).with_name("joey_program.py")
    done = time_process(
        [sys.executable, "-P", program, settings, precision], work, {"PYTHONPATH": str(peer)}
    )
    speeds = re.findall(r"Tokens per Sec:\s*(\d+)", done.output + done.messages)
    if len(speeds) < _REPORTS:
        raise BenchmarkError(f"JoeyNMT reported no speed:\n{done.messages[-2000:]}")
    return float(harmonic_mean(map(int, speeds[1:])))


def _joey_settings(work: Path, steps: int) -> dict[str, Any]:
    stack = {
        "type": "transformer",
        "num_layers": _LAYERS,
        "num_heads": _HEADS,
        "hidden_size": _WIDTH,
        "ff_size": _FEED_FORWARD,
        "dropout": _DROPOUT,
        "layer_norm": "pre",
        "embeddings": {"embedding_dim": _WIDTH, "scale": True},
    }
    sides = {
        side: {"lang": language, "level": "word", "voc_file": str(work / f"vocabulary.{language}")}
        for side, language in (("src", "en"), ("trg", "de"))
    }
    return {
        "name": "throughput",
        "model_dir": str(work),
        "use_cuda": False,
        "data": {"train": str(work / "train"), "dev": str(work / "train"), **sides},
        "testing": {},
        "training": {
            "batch_type": "token",
            "batch_size": _PADDED_BATCH_TOKENS,
            "normalization": "tokens",
            "label_smoothing": 0.1,
            "learning_rate": 0.0005,
            "scheduling": "exponential",
            "clip_grad_norm": 1.0,
            "updates": steps,
            "logging_freq": steps // _REPORTS,
            "validation_freq": steps * 10,
        },
        "model": {"tied_softmax": True, "encoder": stack, "decoder": stack},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, which holds parallel/")
    parser.add_argument("--peer", type=Path, required=True, help="JoeyNMT is installed here")
    parser.add_argument("--steps", type=int, default=4, help="steps between two speed reports")
    options = parser.parse_args()
    peer, steps = options.peer.resolve(), options.steps * _REPORTS
    if not (peer / "joeynmt").is_dir():
        install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", str(peer)]
        subprocess.run([*install, *_PEER], stdout=sys.stderr, check=True)
    train = options.data / "parallel" / "multi30k.train.tsv.gz"
    with TemporaryDirectory() as name:
        work = Path(name)
        model, best = ours(train, work, 3 * steps, "auto")
        hardware = record(model)["hardware"]
        speeds = {
            f"Dragoman, as it comes ({hardware})": best,
            "Dragoman in fp32": ours(train, work, steps, "fp32")[1],
            "JoeyNMT 2.3.0, as it comes (fp32)": (
                usual := joey(train, work, peer, model, steps, "fp32")
            ),
            "JoeyNMT, changed to bf16": joey(train, work, peer, model, steps, "bf16"),
        }
    rows = [[name, f"{speed:,.0f}", f"{speed / usual:.1f}x"] for name, speed in speeds.items()]
    print(table(["Trainer", "Target tokens a second", "Against JoeyNMT"], rows))
    print(f"\n{describe_machine()}")


if __name__ == "__main__":
    main()
