"""What `local` and `local:ARGUMENT` stand for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dragoman.engines.base import Engine
from dragoman.engines.local import LocalEngine
from dragoman.errors import UsageError
from dragoman.models.neural_folder import CHECKPOINT, WEIGHTS
from dragoman.models.trained import MANIFEST, find_trained


def open_local(argument: str | None, options: Mapping[str, Any]) -> Engine:
    """The engine for a folder that `train` wrote, or else for a published model."""
    model = find_trained(Path(argument).expanduser(), checked=True) if argument else None
    if model is None:
        if argument:
            _refuse_unfinished(Path(argument).expanduser())
        return LocalEngine(argument, options)
    engine: Engine
    if model.kind == "phrase":
        from dragoman.engines.phrase import PhraseEngine

        engine = PhraseEngine(model, options)
    elif model.kind == "language-model":
        from dragoman.engines.rescoring import RescoringEngine

        return RescoringEngine(model, options)
    else:
        from dragoman.engines.neural import NeuralEngine

        engine = NeuralEngine(model, options)
    engine.generalises = model.generalised
    return engine


def _refuse_unfinished(folder: Path) -> None:
    """A folder that `train` began, but that has no manifest, must not pass for a published one."""
    if (folder / CHECKPOINT / MANIFEST).is_file():
        raise UsageError(
            f"{folder} holds an unfinished run: repeat its `dragoman train` command to finish it, "
            f"or use --engine local:{folder / CHECKPOINT}"
        )
    if (folder / WEIGHTS).is_file() or any(folder.glob("tables-[0-9]*")):
        raise UsageError(f"{folder} has no {MANIFEST}: restore it, or train the model again")
