"""Cutting HTML into tokens as a browser does, but with template tags kept whole."""

import re
from dataclasses import dataclass

from dragoman.counting import count
from dragoman.formats.html.text import unescape
from dragoman.formats.html.vocabulary import TEMPLATE

_QUOTED = rf"\"(?:{TEMPLATE}|[^\"])*+\"|'(?:{TEMPLATE}|[^'])*+'"
TOKEN = re.compile(
    r"(?=[<{$&])(?:"
    r"(?P<comment><!--(?:-?>|.*?(?:--!?>|\Z)))"
    r"|(?P<declaration><!\[CDATA\[.*?(?:\]\]>|\Z)|<!(?:[^>\[]|\[[^\]\[]*+\]|\[)*+>?)"
    rf"|(?P<template>{TEMPLATE}|<\?php\b.*)"
    rf"|(?P<tag></?(?P<name>[a-zA-Z][^\s/<>{{]*+)(?:{TEMPLATE}|=\s*+(?:{_QUOTED})|[^>])*+>?)"
    r"|(?P<reference>&[a-zA-Z][\w.-]{0,40};))",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(
    rf"{TEMPLATE}|(?P<name>[^\s/>=<{{]++)"
    rf"(?:\s*+=\s*+(?P<value>{_QUOTED}|(?:{TEMPLATE}|[^\s>])*+))?"
)


@dataclass(frozen=True, slots=True)
class Value:
    """Where an attribute's value is, within its quotes if it has any."""

    start: int
    end: int
    quote: str


@dataclass(frozen=True, slots=True)
class StartTag:
    name: str
    start: int
    name_end: int
    end: int
    attributes: dict[str, str]
    values: dict[str, Value]
    closes_itself: bool


def read_start_tag(token: re.Match[str]) -> StartTag:
    source, (start, end) = token.string, token.span()
    attributes: dict[str, str] = {}
    values = {}
    last = start
    for found in _ATTRIBUTE.finditer(source, token.end("name"), end - 1):
        count("marks")
        name, raw, last = (found["name"] or "").lower(), found["value"], found.end()
        if not name or name in attributes:
            continue
        attributes[name] = ""
        if raw:
            quote = raw[0] if len(raw) > 1 and raw[0] == raw[-1] and raw[0] in "\"'" else ""
            value = values[name] = Value(
                found.start("value") + len(quote), last - len(quote), quote
            )
            attributes[name] = unescape(source[value.start : value.end])
    closes_itself = source[end - 2] == "/" and last < end - 1
    name = token["name"].lower()
    return StartTag(name, start, token.end("name"), end, attributes, values, closes_itself)
