"""The whole simulation, from models to files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rumourwatch.inference.arrays import Arrays
from rumourwatch.inference.claims.learner import Kernel
from rumourwatch.inference.errors import InputError
from rumourwatch.stream.triage.rules import Rules
from rumourwatch.training.corpora.conversations import CLASSES
from rumourwatch.training.experiment import Experiment
from rumourwatch.training.jobs import Jobs
from rumourwatch.training.report.page import write_report
from rumourwatch.training.simulation.checkers import Scenario
from rumourwatch.training.simulation.fitting import fit_kernel
from rumourwatch.training.simulation.play import play
from rumourwatch.training.simulation.scoring import Scoring
from rumourwatch.training.simulation.stories import Story, record
from rumourwatch.training.study.folder import open_folder
from rumourwatch.training.study.trials import run_trial

_SHARES = 0.02, 0.05, 0.1, 0.2
_RULES = Rules(traction=0)
"""The conversations of a corpus were chosen for their traction, by counts that are removed."""
_CAUTIONS = 1, 1.5, 2, 3, 4, 6, 8
_MOST_FALSE_AS_TRUE = 0.1
_ALL = "all events"


def simulate(
    jobs: Jobs, folder: Path, models: Path | None, scenario: Scenario, *, with_curve: bool
) -> dict[str, Any]:
    """Play the rumours and then the full feed, write the files, and give the metrics."""
    experiment, work = jobs.experiment, folder / "simulation"
    work.mkdir(parents=True, exist_ok=True)
    if models is None:
        models, index = work, open_folder(work, experiment, "veracity")
        run_trial(jobs._replace(folder=work / "work"), work, index, seed=0)
    jobs.report("Monitoring", 0)
    feeds = {"rumours": record(experiment.corpus, models, rumours_only=True)}
    if not feeds["rumours"]:
        raise InputError("found no rumour with a veracity label")
    if not all(conversation.is_rumour for conversation in experiment.corpus):
        feeds["full_feed"] = record(experiment.corpus, models, rumours_only=False)
    rules = dict.fromkeys((c.event for c in experiment.corpus), _RULES)
    metrics: dict[str, Any] = {"format_version": 1, "about": _about(experiment, feeds["rumours"])}
    if experiment.corpus[0].corpus == "pheme":  # The defaults have seen it.
        rules, metrics["caution"] = _held_out_rules(jobs, feeds["rumours"], list(rules))
    metrics["rules"] = {e: r.kernel._asdict() | {"caution": r.caution} for e, r in rules.items()}

    scenarios = list(dict.fromkeys([scenario, Scenario(scenario.share)]))
    development, lines = metrics["about"]["development"], list[dict[str, Any]]()
    for name, stories in feeds.items():
        shares = _SHARES if with_curve and name == "rumours" else ()
        wanted = [
            replace(each, share=share, at_random=at_random)
            for each in scenarios
            for share in (each.share, *shares)
            for at_random in (False, True)
        ]
        plays = {each: partial(_play, stories, rules, each) for each in [*wanted, Scenario(0)]}
        played = jobs.run(
            f"Playing the {name}".replace("_", " "), {str(s): p for s, p in plays.items()}
        )
        runs, scoring = {each: played[str(each)] for each in plays}, Scoring(stories)
        alone = runs[Scenario(0)]
        metrics[name] = [
            {"scenario": asdict(each), "curve": _curve(scoring, runs, each, shares)}
            | scoring.quality(runs[each], runs[replace(each, at_random=True)], alone, development)
            for each in scenarios
        ]
        metrics[f"{name}_unreviewed"] = {
            "grouping": scoring.grouping(alone),
            "alerts": scoring.alerts(alone),
        }
        lines = lines or list(_predictions(scoring, runs[scenario]))
    write_report(folder, "simulation.html", metrics, lines)
    return metrics


def _held_out_rules(
    jobs: Jobs, stories: Sequence[Story], events: list[str]
) -> tuple[dict[str, Rules], list[dict[str, Any]]]:
    """Fit each event's kernel, and choose its caution, on the others. List the choices too."""
    fits = {e: partial(_fit, [s for s in stories if s.event != e]) for e in [*events, _ALL]}
    fitted = jobs.run("Fitting the learner", fits)
    rules = {
        e: replace(_RULES, kernel=Kernel(*fit["kernel"].tolist())) for e, fit in fitted.items()
    }
    trials = {
        str(caution): partial(
            _play,
            stories,
            {e: replace(r, caution=caution) for e, r in rules.items()},
            Scenario(0.1),
        )
        for caution in _CAUTIONS
    }
    runs = dict(zip(_CAUTIONS, jobs.run("Choosing the caution", trials).values(), strict=True))
    scoring = Scoring(stories)
    for event in rules:
        harm = {
            c: scoring.false_as_true(run, scoring.events != event) or 0 for c, run in runs.items()
        }
        safe = (caution for caution in _CAUTIONS if harm[caution] < _MOST_FALSE_AS_TRUE)
        rules[event] = replace(rules[event], caution=next(safe, min(harm, key=harm.__getitem__)))
    return rules, [
        {
            "caution": caution,
            "macro_f1": scoring.point(run, "on_arrival")[1],
            "false_suggested_as_true": scoring.false_as_true(run, scoring.events != _ALL),
        }
        for caution, run in runs.items()
    ]


