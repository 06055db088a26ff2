"""A worker that fetches drawn pictures from the test's own server on loopback."""

from tests.cluster import wait_until
from tests.newsroom import BRIDGE, UNRELATED, replies, source
from tests.pictures import cropped, encoded, scene


def test_a_judged_picture_is_known_to_the_next_worker_though_its_address_is_dead(cluster, site):
    flags = "--set=fetch_pictures=true", "--set=fetch_also=127.0.0.1", "--rumour-threshold=1"

    def post(id, text, picture):
        site.pages = {f"/{id}": (200, {"Content-Type": "image/jpeg"}, encoded(picture))}
        cluster.send_posts([source(id, text, media=[f"{site.address}/{id}"]), *replies(id, 3)])

    worker = cluster.start_worker(*flags, "--encoder=none")
    post("old", BRIDGE, scene(1))
    cluster.send_verdict(conversation_id="old", verdict="false")
    wait_until(lambda: b'"fingerprint"' in b"".join(cluster.checkpointed().values()), "a picture")
    worker.stop()
    post("new", UNRELATED[0], cropped(scene(1), 0.05, 0.05, 0, 0.05))
    cluster.start_worker(*flags, "--encoder=none")
    wait_until(lambda: len(cluster.queue()) == 2, "the second claim's alert")
    old, new = cluster.queue().values()
    assert new["reason"] == "reused_picture"
    assert [each["claim_id"] for each in new["evidence"]["pictures"]] == [old["claim_id"]]
