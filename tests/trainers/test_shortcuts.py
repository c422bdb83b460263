"""What makes a step fast, against plain torch."""

import threading
from copy import deepcopy

import numpy as np
import pytest
import torch
from torch.nn import functional

from tests import toys
from tests.trainers.bench import events, model, notes
from trainers.events import Step
from trainers.loop import cpu, entropy
from trainers.loop.gradients import Gradients
from trainers.loop.plan import Course, Task, learning
from trainers.loop.student import Student
from trainers.settings import RECIPES
from trainers.team import Team

PAD = toys.VOCABULARY.pad
UNEVEN, EVEN = (["Pes.", "Kocka tady ceka.", "Ne"], ["A dog sleeps here.", "Cat", "No."]), (["Pes"], ["Dog"])
both = pytest.mark.parametrize("build", [toys.starter_like, toys.thesis_like])
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="CUDA graphs need an NVIDIA GPU")


def plain_loss(network, czech, english, smoothing):
    logits = network("cs", czech, czech != PAD, english[:, :-1])
    return functional.cross_entropy(logits.mT, english[:, 1:], ignore_index=PAD, label_smoothing=smoothing)


def student_loss(student, czech, english, smoothing):
    thoughts = student.bridge("cs", student.encode("cs", czech))
    return student.cross_entropy("en", thoughts, english, smoothing)


def gradient(network):
    parts = (torch.zeros_like(own) if own.grad is None else own.grad for own in network.parameters())
    return torch.cat([part.flatten().cpu() for part in parts])


@both
@pytest.mark.parametrize(("texts", "smoothing"), [(UNEVEN, 0.1), (UNEVEN, 0.0), (EVEN, 0.1)])
def test_the_cpu_shortcuts_give_plain_torchs_loss_and_gradients(build, texts, smoothing, monkeypatch):
    monkeypatch.setattr(cpu, "ROWS", 4)  # Else so small a batch would be rounded up to all of its padding.
    plain, batch = build(), list(map(toys.ids, texts))
    student = Student(deepcopy(plain), torch.device("cpu"), "float32")
    ours, theirs = student_loss(student, *batch, smoothing), plain_loss(plain, *batch, smoothing)
    (3 * ours + 3 * theirs).backward()
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(gradient(student.network), gradient(plain), atol=1e-5, rtol=1e-4)


@both
def test_bfloat16_points_the_same_way(build):
    plain, batch = build(), list(map(toys.ids, UNEVEN))
    student = Student(deepcopy(plain), torch.device("cpu"), "bfloat16")
    with student.autocast():
        ours = student_loss(student, *batch, 0.1)
    (ours + (theirs := plain_loss(plain, *batch, 0.1))).backward()
    assert ours.item() == pytest.approx(theirs.item(), rel=0.01)
    assert functional.cosine_similarity(gradient(student.network), gradient(plain), dim=0) > 0.99


@pytest.mark.parametrize("weight_learns", [True, False])
def test_cross_entropy_in_several_chunks_is_cross_entropy(monkeypatch, weight_learns):
    monkeypatch.setattr(entropy, "CHUNK", 1)
    random = torch.Generator().manual_seed(0)
    hidden, weight, bias = (torch.randn(shape, generator=random) for shape in ((700, 6), (11, 6), (11,)))
    targets = torch.randint(11, (700,), generator=random)
    learners = [own.requires_grad_() for own in (hidden, bias, weight)[: 2 + weight_learns]]
    ours = entropy.cross_entropy(hidden, weight, bias, targets, targets != 3, 0.2)
    theirs = functional.cross_entropy(
        functional.linear(hidden, weight, bias), targets, ignore_index=3, label_smoothing=0.2
    )
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(loss, learners) for loss in (ours, theirs)))


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_trains_in_bfloat16(bench, few_supplies, recipe):
    run = bench.finished(recipe, precision="bfloat16", steps=3)
    assert "in bfloat16" in notes(run)


@needs_cuda
@both
@pytest.mark.parametrize("is_disturbed", [False, True])
def test_replayed_graphs_give_plain_torchs_loss_and_gradients(build, is_disturbed):
    """Two shapes in turn, each with new sentences, while another thread may be using the GPU."""
    plain, student = build(), Student(build().train(), torch.device("cuda", 0), "float32")
    task = Task(None, lambda own: {"loss": (1.0, student_loss(student, own["cs"], own["en"], 0.1))})
    gradients = Gradients(student, Course([task], learning(student.network), ("cs", "en")), Team())
    random, done = np.random.default_rng(0), threading.Event()

    def disturb():
        while is_disturbed and not done.is_set():
            torch.ones(64, 64, device="cuda").sum().item()

    thread = threading.Thread(target=disturb)
    thread.start()
    try:
        for length in (8, 12, 8, 12, 8):
            czech, english = random.integers(4, toys.VOCABULARY.size, (2, 3, length))
            czech[0, 5:], english[1, 4:] = PAD, PAD
            plain.zero_grad()
            (expected := plain_loss(plain, torch.tensor(czech), torch.tensor(english), 0.1)).backward()
            loss = gradients([{"cs": czech, "en": english}])["loss"]
            assert loss.item() == pytest.approx(expected.item(), rel=1e-3)
            torch.testing.assert_close(gradient(student.network), gradient(plain), atol=2e-3, rtol=1e-2)
    finally:
        done.set()
        thread.join()


@needs_cuda
@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_trains_on_cuda_and_its_model_runs_on_a_cpu(bench, recipe):
    run = bench.finished(recipe, device="cuda", precision="auto", steps=12)
    assert "Training on cuda:0" in notes(run)
    assert events(run, Step)
    assert len(model(run).translate(["Pes spi."])) == 1
