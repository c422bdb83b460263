"""The fast peer: Firefox Translations' tiny shape in CTranslate2, int8, with random weights.

Random weights say nothing, so input and output lengths are forced to 1.3 pieces a word.
Run as a script, it is the peer's command line: `peer.py MODEL FILE BEAM INTER INTRA BATCH`.
"""

import sys
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np

# CTranslate2 imports these if it can. It does not need them, and they would count against its start-up.
sys.modules.update(torch=None, transformers=None)
import ctranslate2  # noqa: E402

del sys.modules["torch"], sys.modules["transformers"]

WIDTH, FEED_FORWARD, WORDS, HEADS, LAYERS = 256, 1536, 32_000, 8, (6, 2)
PIECES_A_WORD = 1.3


def build(folder):
    random = np.random.default_rng(0)

    def matrix(rows, columns):
        return random.normal(0, 0.05, (rows, columns)).astype(np.float32)

    def linear(spec, rows, columns):
        spec.weight, spec.bias = matrix(rows, columns), np.zeros(rows, np.float32)

    def block(spec, linears, shapes):
        spec.layer_norm.gamma, spec.layer_norm.beta = np.ones(WIDTH, np.float32), np.zeros(WIDTH, np.float32)
        for part, shape in zip(linears, shapes, strict=True):
            linear(part, *shape)

    spec = ctranslate2.specs.TransformerSpec.from_config(LAYERS, HEADS, pre_norm=False)
    square = (WIDTH, WIDTH)
    for layer in (*spec.encoder.layer, *spec.decoder.layer):
        block(layer.self_attention, layer.self_attention.linear, [(3 * WIDTH, WIDTH), square])
        block(
            layer.ffn,
            [layer.ffn.linear_0, layer.ffn.linear_1],
            [(FEED_FORWARD, WIDTH), (WIDTH, FEED_FORWARD)],
        )
    for layer in spec.decoder.layer:
        block(layer.attention, layer.attention.linear, [square, (2 * WIDTH, WIDTH), square])
    linear(spec.decoder.projection, WORDS, WIDTH)
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = spec.decoder.projection.weight
    words = ["<unk>", "<s>", "</s>", *map(str, range(3, WORDS))]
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
        by_length = defaultdict(list)
        for sentence in sentences:
            length = max(1, round(len(sentence.split()) * PIECES_A_WORD))
            seed = zlib.crc32(sentence.encode())
            by_length[length].append([str(3 + (seed + 7919 * i) % (WORDS - 3)) for i in range(length)])
        jobs = [
            job
            for length, group in sorted(by_length.items(), reverse=True)
            for job in self.translator.translate_batch(
                group,
                beam_size=beam,
                max_batch_size=self.batch,
                min_decoding_length=length,
                max_decoding_length=length,
                asynchronous=True,
            )
        ]
        return [" ".join(job.result().hypotheses[0]) for job in jobs]


if __name__ == "__main__":
    beam, *settings = map(int, sys.argv[3:])
    lines = Path(sys.argv[2]).read_text(encoding="utf-8").splitlines()
    print("\n".join(Peer(sys.argv[1], *settings).translate(lines, beam)))
