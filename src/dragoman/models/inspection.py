"""Work out a model's layout from its small files, before any weights are downloaded."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dragoman.errors import UsageError
from dragoman.languages import Language, find_language
from dragoman.models.layout import Layout, Variety, prompt_key
from dragoman.models.vocabulary import converted_vocabulary, read_json, transformers_vocabulary

# The source's and the target's SentencePiece models. Their names tell the families apart.
_PIECE_FILES = (
    ("quickmt", "joint.spm.model", "joint.spm.model"),
    ("quickmt", "src.spm.model", "tgt.spm.model"),
    ("marian", "source.spm", "target.spm"),
    ("m2m_100", "sentencepiece.bpe.model", "sentencepiece.bpe.model"),
    ("t5", "spiece.model", "spiece.model"),
)
_USUAL_POSITIONS = {"quickmt": 256, "marian": 512, "m2m_100": 1024, "t5": 512}
_SETTINGS_FILES = ("config.json", "tokenizer_config.json", "vocab.json", "target_vocab.json")
_CONVERTED_VOCABULARY = re.compile(r"(shared|source|target)_vocabulary\.(json|txt)")
_PAIR_IN_NAME = re.compile(r"(?:quickmt|opus-mt(?:-tc-big|-tc-base)?|opus-tatoeba)-(\w+)-(\w+)")
_OPUS_TOKEN = re.compile(r">>(\w+)<<")
_M2M100_TOKEN = re.compile(r"__([a-z]{2,3})__|([a-z]{3}_[A-Z][a-z]{3})")
_OWN_CODES = {"pob": "pt-BR", "ns": "nso"}
# OPUS-MT's `jap` models know only the Bible, and are not fit for Japanese.
_UNFIT_CODES = {"jap"}
_ORIGINAL_T5_TASKS = {
    f"translation_en_to_{code}": {"prefix": f"translate English to {name}: "}
    for code, name in (("de", "German"), ("fr", "French"), ("ro", "Romanian"))
}


class UnusableModelError(UsageError):
    """These files are not a translation model that can be run here."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)

    def __str__(self) -> str:
        return "{} cannot be used as a translation model: {}".format(*self.args)


def small_files(files: Sequence[str]) -> list[str]:
    """Of a model's files, those that describe it: all that is needed except the weights."""
    wanted = {*_SETTINGS_FILES, *(file for _, *pair in _PIECE_FILES for file in pair)}
    if "sentencepiece.bpe.model" in files and not {"vocab.json", "model.bin"} & set(files):
        wanted.add("tokenizer.json")  # Where NLLB keeps its vocabulary.
    return [file for file in files if file in wanted or _CONVERTED_VOCABULARY.fullmatch(file)]


def read_layout(
    folder: Path, name: str, *, converted: bool, card_languages: Sequence[str] = ()
) -> Layout:
    """Inspect a folder in CTranslate2's format (`converted`) or in Transformers'."""
    try:
        return _read_layout(folder, name, converted, card_languages)
    except FileNotFoundError as error:
        raise UnusableModelError(name, f"it has no {Path(error.filename).name}") from error
    except KeyError as error:
        raise UnusableModelError(name, f"its settings lack {error}") from error
    except (OSError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise UnusableModelError(name, " ".join(str(error).split())) from error


def _read_layout(folder: Path, name: str, converted: bool, card: Sequence[str]) -> Layout:
    config = read_json(folder / "config.json")
    family, source_pieces, target_pieces = _family(folder)
    if not converted and config["model_type"] != family:
        raise ValueError(f"its type is {config['model_type']}, not Marian, M2M100, NLLB or T5")
    tokens = (converted_vocabulary if converted else transformers_vocabulary)(folder, "source")
    positions = config.get("max_position_embeddings") or config.get("n_positions")
    layout = Layout(
        source_pieces,
        target_pieces,
        max_tokens=positions or _USUAL_POSITIONS[family],
        sources=None,
        targets=None,
    )
    if not any(token.startswith("▁") for token in tokens):
        raise ValueError("its vocabulary has none of SentencePiece's words")
    if converted:
        layout = replace(
            layout,
            adds_end_token=bool(config.get("add_source_eos")),
            end_token=config.get("eos_token") or layout.end_token,
            unknown_token=config.get("unk_token") or layout.unknown_token,
        )
    if family == "t5":
        # CTranslate2's own converter keeps no record of the tasks.
        tasks = _ORIGINAL_T5_TASKS if converted else config.get("task_specific_params") or {}
        return _with_tasks(layout, tasks)
    if family == "m2m_100":
        varieties = _tagged(tokens, _M2M100_TOKEN)
        return replace(layout, sources=varieties, targets=varieties, forces_target_token=True)
    source, target = _declared_pair(folder, name)
    targets = _tagged(tokens, _OPUS_TOKEN) or (None if target is None else _untagged([target]))
    return replace(layout, sources=_sources(source, card), targets=targets)


def _family(folder: Path) -> tuple[str, str, str]:
    for family, source, target in _PIECE_FILES:
        if (folder / source).is_file() and (folder / target).is_file():
            return family, source, target
    raise ValueError("it lacks the SentencePiece files of quickmt, Marian, M2M100, NLLB or T5")


def _with_tasks(layout: Layout, tasks: dict[str, Any]) -> Layout:
    prompts, sources, targets = {}, set(), set()
    for task, settings in tasks.items():
        pair = re.fullmatch(r"translation_(\w+)_to_(\w+)", task)
        if pair and (source := _language(pair[1])) and (target := _language(pair[2])):
            prompts[prompt_key(source, target)] = settings.get("prefix", "")
            sources.add(pair[1])
            targets.add(pair[2])
    if not prompts:
        raise ValueError("its config.json lists no translation task in task_specific_params")
    return replace(
        layout,
        prompts=prompts,
        sources=_untagged(sorted(sources)),
        targets=_untagged(sorted(targets)),
    )


def _declared_pair(folder: Path, name: str) -> tuple[str | None, str | None]:
    settings = read_json(folder / "tokenizer_config.json")
    in_name = _PAIR_IN_NAME.findall(name)
    named = in_name[-1] if in_name else (None, None)
    return settings.get("source_lang") or named[0], settings.get("target_lang") or named[1]


def _sources(code: str | None, card: Sequence[str]) -> list[Variety] | None:
    if code is None:
        return None
    if (declared := _untagged(code.split("+"))) or code in _UNFIT_CODES:
        return declared
    # A group, such as `mul` or `ROMANCE`. Only the card can list its members, beside the target.
    members = _untagged(card)
    return members if len(members) > 2 else None


def _tagged(tokens: Iterable[str], pattern: re.Pattern[str]) -> list[Variety]:
    matches = filter(None, map(pattern.fullmatch, tokens))
    return [
        Variety(language.code, language.script, language.region, match[0])
        for match in matches
        if (language := _language(match[match.lastindex or 0]))
    ]


def _untagged(codes: Iterable[str]) -> list[Variety]:
    languages = filter(None, map(_language, codes))
    return [Variety(language.code, language.script, language.region) for language in languages]


def _language(code: str) -> Language | None:
    return None if code in _UNFIT_CODES else find_language(_OWN_CODES.get(code, code))
