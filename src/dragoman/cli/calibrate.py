"""`dragoman calibrate`."""

from pathlib import Path

import click

from dragoman.cli.messages import say
from dragoman.cli.options import PATH, Number
from dragoman.cli.outputs import check_output
from dragoman.training.calibration import USUAL_CALLS, USUAL_SAMPLE


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
@click.option("-o", "--output", required=True, type=PATH, help="Where to write the profile.")
@click.option(
    "--calls",
    type=Number(0, 100),
    default=USUAL_CALLS,
    show_default=True,
    help="The mean calls a segment that the value policy should make beyond the draft.",
)
@click.option(
    "--sample",
    type=click.IntRange(10),
    default=USUAL_SAMPLE,
    show_default=True,
    help="How many rows the judge reads to learn when to stop. Records come from all rows.",
)
@click.option(
    "--fit-judge",
    is_flag=True,
    help="Also learn how the judge weighs its signals. It needs a --sample of 500 rows or more.",
)
def calibrate(
    files: tuple[Path, ...], output: Path, calls: float, sample: int, fit_judge: bool
) -> None:
    """Learn a profile from ratings.

    Each FILE is JSON Lines with `pair`, `source`, `candidates` (name to text) and `human` (name to
    rating; higher is better), on one scale for the file. Use the result with --profile.
    """
    from dragoman.errors import UsageError
    from dragoman.formats.output import written_whole
    from dragoman.judge.full import FullJudge
    from dragoman.profile import ANY_PAIR, load_profile
    from dragoman.training.calibration import fitting
    from dragoman.training.calibration.ratings import read_ratings

    check_output(output, files)
    rows = [row for file in files for row in read_ratings(file)]
    if fit_judge and min(sample, len(rows)) < fitting.FEWEST_FOR_JUDGE:
        raise UsageError(
            f"--fit-judge needs {fitting.FEWEST_FOR_JUDGE} rated rows, and a --sample of as many"
        )
    say(f"{len(rows):,} rated rows; judging {min(sample, len(rows)):,} of them")
    with written_whole(output) as stream:
        judge = FullJudge(load_profile(), always=True)
        profile = fitting.calibrate(rows, judge, calls=calls, sample=sample, fit_judge=fit_judge)
        stream.write(profile.to_json().encode())
    records = profile.records[ANY_PAIR]
    best = sorted(records, key=records.__getitem__, reverse=True)[:5]
    say(f"best records: {', '.join(f'{name} {records[name]:+.2f}' for name in best)}")
    say(f"wrote {output}: a call must promise a gain of {profile.stopping.price:.3f}")
