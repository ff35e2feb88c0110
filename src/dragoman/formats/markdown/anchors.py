"""Keeping links within a page working when its headings are translated."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from urllib.parse import unquote

_OWN_TARGET = re.compile(r"""(?:\b(?:id|name)=["']?|\{:?\s*#)([^\s"'>}]+)""")
_FRAGMENT = re.compile(r"""(?:\]\(\s*<?|\]:\s*<?|href=["']?)[^\s#()<>"':]{0,300}+#([^\s)>"']+)""")


def lost_anchors(
    text: str, headings: Sequence[str], translated: Sequence[str]
) -> Mapping[int, str]:
    """The anchors to put back, by heading: those that a link needs and translation took away."""
    wanted = {unquote(fragment).lower() for fragment in _FRAGMENT.findall(text)}
    wanted -= set(_OWN_TARGET.findall(text))
    anchors: dict[int, str] = {}
    for slug, repeat in ((_github_slug, "-"), (_ascii_slug, "_")):
        old = _numbered([slug(heading) for heading in headings], repeat)
        new = _numbered([slug(heading) for heading in translated], repeat)
        for index, name in enumerate(old):
            if name in wanted and name != new[index]:
                anchors[index] = anchors.get(index, "") + f'<a id="{escape(name)}"></a>'
                wanted.remove(name)
    return anchors


def _github_slug(heading: str) -> str:
    kept = (c for c in heading.strip().lower() if c in " -_" or unicodedata.category(c)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


def _ascii_slug(heading: str) -> str:
    """As Python-Markdown, and so MkDocs, makes them."""
    plain = unicodedata.normalize("NFKD", heading).encode("ascii", "ignore").decode()
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", plain).strip().lower())


def _numbered(slugs: list[str], repeat: str) -> list[str]:
    seen: Counter[str] = Counter()
    numbered = []
    for slug in slugs:
        numbered.append(f"{slug}{repeat}{seen[slug]}" if seen[slug] else slug)
        seen[slug] += 1
    return numbered
