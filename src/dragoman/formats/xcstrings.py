"""Xcode's string catalogues: one JSON file that holds every language."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from dragoman.charsets import Encoding
from dragoman.formats.base import Document, Entry, Reading
from dragoman.formats.catalogue import json_tree
from dragoman.formats.catalogue.bilingual import Held, Pairing
from dragoman.formats.catalogue.edits import spliced
from dragoman.formats.catalogue.icu_syntax import dialect_of
from dragoman.formats.catalogue.json_patch import Patcher
from dragoman.formats.catalogue.json_tree import Node
from dragoman.formats.catalogue.locales import serves
from dragoman.formats.catalogue.message import Ids, Message, PluralMessages
from dragoman.formats.catalogue.pieces import text_of
from dragoman.formats.catalogue.plurals import CATEGORIES, target_forms
from dragoman.formats.decoding import can_hold, decode, encode, fallback_notice, malformed
from dragoman.formats.strings import NO_COMMENT, SUBSTITUTION
from dragoman.languages import Language, find_language
from dragoman.segment import Segment

#: The keys from a localization down to a "stringUnit": ("variations", "plural", "one").
Path = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Place:
    """Where one of the target's strings is or will be, and what belongs there."""

    path: Path
    pairing: Pairing


class StringCatalogue(Document):
    suffixes = (".xcstrings",)
    keyed = True
    bilingual = True

    def __init__(self, data: bytes, path: PurePath, reading: Reading) -> None:
        super().__init__(data, path, reading)
        self._text, self._encoding = decode(data, reading)
        self._root = json_tree.parse(self._text)
        self._source_key = self._root.text("sourceLanguage")
        strings = self._root.get("strings")
        if not self._source_key or strings is None or strings.kind != "object":
            cause = 'a string catalogue needs "sourceLanguage" and "strings"'
            raise malformed(self._text, self._root.span.start, cause)
        self.language = find_language(self._source_key)
        entries = [node for node in strings.children if node.text("shouldTranslate") != "false"]
        dialect = dialect_of(node.value or node.name for node in strings.walk())
        ids = Ids()
        self._messages: list[tuple[Node, Message]] = []
        for entry in entries:
            comment = entry.text("comment").replace(NO_COMMENT, "")
            message = Message(
                ids.claim(entry.name), (entry.name,), comment, dialect=dialect, syntax=SUBSTITUTION
            )
            self._messages.append((entry, message))
            for _, unit in _units(_localization(entry, self._source_key)):
                replace(message, pieces=(unit.text("value"),)).check(self._text, unit.span.start)
        keys = {node.name for entry in strings.children for node in entry.members("localizations")}
        # For the last target only, since a catalogue may hold dozens.
        self._found: dict[Language, list[tuple[Node, list[_Place]]]] = {}
        self._languages = {
            key: find_language(key) for key in sorted(keys, key=lambda k: (len(k), k))
        }

    def segments(self, target: Language) -> Sequence[Segment]:
        return [
            segment
            for _, places in self._places(target)
            for place in places
            for segment in place.pairing.message.segments(self.language, target)
        ]

    def entries(self, target: Language) -> Mapping[str, Entry]:
        pairings = (place.pairing for _, places in self._places(target) for place in places)
        return {id_: entry for pairing in pairings for id_, entry in pairing.entries().items()}

    def render(self, target: Language, entries: Mapping[str, Entry]) -> bytes:
        patcher, key = Patcher(self._text, self._root), self._key(target)
        edits = [
            edit
            for entry, places in self._places(target)
            if (changes := self._changes(entry, key, places, entries))
            for edit in patcher.edits(entry, {"localizations": {key: changes}}, depth=2)
        ]
        text = spliced(self._text, edits)
        if can_hold(self._encoding, text):
            return encode(text, self._encoding)
        self.notices.append(fallback_notice(self._encoding))
        return encode(text, Encoding())

    def _key(self, target: Language) -> str:
        """What the file calls the target, or else what Xcode would."""
        if target.tag in self._languages:
            return target.tag
        usual = f"zh-{target.writing}" if target.code == "zh" and target.region != "HK" else None
        held = (
            key
            for key, language in self._languages.items()
            if language and serves(language, target)
        )
        return usual or next(held, target.tag)

    def _places(self, target: Language) -> list[tuple[Node, list[_Place]]]:
        if target not in self._found:
            self._found = {target: list(self._find_places(target))}
        return self._found[target]

    def _find_places(self, target: Language) -> Iterator[tuple[Node, list[_Place]]]:
        key = self._key(target)
        for entry, message in self._messages:
            held = dict(_units(_localization(entry, key)))
            places = []
            for path, source in self._sources(entry, message, target):
                path = _nearest(path, held)
                places.append(
                    _Place(path, Pairing(source, _held(held.get(path)), self.language, target))
                )
            yield entry, places

    def _sources(
        self, entry: Node, base: Message, target: Language
    ) -> Iterator[tuple[Path, Message]]:
        """What to translate, with the target's forms in the place of each plural's own."""

        def name(path: Path) -> str:
            # A substitution's name is the author's own, and may well be "device".
            own, rest = (path[1:2], path[2:]) if path[:1] == ("substitutions",) else ((), path)
            steps = (s for s in rest if s not in ("variations", "plural", "device", "other"))
            return base.id + "".join(f"[{step}]" for step in (*own, *steps))

        units = dict(_units(_localization(entry, self._source_key)))
        # With no text of its own in the source language, a key is its text.
        if all(path[:1] == ("substitutions",) for path in units):
            yield (), base
        messages = {
            path: replace(
                base,
                id=name(path),
                pieces=(unit.text("value"),),
                context="\n".join(filter(None, (base.context, _device(path)))),
                key="" if unit.text("value") == entry.name else entry.name,
            )
            for path, unit in units.items()
        }
        for path, message in messages.items():
            if path[-2:-1] != ("plural",) or (*path[:-1], "other") not in messages:
                yield path, message
            elif path[-1] == "other":
                stem = path[:-1]
                held = {c: messages[*stem, c] for c in CATEGORIES if (*stem, c) in messages}
                plural = PluralMessages(message.id, held)
                for form in target_forms(
                    plural.shows_count, self.language, target, keeps_zero=True
                ):
                    yield (*stem, form.name), plural.message(form, name((*stem, form.name)))

    def _changes(
        self, entry: Node, key: str, places: list[_Place], entries: Mapping[str, Entry]
    ) -> dict[str, Any]:
        updated = [place.pairing.updated(entries) for place in places]
        if all(held == place.pairing.held for place, held in zip(places, updated, strict=True)):
            return {}
        present = dict(_units(_localization(entry, key)))
        source = _localization(entry, self._source_key)
        changes: dict[str, Any] = {}
        for place, held in zip(places, updated, strict=True):
            if held == place.pairing.held and place.path in present:
                continue
            node = changes
            for step in place.path:
                node = node.setdefault(step, {})
            # Xcode needs every form, so one that has no translation yet holds its source.
            state = "needs_review" if held.needs_review else "translated"
            value = text_of(held.pieces) or place.pairing.message.text
            node["stringUnit"] = {"state": state if held.pieces else "new", "value": value}
        for substitution in source.members("substitutions") if source else ():
            if (new := changes.get("substitutions", {}).get(substitution.name)) is not None:
                if (number := substitution.text("argNum")).isdecimal() and len(number) < 9:
                    new["argNum"] = int(number)
                new["formatSpecifier"] = substitution.text("formatSpecifier")
        return changes


def _localization(entry: Node, key: str) -> Node | None:
    return next((node for node in entry.members("localizations") if node.name == key), None)


def _units(node: Node | None, path: Path = ()) -> Iterator[tuple[Path, Node]]:
    for child in node.children if node and node.kind == "object" else ():
        if child.name == "stringUnit":
            yield path, child
        else:
            yield from _units(child, (*path, child.name))


def _nearest(path: Path, held: Mapping[Path, Node]) -> Path:
    """A translation may vary where its source does not, or the reverse. It keeps its own shape."""
    if path in held or not held:
        return path
    is_main = path[:1] != ("substitutions",)
    for candidate in (path[:end] for end in range(len(path) - 3, -1, -3) if is_main):
        if candidate in held:
            return candidate
    below = [other for other in held if other[: len(path) + 1] == (*path, "variations")]
    return max(below, key=lambda other: other.count("other"), default=path)


def _held(unit: Node | None) -> Held:
    if unit is None or not unit.text("value") or unit.text("state") == "new":
        return Held()
    return Held((unit.text("value"),), unit.text("state") == "needs_review")


def _device(path: Path) -> str:
    return f"device: {path[path.index('device') + 1]}" if "device" in path[:-1] else ""
