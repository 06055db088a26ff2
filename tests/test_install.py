"""The package, installed outside the checkout with nothing but its own dependencies."""

import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.commands import BIN
from tests.desk import DeskProcess
from tests.web import CONTESTED, html

ROOT = Path(__file__).parents[1]


def call(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A fresh repository of what git would take from the checkout."""
    copy = tmp_path_factory.mktemp("repository")
    for name in call("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.org"
    for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]:
        call("git", *identity, *step, cwd=copy)
    return copy


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_runs_from_a_plain_install(repository, tmp_path, monkeypatch, origin):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # Or each command compiles anew.
    uv, scripts = BIN / "uv", tmp_path / "env" / "bin"
    package = f"git+{repository.as_uri()}"
    if origin == "wheel":
        call(uv, "build", "--python", sys.executable, "--out-dir", tmp_path, repository)
        [package] = tmp_path.glob("*.whl")
    call(uv, "venv", "--python", sys.executable, tmp_path / "env")
    locked = "--constraint", ROOT / "constraints.txt"
    call(uv, "pip", "install", "--python", scripts / "python", *locked, package, cwd=tmp_path)

    assert "Alerts" in call(scripts / "rumourwatch", "demo", cwd=tmp_path)
    call(scripts / "python", "-c", "import rumourwatch.stream.runners.worker.run", cwd=tmp_path)
    page = html(CONTESTED)
    assert ": controversial" in call(scripts / "rumourwatch", "controversy", "-", input=page)
    assert "X_TOKEN" in subprocess.getoutput(f"{scripts}/rumourwatch watch x --track=flood")
    with closing(DeskProcess(tmp_path / "log", "demo", "--desk", scripts=scripts)) as desk:
        editor = desk.editor()
        paths = f"/claims/{editor.queue()[0]}", "/static/desk.js", "/static/desk.css"
        assert [editor.get(path).status_code for path in paths] == [200] * 3
    training = [scripts / "rumourwatch-train", "fit", ".", "--out", "model"]
    refusal = subprocess.run(training, capture_output=True, text=True, check=False, cwd=tmp_path)
    assert "needs the train extra" in refusal.stderr
