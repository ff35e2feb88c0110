"""Word for word, phrase-based and neural, on Cantonese, Hmong and Mongolian."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.markdown import table
from benchmarks.phrase.commands import run
from benchmarks.processes import DRAGOMAN
from benchmarks.training.four_languages import DIRECTIONS, write_splits
from dragoman import Translator
from dragoman.evaluation.metrics import corpus_scores


def compare_engines(data: Path, work: Path, neural: Sequence[Path]) -> None:
    """The `neural` models are those of `benchmarks.training.four_languages`."""
    splits = write_splits(data, work)
    if not (folder := work / "four-phrase").exists():
        corpus = "--data", *splits.train, "--dev", *splits.dev, "--pairs", ",".join(DIRECTIONS)
        done = run(*DRAGOMAN, "train", "phrase", *corpus, "-o", folder)
        print(f"{done.messages}Trained and tuned in {done}")
    engines = {"Word for word": f"dictionary:{folder}", "Phrase-based": f"local:{folder}"}
    engines |= {model.name: f"local:{model}" for model in neural}
    rows = []
    for name, lines in splits.tests.items():
        for source, target in (direction.split("-") for direction in DIRECTIONS):
            if source in lines and target in lines:
                scores = [_scores(engine, lines, source, target) for engine in engines.values()]
                rows.append((f"{source}-{target}", f"{name}, {len(lines[source])} lines", *scores))
    print(table(("chrF (BLEU)", "Test set", *engines), rows))


def _scores(engine: str, lines: dict[str, list[str]], source: str, target: str) -> str:
    with Translator(target, source, engines=engine, effort="fast") as translator:
        found = translator.translate(lines[source])
    outputs = [each.translation for each in found]
    chrf, bleu = corpus_scores(outputs, lines[target], target, ("chrf", "bleu")).values()
    refused = sum(each.status == "untranslated" for each in found)
    return f"{chrf.value:.1f} ({bleu.value:.1f})" + f", {refused} refused" * bool(refused)
