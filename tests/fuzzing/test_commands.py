"""Each other file that a command reads: damaged, it is taken or refused with one of our errors."""

import gzip
import json
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import mkdtemp

import pytest
from documents_support import members_of, zipped
from mutations import damaged, mutated, randoms, retyped, saved
from project_files import write
from scripted import GERMAN, LAMP, ORDER
from study_material import rate_all, stored

from dragoman.cli.commands import dragoman
from dragoman.errors import DragomanError
from dragoman.profile import BUILT_IN

TRANSLATE = "translate en.json --from en --to de -o de.json --engine scripted --judge basic"
TRANSLATE += " --no-memory --report report.jsonl"
CLEAN = "corpus clean -o clean.tsv --keep wrong-language"
REVIEW = "review report.jsonl --no-memory"
_ROW = {"pair": "en-de", "source": LAMP, "translation": GERMAN[LAMP], "references": ["Aus."]}
_ROW |= {"candidates": {"a": GERMAN[LAMP], "b": "Lampe aus."}, "human": {"a": 90, "b": 20}}
_TMX = f"""<?xml version="1.0" encoding="utf-8"?>
<tmx version="1.4"><header srclang="en"/><body>
<tu changedate="20240301T120000Z"><prop type="x-dragoman-context">A label</prop>
<tuv xml:lang="en"><seg>A <bpt i="1">&lt;b></bpt>lamp<ept i="1">&lt;/b></ept></seg></tuv>
<tuv xml:lang="de-DE"><seg>Eine <hi>Lampe</hi> <ph>%s</ph></seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>{ORDER}</seg></tuv><tuv lang="de"><seg>{GERMAN[ORDER]}</seg></tuv></tu>
</body></tmx>
"""
_PAIRS = "".join(f'{source},"{target}"\n' for source, target in GERMAN.items())
FILES = {
    "en.json": json.dumps({"lamp": LAMP, "order": ORDER, "hello": "Hello {name}, lamp 2"}),
    "terms.csv": 'Terms,,\nen,German (de),Do not translate\nlamp,"Lampe",no\nAcme,,yes\n',
    "terms.tbx": """<?xml version="1.0" encoding="utf-8"?>
<martif><text><body><termEntry><descrip type="translatable">yes</descrip>
<langSet xml:lang="en"><tig><term>lamp</term></tig></langSet>
<langSet xml:lang="de"><tig><term>Lampe</term>
<termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></tig></langSet>
</termEntry></body></text></martif>
""",
    "own.toml": """source = "en"
targets = ["de"]
engines = ["scripted"]
judge = "basic"
glossary = "terms.csv"
no_memory = true
max_cost = 1.5
seed = 3
temperature = 0.5
ddm = {boundary = 0.05, decay = 0.2}
[prices.scripted]
characters = 10
[[files]]
input = "en*.json"
output = "out/{lang}/{stem}.{ext}"
exclude = ["hel*"]
encoding = "utf-8"
""",
    "profile.json": json.dumps(json.loads(BUILT_IN.read_bytes())),
    "rows.jsonl": json.dumps(_ROW),
    "rows.jsonl.gz": json.dumps(_ROW),
    "en.jsonl": json.dumps({"sku": 7, "title": LAMP, "more": {"notes": [ORDER, None]}}) + "\n",
    "memory.tmx": _TMX,
    "pairs.csv": "en,de\n" + _PAIRS,
    "pairs.tsv.gz": "en\tde\n" + _PAIRS.replace(',"', "\t").replace('"', ""),
    "ratings.csv": "rater,item,system,value\n"
    + "".join(f"{r},{i},{s},{i + len(s)}\n" for r in "ab" for i in (1, 2) for s in ("x", "yy")),
    "questions.csv": "line,question,answer,wrong1\n1,Was?,Lampe,Maus\n2,Wo?,Lager,Haus\n",
    "source.txt": f"{LAMP}\n{ORDER}\n",
    "system.txt": f"{GERMAN[LAMP]}\n{GERMAN[ORDER]}\n",
}
STUDY = "study create system.txt source.txt --src source.txt --from en --to de -o a.study"
# The file to damage, a command that reads it, and any that must first make it.
READERS = [
    ("terms.csv", f"{TRANSLATE} --glossary terms.csv", ()),
    ("terms.tbx", f"{TRANSLATE} --glossary terms.tbx", ()),
    ("own.toml", "sync --config own.toml", ()),
    ("profile.json", "replay rows.jsonl --judge basic --profile profile.json", ()),
    ("rows.jsonl", "replay rows.jsonl --judge basic", ()),
    ("rows.jsonl.gz", "score rows.jsonl.gz --judge basic", ()),
    ("en.jsonl", TRANSLATE.replace(".json ", ".jsonl "), ()),
    ("memory.tmx", "memory import memory.tmx --memory memory.sqlite", ()),
    ("memory.tmx", f"{CLEAN} memory.tmx", ()),
    ("pairs.csv", f"{CLEAN} pairs.csv", ()),
    ("pairs.tsv.gz", f"{CLEAN} pairs.tsv.gz", ()),
    ("ratings.csv", "study results ratings.csv --json", ()),
    ("questions.csv", f"{STUDY} --kind comprehension --questions questions.csv", ()),
    ("test.study", "study results test.study --json", [lambda: rate_all(stored("direct", 2), "A")]),
    ("en.parquet", TRANSLATE.replace(".json ", ".parquet "), [lambda: write_parquet()]),
    ("system.txt", "evaluate system.txt --ref source.txt --to de --json", ()),
    ("dragoman.lock", TRANSLATE, [TRANSLATE]),
    ("dragoman.lock", "check", [TRANSLATE]),
    ("report.jsonl", "explain --report report.jsonl", [TRANSLATE]),
    ("report.jsonl", f"{REVIEW} --export out.xlf", [TRANSLATE]),
    ("sent.xlf", f"{REVIEW} --import sent.xlf", [TRANSLATE, f"{REVIEW} --export sent.xlf"]),
    ("sent.xlsx", f"{REVIEW} --import sent.xlsx", [TRANSLATE, f"{REVIEW} --export sent.xlsx"]),
]


