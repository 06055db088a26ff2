"""Time `Pipeline.process` on each kind of input, beside the engine on posts that are checked."""

import json
import time
from pathlib import Path

import pandas as pd
import typer

from benchmarks import inputs
from benchmarks.engine import Engine, one_core
from benchmarks.tables import row, table
from rumourwatch.stream import Pipeline


def main(corpora: Path) -> None:
    """Print a row for a small and a large part of PHEME."""
    pheme = inputs.feeds(corpora)["PHEME"]
    table("From Python, in posts a second", "Posts", "The engine", "Models", "Dicts", "A DataFrame")
    with one_core():
        for posts in pheme[:1000], pheme:
            dicts = [json.loads(post.to_json()) for post in posts]
            seconds = [Engine().seconds(posts)]
            for records in posts, dicts, pd.DataFrame(dicts):
                pipeline, began = Pipeline(), time.perf_counter()
                pipeline.process(records)
                seconds.append(time.perf_counter() - began)
            row(f"{len(posts):,}", *(len(posts) / each for each in seconds))


if __name__ == "__main__":
    typer.run(main)
