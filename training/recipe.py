"""Every choice that shapes a model."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    """The defaults were chosen on the development event; see docs/model.md."""

    vectors: str = "wordllama"
    """`wordllama`, `corpus`, or the path of a word2vec file."""
    vector_width: int = 64
    lstm_width: int = 64
    dense_width: int = 32
    vector_dropout: float = 0.3
    """Training only: it keeps the network from leaning on topic, and is not sampled later."""
    dropout: float = 0.3
    samples: int = 100
    """N: the dropout masks stored in the bundle."""
    noise_samples: int = 10
    """T: the draws of noise in the sampled loss."""
    sampled_loss_weight: float = 0.2
    epochs: int = 8
    branches: int = 4
    """Branches drawn from each conversation in each epoch."""
    batch_size: int = 128
    learning_rate: float = 2e-3
    weight_decay: float = 0.05
    max_depth: int = 48
    """Posts of a branch that the model reads."""
    rejector: Literal["forest", "svm"] | None = None
    """By default, whichever better tells right from wrong within held-out events."""
    seed: int = 0
