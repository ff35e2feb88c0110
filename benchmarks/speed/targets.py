"""The project's targets, checked against whatever was measured."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.speed.results import Results
from benchmarks.speed.systems import PEERS

#: On fewer lines, starting up weighs too much in a speed, and chance in a chrF.
FEWEST_LINES = 1000
# Dragoman's system, its peer, and the least multiple of that peer's speed.
SPEEDS = [("default", "beam", 2), ("default", "argos", 10), ("fast", "greedy", 0.8)]
# The same, and how far its chrF may fall short.
QUALITIES = [("default", "beam", 0.2), ("fast", "greedy", 0.3)]

_COMPARISONS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}


@dataclass(frozen=True)
class Target:
    name: str
    measured: float
    comparison: str
    bound: float
    #: Formats the measurement and the bound.
    pattern: str

    @property
    def met(self) -> bool:
        return bool(_COMPARISONS[self.comparison](self.measured, self.bound))


def targets(results: Results) -> Iterator[Target]:
    systems = results.systems
    for ours, peer, multiple in SPEEDS:
        if ours in systems and peer in systems:
            ratio = systems[ours].lines_per_second / systems[peer].lines_per_second
            yield Target(f"{ours}: speed over {peer}", ratio, "at least", multiple, "{:.2f}x")
    for ours, peer, allowance in QUALITIES:
        if ours in systems and peer in systems:
            gap = systems[ours].chrf - systems[peer].chrf
            yield Target(f"{ours}: chrF less {peer}", gap, "at least", -allowance, "{:+.2f}")
    for name, figures in systems.items():
        if name not in PEERS and (peak := figures.peak_megabytes) is not None:
            yield Target(f"{name}: peak memory", peak, "under", 1500, "{:,.0f} MB")
    if latency := results.latency:
        share = latency["default"].warm_median / latency["argos"].warm_median
        yield Target("one warm sentence: share of argos's time", share, "at most", 0.5, "{:.0%}")
    if results.help_seconds:
        yield Target("--help", results.help_seconds, "under", 0.3, "{:.2f} s")
    for name, overlap in results.llm.items():
        share = overlap.seconds / overlap.serial_seconds
        yield Target(f"{name}: slow LLM, share of serial time", share, "under", 0.1, "{:.1%}")
    for name, changed in results.stability.items():
        yield Target(f"{name}: changed on a second run", changed.second_run, "at most", 0, "{:.2%}")
        yield Target(f"{name}: changed when shuffled", changed.shuffled, "at most", 0.01, "{:.2%}")
