"""Two CPU processes under torchrun, on this machine."""

import json
import shlex
import sys

import numpy as np
import pytest
import torch

from balm_core.storage.folder import read_model
from tests.trainers.bench import events, finish, notes, outcome, start, wait
from trainers.events import Step
from trainers.options import command_line, options
from trainers.runs import Run
from trainers.settings import RECIPES

pytestmark = pytest.mark.skipif(
    sys.platform == "win32" or not torch.distributed.is_available(), reason="needs torch.distributed on POSIX"
)
TORCHRUN = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
TORCHRUN += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]


@pytest.fixture(scope="module")
def teamwork(bench, tmp_path_factory):
    """The folder of the runs, what was printed, and each rank's exit statuses."""
    folder = tmp_path_factory.mktemp("team")

    def command(name, recipe, **changes):
        settings = bench.settings(recipe, out=folder / f"{name} model", **changes)
        return [*shlex.split(command_line(settings))[1:], "--run-folder", str(folder / name), "--json"]

    listed = [
        *(command(recipe, recipe, steps=6) for recipe in RECIPES),
        command("cut", "starter", steps=6),
        ["resume", str(folder / "cut"), "--json"],
        command("one row", "autoencoder", batch=1, steps=2),
        command("mistake", "bridge", corpus="nowhere.tsv"),
    ]
    status, out, errors = wait(start(*TORCHRUN, "-m", "tests.trainers.child", json.dumps(listed)))
    assert status == 0, errors
    printed = list(map(json.loads, out.splitlines()))
    return folder, printed, {own["rank"]: own["statuses"] for own in printed if "rank" in own}


def test_every_recipe_finishes_and_only_the_leader_speaks(teamwork):
    folder, printed, statuses = teamwork
    endings = [own["state"] for own in printed if own.get("event") == "ending"]
    assert endings == [*["finished"] * len(RECIPES), "stopped", "finished", "finished", "failed"]
    assert statuses == {0: [*[0] * len(RECIPES), 130, 0, 0, 2], 1: [*[0] * (len(RECIPES) + 3), 2]}
    assert "with 2 processes" in notes(Run.open(folder / "finetune"))


@pytest.mark.parametrize("recipe", ["bridge", "autoencoder"])
def test_two_processes_come_close_to_one(bench, teamwork, recipe):
    """Not exactly, since each takes the mean over its own sentences' pieces."""
    together, alone = Run.open(teamwork[0] / recipe), finish(bench.create(recipe, steps=6))
    for ours, theirs in zip(events(together, Step), events(alone, Step), strict=True):
        for name, loss in theirs.losses.items():
            assert ours.losses[name] == pytest.approx(loss, rel=1e-3 if "distance" in name else 0.1)
    base, ours, theirs = (
        read_model(own).weights.tensors for own in (bench.base, together.model_folder, alone.model_folder)
    )
    if recipe == "bridge":
        assert max(abs(ours[name] - theirs[name]).max() for name in ours) < 3e-4
    else:
        apart, moved = (sum(np.sum((ours[n] - other[n]) ** 2) for n in ours) for other in (theirs, base))
        assert apart < 0.01 * moved


def test_torchrun_takes_none_of_our_options_for_its_own():
    from torch.distributed.run import parse_args

    flags = [*{option.flag for recipe in RECIPES for option in options(recipe)}, "--run-folder", "--json"]
    assert parse_args(["-m", "balm_cli", "train", *flags]).training_script_args == ["train", *flags]


def test_a_team_stops_and_resumes_exactly(teamwork):
    folder, *_ = teamwork
    assert outcome(Run.open(folder / "cut")) == outcome(Run.open(folder / "starter"))
