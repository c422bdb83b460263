"""The starter recipe beside a plain float32 loop: `python -m tests.benchmarks.starter_speed [PRECISION]`.

Both train the starter on the same batches with the same losses. They take turns, each in a new process.
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from unittest.mock import patch

import torch
from torch.nn import functional

from balm_core import paths
from balm_core.network.balm import Balm
from tests import corpora
from trainers.budget import PAIRS
from trainers.journal import Journal
from trainers.loop.student import Student
from trainers.options import parse_settings
from trainers.preparing import set_up
from trainers.recipes import starter
from trainers.runs import Run
from trainers.team import Team

ROUNDS, WARM_UP, STEPS = 3, 2, 12


class Plain(Student):
    """The network's own modules and torch's own loss."""

    def __init__(self, network):
        self.network, self.device, self._shortcuts = network, torch.device("cpu"), None
        self._random = torch.Generator()

    def cross_entropy(self, code, thoughts, ids, smoothing):
        logits = self.network.language(code).decode(thoughts, ids[:, :-1]).flatten(0, 1)
        pad = self.network.config.languages[code].vocabulary.pad
        return functional.cross_entropy(
            logits, ids[:, 1:].flatten(), ignore_index=pad, label_smoothing=smoothing
        )


def plain_step(shop):
    network = Balm.from_stored(shop.base).train()
    tasks = starter.recipe(shop.settings, replace(shop, student=Plain(network)))[PAIRS]().tasks
    optimizer = torch.optim.AdamW(network.parameters(), 1e-5)

    def step():
        optimizer.zero_grad()
        for task in tasks:
            losses = task.losses({code: torch.from_numpy(ids) for code, ids in next(task.stream).items()})
            sum(weight * value for weight, value in losses.values()).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()

    return step


def one_side(side, precision, folder):
    """Print the pieces a second."""
    given = {
        "model": paths.starter(),
        "corpus": ["multi30k", "europarl"],
        "data_folder": corpora.ROOT / "data",
    }
    settings = parse_settings("starter", given | {"device": "cpu", "precision": precision})
    journal = Journal(Run.create(settings, folder), Team())
    with journal.opened():
        if side == "plain":
            with patch("trainers.loop.cpu.keep_freed_memory"):
                loop, _ = set_up(journal)
            step = plain_step(loop.shop)
        else:
            loop, _ = set_up(journal)
            loop.advance()  # The phase begins.
            step = loop.advance
        for _ in range(WARM_UP):
            step()
        start = time.perf_counter()
        for _ in range(STEPS):
            step()
        seconds = time.perf_counter() - start
        shop = loop.shop
        tasks, pad = starter.recipe(settings, shop)[PAIRS]().tasks, shop.pieces["en"].vocabulary.pad
        batches = [[next(task.stream) for task in tasks] for _ in range(WARM_UP + STEPS)][WARM_UP:]
    print(sum((ids != pad).sum() for own in batches for batch in own for ids in batch.values()) / seconds)


def main(precision="auto"):
    rates = {"recipe": [], "plain": []}
    for _ in range(ROUNDS):
        for side, own in rates.items():
            command = [sys.executable, "-m", __spec__.name, precision, side]
            own.append(float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))
            print(f"{side}: {own[-1]:,.0f} pieces a second", flush=True)
    ours, theirs = map(median, rates.values())
    print(f"Medians: {ours:,.0f} and {theirs:,.0f}; ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        main(*sys.argv[1:])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            one_side(sys.argv[2], sys.argv[1], Path(scratch) / "run")
