"""The processes that torchrun started, or this one alone, and the hardware that they use."""

import ctypes
import os
import platform
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from dragoman.models.pool import usable_cores
from dragoman.neural.decoder import chosen_device
from dragoman.training.neural.settings import TrainingSettings

Answer = TypeVar("Answer")
# Rough operations a second in training, for choosing a size. The clock decides the schedule.
_CORE_SPEED = {torch.bfloat16: 2.5e11, torch.float32: 7e10}
_GPU_SPEED = 1e13


@dataclass(frozen=True)
class Team:
    device: torch.device
    dtype: torch.dtype
    rank: int = 0
    size: int = 1

    @property
    def is_leader(self) -> bool:
        """Only the leader validates, reports and writes."""
        return self.rank == 0

    @property
    def speed(self) -> float:
        if self.device.type == "cuda":
            return self.size * _GPU_SPEED
        return float(self.size * torch.get_num_threads() ** 0.7 * _CORE_SPEED[self.dtype])

    def __str__(self) -> str:
        threads = torch.get_num_threads()
        where = "CUDA" if self.device.type == "cuda" else f"{threads} thread{'s' * (threads > 1)}"
        each = f"{self.size} processes with " if self.size > 1 else ""
        return f"{each}{where} in {'bf16' if self.dtype == torch.bfloat16 else 'fp32'}"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)

    def from_leader(self, work: Callable[[], Answer]) -> Answer:
        """The leader does the work, and everyone gets its answer."""
        answer: list[Any] = [work() if self.is_leader else None]
        if self.size > 1:
            distributed.broadcast_object_list(answer)
        return answer[0]  # type: ignore[no-any-return]


@contextmanager
def joined(settings: TrainingSettings) -> Iterator[Team]:
    device = chosen_device(settings.device)
    if has_gpu := device.type == "cuda":
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    else:
        _tune_processor()
    is_half = settings.precision == "bf16" or (settings.precision == "auto" and has_bf16(has_gpu))
    dtype = torch.bfloat16 if is_half else torch.float32
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team(device, dtype)
        return
    distributed.init_process_group("nccl" if has_gpu else "gloo")
    try:
        yield Team(device, dtype, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


def average_gradients(parameters: Iterable[Tensor]) -> None:
    """Give every process the mean of all their gradients."""
    if not (distributed.is_available() and distributed.is_initialized()):
        return
    learning = [weight for weight in parameters if weight.requires_grad]
    own = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in learning]
    total = torch.cat([gradient.flatten() for gradient in own])
    distributed.all_reduce(total)
    total /= distributed.get_world_size()
    means = torch.split(total, [each.numel() for each in own])
    for weight, mean in zip(learning, means, strict=True):
        weight.grad = mean.view_as(weight)


def average(number: float) -> float:
    """The mean of every process's number."""
    if not (distributed.is_available() and distributed.is_initialized()):
        return number
    numbers = [number] * distributed.get_world_size()
    distributed.all_gather_object(numbers, number)
    return sum(numbers) / len(numbers)


def has_bf16(on_gpu: bool) -> bool:
    """Whether the hardware computes in it. Where it is emulated, it is slower than fp32."""
    if on_gpu:
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def _tune_processor() -> None:
    torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each step's tensors go back to the system, and are faulted in again.
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 25)
