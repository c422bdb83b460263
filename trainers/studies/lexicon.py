"""A vector for each piece of two small vocabularies, in one space, without a single translation."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from balm_core.network.encoder import BertEncoder
from balm_core.network.pretrained import PretrainedEncoder
from trainers.data.stream import Side
from trainers.loop.student import Pupil

DEPTH = 2 / 3  # of the encoder's layers, where its languages lie closest together
CONTEXTS = 3  # sentences in which each piece is met, if the text has that many
NEIGHBOURS = 10
ROUNDS = 3  # of guessing a dictionary and turning one space onto the other by it


@torch.no_grad()
def meanings(
    reader: PretrainedEncoder, pupil: Pupil[BertEncoder], pieces: Tokenizer, texts: Sequence[str]
) -> Tensor:
    """Each piece's mean state in a multilingual encoder: [pieces, its width]."""
    chosen = _covering(pieces, texts)
    theirs = [reader.tokenizer.encode(text, add_special_tokens=False) for text in chosen]
    longest = reader.config.positions - 2
    side = Side([own.ids[:longest] for own in theirs], reader.vocabulary)
    sums = torch.zeros(pieces.get_vocab_size(), reader.config.width)
    for rows in np.array_split(side.lengths.argsort(kind="stable"), -(-len(chosen) // 64)):
        ids = torch.from_numpy(side.padded(rows)).to(pupil.device)
        with pupil.autocast():
            states = pupil.network(ids, ids != reader.vocabulary.pad).float().cpu()
        for row, own in zip(rows, states, strict=True):
            ours = pieces.encode(chosen[row])
            shares = _overlaps(ours.offsets, theirs[row].offsets[:longest])
            sums.index_add_(0, torch.tensor(ours.ids), shares @ own[1 : 1 + shares.shape[1]])
    return _centred(sums)


def company(pieces: Tokenizer, texts: Sequence[str], width: int) -> Tensor:
    """By the pieces that each shares sentences with: their positive mutual information, factorised."""
    size = pieces.get_vocab_size()
    together = np.zeros((size, size), np.float32)
    for text in texts:
        ids = pieces.encode(text).ids
        together[np.ix_(ids, ids)] += 1
    counts = torch.from_numpy(together)
    usual = functional.normalize(counts.sum(dim=0) ** 0.75, p=1, dim=0).clamp(min=1e-9)
    information = (functional.normalize(counts, p=1) / usual).clamp(min=1).log()
    _, spreads, axes = torch.svd_lowrank(information, min(width, size))
    return _centred(information @ axes / spreads.clamp(min=1e-6).sqrt())


def joined(meant: Sequence[Tensor], kept: Sequence[Tensor], width: int) -> list[Tensor]:
    """Two languages' `meanings` and `company` in one space. The first show how to turn the second."""
    ours, theirs = meant = _narrowed(meant, width)
    for _ in range(ROUNDS):
        there, back = affinities(ours, theirs).argmax(dim=1), affinities(theirs, ours).argmax(dim=1)
        is_mutual = back[there] == torch.arange(len(there))
        left, _, right = torch.linalg.svd(
            kept[0][is_mutual].T @ kept[1][there[is_mutual]], full_matrices=False
        )
        turned = kept[0] @ left @ right, kept[1]
        ours, theirs = (
            functional.normalize(torch.cat(own, dim=1)) for own in zip(meant, turned, strict=True)
        )
    return _narrowed([ours, theirs], width)


def _centred(vectors: Tensor) -> Tensor:
    """Of length 1, around the language's mean. A piece that was never met keeps its zeros."""
    vectors, is_met = functional.normalize(vectors), vectors.any(dim=1)
    return functional.normalize(vectors - vectors[is_met].mean(dim=0)) * is_met[:, None]


def _narrowed(vectors: Sequence[Tensor], width: int) -> list[Tensor]:
    """Of length 1, on the axes along which all languages together vary most, each of them half whitened."""
    _, spreads, axes = torch.linalg.svd(torch.cat([*vectors]), full_matrices=False)
    kept = (axes[:width] / spreads[:width, None].clamp(min=1e-6).sqrt()).T
    return [functional.pad(functional.normalize(own @ kept), (0, width - kept.shape[1])) for own in vectors]


def affinities(ours: Tensor, theirs: Tensor) -> Tensor:
    """Cosines [ours, theirs], lowered for a piece that is near to many (CSLS; Conneau et al. 2018)."""
    cosines = ours @ theirs.T
    return 2 * cosines - cosines.topk(NEIGHBOURS, dim=0).values.mean(dim=0)


def _covering(pieces: Tokenizer, texts: Sequence[str]) -> list[str]:
    met, chosen = Counter[int](), []
    for text in texts:
        ids = pieces.encode(text).ids
        if any(met[piece] < CONTEXTS for piece in ids):
            met.update(ids)
            chosen.append(text)
    return chosen


def _overlaps(ours: list[tuple[int, int]], theirs: list[tuple[int, int]]) -> Tensor:
    """[ours, theirs]: the share of each of our pieces' characters that lies in each of theirs."""
    one, other = torch.tensor(ours)[:, None], torch.tensor(theirs).reshape(1, -1, 2)
    common = one[..., 1].minimum(other[..., 1]) - one[..., 0].maximum(other[..., 0])
    return functional.normalize(common.clamp(min=0).float(), p=1)
