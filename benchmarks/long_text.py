"""Peak memory as a text gets longer: `python -m benchmarks.long_text`.

Every line is different, and the engine is instant, so that a million lines take minutes.
"""

import sys
import tempfile
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

import click

from benchmarks.instant import InstantEngine, sentences
from benchmarks.machine import describe_machine
from benchmarks.markdown import table
from benchmarks.plug_in import install_engine
from benchmarks.processes import DRAGOMAN, BenchmarkError, Finished, time_process

_TRANSLATE = (*DRAGOMAN, "translate", "--from", "en", "--to", "de", "--engine", "instant")
_FILE = (*_TRANSLATE, "in.txt", "-o", "out.txt")
_STREAM = """
import sys
from dragoman import Translator
with Translator("de", "en", engines="instant") as translator:
    for decision in translator.stream(line.strip() for line in sys.stdin):
        print(decision.translation)
"""
#: By the name that `--only` takes: a title, and the command.
RUNS = {
    "file": ("A file", _FILE),
    "no-memory": ("A file, `--no-memory`", (*_FILE, "--no-memory")),
    "report": ("A file, `--report`", (*_FILE, "--report", "report.jsonl")),
    "stdin": ("Standard input", _TRANSLATE),
    "stream": ("`Translator.stream`", (sys.executable, "-c", _STREAM)),
}


def measure(name: str, count: int) -> Iterator[tuple[str, Finished]]:
    title, command = RUNS[name]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        environment = install_engine(folder, "instant", InstantEngine)
        environment["DRAGOMAN_HOME"] = temporary
        _write(folder, count)
        yield title, _run(command, folder, environment, count)
        if name == "file":
            yield "The same run again", _run(command, folder, environment, count)
            _write(folder, count, "Thank you for your order.")
            yield "Again, with a new first line", _run(command, folder, environment, count + 1)


def _write(folder: Path, count: int, *first: str) -> None:
    with (folder / "in.txt").open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in chain(first, sentences(count)))


def _run(
    command: tuple[str, ...], folder: Path, environment: Mapping[str, str], count: int
) -> Finished:
    printed = folder / "printed.txt"
    with (folder / "in.txt").open("rb") as stdin, printed.open("wb") as stdout:
        # Among a million lines of nonsense, a few fail the checks.
        finished = time_process(command, folder, environment, (0, 3), stdin, stdout)
    with (folder / "out.txt" if "-o" in command else printed).open("rb") as output:
        if (written := sum(1 for _ in output)) != count:
            raise BenchmarkError(f"{written:,} lines were written, of {count:,}")
    return finished


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.option("--lines", type=click.IntRange(1), multiple=True, default=(10_000, 1_000_000))
@click.option("--only", type=click.Choice(RUNS), multiple=True, default=tuple(RUNS))
def main(lines: tuple[int, ...], only: tuple[str, ...]) -> None:
    """Run whole processes on texts of these lengths."""
    cells: dict[str, list[str]] = {}
    for name in only:
        for title, finished in chain.from_iterable(measure(name, count) for count in lines):
            cell = f"{finished.peak_megabytes or 0:.0f} MB, {finished.cpu_seconds:.1f} s"
            cells.setdefault(title, []).append(cell)
            click.echo(f"{title}: {cell}", err=True)
    click.echo(f"Peak memory and CPU seconds. {describe_machine()}.\n")
    header = ["Run", *(f"{count:,} lines" for count in lines)]
    click.echo(table(header, ([title, *each] for title, each in cells.items())))


if __name__ == "__main__":
    main()
