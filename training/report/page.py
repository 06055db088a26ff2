"""The reports: one page each, which needs no network and runs no script."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from rumourwatch.training.report import plots, wording


def write_report(
    folder: Path, template: str, metrics: dict[str, Any], predictions: Iterable[dict[str, Any]]
) -> None:
    """Write `predictions.jsonl`, `metrics.json` and `report.html`."""
    files = {
        "predictions.jsonl": "".join(f"{json.dumps(line)}\n" for line in predictions),
        "metrics.json": json.dumps(metrics, indent=1, allow_nan=False) + "\n",
        "report.html": render(template, metrics),
    }
    for name, content in files.items():
        (folder / name).write_text(content, "utf-8")


def render(template: str, metrics: dict[str, Any]) -> str:
    """Make a page from the content of `metrics.json` alone."""
    loader = PackageLoader(__package__, "")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters |= {
        "spelt": wording.title,
        "number": wording.number,
        "percent": wording.percent,
        "interval": wording.interval,
        "scenario_name": wording.scenario_name,
    }
    page = environment.get_template(template).render(
        metrics, metrics=metrics, plots=plots, wording=wording
    )
    return "".join(line for line in page.splitlines(keepends=True) if line.strip())
