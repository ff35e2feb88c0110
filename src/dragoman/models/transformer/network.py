"""A model's two graphs: one reads sources, and one takes a step for each hypothesis."""

from collections.abc import Iterable

import numpy as np

from dragoman.models.transformer.arithmetic import LAST_AXIS
from dragoman.models.transformer.attention import Slots
from dragoman.models.transformer.graph import Graph, integers
from dragoman.models.transformer.positions import Bias, Embeddings
from dragoman.models.transformer.stack import Stack
from dragoman.models.transformer.variables import Array, UnfamiliarModelError, Variables
from dragoman.models.translation import TranslationModel
from dragoman.models.vocabulary import converted_vocabulary, read_json

# The likeliest tokens are sought only in those blocks of this many that have the highest peaks.
_BLOCK = 128


class Vocabulary:
    def __init__(self, model: TranslationModel, side: str, size: int) -> None:
        self.tokens = tokens = converted_vocabulary(model.folder, side)
        # Where a token is listed twice, CTranslate2 takes the first.
        self._numbers = dict(zip(reversed(tokens), reversed(range(len(tokens))), strict=True))
        if model.unknown_token not in self._numbers:
            raise UnfamiliarModelError("it has no unknown token")
        if len(tokens) != size or model.end_token not in self._numbers:
            raise ValueError(f"its {side} vocabulary does not fit its weights")
        self.end, self.unknown = self._numbers[model.end_token], self._numbers[model.unknown_token]

    def numbers(self, tokens: Iterable[str]) -> tuple[int, ...]:
        return tuple(self._numbers.get(token, self.unknown) for token in tokens)


class Network:
    """Safe to share between threads.

    Raises `UnfamiliarModelError` for a sound model of another design, and `ValueError` or
    `OSError` for a damaged one.
    """

    def __init__(self, model: TranslationModel) -> None:
        variables = Variables(model.folder / "model.bin")
        config = read_json(model.folder / "config.json")
        if not config.get("decoder_start_token") or config.get("add_source_bos"):
            raise UnfamiliarModelError("its sentences start in another way")
        self.source_embeddings = Embeddings(variables, "encoder", model.max_tokens)
        self.target_embeddings = Embeddings(variables, "decoder", model.max_tokens)
        self.source = Vocabulary(model, "source", self.source_embeddings.count)
        self.target = Vocabulary(model, "target", self.target_embeddings.count)
        (self.start,) = self.target.numbers([config["decoder_start_token"]])

        epsilon = config.get("layer_norm_epsilon")
        encoder, decoder = (Stack(variables, side, epsilon) for side in ("encoder", "decoder"))
        if (encoder.heads, encoder.depth) != (decoder.heads, decoder.depth):
            raise UnfamiliarModelError("its encoder and decoder have different heads")
        self.layers, self.heads, self.depth = decoder.layers, decoder.heads, decoder.depth
        self.encoder_bias, self.decoder_bias = encoder.bias, decoder.bias
        self.source_bias = Bias.flat("source", self.heads)
        encoded = self._write_encoder(encoder)
        scale = "decoder/scale_outputs"
        stepped = self._write_step(decoder, float(variables[scale]) if scale in variables else 1)
        variables.check_all_read()
        #: Gives the entries of the sources' slots, each [layers * tokens * heads, ...].
        self.encode = encoder.graph.load(*encoded)
        #: Gives each row's likeliest tokens, their probabilities, and its slots' entries.
        self.step = decoder.graph.load(*stepped)

    def choice_inputs(self, choices: int) -> dict[str, Array]:
        """Asks a step for this many tokens."""
        size = self.target_embeddings.count
        blocks = min(choices, -(-size // _BLOCK))
        return {"blocks": integers(blocks), "choices": integers(min(choices, size))}

    def _write_encoder(self, stack: Stack) -> list[str]:
        rows = stack.embedded()
        for layer in stack.layers:
            rows = stack.feed_forward(layer, stack.self_attention(layer, rows, None)[0])
        encoded = stack.final(rows)
        return _joined(stack.graph, [stack.source_entries(layer, encoded) for layer in self.layers])

    def _write_step(self, stack: Stack, output_scale: float) -> list[str]:
        graph, rows, entries = stack.graph, stack.embedded(), []
        source_bias = self.source_bias.in_graph(graph)
        for layer in stack.layers:
            written, source = (Slots.inputs(graph, f"{layer}/{of}") for of in ("target", "source"))
            rows, added = stack.self_attention(layer, rows, written)
            rows = stack.feed_forward(
                layer, stack.source_attention(layer, rows, source, source_bias)
            )
            entries.append(added)
        scores = stack.linear("decoder/projection", stack.final(rows), output_scale)
        likeliest = _likeliest(graph, graph("Softmax", scores), self.target_embeddings.count)
        return [*likeliest, *_joined(graph, entries)]


def _joined(graph: Graph, layers: list[Slots]) -> list[str]:
    return [graph("Concat", *parts, axis=0) for parts in zip(*layers, strict=True)]


def _likeliest(graph: Graph, probabilities: str, size: int) -> tuple[str, str]:
    """The same as one TopK over the vocabulary, at a fraction of its time."""
    if spare := -size % _BLOCK:
        probabilities = graph("Pad", probabilities, integers(0, 0, 0, spare), np.float32(-1))
    blocks = graph("Reshape", probabilities, integers(0, -1, _BLOCK))
    peaks = graph("ReduceMax", blocks, LAST_AXIS, keepdims=0)
    _, best = graph.several("TopK", 2, peaks, graph.input("blocks", np.int64, 1))
    kept = graph("GatherND", blocks, graph("Unsqueeze", best, LAST_AXIS), batch_dims=1)
    count = graph.input("choices", np.int64, 1)
    chances, places = graph.several("TopK", 2, graph("Flatten", kept), count)
    width = np.int64(_BLOCK)
    starts = graph("Mul", graph("GatherElements", best, graph("Div", places, width), axis=1), width)
    return graph("Add", starts, graph("Mod", places, width)), chances
