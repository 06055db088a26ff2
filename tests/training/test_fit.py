import json
import shutil

import pytest

from rumourwatch.inference.errors import InputError
from rumourwatch.inference.model.bundle import SHIPPED, load_bundle
from rumourwatch.training.corpora.read import read_corpora
from tests.commands import error_of, read_lines, succeed
from tests.experiments import experiment_of
from tests.invented_corpora import write_own

TRAIN = {"program": "rumourwatch-train"}


def test_a_small_corpus_teaches_what_carries_over_between_events(fitted):
    for task in "veracity", "detection":
        pair = fitted.model.provenance.scores[f"{task}.macro_f1"]
        assert pair["model"] > pair["baseline"] + 0.2


def test_the_rejector_is_fitted_on_every_moment_of_every_conversation(fitted):
    rows = fitted.held_out
    assert len(rows.after()) == 120
    assert rows.posts.tolist() == [n + 1 for size in rows.after().posts for n in range(size)]


def test_own_labels_and_one_seed_give_one_bundle_with_any_number_of_processes(tmp_path):
    own = write_own(tmp_path / "own", ("flood", "strike"))
    with (own / "labels.csv").open("a") as labels:
        labels.write("404,true,flood,\n")
    for jobs in "12":
        flags = (
            "--out",
            tmp_path / jobs,
            "--vectors=corpus",
            "--epochs=2",
            "--seed=3",
            "--jobs",
            jobs,
        )
        result = succeed(
            "fit",
            own / "posts.jsonl",
            own / "labels.csv",
            *flags,
            "--rejects",
            tmp_path / "r",
            spawn=jobs == "2",
            **TRAIN,
        )
    assert [reject["place"]["line"] for reject in read_lines(tmp_path / "r")] == [82]
    assert "Trivial baseline" in result.stdout
    assert "no stances" in result.stderr
    one, other = (json.loads((tmp_path / name / "manifest.json").read_text()) for name in "12")
    assert one == other
    shown = succeed("demo", "--model", tmp_path / "1", "--assessments", tmp_path / "a").stdout
    assert load_bundle(tmp_path / "1").name in shown
    assert {a["stance"] for a in read_lines(tmp_path / "a")} == {None}


@pytest.mark.parametrize("command", ["fit", "evaluate"])
def test_a_folder_of_other_files_is_never_written_into(corpus, tmp_path, command):
    (tmp_path / "manifest.json").write_text('{"name": "a web app"}')
    assert "holds something other" in error_of(command, corpus, "--out", tmp_path, **TRAIN)


def test_a_model_is_not_replaced_unasked(corpus, tmp_path):
    bundle = shutil.copytree(SHIPPED, tmp_path / "bundle")
    assert "--replace" in error_of("fit", corpus, "--out", bundle, **TRAIN)


def test_one_event_is_parted_by_claim_and_is_too_few_to_hold_out(tmp_path):
    conversations = read_corpora([write_own(tmp_path, ("flood",))])[0]
    assert experiment_of(conversations).folds.scheme == "claims"
    with pytest.raises(InputError, match="takes 2 of them or more"):
        experiment_of(conversations, choices={"scheme": "events"})
