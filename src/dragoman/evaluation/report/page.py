"""A report as one HTML file, which runs no script and fetches nothing."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from dragoman.evaluation.report.plots import as_svg
from dragoman.evaluation.report.sections import Cell, Quote, Section
from dragoman.evaluation.words import WORD, words
from dragoman.formats.page_language import is_right_to_left

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def as_html(title: str, sections: Iterable[Section]) -> str:
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    systems: list[str] = []
    body = "\n".join(part for section in sections for part in _section(section, systems))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{escape(title)}</title>
<style>{style}</style>
</head>
<body>
<h1>{escape(title)}</h1>
{body}
</body>
</html>
"""


def _section(section: Section, systems: list[str]) -> Iterator[str]:
    title = escape(section.title)
    yield (
        f"<details><summary>{title}</summary>"
        if section.is_detail
        else f"<section><h2>{title}</h2>"
    )
    if section.note:
        yield f'<p class="note">{escape(section.note)}</p>'
    if section.rows:
        yield '<div class="wide"><table><thead><tr>'
        yield "".join(f'<th scope="col">{escape(text)}</th>' for text in section.header)
        yield "</tr></thead><tbody>"
        yield from (f"<tr>{''.join(map(_cell, row))}</tr>" for row in section.rows)
        yield "</tbody></table></div>"
    if section.plot:
        picture = b64encode(as_svg(section.plot, systems)).decode()
        yield f'<img alt="Plot: {title}" src="data:image/svg+xml;base64,{picture}">'
    for heading, quotes in section.examples:
        yield f'<h3>{escape(heading)}</h3><table class="quotes">'
        yield from map(_quote, quotes)
        yield "</table>"
    yield "</details>" if section.is_detail else "</section>"


def _cell(cell: str | Cell) -> str:
    if isinstance(cell, str):
        return f"<td><bdi>{escape(cell)}</bdi></td>"
    text = f"<b>{escape(cell.text)}</b>" if cell.stands_out else escape(cell.text)
    return f'<td class="figure">{text} <small>{escape(cell.aside)}</small></td>'


def _quote(quote: Quote) -> str:
    direction = "rtl" if is_right_to_left(quote.language) else "ltr"
    return (
        f'<tr class="{"output" if quote.score else "given"}">'
        f'<th scope="row"><bdi>{escape(quote.label)}</bdi></th>'
        f'<td class="figure">{quote.score}</td>'
        f'<td lang="{quote.language.tag}" dir="{direction}">{_marked(quote)}</td></tr>'
    )


def _marked(quote: Quote) -> str:
    """With the words that the reference lacks marked."""
    if quote.against is None:
        return escape(quote.text)
    known, parts, done = set(words(quote.against)), [], 0
    for word in WORD.finditer(quote.text):
        if word[0].lower() not in known:
            parts += [escape(quote.text[done : word.start()]), f"<mark>{escape(word[0])}</mark>"]
            done = word.end()
    marked = "".join([*parts, escape(quote.text[done:])])
    return marked.replace("</mark><mark>", "").replace("</mark> <mark>", " ")
