"""The main scores: the mean of the seeds, with bootstrap intervals over claims."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rumourwatch.inference.arrays import Doubles, Integers
from rumourwatch.inference.assessments import STANCES
from rumourwatch.training import measures, scores
from rumourwatch.training.corpora.conversations import CLASSES, NO_CLASS
from rumourwatch.training.experiment import Experiment
from rumourwatch.training.network.weights import numbered
from rumourwatch.training.scores import Scores, figure
from rumourwatch.training.study.trials import ModelRows

RESAMPLES = 1000
_AT_ONCE = 100
_REPLIES = {"whole": None, "0_replies": 0, "1_reply": 1, "5_replies": 5}

Table = dict[str, dict[str, Any]]
Scoring = Callable[[Doubles, ModelRows], Scores]


def veracity(experiment: Experiment, seeds: Sequence[ModelRows]) -> dict[str, Any]:
    """Score the label and its confidence, at each stage of the conversations."""

    def score(weights: Doubles, rows: ModelRows) -> Scores:
        labels = scores.label_scores(weights, rows.gold, rows.predicted)
        return labels | scores.confidence_scores(weights, rows, rows.confidence, rows.constant)

    alerted = _alerted(experiment, seeds)
    seeds = [rows.labelled() for rows in seeds]
    whole = [rows.after() for rows in seeds]
    return {
        **_by_stage(experiment, seeds, score),
        "classes": _by_class(CLASSES, [(rows.gold, rows.predicted) for rows in whole]),
        "alerted": alerted,
    }


def detection(experiment: Experiment, seeds: Sequence[ModelRows]) -> dict[str, Any]:
    """Score rumour detection on the folds that have both kinds."""
    seeds = [rows[scores.in_mixed_folds(rows.fold, rows.is_rumour)] for rows in seeds]
    result = _by_stage(
        experiment, seeds, lambda w, rows: scores.detection_scores(w, rows, rows.rumour_probability)
    )
    # Whatever alerts is taken for a rumour.
    result["stages"].pop("first_alert", None)
    return result


def stance(experiment: Experiment, seeds: Sequence[ModelRows]) -> dict[str, Any]:
    """Score the stance of each labelled post, as it was served when the post came."""
    seeds = [rows[gold_stances(experiment, rows) != NO_CLASS] for rows in seeds]

    def answers(rows: ModelRows) -> tuple[Integers, Integers]:
        return gold_stances(experiment, rows), rows.stance.argmax(1)

    table = _table(experiment, seeds, lambda w, rows: scores.label_scores(w, *answers(rows)))
    return {"stages": {"whole": table}, "classes": _by_class(STANCES, list(map(answers, seeds)))}


def gold_stances(experiment: Experiment, rows: ModelRows) -> Integers:
    """Give the index of the labelled stance of each row's post, or `NO_CLASS`."""
    conversations = [experiment.corpus[index] for index in rows.conversation]
    named = (
        c.stances.get(c.posts[n - 1].id) for c, n in zip(conversations, rows.posts, strict=True)
    )
    return np.array([STANCES.index(name) if name else NO_CLASS for name in named], np.int64)


def _alerted(experiment: Experiment, seeds: Sequence[ModelRows]) -> dict[str, float | None]:
    """Give the share of each class that ever has a reason to alert."""
    tested = seeds[0].after().conversation
    gold = np.array([experiment.corpus[index].gold(len(CLASSES)) for index in tested])
    alerts = np.mean([np.isin(tested, rows.conversation[rows.first_alert]) for rows in seeds], 0)
    return {CLASSES[n]: figure(alerts[gold == n].mean()) for n in np.unique(gold) if n != NO_CLASS}


def _by_stage(experiment: Experiment, seeds: Sequence[ModelRows], score: Scoring) -> dict[str, Any]:
    stages = {name: [rows.after(replies) for rows in seeds] for name, replies in _REPLIES.items()}
    if all(rows.first_alert.any() for rows in seeds):
        stages["first_alert"] = [rows[rows.first_alert] for rows in seeds]
    whole, folds = stages["whole"], {}
    for fold in np.unique(whole[0].fold):
        own = [rows[rows.fold == fold] for rows in whole]
        folds[experiment.folds.names[fold]] = _table(experiment, own, score, resamples=0)
    return {
        "stages": {n: _table(experiment, own, score) for n, own in stages.items()},
        "folds": folds,
    }


def _table(
    experiment: Experiment, seeds: Sequence[ModelRows], score: Scoring, resamples: int = RESAMPLES
) -> dict[str, Any]:
    """Score every seed on all rows, then without the development fold, then on each resample."""
    claims = numbered([c.claim or c.id for c in experiment.corpus])
    present = np.unique(np.concatenate([claims[rows.conversation] for rows in seeds]))
    owners = [np.searchsorted(present, claims[rows.conversation]) for rows in seeds]
    development = experiment.folds.development
    plain = [
        score(np.array([np.ones(len(rows)), rows.fold != development]), rows) for rows in seeds
    ]
    drawn: list[list[Scores]] = []
    rng = np.random.default_rng(0)
    for _ in range(resamples // _AT_ONCE):
        counts = measures.resampled(rng, len(present), _AT_ONCE)
        drawn.append([score(counts[:, own], rows) for own, rows in zip(owners, seeds, strict=True)])
    table: Table = {}
    for name in plain[0]:
        overall, without = np.mean([each[name].model for each in plain], axis=0)
        table[name] = {
            "mean": figure(overall),
            "seeds": [figure(each[name].model[0]) for each in plain],
            "baseline": figure(np.mean([each[name].baseline[0] for each in plain])),
            "without_development": None if development is None else figure(without),
        }
        if drawn:
            means = [np.mean([each[name].model for each in some], axis=0) for some in drawn]
            with warnings.catch_warnings(action="ignore"):  # Some are undefined in every resample.
                table[name]["interval"] = list(map(figure, np.nanquantile(means, [0.025, 0.975])))
    return {"rows": round(float(np.mean([len(rows) for rows in seeds]))), "scores": table}


def _by_class(names: Sequence[str], seeds: list[tuple[Integers, Integers]]) -> Table:
    gold = seeds[0][0]
    f1 = np.mean([measures.f1_by_class(measures.evenly(len(gold)), *pair)[0] for pair in seeds], 0)
    present = np.unique_counts(gold)
    return {
        names[index]: {"rows": int(count), "f1": figure(value)}
        for index, count, value in zip(*present, f1, strict=True)
    }
