"""`dragoman serve`, and the options of every command that listens."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dragoman.cli.options import PATH, Command, combined, read_settings, translation_options

if TYPE_CHECKING:
    from dragoman.server.access import Access

address_options = combined(
    click.option(
        "--host",
        default="127.0.0.1",
        show_default=True,
        help="The address to listen on. Any but loopback needs a key.",
    ),
    click.option(
        "--port",
        type=click.IntRange(0, 65535),
        metavar="N",
        help="Default: 5000, or any free port if that is taken.",
    ),
    click.option(
        "--key-file", type=PATH, help="API keys, one a line. Or put one in DRAGOMAN_API_KEY."
    ),
    click.option(
        "--allow-host",
        metavar="NAME",
        multiple=True,
        help="Another name that clients know this server by. It needs a key.",
    ),
    click.option(
        "--allow-origin", metavar="URL", multiple=True, help="A site whose pages may call it."
    ),
)


def take_access(options: dict[str, Any], **limits: int | None) -> "Access":
    """Remove the address options, and return what they add up to."""
    from dragoman.server.access import KEY_VARIABLE, Access, Limits

    keys = [os.environ.get(KEY_VARIABLE, "").strip(), *_read_keys(options.pop("key_file"))]
    return Access(
        options.pop("host"),
        options.pop("port"),
        tuple(filter(None, keys)),
        options.pop("allow_host"),
        options.pop("allow_origin"),
        Limits(**{name: value for name, value in limits.items() if value is not None}),
    )


def _limit(flag: str, name: str, meaning: str) -> Callable[[Command], Command]:
    return click.option(flag, name, type=click.IntRange(min=1), metavar="N", help=meaning)


@click.command()
@address_options
@translation_options
@click.option(
    "--daily-cap",
    type=float,
    metavar="AMOUNT",
    help="The most to spend on paid engines in a UTC day. Default: --max-cost, or else 1.00.",
)
@click.option("--store-text", is_flag=True, help="Keep clients' text in the translation memory.")
@click.option(
    "--load-encoder",
    is_flag=True,
    help="Fetch and load the encoder first, so that no text with inline tags waits for it.",
)
@_limit("--queue", "queue", "Small requests in hand before it answers 429. Default: 256.")
@_limit("--rate-limit", "requests_a_minute", "Requests a minute from one address. Default: 60,000.")
@_limit("--max-characters", "characters", "Characters in one text. Default: 200,000.")
@_limit("--max-file-bytes", "file_bytes", "Bytes in one file. Default: 10,000,000.")
def serve(store_text: bool, load_encoder: bool, daily_cap: float | None, **options: Any) -> None:
    """Serve a page, our own API, LibreTranslate's API and DeepL's text API.

    It serves the pairs of the installed models, and those that --from and --to name, which are
    fetched first. With no model at all, it fetches one for English to German.
    """
    from dragoman.server import running

    names = ("queue", "requests_a_minute", "characters", "file_bytes")
    access = take_access(options, **{name: options.pop(name) for name in names})
    if daily_cap is not None:
        options["max_cost"] = daily_cap
    settings = read_settings(**options)
    running.serve(settings, access, prepare=True, with_encoder=load_encoder, store_text=store_text)


def _read_keys(path: Path | None) -> list[str]:
    from dragoman.errors import UsageError

    if path is None:
        return []
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    # PowerShell's `>` writes UTF-16.
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    lines = map(str.strip, data.decode(encoding, errors="replace").splitlines())
    if keys := [line for line in lines if line and not line.startswith("#")]:
        return keys
    raise UsageError(f"{path} holds no key")
