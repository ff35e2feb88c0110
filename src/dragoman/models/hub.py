"""Downloads from the Hugging Face hub, telling a refusal from a fault of the network."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from dragoman.errors import DragomanError, UsageError, socks_advice

logger = logging.getLogger("dragoman")

_Answer = TypeVar("_Answer")
_TIMEOUT_SECONDS = 30
_WORTH_REPORTING_BYTES = 20_000_000
_REFUSALS = {
    401: "missing, private or gated",
    403: "forbidden or gated",
    404: "missing",
    410: "withdrawn",
    451: "withheld",
}


class HubRefusedError(DragomanError):
    """The hub answered, and will not give this model. Asking again will not help."""


class HubFaultError(DragomanError):
    """The hub could not be asked, so nothing is known about the model."""


@dataclass(frozen=True, slots=True)
class Repository:
    """A model on the hub, at one revision."""

    name: str
    revision: str
    licence: str
    files: tuple[str, ...]
    languages: tuple[str, ...] = ()


def describe(name: str) -> Repository:
    """Ask for a model's newest revision, its files, and what its card says."""
    from huggingface_hub import HfApi

    api = HfApi(endpoint=_endpoint())
    info = _ask(name, partial(api.model_info, name, timeout=_TIMEOUT_SECONDS))
    if not info.sha:
        raise HubFaultError(f"cannot fetch {name}: the hub's answer names no revision")
    card = vars(info.card_data) if info.card_data else {}
    return Repository(
        name=name,
        revision=info.sha,
        licence=", ".join(_listed(card.get("license_name") or card.get("license"))) or "unknown",
        files=tuple(file.rfilename for file in info.siblings or ()),
        languages=_listed(card.get("language")),
    )


def download(repository: Repository, files: Iterable[str], folder: Path) -> None:
    """Put these files in `folder`. No second copy goes to the hub client's own cache."""
    from huggingface_hub import hf_hub_download

    for file in files:
        fetch = partial(
            hf_hub_download,
            repository.name,
            file,
            revision=repository.revision,
            local_dir=folder,
            endpoint=_endpoint(),
            tqdm_class=_logged_progress(f"{repository.name} ({file})"),
        )
        _ask(repository.name, fetch)


def _endpoint() -> str | None:
    # The client reads this variable only when it is first imported.
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or None


def _listed(value: object) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [value]
    # A card is YAML, where Norwegian's code `no` reads as False.
    return tuple("no" if item is False else str(item) for item in values if item is not None)


def _ask(name: str, request: Callable[..., _Answer]) -> _Answer:
    from huggingface_hub import get_token

    try:
        try:
            return request()
        except Exception as error:
            if _status(error) != 401 or not get_token():
                raise
        # An expired token is turned away even from public models.
        return request(token=False)
    except Exception as error:
        failure = _explain(name, error)
    # Raised out here to carry no chain: the client's errors can quote the user's token.
    raise failure


def _explain(name: str, error: Exception) -> DragomanError:
    from huggingface_hub.errors import HFValidationError, OfflineModeIsEnabled

    if isinstance(error, HFValidationError):
        return UsageError(f"{name!r} is neither a folder nor a hub name such as owner/model")
    if isinstance(error, ImportError) and "socks" in str(error):
        return UsageError(socks_advice())
    status = _status(error)
    if status in _REFUSALS:
        return HubRefusedError(f"the hub refused {name} (HTTP {status}: {_REFUSALS[status]})")
    causes = list(_causes(error))
    if status:
        reason = f"the hub answered HTTP {status}; try again later"
    elif any(isinstance(cause, OfflineModeIsEnabled) for cause in causes):
        reason = "HF_HUB_OFFLINE is set"
    elif isinstance(error, OSError) and error.strerror:
        reason = error.strerror
    else:
        reason = f"no usable answer from the hub ({type(causes[-1]).__name__}); check the network"
    return HubFaultError(f"cannot fetch {name}: {reason}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _status(error: Exception) -> int | None:
    """The HTTP status behind an error. A refused file raises the same type as being offline."""
    responses = (getattr(cause, "response", None) for cause in _causes(error))
    return next((response.status_code for response in responses if response is not None), None)


def _logged_progress(label: str) -> Any:
    """A stand-in for the client's progress bar, which logs each tenth of a large file."""
    from huggingface_hub.utils.tqdm import tqdm

    class LoggedProgress(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "disable": True})  # type: ignore[no-untyped-call]
            self.received = 0
            self.tenths = -1

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            total = self.total or 0
            if total >= _WORTH_REPORTING_BYTES and 10 * self.received // total > self.tenths:
                self.tenths = 10 * self.received // total
                logger.info("downloading %s: %d%% of %d MB", label, 10 * self.tenths, total / 1e6)

        def update_transfer(self, *args: Any, **options: Any) -> None:
            """Without these two, a download over Xet opens a second bar for the same file."""

        set_transfer_postfix_str = update_transfer

    return LoggedProgress
