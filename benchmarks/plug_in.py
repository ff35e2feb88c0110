"""Making a benchmark's own engine known to Dragoman, as an installed package would."""

import os
from pathlib import Path

from dragoman.engines.base import Engine

ROOT = Path(__file__).resolve().parents[1]


def install_engine(site: Path, name: str, engine: type[Engine]) -> dict[str, str]:
    """Describe it in the folder `site`. Returns the environment in which a process finds it."""
    info = site / f"{name}_engine-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}-engine\nVersion: 1\n")
    entry = f"[dragoman.engines]\n{name} = {engine.__module__}:{engine.__name__}\n"
    (info / "entry_points.txt").write_text(entry)
    return {"PYTHONPATH": os.pathsep.join([str(site), str(ROOT)])}
