"""Running the real command, and timing it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from benchmarks.processes import DRAGOMAN, Finished, time_process


def run(*command: object, environment: Mapping[str, str] | None = None) -> Finished:
    return time_process(list(map(str, command)), environment=environment, statuses=(0, 3))


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")
    return path


def translate(
    texts: Sequence[str], pair: str, engine: str, work: Path, *options: str
) -> tuple[list[str], Finished]:
    source, target = pair.split("-")
    file = write_lines(work / f"input-{os.getpid()}.txt", texts)
    languages = "--from", source, "--to", target
    done = run(
        *DRAGOMAN, "translate", file, *languages, "--engine", engine, "--no-memory", *options
    )
    return done.output.removesuffix("\n").split("\n"), done


def multi30k(data: Path, split: str) -> Path:
    return data / "parallel" / f"multi30k.{split}.tsv.gz"
