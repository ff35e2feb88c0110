"""What HTML's elements and attributes, and the template languages around them, mean for prose."""

import re


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# These end a sentence. As in a browser, any other element is inline.
BLOCKS = _names(
    "address article aside audio base blockquote body button canvas caption center col colgroup "
    "datalist dd desc details dialog dir div dl dt fieldset figcaption figure footer form frame "
    "frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html iframe label legend li link main menu "
    "meta nav noframes noscript object ol optgroup option p pre script search section select style "
    "summary table tbody td template text textarea tfoot th thead title tr ul video xmp"
)
VOID = _names("area base br col embed frame hr img input link meta param source track wbr")
# Their content is not markup at all.
RAW = _names("script style textarea xmp")
CODE = _names("code kbd math pre rp rt samp svg tt var")
SVG_TEXT = _names("desc text title")

_ROWS = _names("tr td th")
# For each element whose end tag is optional, the start tags that end it.
ENDED_BY = {
    "p": BLOCKS - _names("audio button canvas iframe label noscript object script select style "
                         "template text textarea title video desc link meta"),
    "li": _names("li"),
    "dt": _names("dt dd"),
    "dd": _names("dt dd"),
    "option": _names("option optgroup"),
    "optgroup": _names("optgroup"),
    "td": _ROWS | _names("tbody tfoot"),
    "th": _ROWS | _names("tbody tfoot"),
    "tr": _names("tr tbody tfoot"),
    "thead": _names("tbody tfoot"),
    "tbody": _names("tbody tfoot"),
    "head": _names("body"),
    "rt": _names("rt rp"),
    "rp": _names("rt rp"),
}  # fmt: skip

_PROSE_ATTRIBUTES = _names(
    "alt title placeholder label aria-label aria-description aria-placeholder "
    "aria-roledescription aria-valuetext"
)
_PROSE_METADATA = _names(
    "description keywords og:title og:description og:image:alt "
    "twitter:title twitter:description twitter:image:alt"
)

# Each alternative stops at the next opener of its kind, so that unclosed ones take linear time.
TEMPLATE = (
    r"\{\{\{?(?:[^{}\0]|\{(?!\{)|\}(?!\}))*+\}\}\}?"
    r"|\{%(?:[^%{\0]|%(?!\})|\{(?!%))*+%\}"
    r"|\{\#(?:[^#{\n\0]|\#(?!\})|\{(?!\#))*+\#\}"
    r"|<%(?:[^%<\0]|%(?!>)|<(?!%))*+%>"
    r"|<\?(?:[^?<\0]|\?(?!>)|<(?!\?))*+\?>"
    r"|\$\{(?!%)[^{}\n\0]*+\}"
)
# Statements keep their order, so they end a segment. Expressions are words in it.
STATEMENT = re.compile(
    r"\{[%#]|<%(?![=-])|<\?(?!=|php\s+(?:echo|print)\b)"
    r"|\{\{[-~]?\s*(?:[#/^!>%<]|(?:if|else|end|range|with|define|block|template)\b)"
)
_CODE_BLOCKS = "comment|highlight|javascript|schema|style|stylesheet|raw|verbatim"
CODE_STATEMENT = re.compile(rf"\{{%-?\s*({_CODE_BLOCKS})\b")


def holds_prose(element: str, attribute: str, attributes: dict[str, str]) -> bool:
    if attribute in _PROSE_ATTRIBUTES:
        # A style sheet's title is the name of its set.
        return element not in ("link", "style")
    if element == "meta" and attribute == "content":
        return metadata_name(attributes) in _PROSE_METADATA
    if element == "input" and attribute == "value":
        return attributes.get("type", "").lower() in ("button", "reset", "submit")
    return (element, attribute) in (("th", "abbr"), ("table", "summary"))


def metadata_name(attributes: dict[str, str]) -> str:
    keys = ("name", "property", "itemprop", "http-equiv")
    return next((attributes[key].lower() for key in keys if key in attributes), "")


def wants_translation(attributes: dict[str, str]) -> bool | None:
    """What an element says about itself, or None where it follows its parent."""
    said = attributes.get("translate", "inherit").lower()
    if said == "no" or "notranslate" in attributes.get("class", "").split():
        return False
    return True if said in ("yes", "") else None
