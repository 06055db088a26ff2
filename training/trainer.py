"""Training a network, with the word vectors that its recipe names."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch.nn import functional

from rumourwatch.inference.arrays import Floats
from rumourwatch.inference.features.cues import CUES
from rumourwatch.inference.features.encoder import encode
from rumourwatch.inference.features.vectors import Vectors, WordLlama
from rumourwatch.training.corpora.conversations import LabelledConversation
from rumourwatch.training.examples import Examples
from rumourwatch.training.loss import veracity_loss
from rumourwatch.training.network import BranchLSTM
from rumourwatch.training.recipe import Recipe
from rumourwatch.training.vectors import load_word2vec, train_word2vec


class Trainer:
    """Trains by one recipe, fold after fold."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self._pretrained: Vectors | None = None
        self._encoded: dict[str, Floats] = {}
        """Features by conversation, which no fold changes while the vectors are pretrained."""
        if recipe.vectors == "wordllama":
            self._pretrained = WordLlama(recipe.vector_width)
        elif recipe.vectors != "corpus":
            self._pretrained = load_word2vec(Path(recipe.vectors))

    def train(
        self,
        conversations: Sequence[LabelledConversation],
        report: Callable[[float], None] = lambda done: None,
    ) -> tuple[BranchLSTM, Vectors]:
        """Train on these conversations alone: vectors from the corpus see no others either."""
        vectors = self._pretrained
        if vectors is None:
            posts = (post for conversation in conversations for post in conversation.lean_posts())
            vectors = train_word2vec(posts, self.recipe.vector_width, self.recipe.seed)
            self._encoded.clear()
        for conversation in conversations:
            if conversation.id not in self._encoded:
                self._encoded[conversation.id] = encode(conversation.lean_posts(), vectors)
        features = [self._encoded[conversation.id] for conversation in conversations]
        return _train_network(conversations, features, self.recipe, report), vectors


def _train_network(
    conversations: Sequence[LabelledConversation],
    features: Sequence[Floats],
    recipe: Recipe,
    report: Callable[[float], None],
) -> BranchLSTM:
    """Train on veracity and rumour detection together. `features` has an array a conversation."""
    torch.set_num_threads(1)  # The network is too small to gain from more, and sums stay in order.
    torch.manual_seed(recipe.seed)
    examples = Examples(conversations, features, recipe)
    network = BranchLSTM(features[0].shape[1] - len(CUES), recipe)
    optimiser = torch.optim.AdamW(
        network.parameters(), recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, recipe.epochs)
    for epoch in range(recipe.epochs):
        for batch in examples.epoch():
            logits, variance, rumour_logit = network.heads(
                network.read(batch.branches, batch.lengths)
            )
            veracity = veracity_loss(
                logits, variance, batch.labels, recipe.noise_samples, recipe.sampled_loss_weight
            )
            detection = functional.binary_cross_entropy_with_logits(
                rumour_logit, batch.is_rumour, batch.rumour_weights
            )
            loss = (veracity * batch.label_weights).mean() + detection
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
        schedule.step()
        report((epoch + 1) / recipe.epochs)
    return network.eval()
