"""What Multi30k's German side alone adds to t5-small."""

from pathlib import Path

from benchmarks.datasets import read_tsv, sample
from benchmarks.markdown import table
from benchmarks.phrase.commands import multi30k, run, translate, write_lines
from benchmarks.processes import DRAGOMAN
from dragoman.evaluation.metrics import corpus_scores, difference

_ENGINE = "local:google-t5/t5-small"


def measure_rescoring(data: Path, work: Path, sentences: int) -> None:
    dev, test = (sample(read_tsv(multi30k(data, split)), sentences) for split in ("dev", "test"))
    if not (folder := work / "rescored").exists():
        pairs = write_lines(work / "dev.tsv", ["en\tde", *(f"{r['en']}\t{r['de']}" for r in dev)])
        corpus = "--data", multi30k(data, "train"), "--dev", pairs, "--pairs", "en-de"
        done = run(*DRAGOMAN, "train", "language-model", *corpus, "--engine", _ENGINE, "-o", folder)
        print(f"{done.messages}Trained and tuned in {done}")
    sources, references = ([row[language] for row in test] for language in ("en", "de"))
    rows, first = [], None
    for name, engine in (("t5-small", _ENGINE), ("Rescored", f"local:{folder}")):
        outputs, done = translate(sources, "en-de", engine, work, "--effort", "fast")
        score = corpus_scores(outputs, references, "de", ("bleu",), lowercase=True)["bleu"]
        gain = difference(first := first or score, score)
        rows.append((name, f"{score.value:.1f}", f"{gain.low:+.1f} to {gain.high:+.1f}", str(done)))
    print(table(("Engine", "Lower-cased BLEU", "Gain, 95%", "The whole command"), rows))
