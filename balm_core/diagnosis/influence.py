"""Which source words each output word depends on, found by leaving them out in turn."""

import numpy as np

from balm_core.diagnosis.probe import Joints, Probe
from balm_core.diagnosis.trace import Influence
from balm_core.text.parts import CLOSING_MARKS
from balm_core.text.tokenizer import Pieces


def influence(probe: Probe, every: list[Joints]) -> Influence:
    """A word depends only on the words of its own thought."""
    runner, sources, outputs, blocks = probe.runner, list[str](), list[str](), []
    for joints in every:
        read, words = _words(joints.part.ids, runner.pieces[probe.source])
        written, places = _words(joints.written, runner.pieces[probe.target])
        ids = joints.part.ids
        variants = [ids, *(ids[: word.start] + ids[word.stop :] for word in words)]
        thoughts = runner.bridge(runner.encode(variants, probe.source), probe.source)
        readings = runner.read(thoughts, [joints.written] * len(variants), probe.target)
        log_probs = np.array([[own.log_probs[place].sum() for own in readings] for place in places])
        kept = (
            np.exp((log_probs[:, 1:] - log_probs[:, :1]).clip(max=0)) if places else np.ones((0, len(read)))
        )
        blocks.append((len(sources), 1 - kept.astype(float)))
        sources += read
        outputs += written
    rows = (
        np.pad(row, (before, len(sources) - before - len(row))) for before, block in blocks for row in block
    )
    return Influence(tuple(sources), tuple(outputs), tuple(tuple(row.round(3).tolist()) for row in rows))


def _words(ids: list[int], pieces: Pieces) -> tuple[list[str], list[slice]]:
    """Each word, and where its pieces lie. A closing mark counts as a word."""
    spelled = pieces.spell(ids)
    starts = [
        index
        for index, piece in enumerate(spelled)
        if index == 0 or piece[:1] == " " or (piece in tuple(CLOSING_MARKS) and spelled[index - 1].strip())
    ]
    places = list(map(slice, starts, [*starts[1:], len(ids)]))
    return ["".join(spelled[place]).strip() for place in places], places
