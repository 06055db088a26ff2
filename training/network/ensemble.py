"""Joining an ensemble's towers into one, with block-diagonal weights."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from rumourwatch.inference.features.encoder import Encoder
from rumourwatch.training.network.towers import Tower


@torch.no_grad()
def join(members: Sequence[Tower], encoder: Encoder) -> Tower:
    """Make the tower whose outputs are the mean of its members'. It still costs one step a post."""
    plan, count = members[0].plan, len(members)
    wide = replace(plan, lstm=count * plan.lstm, dense=tuple(count * width for width in plan.dense))
    tower = Tower(encoder, wide, len(members[0].output.weight))
    for layer, parameters in enumerate(tower.lstm.all_weights):
        for parameter, weights in zip(parameters, side_by_side(members, layer), strict=True):
            parameter.copy_(weights)
    for name, parameter in tower.dense.named_parameters():
        parts: list[Tensor] = [member.dense.get_parameter(name) for member in members]
        parameter.copy_(_diagonal(parts) if parameter.dim() == 2 else torch.cat(parts))
    tower.output.weight.copy_(torch.cat([member.output.weight for member in members], 1) / count)
    tower.output.bias.copy_(torch.stack([member.output.bias for member in members]).mean(0))
    return tower.eval()


@torch.no_grad()
def side_by_side(towers: Sequence[Tower], layer: int) -> list[Tensor]:
    """Give the input weights, recurrent weights and two biases of one layer of several LSTMs."""
    below, recurrent, *biases = zip(
        *(tower.lstm.all_weights[layer] for tower in towers), strict=True
    )
    if layer == 0:  # They all read the same features.
        inputs = _by_gate([tower.input_weights() for tower in towers], torch.cat)
    else:
        inputs = _by_gate(below, _diagonal)
    return [inputs, _by_gate(recurrent, _diagonal), *(_by_gate(bias, torch.cat) for bias in biases)]


def _by_gate(weights: Sequence[Tensor], combine: Callable[[list[Tensor]], Tensor]) -> Tensor:
    return torch.cat([combine([each.chunk(4)[gate] for each in weights]) for gate in range(4)])


def _diagonal(blocks: Sequence[Tensor]) -> Tensor:
    diagonal: Tensor = torch.block_diag(*blocks)  # type: ignore[no-untyped-call]
    return diagonal
