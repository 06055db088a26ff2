"""The method as the paper has it: a full pass over every branch of the tree.

It shares only the network and the features with the incremental scorer. The tests hold that scorer
against it, and the benchmarks time the two side by side.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from rumourwatch.inference.arrays import Floats
from rumourwatch.inference.lean import LeanPost
from rumourwatch.inference.posts import Post
from rumourwatch.inference.scorer import Predictions
from rumourwatch.training.network import BranchLSTM


def branches_of(posts: Sequence[Post | LeanPost], max_depth: int) -> list[list[int]]:
    """List the paths from the source, which comes first, to each leaf, as indices of `posts`."""
    index_of = {post.id: i for i, post in enumerate(posts)}
    replies_to = defaultdict(list)
    for i, reply in enumerate(posts[1:], start=1):
        replies_to[index_of.get(reply.parent_id or "", 0)].append(i)

    def extend(path: list[int]) -> Iterator[list[int]]:
        if len(path) == max_depth or not replies_to[path[-1]]:
            yield path
        else:
            for reply in replies_to[path[-1]]:
                yield from extend([*path, reply])

    return list(extend([0]))


@torch.inference_mode()
def rescore(network: BranchLSTM, features: Floats, branches: list[list[int]]) -> Predictions:
    """Score all of a tree's branches in one batch, from `features` [posts, features]."""
    lengths = [len(branch) for branch in branches]
    longest = max(lengths)
    padded = np.array([branch + [0] * (longest - len(branch)) for branch in branches])
    hidden = network.read(torch.from_numpy(features[padded]), torch.tensor(lengths))
    logits, variance, rumour_logit = network.heads(hidden)
    outputs = logits.softmax(-1), variance, rumour_logit.sigmoid(), network.sample(hidden).mT
    return Predictions(*(output.mean(0, keepdim=True).double().numpy() for output in outputs))
