"""`rumourwatch-train evaluate`, and replays with the bundles that it keeps."""

import json
import re
import shutil
import subprocess
import time
from types import SimpleNamespace

import pytest
from sklearn.metrics import accuracy_score, f1_score

from rumourwatch.inference.errors import InputError
from rumourwatch.inference.uncertainty import MEASURES
from rumourwatch.training.jobs import Jobs
from rumourwatch.training.study.evaluate import evaluate
from rumourwatch.training.study.folder import open_folder
from tests.commands import BIN, error_of, read_lines, succeed
from tests.experiments import experiment_on
from tests.invented import deletion, post, write_corpus, write_posts
from tests.invented_corpora import write_own, write_rumoureval, write_twitter


@pytest.fixture(scope="module")
def study(corpus, tmp_path_factory):
    """An evaluation that was killed once, and run again."""
    root = tmp_path_factory.mktemp("study")
    out, stance = root / "out", write_rumoureval(root / "stance", threads=8)
    arguments = "evaluate", corpus, stance, "--out", out, "--seeds=2", "--epochs=4", "--jobs=2"
    with subprocess.Popen([BIN / "rumourwatch-train", *arguments], stdout=subprocess.PIPE) as first:
        while first.poll() is None and len(kept := sorted(out.glob("work/*"))) < 3:
            time.sleep(0.05)
        first.kill()
        first.communicate()  # It returns only once the pool's processes have gone too.
    assert not (out / "report.html").exists()
    whole, cut, _ = sorted(kept, key=lambda file: file.stat().st_mtime_ns)[:3]
    cut.write_bytes(cut.read_bytes()[:100])
    written = whole.stat().st_mtime_ns
    succeed(*arguments, program="rumourwatch-train", spawn=True)
    return SimpleNamespace(
        out=out,
        metrics=json.loads((out / "metrics.json").read_text()),
        lines=read_lines(out / "predictions.jsonl"),
        resumed=whole.stat().st_mtime_ns == written and cut.stat().st_size > 100,
    )


def run(folder, paths, task="veracity", **options):
    jobs = Jobs(experiment_on(paths, task=task, **options))
    metrics = evaluate(jobs, folder, task, seeds=1, with_sweep=False)
    return metrics, read_lines(folder / "predictions.jsonl")


def assert_scores_follow_from(lines, scores):
    gold, predicted = ([line[key] for line in lines] for key in ("gold", "predicted"))
    f1 = f1_score(gold, predicted, labels=list(set(gold)), average="macro")
    assert scores["macro_f1"]["seeds"][0] == pytest.approx(f1, abs=1e-4)
    assert scores["accuracy"]["seeds"][0] == pytest.approx(
        accuracy_score(gold, predicted), abs=1e-4
    )


def test_an_interrupted_evaluation_keeps_what_was_finished_and_redoes_the_rest(study):
    assert study.resumed


def test_the_metrics_follow_from_the_predictions(study):
    scores = study.metrics["veracity"]["stages"]["whole"]["scores"]
    assert (
        len(study.lines)
        == len({(line["seed"], line["conversation_id"]) for line in study.lines})
        == 180
    )
    assert {line["fold"] for line in study.lines} == {"flood", "storm", "strike"}
    assert_scores_follow_from([line for line in study.lines if line["seed"] == 0], scores)
    accuracy = scores["accuracy"]
    assert accuracy["mean"] == pytest.approx(sum(accuracy["seeds"]) / 2, abs=1e-4)
    assert accuracy["interval"][0] < accuracy["mean"] < accuracy["interval"][1]


def test_the_study_covers_every_part_of_the_paper(study):
    parts = study.metrics["study"]
    assert {"0_replies", "1_reply", "5_replies", "first_alert"} < set(
        study.metrics["veracity"]["stages"]
    )
    assert set(parts["unsupervised"]["measures"]) == {*MEASURES, "random", "rejector"}
    assert len(set(parts["unsupervised"]["measures"]["random"]["pooled"]["accuracy"])) == 1
    assert {"svm", "forest"} < set(parts["supervised"]["rejectors"])
    assert len(parts["calibration"]["measures"]["aleatoric"]) == 4
    assert 0 <= parts["by_class"]["entropy"]["kruskal_wallis"]["p"] <= 1
    assert sum(box["rows"] for box in parts["by_size"]["entropy"]["boxes"].values()) == 90
    assert len({point["pooled"]["auroc"] for point in parts["sweep"]}) > 4
    assert all(all(example["stances"]) for example in parts["timelines"]["examples"])


