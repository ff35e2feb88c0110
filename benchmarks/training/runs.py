"""Training and translating through the real command, in a folder that lets a recipe resume."""

import argparse
import hashlib
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.datasets import read_tsv
from benchmarks.processes import DRAGOMAN, BenchmarkError


def arguments(description: str | None, minutes: float = 3) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the data folder, which holds parallel/")
    parser.add_argument("--work", type=Path, required=True, help="keeps the models, to resume")
    parser.add_argument("--minutes", type=float, default=minutes, help="for each model")
    return parser


def columns(path: Path) -> dict[str, list[str]]:
    """Each language's lines of a gzipped table."""
    rows = read_tsv(path)
    return {language: [row[language] for row in rows] for language in rows[0]}


def write_columns(path: Path, lines: Mapping[str, Sequence[str]]) -> Path:
    rows = [tuple(lines), *zip(*lines.values(), strict=True)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join("\t".join(row) + "\n" for row in rows).encode())
    return path


def record(model: Path) -> dict[str, Any]:
    """What the trainer noted of a finished run."""
    return dict(json.loads((model / "training.json").read_bytes()))


@dataclass(frozen=True)
class Workshop:
    work: Path
    minutes: float

    def train(
        self,
        name: str,
        kind: str,
        data: Iterable[Path],
        pairs: str | Iterable[str],
        dev: Sequence[Path] = (),
        config: str = "",
        init: Path | str | None = None,
        minutes: float | None = None,
    ) -> Path:
        """A finished model is kept, and an unfinished one resumed. `config` is TOML."""
        model = self.work / name
        if (model / "dragoman-engine.json").exists() and not (model / "checkpoint").exists():
            return model
        self.work.mkdir(parents=True, exist_ok=True)
        command = [*DRAGOMAN, "train", kind, "-o", model, "--minutes", minutes or self.minutes]
        command += ["--pairs", pairs if isinstance(pairs, str) else ",".join(pairs)]
        command += ["--data", *data, *(["--dev", *dev] if dev else [])]
        if init:
            command += ["--init", init]
        if config:
            (self.work / f"{name}.toml").write_text(config, encoding="utf-8")
            command += ["--config", self.work / f"{name}.toml"]
        print(f"Training {name}", file=sys.stderr)
        if subprocess.run(list(map(str, command)), stdout=sys.stderr, check=False).returncode:
            raise BenchmarkError(f"{name} could not be trained")
        return model

    def translate(
        self, model: Path, texts: Sequence[str], source: str, target: str, raw: bool = False
    ) -> list[str]:
        """By `dragoman translate --effort fast`; or `raw`, by the engine with no protection."""
        manifest = (model / "dragoman-engine.json").read_text(encoding="utf-8")
        key = hashlib.sha256(repr((manifest, list(texts), raw)).encode()).hexdigest()[:12]
        kept = self.work / "translations" / f"{model.name}.{source}-{target}.{key}.json"
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            run = _by_engine if raw else self._by_command
            kept.write_text(json.dumps(run(model, texts, source, target)), encoding="utf-8")
        return list(json.loads(kept.read_bytes()))

    def _by_command(self, model: Path, texts: Sequence[str], source: str, target: str) -> list[str]:
        options = ["--from", source, "--to", target, "--engine", f"local:{model}"]
        # A direction that was never trained is measured as it is, without a third language.
        (settings := self.work / "zero-shot.toml").write_text("[engine.local]\nzero_shot = true\n")
        options += ["--config", str(settings)]
        done = subprocess.run(
            [*DRAGOMAN, "translate", *options, "--effort", "fast", "--no-memory"],
            input="".join(f"{text}\n" for text in texts).encode(),
            capture_output=True,
            check=False,
        )
        lines = [line.removesuffix("\r") for line in done.stdout.decode().split("\n")[:-1]]
        if done.returncode not in (0, 3) or len(lines) != len(texts):
            raise BenchmarkError(done.stderr.decode()[-2000:])
        return lines


def _by_engine(model: Path, texts: Sequence[str], source: str, target: str) -> list[str]:
    """A line that the model cannot end is left empty."""
    from dragoman.engines.base import Request
    from dragoman.engines.folders import open_local
    from dragoman.languages import parse_language

    engine, pair = open_local(str(model), {}), (parse_language(source), parse_language(target))
    engine.prepare(*pair)
    groups, found = defaultdict(list), {}
    for text in dict.fromkeys(texts):
        groups[engine.batch_key(Request(text, *pair))].append(text)
    for group in groups.values():
        for start in range(0, len(group), engine.batch_size):
            batch = group[start : start + engine.batch_size]
            results = engine.translate([Request(text, *pair) for text in batch])
            found.update(zip(batch, results, strict=True))
    engine.close()
    return [found[text].text for text in texts]
