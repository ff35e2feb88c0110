"""Making a model's vocabulary, or widening that of a model to be fine-tuned."""

import json
import struct
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from sentencepiece import SentencePieceNormalizer, set_min_log_level

from dragoman.corpus.pieces import train_pieces
from dragoman.corpus.reading import Direction, TextPair
from dragoman.languages import Language
from dragoman.models.layout import Layout, Variety
from dragoman.models.neural_folder import VOCABULARIES
from dragoman.models.pieces import Pieces
from dragoman.neural.transformer import POSITIONS
from dragoman.training.neural.masking import MASKS
from dragoman.training.neural.settings import DataSettings

PIECES = "pieces.model"
_CONTROLS = ["<unk>", "<s>", "</s>"]
_SPACE = "▁"
_LOOK_ALIKES = ("'’‘ʼ", '"“”„«»', "-‐‑", ",，", "?？", "!！", ":：", ";；", "(（", ")）")


@dataclass(frozen=True)
class Lexicon:
    layout: Layout
    # The SentencePiece models, by file name.
    files: Mapping[str, bytes]
    source_tokens: Sequence[str]
    target_tokens: Sequence[str]

    def write(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        sides = (self.source_tokens, self.target_tokens)
        for name, tokens in zip(VOCABULARIES, sides, strict=True):
            (folder / name).write_bytes(json.dumps(tokens).encode())


def learn(sample: Sequence[TextPair], pairs: Sequence[Direction], data: DataSettings) -> Lexicon:
    """One SentencePiece model for all the languages."""
    texts = list(dict.fromkeys(text for pair in sample for text in pair))
    known, rare = _characters(texts)
    without_rare = dict.fromkeys(map(ord, rare), " ")
    # A piece that is seen only a few times cannot be learnt.
    merges = min(32_000, round(1.8 * sum(len(text.encode()) for text in texts) ** 0.5))
    model = train_pieces(
        (text.translate(without_rare)[:1000] + " x" * (not known) for text in texts),
        data.pieces,
        data.vocabulary or len(known) + len(MASKS) + len(_CONTROLS) + 2 + merges,
        MASKS,
        character_coverage=1.0,
        split_digits=True,
        normalizer=_normaliser(known),
    )
    layout = Layout(PIECES, PIECES, POSITIONS, [], [])
    empty = Lexicon(layout, {PIECES: model}, _CONTROLS, _CONTROLS)
    return widened(empty, sample, pairs)


def widened(old: Lexicon, sample: Sequence[TextPair], pairs: Sequence[Direction]) -> Lexicon:
    """With the characters, the target's pieces and the languages that `old` lacks."""
    known, _ = _characters(dict.fromkeys(text for pair in sample for text in pair))
    model = old.files[PIECES]
    model += b"".join(map(_piece_record, sorted(known.difference(Pieces(model).listed()))))
    pieces = Pieces(model)
    written = {piece for _, target in sample for piece in pieces.split(target)}
    written |= {*"".join(written), *MASKS, _SPACE}
    # The output layer is most of a small model's work, so it has only what the target uses.
    target = _distinct(old.target_tokens, (each for each in pieces.listed() if each in written))
    layout = _with_languages(old.layout, pairs)
    tags = [variety.token for variety in layout.targets or () if variety.token]
    source = _distinct(target, old.source_tokens, pieces.listed(), tags)
    return Lexicon(layout, {PIECES: model}, source, target)


def varieties(languages: Iterable[Language], tagged: bool = False) -> list[Variety]:
    return [
        Variety(each.code, each.script, each.region, _tag(each) if tagged else None)
        for each in dict.fromkeys(languages)
    ]


def _tag(language: Language) -> str:
    return f">>{language.tag.replace('-', '_')}<<"


def _with_languages(layout: Layout, pairs: Sequence[Direction]) -> Layout:
    """A model with tags keeps its old languages. One without can only write its new one."""
    sources, targets = ([pair[side] for pair in pairs] for side in (0, 1))
    had_tags = any(variety.token for variety in layout.targets or ())
    if had_tags or [variety.language for variety in layout.targets or ()] == targets[:1]:
        sources += [variety.language for variety in layout.sources or ()]
        targets += [variety.language for variety in layout.targets or ()]
    is_tagged = len(set(targets)) > 1
    return replace(layout, sources=varieties(sources), targets=varieties(targets, is_tagged))


def _characters(texts: Iterable[str]) -> tuple[set[str], set[str]]:
    """Those that there is enough of to learn, and the rest, which protection will mask."""
    counts = Counter("".join(texts))
    shown = {each for each in counts if each.isprintable() and each != " "}
    known = {each for each in shown if counts[each] >= (2 if each.isalnum() else 4)}
    return known, shown - known


def _normaliser(known: set[str]) -> SentencePieceNormalizer:
    """Reads other spellings as those that the corpus has, and leaves its own characters alone.

    The usual folding would make a model write Chinese with ASCII commas.
    """
    rules = {space: " " for space in map(chr, range(0x3001)) if space.isspace() and space != " "}
    rules |= {parts: each for each in known if (parts := normalize("NFD", each)) != each}
    for group in _LOOK_ALIKES:
        if seen := [each for each in group if each in known]:
            rules |= {each: seen[0] for each in group if each not in known}
    set_min_log_level(2)
    return SentencePieceNormalizer(
        norm_map=sorted((a, b) for a, b in rules.items() if a not in known),
        add_dummy_prefix=True,
        escape_whitespaces=True,
        remove_extra_whitespaces=True,
    )


def _piece_record(character: str) -> bytes:
    """One more entry of a SentencePiece model. Protocol buffers merge when they are joined."""
    text = character.encode()
    entry = b"\x0a" + bytes([len(text)]) + text + b"\x15" + struct.pack("<f", -30.0)
    return b"\x0a" + bytes([len(entry)]) + entry


def _distinct(*groups: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(token for group in groups for token in group))
