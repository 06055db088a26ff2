"""Calling a command's entry point in this process, without waiting for Python to start.

Whatever a command changes for its whole process is put back afterwards.
"""

import gc
import logging
import os
import signal
import subprocess
import sys
import warnings
from contextlib import ExitStack, chdir, contextmanager
from importlib.metadata import entry_points
from tempfile import TemporaryFile
from unittest.mock import patch


def call(command, input="", stdin=None, env=None, cwd="."):
    """Take and return what `subprocess.run` does. An exception in the command reaches the test."""
    [entry_point] = entry_points(group="console_scripts", name=command[0])
    with ExitStack() as files:
        typed, out, err = (files.enter_context(TemporaryFile("w+", newline="")) for _ in range(3))
        typed.write(input)
        typed.seek(0)
        with (
            _redirected("stdin", 0, stdin or typed),
            _redirected("stdout", 1, out),
            _redirected("stderr", 2, err),
            patch.object(sys, "argv", command),
            patch.dict(os.environ, dict(os.environ if env is None else env), clear=True),
            chdir(cwd),
            _default_logging(),
            _default_warnings(),
            _restoring_signals_and_gc(),
        ):
            status = _exit_status(entry_point.load())
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(command, status, out.read(), err.read())


def _exit_status(main):
    try:
        main()
    except SystemExit as ending:
        if not isinstance(ending.code, str):
            return ending.code or 0
        print(ending.code, file=sys.stderr)
        return 1
    return 0


@contextmanager
def _redirected(name, descriptor, file):
    """Redirect the descriptor too, for native libraries and child processes."""
    original = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        # Left open, for a library may keep the stream that it found when it was imported.
        stream = os.fdopen(descriptor, "w" if descriptor else "r", 1, "utf-8", closefd=False)
        stream.reconfigure(newline="\n")  # As in Python's own, a carriage return stays.
        with patch.object(sys, name, stream):
            yield
    finally:
        if descriptor:
            stream.flush()
        os.dup2(original, descriptor)
        os.close(original)


@contextmanager
def _default_logging():
    """Without pytest's handlers, a stray log line goes to standard error, as it would for users."""
    levels = {log: log.level for log in (logging.root, logging.getLogger("rumourwatch"))}
    try:
        with patch.object(logging.root, "handlers", []):
            yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)


@contextmanager
def _default_warnings():
    """Print the warnings that Python prints by default, which pytest would collect."""
    with warnings.catch_warnings():
        for hidden in DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning:
            warnings.simplefilter("ignore", hidden)
        warnings.showwarning = lambda *facts: sys.stderr.write(warnings.formatwarning(*facts[:4]))
        try:
            yield
        finally:
            logging.captureWarnings(False)


@contextmanager
def _restoring_signals_and_gc():
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT)}
    threshold = gc.get_threshold()
    try:
        yield
    finally:
        gc.set_threshold(*threshold)
        for number, handler in handlers.items():
            signal.signal(number, handler)
