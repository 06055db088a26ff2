import random
import threading

import psutil

from tests.cluster import finals, in_process, wait_until
from tests.commands import read_lines, succeed
from tests.invented import feed, write_posts
from tests.newsroom import BRIDGE, source
from tests.web import CONTESTED, html


def by_conversation(messages):
    return sorted(messages, key=lambda message: message["conversation_id"])


def test_a_worker_publishes_what_a_replay_in_one_process_writes(cluster, tmp_path):
    posts = feed(200)
    path = write_posts(tmp_path / "posts.jsonl", posts)
    worker = cluster.start_worker()
    succeed("replay", path, *cluster.flags)
    succeed("replay", path, "--assessments", tmp_path / "a", "--alerts", tmp_path / "b")

    assessments = cluster.messages(cluster.topics.assessments, len(posts))
    assert by_conversation(assessments) == by_conversation(read_lines(tmp_path / "a"))
    wait_until(lambda: worker.metric("rumourwatch_assessments_total") == len(posts), "the count")
    cluster.finish_triage()
    alerts = cluster.messages(cluster.topics.alerts)
    # Which conversations share a claim can depend on which partition is read first, so only one
    # with traction of its own is sure to alert.
    likely = (a for a in assessments if a["rumour_probability"] >= 0.5 and a["posts"] > 3)
    rumours = {a["conversation_id"] for a in likely}
    for own in alerts, read_lines(tmp_path / "b"):
        assert rumours <= {each["id"] for alert in own for each in alert["conversations"]}
    assert worker.metric("rumourwatch_alerts_total") == len(alerts) > 0

    sockets = psutil.Process(worker.process.pid).net_connections()
    assert [s.laddr.ip for s in sockets if s.status == "LISTEN"] == ["127.0.0.1"]


def test_strays_are_forwarded_and_never_scored_as_fragments(cluster, model):
    posts, rng = feed(40), random.Random(0)
    cluster.send((rng.choice([None, b"wrong"]), p.to_json(), rng.randrange(4)) for p in posts)
    cluster.start_worker()
    cluster.start_worker()
    assessments = cluster.messages(cluster.topics.assessments, len(posts))
    assert finals(assessments) == finals(in_process(model, posts))


def test_a_new_worker_carries_on_from_the_state_topic(cluster, model):
    posts = feed(60)
    half = len(posts) // 2
    first = cluster.start_worker()
    cluster.send_posts(posts[:half])
    cluster.messages(cluster.topics.assessments, half)
    assert first.stop() == 0

    cluster.start_worker()
    cluster.send_posts(posts[half:])
    assessments = cluster.messages(cluster.topics.assessments, len(posts))
    assert by_conversation(assessments) == by_conversation(in_process(model, posts))


def test_a_slow_linked_page_holds_up_no_post_and_then_reaches_the_alert(cluster, site):
    assessed = threading.Event()
    site.pages["/row"] = lambda: assessed.wait(60) and html(CONTESTED)
    settings = "rumour_threshold=0", "traction=0", "fetch_also=127.0.0.1"
    worker = cluster.start_worker("--fetch-links", *(f"--set={each}" for each in settings))
    cluster.send_posts([source("a", BRIDGE, urls=[f"{site.address}/row"])])
    wait_until(lambda: site.requests, "the request")
    cluster.send_posts([source("b", BRIDGE)])
    cluster.messages(cluster.topics.assessments, 2)
    assessed.set()
    alerts = cluster.topics.alerts
    wait_until(lambda: cluster.messages(alerts, 1)[-1]["links"][0]["controversial"], "the score")
    assert (site.paths, worker.stop()) == (["/row"], 0)
