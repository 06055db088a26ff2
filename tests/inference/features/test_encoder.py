import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumourwatch.inference.features.cues import CUES
from rumourwatch.inference.features.encoder import encode
from tests.invented import lean, post


@pytest.fixture(scope="module")
def vectors(model):
    return model.scorer.vectors


@given(st.lists(st.text(), min_size=1, max_size=5))
def test_any_text_encodes_to_the_same_finite_numbers_alone_or_in_a_batch(vectors, texts):
    posts = lean(*(post(1, text=text) for text in texts))
    together = encode(posts, vectors)
    assert np.isfinite(together).all()
    assert (together == np.concatenate([encode([p], vectors) for p in posts])).all()


def test_cues_show_how_a_post_is_written(vectors):
    row = encode(lean(post(2, 1, "that's reportedly fake, any proof?")), vectors)[0]
    present = {name for name, value in zip(CUES, row[-len(CUES) :], strict=True) if value > 0}
    assert present == {"hedge", "denial", "doubt", "question"}


def test_handles_and_hindsight_are_not_read(vectors):
    posts = [
        post(2, 1, "@ana is it true?"),
        post(2, 1, "@bob is it true?", reposts=900, event="flood", minute=500),
    ]
    one, other = encode(lean(*posts), vectors)
    assert (one == other).all()


def test_texts_that_look_alike_encode_alike(vectors):
    texts = "Caf\u00e9 shut, it's said", "Cafe\u0301\u00a0shut, it\u2019s said"
    one, other = encode(lean(*(post(1, text=text) for text in texts)), vectors)
    assert (one == other).all()
