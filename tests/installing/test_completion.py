"""Completion, by pressing Tab in each real shell."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dragoman.cli.suggestions import JUDGES, POLICIES
from dragoman.deliberation.policies import make_plan
from dragoman.errors import UsageError
from dragoman.judge.registry import create_judge
from dragoman.languages import parse_language
from dragoman.models import store
from dragoman.settings import Settings

# What is typed before Tab, and the arguments that the command then gets if `Z` is typed next.
TYPED = {
    "transl": "translate Z",
    "train recu": "train recurrent Z",
    "translate --glo": "translate --glossary Z",
    "translate --effort ba": "translate --effort balanced Z",
    "translate --to de,pt-B": "translate --to de,pt-BR Z",
    "translate --from=Germ": "translate --from=German Z",
    "translate --engine dee": "translate --engine deepl Z",
    "translate --engine ope": "translate --engine openai:Z",
    "translate --engine local:acm": "translate --engine local:acme/en-de Z",
    "translate --engine local:my-": "translate --engine local:my-model/Z",
    "translate --policy max": "translate --policy max-routing Z",
    "translate --format xcs": "translate --format xcstrings Z",
    "translate --format parq": "translate --format parquet Z",
    "translate --ray loc": "translate --ray local Z",
    "translate --to de not": "translate --to de notes of mine.txt Z",
    "translate --glossary=ter": "translate --glossary=terms.csv Z",
    "translate -o my-": "translate -o my-model/Z",
    "models remove acm": "models remove acme/en-de Z",
    "translate --max-cost ter": "translate --max-cost terZ",
}
# Each starts without the user's settings, loads the script, and then only prints its arguments.
SHELLS = {
    "bash": (["--norc", "-i"], 'eval "$(dragoman completion bash)"'),
    "zsh": (
        ["-f", "-i"],
        'autoload -U compinit; compinit -u -D; eval "$(dragoman completion zsh)"',
    ),
    "fish": (["--no-config", "-i"], "dragoman completion fish | source"),
}
TAKE_TERMINAL = "import os, sys; os.login_tty(0); os.execvp(sys.argv[1], sys.argv[1:])"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "notes of mine.txt").touch()
    (tmp_path / "terms.csv").touch()
    (tmp_path / "my-model").mkdir()
    store.install("acme/en-de", lambda *_: store.Manifest("acme/en-de", "1", "MIT", "translation"))


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_languages_engines_and_paths(shell, project, tmp_path):
    pty = pytest.importorskip("pty")
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    flags, loading = SHELLS[shell]
    front = tmp_path / ".bin" / "dragoman"
    front.parent.mkdir()
    front.write_text(
        f'#!/bin/sh\n[ "$1" = completion ] && exec "{sys.executable}" -m dragoman "$@"\n'
        'echo "$@" >> .ran; echo DONE\n'
    )
    front.chmod(0o755)
    variables = {"PATH": f"{front.parent}:{os.environ['PATH']}", "HOME": str(front.parent)}
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", TAKE_TERMINAL, shell, *flags],
        **dict.fromkeys(("stdin", "stdout", "stderr"), terminal),
        env=os.environ | variables | {"TERM": "dumb"},
    ) as process:
        os.close(terminal)
        try:
            for keys in [f"{loading}; dragoman", *(f"dragoman {line}\tZ" for line in TYPED)]:
                os.write(keyboard, f"{keys}\n".encode())
                wait_for(b"DONE", keyboard)
        finally:
            process.kill()
            os.close(keyboard)

    assert dict(zip(TYPED, Path(".ran").read_text().splitlines()[1:], strict=True)) == TYPED


def wait_for(text, terminal):
    import select

    shown = b""
    while text not in shown:
        assert select.select([terminal], [], [], 120)[0], shown
        shown += os.read(terminal, 4096)


def test_every_language_that_is_offered_is_understood(command):
    def offered(start):
        ran = command("completion", "bash", "--line", f"dragoman translate --to {start}")
        return [line.partition("\t")[0] for line in ran.text.splitlines()[1:]]

    codes, names = offered(""), offered("S")

    assert {"de", "pt-BR", "zh-Hant", "fil"} <= set(codes)
    assert {"Spanish", "Swedish"} <= set(names)
    assert all(map(parse_language, codes + names))


@pytest.mark.parametrize(
    ("offered", "create"),
    [
        (POLICIES, lambda: make_plan(Settings(policy="?"))),
        (JUDGES, lambda: create_judge(Settings(judge="?"))),
    ],
)
def test_it_offers_the_policies_and_judges_that_there_are(offered, create):
    with pytest.raises(UsageError) as refusal:
        create()

    known = str(refusal.value).rpartition("choose from ")[2].rstrip(")").split(", ")
    assert sorted(known) == sorted(name.rstrip(":") for name in offered)


def test_it_loads_no_model_library(command, project):
    line = "dragoman translate --engine local:"
    ran = command("completion", "zsh", "--line", line, PYTHONPROFILEIMPORTTIME="1")

    assert "local:acme/en-de" in ran.text
    assert not {"numpy", "ctranslate2", "rich"} & set(ran.stderr.split())
