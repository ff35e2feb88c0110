"""Everything that one run of the benchmark measured. A part that was left out stays empty."""

from dataclasses import dataclass, field

from benchmarks.speed.latency import Latency
from benchmarks.speed.slow_llm import Overlap
from benchmarks.speed.stability import Changed
from benchmarks.speed.throughput import Throughput


@dataclass
class Results:
    machine: str
    model: str
    versions: list[str]
    split: str
    lines: int
    systems: dict[str, Throughput] = field(default_factory=dict)
    signatures: dict[str, str] = field(default_factory=dict)
    help_seconds: float | None = None
    latency: dict[str, Latency] = field(default_factory=dict)
    llm: dict[str, Overlap] = field(default_factory=dict)
    stability: dict[str, Changed] = field(default_factory=dict)
