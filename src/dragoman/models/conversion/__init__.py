"""Convert a model from Transformers' format to CTranslate2's, in int8, without torch."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from dragoman.errors import DragomanError

_WHOLE_FILES = ("model.safetensors", "pytorch_model.bin")
INDEX_FILES = tuple(f"{file}.index.json" for file in _WHOLE_FILES)


def weight_files(files: Sequence[str], folder: Path) -> list[str]:
    """Which of `files` hold the weights, safetensors first. An index is read from `folder`."""
    for whole, index in zip(_WHOLE_FILES, INDEX_FILES, strict=True):
        if whole in files:
            return [whole]
        if index in files:
            try:
                shards = sorted(
                    set(json.loads((folder / index).read_bytes())["weight_map"].values())
                )
            except (ValueError, KeyError, TypeError, AttributeError):
                raise ValueError(f"{index} cannot be read") from None
            if missing := [shard for shard in shards if shard not in files]:
                raise ValueError(f"it has no {missing[0]}")
            return [index, *shards]
    raise ValueError("it has no model.bin, model.safetensors or pytorch_model.bin")


def convert(name: str, source: Path, output: Path) -> None:
    """Write the converted model into the folder `output`. `name` is what an error calls it."""
    run_apart(name, __name__, source, output)


def run_apart(name: str, module: str, *arguments: object) -> None:
    """Run a converter in a process of its own.

    That can shut out torch, which CTranslate2's model specifications import where it is
    installed, and its memory goes back when it ends.
    """
    command = [sys.executable, "-P", "-X", "utf8", "-m", module, *map(str, arguments)]
    finished = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    if finished.returncode:
        said = finished.stderr.strip().splitlines()
        reason = said[-1] if said else "the conversion was stopped, perhaps for lack of memory"
        raise DragomanError(f"cannot convert {name}: {reason}")
