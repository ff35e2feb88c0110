"""`python -m benchmarks.features` prints the table in docs/feature-speed.md."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack

import click

from benchmarks.features import judging, projects, translating, workshop
from benchmarks.features.timing import INTERFACES, Bench
from benchmarks.machine import describe_machine
from benchmarks.markdown import table

FEATURES = [*translating.FEATURES, *projects.FEATURES, *judging.FEATURES, *workshop.FEATURES]
_TITLES = {"library": "Library", "command": "Command", "http": "HTTP"}
# Ten times the input may take this many times as long, and an interface this many times the
# library's time for it, before a row is marked. Differences under a quarter second are noise.
_MOST_GROWTH, _MOST_GAP, _NOISE = 13, 2, 0.25


def marks(usual: Mapping[str, float], tenfold: Mapping[str, float]) -> Iterator[str]:
    added = {name: tenfold[name] - usual[name] for name in usual}
    for name in usual:
        if tenfold[name] > _MOST_GROWTH * usual[name] + _NOISE:
            yield f"{_TITLES[name]} grows"
        if added[name] > _MOST_GAP * added.get("library", added[name]) + _NOISE:
            yield f"{_TITLES[name]} gap"


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--only", metavar="A,B", default="", help="Features whose names start so.")
@click.option("--through", type=click.Choice(INTERFACES), multiple=True, help="Default: all.")
@click.option("--scale", type=click.IntRange(1), default=1, help="Multiply every size by this.")
@click.option("--cpu", is_flag=True, help="Give CPU seconds, for a busy machine. Linux only.")
def main(only: str, through: tuple[str, ...], scale: int, cpu: bool) -> None:
    """Time each feature at a usual size and at ten times that."""
    starts = tuple(name.strip() for name in only.lower().split(","))
    if not (chosen := [each for each in FEATURES if each.name.lower().startswith(starts)]):
        raise click.UsageError(f"choose among: {'; '.join(each.name for each in FEATURES)}")
    interfaces, rows = list(through or INTERFACES), []
    with ExitStack() as cleanup:
        bench = Bench(cleanup, cpu)
        for feature in chosen:
            size = scale * feature.size
            usual, tenfold = bench.measure(feature, interfaces, [size, 10 * size])
            cells = [f"{usual[i]:.2f} / {tenfold[i]:.2f}" if i in usual else "" for i in interfaces]
            marked = ", ".join(marks(usual, tenfold))
            rows.append([feature.name, f"{size:,} {feature.unit}", *cells, marked])
            click.echo("  ".join(rows[-1]), err=True)
    click.echo(f"{'CPU seconds' if cpu else 'Seconds'} at 1x / 10x. {describe_machine()}.\n")
    click.echo(table(["Feature", "1x", *map(_TITLES.get, interfaces), "Marks"], rows))


if __name__ == "__main__":
    main()
