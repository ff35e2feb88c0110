"""A product table against the same text as plain lines: `python -m benchmarks.product_table DATA`.

The text is English news, cut into titles and descriptions, with no text repeated.
"""

import csv
import html
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click

from benchmarks.datasets import read_tsv
from benchmarks.machine import describe_machine
from benchmarks.markdown import table
from benchmarks.processes import DRAGOMAN, BenchmarkError, Finished, time_process

HEADER = ["Handle", "Title", "Body (HTML)", "Vendor", "Status", "Variant SKU", "Price", "Image Src"]
TITLE_WORDS, BODY_WORDS = 4, 12


class Product(NamedTuple):
    title: str
    body: str


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float

    @classmethod
    def median(cls, runs: Sequence[Finished]) -> "Timing":
        return cls(median(run.seconds for run in runs), median(run.cpu_seconds for run in runs))


def read_products(data: Path, count: int) -> list[Product]:
    rows = read_tsv(data / "parallel" / "news.en-de.train.tsv.gz")
    words = [word for row in rows for word in row["en"].split() if word.isalpha()]
    products: dict[str, Product] = {}
    # A stride shorter than a product lets a small corpus fill a large table.
    for start in range(0, len(words) - TITLE_WORDS - BODY_WORDS, 5):
        title = " ".join(words[start : start + TITLE_WORDS]).capitalize()
        body = " ".join(words[start + TITLE_WORDS : start + TITLE_WORDS + BODY_WORDS]).capitalize()
        products.setdefault(title, Product(title, body + "."))
        if len(products) == count:
            return list(products.values())
    raise BenchmarkError(f"the data has text for only {len(products):,} rows")


def write_inputs(products: list[Product], folder: Path) -> list[Path]:
    import openpyxl

    lines, text_table, workbook = (folder / f"products.{kind}" for kind in ("txt", "csv", "xlsx"))
    lines.write_text("".join(f"{title}\n{body}\n" for title, body in products), encoding="utf-8")
    rows = [HEADER] + [
        [
            *(f"item-{n}", title, f"<p>{html.escape(body)}</p>", "Acme", "active", f"{n:06}"),
            *(f"{n % 90 + 5}.50", f"https://example.com/{n}.jpg"),
        ]
        for n, (title, body) in enumerate(products)
    ]
    with text_table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Products")
    for row in rows:
        sheet.append(row)
    book.save(workbook)
    return [lines, text_table, workbook]


def translate_in(
    folder: Path, source: Path, options: list[str], variables: Mapping[str, str] | None = None
) -> Finished:
    command = [*DRAGOMAN, "translate", source, "--from", "en", "--to", "de", "--no-memory"]
    return time_process(
        [*command, "-o", f"out{source.suffix}", *options], folder, variables, (0, 3)
    )


def time_translation(source: Path, options: list[str]) -> Finished:
    """In a new folder, so that no lock or memory is found."""
    with tempfile.TemporaryDirectory() as folder:
        return translate_in(Path(folder), source, options)


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rows", type=click.IntRange(1), default=10_000)
@click.option("--repeats", type=click.IntRange(1), default=1, help="The median counts.")
@click.option("--engine", default="local:google-t5/t5-small")
@click.option("--effort", default="fast", help="The least effort is the hardest on the table.")
def main(data: Path, rows: int, repeats: int, engine: str, effort: str) -> None:
    """Time whole processes on the lines, the CSV file and the workbook. DATA holds parallel/."""
    options = ["--engine", engine, "--effort", effort]
    try:
        with tempfile.TemporaryDirectory() as folder:
            # The first run may fetch the model, and fills the disk cache.
            time_translation(write_inputs(read_products(data, 1), Path(folder))[0], options)
            sources = write_inputs(read_products(data, rows), Path(folder))
            rounds = [[time_translation(path, options) for path in sources] for _ in range(repeats)]
    except (BenchmarkError, OSError) as error:
        raise click.ClickException(str(error)) from error
    medians = [Timing.median(runs) for runs in zip(*rounds, strict=True)]
    results = [
        [source.suffix, *map(_beside, timing, medians[0])]
        for source, timing in zip(sources, medians, strict=True)
    ]
    click.echo(f"{rows:,} rows, {engine}, effort {effort}. {describe_machine()}\n")
    click.echo(table(["Input", "Seconds", "CPU seconds"], results))


def _beside(value: float, baseline: float) -> str:
    # Windows does not count a child's processor time.
    return f"{value:.1f} ({value / baseline - 1:+.1%})" if baseline else "not measured"


if __name__ == "__main__":
    main()
