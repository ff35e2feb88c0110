"""Short Chinese to English: RNNSearch and a Transformer, then coverage and adversarial training.

It trains two models for --minutes each, and eight second stages for --second-minutes each.
"""

from pathlib import Path

from benchmarks.datasets import sample
from benchmarks.machine import describe_machine
from benchmarks.markdown import table
from benchmarks.scores import with_interval
from benchmarks.training import chinese_arms as arms
from benchmarks.training.runs import Workshop, arguments, columns, record
from dragoman.evaluation.coverage import coverage
from dragoman.evaluation.metrics import corpus_scores
from dragoman.evaluation.scored import Scored

_FIRST_STAGE = "first stage only"

# The architecture, and what followed its first stage.
System = tuple[str, str]


def train_all(workshop: Workshop, data: Path, minutes: float) -> dict[System, Path]:
    corpus, models = arms.corpus_of(workshop, data, "tatoeba"), {}
    for architecture in arms.KINDS:
        start = arms.base(workshop, data, architecture)
        stages = arms.second_stages(workshop, architecture, start, corpus, minutes)
        for label, model in {_FIRST_STAGE: start, **stages}.items():
            models[architecture, label] = model
            if label in (arms.CONTROL, "coverage"):
                models[architecture, f"{label}, penalty"] = arms.with_penalty(model)
    return models


def quality_table(scores: dict[System, dict[str, Scored]], models: dict[System, Path]) -> str:
    yardstick = scores[arms.RNNSEARCH, arms.CONTROL]["bleu"].value
    header = ["Model", "Second stage", "BLEU", "Less its control", "Over RNNSearch", "chrF"]
    rows = [
        [
            *system,
            with_interval(found["bleu"]),
            arms.change(scores[system[0], arms.CONTROL]["bleu"], found["bleu"]),
            f"{found['bleu'].value / yardstick - 1:+.0%}" if yardstick else "",
            f"{found['chrf'].value:.1f}",
            f"{record(models[system])['steps']:,}",
        ]
        for system, found in scores.items()
    ]
    return table([*header, "Steps"], rows)


def faults_table(scores: dict[System, dict[str, Scored]]) -> str:
    header = ["Model", "Second stage", "Over-translated, %", "Less its control"]
    rows = []
    for system, found in scores.items():
        control, row = scores[system[0], arms.CONTROL], list(system)
        for name in ("over_translation", "under_translation"):
            row += [f"{found[name].value:.1f}", arms.change(control[name], found[name])]
        rows.append(row)
    return table([*header, "Under-translated, %", "Less its control"], rows)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--second-minutes", type=float, help="default: 0.4 of --minutes")
    parser.add_argument("--lines", type=int, help="test on a sample of this many")
    options = parser.parse_args()
    workshop = Workshop(options.work, options.minutes)
    minutes = options.second_minutes or 0.4 * options.minutes
    models = train_all(workshop, options.data, minutes)
    test = columns(arms.split_of(options.data, "tatoeba", "test"))
    sources, references = (sample(test[language], options.lines) for language in ("zh", "en"))
    scores = {}
    for system, model in models.items():
        # Without protection, whose second tries would hide the loops that are counted here.
        outputs = workshop.translate(model, sources, "zh", "en", raw=True)
        quality = corpus_scores(outputs, references, "en", ("bleu", "chrf"))
        scores[system] = quality | coverage(outputs, references)
    print(quality_table(scores, models), faults_table(scores), sep="\n\n")
    print(
        f"\n{options.minutes:g} minutes and then {minutes:g} for each model; "
        f"{len(sources):,} test lines; {describe_machine()}"
    )


if __name__ == "__main__":
    main()
