"""A model's tokens in the order of its embeddings, from the files that each family keeps."""

import json
from pathlib import Path
from typing import Any

# M2M100's language tokens follow its vocab.json in this order, which no file has to state.
_M2M100_CODES = """
    af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu
    ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr
    ms my ne nl no ns oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk
    ur uz vi wo xh yi yo zh zu
"""


def read_json(file: Path) -> dict[str, Any]:
    """A settings file's content, or nothing where the file is absent."""
    return dict(json.loads(file.read_bytes())) if file.is_file() else {}


def converted_vocabulary(folder: Path, side: str) -> list[str]:
    """The `source` or `target` tokens of a model in CTranslate2's format."""
    for stem in ("shared_vocabulary", f"{side}_vocabulary"):
        if (file := folder / f"{stem}.json").is_file():
            tokens = json.loads(file.read_bytes())
            if not (isinstance(tokens, list) and set(map(type, tokens)) == {str}):
                raise ValueError(f"{file.name} is not a list of tokens")
            return tokens
        if (file := folder / f"{stem}.txt").is_file():
            # Not splitlines(): some tokens are characters that it takes for line ends.
            lines = file.read_bytes().decode().removesuffix("\n").split("\n")
            return [line.removesuffix("\r") for line in lines]
    raise ValueError(f"it has no {side} vocabulary")


def transformers_vocabulary(folder: Path, side: str) -> list[str]:
    """The `source` or `target` tokens of a model in Transformers' format."""
    config = read_json(folder / "config.json")
    settings = read_json(folder / "tokenizer_config.json")
    size = config["vocab_size"]
    if config["model_type"] == "t5":
        numbers = _t5_numbers(folder, settings)
    elif config["model_type"] == "m2m_100":
        numbers = _m2m100_numbers(folder, settings)
    elif side == "target" and settings.get("separate_vocabs"):
        numbers = json.loads((folder / "target_vocab.json").read_bytes())
        size = config.get("decoder_vocab_size") or size
    else:
        numbers = json.loads((folder / "vocab.json").read_bytes())
    if not (isinstance(numbers, dict) and set(map(type, numbers.values())) == {int}):
        raise ValueError("its vocabulary does not give each token a number")
    tokens = {number: token for token, number in numbers.items()}
    # Embeddings are often padded to a round size, with rows that no token names.
    return [tokens.get(number, f"<unused_{number}>") for number in range(size)]


def _t5_numbers(folder: Path, settings: dict[str, Any]) -> dict[str, int]:
    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor(model_proto=(folder / "spiece.model").read_bytes())
    tokens = pieces.id_to_piece(list(range(len(pieces))))
    tokens += [f"<extra_id_{n}>" for n in reversed(range(settings.get("extra_ids", 100)))]
    return {token: number for number, token in enumerate(tokens)}


def _m2m100_numbers(folder: Path, settings: dict[str, Any]) -> dict[str, int]:
    if numbers := read_json(folder / "vocab.json"):
        if settings.get("language_codes", "m2m100") != "m2m100":
            raise ValueError(f"its language set, {settings['language_codes']}, is not supported")
        codes = enumerate(_M2M100_CODES.split(), start=len(numbers))
        return numbers | {f"__{code}__": number for number, code in codes}
    nllb = json.loads((folder / "tokenizer.json").read_bytes())
    added = {token["content"]: token["id"] for token in nllb["added_tokens"]}
    return dict(nllb["model"]["vocab"]) | added
