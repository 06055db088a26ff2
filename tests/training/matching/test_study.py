import json

import pytest

from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.stream.factchecks.encoders import load_matcher
from rumourwatch.training.matching.fit import examples_of, fit_decision
from rumourwatch.training.matching.posts import LabelledPost
from rumourwatch.training.matching.study import average_precision
from tests import invented_claims as invented
from tests.commands import error_of, read_lines, succeed

POSTS = [{"id": n, "text": text, "matches": [id]} for n, (id, text) in enumerate(invented.REPEATS)]


def write(path, records):
    path.write_text("".join(f"{json.dumps(each)}\n" for each in records))
    return path


@pytest.fixture
def library(tmp_path):
    checks = ({"id": id, "claim": c, "date": "2026-03-02"} for id, c in invented.CLAIMS.items())
    path = tmp_path / "library.sqlite"
    succeed("factchecks", "add", write(tmp_path / "checks.jsonl", checks), "--library", path)
    return path


def test_average_precision_is_over_all_the_right_factchecks():
    ranking = [(id, 0) for id in "abcdef"]
    assert average_precision(["b"], ranking) == 0.5
    assert average_precision(["a", "c"], ranking) == pytest.approx((1 + 2 / 3) / 2)
    assert average_precision(["f"], ranking) == 0


def test_a_newsroom_scores_its_own_archive_beside_baselines(library, tmp_path):
    early = POSTS[0] | {"id": "early", "created_at": "2026-03-01T09:00:00Z"}
    unknown = POSTS[0] | {"matches": "nowhere"}
    posts = write(tmp_path / "posts.jsonl", [*POSTS, early, unknown])
    talk = (
        {"id": n, "conversation_id": n, "text": text, "created_at": "2026-03-03T09:00:00Z"}
        for n, text in enumerate(invented.SAME_TOPIC)
    )
    flags = "--task", "matching", "--library", library, "--out", tmp_path / "out"
    flags += "--ordinary", write(tmp_path / "talk.jsonl", talk)
    for _ in "first", "again":
        result = succeed("evaluate", posts, *flags, program="rumourwatch-train")
    assert "the library has none of these" in result.stderr
    metrics = json.loads((tmp_path / "out/metrics.json").read_text())
    assert len(metrics["ranking"]) == 4
    share = len(POSTS) / (len(POSTS) + 1)
    # The early post comes before every fact-check, so no scorer may find its own.
    assert metrics["ranking"]["matcher"]["map"]["mean"] == pytest.approx(share)
    assert all(each["map"]["mean"] <= share for each in metrics["ranking"].values())
    assert metrics["decision"]["still_matched_with_another_number"]["count"] == 0
    predictions = read_lines(tmp_path / "out/predictions.jsonl")
    assert [predictions[0]["predicted"], predictions[-1]["predicted"]] == ["dam", None]
    assert "TF-IDF of words" in (tmp_path / "out/report.html").read_text()


def test_a_file_with_no_labels_or_a_flag_of_another_task_is_explained(library, tmp_path):
    posts = write(tmp_path / "posts.jsonl", [{"id": 1, "text": "The dam has burst"}])
    command = "evaluate", posts, "--library", library, "--out", tmp_path / "out"
    assert "--task matching" in error_of(*command, program="rumourwatch-train")
    said = error_of(*command, "--task", "matching", program="rumourwatch-train")
    assert "matches: Field required" in said


def test_a_fitted_decision_prefers_the_right_factchecks():
    checks = [FactCheck(id=id, claim=claim) for id, claim in invented.CLAIMS.items()]
    matcher = invented.holding(load_matcher("english"), checks)
    examples = examples_of(matcher, [LabelledPost(**post) for post in POSTS])
    decisions = {"english": fit_decision(examples, "english")}
    assert all(each.is_right[each.candidates.decide(decisions)[0].argmax()] for each in examples)
