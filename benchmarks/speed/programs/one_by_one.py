"""Seconds for each line, asked alone in a warm process: one_by_one.py SYSTEM... INPUT OUTPUT.

SYSTEM is `argos MODEL PROMPT` or `library ENGINE`.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path


def load(system: str, *arguments: str) -> Callable[[str], object]:
    if system == "argos":
        import argos

        return argos.load(*arguments).translate
    from dragoman import Translator

    return Translator(target="de", source="en", engines=arguments).translate


def main(*arguments: str) -> None:
    *system, source, output = arguments
    translate, seconds = load(*system), []
    translate("This sentence loads the model.")
    for line in Path(source).read_text(encoding="utf-8").removesuffix("\n").split("\n"):
        start = time.perf_counter()
        translate(line)
        seconds.append(time.perf_counter() - start)
    Path(output).write_text("".join(f"{each}\n" for each in seconds), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
