"""English to German on Multi30k with the default settings, for the time given."""

from benchmarks.machine import describe_machine
from benchmarks.markdown import table
from benchmarks.scores import with_interval
from benchmarks.training.runs import Workshop, arguments, columns, record
from dragoman.evaluation.metrics import corpus_scores


def main() -> None:
    options = arguments(__doc__, minutes=15).parse_args()
    workshop = Workshop(options.work, options.minutes)
    train, dev, test = (
        options.data / "parallel" / f"multi30k.{split}.tsv.gz" for split in ("train", "dev", "test")
    )
    model = workshop.train(f"multi30k-{options.minutes:g}", "transformer", [train], "en-de", [dev])
    lines, run = columns(test), record(model)
    outputs = workshop.translate(model, lines["en"], "en", "de")
    scores = corpus_scores(outputs, lines["de"], "de", ("bleu", "chrf"), lowercase=True)
    header = ["`--minutes`", "Took", "Passes", "BLEU (95% interval)", "chrF"]
    row = [f"{options.minutes:g}", f"{run['seconds'] / 60:.1f} min", f"{run['epochs']:.0f}"]
    print(table(header, [[*row, with_interval(scores["bleu"]), f"{scores['chrf'].value:.1f}"]]))
    print(f"\n{scores['bleu'].signature}; trained on {run['hardware']}; {describe_machine()}")


if __name__ == "__main__":
    main()
