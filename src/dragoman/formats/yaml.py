"""YAML catalogues, as Rails, Symfony and others use them. Aliases are counted, never expanded."""

import re
from collections.abc import Iterator

import yaml

from dragoman.charsets import with_surrogates_joined
from dragoman.counting import count, count_lines
from dragoman.formats.base import MAX_NESTING
from dragoman.formats.catalogue.json_tree import Node
from dragoman.formats.catalogue.keyed import Plural, Slot
from dragoman.formats.catalogue.nested import NestedCatalogue
from dragoman.formats.catalogue.yaml_scalars import Style, block_style, is_plain_string
from dragoman.formats.decoding import malformed
from dragoman.segment import Span

#: The most values that a file's aliases may stand for, all together.
MAX_ALIASED_VALUES = 1_000_000

_PROPERTIES = re.compile(r"(?:[&!]\S*(?:\s+|#[^\r\n]*)*+)*+")
_ANCHOR = re.compile(r"(?<=\s)&\S+\s")
_STRING_TAGS = (None, "!", "tag:yaml.org,2002:str")
_ANSWERS = {"Yes", "No", "On", "Off"}


class YamlMessages(NestedCatalogue):
    suffixes = (".yaml", ".yml")
    _COMMENT = r"#[^\r\n]*+"

    def _find(self) -> list[Slot | Plural]:
        self._tree = _Tree(self.text)
        self._start(next(iter(self._tree.documents), Node("other", Span(0, 0))))
        items: list[Slot | Plural] = []
        for number, root in enumerate(self._tree.documents, start=1):
            items += self._messages_in(root, f"({number})" if number > 1 else "")
        slots = (item for item in items if isinstance(item, Slot) and not item.is_text)
        if answers := [slot.message.id for slot in slots if slot.message.text in _ANSWERS]:
            self.notices.append(
                f"YAML reads an unquoted Yes, No, On or Off as true or false: quote the value of "
                f"{', '.join(answers[:5])} to have it translated"
            )
        return items

    def _spell(self, node: Node, text: str) -> str:
        return self._tree.styles[node.span.start].spell(text, self.newline)

    def _is_flow(self, node: Node) -> bool:
        return node.span.start in self._tree.flows

    def _is_pinned(self, node: Node) -> bool:
        return node.span.start in self._tree.anchored

    def _copy(self, key: str) -> str:
        return _ANCHOR.sub("", key)


class _Loader(yaml.SafeLoader):
    """Reads Rails's `[:day, :month]`, which is good YAML that PyYAML refuses."""

    def check_value(self) -> bool:
        return not self._is_symbol() and bool(super().check_value())

    def check_plain(self) -> bool:
        return self._is_symbol() or bool(super().check_plain())

    def _is_symbol(self) -> bool:
        return self.allow_simple_key and self.peek() == ":" and self.peek(1).isalpha()


class _Tree:
    """A file's documents, and what is known of their nodes by where each starts."""

    def __init__(self, text: str) -> None:
        # PyYAML is slow, so these refuse most files that have too many values before it starts.
        count_lines(text)
        count("commas", text.count(","))
        self._text = text
        self.documents: list[Node] = []
        self.styles: dict[int, Style] = {}
        self.flows: set[int] = set()
        self.anchored: set[int] = set()
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._values = self._aliased = self._last_end = 0
        self._events: Iterator[yaml.Event] = yaml.parse(text, _Loader)
        try:
            for event in self._events:
                if isinstance(event, yaml.NodeEvent):
                    self.documents.append(self._node(event, 0, in_flow=False))
        except yaml.MarkedYAMLError as error:
            # Where a quote is left open, the place to look is where it began.
            is_unclosed = error.context_mark and "end of stream" in (error.problem or "")
            mark = error.context_mark if is_unclosed else error.problem_mark
            cause = ", ".join(filter(None, (error.context, error.problem)))
            raise malformed(text, mark.index if mark else 0, f"malformed YAML: {cause}") from None
        except yaml.reader.ReaderError as error:
            raise malformed(text, error.position, f"malformed YAML: {error.reason}") from None
        except (ValueError, OverflowError):
            cause = "malformed YAML: an escape after this line names no character"
            raise malformed(text, self._last_end, cause) from None

    def _node(self, event: yaml.Event, depth: int, in_flow: bool) -> Node:
        assert isinstance(event, yaml.NodeEvent)
        assert event.start_mark is not None and event.end_mark is not None
        span = Span(event.start_mark.index, event.end_mark.index)
        count("values")
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "", span)
        before = self._values
        self._values += 1
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, span, in_flow)
        else:
            assert isinstance(event, yaml.CollectionStartEvent)
            node = self._collection(event, span, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = node, self._values - before
            self.anchored.add(node.span.start)
        return node

    def _alias(self, name: str, span: Span) -> Node:
        if name not in self._anchors:
            raise malformed(self._text, span.start, f"no finished anchor is called {name}")
        size = self._anchors[name][1]
        self._values += size
        self._aliased += size
        if self._aliased > MAX_ALIASED_VALUES:
            cause = f"aliases stand for over {MAX_ALIASED_VALUES:,} values"
            raise malformed(self._text, span.start, cause)
        self._last_end = span.end
        return Node("other", span)

    def _scalar(self, event: yaml.ScalarEvent, span: Span, in_flow: bool) -> Node:
        start, end, value = span.start, span.end, event.value
        if (event.anchor or event.tag) and (match := _PROPERTIES.match(self._text, start, end)):
            start = match.end()
        value = with_surrogates_joined(value)
        style = Style(event.style or "", in_flow)
        if style.mark in ("|", ">"):
            style, length = block_style(self._text[start:end], value)
            end = start + length
        self.styles[start] = style
        self._last_end = end
        is_string = event.tag in _STRING_TAGS and bool(
            event.tag or style.mark or is_plain_string(value)
        )
        # A tag with nothing after it leaves no place to write in.
        return Node("string" if is_string and start < end else "other", Span(start, end), value)

    def _collection(self, start: yaml.CollectionStartEvent, span: Span, depth: int) -> Node:
        if depth > MAX_NESTING:
            raise malformed(self._text, span.start, f"values nest over {MAX_NESTING} deep")
        is_mapping = isinstance(start, yaml.MappingStartEvent)
        node = Node("object" if is_mapping else "array", span)
        in_flow = bool(start.flow_style)
        if in_flow:
            self.flows.add(span.start)
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            gap_start = self._last_end
            child = first = self._node(event, depth, in_flow)
            if is_mapping:
                child = self._node(next(self._events), depth, in_flow)
                child.key = first
            child.comment = _comment(self._text[gap_start : first.span.start])
            node.children.append(child)
        if in_flow and event.end_mark:
            self._last_end = event.end_mark.index
        node.span = Span(span.start, self._last_end)
        return node


def _comment(gap: str) -> str:
    """The comment lines that come right before a key."""
    lines: list[str] = []
    for line in reversed(gap.splitlines(keepends=True)[1:]):
        if line.lstrip().startswith("#"):
            lines.append(line.strip().lstrip("# "))
        elif line.endswith(("\n", "\r")):
            break
    return " ".join(reversed(lines))
