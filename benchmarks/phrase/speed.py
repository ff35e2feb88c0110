"""Loading, decoding, IBM Model 1 beside NLTK's, and growth with the corpus. All on one thread."""

import sys
import time
from pathlib import Path

from benchmarks.datasets import read_tsv
from benchmarks.markdown import table
from benchmarks.phrase.commands import multi30k, run, write_lines
from benchmarks.phrase.multi30k import trained_model
from benchmarks.processes import DRAGOMAN

_IBM1_PAIRS = 10_000
_IBM1_ITERATIONS = 5
_LOAD = """
import sys
from dragoman.engines.base import Request
from dragoman.engines.folders import open_local
from dragoman.languages import Language
pair = Language("en"), Language("de")
engine = open_local(sys.argv[1], {})
engine.prepare(*pair)
engine.translate([Request("A dog runs.", *pair)])
"""


def measure_speed(data: Path, work: Path) -> None:
    folder = trained_model(data, work)
    loading = min(
        (run(sys.executable, "-c", _LOAD, folder) for _ in range(3)), key=lambda r: r.seconds
    )
    rows = [("Starting Python, loading, and one sentence", str(loading)), *_growth(data, work)]
    print(table(("Measure", "Result"), [*rows, _decoding(data, folder), *_ibm1(data)]))


def _growth(data: Path, work: Path) -> list[tuple[str, str]]:
    """Without tuning, whose time depends on the dev set alone. Ten pairs show the fixed cost."""
    settings = write_lines(work / "untuned.toml", ["[tuning]", "rounds = 0"])
    pairs = [f"{row['en']}\t{row['de']}" for row in read_tsv(multi30k(data, "train"))]
    rows = []
    for size in (10, len(pairs) // 10, len(pairs)):
        corpus = write_lines(work / "part.tsv", ["en\tde", *pairs[:: len(pairs) // size]])
        options = "--data", corpus, "--pairs", "en-de", "--config", settings, "-o", work / "part"
        done = run(*DRAGOMAN, "train", "phrase", *options)
        rows.append((f"Training on {size:,} pairs, without tuning", str(done)))
    return rows


def _decoding(data: Path, folder: Path) -> tuple[str, str]:
    from dragoman.models.trained import read_trained
    from dragoman.statistical.folder import open_part
    from dragoman.statistical.system import PhraseSystem

    model = read_trained(folder)
    system = PhraseSystem.load(open_part(model, *model.pairs[0]))
    texts = [row["en"] for row in read_tsv(multi30k(data, "test"))]
    system.translate("A dog runs.")
    start = time.process_time()
    for text in texts:
        system.translate(text)
    return "Decoding, text to text", f"{len(texts) / (time.process_time() - start):.0f} a CPU s"


def _ibm1(data: Path) -> list[tuple[str, str]]:
    """From lists of words to probabilities. NLTK learns one direction, and Dragoman both."""
    from nltk.translate import AlignedSent, IBMModel1

    from dragoman.alignment.statistical.model import TranslationModel
    from dragoman.statistical.sentences import as_sentences

    corpus = read_tsv(multi30k(data, "train"))[:_IBM1_PAIRS]
    sources, targets = ([row[side].lower().split() for row in corpus] for side in ("en", "de"))
    TranslationModel(as_sentences(sources[:1]), as_sentences(targets[:1])).train_ibm1(1)
    start = time.process_time()
    TranslationModel(as_sentences(sources), as_sentences(targets)).train_ibm1(_IBM1_ITERATIONS)
    ours = time.process_time() - start
    start = time.process_time()
    IBMModel1(list(map(AlignedSent, targets, sources)), _IBM1_ITERATIONS)
    theirs = time.process_time() - start
    return [
        (f"IBM 1, {len(corpus):,} pairs, both directions", f"{ours:.3f} CPU s"),
        ("NLTK's, one direction", f"{theirs:.1f} CPU s: {theirs / ours:.0f} times as long"),
    ]
