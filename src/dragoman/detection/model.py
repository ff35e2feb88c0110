"""Loading py3langid's model.

It ships packed, and unpacking it takes longer than all the rest of a run's start-up. So its arrays
are kept unpacked in the user's cache folder, and later runs map only the pages that they read.
"""

import io
import lzma
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import py3langid
from numpy.typing import NDArray
from platformdirs import user_cache_path
from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

from dragoman.drafts import replace_with_array

_PACKED = MODEL_DIR / MODEL_FILE
_NAMES = ("ptc", "pc", "classes", "nextmove", "nextmove_row", "out_feat")
Arrays = Mapping[str, NDArray[Any]]


def load_identifier(cache: Path | None = None) -> Any:
    """A cache that is missing, cut short or cannot be written only costs time."""
    # The name is the cache's format version: another model gets another folder.
    name = f"py3langid-{py3langid.__version__}-{_PACKED.stat().st_size}"
    folder = (cache or user_cache_path("dragoman", appauthor=False)) / name
    try:
        arrays = _mapped(folder)
    except (OSError, ValueError, EOFError):
        arrays = _unpacked()
        with suppress(OSError, ValueError, EOFError):
            _save(arrays, folder)
            arrays = _mapped(folder)
    return LanguageIdentifier(
        arrays["ptc"],
        arrays["pc"],
        arrays["classes"].tolist(),
        # Indexing one of these gives a plain int, which is much quicker than numpy's own.
        arrays["nextmove"].data,
        arrays["out_feat"].data,
        norm_probs=True,
        tk_row=arrays["nextmove_row"].data,
    )


def _mapped(folder: Path) -> Arrays:
    return {name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _NAMES}


def _unpacked() -> Arrays:
    with np.load(io.BytesIO(lzma.decompress(_PACKED.read_bytes()))) as packed:
        return {name: packed[name] for name in _NAMES}


def _save(arrays: Arrays, folder: Path) -> None:
    for name, array in arrays.items():
        replace_with_array(folder / f"{name}.npy", array)
