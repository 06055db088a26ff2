"""A worker on the topics that the first release left.

The file holds invented posts. `tour` was judged false and `tax` merged into it, `again` was split
from `bridge`, which was then judged true, and `wolf` was taken. Never rewrite it.
"""

import json
from contextlib import closing
from pathlib import Path

from kafka import KafkaProducer

from rumourwatch.stream.triage import stored
from rumourwatch.stream.triage.rules import Rules
from tests.cluster import Cluster, finals, wait_until
from tests.newsroom import UNRELATED, replies, source


def load(cluster):
    lines = Path(__file__).with_name("topics-edition-1.jsonl").read_text().splitlines()
    with closing(KafkaProducer(bootstrap_servers=cluster.broker)) as producer:
        for record in map(json.loads, lines):
            key, value = (record[part] and record[part].encode() for part in ("key", "value"))
            value = value and value.replace(b"newsroom", cluster.topics.group.encode())
            headers = [(name, text.encode()) for name, text in record["headers"].items()]
            producer.send(getattr(cluster.topics, record["topic"]), value, key, headers)


def test_posts_claims_verdicts_a_merge_and_a_split_open_whole(broker, tmp_path):
    with closing(Cluster(broker.address, tmp_path, partitions=1)) as cluster:
        load(cluster)
        worker = cluster.start_worker("--rumour-threshold=0", "--traction=0")
        cluster.send_verdict(claim_id="split1", verdict="unverified")
        cluster.send_posts([source("tour", UNRELATED[0]), *replies("bridge", 1)])
        wait_until(lambda: cluster.queue() and cluster.is_triaged(), "the worker")

        assert worker.metric("rumourwatch_skipped_records_total") == 0
        assert worker.metric("rumourwatch_verdicts_total") == 1
        assert worker.metric("rumourwatch_records_total", outcome="repeated") == 1
        assert finals(cluster.messages(cluster.topics.assessments))["bridge"]["revision"] == 6
        assert cluster.queue()["split1"]["status"] == "resolved"
        assert min(alert["revision"] for alert in cluster.queue().values()) > 1_000_000
        assert not cluster.checkpointed().is_of_another_edition()
        claim_store = stored.restore(cluster.checkpointed().values(), Rules()).claim_store

    claims = {" ".join(sorted(claim.members)): claim for claim in claim_store.claims.values()}
    assert {members: c.verdict and c.verdict.verdict for members, c in claims.items()} == {
        "bridge": "true",
        "again": "unverified",
        "tax tour": "false",
        "": None,
        "wolf": None,
        "cheese": None,
    }
    assert claims["tax tour"].verdict.note == "Her agent denies it"
    assert all(member.checked for member in claims["tax tour"].members.values())
    assert claim_store.find(claims[""].id) is claims["tax tour"]
    assert claims["again"].split_from == [claims["bridge"].id]
    assert claims["wolf"].is_taken
