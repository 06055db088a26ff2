"""The report's plots, each as an SVG image to embed."""

import io
from base64 import b64encode
from collections.abc import Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rumourwatch.training.report.wording import scenario_name, title

Data = dict[str, Any]

_STANCE_COLOURS = {
    "support": "#009e73",
    "deny": "#d55e00",
    "query": "#0072b2",
    "comment": "#222222",
}
_SHOWN = "aleatoric", "variation_ratio", "least_confidence"
_SCOPES = {
    "pooled": "Rejecting from all folds at once",
    "within_folds": "Rejecting within each fold",
}
_EMPHASIS: dict[str, Data] = {
    "random": {"color": "grey", "linestyle": "--"},
    "rejector": {"color": "black", "linewidth": 2.5},
}


def rejection(unsupervised: Data) -> str:
    """Plot accuracy against coverage for each measure."""
    figure, panels = _figure(2, share=True)
    for axes, (scope, heading) in zip(panels, _SCOPES.items(), strict=True):
        for name, curve in unsupervised["measures"].items():
            style = _EMPHASIS.get(name, {})
            axes.plot(
                unsupervised["coverages"], curve[scope]["accuracy"], label=title(name), **style
            )
        _coverage_axes(axes, heading)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return _image(figure)


def sweep(curves: list[Data], coverages: Sequence[float]) -> str:
    """Plot accuracy against coverage for each setting."""
    figure, panels = _figure(2, share=True)
    for axes, measure in zip(panels, ("variation_ratio", "aleatoric"), strict=True):
        for curve in (curve for curve in curves if curve["measure"] == measure):
            axes.plot(coverages, curve["pooled"]["accuracy"], label=settings(curve))
        _coverage_axes(axes, f"Rejecting by {title(measure).lower()}")
        axes.legend(frameon=False)
    return _image(figure)


def settings(curve: Data) -> str:
    """Name a point of the sweep."""
    return ", ".join(f"{title(name)} {value}" for name, value in curve["settings"].items())


def reliability(calibration: Data) -> str:
    """Plot accuracy against confidence. A dot's area is its share of the conversations."""
    diagrams = {title(name): methods for name, methods in calibration["measures"].items()}
    diagrams["The confidence that is served"] = {"served": calibration["served"]}
    figure, panels = _figure(len(diagrams), share=True, columns=3)
    for axes, (heading, methods) in zip(panels, diagrams.items(), strict=True):
        axes.plot([0, 1], [0, 1], color="grey", linestyle="--", linewidth=1)
        for method, diagram in methods.items():
            x, y, rows = (np.array(diagram[key]) for key in ("confidence", "accuracy", "rows"))
            colour = "black" if method == "served" else None
            # A line through bins that are nearly empty would draw the eye to noise.
            full = rows >= 0.01 * rows.sum()
            [line] = axes.plot(x[full], y[full], label=title(method), color=colour)
            areas = 3 + 300 * rows / rows.sum()
            axes.scatter(x, y, areas, color=line.get_color(), alpha=0.6, linewidths=0)
        axes.set(title=heading, xlabel="Confidence", ylabel="Accuracy")
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False
    )
    return _image(figure)


def boxes(by_measure: Data, across: str) -> str:
    """Plot the quartiles of three measures in each group, with whiskers at 5% and 95%."""
    figure, panels = _figure(len(_SHOWN))
    parts = "whislo", "q1", "med", "q3", "whishi"
    for axes, name in zip(panels, _SHOWN, strict=True):
        groups = by_measure[name]["boxes"].items()
        drawn = [
            {"label": label, **dict(zip(parts, box["quantiles"], strict=True))}
            for label, box in groups
        ]
        axes.bxp(drawn, showfliers=False)
        axes.set(title=title(name), xlabel=across)
    return _image(figure)


def by_replies(scores: Data) -> str:
    """Plot both scores against the number of replies."""
    figure, [axes] = _figure(1)
    for name in "accuracy", "macro_f1":
        axes.plot(list(scores), [each[name] for each in scores.values()], "o-", label=title(name))
    axes.set(xlabel="Replies seen, at most")
    axes.legend(frameon=False)
    return _image(figure)


