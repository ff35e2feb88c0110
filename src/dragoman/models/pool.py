"""Loaded translation models, kept to a bounded number."""

import os
import threading
from collections import OrderedDict
from pathlib import Path
from typing import Literal

from dragoman.errors import UsageError
from dragoman.models.decoding import Decoder
from dragoman.models.store import DamagedModelError
from dragoman.models.translation import TranslationModel

Device = Literal["auto", "cpu", "cuda"]


def usable_cores() -> int:
    if limit := os.environ.get("DRAGOMAN_CORES", "").strip():
        if not limit.isdecimal() or not int(limit):
            raise UsageError(f"DRAGOMAN_CORES must be a whole number above 0, not {limit!r}")
        return int(limit)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class ModelPool:
    """Thread-safe. A model that is dropped while in use is freed when its last batch ends."""

    def __init__(self, capacity: int, workers: int, device: Device) -> None:
        self._capacity = capacity
        self._workers = workers
        self._device = device
        self._loaded: OrderedDict[Path, Decoder] = OrderedDict()
        self._lock = threading.Lock()

    def decoder(self, model: TranslationModel) -> Decoder:
        with self._lock:
            if model.folder not in self._loaded:
                while len(self._loaded) >= self._capacity:
                    self._loaded.popitem(last=False)
                try:
                    self._loaded[model.folder] = self._load(model)
                except (OSError, ValueError) as error:
                    raise DamagedModelError(model.name, str(error)) from error
            self._loaded.move_to_end(model.folder)
            return self._loaded[model.folder]

    def clear(self) -> None:
        with self._lock:
            self._loaded.clear()

    def _load(self, model: TranslationModel) -> Decoder:
        from dragoman.models.ctranslate import CTranslate2Decoder, has_gpu

        if self._device != "cpu" and has_gpu():
            return CTranslate2Decoder(model, self._workers, on_gpu=True)
        if self._device == "cuda":
            raise UsageError("device is set to cuda, but no CUDA device was found")

        from dragoman.models.transformer.decoder import NarrowingDecoder
        from dragoman.models.transformer.variables import UnfamiliarModelError

        try:
            return NarrowingDecoder(model)
        except UnfamiliarModelError:
            return CTranslate2Decoder(model, self._workers)
