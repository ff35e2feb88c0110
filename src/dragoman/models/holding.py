"""Holding a folder while a model is trained into it, so that a kill leaves nothing in the way."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from dragoman.errors import UsageError

_LOCK, _SCRATCH = ".training.lock", ".training.scratch"


@contextmanager
def holding(output: Path) -> Iterator[None]:
    """Keep other runs out of the folder. One that a failed run made and left empty is removed."""
    from filelock import FileLock, Timeout

    is_new = not output.exists()
    output.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(output / _LOCK).acquire(timeout=0)
    except Timeout:
        raise UsageError(f"another run is training in {output}") from None
    try:
        with held:
            shutil.rmtree(output / _SCRATCH, ignore_errors=True)
            try:
                yield
            finally:
                shutil.rmtree(output / _SCRATCH, ignore_errors=True)
    finally:
        with suppress(OSError):
            (output / _LOCK).unlink(missing_ok=True)
            if is_new:
                output.rmdir()


def is_unused(output: Path) -> bool:
    """Whether the folder has nothing in it but what holding it leaves."""
    return all(entry.name in (_LOCK, _SCRATCH) for entry in output.glob("*"))


@contextmanager
def scratch_in(output: Path) -> Iterator[Path]:
    """An empty folder in one that is held. After a kill, the next holder deletes it."""
    (output / _SCRATCH).mkdir(exist_ok=True)
    scratch = Path(mkdtemp(dir=output / _SCRATCH))
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        with suppress(OSError):
            scratch.parent.rmdir()


def discard(folder: Path) -> None:
    """Delete a folder within one that is held. It goes in one step, and is never seen in part."""
    if folder.exists():
        with scratch_in(folder.parent) as scratch:
            folder.rename(scratch / folder.name)
