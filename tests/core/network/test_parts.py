import pytest
import torch

from balm_core import config as c
from balm_core.network.bridge import build_bridge
from balm_core.network.layers import Seating
from balm_core.network.pooling import MeanPooling, QueryPooling
from tests import toys

both = pytest.mark.parametrize("build", [toys.starter_like, toys.thesis_like])


def test_the_mean_leaves_padding_out():
    states = torch.tensor([[[1.0, 2.0], [3.0, 6.0], [1e9, -1e9]]])
    assert MeanPooling()(states, torch.tensor([[True, True, False]])).tolist() == [[2.0, 4.0]]


def test_queries_ignore_padding_and_give_a_unit_thought():
    torch.manual_seed(0)
    pooling = QueryPooling(c.QueryPoolingConfig(slots=3, slot_width=4, heads=2, feed_forward=8), width=8)
    states = torch.randn(1, 3, 8)
    padded = torch.cat([states, torch.full((1, 2, 8), 1e6)], dim=1)
    thought = pooling(padded, torch.arange(5)[None] < 3)
    torch.testing.assert_close(thought, pooling(states, torch.ones(1, 3, dtype=torch.bool)))
    assert thought.shape == (1, 12)
    assert thought.var(correction=0).item() == pytest.approx(1, abs=1e-3)


def test_the_thesis_bridge_can_give_negative_numbers():
    bridge = build_bridge(c.FeedForwardBridgeConfig(hidden=(1, 1)), 1, 1)
    for layer, weight in zip([*bridge.layers, bridge.out], (2.0, 3.0, -1.0), strict=True):
        layer.weight.data.fill_(weight)
        layer.bias.data.zero_()
    assert bridge(torch.tensor([[1.0], [-1.0]])).tolist() == [[-6.0], [0.0]]


@both
def test_a_thought_does_not_depend_on_padding(build):
    language = build().language("cs")
    alone = torch.tensor([[0, 7, 8, 2]])
    padded = torch.tensor([[0, 7, 8, 2, 1, 1]])
    torch.testing.assert_close(language.encode(padded, padded != 1), language.encode(alone, alone != 1))


@both
def test_cached_steps_equal_one_pass_over_the_sentence(build):
    decoder = build().language("en").decoder
    thoughts, ids = torch.randn(2, 8), torch.tensor([[0, 5, 6, 7], [0, 9, 8, 2]])
    memory, state = decoder.start(thoughts)
    steps = []
    for column in ids.split(1, dim=1):
        hidden, state = decoder.advance(column, memory, state)
        steps.append(decoder.output(hidden))
    torch.testing.assert_close(torch.cat(steps, dim=1), decoder(thoughts, ids))


@both
def test_translation_loss_reaches_every_part_on_its_way(build):
    network = build().train()
    ids = torch.tensor([[0, 7, 8, 2]])
    network("cs", ids, ids != 1, ids).log_softmax(dim=2)[..., 5].sum().backward()
    source, target = network.language("cs"), network.language("en")
    for part in (source.encoder, source.pooling, network.bridges["cs"], target.decoder):
        assert all(parameter.grad is not None for parameter in part.parameters())


def test_seated_rows_hear_their_own_thought():
    decoder = toys.starter_like().language("en").decoder
    thoughts, ids, owners = torch.randn(2, 8), torch.tensor([[5], [6], [7]]), torch.tensor([0, 1, 1])
    memory, state = decoder.start(thoughts)
    seating = Seating(seats=torch.tensor([1, 2, 3]), rows=torch.tensor([[2, 0], [1, 2]]))
    hidden, _ = decoder.advance(ids, memory, [tensor[owners] for tensor in state], seating)
    torch.testing.assert_close(decoder.output(hidden), decoder(thoughts[owners], ids))
