"""How far a run has come, and the learning rate and dropout that suit that point."""

from dataclasses import dataclass, field

from dragoman.training.neural.batches import Place
from dragoman.training.neural.settings import TrainingSettings

# After an early stop the rate falls to its end over this share of the run so far.
_WIND_DOWN = 0.15
_DROPOUT_STEP = 0.025
# The share of the time that training gets even where starting up has taken it all.
LEAST_TRAINING = 0.1


@dataclass
class Standing:
    """All that a checkpoint keeps beside tensors."""

    step: int = 0
    place: Place = (0, 0)
    sentences: int = 0
    tokens: int = 0
    # Of the command, over all its runs, and of that the part before the first step.
    seconds: float = 0.0
    setup_seconds: float = 0.0
    # The share of the plan that is done, and the share at which dev stopped improving.
    done: float = 0.0
    stalled_at: float | None = None
    # A row for each validation.
    curves: list[dict[str, float]] = field(default_factory=list)

    @property
    def end(self) -> float:
        return 1.0 if self.stalled_at is None else min(1.0, self.stalled_at * (1 + _WIND_DOWN))

    @property
    def progress(self) -> float:
        return min(1.0, self.done / self.end)


@dataclass(frozen=True)
class Schedule:
    settings: TrainingSettings
    pairs: int
    seconds: float | None

    def epochs(self, standing: Standing) -> float:
        return standing.sentences / self.pairs

    def done(self, standing: Standing, reserve: float) -> float:
        """The share of the nearest limit that is used. `reserve` seconds are kept for finishing."""
        shares = [standing.done]
        if self.settings.steps:
            shares.append(standing.step / self.settings.steps)
        if self.settings.epochs:
            shares.append(self.epochs(standing) / self.settings.epochs)
        if self.seconds:
            spent = standing.seconds - standing.setup_seconds
            left = self.seconds - standing.setup_seconds - reserve
            shares.append(spent / max(left, LEAST_TRAINING * self.seconds))
        return min(1.0, max(shares))

    def learning_rate(self, standing: Standing) -> float:
        """It rises, and then falls in a straight line to the end of the run."""
        settings, done = self.settings, standing.done
        rising = (done + 1e-3) / settings.warmup if settings.warmup else 1.0
        knee = done if standing.stalled_at is None else standing.stalled_at
        left = min(1.0, (1 - knee) / (1 - settings.warmup))
        if done > knee:
            left *= max(0.0, (standing.end - done) / (standing.end - knee))
        return settings.learning_rate * min(rising, left + settings.final_rate * (1 - left))

    def dropout(self, standing: Standing) -> float:
        settings = self.settings
        repeats = max(0.0, self.epochs(standing) - 1)
        if repeats >= settings.dropout_epochs:
            return settings.dropout
        rate = settings.dropout * (repeats / settings.dropout_epochs) ** 0.5
        # Each new rate needs a new pool of masks.
        return float(rate // _DROPOUT_STEP * _DROPOUT_STEP)
