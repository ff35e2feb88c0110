"""The command: `python -m benchmarks.speed DATA`."""

import logging
from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path

import click

from benchmarks.datasets import sample
from benchmarks.machine import describe_machine
from benchmarks.processes import BenchmarkError
from benchmarks.speed import peers, report, systems, throughput
from benchmarks.speed.corpus import NEWS, Line, read_lines
from benchmarks.speed.latency import measure_help, measure_latency
from benchmarks.speed.results import Results
from benchmarks.speed.slow_llm import measure_overlap
from benchmarks.speed.stability import measure_stability

PARTS = [*systems.TITLES, "latency", "llm", "stability"]
log = logging.getLogger("benchmark")


def _parse_parts(_context: click.Context, _option: click.Parameter, text: str | None) -> list[str]:
    names = [name.strip() for name in text.split(",")] if text else PARTS
    if unknown := [name for name in names if name not in PARTS]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(PARTS)}")
    return names


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--split", type=click.Choice(list(NEWS)), default="test", help="Tune on train.")
@click.option("--only", metavar="A,B", callback=_parse_parts, help=f"Of {', '.join(PARTS)}.")
@click.option("--lines", type=click.IntRange(1), help="Take a fixed sample of this many lines.")
@click.option(
    "--repeats",
    type=click.IntRange(1),
    default=3,
    help="Runs of each system, of which the median counts. Argos runs once.",
)
@click.option(
    "--json",
    "json_path",
    type=click.Path(dir_okay=False, path_type=Path),
    default="build/benchmarks/speed.json",
    help="Where to write the results.",
)
def main(
    data: Path, split: str, only: list[str], lines: int | None, repeats: int, json_path: Path
) -> None:
    """Time Dragoman and its peers as whole processes. DATA holds replay/ and parallel/."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        json_path.parent.mkdir(parents=True, exist_ok=True)
        results = measure(sample(read_lines(data, split), lines), split, only, repeats)
        click.echo(report.as_markdown(results))
        json_path.write_text(report.as_json(results), encoding="utf-8")
    except (BenchmarkError, OSError) as error:
        raise click.ClickException(str(error)) from error
    log.info("Wrote %s", json_path)


def measure(lines: list[Line], split: str, parts: Collection[str], repeats: int) -> Results:
    if any(name in parts for name in (*systems.PEERS, "latency")):
        peers.install_peers()
    model = systems.fetch_model()
    results = Results(
        machine=describe_machine(),
        model=f"{systems.MODEL} at {model.manifest.revision[:7]}",
        versions=[f"dragoman=={version('dragoman')}", *peers.requirements()],
        split=split,
        lines=len(lines),
    )
    sources = [line.source for line in lines]
    # The short parts come first, so that a fault shows before the long wait.
    if "latency" in parts:
        log.info("Timing single sentences")
        results.help_seconds = measure_help()
        results.latency = measure_latency(model.folder, sources)
    if "llm" in parts:
        log.info("Timing calls to a slow LLM")
        results.llm = measure_overlap()
    if "stability" in parts:
        log.info("Repeating and shuffling the input")
        results.stability = measure_stability(sources)
    commands = systems.commands(model.folder)
    if chosen := {name: command for name, command in commands.items() if name in parts}:
        runs = throughput.run_in_turn(chosen, sources, repeats)
        references = [line.reference for line in lines]
        results.systems, results.signatures = throughput.score(runs, references)
    return results


if __name__ == "__main__":
    main()
