"""What can be set about training."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from dragoman.errors import UsageError
from dragoman.settings import at_least, read_table
from dragoman.techniques.architectures import NETWORKS


@dataclass(frozen=True, slots=True)
class Schedule:
    folds: int = at_least(2, default=5)
    members_per_fold: int = at_least(1, default=1)
    epochs: float = at_least(0, default=4.0)
    learning_rate: float = at_least(1e-6, default=0.003)
    # Weight decay, summed over the run at the highest learning rate.
    decay: float = at_least(0, default=3.0)
    dropout: float = at_least(0, default=0.5)
    # The widths of the shared reading layer, and of each head.
    reader: int = at_least(1, default=64)
    hidden: int = at_least(1, default=128)
    # Rows are drawn as they come at 0, and every class as often as any other at 1.
    balance: float = at_least(0, default=0.5)
    seed: int = at_least(0, default=0)
    # The networks that have a schedule of their own.
    networks: Mapping[str, "Schedule"] = field(default_factory=dict, metadata={"derived": True})

    def __post_init__(self) -> None:
        if self.dropout >= 1:
            raise UsageError("setting 'dropout' must be below 1")
        if self.balance > 1:
            raise UsageError("setting 'balance' must be at most 1")


def read_schedule(table: Mapping[str, Any]) -> Schedule:
    """A table that is named after a network changes the settings for that network alone."""
    own = {name: table[name] for name in NETWORKS if isinstance(table.get(name), dict)}
    common = {key: value for key, value in table.items() if key not in own}
    schedule, networks = read_table(Schedule, common), {}
    for name, changes in own.items():
        if "folds" in changes:
            raise UsageError(f"all networks share their folds: move 'folds' above [{name}]")
        networks[name] = read_table(Schedule, common | changes, f"{name}.")
    return replace(schedule, networks=networks)
