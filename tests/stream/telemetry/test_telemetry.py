import json
import logging

from prometheus_client import REGISTRY, CollectorRegistry, Histogram

from rumourwatch.stream.telemetry.histogram import BatchHistogram
from rumourwatch.stream.telemetry.logs import start_logging
from tests.cluster import wait_until
from tests.invented import feed, post


def test_a_worker_shows_its_health_and_never_a_post(cluster):
    worker = cluster.start_worker().wait_until_ready()
    cluster.send_posts([post(1, text="A secret", conversation="secret-id")])
    cluster.send([(b"1", b"A broken secret", None)])
    wait_until(cluster.is_drained, "the worker")
    answers = {
        path: worker.get(path) for path in ("/healthz", "/readyz", "/metrics", "/", "/table/")
    }
    assert [status for status, _ in answers.values()] == [200, 200, 200, 404, 404]
    assert worker.metric("rumourwatch_latency_seconds_count") == 2
    assert worker.stop() == 0
    log = worker.log.read_text()
    assert json.loads(log.splitlines()[-1])["message"] == "Stopped"
    assert "secret" not in log + str(answers)
    assert all({"time", "level", "message"} <= json.loads(line).keys() for line in log.splitlines())


def test_lag_shows_a_backlog_and_falls_to_zero(cluster):
    cluster.send_posts(feed(3000))
    worker = cluster.start_worker()
    wait_until(lambda: worker.metric("rumourwatch_consumer_lag") > 1000, "the backlog")
    wait_until(cluster.is_drained, "the worker")
    wait_until(lambda: worker.metric("rumourwatch_consumer_lag") == 0, "no lag")
    assert worker.metric("rumourwatch_partitions") == 4


def test_a_distribution_counts_as_the_librarys_histogram_does():
    values, bounds = [0, 0.5, 0.51, 1, 7], [0, 0.5, 1]
    ours, theirs = (
        BatchHistogram("x", "", bounds),
        Histogram("x", "", registry=CollectorRegistry(), buckets=bounds),
    )
    REGISTRY.unregister(ours)
    ours.observe(values)
    for value in values:
        theirs.observe(value)
    assert all(sample in theirs.collect()[0].samples for sample in next(ours.collect()).samples)


def test_a_repeated_warning_does_not_flood_the_log(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    start_logging("text")
    for _ in range(1000):
        logging.getLogger("aiokafka").error("Unable to connect")
    logging.captureWarnings(False)
    assert capsys.readouterr().err.count("Unable to connect") == 1
