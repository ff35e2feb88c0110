"""JSON catalogues: nested keys and arrays, i18next, Flutter's ARB, Chrome and FormatJS."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dragoman.formats.catalogue import json_tree
from dragoman.formats.catalogue.grafting import C_COMMENT
from dragoman.formats.catalogue.json_tree import Node
from dragoman.formats.catalogue.keyed import Plural, Slot
from dragoman.formats.catalogue.nested import NestedCatalogue

_MESSAGE_FIELDS = {"message", "defaultMessage"}
_DESCRIBING_FIELDS = {"description", "placeholders", "id", "meaning", "file", "start", "end"}
_CHROME_PLACEHOLDER = re.compile(r"\$[\w@]+\$|\$[1-9]|\$\$+")
_METADATA = re.compile(r"@@.*|@metadata|\$schema|\$comment|_+comment\w*|//.*")


class JsonMessages(NestedCatalogue):
    suffixes = (".json", ".arb")
    _COMMENT = C_COMMENT

    def _find(self) -> list[Slot | Plural]:
        root = json_tree.parse(self.text)
        self._start(root)
        self._ascii_only = json_tree.is_ascii_only(self.text)
        self._is_arb = self._path.suffix.lower() == ".arb" or root.get("@@locale") is not None
        if self._is_arb:
            return list(self._arb_messages(root))
        if root.children and all(map(_is_described_message, root.children)):
            return list(self._described_messages(root))
        return self._messages_in(root)

    def _quotes_by_default(self) -> bool:
        return not self._is_arb

    def _is_metadata(self, node: Node) -> bool:
        return bool(_METADATA.fullmatch(node.name))

    def _spell(self, node: Node, text: str) -> str:
        spelled = json_tree.spell(text, ascii_only=self._ascii_only)
        escapes_slashes = "\\/" in node.span.of(self.text).replace("\\\\", "")
        return spelled.replace("/", "\\/") if escapes_slashes else spelled

    def _arb_messages(self, root: Node) -> Iterator[Slot]:
        about = {node.name[1:]: node for node in root.children if node.name.startswith("@")}
        for node in root.children:
            if node.name == "@@locale":
                self._mark(node)
            elif node.kind == "string" and not node.name.startswith("@"):
                metadata = about.get(node.name, node)
                if metadata.text("type") not in ("image", "css"):
                    yield _described(self._slot(node, node.name, node.name), metadata)

    def _described_messages(self, root: Node) -> Iterator[Slot]:
        for index, entry in enumerate(root.children):
            name = entry.name or entry.text("id") or str(index)
            for node in entry.children:
                if node.name in _MESSAGE_FIELDS:
                    slot = _described(self._slot(node, name, name), entry)
                    slot.message = replace(slot.message, syntax=_CHROME_PLACEHOLDER)
                    yield slot


def _is_described_message(node: Node) -> bool:
    """Such as `{"message": "Save", "description": "A button"}`."""
    others = [child for child in node.children if child.name not in _DESCRIBING_FIELDS]
    return len(others) == 1 and others[0].name in _MESSAGE_FIELDS and others[0].kind == "string"


def _described(slot: Slot, metadata: Node) -> Slot:
    notes = filter(None, map(metadata.text, ("description", "context", "meaning")))
    limit = metadata.text("maxLength") or metadata.text("x-max-length")
    slot.message = replace(
        slot.message,
        context="\n".join(notes),
        max_length=int(limit) if re.fullmatch(r"[1-9]\d{0,6}", limit) else None,
    )
    return slot
