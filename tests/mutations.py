"""Valid samples, and seeded damage to them.

The damage depends on the seed alone, so that a run finds the same things on every machine.
`pytest tests/fuzzing --hypothesis-profile long` tries a hundred times as many seeds.
"""

import json
import re
from pathlib import Path
from random import Random

from documents_support import zipped
from hypothesis import settings

SAMPLES = Path(__file__).parent / "fuzzing" / "samples"
NAMES = sorted(path.name for path in SAMPLES.iterdir() if not path.name.startswith("."))
TOKENS = [
    *"\"'\\<>&{}[]()%$#*_`~|,;:=-+./@!? \t\n\r0\0\x0b\x1c\x7f\x85\xa0\u2028\ufeff\uffffé²٣日😀İ",
    *("\r\n", "\n\n", "    ", "''", '""', "<!--", "-->", "]]>", "<b>", "</b>", "<a/>", "{{", "}}"),
    *("&#0;", "&#xD800;", "&amp;", "\\ud800", "\\U99999999", "\\u0000", "\\n", "%s", "{0}", "---"),
    *("-1", "1e999", "nan", "null", "true", "[]", "{}", "9" * 30, "0" * 5000, "[" * 1100),
    *("1" * 5000, "1" * 400, "inf", '""', '"\\u0000"', "x" * 300),
    *("other", "de", "en-", "utf-7", "utf-16", "idna", "cp037", "latin-1"),
]
VALUES = [None, True, 0, -1, 0.5, 10**400, 1e308, float("nan"), float("inf")]
VALUES += ["", "\0", "\ud800", "x" * 300, [], [[]], [1, 2], [["a", 2]], {}, {"a": None}]
_UNITS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"\w+|.",
        r"\w+",
        r"[^\n]*\n",
        r'"[^"\n]*"',
        r'(?<=")[\w-]+(?=\\n|")',
        r"<[^<>]*/>|<([\w:]+)[^<>]*>.*?</\1>",
        r"\{[^{}]*\}|\[[^\[\]]*\]",
    )
]


def randoms(share=1.0):
    """A generator for each seed: `share` of the profile's number of examples."""
    return map(Random, range(round(settings().max_examples * share)))


def mutated(text, random):
    """The text with a few tokens, lines, values or elements lost, repeated, moved or replaced."""
    for _ in range(random.choice([1, 1, 2, 3])):
        spans = [m.span() for m in random.choice(_UNITS).finditer(text)]
        spans = spans or [m.span() for m in _UNITS[0].finditer(text)] or [(0, 0)]
        start, end = random.choice(spans)
        own, other = text[start:end], text[slice(*random.choice(spans))]
        token = random.choice(TOKENS)
        new = random.choice(["", own * 2, other, own + other, token, token + own, own + token])
        text = text[:start] + new + (text[end:] if random.random() < 0.98 else "")
    return text


def damaged(data, random):
    """The bytes with a few changed, and perhaps cut short."""
    # A database's pages are mostly empty.
    data, filled = bytearray(data), [index for index, byte in enumerate(data) if byte]
    for _ in range(random.randint(1, 3) if filled else 0):
        data[random.choice(filled)] = random.choice([0, 1, 12, 255, random.randrange(256)])
    return bytes(data[: random.randrange(len(data) + 1)] if random.random() < 0.1 else data)


def saved(text, random):
    """The text's bytes: mostly UTF-8, and at times in another encoding or line end, or damaged."""
    if random.random() < 0.1:
        text = text.replace("\n", random.choice(["\r\n", "\r"]))
    data = text.encode(random.choice(["utf-8"] * 12 + ["utf-8-sig", "utf-16", "cp1252"]), "replace")
    return damaged(data, random) if random.random() < 0.05 else data


def noise(random, most=6):
    """A text made of what some parser treats specially."""
    tokens = [token for token in TOKENS if len(token) < 100] + ["word", " Two words "] * 8
    return "".join(random.choices(tokens, k=random.randint(1, most)))


def retyped(rows, random):
    """JSON Lines that are still JSON, with one value dropped or made into something else."""
    lines = rows.splitlines()
    at = random.choice([index for index, line in enumerate(lines) if line])
    row = json.loads(lines[at])
    parent, key = random.choice(list(_places(row)))
    parent[key] = random.choice([*VALUES, noise(random)])
    if random.random() < 0.1:
        del parent[key]
    lines[at] = json.dumps(row)
    return "\n".join(lines) + "\n"


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def sample(name, change=str.encode, random=None):
    """A sample's bytes. A folder is zipped, with one of its members changed."""
    path = SAMPLES / name
    if path.is_file():
        return change(path.read_text("utf-8"))
    files = sorted(file for file in path.rglob("*") if file.is_file())
    chosen = random.choice(files) if random else files[0]
    return zipped(
        {
            file.relative_to(path).as_posix(): (change if file == chosen else str)(
                file.read_text("utf-8")
            )
            for file in files
        }
    )


def damaged_sample(name, random):
    data = sample(name, lambda text: saved(mutated(text, random), random), random)
    return damaged(data, random) if data.startswith(b"PK") and random.random() < 0.2 else data
