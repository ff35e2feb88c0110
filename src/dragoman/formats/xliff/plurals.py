"""Plurals in XLIFF 1.2, which has none of its own: gettext and Xcode write a unit for each form."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from dragoman.formats import xml
from dragoman.formats.catalogue.edits import Edit, blank_from
from dragoman.formats.catalogue.message import Message, PluralMessages
from dragoman.formats.catalogue.plurals import CATEGORIES, Form, gettext_rule, target_forms
from dragoman.formats.xliff.units import Unit
from dragoman.languages import Language
from dragoman.segment import Span

_NUMBERED = re.compile(r"(.*\[)(\d)(])")
# From a string catalogue, and from a .stringsdict file.
_NAMED = re.compile(rf"((?>.*?\|==\|).*plural\.|/.*:dict/)({'|'.join(CATEGORIES)})(|:dict/:string)")


@dataclass(frozen=True, slots=True)
class Family:
    """The units of one plural. A form's id is `before`, its label, and `after`."""

    before: str
    after: str
    units: dict[str, Unit]

    def forms(
        self, messages: Mapping[Unit, Message], source: Language | None, target: Language
    ) -> tuple[PluralMessages, dict[str, Form]]:
        """The source's messages, and the target's forms by their labels."""
        held = {label: messages[unit] for label, unit in self.units.items()}
        if "other" in held:
            plural = PluralMessages(held["other"].id, held)
            forms = target_forms(plural.shows_count, source, target, keeps_zero=True)
            return plural, {form.name: form for form in forms}
        plural = PluralMessages(held["0"].id, {"one": held["0"], "other": held["1"]})
        forms = gettext_rule(target).forms(plural.shows_count, target)
        return plural, {str(index): form for index, form in enumerate(forms)}

    def addition(self, label: str) -> Edit:
        """An untranslated unit for a form that the file lacks."""
        model = self.units.get("other") or self.units["1"]
        element, text = model.element, model.element.source
        tag = xml.with_attribute(element.start_tag, "id", self.before + label + self.after)
        parts = (part for part in element.children if part.local in ("source", "note"))
        content = "".join(text[blank_from(text, part.start) : part.end] for part in parts)
        indent = text[blank_from(text, element.start) : element.start]
        closing = text[blank_from(text, element.content_end) : element.end]
        end = max(unit.element.end for unit in self.units.values())
        return Span(end, end), indent + xml.with_attribute(
            tag, "approved", None
        ) + content + closing


def families(units: Iterable[Unit]) -> Iterator[Family]:
    found: dict[tuple[xml.Element, str, str], dict[str, Unit]] = {}
    for unit in units:
        parent = unit.around[-1]
        pattern = _NUMBERED if parent.get("restype") == "x-gettext-plurals" else _NAMED
        if match := pattern.fullmatch(unit.element.get("id")):
            found.setdefault((parent, match[1], match[3]), {})[match[2]] = unit
    for (_, before, after), members in found.items():
        if "other" in members or members.keys() >= {"0", "1"}:
            yield Family(before, after, members)