def test_the_report_needs_nothing_but_itself(study):
    page = (study.out / "report.html").read_text()
    sources = re.findall(r'(?:src|href)="([^",]*)', page)
    assert sources == ["data:image/svg+xml;base64"] * 7
    assert "<script" not in page


def test_a_replay_gives_each_event_to_the_model_that_never_saw_it(study, corpus, tmp_path):
    succeed("replay", corpus, "--model", study.out, "--assessments", tmp_path / "a")
    finals = {a["conversation_id"]: a for a in read_lines(tmp_path / "a")}
    assert len(finals) == 120
    assert not any(a["seen_in_training"] for a in finals.values())
    for line in (line for line in study.lines if line["seed"] == 0):
        final = finals[line["conversation_id"]]
        assert final["model"].startswith(f"without-{line['fold']}-")
        assert (final["label"], final["confidence"]) == (line["predicted"], line["confidence"])


def test_a_new_conversation_goes_by_its_event_and_a_deletion_finds_it(study, tmp_path):
    posts = [
        post(2, 1, minute=0),
        post(1, event="strike"),
        deletion(2, None, when=post(9).created_at),
    ]
    path = write_posts(tmp_path / "posts.jsonl", posts)
    succeed("replay", path, "--model", study.out, "--assessments", tmp_path / "a")
    assessments = read_lines(tmp_path / "a")
    assert [a["posts"] for a in assessments] == [1, 2, 1]
    assert all(a["model"].startswith("without-strike-") for a in assessments)


def test_an_evaluation_is_not_mistaken_for_a_bundle_or_for_a_whole_one(study, corpus, tmp_path):
    assert "name one of its bundles" in error_of(
        "worker", "--broker=127.0.0.1:1", "--model", study.out
    )
    shutil.copy(study.out / "folds.json", tmp_path)
    assert "lacks bundles" in error_of("replay", corpus, "--model", tmp_path)


def test_the_results_of_other_data_or_another_task_are_not_replaced(study, tmp_path):
    experiment = experiment_on([write_corpus(tmp_path / "in", threads=8)])
    open_folder(tmp_path / "out", experiment, "veracity")
    for folder, task in (study.out, "veracity"), (tmp_path / "out", "detection"):
        with pytest.raises(InputError, match="name a new folder"):
            open_folder(folder, experiment, task)


def test_twitter15_has_four_classes_and_says_what_its_figures_rest_on(tmp_path):
    metrics, lines = run(tmp_path / "out", [write_twitter(tmp_path / "in")], vector_width=16)
    assert {line["gold"] for line in lines} == {"true", "false", "unverified", "non-rumour"}
    assert_scores_follow_from(lines, metrics["veracity"]["stages"]["whole"]["scores"])
    page = (tmp_path / "out/report.html").read_text()
    assert "Twitter15 has no reply text" in page
    assert "100% of the conversations scored share a claim" in page


def test_the_papers_protocol_never_tests_a_rejector_on_the_development_fold(tmp_path):
    corpus = write_twitter(tmp_path / "in", "twitter16", reply_text=True)
    metrics, lines = run(tmp_path / "out", [corpus], choices={"preset": "paper"}, epochs=1)
    assert (
        metrics["study"]["supervised"]["rows"] == sum(line["fold"] != "0" for line in lines) == 48
    )


def test_stance_is_scored_post_by_post(tmp_path):
    metrics, lines = run(tmp_path / "out", [write_rumoureval(tmp_path / "in")], "stance", epochs=20)
    scores = metrics["stance"]["stages"]["whole"]["scores"]
    assert_scores_follow_from(lines, scores)
    assert {line["fold"] for line in lines} == {"dev"}
    assert scores["macro_f1"]["mean"] > 0.9
    assert "it is better than that" in (tmp_path / "out/report.html").read_text()


def test_detection_on_own_labels_keeps_an_events_name_as_text(tmp_path):
    events = "<script>alert(1)</script>", "../storm", "strike"
    metrics, lines = run(tmp_path / "out", [write_own(tmp_path / "in", events)], "detection")
    assert_scores_follow_from(lines, metrics["detection"]["stages"]["whole"]["scores"])
    assert {line["gold"] for line in lines} == {"rumour", "non-rumour"}
    assert "&lt;script&gt;" in (tmp_path / "out/report.html").read_text()
    assert len(list((tmp_path / "out/seed-0").iterdir())) == 3
