import json
import signal

from tests.cluster import SHORT_SESSION, finals, wait_until
from tests.commands import error_of
from tests.platforms import bluesky, mastodon, reddit, x
from tests.platforms.world import Entry


def test_workers_read_raw_payloads_of_every_platform_across_partitions_and_a_crash(cluster):
    raw = f"{cluster.prefix}.theirs"
    assert "is missing" in error_of("worker", *cluster.flags, "--raw-topic", raw)
    cluster.add_topic("theirs", partitions=3)
    sent = []

    def send(entry, partition):
        payloads = (
            bluesky.event(entry.at, "create", entry),
            mastodon.status(entry),
            {"data": x.tweet(entry)},
            reddit.thing(entry),
        )
        sent.extend((None, json.dumps(payload).encode(), partition) for payload in payloads)
        cluster.send(sent[-4:], raw)

    def sizes():
        return sorted(
            a["posts"] for a in finals(cluster.messages(cluster.topics.assessments)).values()
        )

    source = Entry("The dam has burst")
    reply = Entry("Source?", source)
    late = Entry("The mayor", reply)
    send(source, 2)
    send(Entry("Which mayor?", late), 0)  # On Mastodon it has to wait for its parent.
    cluster.send([(None, b"{broken", 1)], raw)
    worker = cluster.start_worker("--raw-topic", raw, SHORT_SESSION)
    wait_until(lambda: sizes() == [1, 2, 2, 2], "the posts that can be placed")
    send(reply, 1)
    wait_until(lambda: sizes() == [2, 3, 3, 3], "the reply")
    worker.stop(signal.SIGKILL)

    send(late, 1)
    worker = cluster.start_worker("--raw-topic", raw)
    wait_until(lambda: sizes() == [4] * 4, "every post")
    place = cluster.messages(cluster.topics.rejects)[0]["place"]
    assert (place["topic"], place["partition"], place["offset"]) == (raw, 1, 0)
    assert len(cluster.records(raw)) == len(sent) + 1

    cluster.send([(None, json.dumps(x.tweet(reply)).encode(), 0)])
    wait_until(
        lambda: "--raw-topic" in cluster.messages(cluster.topics.rejects)[-1]["cause"], "why"
    )
    assert worker.stop() == 0