def examples(timelines: list[Data]) -> str:
    """Plot a few conversations post by post, each post in the colour of its predicted stance."""
    figure, panels = _figure(2 * len(timelines), columns=len(timelines))
    for n, timeline in enumerate(timelines):
        steps = range(len(timeline["predicted"]))
        colours = [_STANCE_COLOURS.get(stance, "grey") for stance in timeline["stances"]]
        rows = ("variation_ratio", "entropy", "variance", "least_confidence"), ("aleatoric",)
        for axes, names in zip(panels[n :: len(timelines)], rows, strict=True):
            for name, dashes in zip(names, ("-", "--", ":", "-."), strict=False):
                values = timeline["uncertainty"][name]
                axes.plot(steps, values, dashes, color="grey", linewidth=1, label=title(name))
                axes.scatter(steps, values, c=colours, s=14, zorder=3)
            axes.set_xticks(steps, [label[0].upper() for label in timeline["predicted"]])
        panels[n].set(title=f"Labelled {timeline['gold']}")
        panels[n + len(timelines)].set(xlabel="Prediction after each post", title="Aleatoric")
    for stance, colour in _STANCE_COLOURS.items():
        panels[0].scatter([], [], color=colour, label=title(stance))
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False
    )
    return _image(figure)


def by_share_reviewed(runs: list[Data]) -> str:
    """Plot quality against the share reviewed, beside the baselines."""
    figure, panels = _figure(len(runs), share=True)
    for axes, run in zip(panels, runs, strict=True):
        for name, points in run["curve"].items():
            style = _EMPHASIS["rejector"] if name == "on_arrival" else {}
            axes.plot(*zip(*points, strict=True), "o-", markersize=3, label=title(name), **style)
        name = "commonest_by_hindsight"
        axes.axhline(run["macro_f1"][name]["mean"], label=title(name), **_EMPHASIS["random"])
        axes.set(title=scenario_name(run), xlabel="Share reviewed", ylabel="Macro-F1 on the rest")
    return _with_legend_below(figure, panels[0])


def precision_by_coverage(runs: list[Data]) -> str:
    """Plot how often suggestions are right as more are given, and mark those that were shown."""
    figure, panels = _figure(len(runs), share=True)
    for axes, run in zip(panels, runs, strict=True):
        for name, each in run["suggestions"]["on_arrival"].items():
            style = _EMPHASIS["rejector"] if name == "learner" else {}
            points = np.reshape(each.get("curve", []), (-1, 2))
            [line] = axes.plot(*points.T, label=title(name), **style)
            if each["coverage"]:
                axes.plot(each["coverage"], each["precision"], "o", color=line.get_color())
        axes.set(title=scenario_name(run), xlabel="Share given a label", ylabel="Share right")
    return _with_legend_below(figure, panels[0])


def _with_legend_below(figure: Figure, axes: Axes) -> str:
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    return _image(figure)


def _coverage_axes(axes: Axes, heading: str) -> None:
    axes.set(title=heading, xlabel="Share kept", ylabel="Accuracy", xlim=(1, 0.5))


def areas(tables: list[Data]) -> str:
    """Plot each controversy model's AUC in each design, with its interval."""
    shown = [table for table in tables if table["section"] != "served"]
    figure, panels = _figure(len(shown), share=True, columns=3)
    for axes, table in zip(panels, shown, strict=False):
        for row, found in enumerate(table["models"].values()):
            axes.plot(found["auc"]["interval"], [-row, -row], color="grey")
            axes.plot(found["auc"]["mean"], -row, "o", color="black")
        axes.set_yticks(-np.arange(len(table["models"])), map(title, table["models"]))
        axes.axvline(0.5, color="grey", linestyle="--", linewidth=1)
        axes.set_title(fill(table["title"].replace("$", ""), 32), fontsize="medium")
        axes.set(xlim=(0.3, 1), xlabel="AUC")
    for axes in panels[len(shown) :]:
        axes.set_visible(False)
    return _image(figure)


def _figure(count: int, *, share: bool = False, columns: int = 4) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure((10, 0.4 + 3.2 * rows), layout="constrained")
    panels = list(figure.subplots(rows, columns, sharey=share, squeeze=False).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def _image(figure: Figure) -> str:
    svg = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "rumourwatch"}):
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"
