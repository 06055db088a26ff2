"""The `factchecks` commands, on invented fact-checks."""

import json
import lzma
import shutil

import pytest

from rumourwatch.stream.runners.factchecks.report import progress
from tests.commands import error_of, read_lines, run, succeed
from tests.markup import DAM, PAGE, SCHOOL, WATER, page, review
from tests.saved import write_lines


def listing(*flags):
    return succeed("factchecks", "list", "--json", *flags).stdout


@pytest.mark.usefixtures("own_library")
def test_a_folder_or_its_archive_is_added_with_a_summary_and_rejects(tmp_path):
    (folder := tmp_path / "saved").mkdir()
    (folder / "a.html").write_text(page(review()))
    (folder / "about.html").write_text(page())
    (folder / "logo.png").write_bytes(b"\x89PNG")
    (folder / "b.csv.xz").write_bytes(
        lzma.compress(f"claim,rating\n{WATER},False\n,True\n".encode())
    )
    result = succeed("factchecks", "add", folder, "--rejects", tmp_path / "rejects")
    assert result.stdout.startswith("2 fact-checks added, 1 rejected. ")
    assert "about.html: has no ClaimReview markup" in result.stderr
    assert read_lines(tmp_path / "rejects")[0]["place"]["line"] == 3
    archive = shutil.make_archive(folder, "zip", folder)
    assert "0 fact-checks added, 2 unchanged" in succeed("factchecks", "add", archive).stdout


@pytest.mark.usefixtures("own_library")
def test_a_listing_has_every_field_and_can_be_added_back(factchecks, tmp_path):
    factchecks.add(review(), {"id": "x", "claim": WATER, "rating": "Falso", "finding": "unknown"})
    listed, other = listing(), ["--library", tmp_path / "other"]
    assert json.loads(listed.splitlines()[1]) == dict.fromkeys(
        ["title", "summary", "url", "publisher", "date", "language"]
    ) | {"id": "x", "claim": WATER, "rating": "Falso", "finding": "unknown"}
    assert "2 unchanged" in succeed("factchecks", "add", "-", input=listed).stdout
    succeed("factchecks", "add", "-", *other, input=listed)
    assert listing(*other) == listed


@pytest.mark.usefixtures("own_library")
def test_a_source_that_fails_gives_status_1_and_spares_the_others(factchecks, tmp_path, site):
    good = write_lines(tmp_path / "good.jsonl", [review()])
    assert "no such file" in error_of("factchecks", "add", good, tmp_path / "absent")
    posts = write_lines(tmp_path / "posts.jsonl", [{"id": "1", "text": DAM}])
    assert "posts.jsonl holds no fact-check" in run("factchecks", "add", posts).stderr
    assert not factchecks.path.exists()
    assert "answered 404" in error_of("factchecks", "add", f"{site.address}/gone", good)
    assert len(factchecks) == 1
    for output in good, factchecks.path:
        assert "overwritten" in error_of("factchecks", "add", good, "--rejects", output)


@pytest.mark.usefixtures("own_library")
def test_removing_names_what_it_did_not_find(factchecks):
    factchecks.add(review(), review(WATER), {"id": "x", "claim": SCHOOL}, {"id": "y", "claim": DAM})
    assert "give ids" in error_of("factchecks", "remove")
    assert succeed("factchecks", "remove", f"{PAGE}/").stdout.startswith("2 fact-checks removed")
    assert error_of("factchecks", "remove", "x", "z").endswith("the id or address z")
    assert "by Nobody" in error_of("factchecks", "remove", "--publisher", "Nobody")
    assert succeed("factchecks", "remove", "--all").stdout.endswith("holds 0.\n")


def test_reading_makes_no_library(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert listing() == ""
    assert "factchecks add" in error_of("match", DAM)
    for command in ["factchecks", "list"], ["factchecks", "remove", "a"], ["match", DAM]:
        assert "there is no library" in error_of(*command, "--library", tmp_path / "typo")
    assert list(tmp_path.iterdir()) == []


def test_the_encoder_is_recorded_and_other_languages_get_advice(tmp_path):
    claim = "La presa de Averly se ha roto y ha inundado todas las casas del pueblo"
    add = "factchecks", "add", "-", "--library", tmp_path / "library"
    assert "--encoder multilingual" in succeed(*add, input=f"claim\n{claim}").stderr
    succeed(*add, "--encoder", "none", input=f"claim\n{DAM}")
    assert not succeed(*add, "--set", f"encoder_dir={tmp_path}", input=f"claim\n{claim} hoy").stderr


def test_with_a_broker_the_commands_work_on_the_topic(cluster, tmp_path):
    def on(name):
        return (
            "--broker",
            cluster.settings.broker,
            "--prefix",
            cluster.prefix,
            "--library",
            tmp_path / name,
        )

    succeed(
        "factchecks",
        "add",
        "-",
        "--library",
        tmp_path / "a",
        "--encoder=none",
        input=f"claim\n{SCHOOL}",
    )
    succeed("factchecks", "add", "-", *on("a"), input=json.dumps([review(), review(WATER)]))
    added = succeed("factchecks", "add", "-", *on("b"), input=json.dumps(review(f"{DAM} hall")))
    assert added.stdout == "0 fact-checks added, 1 replaced. The library on Kafka holds 2.\n"
    water = json.loads(succeed("match", WATER, "--json", "--encoder=none", *on("b")).stdout)
    succeed("factchecks", "remove", water["matches"][0]["id"], *on("b"))
    assert json.loads(listing(*on("a")))["claim"] == f"{DAM} hall"


def test_a_long_step_prints_its_quarters_where_there_is_no_bar(capsys):
    with progress("Encoding", 4000) as advance:
        for _ in range(8):
            advance(500)
    assert capsys.readouterr().err.splitlines()[1:] == [
        f"Encoding: {quarter},000 of 4,000" for quarter in range(1, 5)
    ]
