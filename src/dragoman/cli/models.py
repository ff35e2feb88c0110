"""`dragoman models`: list, fetch, upgrade and remove local models."""

import click

from dragoman.cli.messages import say
from dragoman.cli.options import language_names


@click.group(invoke_without_command=True)
@click.pass_context
def models(context: click.Context) -> None:
    """List, fetch, upgrade and remove local models."""
    if context.invoked_subcommand is None:
        context.invoke(list_models)


@models.command("list")
def list_models() -> None:
    """Show the installed models, with their licences, sizes and pairs."""
    from dragoman.models import route_records, store
    from dragoman.models.translation import KIND, TranslationModel

    entries = list(store.installed())
    if not entries:
        say(f"No models in {store.home()}. Try: dragoman models fetch --from en --to de")
    records = route_records.recall_all()
    for entry in entries:
        if isinstance(entry, store.DamagedModelError):
            say(str(entry))
            continue
        manifest = entry.manifest
        facts = {
            "licence": manifest.licence,
            "size": f"{entry.size / 1e6:,.1f} MB",
            "revision": manifest.revision[:8],
        }
        if manifest.kind == KIND:
            facts["pairs"] = TranslationModel.from_store(entry).layout.summary()
        else:
            facts["use"] = manifest.kind
        if chosen := [record for record in records if manifest.name in record.models]:
            facts["chosen for"] = ", ".join(f"{each.source} to {each.target}" for each in chosen)
        click.echo(manifest.name)
        for label, fact in facts.items():
            click.echo(f"  {label:<11} {fact}")


@models.command()
@click.argument("name", required=False)
@click.option("--from", "source", metavar="LANG", help="The source language.")
@click.option("--to", "targets", metavar="LANG[,LANG]", help="The target languages.")
def fetch(name: str | None, source: str | None, targets: str | None) -> None:
    """Fetch the default models for a pair, or the model NAME, for use offline.

    NAME is a hub name, such as Helsinki-NLP/opus-mt-en-de, or a folder.
    """
    from dragoman.errors import UsageError
    from dragoman.languages import parse_language
    from dragoman.models import fetching, routes

    name = name and name.removeprefix("local:")
    if source and targets:
        pairs = [(parse_language(source), parse_language(each)) for each in language_names(targets)]
        for pair in pairs:
            route = routes.find_route(*pair, name)
            for notice in route.notices:
                say(notice)
            for leg in route.legs:
                click.echo(f"{leg.source} to {leg.target}: {leg.model.name} ({leg.model.licence})")
    elif name and not (source or targets):
        model = fetching.obtain(fetching.look_up(name))
        for notice in routes.licence_notices(model):
            say(notice)
        click.echo(f"{model.layout.summary()}: {model.name} ({model.licence})")
        say(f"To use it: --engine local:{name}")
    else:
        raise UsageError("give a model's name, or a pair with both --from and --to")


@models.command()
@click.argument("name", required=False)
def upgrade(name: str | None) -> None:
    """Fetch the newest revision of the translation model NAME.

    Without NAME, upgrade all of them, and choose again for every pair in use.
    """
    from dragoman.models import upkeep

    for news in upkeep.upgrade(name and name.removeprefix("local:")):
        click.echo(news)


@models.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
def remove(names: tuple[str, ...]) -> None:
    """Delete installed models. Pairs that used them are chosen for again."""
    from dragoman.models import upkeep

    for name in names:
        upkeep.remove(name.removeprefix("local:"))
        click.echo(f"removed {name}")
