"""How long a user waits for one sentence, from Dragoman and from Argos."""

import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.datasets import sample
from benchmarks.processes import time_process
from benchmarks.speed import peers
from benchmarks.speed.systems import (
    DRAGOMAN,
    ENGINE,
    INPUT,
    OUTPUT,
    PROGRAMS,
    PROMPT,
    Command,
    commands,
    translate,
)

SENTENCE = "Your parcel will arrive tomorrow morning."
WARM_LINES = 100
REPEATS = 5


@dataclass(frozen=True)
class Latency:
    warm_median: float
    warm_mean: float
    #: For `SENTENCE` in a new process, with the model already on disk.
    cold_median: float


def measure_help() -> float:
    return statistics.median(time_process([DRAGOMAN, "--help"]).seconds for _ in range(REPEATS))


def measure_latency(model: Path, sources: Sequence[str]) -> dict[str, Latency]:
    program, cold = PROGRAMS / "one_by_one.py", commands(model)
    warm: dict[str, Command] = {
        "argos": [peers.PYTHON, program, "argos", model, PROMPT, INPUT, OUTPUT],
        "default": [sys.executable, program, "library", ENGINE, INPUT, OUTPUT],
    }
    # A repeated line would be answered from memory.
    lines = sample(list(dict.fromkeys(sources)), WARM_LINES)
    found = {}
    for name, command in warm.items():
        each = [float(seconds) for seconds in translate(command, lines).translations]
        starts = [translate(cold[name], [SENTENCE]).process.seconds for _ in range(REPEATS)]
        found[name] = Latency(
            statistics.median(each), statistics.fmean(each), statistics.median(starts)
        )
    return found
