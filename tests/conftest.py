import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None
)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=10_000)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and so would the commands that tests start and then interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

pytest_plugins = sorted(path.stem for path in Path(__file__).parent.glob("fixtures_*.py"))

# These folders have the longest files. One that began last would leave the other workers idle.
FIRST = {"cluster", "faults", "judge", "neural", "training"}


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.parent.name not in FIRST)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """The workers fill the cores already, so a library's own threads would only spin and wait."""
    for library in ("OMP", "MKL", "OPENBLAS", "RAYON"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def isolated_user(tmp_path, monkeypatch):
    """No test sees the developer's models, keys or settings."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "AZURE_", "DEEPL_", "DRAGOMAN_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DRAGOMAN_HOME", str(tmp_path / "dragoman-home"))
    monkeypatch.chdir(tmp_path)
