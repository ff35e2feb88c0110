"""Training and translating Multi30k with default settings."""

from pathlib import Path

from benchmarks.datasets import read_tsv
from benchmarks.markdown import table
from benchmarks.phrase.commands import multi30k, run, translate
from benchmarks.processes import DRAGOMAN


def trained_model(data: Path, work: Path) -> Path:
    if not (folder := work / "multi30k").exists():
        corpus = "--data", multi30k(data, "train"), "--dev", multi30k(data, "dev")
        done = run(*DRAGOMAN, "train", "phrase", *corpus, "--pairs", "en-de", "-o", folder)
        print(f"{done.messages}Trained and tuned in {done}")
    return folder


def measure_quality(data: Path, work: Path) -> None:
    folder, test = trained_model(data, work), read_tsv(multi30k(data, "test"))
    sources, references = ([row[language] for row in test] for language in ("en", "de"))
    systems = {
        "Phrase-based": (f"local:{folder}",),
        "Phrase-based, --effort fast": (f"local:{folder}", "--effort", "fast"),
        "Word for word": (f"dictionary:{folder}", "--effort", "fast"),
    }
    found = {
        name: translate(sources, "en-de", engine, work, *options)
        for name, (engine, *options) in systems.items()
    }
    from benchmarks.scores import with_interval
    from dragoman.evaluation.metrics import corpus_scores

    rows = []
    for name, (outputs, done) in found.items():
        lower = corpus_scores(outputs, references, "de", ("bleu",), lowercase=True)["bleu"]
        cased = corpus_scores(outputs, references, "de", ("bleu", "chrf"))
        figures = with_interval(lower)
        rows.append((name, figures, *(f"{s.value:.1f}" for s in cased.values()), str(done)))
    print(table(("System", "Lower-cased BLEU", "BLEU", "chrF", "The whole command"), rows))
    print(lower.signature)
