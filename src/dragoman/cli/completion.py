"""`dragoman completion`: a shell's script, and the answers that the script asks for.

Click finds what is being completed. Its own scripts are not used: they lose `--to=de` and
`local:NAME`, whose `=` and `:` split words, and need a newer bash than macOS has.
"""

from pathlib import Path

import click

_SCRIPTS = Path(__file__).with_name("shells")
# No command line holds this, so it can mark where the cursor is.
_CURSOR = "\0"


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.option("--line", hidden=True, help="Complete this line, which ends at the cursor.")
@click.pass_context
def completion(context: click.Context, shell: str, line: str | None) -> None:
    """Print a shell's completion script.

    \b
    bash, in ~/.bashrc:                    eval "$(dragoman completion bash)"
    zsh, in ~/.zshrc after compinit:       eval "$(dragoman completion zsh)"
    fish, in ~/.config/fish/config.fish:   dragoman completion fish | source
    """
    # As bytes, since a shell cannot read the line ends that Windows gives to text.
    if line is None:
        click.echo((_SCRIPTS / f"dragoman.{shell}").read_bytes(), nl=False)
    else:
        answer = _answer(context.find_root().command, line)
        click.echo("\n".join(answer).encode(errors="replace"))


def _answer(root: click.Command, line: str) -> list[str]:
    """`files`, which leaves it to the shell; or `words`, then each one, a tab and its meaning."""
    from click.shell_completion import ShellComplete, split_arg_string

    from dragoman.cli.suggestions import add_suggestions

    add_suggestions(root)
    *before, word = split_arg_string(line + _CURSOR)[1:] or [""]
    word = word.removesuffix(_CURSOR)
    option = word[: word.find("=") + 1] if word.startswith("-") else ""
    items = ShellComplete(root, {}, "dragoman", "").get_completions(before, word)
    if any(item.type != "plain" for item in items):
        return ["files"]
    lines = (f"{option}{item.value}\t{' '.join((item.help or '').split())}" for item in items)
    return ["words", *lines]
