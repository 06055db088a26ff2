"""The branch-LSTM (Kochkina and Liakata 2020, sections 3.1 and 3.2), with a rumour head."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from rumourwatch.inference.assessments import LABELS
from rumourwatch.inference.features.cues import CUES
from rumourwatch.training.recipe import Recipe


class Heads(NamedTuple):
    """What the network says of each branch."""

    logits: Tensor  # [..., labels]
    variance: Tensor  # [...]
    rumour_logit: Tensor  # [...]


class BranchLSTM(nn.Module):
    """An LSTM over the posts of a branch, a ReLU layer, and three heads.

    Sampled dropout comes after the LSTM, so all samples share one recurrent state.
    """

    lstm_masks: Tensor  # [samples, lstm_width]
    dense_masks: Tensor  # [samples, dense_width]

    def __init__(self, vector_width: int, recipe: Recipe) -> None:
        super().__init__()
        self.vector_width = vector_width
        self.vector_dropout = nn.Dropout(recipe.vector_dropout)
        self.dropout = nn.Dropout(recipe.dropout)
        self.lstm = nn.LSTM(vector_width + len(CUES), recipe.lstm_width, batch_first=True)
        self.dense = nn.Linear(recipe.lstm_width, recipe.dense_width)
        self.veracity = nn.Linear(recipe.dense_width, len(LABELS))
        self.variance = nn.Linear(recipe.dense_width, 1)
        self.rumour = nn.Linear(recipe.dense_width, 1)
        # Drawn once, so that sample k is the same network for every post.
        for name, width in ("lstm_masks", recipe.lstm_width), ("dense_masks", recipe.dense_width):
            self.register_buffer(name, self.dropout(torch.ones(recipe.samples, width)))

    def read(self, branches: Tensor, lengths: Tensor) -> Tensor:
        """Run padded branches [branches, posts, features] to their last hidden state."""
        vectors, cues = torch.split(branches, [self.vector_width, len(CUES)], dim=-1)
        inputs = torch.cat([self.vector_dropout(vectors), cues], dim=-1)
        packed = nn.utils.rnn.pack_padded_sequence(inputs, lengths, True, enforce_sorted=False)
        hidden: Tensor = self.lstm(packed)[1][0][-1]
        return hidden

    def heads(self, hidden: Tensor) -> Heads:
        """Apply the heads to hidden states, with fresh dropout if training and none otherwise."""
        dense = self.dropout(self.dense(self.dropout(hidden)).relu())
        # Softplus. In single precision, ONNX Runtime's last bit depends on the row's place in
        # its batch, and assessments must not.
        variance = (1 + self.variance(dense).double().exp()).log().float()
        return Heads(self.veracity(dense), variance.squeeze(-1), self.rumour(dense).squeeze(-1))

    def sample(self, hidden: Tensor) -> Tensor:
        """Give the softmax under each stored mask: [branches, samples, labels]."""
        dense = self.dense(hidden.unsqueeze(1) * self.lstm_masks).relu() * self.dense_masks
        logits: Tensor = self.veracity(dense)
        return logits.softmax(-1)
