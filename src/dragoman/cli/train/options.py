"""The options of every command that trains an engine."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dragoman.cli.options import PATH, Number, combined

if TYPE_CHECKING:
    from dragoman.corpus.reading import Direction

_LISTS = ("--data", "--dev")


class TrainingCommand(click.Command):
    """Takes `--data A B`, which is what a shell makes of `--data *.tsv`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        listing = None
        for argument in args:
            if argument.startswith("-"):
                option = argument.partition("=")[0]
                listing = option if option in _LISTS else None
            elif listing and spread[-1] != listing:
                spread.append(listing)
            spread.append(argument)
        return super().parse_args(ctx, spread)


def _directions(_context: Any, _option: Any, text: str) -> list["Direction"]:
    from dragoman.corpus.reading import parse_directions

    return parse_directions(text)


training_options = combined(
    click.option(
        "--data",
        type=PATH,
        metavar="FILE ...",
        multiple=True,
        required=True,
        help="The corpus: TSV with a header of languages, TMX, or files such as a.en and a.de.",
    ),
    click.option(
        "--dev",
        type=PATH,
        metavar="FILE ...",
        multiple=True,
        help="Pairs to tune and stop on. Default: some that are held out of the corpus.",
    ),
    click.option(
        "--pairs",
        metavar="en-de[,de-en]",
        required=True,
        callback=_directions,
        help="The directions to learn.",
    ),
    click.option(
        "-o",
        "--output",
        type=click.Path(file_okay=False, path_type=Path),
        required=True,
        help="The model's folder.",
    ),
    click.option(
        "--minutes",
        type=Number(min=0, min_open=True),
        help="Fit the training to this much time.",
    ),
    click.option("--init", metavar="MODEL", help="Start from this model."),
    click.option("--config", type=PATH, help="A TOML file of training settings."),
)
