"""`dragoman techniques label` on Zhai et al.'s TED test and annotation guide, and its speed.

python -m benchmarks.techniques quality DATA   # DATA holds the folder techniques
python -m benchmarks.techniques speed DATA
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.machine import describe_machine
from benchmarks.markdown import table
from benchmarks.processes import DRAGOMAN, Finished, time_process
from dragoman.formats.rows import encode_row, read_rows
from dragoman.techniques.names import FIGURATIVE, TECHNIQUES
from dragoman.training.techniques.figures import confusion, summarise

TED = "techniques/ted.en-fr.test.jsonl.gz"
GUIDE = "techniques/guide.en-zh.test.jsonl.gz"
RESAMPLES = 1000

Fields = dict[str, Any]


def run(rows: list[Fields], *arguments: str) -> Finished:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.jsonl")
        path.write_bytes(b"".join(map(encode_row, rows)))
        return time_process([*DRAGOMAN, "techniques", *arguments, path])


def two_sided(path: Path) -> list[Fields]:
    rows = [row.fields for row in read_rows(path)]
    return [
        row
        for row in rows
        if row["source_span"] and row["target_span"] and row["technique"] != FIGURATIVE
    ]


def measure_quality(data: Path) -> None:
    lines = []
    for name in (TED, GUIDE):
        rows = two_sided(data / name)
        printed = map(json.loads, run(rows, "label").output.splitlines())
        labelled, predicted = (
            np.array([TECHNIQUES.index(row["technique"]) for row in each])
            for each in (rows, printed)
        )
        _, sentences = np.unique([row["source"] for row in rows], return_inverse=True)
        count = sentences.max() + 1
        draws = np.random.default_rng(0).multinomial(count, np.ones(count) / count, RESAMPLES)
        whole, *resampled = (
            summarise("label", confusion(TECHNIQUES, labelled, predicted, weights[sentences]))
            for weights in (np.ones(count), *draws)
        )
        cells = []
        for key in ("two_way", "five_way", "accuracy", "majority"):
            low, high = np.quantile([figures[key] for figures in resampled], [0.025, 0.975])
            cells.append(f"{whole[key]:.1%} ({100 * low:.1f} to {100 * high:.1f})")
        lines.append([Path(name).name, f"{len(rows):,}", *cells])
    print(table(["", "Units", "Literal or not", "Five classes", "Accuracy", "Majority"], lines))


def measure_speed(data: Path) -> None:
    rows = two_sided(data / TED)
    apart = list({row["source"]: row for row in rows}.values())
    plain = [{key: row[key] for key in ("pair", "source", "target")} for row in apart]
    jobs = [
        ("`label`, all units of each sentence", rows, ["label"]),
        ("`label`, one unit of each sentence", apart, ["label"]),
        ("`label`, plain sentences", plain, ["label"]),
        ("`predict`", rows, ["predict"]),
        ("`predict --architecture 3`", rows, ["predict", "--architecture", "3"]),
    ]
    run(rows[:1], "label")  # The encoder is fetched before the clock starts.
    lines = []
    for name, given, arguments in jobs:
        finished = run(given, *arguments)
        answers = map(json.loads, finished.output.splitlines())
        units = sum(len(answer.get("units", [answer])) for answer in answers)
        peak = f"{finished.peak_megabytes:,.0f}" if finished.peak_megabytes else "-"
        lines.append([name, f"{units:,}", f"{units / finished.seconds:,.0f}", peak])
    print(describe_machine())
    print(table(["Start-up included", "Units", "Units a second", "Peak MB"], lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["quality", "speed"])
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    {"quality": measure_quality, "speed": measure_speed}[arguments.measure](arguments.data)


if __name__ == "__main__":
    main()
