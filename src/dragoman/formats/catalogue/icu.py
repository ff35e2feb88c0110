"""An ICU message as whole sentences, one for each way through its branches, and back.

`You have {n, plural, one {# jar} other {# jars}}.` becomes
`{n, plural, one {You have # jar.} other {You have # jars.}}`, since a translation may need to
change words outside the branch.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from math import prod

from dragoman.formats.catalogue.icu_syntax import COUNT, Branch, Choice, Dialect, Nodes, quoted
from dragoman.formats.catalogue.pieces import Inline, Piece, Pieces, joined, marked
from dragoman.formats.catalogue.plurals import CATEGORIES, Form, categories, target_forms
from dragoman.languages import Language

#: A message with more ways through it is translated part by part.
MAX_SENTENCES = 250

_NUMBER_SIGN = re.compile("#")
# How a real number sign is told from the count in a sentence that has both.
_QUOTED_SIGN = "'#'"


@dataclass(frozen=True, slots=True)
class Sentence:
    #: The selectors that lead to it, less each "other": a message with no branches has none.
    path: tuple[str, ...]
    pieces: Pieces
    notes: tuple[str, ...] = ()
    #: What it shares with the other forms of its innermost plural.
    plural_group: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class _Place:
    path: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    #: The plurals around it, outermost first, each with a count that leads here.
    counts: tuple[tuple[Choice, str], ...] = ()
    #: The names of all the choices around it.
    names: tuple[str, ...] = ()
    plural_group: tuple[str, ...] | None = None
    in_plural: bool = False
    is_whole: bool = True


@dataclass(frozen=True, slots=True)
class Rewriter:
    """Writes a message with `target`'s forms, and with what `translate` gives for each sentence."""

    dialect: Dialect
    source: Language | None
    target: Language
    translate: Callable[[Sentence], Pieces]

    def rewrite(self, nodes: Nodes, place: _Place = _Place()) -> Pieces:
        choices = [index for index, node in enumerate(nodes) if isinstance(node, Choice)]
        if not choices:
            return self._sentence(nodes, place)
        before, choice, after = nodes[: choices[0]], nodes[choices[0]], nodes[choices[0] + 1 :]
        assert isinstance(choice, Choice)
        if _is_blank(before) and _is_blank(after):
            return (*_pieces(before), *self._choice(choice, (), (), place), *_pieces(after))
        # Inside another choice the count has to be named, and a name knows no offset.
        needs_sign = COUNT in nodes and place.counts[-1][0].offset
        ways = _ways_through(nodes) * len(CATEGORIES) ** len(place.counts)
        if needs_sign or ways > MAX_SENTENCES:
            return self._part_by_part(nodes, place)
        return self._choice(choice, _named(before, place), _named(after, place), place)

    def _part_by_part(self, nodes: Nodes, place: _Place) -> Pieces:
        result: list[Piece] = []
        number = 0
        for is_choice, run in groupby(nodes, key=lambda node: isinstance(node, Choice)):
            for part in [(node,) for node in run] if is_choice else [tuple(run)]:
                # Numbered by the choices alone, as a translation may empty the text between them.
                number += is_choice
                label = f"choice {number}" if is_choice else f"text {number + 1}"
                inner = replace(place, path=(*place.path, label), is_whole=False)
                result += _pieces(part) if _is_blank(part) else self.rewrite(part, inner)
        return tuple(result)

    def _choice(self, choice: Choice, before: Nodes, after: Nodes, place: _Place) -> Pieces:
        result: list[Piece] = [choice.head]
        forms = list(self._forms(choice))
        names = {form.name for form in forms}
        for index, form in enumerate(forms):
            branch = choice.branches[form.source]
            nodes = (*before, *branch.nodes, *_settled(after, choice, form.source))
            lead = _lead(choice, index)
            inner = self._enter(place, choice, form, names)
            result += lead, form.name, branch.gap, "{", *self.rewrite(nodes, inner), "}"
        return (*result, choice.tail, "}")

    def _forms(self, choice: Choice) -> Iterator[Form]:
        is_plural = choice.kind != "select" and "other" in choice.branches
        exact = []
        for selector in choice.branches:
            if is_plural and selector in CATEGORIES:
                continue
            is_exact = is_plural and re.fullmatch(r"=\d{1,9}", selector)
            exact += [int(selector[1:]) - choice.offset] if is_exact else []
            yield Form(selector, selector, str(exact[-1]) if is_exact and exact[-1] >= 0 else "")
        if is_plural:
            yield from target_forms(
                {
                    selector: _shows_count(branch, choice)
                    for selector, branch in choice.branches.items()
                    if selector in CATEGORIES
                },
                self.source,
                self.target,
                ordinal=choice.kind == "selectordinal",
                keeps_zero=True,
                exact=exact,
            )

    def _enter(self, place: _Place, choice: Choice, form: Form, names: set[str]) -> _Place:
        label = form.name
        # Where the two mean the same, a person may have written either.
        is_singular = label == "=1" and choice.kind == "plural" and not choice.offset
        if is_singular and "one" not in names and categories(self.target).get("one") == (1,):
            label = "one"
        # A name can be chosen on twice, and "other" leaves no step to tell the two apart by.
        name = choice.name + "+" * place.names.count(choice.name)
        inner = replace(
            place,
            path=place.path if label == "other" else (*place.path, f"{name}:{label}"),
            names=(*place.names, choice.name),
            in_plural=choice.kind != "select",
            is_whole=False,
        )
        if choice.kind == "select":
            group = place.plural_group and (*place.plural_group, label)
            note = f"{choice.name}: {form.name}"
            return replace(inner, notes=(*place.notes, note), plural_group=group)
        return replace(
            inner,
            notes=(*place.notes, form.description),
            counts=(*place.counts, (choice, form.example)),
            plural_group=(*place.path, name) if form.name in CATEGORIES else None,
        )

    def _sentence(self, nodes: Nodes, place: _Place) -> Pieces:
        pieces = joined(_with_example(piece, place) for piece in _pieces(nodes))
        if COUNT in nodes:
            pieces = _respelled(marked(pieces, _NUMBER_SIGN), "#", _QUOTED_SIGN)
        sentence = Sentence(place.path, pieces, place.notes, place.plural_group)
        translation = _respelled(self.translate(sentence), _QUOTED_SIGN, "#")
        return quoted(translation, self.dialect, in_plural=place.in_plural, is_last=place.is_whole)


