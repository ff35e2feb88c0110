"""Builders of tiny models, with the files that the real repositories of each family hold.

Weights are random, but large enough that the output depends on every input token. Each
builder fills a folder and returns it.
"""

import io
import json
from functools import cache
from pathlib import Path

import sentencepiece

ENGLISH_TEXT = (
    "The quick brown fox jumps over the lazy dog.",
    "Add 12 items to your cart, and pay 345 later!",
    "Where is the station? It's 67890 metres away...",
    "translate English to German: French: Romanian: <s> _ / (TM)",
)
GERMAN_TEXT = (
    "Zwölf Boxkämpfer jagen Viktor quer über den großen Sylter Deich.",
    "Legen Sie 12 Artikel in den Warenkorb, und zahlen Sie später!",
    "Wo ist der Bahnhof? Er ist 34567890 Meter entfernt.",
)
_SIZES = {
    "d_model": 32,
    "encoder_layers": 2,
    "decoder_layers": 1,
    "encoder_attention_heads": 4,
    "decoder_attention_heads": 4,
    "encoder_ffn_dim": 48,
    "decoder_ffn_dim": 48,
    "max_position_embeddings": 128,
    "scale_embedding": True,
}


def marian(folder: Path, source="en", target="de", tags=(), seed=0, separate=False) -> Path:
    """OPUS-MT. `tags` are target codes such as `cmn_Hant`; `separate` gives two vocabularies."""
    from transformers import MarianConfig, MarianMTModel

    english = _write_pieces(folder / "source.spm", ENGLISH_TEXT)
    german = _write_pieces(folder / "target.spm", GERMAN_TEXT)

    def vocabulary(file, pieces):
        # In an order of its own, as the real ones are: a piece's number is not its row.
        ordinary = sorted({*pieces} - {"<unk>", "<s>", "</s>"}, reverse=True)
        return _write_numbers(folder / file, ["</s>", "<unk>", *ordinary, "<pad>"])

    tagged = english + [f">>{tag}<<" for tag in tags]
    size = vocabulary("vocab.json", tagged if separate else tagged + german)
    target_size = vocabulary("target_vocab.json", german) if separate else size
    settings = {"source_lang": source, "target_lang": target, "separate_vocabs": separate}
    _write_json(folder / "tokenizer_config.json", settings)
    config = MarianConfig(
        vocab_size=size,
        decoder_vocab_size=target_size,
        share_encoder_decoder_embeddings=not separate,
        pad_token_id=min(size, target_size) - 1,
        decoder_start_token_id=target_size - 1,
        activation_function="swish",
        **_SIZES,
    )
    model = _randomised(MarianMTModel(config), seed)
    model.get_decoder().embed_tokens.weight.data[-1] = 0
    model.final_logits_bias.normal_()
    model.save_pretrained(folder)
    return folder


def m2m100(folder: Path, seed=0) -> Path:
    from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES

    pieces_file = folder / "sentencepiece.bpe.model"
    pieces = _write_pieces(pieces_file, ENGLISH_TEXT + GERMAN_TEXT, model_type="bpe")
    size = _write_numbers(folder / "vocab.json", ["<s>", "<pad>", "</s>", "<unk>", *pieces[:2:-1]])
    tags = [f"__{code}__" for code in FAIRSEQ_LANGUAGE_CODES["m2m100"]]
    _write_json(folder / "tokenizer_config.json", {"additional_special_tokens": tags})
    return _m2m100_network(folder, size + len(tags) + 8, seed)


def nllb(folder: Path, seed=0) -> Path:
    from transformers import NllbTokenizer

    pieces_file = folder / "sentencepiece.bpe.model"
    pieces = _write_pieces(pieces_file, ENGLISH_TEXT + GERMAN_TEXT, model_type="bpe")[3:]
    numbers = {token: n for n, token in enumerate(["<s>", "<pad>", "</s>", "<unk>", *pieces])}
    halves = [(piece[:cut], piece[cut:]) for piece in pieces for cut in range(1, len(piece))]
    tokenizer = NllbTokenizer(numbers, [pair for pair in halves if set(pair) <= set(pieces)])
    tokenizer.save_pretrained(folder)
    return _m2m100_network(folder, len(tokenizer) + 2, seed)


