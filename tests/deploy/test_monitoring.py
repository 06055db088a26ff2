import json
import math
import re
import runpy
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
import yaml

from rumourwatch.stream.kafka.broker import free_port
from tests.cluster import wait_until
from tests.commands import missing
from tests.invented import feed
from tests.platforms.bluesky import Bluesky
from tests.watching import Watcher

ROOT = Path(__file__).parents[2]
RULES = yaml.safe_load((ROOT / "deploy/prometheus/rules.yml").read_text())["groups"][0]["rules"]
DASHBOARDS = {p.stem: p.read_text() for p in (ROOT / "deploy/grafana/dashboards").iterdir()}


@pytest.fixture
def _prometheus():
    if not (shutil.which("prometheus") and shutil.which("promtool")):
        missing("Prometheus is not installed")


@pytest.mark.usefixtures("_prometheus")
@pytest.mark.parametrize(
    "command",
    ["check config deploy/prometheus/prometheus.yml", "test rules tests/deploy/rules-test.yml"],
)
def test_promtool_is_content(command):
    result = subprocess.run(
        ["promtool", *command.split()], capture_output=True, cwd=ROOT, check=False
    )
    assert result.returncode == 0, (result.stdout + result.stderr).decode()


@pytest.mark.parametrize("page", ["tests/deploy/rules-test.yml", "docs/operations.md"])
def test_every_rule_is_tested_and_explained(page):
    named = set(re.findall(r"\bRumourwatch[A-Z]\w+", (ROOT / page).read_text()))
    assert named == {rule["alert"] for rule in RULES}


def test_the_dashboards_are_current():
    source = runpy.run_path(ROOT / "deploy/grafana/dashboards.py")
    assert source["DASHBOARDS"] == DASHBOARDS, "run `make dashboards`"


@pytest.mark.usefixtures("_prometheus")
def test_every_query_finds_data_when_prometheus_scrapes_a_worker_and_a_watch(
    cluster, tmp_path, request
):
    request.addfinalizer((platform := Bluesky()).close)
    request.addfinalizer(
        (watch := Watcher(platform, tmp_path, "--track=flood", *cluster.flags)).stop
    )
    services = cluster.start_worker().wait_until_ready(), watch.wait_until_ready()
    target = {"targets": [service.url.removeprefix("http://") for service in services]}
    job = {"job_name": "rumourwatch", "scrape_interval": "500ms", "static_configs": [target]}
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump({"scrape_configs": [job]}))
    address = f"127.0.0.1:{free_port()}"

    def has_data(query):
        query = re.sub(r"\$__(rate_interval|range)", "5m", query)
        with urlopen(f"http://{address}/api/v1/query?{urlencode({'query': query})}") as response:
            found = json.load(response)["data"]["result"]
        return found and not any(math.isnan(float(series["value"][1])) for series in found)

    def is_scraping():
        with suppress(URLError):
            return has_data("count(sum_over_time(up[5m]) > 1) == 2")  # A rate needs two.

    flags = "--config.file=prometheus.yml", "--storage.tsdb.path=data"
    with subprocess.Popen(
        ["prometheus", *flags, f"--web.listen-address={address}"], cwd=tmp_path
    ) as server:
        try:
            wait_until(is_scraping, "two scrapes of each")
            cluster.send_posts(feed(100))
            wait_until(lambda: has_data("sum(rumourwatch_latency_seconds_count) > 0"), "a batch")
            panels = [panel for text in DASHBOARDS.values() for panel in json.loads(text)["panels"]]
            queries = [target["expr"] for panel in panels for target in panel["targets"]]
            queries += re.findall(
                r"\b(?:rumourwatch|process)_\w+", " ".join(r["expr"] for r in RULES)
            )
            assert len(queries) > 40
            assert [query for query in queries if not has_data(query)] == []
        finally:
            server.terminate()
