import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from rumourwatch.stream.triage.rules import Rules
from rumourwatch.training.corpora.read import read_corpora
from rumourwatch.training.simulation.checkers import Scenario
from rumourwatch.training.simulation.fitting import _runs
from rumourwatch.training.simulation.play import play
from rumourwatch.training.simulation.scoring import Scoring
from rumourwatch.training.simulation.stories import Story, record
from tests.commands import error_of, read_lines, succeed

TRAIN = {"program": "rumourwatch-train"}


@pytest.fixture(scope="module")
def conversations(corpus):
    """An hour of each event, with its conversations a minute and a half apart."""

    def spread(conversation):
        shift = (conversation.posts[0].created_at.resolution * 90e6) * int(conversation.id[1:])
        posts = [
            p.model_copy(update={"created_at": p.created_at + shift}) for p in conversation.posts
        ]
        return replace(conversation, posts=posts)

    return list(map(spread, read_corpora([corpus])[0]))


@pytest.fixture(scope="module")
def stories(conversations):
    return record(conversations, None, rumours_only=True)


def run(stories, scenario):
    return play(stories, {story.event: Rules(traction=0) for story in stories}, scenario)


@pytest.mark.parametrize("at_random", [False, True])
def test_checkers_keep_within_their_share_and_their_hourly_limit(stories, at_random):
    reviewed = run(stories, Scenario(0.2, at_random=at_random))["reviewed"]
    assert 0 < np.isfinite(reviewed).mean() <= 0.2
    reviewed = run(stories, Scenario(1, 5, hourly=2, at_random=at_random))["reviewed"]
    assert np.isfinite(reviewed).reshape(3, -1).sum(1).tolist() == [2, 2, 2]


def test_the_learner_is_fitted_on_the_times_between_sources(stories):
    [(similarity, *_)] = _runs(stories[0])
    assert similarity.hours.max() > 0.5


def test_only_the_labels_of_reviewed_conversations_reach_triage(stories):
    first = run(stories, Scenario(0.3, 10))
    unread = {
        id for id, at in zip(Scoring(stories).ids, first["reviewed"], strict=True) if np.isnan(at)
    }
    changed = [
        s._replace(gold={id: (y + (id in unread)) % 3 for id, y in s.gold.items()}, claims={})
        for s in stories
    ]
    assert first["suggested"].any()
    for name, column in run(changed, Scenario(0.3, 10)).items():
        np.testing.assert_array_equal(column, first[name])


def test_a_late_verdict_teaches_only_once_it_is_given(stories):
    late, alone = run(stories, Scenario(0.3, 600)), run(stories, Scenario(0))
    assert (late["on_arrival"] == alone["on_arrival"]).all()
    assert (late["at_the_end"] != alone["at_the_end"]).any()


def test_grouping_is_scored_by_its_definitions():
    story = Story("event", [], dict.fromkeys("abcd", 0), dict(zip("abcd", "xxxy", strict=True)))
    scores = Scoring([story]).grouping({"group": np.array(["1", "1", "2", "2"])})
    assert (scores["precision"], scores["recall"]) == pytest.approx((3 / 4, 2 / 3), abs=1e-5)
    assert (scores["pair_precision"], scores["pair_recall"]) == pytest.approx(
        (1 / 2, 1 / 3), abs=1e-5
    )


def test_the_command_trains_held_out_models_and_its_files_agree(corpus, tmp_path):
    flags = "--review-share=0.3", "--delay=0", "--epochs=1", "--no-curve"
    printed = succeed("simulate", corpus, "--out", tmp_path, *flags, spawn=True, **TRAIN).stdout
    lines, metrics = (
        read_lines(tmp_path / "predictions.jsonl"),
        json.loads((tmp_path / "metrics.json").read_text()),
    )
    rest, [result] = [line for line in lines if not line["reviewed"]], metrics["rumours"]
    assert len(lines) == 90
    assert {"conversation_id", "fold", "gold", "predicted", "confidence"} <= lines[0].keys()
    assert 0 < result["reviewed"] == pytest.approx(1 - len(rest) / 90, abs=1e-5)
    score = f1_score([x["gold"] for x in rest], [x["predicted"] for x in rest], average="macro")
    assert result["macro_f1"]["on_arrival"]["mean"] == pytest.approx(score, abs=1e-5)
    assert f"{score:.3f}" in printed
    assert "was trained on" not in printed
    assert "The full feed" in (tmp_path / "report.html").read_text()
    assert len({tuple(each.values()) for each in metrics["rules"].values()}) == 4
    assert "nowhere" in error_of("simulate", corpus, "--out", tmp_path, "--model=nowhere", **TRAIN)
