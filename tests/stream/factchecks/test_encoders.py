import os
import shutil
from contextlib import closing

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from rumourwatch.inference.errors import EncoderError
from rumourwatch.inference.factchecks.bert import FILES, graph_file
from rumourwatch.inference.factchecks.encoder import SentenceEncoder
from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.stream.factchecks.encoders import MODELS, load_matcher
from rumourwatch.stream.factchecks.library import Library
from rumourwatch.stream.factchecks.search import LibrarySearch, count_unencoded
from rumourwatch.training.matching.graph import layer_graph
from tests.commands import error_of

ENGLISH = MODELS["english"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    copied = tmp_path_factory.mktemp("encoder")
    for file in FILES:
        fetched = hf_hub_download(ENGLISH.repository, file, revision=ENGLISH.revision)
        shutil.copy(fetched, copied / file)
    return copied


def test_the_shipped_graph_is_the_one_that_training_builds():
    assert all(graph_file(width).read_bytes() == layer_graph(width) for width in (384, 768))


def test_the_quantised_encoder_agrees_with_bert_in_full_precision(folder):
    import torch
    from safetensors.torch import load_file
    from tokenizers import Tokenizer

    text, weights = "The Averly dam has burst, police say", load_file(folder / FILES[0])
    tokeniser = Tokenizer.from_file(str(folder / FILES[1]))
    tokeniser.padding = None
    ids = tokeniser.compile().encode(text).ids

    def both(name):
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    linear, norm = torch.nn.functional.linear, torch.nn.functional.layer_norm
    word, place, kind = (
        weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    hidden = norm(word[ids] + place[: len(ids)] + kind[0], [384], *both("embeddings.LayerNorm"))
    for layer in (f"encoder.layer.{n}" for n in range(6)):
        heads = (
            linear(hidden, *both(f"{layer}.attention.self.{part}")).view(-1, 12, 32).transpose(0, 1)
            for part in ("query", "key", "value")
        )
        mixed = torch.nn.functional.scaled_dot_product_attention(*heads).transpose(0, 1).flatten(1)
        hidden = hidden + linear(mixed, *both(f"{layer}.attention.output.dense"))
        hidden = norm(hidden, [384], *both(f"{layer}.attention.output.LayerNorm"))
        inner = torch.nn.functional.gelu(linear(hidden, *both(f"{layer}.intermediate.dense")))
        hidden = hidden + linear(inner, *both(f"{layer}.output.dense"))
        hidden = norm(hidden, [384], *both(f"{layer}.output.LayerNorm"))
    expected = hidden.mean(0).numpy()
    assert SentenceEncoder(folder, "copy")(text) @ expected / np.linalg.norm(expected) > 0.98


def test_a_copied_folder_serves_the_same_library_and_a_wrong_one_is_refused(
    folder, tmp_path, caplog
):
    with closing(Library(tmp_path / "library.sqlite")) as library:
        library.put([FactCheck(claim="The Averly dam has burst")])
        LibrarySearch(library, load_matcher("english")).refresh()
        assert count_unencoded(library, load_matcher("english", folder)) == 0
        assert count_unencoded(library, load_matcher("none")) == 1
    assert "into a folder named entailment" in caplog.text
    for name, wrong in ("multilingual", folder), ("english", tmp_path):
        with pytest.raises(EncoderError, match=r"lacks .* Copy model\.safetensors"):
            load_matcher(name, wrong)


def test_a_host_with_no_network_is_told_what_to_copy_where(tmp_path):
    (tmp_path / "checks.jsonl").write_text('{"claim": "The Averly dam has burst"}\n')
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    library = tmp_path / "library.sqlite"
    arguments = "factchecks", "add", tmp_path / "checks.jsonl", "--library", library
    said = error_of(*arguments, spawn=True, env=offline, logs=True)
    assert ENGLISH.revision in said
    assert "RUMOURWATCH_ENCODER_DIR" in said
    assert not library.exists()
