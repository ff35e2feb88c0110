"""Real gettext catalogues: translated by the command, and as their own translators wrote them."""

import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import polib

from benchmarks.markdown import table
from benchmarks.processes import DRAGOMAN
from benchmarks.protection.systems import ENGLISH, GERMAN, MODEL
from dragoman.decision import Severity
from dragoman.judge.checks import find_faults
from dragoman.protection.protector import Protector
from dragoman.segment import Segment
from dragoman.settings import Settings

# Apart from the product's patterns, so that a placeholder which they miss still counts.
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-#0]?\d*(?:\.\d+)?[sdrif]|\{\w*(?:![rs])?(?::[^{}]*)?\}")
_HEADER = {
    "Content-Type": "text/plain; charset=UTF-8",
    "Language": "de",
    "Plural-Forms": "nplurals=2; plural=(n != 1);",
}


def translated(packages: Sequence[Path], show: bool) -> str:
    header = ["Catalogue", "Entries", "With placeholders", "Broken", "Translated", "And reworded"]
    return table([*header, "msgfmt -c"], [_translate(package, show) for package in packages])


def checked(packages: Sequence[Path], show: bool) -> str:
    protector, rows = Protector(Settings()), []
    for package in packages:
        worst: Counter[int] = Counter()
        for entry in _entries(package):
            if entry.translated():
                faults = [
                    fault
                    for source, german in _forms(entry)
                    for fault in find_faults(
                        protector.protect(Segment(source), ENGLISH, GERMAN), german, ENGLISH, GERMAN
                    )
                ]
                worst[max((fault.severity for fault in faults), default=0)] += 1
                if show and faults:
                    print(faults[0].severity.name, faults[0].reason, *_forms(entry), sep="\t")
        total, rejected = worst.total(), worst[Severity.BROKEN]
        shares = (_share(count, total) for count in (rejected, total - worst[0] - rejected))
        rows.append([package.name, str(total), *shares])
    return table(["Catalogue", "Entries", "Rejected", "Flagged"], rows)


def _translate(package: Path, show: bool) -> list[str]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        _template(package).save(str(folder / "in.po"))
        options = (
            f"--from en --to de --engine local:{MODEL} --effort fast --judge basic --no-memory"
        )
        command = [*DRAGOMAN, "translate", "in.po", "-o", "out.po"]
        done = subprocess.run([*command, *options.split(), "--report", "report"], cwd=folder)
        if done.returncode not in (0, 3):
            raise SystemExit(done.returncode)
        # Doubtful entries are marked fuzzy, which msgfmt would otherwise skip.
        compiled = subprocess.run(
            ["msgfmt", "-c", "--use-fuzzy", "-o", "out.mo", "out.po"],
            cwd=folder,
            capture_output=True,
        )
        entries = polib.pofile(str(folder / "out.po"))
        for row in map(json.loads, (folder / "report").read_bytes().splitlines()) if show else ():
            if row["reasons"]:
                print(row["status"], row["source"], row["translation"], row["reasons"], sep="\t")
    marked = [_forms(e) for e in entries if _PLACEHOLDER.search(e.msgid + e.msgid_plural)]
    filled = [forms for forms in marked if all(german for _, german in forms)]
    broken = [f for f in marked if any(g and _arguments(s) != _arguments(g) for s, g in f)]
    reworded = [forms for forms in filled if any(source != german for source, german in forms)]
    return [
        package.name,
        *map(str, (len(entries), len(marked), len(broken))),
        *(_share(len(part), len(marked)) for part in (filled, reworded)),
        "fails" if compiled.returncode else "passes",
    ]


def _entries(package: Path) -> Iterator[polib.POEntry]:
    """Each message of the package's German catalogues, once."""
    seen = set()
    for path in sorted(package.glob("**/de/LC_MESSAGES/*.po")):
        for entry in polib.pofile(str(path)):
            if not entry.obsolete and (entry.msgctxt, entry.msgid) not in seen:
                seen.add((entry.msgctxt, entry.msgid))
                yield entry


def _template(package: Path) -> polib.POFile:
    template = polib.POFile()
    template.metadata = _HEADER
    for entry in _entries(package):
        entry.msgstr, entry.msgstr_plural = "", dict.fromkeys(entry.msgstr_plural, "")
        entry.flags = [flag for flag in entry.flags if flag != "fuzzy"]
        template.append(entry)
    return template


def _forms(entry: polib.POEntry) -> list[tuple[str, str]]:
    if not entry.msgid_plural:
        return [(entry.msgid, entry.msgstr)]
    return [(entry.msgid, entry.msgstr_plural[0]), (entry.msgid_plural, entry.msgstr_plural[1])]


def _arguments(text: str) -> tuple[list[str], list[str]]:
    """The unnamed placeholders in their order, and all of them in any order."""
    found = _PLACEHOLDER.findall(text.replace("%%", ""))
    return [each for each in found if not re.match(r"%\(|\{\w", each)], sorted(found)


def _share(count: int, total: int) -> str:
    return f"{count / total:.1%} ({count})"
