"""What the sdist and the wheel hold, and what they say that they need."""

import ast
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
SOURCE = {
    path.relative_to(ROOT / "src").as_posix()
    for path in (ROOT / "src" / "dragoman").rglob("*.*")
    if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
}
KINDS = ".py .typed .json .toml .txt .safetensors .html .css .js .svg .bash .zsh .fish"


def build(kind, project, folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", kind, "--directory", folder]
    subprocess.run(command, cwd=project, check=True, capture_output=True)
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    with tarfile.open(build("sdist", ROOT, tmp_path_factory.mktemp("sdist"))) as archive:
        archive.extractall(folder, filter="data")
    return next(folder.iterdir())


def test_the_sdist_holds_the_source_and_no_more(unpacked):
    held = {path.relative_to(unpacked).as_posix() for path in unpacked.rglob("*") if path.is_file()}

    beside = {"pyproject.toml", "README.md", "CHANGELOG.md", "LICENSE", "PKG-INFO", ".gitignore"}
    assert held == beside | {f"src/{name}" for name in SOURCE}


def test_a_wheel_from_the_sdist_holds_the_package_and_its_licence(unpacked, tmp_path_factory):
    with zipfile.ZipFile(build("wheel", unpacked, tmp_path_factory.mktemp("wheel"))) as wheel:
        held = set(wheel.namelist())

    about = ("METADATA", "WHEEL", "RECORD", "entry_points.txt", "licenses/LICENSE")
    assert held == SOURCE | {f"dragoman-{PROJECT['version']}.dist-info/{name}" for name in about}
    assert {Path(name).suffix for name in SOURCE} <= set(KINDS.split())
    assert held >= {
        "dragoman/py.typed",
        "dragoman/server/page/index.html",
        "dragoman/judge/weights/estimator.safetensors",
    }


def imported_packages():
    modules = set()
    for name in SOURCE:
        if name.endswith(".py"):
            for node in ast.walk(ast.parse((ROOT / "src" / name).read_bytes())):
                if isinstance(node, ast.Import):
                    modules |= {each.name for each in node.names}
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    modules.add(node.module)
    return {name.partition(".")[0] for name in modules} - {*sys.stdlib_module_names, "dragoman"}


def test_every_import_is_a_declared_dependency():
    extras = (lines for name, lines in PROJECT["optional-dependencies"].items() if name != "dev")
    lines = [line for group in (PROJECT["dependencies"], *extras) for line in group]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    providers = packages_distributions()

    assert not {
        package
        for package in imported_packages()
        if declared.isdisjoint(map(canonicalize_name, providers.get(package, ())))
    }
