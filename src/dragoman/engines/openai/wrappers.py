"""Fences, tags and quotation marks that a model puts around its whole answer."""

import re

_FENCED = re.compile(r"(`{3,20}|~{3,20})(?:[\w+-]*[ \t]*\r?\n)?(.*?)\1", re.DOTALL)
_MATERIAL = "context|nearby|examples|glossary|analysis|advice"
_TAG_NAMES = rf"source\d*|{_MATERIAL}|draft|translation|translated_text|target|text|answer|output"
_TAGGED = re.compile(rf"<(?!{_MATERIAL})(\w{{1,40}})>(.*)</\1>", re.DOTALL | re.IGNORECASE)
_END_TAG = re.compile(r"(?:</source\d*>|<\|\w+\|>|</s>|<end_of_turn>)$", re.IGNORECASE)
_MARKUP = re.compile(rf"```|~~~|</?(?:{_TAG_NAMES})>|<\|\w+\|>|^\{{\s*\"\w+\"\s*:", re.IGNORECASE)
_ANY_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,80}>")
_PAIRS = [
    *(('"""', '"""'), ("**", "**")),
    *(tuple(pair) for pair in ('""', "''", "“”", "„“", "„”", '„"', "‘’", "«»", "»«", "「」", "``")),
]
_MARKS = {mark[0] for pair in _PAIRS for mark in pair} | set("『』《》‚‹›”")


def unwrap(text: str, source: str) -> str:
    """`text` without one layer of wrapping that `source` does not have."""
    source = source.strip()
    for wrapper, mark in ((_FENCED, ""), (_TAGGED, "<")):
        if (found := wrapper.fullmatch(text)) and mark + found[1].lower() not in source.lower():
            return text if found[1] + ">" in found[2] or "```" in found[2] else found[2].strip()
    if (found := _END_TAG.search(text)) and found[0].lower() not in source.lower():
        body = text[: found.start()]
        # With its opening tag still there, a preamble comes before that, and must go first.
        return text if found[0].replace("/", "") in body else body.strip()
    # A quotation can open in one segment and close in the next, or before the full stop.
    if _MARKS & {source[:1], source[-1:], source.rstrip(".,!?。")[-1:]}:
        return text
    for opening, closing in _PAIRS:
        inner = text[len(opening) : -len(closing)]
        if (
            inner.strip()
            and text == opening + inner + closing
            and _is_whole(inner, opening, closing)
        ):
            return inner.strip()
    return text


def _is_whole(inner: str, opening: str, closing: str) -> bool:
    """False for the inside of `"Yes" or "No"`, whose outer marks are not one pair."""
    first = re.search(rf"(?<!\w){re.escape(opening)}(?=\w)|{re.escape(closing)}(?![a-z])", inner)
    return first is None or (first[0] == opening and inner[: first.start()][-1:] in " :：,，")


def has_content(line: str, source: str) -> bool:
    """False for a blank line, or one that only opens or closes a wrapper."""
    line = line.strip()
    return line in source if re.fullmatch(r"(?:```|~~~)[\w+-]*|</?\w+>", line) else bool(line)


def has_stray_markup(text: str, source: str) -> bool:
    # A word in angle brackets is translated like any other, so any tag is suspect only here.
    if _ANY_TAG.search(text) and not re.search("[<＜〈《]|&lt;", source):
        return True
    return any(found.lower() not in source.lower() for found in _MARKUP.findall(text)[:20])
