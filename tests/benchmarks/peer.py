"""The peers, with random weights: two shapes in CTranslate2 (int8), and one of them in transformers.

Random weights say nothing, so input and output lengths are forced to 1.3 pieces a word.
Run as a script, it is a CTranslate2 peer's command line: `peer.py MODEL FILE BEAM INTER INTRA BATCH`.
"""

import sys
import zlib
from collections import defaultdict
from itertools import batched
from pathlib import Path

import numpy as np

# CTranslate2 imports these if it can. It does not need them, and they would count against its start-up.
sys.modules.update(torch=None, transformers=None)
import ctranslate2  # noqa: E402

del sys.modules["torch"], sys.modules["transformers"]

# Width, feed-forward, words, layers.
FAST = 256, 1536, 32_000, (6, 2)  # Firefox Translations' tiny model
OPUS = 512, 2048, 58_101, (6, 6)  # opus-mt-de-en
HEADS, PIECES_A_WORD = 8, 1.3


def by_length(sentences):
    """Each length, longest first, with its sentences as ids."""
    groups = defaultdict(list)
    for sentence in sentences:
        length, seed = max(1, round(len(sentence.split()) * PIECES_A_WORD)), zlib.crc32(sentence.encode())
        groups[length].append([3 + (seed + 7919 * i) % 30_000 for i in range(length)])
    return sorted(groups.items(), reverse=True)


def build(folder, shape=FAST):
    (width, feed_forward, size, layers), random = shape, np.random.default_rng(0)

    def matrix(rows, columns):
        return random.normal(0, 0.05, (rows, columns)).astype(np.float32)

    def linear(spec, rows, columns):
        spec.weight, spec.bias = matrix(rows, columns), np.zeros(rows, np.float32)

    def block(spec, linears, shapes):
        spec.layer_norm.gamma, spec.layer_norm.beta = np.ones(width, np.float32), np.zeros(width, np.float32)
        for part, shape in zip(linears, shapes, strict=True):
            linear(part, *shape)

    spec = ctranslate2.specs.TransformerSpec.from_config(layers, HEADS, pre_norm=False)
    square = (width, width)
    for layer in (*spec.encoder.layer, *spec.decoder.layer):
        block(layer.self_attention, layer.self_attention.linear, [(3 * width, width), square])
        block(
            layer.ffn,
            [layer.ffn.linear_0, layer.ffn.linear_1],
            [(feed_forward, width), (width, feed_forward)],
        )
    for layer in spec.decoder.layer:
        block(layer.attention, layer.attention.linear, [square, (2 * width, width), square])
    linear(spec.decoder.projection, size, width)
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = spec.decoder.projection.weight
    words = ["<unk>", "<s>", "</s>", *map(str, range(3, size))]
    spec.register_source_vocabulary(words)
    spec.register_target_vocabulary(words)
    spec.validate()
    spec.optimize("int8")
    folder.mkdir(parents=True)
    spec.save(str(folder))


class Peer:
    """`inter` batches at once, each on `intra` threads and of at most `batch` sentences."""

    def __init__(self, folder, inter, intra, batch):
        self.batch = batch
        self.translator = ctranslate2.Translator(
            str(folder), compute_type="int8", inter_threads=inter, intra_threads=intra
        )

    def translate(self, sentences, beam):
        jobs = [
            job
            for length, group in by_length(sentences)
            for job in self.translator.translate_batch(
                [list(map(str, ids)) for ids in group],
                beam_size=beam,
                max_batch_size=self.batch,
                min_decoding_length=length,
                max_decoding_length=length,
                asynchronous=True,
            )
        ]
        return [" ".join(job.result().hypotheses[0]) for job in jobs]


class Marian:
    """opus-mt's shape in transformers, on all cores."""

    def __init__(self, precision, batch):
        import torch
        from transformers import MarianConfig, MarianMTModel

        (width, feed_forward, size, (layers, _)), self.batch, self.tensor = OPUS, batch, torch.tensor
        parts = {"layers": layers, "attention_heads": HEADS, "ffn_dim": feed_forward}
        sides = {f"{side}_{name}": own for side in ("encoder", "decoder") for name, own in parts.items()}
        config = MarianConfig(vocab_size=size, d_model=width, **sides)
        self.model = MarianMTModel(config).eval().to(getattr(torch, precision))

    def translate(self, sentences, beam):
        return [
            " ".join(map(str, ids))
            for length, group in by_length(sentences)
            for batch in batched(group, self.batch)
            for ids in self.model.generate(
                self.tensor(batch), num_beams=beam, min_new_tokens=length, max_new_tokens=length
            ).tolist()
        ]


if __name__ == "__main__":
    beam, *settings = map(int, sys.argv[3:])
    lines = Path(sys.argv[2]).read_text(encoding="utf-8").splitlines()
    print("\n".join(Peer(sys.argv[1], *settings).translate(lines, beam)))
