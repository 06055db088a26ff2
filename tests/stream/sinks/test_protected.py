"""No output destroys a file that the user needs."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
import trustme

from rumourwatch.inference.controversy.bundle import SHIPPED as CONTROVERSY
from rumourwatch.inference.errors import DeskError, InputError
from rumourwatch.inference.model.bundle import SHIPPED
from rumourwatch.inference.model.folds import Fold, FoldIndex
from rumourwatch.stream.desk.database import Database
from rumourwatch.stream.sinks.protected import refuse_clashes
from rumourwatch.training.options import require_room, require_room_for_rejects
from tests.commands import error_of, read_lines, succeed
from tests.invented import feed, write_posts


@pytest.fixture
def posts(tmp_path):
    return write_posts(tmp_path / "posts.jsonl", feed(10))


@pytest.fixture
def kept(tmp_path):
    """A folder with one of each kind. The database is open, so it has its other files."""
    shutil.copytree(SHIPPED, tmp_path / "model")
    shutil.copytree(CONTROVERSY, tmp_path / "pages")
    fold = Fold(name="flood", folder="flood", events=[], conversations=[])
    (tmp_path / "folds.json").write_text(FoldIndex(experiment="", folds=[fold]).model_dump_json())
    (tmp_path / "settings").write_text("# Ours\ntraction = 2\n", "utf-8-sig")
    trustme.CA().private_key_pem.write_to_path(tmp_path / "key")
    with closing(sqlite3.connect(tmp_path / "k.db")) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)")
        yield tmp_path


KINDS = {
    "a database": ["k.db"],
    "a part of the database": ["k.db-wal", "k.db-shm", "k.db-journal", "k.db.lock"],
    "a settings file": ["settings"],
    "a key": ["key"],
    "a part of a model": [
        "model/step.onnx",
        "model/manifest.json",
        "pages/page.onnx",
        "folds.json",
    ],
}


def test_databases_settings_and_models_are_known_without_being_named(kept):
    for kind, names in KINDS.items():
        for name in names:
            link = kept / f"{name.replace('/', ' ')}.link"
            link.symlink_to(kept / name)
            for path in kept / name, link:
                with pytest.raises(InputError, match=f"is {kind}"):
                    refuse_clashes([path], [])


def test_the_log_of_a_database_that_is_yet_to_be_made_is_kept_free(tmp_path):
    with pytest.raises(InputError, match="a part of the database"):
        refuse_clashes([tmp_path / "new.db-wal"], [tmp_path / "new.db"])


def test_no_database_is_made_in_anothers_emptied_log(tmp_path):
    with closing(Database(tmp_path / "k.db")) as desk:
        desk.truncate_log()
        with pytest.raises(DeskError, match="part of another database"):
            Database(tmp_path / "k.db-wal")


def test_a_simulation_leaves_an_evaluations_report_alone(kept, posts):
    (kept / "simulation").mkdir()
    line = error_of("simulate", posts, "--out", kept, program="rumourwatch-train")
    assert "holds something other than a simulation" in line


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_hides_neither_an_input_nor_another_output(posts, tmp_path, link):
    link(posts, other := tmp_path / "other")
    with pytest.raises(InputError, match="is an input too"):
        refuse_clashes([other], [posts])
    with pytest.raises(InputError, match="two outputs"):
        refuse_clashes([other, posts], [])


def test_a_replay_and_an_export_leave_another_desk_whole(posts, tmp_path):
    for name in "earlier.db", "desk.db":
        Database(tmp_path / name).close()
    before = (earlier := tmp_path / "earlier.db").read_bytes()
    assert "is a database" in error_of("replay", posts, "--alerts", earlier)
    export = "export", "csv", "--database", tmp_path / "desk.db", "--out"
    assert "is a database" in error_of(*export, earlier)
    assert earlier.read_bytes() == before


def test_standard_input_is_never_overwritten_but_an_earlier_output_is(posts, tmp_path):
    before, alerts = posts.read_bytes(), tmp_path / "alerts.jsonl"
    with posts.open() as redirected:
        assert "is an input too" in error_of("replay", "-", "--alerts", posts, stdin=redirected)
    with subprocess.Popen(["cat", posts], stdout=subprocess.PIPE) as pipe:
        assert "holds posts" in error_of("replay", "-", "--alerts", posts, stdin=pipe.stdout)
    assert posts.read_bytes() == before
    nowhere = "--assessments", os.devnull, "--timelines", os.devnull
    for _ in range(2):
        succeed("replay", "-", "--alerts", alerts, *nowhere, input=before.decode())
    assert read_lines(alerts)[0]["status"] == "raised"


def test_training_writes_over_none_of_its_own_files(posts, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    (corpus / "linked").symlink_to(elsewhere := tmp_path / "elsewhere")
    elsewhere.mkdir()
    labels, out = posts.rename(elsewhere / "labels.jsonl"), tmp_path / "out"
    with pytest.raises(InputError, match="is an input too"):
        require_room_for_rejects(labels, out, [corpus])
    with pytest.raises(InputError, match="needed by --out"):
        require_room_for_rejects(out, out, [corpus])
    out.mkdir()
    with pytest.raises(InputError, match="needed by --out"):
        require_room_for_rejects(out / "predictions.jsonl", out, [corpus])
    require_room_for_rejects(out / "rejects.jsonl", out, [corpus])
    with pytest.raises(InputError, match="is an input"):
        require_room([labels.rename(out / "predictions.jsonl")], out, "a study", lambda _: True)
