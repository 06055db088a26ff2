"""The `rumourwatch` command. Each sub-command imports what it needs, so that help is quick."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from rumourwatch.inference.errors import SettingsError
from rumourwatch.stream.terminal import command_line, out, run_command

app = command_line("Follow conversations, and alert fact-checkers to the rumours among them.")

DEMO_FEED = Path(__file__).parent / "feeds" / "demo.jsonl"


def _positive(value: float | None) -> float | None:
    if value is not None and not value > 0:
        raise typer.BadParameter("must be above 0")
    return value


def _file(text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = Option(metavar="FILE", help=text)
    return option


Config = Annotated[
    Path | None, Option(metavar="FILE", envvar="RUMOURWATCH_CONFIG", help="A TOML settings file.")
]
ModelDir = Annotated[
    Path | None,
    Option("--model", metavar="DIR", help="A model bundle; by default the shipped one."),
]
Speed = Annotated[
    float | None,
    Option(metavar="X", callback=_positive, help="Play at X times real time, not at full speed."),
]
RumourThreshold = Annotated[
    float | None, Option(help="The rumour probability from which a conversation can alert [0.5].")
]
Margin = Annotated[
    float | None, Option(help="How far a score must pass a threshold to change an alert [0.1].")
]
Prefix = Annotated[str | None, Option(help="The start of every topic's name [rumourwatch].")]
Partitions = Annotated[int | None, Option(help="Partitions for topics that are created [6].")]
Assessments = Annotated[Path | None, _file("Write an assessment for each post, as JSON Lines.")]
Alerts = Annotated[Path | None, _file("Write the alerts.")]
Rejects = Annotated[Path | None, _file("Write the bad records, each with its place and cause.")]
Timelines = Annotated[Path | None, _file("Write each conversation's uncertainty timeline.")]


@app.command()
def demo(
    model: ModelDir = None,
    speed: Speed = None,
    assessments: Assessments = None,
    alerts: Alerts = None,
    timelines: Timelines = None,
    config: Config = None,
) -> None:
    """Run the monitor on an invented breaking story."""
    from rumourwatch.stream.replay.outputs import OutputPaths
    from rumourwatch.stream.replay.run import Replay
    from rumourwatch.stream.settings import load_settings

    settings = load_settings(config, model=model)
    out.print("An explosion at the docks of Port Averly. The town and every post are invented.\n")
    outputs = OutputPaths(assessments, alerts, timelines=timelines)
    Replay([DEMO_FEED], outputs, speed).in_process(settings, narrate=True)


@app.command()
def replay(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="PATH...", help="PHEME threads or JSON Lines: files, folders, tar or zip."
        ),
    ],
    model: ModelDir = None,
    speed: Speed = None,
    longest_pause: Annotated[
        float, Option(metavar="SECONDS", callback=_positive, help="With --speed, cut longer waits.")
    ] = 10,
    assessments: Assessments = None,
    alerts: Alerts = None,
    rejects: Rejects = None,
    timelines: Timelines = None,
    rumour_threshold: RumourThreshold = None,
    margin: Margin = None,
    broker: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Publish the posts to Kafka instead.")
    ] = None,
    prefix: Prefix = None,
    partitions: Partitions = None,
    config: Config = None,
) -> None:
    """Run archives through the monitor in time order."""
    from rumourwatch.stream.replay.outputs import OutputPaths
    from rumourwatch.stream.replay.run import Replay
    from rumourwatch.stream.settings import load_settings

    scoring = {"model": model, "rumour_threshold": rumour_threshold, "margin": margin}
    settings = load_settings(config, broker=broker, prefix=prefix, partitions=partitions, **scoring)
    run = Replay(paths, OutputPaths(assessments, alerts, rejects, timelines), speed, longest_pause)
    # Only the flag publishes: a worker's settings must not turn a trial into live traffic.
    if broker is None:
        run.in_process(settings, narrate=speed is not None)
        return
    workers_own = scoring | {"assessments": assessments, "alerts": alerts, "timelines": timelines}
    if given := [name for name, value in workers_own.items() if value is not None]:
        flag = given[0].replace("_", "-")
        raise SettingsError(f"--{flag} cannot go with --broker, where workers do the assessing")
    run.to_kafka(settings)


@app.command()
def worker(
    broker: Annotated[str | None, Option(metavar="HOST:PORT", help="The Kafka cluster.")] = None,
    model: ModelDir = None,
    data_dir: Annotated[
        Path | None, Option(metavar="DIR", help="A scratch folder; all state is kept in Kafka.")
    ] = None,
    metrics_port: Annotated[
        int | None, Option(help="Serve Prometheus metrics here; 0 takes a free port [9464].")
    ] = None,
    metrics_host: Annotated[str | None, Option(help="Their address [127.0.0.1].")] = None,
    rumour_threshold: RumourThreshold = None,
    margin: Margin = None,
    prefix: Prefix = None,
    partitions: Partitions = None,
    config: Config = None,
) -> None:
    """Assess the posts on Kafka. Start more workers to scale."""
    from rumourwatch.stream.kafka.worker import run_worker
    from rumourwatch.stream.settings import load_settings

    run_worker(
        load_settings(
            config,
            broker=broker,
            model=model,
            data_dir=data_dir,
            metrics_port=metrics_port,
            metrics_host=metrics_host,
            rumour_threshold=rumour_threshold,
            margin=margin,
            prefix=prefix,
            partitions=partitions,
        )
    )


@app.command()
def broker(
    port: Annotated[int, Option(min=1, max=65535, help="The port on 127.0.0.1.")] = 9092,
    data_dir: Annotated[
        Path | None, Option(metavar="DIR", help="Keep topics here; by default a per-user folder.")
    ] = None,
) -> None:
    """Run a single Apache Kafka node on loopback, for trials and tests. Needs Java 17."""
    from rumourwatch.stream.kafka.broker import run_broker

    run_broker(port, data_dir)


@app.command()
def schema(
    message: Annotated[Literal["post", "assessment", "alert", "reject", "timeline"], Argument()],
) -> None:
    """Print a message's JSON Schema."""
    from rumourwatch.stream.schemas import json_schema

    print(json.dumps(json_schema(message), indent=2))


def main() -> None:
    """Run the command."""
    run_command(app, "rumourwatch")
