"""The files that hold RumourEval's labels."""

from typing import NamedTuple


class AnswerKey(NamedTuple):
    split: str
    subtask: str | None = None
    """The one subtask that a file of 2017 holds."""


# The 2019 release trains on 2017's train and dev, and takes 2017's test as its dev.
ANSWER_KEYS = {
    "rumoureval-subtaska-train.json": AnswerKey("train", "subtaskaenglish"),
    "rumoureval-subtaskb-train.json": AnswerKey("train", "subtaskbenglish"),
    "rumoureval-subtaska-dev.json": AnswerKey("train", "subtaskaenglish"),
    "rumoureval-subtaskb-dev.json": AnswerKey("train", "subtaskbenglish"),
    "subtaska.json": AnswerKey("dev", "subtaskaenglish"),
    "subtaskb.json": AnswerKey("dev", "subtaskbenglish"),
    "train-key.json": AnswerKey("train"),
    "dev-key.json": AnswerKey("dev"),
}
