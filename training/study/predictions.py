"""The lines of `predictions.jsonl`."""

from collections.abc import Iterator
from typing import Any

from rumourwatch.inference.assessments import STANCES
from rumourwatch.inference.uncertainty import MEASURES
from rumourwatch.training.corpora.conversations import CLASSES, NO_CLASS
from rumourwatch.training.experiment import Experiment
from rumourwatch.training.names import Task
from rumourwatch.training.scores import in_mixed_folds
from rumourwatch.training.study.headline import gold_stances
from rumourwatch.training.study.trials import ModelRows, Trial

Line = dict[str, Any]


def prediction_lines(experiment: Experiment, trial: Trial, task: Task) -> Iterator[Line]:
    """Yield a line for each whole conversation that the task scores, or for each post's stance."""
    rows = trial.rows
    if task == "stance":
        rows = rows[gold_stances(experiment, rows) != NO_CLASS]
        answers = _stances(experiment, rows)
    elif task == "detection":
        rows = rows[in_mixed_folds(rows.fold, rows.is_rumour)].after()
        answers = _detections(rows)
    else:
        rows = rows.labelled().after()
        answers = _veracities(rows)
    for index, fold, answer in zip(rows.conversation, rows.fold, answers, strict=True):
        conversation = experiment.corpus[index]
        place = {"conversation_id": conversation.id, "fold": experiment.folds.names[fold]}
        yield place | answer | {"claim": conversation.claim, "seed": trial.seed}


def _veracities(rows: ModelRows) -> Iterator[Line]:
    for n, predicted in enumerate(rows.predicted):
        yield _answer(CLASSES[rows.gold[n]], CLASSES[predicted], rows.confidence[n]) | {
            "trust": float(rows.trust[n]),
            "posts": int(rows.posts[n]),
            "probabilities": dict(
                zip(CLASSES, rows.probabilities[n].round(6).tolist(), strict=False)
            ),
            "uncertainty": dict(zip(MEASURES, rows.uncertainty[n].round(6).tolist(), strict=True)),
        }


def _detections(rows: ModelRows) -> Iterator[Line]:
    names = {True: "rumour", False: "non-rumour"}
    for gold, chance in zip(rows.is_rumour.tolist(), rows.rumour_probability.tolist(), strict=True):
        yield _answer(names[gold], names[chance >= 0.5], max(chance, 1 - chance))


def _stances(experiment: Experiment, rows: ModelRows) -> Iterator[Line]:
    for n, gold in enumerate(gold_stances(experiment, rows)):
        post, softmax = (
            experiment.corpus[rows.conversation[n]].posts[rows.posts[n] - 1],
            rows.stance[n],
        )
        yield {"post_id": post.id} | _answer(
            STANCES[gold], STANCES[softmax.argmax()], softmax.max()
        )


def _answer(gold: str, predicted: str, confidence: float) -> Line:
    return {"gold": gold, "predicted": predicted, "confidence": round(float(confidence), 6)}