def _fit(stories: Sequence[Story], _: Experiment) -> Arrays:
    return {"kernel": np.array(fit_kernel(stories))}


def _play(
    stories: Sequence[Story], rules: Mapping[str, Rules], scenario: Scenario, _: Experiment
) -> Arrays:
    return play(stories, rules, scenario)


def _curve(
    scoring: Scoring, runs: Mapping[Scenario, Arrays], scenario: Scenario, shares: Sequence[float]
) -> dict[str, Any]:
    lines = {
        "on_arrival": (False, "on_arrival"),
        "after_an_hour": (False, "after_an_hour"),
        "random_review": (True, "on_arrival"),
        "latest_verdict": (False, "latest"),
    }
    return {
        name: [
            scoring.point(runs[replace(scenario, share=share, at_random=at_random)], column)
            for share in sorted({scenario.share, *shares})
        ]
        for name, (at_random, column) in lines.items()
    }


def _predictions(scoring: Scoring, run: Arrays) -> Iterator[dict[str, Any]]:
    for n, id in enumerate(scoring.ids):
        yield {
            "conversation_id": id,
            "fold": str(scoring.events[n]),
            "gold": CLASSES[scoring.gold[n]],
            "predicted": CLASSES[run["on_arrival"][n]],
            "confidence": float(run["confidence"][n]),
            "reviewed": not np.isnan(run["reviewed"][n]),
            "suggested": bool(run["suggested"][n]),
            "after_an_hour": CLASSES[run["after_an_hour"][n]],
            "claim_id": str(run["group"][n]),
        }


def _about(experiment: Experiment, stories: Sequence[Story]) -> dict[str, Any]:
    folds, signals = experiment.folds, (s for story in stories for s in story.signals)
    seen = {s.assessment.conversation_id for s in signals if s.assessment.seen_in_training}
    caveats = [
        "Gold labels were settled with hindsight, often long after a fact-checker could have known."
    ]
    if seen:
        caveats.append(
            f"The model was trained on the events of {len(seen):,} of these rumours, so expect "
            "less on a new story."
        )
    is_developed = folds.scheme == "events" and folds.development is not None
    return {
        "corpus": experiment.corpus[0].corpus,
        "conversations": len(experiment.corpus),
        "rumours": sum(len(story.gold) for story in stories),
        "development": folds.names[folds.set_aside] if is_developed else None,
        "caveats": caveats,
    }
