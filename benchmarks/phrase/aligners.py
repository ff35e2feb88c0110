"""The statistical aligner beside eflomal: the same tokens, both directions, and symmetrised alike.

eflomal is under the GPL, so it is only run as a program.
"""

import json
import sys
from pathlib import Path

import numpy as np

from benchmarks.alignment import error_rate
from benchmarks.datasets import read_jsonl, read_tsv
from benchmarks.markdown import table
from benchmarks.phrase.commands import run, write_lines
from benchmarks.processes import DRAGOMAN, Finished
from dragoman.alignment.base import Link
from dragoman.languages import parse_language
from dragoman.statistical.tokens import Tokeniser, bare

# The gold sets are too small to learn from alone.
_CORPORA = {"en-fr": "multi30k.train", "zh-en": "news.zh-en.train"}


def compare_aligners(data: Path, work: Path, eflomal: Path | None) -> None:
    results = []
    for pair, name in _CORPORA.items():
        gold = read_jsonl(data / "alignment" / f"words.{pair}.test.jsonl.gz")
        pairs = [(row["source"].lower(), row["target"].lower()) for row in gold]
        pairs += _tokenised(data / "parallel" / f"{name}.tsv.gz", pair)
        found = {"Dragoman": _ours(pair, pairs, work)}
        if eflomal:
            found["eflomal"] = _eflomal(pairs, len(gold), work, eflomal)
        wanted = [({*map(tuple, row["sure"])}, {*map(tuple, row["possible"])}) for row in gold]
        for aligner, (links, done) in found.items():
            errors = error_rate(links[: len(gold)], wanted)
            results.append((pair, f"{len(pairs):,}", aligner, f"{errors:.1f}", str(done)))
    print(table(("Pair", "Sentences", "Aligner", "AER", "The whole command"), results))


def _tokenised(path: Path, pair: str) -> list[tuple[str, ...]]:
    sides = {side: Tokeniser(parse_language(side)) for side in pair.split("-")}
    return [
        tuple(" ".join(map(bare, each.split(row[side]))).lower() for side, each in sides.items())
        for row in read_tsv(path)
    ]


def _ours(pair: str, pairs: list[tuple[str, ...]], work: Path) -> tuple[list[set[Link]], Finished]:
    rows = (json.dumps({"pair": pair, "source": s, "target": t}) for s, t in pairs)
    file = write_lines(work / "pairs.jsonl", rows)
    done = run(*DRAGOMAN, "align", "words", file, "--aligner", "statistical")
    return [{*map(tuple, json.loads(line)["links"])} for line in done.output.splitlines()], done


def _eflomal(
    pairs: list[tuple[str, ...]], count: int, work: Path, installed: Path
) -> tuple[list[set[Link]], Finished]:
    sources, targets = (write_lines(work / f"side{n}", (p[n] for p in pairs)) for n in range(2))
    forward, backward = work / "forward", work / "backward"
    files = "-s", sources, "-t", targets, "-f", forward, "-r", backward, "--overwrite"
    program = installed / "bin" / "eflomal-align"
    done = run(sys.executable, program, *files, environment={"PYTHONPATH": str(installed)})
    lines = (path.read_text().splitlines()[:count] for path in (forward, backward))
    return list(map(_symmetrised, pairs, *lines)), done


def _symmetrised(pair: tuple[str, ...], forward: str, backward: str) -> set[Link]:
    from dragoman.alignment.statistical.expectation import UNLINKED
    from dragoman.alignment.statistical.symmetrising import symmetrised

    height, width = (len(side.split()) for side in pair)
    best = np.full(width, UNLINKED), np.full(height, UNLINKED)
    for way, line in enumerate((forward, backward)):
        for link in line.split():
            ends = [int(index) for index in link.split("-")]
            best[way][ends[1 - way]] = ends[way]
    return {*map(tuple, symmetrised(*best, np.array([0, height]), np.array([0, width])).tolist())}
