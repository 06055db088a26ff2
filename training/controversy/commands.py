"""`rumourwatch-train controversy`. Each command imports what it needs, so that help is quick."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from rumourwatch.inference.errors import InputError, SettingsError
from rumourwatch.stream.cli.command_line import command_line
from rumourwatch.training import options

if TYPE_CHECKING:
    from rumourwatch.inference.features.vectors import Vectors
    from rumourwatch.training.controversy.pages import Corpus

app = command_line("Crawl for pages, and train and evaluate models of their controversy.")

Pages = Annotated[
    list[Path],
    Argument(metavar="PAGES", help="JSON Lines with id, text and label: files or folders."),
]
VectorsFile = Annotated[
    Path | None, Option("--vectors", metavar="FILE", help="word2vec, in place of WordLlama.")
]
Width = Annotated[int, Option(min=1, help="Of the CNN's and the HAN's vectors.")]
Steps = Annotated[int | None, Option(min=1, help="Batches of 64 [by the size of the corpus].")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1)]


@app.command()
def crawl(
    folder: Annotated[
        Path, Option("--out", metavar="DIR", help="Write pages.jsonl here, or resume from here.")
    ],
    wiki: Annotated[
        str, Option(metavar="URL", help="A MediaWiki site.")
    ] = "https://en.wikipedia.org",
    seeds: Annotated[int | None, Option(min=1, help="Of each label [the whole list].")] = None,
    titles: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the random seeds from these, one a line.")
    ] = None,
    hops: Annotated[int, Option(min=0, max=2, help="From each seed.")] = 2,
    links: Annotated[int, Option(min=0, help="To follow from each article.")] = 5,
    delay: Annotated[
        float, Option(metavar="SECONDS", min=0, max=100, help="Between requests to one site.")
    ] = 1,
    contact: Annotated[
        str | None, Option(help="An address at which sites can reach you; Wikipedia asks for one.")
    ] = None,
) -> None:
    """Gather weakly labelled pages, from Wikipedia's list of controversial issues and at random."""
    options.require_room(
        [*filter(None, [titles])], folder, "a crawl", lambda f: (f / "crawl.sqlite").exists()
    )
    from yarl import URL

    from rumourwatch.stream.enrich.addresses import LOOPBACK
    from rumourwatch.stream.telemetry.terminal import plain, say
    from rumourwatch.training import terminal
    from rumourwatch.training.controversy.crawl import Crawl

    if not wiki.startswith(("http://", "https://")) or not (site := URL(wiki)).host:
        raise SettingsError("--wiki takes an address such as https://en.wikipedia.org")
    also = LOOPBACK if site.host in ("localhost", "127.0.0.1", "::1") else ()
    plan = Crawl(site.origin(), seeds, hops, links, delay, contact and plain(contact), titles, also)
    with terminal.reporting() as report:
        counts = plan.run(folder, report)
    found = ", ".join(f"{count:,} {fate}" for fate, count in counts.items())
    say(f"Wrote {folder / 'pages.jsonl'}. Pages: {found}.")


@app.command()
def fit(
    paths: Pages,
    folder: Annotated[Path, Option("--out", metavar="DIR", help="Write the bundle here.")],
    replace: options.Replace = False,
    name: options.Name = "model",
    network: Annotated[
        Literal["pooled", "cnn", "han"], Option(help="The last two are the paper's.")
    ] = "pooled",
    vectors: VectorsFile = None,
    width: Width = 64,
    steps: Steps = None,
    seed: Seed = 0,
) -> None:
    """Train a network, calibrate it, and export a bundle."""
    from rumourwatch.inference.controversy.bundle import Manifest, save_detector

    options.require_room_for_bundle(paths, folder, Manifest, replace=replace)
    from rumourwatch.stream.telemetry.terminal import counting, say
    from rumourwatch.training.controversy import fit as fitting
    from rumourwatch.training.controversy.trainer import Recipe

    recipe = Recipe(network, width, steps, seed)
    with counting("Training"):
        detector, provenance = fitting.fit(_read(paths), _vectors(vectors), recipe, name)
    manifest = save_detector(detector, folder, provenance)
    trained, held_out = provenance["trained_on"], provenance["calibrated_on"]
    decided = (
        f"Calibrated on {held_out['pages']:,} in {held_out['set']!r}, its threshold is "
        f"{detector.decision.threshold}."
        if held_out["set"]
        else "It is not calibrated, for want of five validation pages of each label."
    )
    said = (
        f"Wrote {manifest.name} to {folder}, from {trained['pages']:,} pages in {trained['set']!r}."
    )
    say(f"{said} {decided} `evaluate` says how good it is.")


@app.command()
def evaluate(
    paths: Pages,
    folder: Annotated[
        Path, Option("--out", metavar="DIR", help="Write here, or resume from here.")
    ],
    paper: Annotated[bool, Option(help="Train the CNN and the HAN too, which is slow.")] = True,
    vectors: VectorsFile = None,
    width: Width = 64,
    steps: Steps = None,
    seed: Seed = 0,
    processes: options.Processes = None,
) -> None:
    """Put the networks and the baselines through the paper's designs, and write a report."""
    began = time.monotonic()
    options.require_room(paths, folder, "an evaluation", lambda f: (f / "scores").is_dir())
    from rumourwatch.stream.telemetry.terminal import counting
    from rumourwatch.training import terminal
    from rumourwatch.training.controversy import evaluate as study
    from rumourwatch.training.controversy.designs import designs
    from rumourwatch.training.controversy.trainer import Recipe
    from rumourwatch.training.jobs import Jobs, in_parallel

    corpus = _read(paths)
    if not designs(corpus):
        raise InputError("found no pages to test on that have both labels")
    with counting("Splitting into words"):
        inputs = study.SharedInputs.of(
            corpus, _vectors(vectors), Recipe("pooled", width, steps, seed)
        )
    with (
        terminal.reporting() as report,
        in_parallel(Jobs(inputs, report=report), options.processes(processes)) as jobs,
    ):
        metrics = study.evaluate(jobs, corpus, folder, study.NETWORKS if paper else ["pooled"])
    terminal.show_controversy(metrics)
    terminal.show_report(folder, began)


def _read(paths: list[Path]) -> "Corpus":
    from rumourwatch.stream.telemetry.terminal import counting, show_rejects
    from rumourwatch.training.controversy.pages import read_corpus

    with counting("Reading") as advance:
        corpus, rejects = read_corpus(paths, advance)
    show_rejects(rejects, can_list=False)
    corpus.main()
    return corpus


def _vectors(file: Path | None) -> "Vectors":
    from rumourwatch.inference.features.vectors import word_llama
    from rumourwatch.training.network.vectors import load_word2vec

    return load_word2vec(file) if file else word_llama(256)
