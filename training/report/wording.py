"""How metrics are put into words, on the page and on the terminal."""

from typing import Any

_TITLES = {
    "macro_f1": "Macro-F1",
    "confident_half_macro_f1_pooled": "Surest half, pooled: macro-F1",
    "confident_half_accuracy_pooled": "Surest half, pooled: accuracy",
    "confident_half_macro_f1_within_folds": "Surest half of each fold: macro-F1",
    "confident_half_accuracy_within_folds": "Surest half of each fold: accuracy",
    "auroc_pooled": "AUROC, pooled",
    "auroc_within_folds": "AUROC within folds",
    "tf_idf_of_words": "Baseline: TF-IDF of words",
    "tf_idf_of_characters": "Baseline: TF-IDF of characters",
    "encoder_alone": "Baseline: the encoder alone",
    "ece": "ECE",
    "brier": "Brier score",
    "svm": "SVM",
    "pooled": "Pooled network",
    "cnn": "CNN",
    "han": "HAN",
    "lexicon_model": "Language model, by lexicon",
    "neighbours": "Nearest articles",
    "length": "Length alone",
    "auc": "AUC",
    "f1": "F1",
    "pheme": "PHEME",
    "rumoureval": "RumourEval",
    "own": "your corpus",
    "none": "Not calibrated",
    "sample_dropout": "Dropout",
    "noise_samples": "T",
    "sampled_loss_weight": "w",
    "on_arrival": "As each arrives",
    "on_arrival_per_claim": "As each arrives, each claim counting once",
    "after_an_hour": "An hour after it arrives",
    "at_the_end": "At the end of its event",
    "random_review": "Baseline: random review, no matcher",
    "latest_verdict": "Baseline: repeat the latest verdict",
    "commonest_by_hindsight": "Baseline: the event's commonest label",
    "model_alone": "Baseline: the model alone",
    "learner": "The learner",
    "on_rumours": "The learner, on the rumours among them",
    "no_matcher": "The learner, with no matcher",
    "nearest_verdict": "Baseline: the nearest verdict by words",
    "false_suggested_as_true": "False rumours suggested as true",
}


def title(name: str) -> str:
    """Spell out a key of the metrics."""
    return _TITLES.get(name) or name.replace("_", " ").capitalize()


def number(value: float | None) -> str:
    """Write a figure, or a dash if it is undefined."""
    return "-" if value is None else f"{value:.3f}"


def percent(value: float | None) -> str:
    """Write a share, or a dash if it is undefined."""
    return "-" if value is None else f"{value:.1%}"


def scenario_name(run: dict[str, Any]) -> str:
    """Name a simulated newsroom by its delay and its hourly limit."""
    scenario = run["scenario"]
    delay = f"{scenario['delay_minutes']:g} min late" if scenario["delay_minutes"] else "Instant"
    return f"{delay}, {scenario['hourly']} an hour" if scenario["hourly"] else delay


def suggestion_summary(run: dict[str, Any]) -> str:
    """Say in plain words how a simulation's suggestions did."""
    found = run["suggestions"]["on_arrival"]["learner"]
    text = (
        f"With {percent(run['reviewed'])} of the rumours reviewed ({scenario_name(run).lower()}), "
        f"{percent(found['coverage'])} of the others have a suggested label as they arrive."
    )
    if found["precision"] is not None:
        text += f" Of those labels, {percent(found['precision'])} are right."
    return text


def interval(score: dict[str, Any]) -> str:
    """Write a score's interval."""
    return " to ".join(map(number, score["interval"]))


def summary(metrics: dict[str, Any]) -> str:
    """Say in plain words how the model did, and whether that is more than luck."""
    whole = metrics[metrics["about"]["task"]]["stages"]["whole"]
    scores = whole["scores"]
    accuracy = scores["accuracy"]
    text = (
        f"The model is right on {accuracy['mean']:.0%} of {whole['rows']:,}, and always giving the "
        f"commonest answer on {accuracy['baseline']:.0%}. With every class counting equally "
        f"(macro-F1), it is {_beats(scores['macro_f1'])} than that."
    )
    if metrics["about"]["task"] == "veracity":
        finding = _beats(scores["auroc_within_folds"])
        text += f" Its confidence is {finding} than chance at finding its errors."
    return text


def _beats(score: dict[str, Any]) -> str:
    low = score["interval"][0]
    return "better" if low is not None and low > score["baseline"] else "not clearly better"


def caveats(about: dict[str, Any]) -> list[str]:
    """List what a reader must know beside the figures."""
    notes = []
    if about["replies"] and not about["replies_with_text"]:
        notes.append(
            f"{title(about['corpus'])} has no reply text here, so these figures rest on the "
            "sources and the shape of the trees alone."
        )
    if about["shared_claims"]:
        notes.append(
            f"{about['shared_claims']:.0%} of the conversations scored share a claim with their "
            "fold's training set, so these figures largely measure the recognition of known "
            "claims. --folds claims shares none."
        )
    if about["scheme"] == "claims":
        notes.append("Folds by claim may share an event, so expect less on a new story.")
    if about["recipe"]["text"] == "authors":
        notes.append("This model knows the authors of the sources that it was trained on.")
    return notes
