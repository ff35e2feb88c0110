"""`dragoman evaluate` beside sacreBLEU's own command: five systems, with significance.

Usage: python -m benchmarks.evaluation DATA [--lines N]
"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.datasets import read_jsonl, sample
from benchmarks.machine import describe_machine
from benchmarks.markdown import table
from benchmarks.processes import BenchmarkError, time_process

SYSTEMS = 5
_UTF8 = {"PYTHONUTF8": "1"}
_METRICS = ("bleu", "chrf", "ter")


def write_files(data: Path, folder: Path, lines: int) -> list[str]:
    """Recorded translations into English, and their reference. Returns the systems' files."""
    rows = [row for path in sorted(data.glob("replay/*-en.*.gz")) for row in read_jsonl(path)]
    if len(rows) < lines:
        raise BenchmarkError(f"{data / 'replay'} has only {len(rows)} lines in English")
    rows = sample(rows, lines)
    names = list(rows[0]["candidates"])[:SYSTEMS]
    files = {name: [row["candidates"][name] for row in rows] for name in names}
    for name, texts in (files | {"reference": [row["references"][0] for row in rows]}).items():
        (folder / name).write_bytes("".join(" ".join(t.split()) + "\n" for t in texts).encode())
    return names


def largest_gaps(ours: dict[str, Any], theirs: str) -> dict[str, float]:
    """`theirs` is sacreBLEU's table, since its JSON fails on the bootstrap under numpy 2."""
    base, *others = (system["name"] for system in ours["systems"])
    tests = {(c["system"], c["against"], c["metric"]): c["p"] for c in ours["comparisons"]}
    intervals = [system["intervals"][metric] for system in ours["systems"] for metric in _METRICS]
    figures = {
        "score": (
            [system[metric] for system in ours["systems"] for metric in _METRICS],
            r"([\d.]+) \([\d.]+ ±",
        ),
        "interval's half-width": ([(high - low) / 2 for low, high in intervals], r"± ([\d.]+)\)"),
        "p": ([tests[name, base, m] for name in others for m in _METRICS], r"\(p = ([\d.]+)\)"),
    }
    return {
        what: max(
            abs(a - float(b)) for a, b in zip(values, re.findall(pattern, theirs), strict=True)
        )
        for what, (values, pattern) in figures.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds replay/")
    parser.add_argument("--lines", type=int, default=2000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        systems = write_files(given.data, folder, given.lines)
        ours = ["dragoman", "evaluate", *systems, "--ref", "reference", "--to", "en", "--json"]
        commands = {
            "dragoman evaluate": ours,
            "dragoman evaluate --test bootstrap": [*ours, "--test", "bootstrap"],
            # The quicker of its two tests.
            "sacrebleu -m bleu chrf ter --paired-bs": [
                *("sacrebleu", "reference", "-i", *systems, "-m", *_METRICS),
                *("--paired-bs", "--format", "text", "--width", "4"),
            ],
        }
        runs, rows = [], []
        for label, command in commands.items():
            runs.append(run := time_process([sys.executable, "-m", *command], folder, _UTF8))
            figures = run.seconds, run.cpu_seconds, run.peak_megabytes or 0
            rows.append([f"`{label}`", *(f"{figure:.1f}" for figure in figures)])
    usual, bootstrap, theirs = runs
    print(f"{SYSTEMS} systems, {given.lines:,} lines; {describe_machine()}\n")
    print(table(["Command", "Seconds", "CPU seconds", "Peak MB"], rows))
    print(f"\n{theirs.seconds / usual.seconds:.1f} times as fast. The largest differences:")
    for what, gap in largest_gaps(json.loads(bootstrap.output), theirs.output).items():
        print(f"  {what}: {gap:.4f}")


if __name__ == "__main__":
    main()
