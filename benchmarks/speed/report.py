"""The results, as Markdown and as JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict, astuple

from benchmarks.markdown import table
from benchmarks.speed.results import Results
from benchmarks.speed.slow_llm import CALL_SECONDS, SEGMENTS
from benchmarks.speed.systems import PEERS, TITLES
from benchmarks.speed.targets import FEWEST_LINES, targets


def as_json(results: Results) -> str:
    checked = [
        {"name": each.name, "measured": each.measured, each.comparison: each.bound, "met": each.met}
        for each in targets(results)
    ]
    return json.dumps({**asdict(results), "targets": checked}, indent=2) + "\n"


def as_markdown(results: Results) -> str:
    return "\n\n".join(_paragraphs(results))


def _paragraphs(results: Results) -> Iterator[str]:
    yield (
        f"{results.lines:,} lines ({results.split}), English to German, with {results.model}.\n"
        f"{results.machine}.\n{', '.join(results.versions)}."
    )
    if results.systems:
        yield _systems_table(results)
        yield "\n".join(f"- {metric}: `{text}`" for metric, text in results.signatures.items())
    if results.latency:
        waits = [
            [TITLES[name], *(f"{1000 * seconds:,.0f} ms" for seconds in astuple(latency))]
            for name, latency in results.latency.items()
        ]
        yield table(["One sentence", "Warm, median", "Warm, mean", "From a cold start"], waits)
    for name, overlap in results.llm.items():
        yield (
            f"{name}: {SEGMENTS} segments and an LLM at {CALL_SECONDS} s a call take "
            f"{overlap.seconds:.1f} s. Its {overlap.calls:,} calls would take "
            f"{overlap.serial_seconds:.0f} s one after another."
        )
    rows = [
        [
            target.name,
            f"{target.comparison} {target.pattern.format(target.bound)}",
            target.pattern.format(target.measured),
            "met" if target.met else "MISSED",
        ]
        for target in targets(results)
    ]
    if rows:
        yield table(["Figure", "Target", "Measured", "Result"], rows)
    if results.lines < FEWEST_LINES:
        yield f"This is a trial only: the targets are set for {FEWEST_LINES:,} lines or more."


def _systems_table(results: Results) -> str:
    peers = {name: results.systems[name] for name in PEERS if name in results.systems}
    header = ["System", "Lines/s", *(f"× {name}" for name in peers)]
    header += ["chrF", "BLEU", "Peak MB", "Untranslated", "Seconds, each run"]
    rows = [
        [
            f"{name}: {TITLES[name]}",
            f"{figures.lines_per_second:.1f}",
            *(f"{figures.lines_per_second / peer.lines_per_second:.2f}" for peer in peers.values()),
            f"{figures.chrf:.2f}",
            f"{figures.bleu:.2f}",
            "unknown" if figures.peak_megabytes is None else f"{figures.peak_megabytes:,.0f}",
            str(figures.untranslated),
            ", ".join(f"{seconds:.1f}" for seconds in figures.seconds),
        ]
        for name, figures in results.systems.items()
    ]
    return table(header, rows)
