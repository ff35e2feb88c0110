"""What the command says where an extra or an outside program is missing."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from importlib import import_module
from importlib.metadata import requires
from pathlib import Path

import click
import pytest
from packaging.requirements import Requirement

from dragoman.cli import commands
from dragoman.errors import extra_advice

PYPROJECT = Path(__file__).parents[2] / "pyproject.toml"
EXTRAS = tomllib.loads(PYPROJECT.read_text(encoding="utf-8"))["project"]["optional-dependencies"]
DATA = "--data pairs.tsv --pairs en-de -o model"
NEEDING = [
    ("train", f"train transformer {DATA}"),
    ("train", f"train recurrent {DATA}"),
    ("train", f"train adversarial {DATA} --init ."),
    ("train", "train judge . -o model"),
    ("train", "train techniques --data pairs.tsv -o model"),
    ("train", "neural attention . Hello -o look.png"),
    ("train", "neural ensemble . . -o model"),
    ("train", "neural average . . -o model"),
    ("phrase", f"train phrase {DATA}"),
    ("phrase", f"train language-model {DATA} --dev pairs.tsv"),
    ("phrase", "align words rows.jsonl --aligner statistical"),
    ("labels", "techniques annotate pairs.tsv"),
    ("ray", "translate pairs.tsv --from en --to de --ray local -o de.tsv"),
    ("parquet", "translate rows.parquet --from en --to de -o de.parquet"),
]


@pytest.fixture
def without(command, tmp_path):
    """`without(["torch"], "train ...")` runs the command as if that were not installed."""
    (tmp_path / "pairs.tsv").write_text("en\tzh\na house\t房子\n", encoding="utf-8")
    (tmp_path / "rows.parquet").write_bytes(b"PAR1")
    (tmp_path / "rows.jsonl").write_text('{"pair": "en-de", "source": "a", "target": "ein"}\n')

    def run(libraries, words):
        site = tmp_path / "site"
        site.mkdir()
        hiding = f"import sys; sys.modules.update(dict.fromkeys({list(libraries)}))"
        (site / "sitecustomize.py").write_text(hiding)
        return command(*words.split(), PYTHONPATH=str(site))

    return run


def libraries_of(*extras):
    return [Requirement(line).name for extra in extras for line in EXTRAS[extra]]


@pytest.mark.parametrize(("extra", "words"), NEEDING)
def test_a_command_names_the_extra_that_it_needs(without, extra, words):
    ran = without(libraries_of(*set(EXTRAS) - {"dev"}), words)

    ran.refused(2, f"the {extra} extra", f'pip install ".[{extra}]"')
    assert not Path("model").exists()


def test_so_does_one_that_has_only_part_of_it(without):
    without(["textblob"], "techniques annotate pairs.tsv").refused(2, "textblob", "labels extra")


def test_so_does_one_that_finds_out_only_on_the_way(monkeypatch, capsys):
    late = click.Command("late", callback=lambda: import_module("transformers"))
    monkeypatch.setitem(commands.dragoman.commands, "late", late)
    monkeypatch.setitem(sys.modules, "transformers", None)
    monkeypatch.setattr(sys, "argv", ["dragoman", "late"])

    assert commands.run() == 2
    assert "needs transformers, from the train extra" in capsys.readouterr().err


@pytest.mark.parametrize("extra", sorted(set(EXTRAS) - {"dev"}))
def test_the_advice_installs_the_extras_requirements_and_never_this_projects_name(extra):
    declared = map(Requirement, requires("dragoman"))
    wanted = [each for each in declared if str(each.marker) == f'extra == "{extra}"']
    (advice,) = set(re.findall("run `(.*?)`", " ".join(map(extra_advice, libraries_of(extra)))))
    words = shlex.split(advice, posix=os.name != "nt")
    named = [Requirement(word.strip('"')) for word in words if ">=" in word]

    assert {each.name for each in named} == set(libraries_of(extra))
    assert [each.specifier for each in named] == [each.specifier for each in wanted]
    assert sys.executable in advice
    if extra == "phrase":
        subprocess.run(f"{advice} --no-index --dry-run", shell=True, check=True)


def test_an_outside_scorer_says_how_to_make_its_environment(command):
    ran = command("score", "-", "--judge", "comet:any/model")

    ran.refused(2, "python -m venv", "DRAGOMAN_SCORER_PYTHON")
    assert "unbabel-comet" in Path(re.search('-r "(.*?)"', ran.stderr)[1]).read_text()


def test_a_socks_proxy_names_the_package_that_it_needs(without, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", "http://127.0.0.1:9")
    monkeypatch.setenv("all_proxy", "socks5://127.0.0.1:9")

    without(["socksio"], "models fetch acme/en-de").refused(2, 'pip install "httpx2[socks]"')


def test_standard_output_is_utf8_under_a_windows_code_page(command, tmp_path):
    (tmp_path / "参考.txt").write_text("Das Haus ist klein.\n")
    words = ("evaluate", "参考.txt", "--ref", "参考.txt", "--to", "de")

    assert "参考" in command(*words, PYTHONIOENCODING="cp1252").text
