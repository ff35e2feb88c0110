from importlib.metadata import distribution

import pytest
from mishaps import nursery_of


@pytest.fixture(scope="session")
def nursery(tmp_path_factory):
    modules = (
        "translator",
        "runs.files",
        "engines.openai",
        "memory.fuzzy",
        "review.desk",
        "formats.markdown",
    )
    with nursery_of(tmp_path_factory.mktemp("runs"), *(f"dragoman.{m}" for m in modules)) as made:
        yield made


@pytest.fixture
def faulty(plug_in):
    """Add the engine `faulty` to the package that `plug_in` installs."""
    path = distribution("scripted").locate_file("scripted-1.0.dist-info/entry_points.txt")
    path.write_text(path.read_text() + "faulty = faulty:FaultyEngine\n")
