"""What JSON and YAML catalogues share: nested keys, a root key for the language, and plurals."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from dragoman.formats.catalogue.grafting import Outline, Part
from dragoman.formats.catalogue.json_tree import Node
from dragoman.formats.catalogue.keyed import KeyedCatalogue, Marker, Member, Plural, Slot
from dragoman.formats.catalogue.locales import key_language, tag_language, underscored
from dragoman.formats.catalogue.message import Ids, Message
from dragoman.formats.catalogue.pieces import Pieces, text_of
from dragoman.formats.catalogue.plurals import CATEGORIES, Form, categories, gettext_rule
from dragoman.formats.decoding import malformed
from dragoman.languages import ENGLISH, Language, find_language
from dragoman.segment import Span

#: Every id below repeats the keys above it.
MAX_KEY_CHARACTERS = 2000

# i18next's references to other keys, and Vue I18n's.
_REFERENCE = re.compile(r"\$t\((?:[^()]|\([^()]{0,200}\)){1,500}\)|(?<!\w)@(?:\.\w+)?:[\w.]*\w")
_SUFFIXED = re.compile(rf"(.+?(_ordinal)?_)({'|'.join(CATEGORIES)})")
_COUNT = re.compile(r"\{\{?-?\s*count\b")
# How tools write a translation that is still to be made.
_NOTHING = {"", "~", "null", "Null", "NULL"}
_LANGUAGE_KEYS = {"@@locale", "locale", "lang", "language"}


@dataclass(frozen=True, slots=True)
class _NumberedPlural(Plural):
    """i18next before version 21: `key` and `key_plural`, or else `key_0`, `key_1` and so on."""

    def forms(
        self, shows_count: Mapping[str, bool], source: Language | None, target: Language
    ) -> dict[str, Form]:
        forms = gettext_rule(target).forms(shows_count, target)
        labels = ["", "_plural"] if len(forms) == 2 else [f"_{n}" for n in range(len(forms))]
        return dict(zip(labels, forms, strict=True))


class NestedCatalogue(KeyedCatalogue):
    #: A pattern for one comment.
    _COMMENT: ClassVar[str]

    @abstractmethod
    def _spell(self, node: Node, text: str) -> str:
        """`text` as a scalar to take the place of `node`."""

    def _is_flow(self, node: Node) -> bool:
        """Whether commas part its children."""
        return True

    def _is_pinned(self, node: Node) -> bool:
        return False

    def _is_metadata(self, node: Node) -> bool:
        return False

    def _start(self, root: Node) -> None:
        self._ids, self._root, self._given = Ids(), root, self._reading.language

    def _outline(self) -> Outline:
        root = self._part(self._root)
        # The key for the language is another in each file.
        if len(root.children) == 1 and key_language(root.children[0].name, self._given, self._path):
            root = replace(root, children=[replace(root.children[0], name="")])
        return Outline(self.text, root, self._COMMENT, shifts=True)

    def _part(self, node: Node) -> Part:
        children = list(map(self._part, node.children)) if node.kind == "object" else []
        span = Span((node.key or node).span.start, node.span.end)
        return Part(node.name, span, children, self._is_flow(node))

    def _messages_in(self, root: Node, prefix: str = "") -> list[Slot | Plural]:
        root = self._below_language_key(root)
        for node in root.children:
            if node.name in _LANGUAGE_KEYS and node.kind == "string" and tag_language(node.value):
                self._mark(node)
        marked = {marker.span for marker in self.markers}
        items = self._walk(root, prefix, "")
        return [item for item in items if isinstance(item, Plural) or item.span not in marked]

    def _below_language_key(self, root: Node) -> Node:
        """Ids leave that key out, so that they are the same in every language."""
        languages = [key_language(child.name, self._given, self._path) for child in root.children]
        if not root.children or not all(languages):
            return root
        if any(child.kind != "object" for child in root.children):
            return root
        if len(set(languages)) > 1:
            if ENGLISH not in languages and self._given not in languages:
                return root
            names = ", ".join(child.name for child in root.children)
            cause = f"the file holds several languages ({names}): give each a file of its own"
            raise malformed(self.text, root.children[1].span.start, cause)
        for child in root.children:
            self._mark(child.key or child)
        children = [node for child in root.children for node in child.children]
        return Node("object", root.children[0].span, children=children)

    def _mark(self, node: Node) -> None:
        underscores = "_" in node.value or node.name == "@@locale"

        def write(target: Language) -> str:
            return self._spell(node, underscored(target) if underscores else target.tag)

        self.markers.append(Marker(node.span, find_language(node.value), write))

    def _walk(self, node: Node, path: str, key: str) -> Iterator[Slot | Plural]:
        if node.kind == "string" or (node.kind == "other" and node.value not in _NOTHING):
            yield self._slot(node, path, key)
        if node.children and len(path) > MAX_KEY_CHARACTERS:
            cause = f"the keys above this value are over {MAX_KEY_CHARACTERS:,} characters long"
            raise malformed(self.text, node.span.start, cause)
        prefix = f"{path}." if path else ""
        plurals = list(self._plurals(node, prefix, key)) if node.kind == "object" else []
        starts = {member.slot.span.start: p for p in plurals for member in p.members.values()}
        for index, child in enumerate(node.children):
            if plural := starts.get(child.span.start):
                if plural.members["other"].slot.span == child.span:
                    yield plural
            elif node.kind == "array":
                yield from self._walk(child, f"{prefix}{index}", key)
            elif not self._is_metadata(child):
                yield from self._walk(child, prefix + child.name, child.name)

    def _slot(self, node: Node, path: str, key: str) -> Slot:
        message = Message(
            self._ids.claim(path), (node.value,), node.comment, key=key, syntax=_REFERENCE
        )
        write: Callable[[Pieces], str] = partial(self._write, node)
        return Slot(message, node.span, write, is_text=node.kind == "string")

    def _write(self, node: Node, pieces: Pieces) -> str:
        return self._spell(node, text_of(pieces))

    def _plurals(self, parent: Node, prefix: str, key: str) -> Iterator[Plural]:
        strings = {child.name: child for child in parent.children if child.kind == "string"}
        commas = self._is_flow(parent)

        def members(stem: str, nodes: Mapping[str, Node]) -> dict[str, Member]:
            return {name: self._member(n, prefix, stem, key) for name, n in nodes.items()}

        if len(strings) == len(parent.children) and self._is_plural(strings, ordinal=False):
            yield Plural(prefix, members("", strings), commas)
            return
        suffixed: dict[str, dict[str, Node]] = {}
        for name, node in strings.items():
            if match := _SUFFIXED.fullmatch(name):
                suffixed.setdefault(match[1], {})[match[3]] = node
            # "item_plural" is also a common name for a label that no count picks.
            elif name.endswith("_plural") and _COUNT.search(node.value):
                stem = name.removesuffix("_plural")
                if stem in strings and not _SUFFIXED.fullmatch(stem) and "_plural" not in stem:
                    pair = members(stem, {"one": strings[stem], "other": node})
                    yield _NumberedPlural(prefix + stem, pair, commas)
        # A form that is null or an alias could be neither translated nor added a second time.
        taken = {child.name for child in parent.children} - strings.keys()
        for stem, nodes in suffixed.items():
            ordinal = stem.endswith("_ordinal_")
            if not any(stem + name in taken for name in CATEGORIES) and self._is_plural(
                nodes, ordinal
            ):
                yield Plural(prefix + stem, members(stem, nodes), commas, ordinal)

    def _is_plural(self, nodes: Mapping[str, Node], ordinal: bool) -> bool:
        """Not "step_one", "step_two" and "step_other", nor a lone "reason_other"."""
        if "other" not in nodes or not nodes.keys() <= set(CATEGORIES):
            return False
        if _COUNT.search(nodes["other"].value):
            return True
        stated = next((marker.language for marker in self.markers), None)
        own = {"zero", *categories(self._given or stated or ENGLISH, ordinal)}
        return "one" in nodes and nodes.keys() <= own

    def _member(self, node: Node, prefix: str, stem: str, key: str) -> Member:
        assert node.key is not None
        name = node.key.span
        end = name.end - (self.text[name.start] in "\"'")
        label = Span(end - (len(node.name) - len(stem)), end)
        slot = self._slot(node, prefix + node.name, stem or key)
        return Member(slot, Span(name.start, node.span.end), label, self._is_pinned(node))
