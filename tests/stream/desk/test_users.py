"""Users: their names, their removal, their trail, and the desk that a command means."""

import time
from contextlib import closing, contextmanager
from itertools import count
from unicodedata import normalize

import pytest
from werkzeug.security import generate_password_hash

from rumourwatch.inference.errors import DeskError
from rumourwatch.stream.desk import accounts, authenticator
from rumourwatch.stream.desk.database import Database
from rumourwatch.stream.runners.desk.locations import default_path, listed_as_running, meant_desk
from rumourwatch.stream.runners.settings import Settings
from tests.commands import succeed
from tests.desk import PASSWORD


@pytest.fixture(autouse=True)
def _quick_hashes(monkeypatch):
    for module in accounts, authenticator:
        monkeypatch.setattr(module, "generate_password_hash", quick_hash)


def quick_hash(password):
    return generate_password_hash(password, "pbkdf2:sha256:1")


def signed_in(desk, name, password=PASSWORD):
    editor = desk.stranger()
    assert editor.sign_in(name, password).status_code == 303
    return editor


def trail(desk):
    return desk.rows("SELECT who, action, detail FROM audit")


@pytest.mark.parametrize(
    ("name", "typed"),
    [("Émile", "émile"), ("Émile", normalize("NFD", "ÉMILE")), ("Groß", "GROSS"), ("Юля", "юля")],
)
def test_any_spelling_of_a_name_is_the_same_user(desk, name, typed):
    desk.add_users(name, typed)
    assert desk.rows("SELECT name FROM users") == [(name,)]
    assert f"<bdi>{name}</bdi>" in signed_in(desk, typed).get("/").text
    with desk.database.write() as db:
        assert accounts.remove_user(db, typed) == name


def test_two_stored_users_whose_names_differ_only_in_case_stay_two(desk):
    passwords = {"Émile": PASSWORD, "émile": "another invented password"}
    with desk.database.write() as db:
        for name, password in passwords.items():
            db.execute("INSERT INTO users VALUES (?, ?, ?)", (name, quick_hash(password), "token"))
    for (name, password), conversation in zip(passwords.items(), ("a", "cars"), strict=True):
        signed_in(desk, normalize("NFD", name), password).act(desk.claim_of(conversation), "take")
    assert desk.stranger().sign_in("émile", PASSWORD).status_code == 401
    with desk.database.write() as db:
        accounts.remove_user(db, "émile")
    assert desk.rows("SELECT name FROM users") == [("Émile",)]
    assert desk.rows("SELECT taken_by FROM claims WHERE taken_by IS NOT NULL") == [("Émile",)]


def test_the_last_user_to_be_removed_keeps_no_way_in_and_no_claim(desk):
    link, by_link, claim = desk.url, desk.editor(), desk.claim_of("a")
    desk.add_users("Noor")
    assert by_link.get(link, follow_redirects=True).request.path == "/sign-in"
    noor = signed_in(desk, "Noor")
    noor.act(claim, "take")
    desk.deliver()
    form = noor.read(f"/claims/{claim}")
    with desk.database.write() as db:
        accounts.remove_user(db, "noor")
    assert desk.rows("SELECT id FROM claims WHERE taken_by IS NOT NULL") == []
    assert trail(desk)[-1][:2] == ("The command line", "released")
    assert len(desk.rows("SELECT * FROM outbox")) == 1
    for editor in noor, by_link:
        editor.get(link)
        assert editor.act(claim, "verdict", form, verdict="true").status_code == 401
    assert len(desk.editor().queue()) == 3


def test_each_sign_in_tab_works_and_leads_to_its_own_claim(desk):
    desk.add_users("Noor")
    noor, paths = desk.stranger(), [f"/claims/{desk.claim_of(id)}" for id in ("a", "cars")]
    tabs = [(tab := noor.get(path).location, noor.read(tab)) for path in paths]
    forms = []
    for path, (tab, form) in zip(paths, tabs, strict=True):
        typed = form | {"name": "Noor", "password": PASSWORD}
        assert noor.client.post(tab, data=typed).location == path
        forms.append(noor.read(path))
    assert noor.act(desk.claim_of("a"), "take", forms[0]).status_code == 303


def test_a_sign_in_needs_its_token_or_our_origin_and_ends_the_last_user_s_forms(desk):
    desk.add_users("Noor", "Sam")
    shared, claim = signed_in(desk, "Noor"), desk.claim_of("a")
    form, typed = shared.read(f"/claims/{claim}"), {"name": "Sam", "password": PASSWORD}
    for origin, status in (None, 400), ("http://localhost:9999", 403), ("http://localhost", 303):
        headers = {"Origin": origin} if origin else {}
        assert shared.client.post("/sign-in", data=typed, headers=headers).status_code == status
    assert shared.act(claim, "take", form).status_code == 400


def test_the_trail_has_sign_outs_failures_and_exports_but_no_password(desk, tmp_path):
    desk.add_users("Noor")
    desk.stranger().sign_in("noor", "a mistyped password")
    desk.stranger().sign_in(PASSWORD, "Noor")
    noor = signed_in(desk, "Noor")
    noor.get("/exports/csv")
    noor.client.post("/sign-out", data=noor.read("/"))
    noor.get("/exports/csv")
    succeed("export", "audit", "--out", tmp_path / "out", "--database", desk.database.path)
    assert trail(desk)[1:] == [
        ("A visitor", "failed to sign in as Noor", ""),
        ("A visitor", "failed to sign in under an unknown name", ""),
        ("Noor", "signed in", ""),
        ("Noor", "downloaded an export", "csv"),
        ("Noor", "signed out", ""),
        ("The command line", "wrote an export", "audit"),
    ]
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert not [text for text in (PASSWORD, "mistyped") if text.encode() in stored]


def test_a_patient_guesser_adds_a_line_only_each_time_that_the_count_doubles(desk, monkeypatch):
    desk.add_users("Noor")
    monkeypatch.setattr(time, "monotonic", count(step=3600).__next__)
    checker = authenticator.Authenticator(desk.database)
    for number in range(70):
        with pytest.raises(DeskError, match="is wrong"):
            checker.check_password(f"Guess {number}", "a guess")
    details = [detail for *_, detail in trail(desk)[2:]]
    assert details == [f"{number} times in a row" for number in (2, 4, 8, 16, 32, 64)]


@contextmanager
def running(path):
    with closing(Database(path)) as database, listed_as_running(path):
        database.lock("--database")
        yield path


def meant(has_prefix_flag=False, **settings):
    return meant_desk(Settings(**settings), has_prefix_flag=has_prefix_flag)


def test_a_command_means_the_running_desk_and_never_guesses_between_two(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    on_kafka = default_path("rumourwatch")
    with listed_as_running(tmp_path / "killed"):
        Database(tmp_path / "killed").close()
        assert meant() == on_kafka
    with running(on_kafka.parent / "watch-bluesky/desk.sqlite") as of_watch:
        assert meant() == of_watch
        assert meant(has_prefix_flag=True) == on_kafka
        with pytest.raises(DeskError, match="which desk"):
            meant(prefix="other")
        with running(tmp_path / "second"), pytest.raises(DeskError, match=r"bluesky.*second"):
            meant()
    with pytest.raises(DeskError, match=f"--database {of_watch}"):
        meant()
    with running(of_watch):
        with running(on_kafka):
            assert meant() == on_kafka
        with pytest.raises(DeskError, match="which desk"):
            meant()
    assert meant() == on_kafka
