"""What Ray costs on one machine, and a large job's size: `python -m benchmarks.cluster DATA`."""

import math
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.datasets import read_tsv, sample
from benchmarks.machine import describe_machine
from benchmarks.markdown import table
from benchmarks.plug_in import install_engine
from benchmarks.processes import BenchmarkError, time_process
from benchmarks.serving.mock_engine import MockEngine
from dragoman.models.pool import usable_cores

WORDS = 1_000_000_000
MOCK_LINES = 20_000
# The command, which at last prints the processor time of its own process alone.
PROGRAM = (
    "import atexit, time; atexit.register(lambda: print(time.process_time())); "
    "from dragoman.cli import main; main()"
)


@dataclass(frozen=True)
class Run:
    seconds: float
    driver_seconds: float
    output: bytes
    # Of the output, the lock and the memory.
    disk_bytes: int


def translate(lines: list[str], options: list[str], variables: dict[str, str] | None = None) -> Run:
    """A first run, with default settings and so with a memory."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in.txt").write_bytes("".join(f"{line}\n" for line in lines).encode())
        command = [sys.executable, "-c", PROGRAM, "translate", "in.txt", "-o", "out/de.txt"]
        command += ["--from", "en", "--to", "de", "--memory", "out/memory.sqlite", *options]
        done = time_process(command, folder, variables, statuses=(0, 3))
        size = sum(map(os.path.getsize, (folder / "out").iterdir()))
        return Run(done.seconds, float(done.output), (folder / "out/de.txt").read_bytes(), size)


def driver_pace(lines: list[str], ray: list[str], idle: Run) -> float:
    """Lines for a second of the driver's time, with an engine that takes none."""
    with tempfile.TemporaryDirectory() as site:
        variables = install_engine(Path(site), "mock", MockEngine)
        run = translate(lines, ["--engine", "mock", "--effort", "fast", *ray], variables)
    return len(lines) / (run.driver_seconds - idle.driver_seconds)


def sizing(lines: list[str], run: Run, start: Run, most_lines: float) -> str:
    words_a_line = sum(len(line.split()) for line in lines) / len(lines)
    total = WORDS / words_a_line
    a_core = len(lines) / (run.seconds - start.seconds) / usable_cores()
    cores_a_driver = most_lines / a_core
    gigabytes = run.disk_bytes / len(lines) * total / 1e9
    rows = [
        [
            f"{cores:,}",
            str(math.ceil(cores / cores_a_driver)),
            f"{total / a_core / cores / 3600:,.1f}",
        ]
        for cores in (2, 16, 64, 256)
    ]
    return (
        f"A worker's core translates {a_core:.0f} lines a second, of {words_a_line:.1f} words "
        f"each. The driver handles {most_lines:,.0f}, and so feeds {cores_a_driver:.0f} cores.\n"
        f"A billion words are {total / 1e6:.0f} million such lines: "
        f"{total / a_core / 3600:,.0f} core-hours, and {gigabytes:.0f}"
        " GB for the output, the lock and the memory. An estimate:\n\n"
        + table(["Cores", "Drivers", "Hours"], rows)
    )


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--lines", "count", type=click.IntRange(100), default=8_000)
@click.option("--engine", default="local:google-t5/t5-small")
def main(data: Path, count: int, engine: str) -> None:
    """Time whole processes, with Ray's own start and end. DATA holds parallel/."""
    news = list(dict.fromkeys(r["en"] for r in read_tsv(data / "parallel/news.en-de.train.tsv.gz")))
    lines, alone = sample(news, count), ["--engine", engine]
    ray = ["--ray", "local"]
    try:
        translate(lines[:1], alone)  # It may fetch the model, and fills the disk cache.
        short = [translate(lines[:1], options) for options in (alone, alone + ray)]
        long = [translate(lines, options) for options in (alone, alone + ray)]
        most_lines = driver_pace(sample(news, MOCK_LINES), ray, short[1])
    except BenchmarkError as error:
        raise click.ClickException(str(error)) from error
    rows = [
        [
            name,
            f"{without.seconds:.1f}",
            f"{spread.seconds:.1f}",
            f"{spread.seconds / without.seconds:.2f}",
            "yes" if spread.output == without.output else "no",
        ]
        for name, (without, spread) in (("1", short), (f"{len(lines):,}", long))
    ]
    click.echo(f"{describe_machine()}\n")
    click.echo(table(["Lines", "Seconds alone", "With `--ray local`", "Ratio", "Same bytes"], rows))
    click.echo(f"\n{sizing(lines, long[1], short[1], most_lines)}")


if __name__ == "__main__":
    main()
