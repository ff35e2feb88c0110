"""`dragoman train adversarial`."""

from dataclasses import asdict
from functools import partial
from typing import Any

import click

from dragoman.cli.options import Number
from dragoman.cli.train.neural import neural_options, read_config, run_job
from dragoman.cli.train.options import TrainingCommand
from dragoman.errors import UsageError, need_extra


@click.command(cls=TrainingCommand)
@neural_options
@click.option(
    "--discriminator-weight",
    type=Number(0, 1),
    help="Its share of the reward. The rest is BLEU, so 0 is BLEU alone. Default: 0.7.",
)
def adversarial(discriminator_weight: float | None, **options: Any) -> None:
    """Refine a trained network with a discriminator and BLEU.

    --init takes a folder that `train transformer` or `train recurrent` wrote. If the run does not
    beat that model on dev, the new folder gets that model's weights.
    """
    from dragoman.training.adversarial.settings import TRAINING_DEFAULTS, split_settings

    if not options["init"]:
        raise UsageError(
            "give --init with the model to start from: "
            "`dragoman train transformer` or `dragoman train recurrent` makes one"
        )
    own, settings = split_settings(read_config(options["config"]), discriminator_weight)
    need_extra("train")
    from dragoman.training.adversarial.objective import AdversarialObjective

    run_job(
        options,
        settings,
        architecture=None,
        defaults=TRAINING_DEFAULTS,
        objective=partial(AdversarialObjective, adversarial=own),
        objective_settings=asdict(own),
    )
