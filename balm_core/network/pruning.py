"""Cutting a pretrained encoder down to one language's pieces and to its first layers."""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import regex
from msgspec.structs import replace
from tokenizers import Tokenizer, decoders

from balm_core.config import Vocabulary
from balm_core.errors import BalmError
from balm_core.network.encoder import BertEncoder
from balm_core.network.pretrained import PretrainedEncoder

POSITIONS = 128
COUNTED = 200_000  # texts, spread over the corpus
_ALWAYS = regex.compile(r"[\x00-\u017f\u2010-\u2026€▁]")  # Latin letters, and common punctuation


def pruned(
    whole: PretrainedEncoder, texts: Sequence[str], size: int, layers: int | None = None
) -> PretrainedEncoder:
    """At most `size` pieces. A byte-level vocabulary, whose pieces depend on each other, stays whole."""
    described, own = json.loads(whole.tokenizer.to_str()), whole.vocabulary
    model, kept = described["model"], list(range(own.size))
    if model["type"] in ("Unigram", "WordPiece") and own.size > size:
        kept = _chosen(whole, texts, size)
        ids = {old: new for new, old in enumerate(kept)}
        if model["type"] == "Unigram":
            pieces = model["vocab"]  # Tokens that were added later come after these.
            model.update(vocab=[pieces[old] for old in kept if old < len(pieces)], unk_id=ids[own.unknown])
        else:
            model["vocab"] = {piece: ids[old] for piece, old in model["vocab"].items() if old in ids}
        added = described["added_tokens"]
        described["added_tokens"] = [
            token | {"id": ids[token["id"]]} for token in added if token["id"] in ids
        ]
        described["post_processor"] = None
        own = Vocabulary(len(kept), ids[own.start], ids[own.pad], ids[own.end], ids[own.unknown])
    tokenizer = Tokenizer.from_str(json.dumps(described | {"padding": None, "truncation": None}))
    if model["type"] == "WordPiece":  # It forgets that "don't" and "T-shirt" have no spaces.
        joins = [
            decoders.Replace(spaced, spaced.strip())
            for spaced in (" '", "' ", " -", "- ", "( ", " )", " :", " ;")
        ]
        tokenizer.decoder = decoders.Sequence([decoders.WordPiece(), decoders.Fuse(), *joins])
    config = replace(
        whole.config,
        layers=min(layers or whole.config.layers, whole.config.layers),
        positions=min(POSITIONS, whole.config.positions),
    )
    encoder, weights = BertEncoder(config, own.size), whole.encoder.state_dict()
    weights["embedding.weight"] = weights["embedding.weight"][kept]
    weights["positions"] = weights["positions"][: config.positions]
    encoder.load_state_dict({name: weights[name] for name in encoder.state_dict()})
    return PretrainedEncoder(config, own, encoder, tokenizer)


def _chosen(whole: PretrainedEncoder, texts: Sequence[str], size: int) -> list[int]:
    """Control tokens and single characters, then the text's commonest pieces, then others in its letters.

    They keep their order, which follows their frequency in the encoder's own training.
    """
    tokenizer, own, sample = whole.tokenizer, whole.vocabulary, texts[:: 1 + len(texts) // COUNTED]
    tokenizer.no_padding()
    counts = Counter(
        chain.from_iterable(tokenizer.encode(text, add_special_tokens=False).ids for text in sample)
    )
    bare = {
        id_: piece.removeprefix("##").lstrip("▁") or piece for piece, id_ in tokenizer.get_vocab().items()
    }
    letters = set().union(*(bare[id_] for id_ in counts if id_ != own.unknown))
    needed = {own.start, own.pad, own.end, own.unknown}
    needed |= {
        id_ for id_, text in bare.items() if len(text) == 1 and (text in letters or _ALWAYS.match(text))
    }
    if len(needed) > size:
        raise BalmError(f"The vocabulary needs at least {len(needed):,} pieces for this text's characters.")
    others = sorted(id_ for id_, text in bare.items() if letters.issuperset(text))
    return sorted(list(dict.fromkeys(chain(needed, (id_ for id_, _ in counts.most_common()), others)))[:size])
