"""From a torch network to the graphs that are served."""

import logging
import warnings
from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn import functional

from rumourwatch.inference.features.vectors import Vectors
from rumourwatch.inference.model.graph import Graph
from rumourwatch.inference.scorer import Scorer
from rumourwatch.training.network import BranchLSTM
from rumourwatch.training.recipe import Recipe


class _Step(nn.Module):
    """One step of the LSTM, with (h, c) side by side in one array."""

    def __init__(self, network: BranchLSTM) -> None:
        super().__init__()
        self.cell = nn.LSTMCell(network.lstm.input_size, network.lstm.hidden_size)
        weights = network.lstm.state_dict()
        self.cell.load_state_dict({name.removesuffix("_l0"): w for name, w in weights.items()})

    def forward(self, features: Tensor, state: Tensor) -> Tensor:
        return torch.cat(self.cell(features, state.chunk(2, dim=1)), dim=1)


class _Heads(nn.Module):
    """The heads and their samples, in the column order that `Scorer` reads."""

    def __init__(self, network: BranchLSTM) -> None:
        super().__init__()
        self.network = network
        # With both masks moved into its weights, the dense layer of all samples is one product.
        # The second mask may pass through the ReLU, since it is never negative.
        dense, kept = network.dense, network.dense_masks  # [samples, dense]
        weights = kept.unsqueeze(2) * dense.weight * network.lstm_masks.unsqueeze(1)
        self.masked_weight = nn.Parameter(weights.flatten(0, 1))
        self.masked_bias = nn.Parameter((kept * dense.bias).flatten())

    def sample(self, hidden: Tensor) -> Tensor:
        """Do what `BranchLSTM.sample` does, but quickly: [branches, labels, samples]."""
        veracity, shape = self.network.veracity, self.network.dense_masks.shape
        dense = functional.linear(hidden, self.masked_weight, self.masked_bias).relu()
        logits = veracity.weight @ dense.view(-1, *shape).mT + veracity.bias[:, None]
        # ONNX Runtime's own softmax over so short an axis would take longer than all the rest.
        odds = (logits - reduce(torch.maximum, logits.unbind(1)).unsqueeze(1)).exp()
        return odds / odds.sum(1, keepdim=True)

    def forward(self, state: Tensor) -> Tensor:
        hidden = state.chunk(2, dim=1)[0]
        logits, variance, rumour_logit = self.network.heads(hidden)
        samples = self.sample(hidden).flatten(1)
        scalars = torch.stack([variance, rumour_logit.sigmoid()], dim=1)
        return torch.cat([logits.softmax(-1), scalars, samples], dim=1)


def export(network: BranchLSTM, vectors: Vectors, recipe: Recipe) -> Scorer:
    """Export a network. Its stored masks stand in for dropout, which an export would drop."""
    features = torch.zeros(2, network.lstm.input_size)
    state = torch.zeros(2, 2 * network.lstm.hidden_size)
    step = _graph(_Step(network), features, state)
    return Scorer(vectors, step, _graph(_Heads(network), state), recipe.max_depth)


def _graph(module: nn.Module, *inputs: Tensor) -> Graph:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            inputs,
            dynamic_shapes=[{0: "branches"} for _ in inputs],
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    proto = program.model_proto
    # The exporter notes each node's stack trace, with the paths of the machine that it ran on.
    graph = proto.graph
    for part in graph, *graph.node, *graph.input, *graph.output, *graph.value_info:
        del part.metadata_props[:]
    return Graph(proto.SerializeToString())
