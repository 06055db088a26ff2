"""Fitting the learner's kernel, so that a few earlier verdicts best predict a story's others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch.linalg import cholesky, solve_triangular

from rumourwatch.inference.assessments import LABELS
from rumourwatch.inference.claims.features import Similarity
from rumourwatch.inference.claims.learner import Case, Kernel
from rumourwatch.stream.triage.claim_store import ClaimStore
from rumourwatch.training.simulation.stories import Story

_STEPS = 150
_REVIEWED = 0.15
_LONGEST = 1000
"""A story is fitted in runs of so many conversations, since the work is their square."""
_START = Kernel(0.4, 1, 0.4, 20, 0.4, 20, 0.4, 20, 0.4, noise=0.15, model=0.3, sharpness=3)
"""Not the defaults, which have seen every event."""


class _Run(NamedTuple):
    among: Similarity
    estimates: torch.Tensor
    gold: torch.Tensor


def fit_kernel(stories: Sequence[Story]) -> Kernel:
    """Minimise the log loss on stories of rumours alone, with verdicts on a random few of each."""
    runs = [run for story in stories for run in _runs(story)]
    logs = torch.tensor(_START).log().requires_grad_()
    optimiser = torch.optim.Adam([logs], 0.1)
    slowing = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.05, _STEPS)
    rng = torch.Generator().manual_seed(0)
    for _ in range(_STEPS if runs else 0):
        optimiser.zero_grad()
        for run in runs:
            count = len(run.gold)
            reviewed = torch.randperm(count, generator=rng)[: 1 + int(_REVIEWED * count)]
            torch.autograd.backward(_loss(Kernel(*logs.exp()), run, reviewed.sort().values))
        optimiser.step()
        slowing.step()
    return Kernel(*(float(f"{value:.2g}") for value in logs.exp().tolist()))


def _runs(story: Story) -> Iterator[_Run]:
    claim_store, cases = ClaimStore(), list[tuple[Case, int]]()
    for signal in story.signals:
        if (id := signal.assessment.conversation_id) not in claim_store.members:
            claim_store.admit(signal, signal.assessment.as_of.timestamp())
            cases.append((claim_store.members[id].case, story.gold[id]))
    for start in range(0, len(cases), _LONGEST):
        own, gold = zip(*cases[start : start + _LONGEST], strict=True)
        among = Similarity(*map(torch.tensor, Similarity.among([case.features for case in own])))  # type: ignore[arg-type]
        yield _Run(among, torch.tensor([case.estimate for case in own]), torch.tensor(gold))


def _loss(kernel: Kernel, run: _Run, reviewed: torch.Tensor) -> torch.Tensor:
    """Predict every case from the verdicts before it: a Cholesky factor holds every prefix's."""
    covariance = kernel.covariance(Similarity(*(part[reviewed] for part in run.among)))
    factor = cholesky(covariance[:, reviewed] + (kernel.noise + 1e-3) * torch.eye(len(reviewed)))
    prior = kernel.prior(run.estimates)  # [cases, labels]
    residuals = (torch.eye(len(LABELS))[run.gold] - 1 / len(LABELS) - prior)[reviewed]
    weights = solve_triangular(factor, covariance, upper=False)  # [reviewed, cases]
    weights = weights * (reviewed[:, None] < torch.arange(len(run.gold)))
    mean = prior + weights.T @ solve_triangular(factor, residuals, upper=False)
    return torch.nn.functional.cross_entropy(mean * kernel.sharpness, run.gold, reduction="sum")
