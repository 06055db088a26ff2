"""Time the desk's pages over HTTP, with few claims and with many."""

import random
import tempfile
import time
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import quantiles

import typer
from requests import Response

from benchmarks.inputs import claims
from benchmarks.tables import row, table
from tests.desk import DeskProcess
from tests.invented import write_posts

REQUESTS = 100


def measure(size: int, folder: Path) -> dict[str, float]:
    """Give each request's 95th percentile in milliseconds."""
    rng, conversations = random.Random(0), list(islice(claims(0, 16), size))
    posts = write_posts(folder / "posts.jsonl", [post for own in conversations for post in own])
    command = "replay", posts, "--desk", "--rumour-threshold=0", "--database", folder / f"{size}"
    with closing(DeskProcess(folder / "log", *command)) as desk:
        editor = desk.editor()
        ids = [id for page in range(1, 4) for id in editor.queue(f"page={page}")]
        token = {"csrf_token": editor.read("/")["csrf_token"], "version": 0, "verdict": "false"}

        def word() -> str:
            return rng.choice(rng.choice(conversations)[0].text.split())

        def ask(text: str) -> Response:
            return editor.client.post(f"{desk.address}/ask", token | {"text": text})

        editor.ask("The first question has the claims encoded.")
        requests = {
            "The baseline, `/healthz`": lambda: editor.get("/healthz"),
            "The queue": lambda: editor.get("/"),
            "Its last page": lambda: editor.get(f"/?page={size // 40}"),
            "A search": lambda: editor.get(f"/?q={word()}"),
            "Filtered, by size": lambda: editor.get("/?reason=needs_review&order=largest"),
            "A claim": lambda: editor.get(f"/claims/{rng.choice(ids)}"),
            "Candidates for a merge": lambda: editor.get(f"/claims/{rng.choice(ids)}/merge"),
            "Has this been checked?": lambda: ask(rng.choice(conversations)[0].text),
            "The same, of a link": lambda: ask(f"https://example.org/{word()}"),
            "A verdict, and the queue again": lambda: editor.act(ids.pop(), "verdict", token),
        }
        results = {}
        for name, request in requests.items():
            times = []
            for _ in range(REQUESTS):
                began = time.perf_counter()
                request().raise_for_status()
                times.append(1e3 * (time.perf_counter() - began))
            results[name] = quantiles(times, n=20)[-1]
    return results


def main(few: int = 200, many: int = 10_000) -> None:
    """Print a row for each kind of request."""
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(size, Path(scratch)) for size in (few, many))
    headings = "Request", f"{few:,} claims", f"{many:,} claims", "Ratio"
    table("The desk's 95th percentile, in ms", *headings)
    for name in small:
        row(name, small[name], large[name], large[name] / small[name])


if __name__ == "__main__":
    typer.run(main)
