"""Deletions, edits and expiry, from the posts topic through to the state topic."""

import random

from tests.cluster import finals, in_process, wait_until
from tests.commands import read_lines, succeed
from tests.invented import deletion, edit, feed, post


def test_changes_find_their_post_on_any_partition_before_or_after_it(cluster, model):
    posts, rng = feed(30), random.Random(0)
    doomed = rng.sample(range(len(posts)), 20)
    changes = [edit(p.id, "Reworded", conversation=None) for p in rng.sample(posts, 20)]
    for n in doomed:
        posts[n] = posts[n].model_copy(update={"text": "A secret"})
        scope = rng.choice([posts[n].conversation_id, None])
        changes += edit(posts[n].id, "Another secret", 99, None), deletion(posts[n].id, scope)
    rng.shuffle(changes)
    messages = changes[:30] + posts + changes[30:]
    first = cluster.start_worker()
    cluster.send_posts(messages)
    wait_until(cluster.is_drained, "the first worker")
    first.stop()

    cluster.start_worker()
    cluster.send_posts(posts)  # Redelivered.
    wait_until(cluster.is_drained, "the second worker")
    assert finals(cluster.messages(cluster.topics.assessments)) == finals(
        in_process(model, messages)
    )
    assert b"Reworded" in b"".join(cluster.state())
    assert b"secret" not in b"".join(cluster.state())


def test_a_silent_feed_expires_from_memory_and_state_across_a_restart(cluster):
    posts = [*feed(20), post(2, 1, conversation="sourceless"), deletion(99, None)]
    first = cluster.start_worker()
    cluster.send_posts(posts)
    wait_until(cluster.is_drained, "the first worker")
    first.stop()
    assert len(cluster.state()) == len(posts) + 3  # The deletion is on every partition.

    second = cluster.start_worker("--expire-days", 2 / 86_400)
    wait_until(lambda: not cluster.state(), "the tombstones")
    wait_until(lambda: second.metric("rumourwatch_expired_conversations_total") == 21, "the count")
    assert second.metric("rumourwatch_live_posts") == 0
    [reject] = cluster.messages(cluster.topics.rejects)
    assert (reject["fault"], "sourceless" in reject["record"]) == ("no_source", True)
    assert reject["place"]["partition"] == cluster.topics.partition_of("sourceless")


def test_pheme_expires_as_it_plays_and_still_equals_one_process(cluster, pheme, pheme_replay):
    worker = cluster.start_worker()
    succeed("replay", pheme, *cluster.flags)
    wait_until(cluster.is_drained, "the worker")
    expected = read_lines(pheme_replay.assessments)
    assert finals(cluster.messages(cluster.topics.assessments)) == finals(expected)
    assert not cluster.records(cluster.topics.rejects)
    assert worker.metric("rumourwatch_live_posts") < len(expected) / 2
