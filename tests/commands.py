"""Running the installed commands as a user would."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.entry_points import call

BIN = Path(sys.executable).parent


def run(*arguments, program="rumourwatch", spawn=False, **options):
    """Run a command by calling it, or with `spawn` as a process of its own.

    Spawn one that forks, or whose start-up is the subject. A watch is always spawned, since it
    leaves its metrics server running and changes Prometheus's registry.
    """
    if not spawn and arguments[0] != "watch":
        return call([program, *map(str, arguments)], **options)
    command = [BIN / program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def succeed(*arguments, **options):
    result = run(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result


def error_of(*arguments, logs=False, **options):
    """Give the one line that a failing command must print, after any lines of its log."""
    result = run(*arguments, **options)
    assert result.returncode == 1, result.stderr
    [line] = (line for line in result.stderr.splitlines() if not (logs and line.startswith("{")))
    return line


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def missing(reason):
    """Skip a test that lacks something from outside the package. In CI nothing may be missing."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
