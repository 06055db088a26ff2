"""The real desk command on Kafka, with a real worker and the topic of fact-checks."""

import json
from contextlib import closing

from tests.cluster import wait_until
from tests.desk import FACTCHECK, DeskProcess
from tests.newsroom import UNRELATED, source


def test_a_dismissal_reaches_the_worker_and_a_verdict_the_topic(cluster, tmp_path):
    def own_entries():
        records = cluster.records(cluster.topics.factchecks)
        return [r.value and json.loads(r.value)["claim"] for r in records if b"verdict:" in r.key]

    cluster.start_worker("--rumour-threshold=1", "--traction=0", "--encoder=none")
    cluster.send_factchecks({"x1": {"claim": UNRELATED[5], "url": FACTCHECK["url"]}})
    command = "desk", *cluster.flags, "--encoder=none", "--database", tmp_path / "desk.sqlite"
    with closing(DeskProcess(tmp_path / "log", *command)) as desk:
        noor = desk.editor()
        cluster.send_posts([source("wolf", UNRELATED[5])])
        [claim] = wait_until(lambda: noor.queue("factchecks=matched"), "the match")
        wait_until(lambda: 'id="factchecks"' in noor.ask(UNRELATED[5]), "the mirror")

        noor.review(claim, "dismiss")
        wait_until(lambda: noor.queue("view=withdrawn") == [claim], "its withdrawal")
        noor.review(claim, "undo")
        wait_until(lambda: noor.queue("factchecks=unreviewed") == [claim], "its return")

        noor.act(claim, "verdict", verdict="false", wording="A wolf is loose")
        wait_until(lambda: own_entries() == ["A wolf is loose"], "the verdict")
        noor.act(claim, "verdict", verdict="not_a_rumour")
        wait_until(lambda: own_entries() == ["A wolf is loose", None], "its removal")
