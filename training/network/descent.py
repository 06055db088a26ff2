"""The training loop of one tower."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from math import ceil

import torch
from torch import Tensor

from rumourwatch.training.network.examples import Batches, EncodedConversation, Example
from rumourwatch.training.network.towers import Tower

Loss = Callable[[Tensor, Tensor], Tensor]
"""From outputs and targets to each branch's loss."""


def train_tower(
    tower: Tower,
    conversations: Sequence[EncodedConversation],
    examples: Sequence[Example],
    loss: Loss,
) -> Tower:
    """Train a tower by its settings, stopping early if they give a patience."""
    plan, check = tower.plan, None
    if plan.patience and (aside := [e for e in examples if e.conversation % 10 == 9]):
        check = Batches(conversations, aside)
        examples = [e for e in examples if e.conversation % 10 != 9]
    if not examples:
        return tower.eval()
    batches = Batches(conversations, examples)
    draws = (plan.branches or 1) if examples[0].post is None else 1
    epochs = max(
        plan.epochs, ceil(plan.least_steps / ceil(len(examples) * draws / plan.batch_size))
    )
    optimiser = torch.optim.AdamW(
        tower.parameters(), plan.learning_rate, weight_decay=plan.weight_decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs)
    best, best_epoch, best_weights = -1, 0, tower.state_dict()
    for epoch in range(epochs):
        tower.train()
        for branches, targets, weights in batches.epoch(draws, plan.batch_size):
            optimiser.zero_grad()
            torch.autograd.backward((loss(tower(tower.read(branches)), targets) * weights).mean())
            optimiser.step()
        if plan.anneal:
            schedule.step()
        if check and plan.patience:
            classes = 1 + max(example.target for example in examples)
            if (right := _count_right(tower.eval(), check, classes)) > best:
                best, best_epoch, best_weights = right, epoch, deepcopy(tower.state_dict())
            elif epoch - best_epoch >= plan.patience:
                break
    tower.load_state_dict(best_weights)
    return tower.eval()


@torch.no_grad()
def _count_right(tower: Tower, batches: Batches, classes: int) -> int:
    return sum(
        int((tower(tower.read(branches))[:, :classes].argmax(1) == targets).sum())
        for branches, targets, _ in batches.epoch(1, 1024)
    )
