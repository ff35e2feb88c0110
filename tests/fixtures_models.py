"""Fixtures for tests that need a model, real or tiny, or a hub to fetch one from."""

import os
from functools import cache
from pathlib import Path

import pytest
import tiny_models
from mocks.hub import MockHub

from dragoman.languages import ENGLISH, Language
from dragoman.models.routes import find_route


@pytest.fixture(scope="session")
def t5_home(tmp_path_factory):
    """A DRAGOMAN_HOME in which google-t5/t5-small is installed. Tests set the variable to it.

    All workers share it, and the store's own lock lets one of them fetch each model.
    KEEP_TEST_MODELS names a folder for it, so that later runs need not convert the models again.
    """
    own = tmp_path_factory.getbasetemp()
    run = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    home = Path(os.environ.get("KEEP_TEST_MODELS") or run / "t5-home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_HOME", str(home))
        find_route(ENGLISH, Language("de"), "google-t5/t5-small")
    return home


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """`tiny("marian", target="fr")` is a folder that a builder filled. Do not change it."""

    @cache
    def build(family, **options):
        return getattr(tiny_models, family)(tmp_path_factory.mktemp(family), **options)

    return build


@pytest.fixture
def mock_hub(monkeypatch, tmp_path):
    """An empty hub on loopback, in place of the real one and of the user's token and cache."""
    from huggingface_hub import constants

    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "no-token"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with MockHub() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        yield hub
