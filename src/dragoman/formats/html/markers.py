"""What a page says about its language, direction and encoding."""

import re

from dragoman.formats.html.tags import StartTag, Value
from dragoman.formats.html.vocabulary import BLOCKS, metadata_name
from dragoman.formats.page_language import covers, is_right_to_left
from dragoman.formats.passages import Edit
from dragoman.languages import Language, find_language

_CHARSET = re.compile(r"charset\s*=\s*[\w:.-]+", re.IGNORECASE)
_LEAVE_ALONE = ' translate="no"'


class Markers:
    def __init__(self, language: Language | None) -> None:
        #: The page's own language, where it states one.
        self.language: Language | None = None
        self._assumed = language
        self._own: list[StartTag] = []
        self._foreign: list[tuple[StartTag, Language]] = []
        self._metadata: list[StartTag] = []
        self._landmarks: dict[str, StartTag] = {}

    def note(
        self, tag: StartTag, allowed: bool, is_first: bool
    ) -> tuple[bool, list[tuple[int, int, str]]]:
        """Whether an element is in another language, and the spans of it that may change."""
        if tag.name == "meta":
            self._metadata.append(tag)
        elif tag.name in ("html", "head", "body"):
            self._landmarks.setdefault(tag.name, tag)
        stated = tag.attributes.get("lang") or tag.attributes.get("xml:lang")
        language = find_language(stated)
        if language is None:
            return False, []
        if not allowed:
            value = tag.values.get("translate")
            is_ours = value is not None and value.end + 1 == tag.name_end + len(_LEAVE_ALONE)
            return False, [(tag.name_end, tag.name_end + len(_LEAVE_ALONE), "")] if is_ours else []
        is_root = tag.name == "html" or (is_first and tag.name in BLOCKS and not self._assumed)
        if self.language is None and is_root:
            self.language = language
        own = self.language or self._assumed
        if own is None or own.code != language.code:
            self._foreign.append((tag, language))
            return True, []
        self._own.append(tag)
        changing = (tag.values.get(name) for name in ("lang", "xml:lang", "dir"))
        return False, [(value.start, value.end, "…") for value in changing if value]

    def edits(self, target: Language, translated: bool) -> list[Edit]:
        own = self.language or self._assumed
        if not translated and (own is None or covers(target, own)):
            return []
        edits = []
        for tag in self._own:
            edits += [_set(tag.values.get(name), target.tag) for name in ("lang", "xml:lang")]
        for tag in self._metadata:
            name = metadata_name(tag.attributes)
            if name in ("content-language", "og:locale"):
                spelled = target.tag.replace("-", "_") if name == "og:locale" else target.tag
                edits.append(_set(tag.values.get("content"), spelled))
        # Text in the target language would no longer stand out as foreign when this is read again.
        for tag, language in self._foreign:
            if language.code == target.code:
                edits.append(Edit(tag.name_end, tag.name_end, _LEAVE_ALONE))
        root = self._landmarks.get("html")
        if root and not root.attributes.keys() & {"lang", "xml:lang"}:
            edits.append(Edit(root.name_end, root.name_end, f' lang="{target.tag}"'))
        return [edit for edit in edits + self._directions(target) if edit]

    def _directions(self, target: Language) -> list[Edit | None]:
        direction = "rtl" if is_right_to_left(target) else "ltr"
        edits = []
        for tag in {tag.start: tag for tag in (*self._landmarks.values(), *self._own)}.values():
            if tag.attributes.get("dir", "").lower() in {"ltr", "rtl"} - {direction}:
                edits.append(_set(tag.values["dir"], direction))
            elif tag.name == "html" and direction == "rtl" and "dir" not in tag.attributes:
                edits.append(Edit(tag.name_end, tag.name_end, ' dir="rtl"'))
        return edits

    def declare_utf8(self, source: str) -> list[Edit]:
        """The edits that do so. There are none for a fragment, which has nowhere to say it."""
        edits = []
        for tag in self._metadata:
            edits.append(_set(tag.values.get("charset"), "utf-8"))
            value = tag.values.get("content")
            is_type = metadata_name(tag.attributes) == "content-type"
            if is_type and value and (found := _CHARSET.search(source, value.start, value.end)):
                edits.append(Edit(*found.span(), "charset=utf-8"))
        if found := re.match(r"""<\?xml[^>]*encoding=["']([\w.-]+)""", source):
            edits.append(Edit(*found.span(1), "utf-8"))
        parent = self._landmarks.get("head") or self._landmarks.get("html")
        if parent and not any(edits) and not source.startswith("<?xml"):
            ending = " />" if "xmlns" in self._landmarks.get("html", parent).attributes else ">"
            edits.append(Edit(parent.end, parent.end, f'<meta charset="utf-8"{ending}'))
        return [edit for edit in edits if edit]


def _set(value: Value | None, new: str) -> Edit | None:
    return Edit(value.start, value.end, new) if value else None
