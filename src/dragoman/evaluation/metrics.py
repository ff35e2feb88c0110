"""BLEU, chrF and TER, as sacreBLEU gives them, with the tokenisers that suit a language."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from dragoman.errors import UsageError, install_command
from dragoman.evaluation import formulas
from dragoman.evaluation.scored import Scored
from dragoman.evaluation.significance import difference, interval
from dragoman.evaluation.ter import count_edits
from dragoman.languages import Language, parse_language

__all__ = ["METRICS", "Metrics", "corpus_scores", "difference", "interval"]

#: One reference's lines, or several references', each with a line for every segment.
References = Sequence[str] | Sequence[Sequence[str]]

_FORMULAS = {"bleu": formulas.bleu, "chrf": formulas.chrf, "ter": formulas.ter}
METRICS = tuple(_FORMULAS)
_CHINESE = ("Hans", "Hant", "Hani")
# Written with no spaces between words.
_RUNNING = ("Thai", "Laoo", "Khmr", "Mymr", "Tibt", "Yiii")


class Metrics:
    """With `lowercase`, BLEU and chrF ignore letter case. TER always does, as in sacreBLEU."""

    def __init__(
        self, target: Language | str, lowercase: bool = False, tokeniser: str | None = None
    ) -> None:
        language = parse_language(target)
        tokeniser = tokeniser or tokeniser_for(language)
        try:
            bleu = BLEU(lowercase=lowercase, tokenize=tokeniser)
        except RuntimeError:
            command = install_command(f"sacrebleu[{tokeniser[:2]}]")
            raise UsageError(f"the tokeniser {tokeniser} needs MeCab: run `{command}`") from None
        self._ter = _QuickTer(language)
        self._metrics = {"bleu": bleu, "chrf": CHRF(lowercase=lowercase), "ter": self._ter}

    def score(self, name: str, outputs: Sequence[str], references: References) -> Scored:
        return self.score_systems(name, [outputs], references)[0]

    def score_systems(
        self, name: str, systems: Sequence[Sequence[str]], references: References
    ) -> list[Scored]:
        metric, streams = self._metrics[name], as_streams(references)
        check_counts(systems, streams)
        rows = np.array(list(_statistics(metric, systems, streams)), dtype=np.float64)
        metric.num_refs = len(streams)
        formula, signature = _FORMULAS[name], str(metric.get_signature())
        return [Scored(rows[:, index], formula, signature) for index in range(len(systems))]

    def words(self, text: str) -> list[str]:
        """What TER counts edits in."""
        return self._ter._preprocess_segment(text).split()


def corpus_scores(
    outputs: Sequence[str],
    references: References,
    target: Language | str,
    names: Sequence[str] = METRICS,
    lowercase: bool = False,
) -> dict[str, Scored]:
    metrics = Metrics(target, lowercase)
    return {name: metrics.score(name, outputs, references) for name in names}


def tokeniser_for(language: Language) -> str:
    """BLEU's. None needs a download or a further package, so a score is the same everywhere."""
    if language.writing in _CHINESE:
        return "zh"
    return "char" if language.writing in ("Jpan", "Kore", "Hang", *_RUNNING) else "13a"


def as_streams(references: References) -> list[Sequence[str]]:
    lines = [each for each in references if isinstance(each, str)]
    return [lines] if lines else list(references)


def check_counts(systems: Sequence[Sequence[str]], references: Sequence[Sequence[str]]) -> None:
    if not references or not references[0]:
        raise UsageError("there is no reference to score against")
    for lines in (*systems, *references):
        if len(lines) != len(references[0]):
            raise UsageError(f"{len(lines)} lines cannot be scored against {len(references[0])}")


def _statistics(
    metric: Metric, systems: Sequence[Sequence[str]], references: Sequence[Sequence[str]]
) -> Iterator[list[list[float]]]:
    """A segment at a time, since sacreBLEU's cache of references takes 50 kB a line for chrF."""
    prepared = metric._preprocess_segment
    for outputs, lines in zip(
        zip(*systems, strict=True), zip(*references, strict=True), strict=True
    ):
        wanted = metric._extract_reference_info([prepared(line) for line in lines])
        found = {
            output: metric._compute_segment_statistics(prepared(output), wanted)
            for output in set(outputs)
        }
        yield [found[output] for output in outputs]


class _QuickTer(TER):
    def __init__(self, language: Language) -> None:
        is_asian = language.writing in (*_CHINESE, "Jpan")
        super().__init__(normalized=is_asian, asian_support=is_asian)
        # sacreBLEU has no option for these scripts, and would take a whole clause for one word.
        self._by_character = language.writing in _RUNNING
        if self._by_character:
            self.tokenizer_signature = "char"

    def _preprocess_segment(self, sent: str) -> str:
        return super()._preprocess_segment(" ".join(sent) if self._by_character else sent)

    def _compute_segment_statistics(
        self, hypothesis: str, ref_kwargs: dict[str, Any]
    ) -> list[float]:
        words, references = hypothesis.split(), ref_kwargs["ref_words"]
        edits = min(count_edits(words, reference) for reference in references)
        return [edits, sum(map(len, references)) / len(references)]
