"""The same run again: `python -m benchmarks.second_run DATA`.

The second run has the lock and the outputs, but no memory and no model, as in a fresh checkout.
A segment that could not be translated is tried again, which takes the model. So all the text is
timed once, as plain lines, and then each format without the rows that hold such a segment.
"""

import json
import tempfile
from pathlib import Path

import click

from benchmarks.machine import describe_machine
from benchmarks.markdown import table
from benchmarks.processes import BenchmarkError
from benchmarks.product_table import Timing, read_products, translate_in, write_inputs

REPEATS = 3


def measure(source: Path, options: list[str]) -> tuple[list[str], set[str]]:
    """A row of results, and the texts that could not be translated."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        first = translate_in(folder, source, options)
        empty = {"DRAGOMAN_HOME": str(folder / "empty"), "HF_HUB_OFFLINE": "1"}
        variables = {} if first.status else empty
        runs = [translate_in(folder, source, options, variables) for _ in range(REPEATS)]
        with (folder / "dragoman.lock").open("rb") as lock:
            rows = [json.loads(line) for line in lock if line.strip()]
    headline = next(line for line in runs[0].messages.splitlines() if " review" in line)
    failed = {row["source"] for row in rows if row.get("origin") == "none"}
    return [
        source.name,
        *map(_compared, Timing.median([first]), Timing.median(runs)),
        headline,
    ], failed


def _compared(first: float, again: float) -> str:
    # Windows does not count a child's processor time.
    return f"{first:.1f}, then {again:.2f} ({first / again:.0f}x)" if again else "not measured"


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rows", type=click.IntRange(1), default=10_000, help="Each has two segments.")
@click.option("--engine", default="local:google-t5/t5-small")
@click.option("--effort", default="fast", help="The least effort gives the smallest ratio.")
def main(data: Path, rows: int, engine: str, effort: str) -> None:
    """Time whole processes on a product table in four formats. DATA holds parallel/."""
    options = ["--engine", engine, "--effort", effort]
    try:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            # The first run may fetch the model, and fills the disk cache.
            translate_in(folder, write_inputs(read_products(data, 1), folder)[0], options)
            products = read_products(data, rows)
            whole, failed = measure(write_inputs(products, folder)[0], options)
            products = [product for product in products if failed.isdisjoint(product)]
            catalogue = folder / "products.json"
            messages = {f"item{n}": product._asdict() for n, product in enumerate(products)}
            catalogue.write_text(json.dumps(messages, indent=2), encoding="utf-8")
            sources = [*write_inputs(products, folder), catalogue]
            results = [measure(path, options)[0] for path in sources]
            results.append([f"{whole[0]}, every row", *whole[1:]])
    except (BenchmarkError, OSError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"{rows:,} rows, {engine}, effort {effort}. {describe_machine()}\n")
    click.echo(table(["Input", "Seconds", "CPU seconds", "The second run"], results))


if __name__ == "__main__":
    main()