def _respelled(pieces: Pieces, old: str, new: str) -> Pieces:
    return tuple(Inline(new, "text") if p == Inline(old, "text") else p for p in pieces)


def _pieces(nodes: Nodes) -> Pieces:
    return tuple(node for node in nodes if not isinstance(node, Choice))


def _is_blank(nodes: Nodes) -> bool:
    return all(isinstance(node, str) and node.isspace() for node in nodes)


def _lead(choice: Choice, index: int) -> str:
    """The space before a branch: the first may be set differently from the rest."""
    branches = choice.branches.values()
    return next(reversed(branches) if index else iter(branches)).lead


def _ways_through(nodes: Nodes) -> int:
    """At most, in any language, so that a source and its translations are split alike."""
    return prod(
        max(2, len(node.branches.keys() | (() if node.kind == "select" else CATEGORIES)))
        * max(_ways_through(branch.nodes) for branch in node.branches.values())
        for node in nodes
        if isinstance(node, Choice)
    )


def _named(nodes: Nodes, place: _Place) -> Nodes:
    if COUNT not in nodes:
        return nodes
    named = Inline(f"{{{place.counts[-1][0].name}, number}}", "syntax")
    return tuple(named if node == COUNT else node for node in nodes)


def _settled(nodes: Nodes, choice: Choice, selector: str) -> Iterator[Piece | Choice]:
    """A second choice just like the first goes the same way: "{is|are} {# jar|# jars}"."""
    for node in nodes:
        if (
            isinstance(node, Choice)
            and (node.name, node.kind, node.offset) == (choice.name, choice.kind, choice.offset)
            and node.branches.keys() == choice.branches.keys()
        ):
            yield from node.branches[selector].nodes
        else:
            yield node


def _argument(piece: Piece | Choice) -> str | None:
    """The name in `{n}` or `{n, number}`."""
    if not isinstance(piece, Inline) or piece.kind != "syntax":
        return None
    match = re.fullmatch(r"\{\s*([\w.-]+)\s*(?:,\s*number\s*)?\}", piece.text)
    return match[1] if match else None


def _shows_count(branch: Branch, choice: Choice) -> bool:
    # Angular writes the count as an element, and does not say that it is the count.
    return any(
        node == COUNT
        or _argument(node) == choice.name
        or (isinstance(node, Inline) and "INTERPOLATION" in node.text)
        for node in branch.nodes
    )


def _with_example(piece: Piece, place: _Place) -> Piece:
    if piece == COUNT:
        return replace(COUNT, example=place.counts[-1][1])
    for choice, example in place.counts:
        if isinstance(piece, Inline) and _argument(piece) == choice.name and not choice.offset:
            return replace(piece, example=example)
    return piece