def t5(folder: Path, gated=False, seed=0) -> Path:
    """English to German and French. `gated` is the later design, with an output layer apart."""
    import torch
    from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

    numbers = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    pieces = _write_pieces(folder / "spiece.model", ENGLISH_TEXT + GERMAN_TEXT, **numbers)
    processor = _processor(folder / "spiece.model")
    scored = [(piece, processor.get_score(number)) for number, piece in enumerate(pieces)]
    gaps = [(f"<extra_id_{number}>", 0.0) for number in (3, 2, 1, 0)]
    T5Tokenizer(scored + gaps, extra_ids=4).save_pretrained(folder)
    config = T5Config(
        vocab_size=len(pieces) + 4,
        d_model=32,
        d_kv=8,
        d_ff=48,
        num_layers=2,
        num_decoder_layers=3,
        num_heads=4,
        feed_forward_proj="gated-gelu" if gated else "relu",
        tie_word_embeddings=not gated,
        decoder_start_token_id=0,
        task_specific_params={
            f"translation_en_to_{code}": {"prefix": f"translate English to {name}: "}
            for code, name in (("de", "German"), ("fr", "French"))
        },
    )
    model = T5ForConditionalGeneration(config)
    if gated:
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
    _randomised(model, seed).save_pretrained(folder)
    if gated:
        # As the published checkpoints say it, which an older Transformers wrote.
        saved = json.loads((folder / "config.json").read_bytes())
        del saved["scale_decoder_outputs"], saved["dense_act_fn"]
        _write_json(folder / "config.json", saved | {"tie_word_embeddings": False})
    return folder


def quickmt(folder: Path, joint=False, adds_end_token=False, seed=0, stored=None, **design) -> Path:
    """In CTranslate2's format. Only its name says the pair, so call the folder quickmt-en-de.

    `stored` is the weights' type, and `design` goes to CTranslate2's specification.
    """
    import numpy as np
    from ctranslate2.specs import TransformerSpec
    from ctranslate2.specs.model_spec import visit_spec

    if joint:
        source = target = _write_pieces(folder / "joint.spm.model", ENGLISH_TEXT + GERMAN_TEXT)
    else:
        source = _write_pieces(folder / "src.spm.model", ENGLISH_TEXT)
        target = _write_pieces(folder / "tgt.spm.model", GERMAN_TEXT)
    random, width = np.random.default_rng(seed), 32
    rows = {
        "embeddings_0": len(source),
        "embeddings": len(target),
        "projection": len(target),
        "self_attention/linear_0": 3 * width,
        "/attention/linear_1": 2 * width,
    }

    def fill(layer, path, value):
        owner, _, name = path.rpartition("/")
        if value is None and name == "weight":
            height = next((rows[end] for end in rows if owner.endswith(end)), width)
            layer.weight = random.normal(0, 0.3, (height, width)).astype(np.float32)
        elif value is None and name.startswith("relative_position"):
            setattr(layer, name, random.normal(0, 0.3, (9, width // 4)).astype(np.float32))
        elif value is None:
            setattr(layer, name, np.full(width, name == "gamma", np.float32))

    spec = TransformerSpec.from_config((2, 1), 4, **design)
    visit_spec(spec, fill)
    spec.register_source_vocabulary(source)
    spec.register_target_vocabulary(target)
    spec.config.add_source_eos = adds_end_token
    spec.validate()
    if stored:
        spec.optimize(stored)
    spec.save(str(folder))
    (folder / "eole-model").mkdir()
    (folder / "eole-model" / "model.00.safetensors").write_bytes(b"the training checkpoint")
    return folder


def _m2m100_network(folder, size, seed):
    from transformers import M2M100Config, M2M100ForConditionalGeneration

    model = M2M100ForConditionalGeneration(M2M100Config(vocab_size=size, **_SIZES))
    _randomised(model, seed).save_pretrained(folder)
    return folder


def _randomised(model, seed):
    """Fresh models have zero biases and unit norms, which would hide a mistake in either."""
    import torch

    torch.manual_seed(seed)
    for name, parameter in model.named_parameters():
        if "embed_positions" not in name:
            is_gain = "norm.weight" in name
            parameter.data.normal_(float(is_gain), 1.0 if "relative" in name else 0.2)
            if parameter.dim() == 2:
                # Values that int8 holds exactly, so that a conversion can be checked closely.
                step = parameter.data.abs().amax(dim=1, keepdim=True) / 127
                parameter.data.div_(step).round_().mul_(step)
    return model


@cache
def train_pieces(text, **options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(text),
        model_writer=model,
        vocab_size=120,
        hard_vocab_limit=False,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
        **options,
    )
    return model.getvalue()


def _write_pieces(file, text, **options):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(train_pieces(text, **options))
    processor = _processor(file)
    return processor.id_to_piece(list(range(len(processor))))


def _processor(file):
    return sentencepiece.SentencePieceProcessor(model_proto=file.read_bytes())


def _write_numbers(file, tokens):
    _write_json(file, {token: number for number, token in enumerate(tokens)})
    return len(tokens)


def _write_json(file, content):
    file.write_text(json.dumps(content), encoding="utf-8")
