"""Where a model's word vectors come from."""

from collections.abc import Iterable
from pathlib import Path

from gensim import models

from rumourwatch.inference.errors import InputError
from rumourwatch.inference.features.vectors import Word2Vec
from rumourwatch.inference.features.words import clean, split_words
from rumourwatch.inference.lean import LeanPost

MAX_ENTRIES = 300_000
"""word2vec files list frequent words first; Google News has three million entries."""


def train_word2vec(posts: Iterable[LeanPost], width: int, seed: int) -> Word2Vec:
    """Train skip-gram vectors on the posts, on one thread so that the seed decides them."""
    sentences = [split_words(clean(post.text)) for post in posts]
    model = models.Word2Vec(vector_size=width, sg=1, min_count=3, workers=1, seed=seed)
    model.build_vocab(sentences)
    if not len(model.wv):
        raise InputError("the corpus has too little text to train word vectors on")
    model.train(sentences, total_examples=len(sentences), epochs=model.epochs)
    # Skip-gram vectors share a large common direction, which says nothing about any word.
    return Word2Vec(model.wv.index_to_key, model.wv.vectors - model.wv.vectors.mean(0))


def load_word2vec(path: Path) -> Word2Vec:
    """Load a word2vec file: binary like Google News if its name has `.bin`, otherwise text."""
    if not path.is_file():
        raise InputError(f"{path}: no such file; --vectors takes wordllama, corpus or a file")
    binary = ".bin" in (suffix.lower() for suffix in path.suffixes)
    try:
        loaded = models.KeyedVectors.load_word2vec_format(
            str(path.resolve()), binary=binary, limit=MAX_ENTRIES, encoding="utf-8-sig"
        )
    except (ValueError, EOFError, OSError) as error:
        form = "binary" if binary else "text (a binary file's name must have .bin)"
        raise InputError(f"{path} is not word2vec {form}: {error!s:.100}") from None
    row_of: dict[str, int] = {}
    for row, entry in enumerate(loaded.index_to_key):
        # Posts are read in lower case, and the commonest spelling of a word comes first.
        # No word of a post would match a phrase, such as New_York.
        if entry and "_" not in entry and split_words(entry) == [entry.lower()]:
            row_of.setdefault(entry.lower(), row)
    if not row_of:
        raise InputError(f"{path} holds no words")
    return Word2Vec(list(row_of), loaded.vectors[list(row_of.values())])
