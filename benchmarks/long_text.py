"""Later runs over a very long text: `python -m benchmarks.long_text`.

The output and the lock are written directly, since translating a million lines takes hours.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks.machine import describe_machine
from benchmarks.markdown import table
from benchmarks.product_table import translate_in
from dragoman.runs.lock.contents import Contents, Section
from dragoman.runs.lock.records import Origin, Record

SOURCE = "Parcel {} has left our warehouse this morning."
OUTPUT = "Paket {} hat heute Morgen unser Lager verlassen."
OPTIONS = ["--engine", "local:google-t5/t5-small", "--effort", "fast"]


def write_lines(path: Path, pattern: str, count: int, first: str = "") -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(first)
        file.writelines(pattern.format(number) + "\n" for number in range(count))


def measure(folder: Path, count: int) -> Iterator[list[str]]:
    section, lock = Section("out.txt", "de", "en.txt", "en"), Contents()
    for number in range(count):
        section.add(Record("", SOURCE.format(number), OUTPUT.format(number), Origin.MACHINE))
    lock.put([section])
    with (folder / "dragoman.lock").open("wb") as file:
        file.writelines(lock.lines())
    write_lines(folder / "out.txt", OUTPUT, count)
    for change, first in (("None", ""), ("A new first line", "Thanks for your order.\n")):
        write_lines(folder / "en.txt", SOURCE, count, first)
        finished = translate_in(folder, folder / "en.txt", OPTIONS)
        yield [change, f"{finished.cpu_seconds:.1f}", f"{finished.peak_megabytes or 0:.0f}"]


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.option("--lines", type=click.IntRange(1), default=1_000_000)
def main(lines: int) -> None:
    """Time whole processes, and take their peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        results = list(measure(Path(folder), lines))
    click.echo(f"{lines:,} lines. {describe_machine()}\n")
    click.echo(table(["Change", "CPU seconds", "Peak MB"], results))


if __name__ == "__main__":
    main()