def run(command):
    dragoman.main(command.split(), standalone_mode=False)


def write_parquet():
    from pyarrow import json, parquet

    parquet.write_table(json.read_json("en.jsonl"), "en.parquet")


def prepared(commands):
    """Every file, with those that the commands make."""
    with chdir(mkdtemp(dir=".")):
        for name, text in FILES.items():
            write(name, gzip.compress(text.encode()) if name.endswith(".gz") else text)
        for command in commands:
            command() if callable(command) else run(command)
        return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def damaged_file(name, data, random):
    if name.endswith(".gz"):
        inside = damaged_file(name.removesuffix(".gz"), gzip.decompress(data), random)
        packed = gzip.compress(inside, mtime=0)
        return damaged(packed, random) if random.random() < 0.2 else packed
    if name.endswith((".study", ".parquet")):
        return damaged(data, random)
    if name.endswith(".xlsx"):
        members = members_of(data)
        member = random.choice(sorted(members))
        return zipped(members | {member: damaged_file(member, members[member], random)})
    keeps_shape = name.endswith((".json", ".jsonl", ".lock")) and random.random() < 0.7
    return saved((retyped if keeps_shape else mutated)(data.decode(), random), random)


def run_among(files, command):
    with chdir(mkdtemp(dir=".")):
        for name, data in files.items():
            write(name, data)
        run(command)


@pytest.mark.parametrize(("name", "command", "before"), READERS, ids=[each[0] for each in READERS])
def test_a_damaged_file_is_refused_or_taken(plug_in, name, command, before):
    files = prepared(before)
    run_among(files, command)
    for random in randoms(0.15):
        with suppress(DragomanError):
            run_among(files | {name: damaged_file(name, files[name], random)}, command)
