import pytest
import torch
from torch import nn

from trainers.loop import curvature


def measured(layer, inputs, gradients):
    """Each row is a piece whose log-probability has this gradient at the layer's output."""
    layer.requires_grad_(False)
    return curvature.measure({"w": layer}, lambda: [(layer(inputs) * gradients).sum(dim=1)])["w"]


@pytest.fixture
def undamped(monkeypatch):
    monkeypatch.setattr(curvature, "DAMPING", 0)


@pytest.mark.parametrize("widest", [4096, 1])
def test_the_factors_are_second_moments_without_padding(monkeypatch, undamped, widest):
    monkeypatch.setattr(curvature, "WIDEST", widest)
    inputs = torch.tensor([[2.0, 0], [0, 1], [1e6, 1e6]]).repeat(1000, 1)
    gradients = torch.tensor([[1.0, 0], [0, 4], [0, 0]]).repeat(1000, 1)
    inverses = measured(nn.Linear(2, 2), inputs, gradients)
    for inverse, expected in zip(inverses, ([2.0, 1 / 8], [0.5, 2.0]), strict=True):
        diagonal = torch.tensor(expected)
        torch.testing.assert_close(inverse, diagonal.diag() if widest > 1 else diagonal, atol=1e-4, rtol=0)


def test_a_direction_that_few_rows_did_not_show_is_not_free():
    _, inverse = measured(nn.Linear(2, 2), torch.tensor([[2.0, 0]]), torch.ones(1, 2))
    torch.testing.assert_close(inverse, torch.tensor([1 / (4 + 2.2), 1 / 2.2]).diag())


@pytest.mark.parametrize("shaped", [torch.diag, torch.clone])
def test_a_natural_gradient_avoids_what_matters_and_has_length_one(shaped):
    weight = nn.Parameter(torch.zeros(1, 2))
    weight.grad = torch.tensor([[3.0, 1.0]])
    inverses = {"w": (shaped(torch.tensor([1.0])), shaped(torch.tensor([1.0, 16.0])))}
    assert curvature.make_natural({"w": weight}, inverses) == 5  # the root of 3 × 3 + 1 × 16
    torch.testing.assert_close(weight.grad, torch.tensor([[0.6, 3.2]]))
