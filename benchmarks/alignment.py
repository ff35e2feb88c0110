"""Word alignment's error rate, how well tags land, and the search that chose `Linking`.

python -m benchmarks.alignment error-rate WORDS.jsonl.gz ...   # rows with `sure` and `possible`
python -m benchmarks.alignment tags UNITS.jsonl.gz   # rows with `source_span` and `target_span`
python -m benchmarks.alignment tune FILE ...   # of either kind
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path
from statistics import harmonic_mean

from benchmarks.datasets import sample
from dragoman.alignment.base import Link
from dragoman.alignment.contextual import ContextualAligner
from dragoman.alignment.linking import Linking, link_tokens
from dragoman.corpus.techniques.renderings import is_unbroken
from dragoman.formats.rows import read_rows
from dragoman.protection.tags.placing import place_tags
from dragoman.segment import Code, Segment

Gold = tuple[set[Link], set[Link]]


def error_rate(found: Iterable[set[Link]], gold: Iterable[Gold]) -> float:
    """Och and Ney's AER, in percent."""
    hits = total = 0
    for links, (sure, possible) in zip(found, gold, strict=True):
        hits += len(links & sure) + len(links & (sure | possible))
        total += len(links) + len(sure)
    return 100 * (1 - hits / total)


def measure_error_rate(path: Path) -> None:
    rows = list(read_rows(path))
    pairs = [(row.text("source").split(), row.text("target").split()) for row in rows]
    gold = [(_links(row.fields["sure"]), _links(row.fields["possible"])) for row in rows]
    aligner = ContextualAligner()
    aligner.load()
    start = time.process_time()
    found = [set(each.links) for each in aligner.align(pairs, *rows[0].pair())]
    seconds = time.process_time() - start
    print(f"{path.name}: AER {error_rate(found, gold):.1f}, {len(rows)} rows, {seconds:.1f} CPU s")


def measure_tags(path: Path) -> None:
    """Wrap one unit of each of 500 sentences, and see whether its translation gets the tags."""
    rows = [
        row
        for row in read_rows(path)
        if all(is_unbroken(tuple(row.fields[f"{side}_span"])) for side in ("source", "target"))
    ]
    rows = sample(rows, 500)
    exact = overlapping = 0
    for row in rows:
        source = _wrapped(row.text("source"), row.fields["source_span"])
        wanted = _wrapped(row.text("target"), row.fields["target_span"])
        start, end = source.index("<b>"), source.index("</b>")
        segment = Segment(
            source, codes=(Code(start, start + 3, "open"), Code(end, end + 4, "close"))
        )
        placed = place_tags(segment, row.text("target"), *row.pair())
        exact += placed == wanted
        overlapping += bool(
            placed
            and placed.index("<b>") < wanted.index("</b>") - 3
            and wanted.index("<b>") < placed.index("</b>") - 3
        )
    print(f"{path.name}: exact {exact / len(rows):.1%}, overlapping {overlapping / len(rows):.1%}")


def tune(paths: Sequence[Path]) -> None:
    """Print the settings with the least error, summed over the files."""
    scorers = [_scorer(path) for path in paths]
    grid = product((25, 35, 50, 75), (0.03, 0.1, 0.2, 0.3), (0, 0.1, 0.2), (0, 0.05, 0.1))
    results = [([score(Linking(*values)) for score in scorers], values) for values in grid]
    for errors, values in sorted(results, key=lambda result: sum(result[0]))[:10]:
        print(*(f"{error:.1f}" for error in errors), Linking(*values))


def _scorer(path: Path) -> Callable[[Linking], float]:
    gold: dict[tuple[str, str], Gold] = defaultdict(lambda: (set(), set()))
    for row in read_rows(path):
        sure, possible = gold[row.text("source"), row.text("target")]
        sure |= _links(row.fields.get("sure", []))
        possible |= _links(row.fields.get("possible", []))
        possible.update(
            product(row.fields.get("source_span", []), row.fields.get("target_span", []))
        )
    pairs = sample(sorted(gold), 200)
    wanted = [gold[pair] for pair in pairs]
    tokens = ContextualAligner().read([side.split() for pair in pairs for side in pair])
    error = error_rate if any(sure for sure, _ in wanted) else unit_error

    def score(linking: Linking) -> float:
        sides = zip(tokens[::2], tokens[1::2], strict=True)
        return error((set(link_tokens(*both, linking).links) for both in sides), wanted)

    return score


def unit_error(found: Iterable[set[Link]], gold: Iterable[Gold]) -> float:
    """100 less the F-measure, for units that show which words belong together but not how.

    A link is right if it lies in a unit, and a unit's word is found if it has a right link. Not
    every word is in a unit, so a link counts only if one of its words is.
    """
    rows = [_counts(links, units) for links, (_, units) in zip(found, gold, strict=True)]
    right, judged, reached, words = map(sum, zip(*rows, strict=True))
    return 100 - 100 * harmonic_mean([right / judged, reached / words])


def _counts(links: set[Link], gold: set[Link]) -> list[int]:
    """Right links, judged links, found words, and words in units."""
    words = _words(gold)
    judged = [link for link in links if _words({link}) & words]
    return [len(links & gold), len(judged), len(_words(links & gold)), len(words)]


def _words(links: set[Link]) -> set[tuple[int, int]]:
    return {word for link in links for word in enumerate(link)}


def _links(listed: list[list[int]]) -> set[Link]:
    return {(i, j) for i, j in listed}


def _wrapped(text: str, span: Sequence[int]) -> str:
    words = text.split(" ")
    words[span[0]] = "<b>" + words[span[0]]
    words[span[-1]] += "</b>"
    return " ".join(words)


if __name__ == "__main__":
    tasks = {"error-rate": measure_error_rate, "tags": measure_tags}
    parser = argparse.ArgumentParser(description="Measure word alignment and tag placement.")
    parser.add_argument("task", choices=[*tasks, "tune"])
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()
    if arguments.task == "tune":
        tune(arguments.files)
    else:
        for file in arguments.files:
            tasks[arguments.task](file)
