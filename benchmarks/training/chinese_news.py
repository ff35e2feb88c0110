"""Chinese news to English, with and without masks for numbers, dates and names.

It starts from the two first-stage models of short_chinese, which take --minutes each unless the
work folder has them. Four models then learn the news too, for --second-minutes each.
"""

import calendar
import re
from collections.abc import Sequence
from pathlib import Path

from benchmarks.datasets import sample
from benchmarks.machine import describe_machine
from benchmarks.markdown import table
from benchmarks.scores import with_interval
from benchmarks.training import chinese_arms as arms
from benchmarks.training.runs import Workshop, arguments, columns
from dragoman.evaluation.carried import Carried
from dragoman.evaluation.lengths import length_groups
from dragoman.evaluation.metrics import corpus_scores
from dragoman.evaluation.scored import Scored, rate
from dragoman.languages import parse_language
from dragoman.protection.generalising import HAN_DATE
from dragoman.protection.names import personal_names
from dragoman.quantities import find_losses, find_quantities

_CHINESE, _ENGLISH = parse_language("zh"), parse_language("en")
_TRAINING = "[training]\nseed = 1\nlearning_rate = 0.003\nvalidations = 4\n"
_SHOWN = "2019年3月5日，王晓明说公司投资了3.5亿元，雇用了1.2万人。"

# The architecture, whether it generalises, and any further stage.
System = tuple[str, bool, str]


def train_all(
    workshop: Workshop, data: Path, minutes: float, further_minutes: float | None
) -> dict[System, Path]:
    corpus, models = arms.corpus_of(workshop, data, "tatoeba", "news"), {}
    for architecture, kind in arms.KINDS.items():
        start = arms.base(workshop, data, architecture)
        for generalises in (False, True):
            name = f"{start.name}-news{'-generalised' * generalises}"
            config = f"{_TRAINING}[data]\ngeneralise = {str(generalises).lower()}\n"
            model = workshop.train(
                name, kind, corpus.train, "zh-en", corpus.dev, config, start, minutes
            )
            models[architecture, generalises, ""] = model
            if further_minutes:
                stages = arms.second_stages(workshop, architecture, model, corpus, further_minutes)
                models |= {(architecture, generalises, label): m for label, m in stages.items()}
    return models


def myriads_kept(sources: Sequence[str], outputs: Sequence[str]) -> Scored:
    """Amounts written with 万 or 亿 whose value the translation has, in any notation."""
    counts = []
    for source, output in zip(sources, outputs, strict=True):
        found = (each for each in find_quantities(source, _CHINESE) if each.required)
        amounts = {each.span for each in found if {"万", "亿"} & set(each.text)}
        losses = find_losses(source, output, _CHINESE, _ENGLISH) if amounts else ()
        counts.append((len(amounts - {loss.quantity.span for loss in losses}), len(amounts)))
    return rate(counts)


def pinyin_kept(
    sources: Sequence[str], outputs: Sequence[str], references: Sequence[str]
) -> Scored:
    """Chinese names that the reference spells in pinyin, and the translation does too."""
    counts = []
    for source, output, reference in zip(sources, outputs, references, strict=True):
        names = {name for _, name in personal_names(source) if name in reference}
        counts.append((sum(name in output for name in names), len(names)))
    return rate(counts)


def dates_kept(sources: Sequence[str], outputs: Sequence[str], references: Sequence[str]) -> Scored:
    """Chinese dates whose month, day and year the reference has, and the translation too."""
    counts = []
    for source, output, reference in zip(sources, outputs, references, strict=True):
        dates = [date for date in HAN_DATE.finditer(source) if _has_date(reference, date)]
        counts.append((sum(_has_date(output, date) for date in dates), len(dates)))
    return rate(counts)


def _has_date(text: str, date: re.Match[str]) -> bool:
    figures = {int(date[part]) for part in ("year", "day") if date[part]}
    has_month = calendar.month_abbr[int(date["month"])] in text
    return has_month and figures <= set(map(int, re.findall(r"\d+", text)))


def label(system: System) -> str:
    architecture, generalises, stage = system
    return ", ".join(filter(None, [architecture, "generalised" * generalises, stage]))


def quality_table(scores: dict[System, dict[str, Scored]], sources: Sequence[str]) -> str:
    groups = length_groups(sources, _CHINESE, (10, 20, 30, 40))
    header = ["Model", "BLEU", "Less the model without masks", "chrF", "Failed, %"]
    header += [f"{band} words ({len(lines)})" for band, lines in groups.items()]
    rows = [
        [
            label(system),
            with_interval(found["bleu"]),
            arms.change(scores[system[0], False, system[2]]["bleu"], found["bleu"]),
            with_interval(found["chrf"]),
            f"{found['failed'].value:.1f}",
            *(f"{found['bleu'].of(lines).value:.1f}" for lines in groups.values()),
        ]
        for system, found in scores.items()
    ]
    return table(header, rows)


def carried_table(
    outputs: dict[str, Sequence[str]], sources: Sequence[str], references: Sequence[str]
) -> str:
    carried = Carried(_ENGLISH, references, sources, _CHINESE)
    kept = {
        name: carried.score(lines)
        | {"年月日 dates": dates_kept(sources, lines, references)}
        | {"万 and 亿": myriads_kept(sources, lines)}
        | {"pinyin names": pinyin_kept(sources, lines, references)}
        for name, lines in {**outputs, "The reference": references}.items()
    }
    counts = {kind: each.statistics[:, 1].sum() for kind, each in kept["The reference"].items()}
    kinds = [kind for kind, count in counts.items() if count]
    rows = [[name, *(f"{found[kind].value:.0f}" for kind in kinds)] for name, found in kept.items()]
    return table(["Carried over, %", *(f"{kind} ({counts[kind]:.0f})" for kind in kinds)], rows)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--second-minutes", type=float, help="default: half of --minutes")
    parser.add_argument(
        "--further-minutes", type=float, help="adds coverage and adversarial stages: 16 models"
    )
    parser.add_argument("--lines", type=int, help="test on a sample of this many")
    options = parser.parse_args()
    workshop = Workshop(options.work, options.minutes)
    minutes = options.second_minutes or options.minutes / 2
    models = train_all(workshop, options.data, minutes, options.further_minutes)
    test = columns(arms.split_of(options.data, "news", "test"))
    sources, references = (sample(test[language], options.lines) for language in ("zh", "en"))
    outputs, scores, examples = {}, {}, []
    for system, model in models.items():
        # Through the whole command, since protection is what writes the masks back.
        *lines, example = workshop.translate(model, [*sources, _SHOWN], "zh", "en")
        # A line that fails comes back as it was, which must not count as carrying its numbers.
        lines = ["" if line == text else line for line, text in zip(lines, sources, strict=True)]
        outputs[label(system)] = lines
        scores[system] = corpus_scores(lines, references, _ENGLISH, ("bleu", "chrf"))
        scores[system]["failed"] = rate([(not line, 1) for line in lines])
        examples.append([label(system), example])
    print(quality_table(scores, sources), carried_table(outputs, sources, references), sep="\n\n")
    print(f"\n{table(['Model', _SHOWN], examples)}")
    print(
        f"\n{options.minutes:g} minutes on short sentences and then {minutes:g} with the news; "
        f"{len(sources):,} test lines; {describe_machine()}"
    )


if __name__ == "__main__":
    main()
