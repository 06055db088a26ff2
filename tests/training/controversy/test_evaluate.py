import json

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn import metrics

from rumourwatch.inference.controversy.bundle import load_detector
from rumourwatch.training.controversy import scoring
from rumourwatch.training.controversy.baselines import BASELINES
from rumourwatch.training.controversy.calibration import calibration_pages, training_pages
from rumourwatch.training.controversy.designs import designs
from rumourwatch.training.controversy.pages import read_corpus
from tests.commands import error_of, read_lines, succeed
from tests.web import CONTESTED, PEACEFUL, write_pages

TRAIN = {"program": "rumourwatch-train"}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    wiki = {"domain": "wikipedia", "page_id": lambda n, _: str(n)}
    topics = {"matched": True, "topic": lambda n, label: f"t{n // 2 % 2}" if label else None}
    rated = {"ratings": lambda n, label: [4 - 3 * label, 3 - label, 1 + n % 3]}
    write_pages(folder / "new.jsonl", 80, year=2026, **wiki, **topics)
    write_pages(folder / "old.jsonl", 80, year=2012, **wiki)
    write_pages(folder / "judged.jsonl", 14, split="test", **wiki, **rated)
    write_pages(folder / "news.jsonl", 60, **rated)
    return folder


def test_no_design_trains_on_a_rated_page_or_one_that_it_tests(pages):
    corpus, _ = read_corpus([pages])
    found = designs(corpus)
    assert {d.section for d in found} == {"same", "rated", "time", "topics", "domains"}
    for design in found:
        for fold in design.folds:
            train_pages, tested = ([corpus.pages[n] for n in part] for part in fold)
            assert not any(page.ratings for page in train_pages)
            assert not {p.page_id for p in train_pages} & {p.page_id for p in tested}
            if design.section == "topics":
                assert {p.topic for p in train_pages} & {p.topic for p in tested} == {None}
    used = [*training_pages(corpus, "new"), *calibration_pages(corpus)[1]]
    assert "test" not in {corpus.pages[n].split for n in used}


def test_the_report_agrees_with_its_predictions_and_resumes(pages, tmp_path):
    command = "controversy", "evaluate", pages, "--out", tmp_path, "--no-paper", "--steps=20"
    succeed(*command, "--jobs=1", **TRAIN)
    report = json.loads((tmp_path / "metrics.json").read_text())
    table = next(each for each in report["tables"] if each["title"] == "Wikipedia to news")
    lines = [x for x in read_lines(tmp_path / "predictions.jsonl") if x["design"] == table["title"]]
    assert list(table["models"]) == ["pooled", *BASELINES]
    for name, found in table["models"].items():
        auc = metrics.roc_auc_score([x["gold"] for x in lines], [x["scores"][name] for x in lines])
        assert found["auc"]["mean"] == pytest.approx(auc, abs=0.01)
        assert (auc < 0.85) == (name == "length"), name
    assert [each["title"] for each in report["agreement"]] == ["judged", "news"]
    assert "They are not those of Linmans" in (tmp_path / "report.html").read_text()

    stamps = {file: file.stat().st_mtime_ns for file in (tmp_path / "scores").iterdir()}
    succeed(*command, "--jobs=1", **TRAIN)
    assert {file: file.stat().st_mtime_ns for file in (tmp_path / "scores").iterdir()} == stamps


def test_a_fitted_bundle_serves_and_is_not_overwritten(pages, tmp_path):
    command = "controversy", "fit", pages, "--out", tmp_path, "--network=cnn", "--steps=10"
    assert "Calibrated on" in succeed(*command, "--width=16", spawn=True, **TRAIN).stdout
    detector = load_detector(tmp_path)
    assert [detector(text).controversial for text in (CONTESTED, PEACEFUL)] == [True, False]
    assert "--replace" in error_of(*command, **TRAIN)


def test_bad_and_repeated_pages_are_named(tmp_path):
    lines = [{"label": " Yes"}, {"label": 0}, {"label": "perhaps"}, {"label": 1, "text": "..."}]
    text = "\r\n".join(json.dumps({"id": n, "text": "Words"} | x) for n, x in enumerate(lines))
    (path := tmp_path / "a.jsonl").write_text(text, "utf-8-sig")
    corpus, rejects = read_corpus([path])
    assert corpus.labels.tolist() == [True]
    assert [reject.place.line for reject in rejects] == [2, 3, 4]


def test_scores_equal_the_libraries():
    rng = np.random.default_rng(0)
    labels, ratings = rng.random(200) < 0.3, rng.integers(1, 5, (200, 3))
    chances = (labels * 0.3 + rng.random(200) * 0.7).round(1)
    found = scoring.with_intervals(labels, chances, 0.5, np.zeros(200, int))
    scores = metrics.precision_recall_fscore_support(labels, chances >= 0.5, average="binary")
    expected = [*scores[:3], metrics.roc_auc_score(labels, chances)]
    for name, value in zip(["precision", "recall", "f1", "auc"], expected, strict=True):
        assert found[name]["mean"] == pytest.approx(value, abs=1e-3)
        assert found[name]["interval"][0] < value < found[name]["interval"][1]
    rho = spearmanr(abs(chances - labels), ratings.std(1).round(9)).statistic
    agreed = scoring.agreement(labels, chances, ratings.tolist())
    assert agreed["disagreement"]["mean"] == pytest.approx(rho, abs=1e-3)
