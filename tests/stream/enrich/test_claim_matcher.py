"""The claim matcher's process. Each test signals only a process that it has started."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest
from prometheus_client import REGISTRY

from rumourwatch.inference.errors import LibraryError
from rumourwatch.stream.config.factchecks import FactCheckSettings
from rumourwatch.stream.enrich.matching import child, enricher
from rumourwatch.stream.enrich.matching.enricher import ClaimMatcher
from rumourwatch.stream.enrich.matching.messages import Request, Setup
from rumourwatch.stream.enrich.matching.queries import compact
from rumourwatch.stream.factchecks.library import Library
from rumourwatch.stream.monitor.models import Models
from rumourwatch.stream.pipeline import Pipeline
from rumourwatch.stream.stages import TriageChanges
from rumourwatch.stream.triage.matches import Query
from tests.matching import ONIONS, SHARK, factcheck, make_library
from tests.newsroom import BRIDGE, replies, source


@pytest.fixture
def path(tmp_path):
    return tmp_path / "library.sqlite"


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def queries(**texts):
    return {id: Query(source(id, text), {}, 0, None, False) for id, text in texts.items()}


def test_a_live_pipeline_gains_a_library_and_never_waits_for_a_matcher_that_hangs_or_dies(
    model, path
):
    def hear(*posts):
        steps = pipeline.assess(posts, range(len(posts))) + pipeline.decide([])
        return [alert for step in steps for alert in step.alerts]

    def next_match():
        alerts = until(lambda: [alert for alert in hear() if alert.factchecks])
        return [(alert.conversation_id, alert.factchecks[0].id) for alert in alerts]

    with closing(ClaimMatcher(Setup(FactCheckSettings(library=path)))) as matcher:
        pipeline = Pipeline(models=Models([model]), enricher=matcher, rumour_threshold=0)
        hear(source("early", SHARK))
        assert (matcher.process, path.exists()) == (None, False)
        make_library(path, factcheck("shark", SHARK))
        assert next_match() == [("early", "shark")]

        make_library(path, factcheck("onions", ONIONS))
        os.kill(pid := matcher.process.pid, signal.SIGSTOP)
        for n in range(3 * enricher.LAG):
            hear(source(f"long{n}", f"{n} " * 30_000))
        posts = source("late", ONIONS), source("b", BRIDGE), *replies("b", 3)
        assert "b" in [alert.conversation_id for alert in hear(*posts)]
        assert matcher_backlog() >= 3 * enricher.LAG

        os.kill(pid, signal.SIGKILL)
        assert next_match() == [("late", "onions")]
        until(lambda: not (hear() or matcher_backlog()))
        pid = matcher.process.pid
    assert not psutil.pid_exists(pid)


def matcher_backlog():
    return REGISTRY.get_sample_value("rumourwatch_match_backlog")


def test_a_complete_matcher_loses_nothing_with_its_process_and_gives_up_on_one_that_cannot_run(
    path, monkeypatch
):
    settings = FactCheckSettings(library=make_library(path, factcheck("shark", SHARK)))
    with closing(ClaimMatcher(Setup(settings, is_complete=True))) as matcher:
        assert matcher.exchange(TriageChanges([], queries(a=SHARK), wait="lagging")) == []
        os.kill(matcher.process.pid, signal.SIGKILL)
        answers = matcher.exchange(TriageChanges([], queries(b=SHARK)), finish=True)
        assert {answer.conversation_id for answer in answers} == {"a", "b"}
        matcher.close()
        monkeypatch.setattr(sys, "executable", "false")
        with pytest.raises(LibraryError, match="has stopped 3 times"):
            matcher.exchange(TriageChanges([], {}), finish=True)


def test_an_unguarded_script_runs_once_and_its_matcher_does_not_outlive_it(path, tmp_path):
    make_library(path, factcheck("shark", SHARK))
    (script := tmp_path / "script.py").write_text(f"""
import psutil
from rumourwatch.stream import Pipeline
pipeline = Pipeline(library={str(path)!r})
[alert] = pipeline.process([{source("a", SHARK).model_dump(mode="json")!r}]).alerts
print(*(each.pid for each in psutil.Process().children()), flush=True)
input()""")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, script], **pipes) as parent:
        matcher = psutil.Process(int(parent.stdout.readline()))
        assert os.getpgid(matcher.pid) != os.getpgid(parent.pid)  # Ctrl-C goes to a group.
        parent.kill()
        assert parent.communicate(timeout=60) == (b"", b"")
    with suppress(psutil.NoSuchProcess):
        until(lambda: matcher.status() == psutil.STATUS_ZOMBIE)


def test_without_its_encoder_the_matcher_says_so_and_goes_by_words(path, tmp_path):
    make_library(path, factcheck("shark", SHARK))
    settings = FactCheckSettings(library=path, encoder="english", encoder_dir=tmp_path / "nothing")
    reply = child.MatcherService(Setup(settings)).step(
        Request(compact(queries(a=SHARK)), True, True)
    )
    assert (len(reply.answers), "words alone" in reply.warnings[0]) == (1, True)


def test_a_text_that_breaks_the_matcher_holds_up_no_other_and_is_not_logged(path, monkeypatch):
    def may_match(question, thorough):
        assert question.text == SHARK, question.text
        return True

    monkeypatch.setattr(type(child.load_matcher("none")), "may_match", staticmethod(may_match))
    make_library(path, factcheck("shark", SHARK))
    service = child.MatcherService(Setup(FactCheckSettings(library=path), is_complete=True))
    reply = service.step(Request(compact(queries(a=SHARK, b=ONIONS, c=SHARK)), True, True))
    assert [answer.conversation_id for answer in reply.answers] == ["a", "c"]
    assert reply.warnings == ["A conversation could not be matched: AssertionError"]


def test_a_file_that_is_no_library_is_named_and_another_encoder_needs_another_process(path):
    service = child.MatcherService(Setup(FactCheckSettings(library=make_library(path))))
    with closing(Library(path)) as library:
        library.encoder = "multilingual"
    assert service.step(None).is_outdated
    (junk := path.with_name("junk")).write_text("Not a library" * 100)
    settings = FactCheckSettings(library=junk, encoder="none")
    assert str(junk) in child.MatcherService(Setup(settings)).step(None).trouble
