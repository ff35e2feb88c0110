"""The example-based engine on a real catalogue: `python -m benchmarks.examples LANG FILE ...`.

The files are PO or MO. A seeded half of their entries is approved in a memory. Each of the rest
that has a near match there is translated, and compared with its translator's text by edit rate.
"""

import argparse
import random
import tempfile
from pathlib import Path

import polib

from benchmarks.markdown import table
from benchmarks.scores import with_interval
from dragoman import Translator
from dragoman.evaluation.metrics import corpus_scores
from dragoman.languages import ENGLISH
from dragoman.segment import Segment

ENGINE = "local:google-t5/t5-small"


def read_entries(paths: list[Path]) -> list[tuple[str, str]]:
    files = (
        polib.mofile(p) if p.suffix == ".mo" else polib.pofile(p).translated_entries()
        for p in paths
    )
    entries = {e.msgid: e.msgstr for file in files for e in file if e.msgstr}
    return sorted(pair for pair in entries.items() if "\n" not in pair[0].strip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--most", type=int, default=300, help="How many near matches to take.")
    parser.add_argument("--show", type=int, default=0, help="Print this many of them.")
    options = parser.parse_args()
    entries = read_entries(options.files)
    random.Random(0).shuffle(entries)
    known, new = entries[::2], entries[1::2]
    with (
        tempfile.TemporaryDirectory() as folder,
        Translator(
            options.language, "en", engines=[ENGINE, "example"], memory=Path(folder, "memory")
        ) as translator,
    ):
        memory, course = translator.memory, translator.course(ENGLISH)
        assert memory is not None
        for source, translation in known:
            memory.approve(source, "en", options.language, translation)
        near = [
            (source, reference, matches[0])
            for source, reference in new
            if (matches := memory.similar(course.job(Segment(source)).query, as_examples=True))
        ][: options.most]
        decisions = translator.translate([source for source, _, _ in near])

    def texts_of(name: str) -> list[str]:
        return [next((c.text for c in d.candidates if c.name == name), "") for d in decisions]

    systems = {
        "t5-small's draft": texts_of(ENGINE),
        "The match, unrepaired": [match.translation for _, _, match in near],
        "The example engine": texts_of("example"),
        "The judge's choice": [decision.translation for decision in decisions],
    }
    references = [reference for _, reference, _ in near]
    for index, (source, reference, match) in enumerate(near[: options.show]):
        outputs = (texts[index] for texts in systems.values())
        print(source, match.source, reference, *outputs, "", sep="\n")
    rows = []
    for name, outputs in systems.items():
        rate = with_interval(corpus_scores(outputs, references, options.language, ("ter",))["ter"])
        exact = sum(map(str.__eq__, outputs, references)) / len(near)
        rows.append((name, rate, f"{exact:.0%}"))
    print(f"{len(near)} near matches, with {len(known):,} entries in the memory")
    print(table(("Text", "Edit rate (TER)", "Needs no edit"), rows))


if __name__ == "__main__":
    main()
