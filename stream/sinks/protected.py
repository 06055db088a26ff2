"""The files that no output may replace: inputs, other outputs, databases, settings and models."""

import os
import re
import tomllib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from rumourwatch.inference.errors import InputError
from rumourwatch.inference.model.files import is_part_of_model
from rumourwatch.stream.config.values import STANDARD_INPUT
from rumourwatch.stream.state.sqlite import SIDE_FILES

# The database itself, its write-ahead log in either byte order, and its rollback journal.
_SQLITE = b"SQLite format 3\0", b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83", b"\xd9\xd5\x05\xf9"
_PEM = re.compile(rb"^-----BEGIN [A-Z ]*(?:KEY|CERTIFICATE)-----", re.MULTILINE)
_HEAD_BYTES = 256 * 1024

_Identity = tuple[int, int] | str


def refuse_clashes(outputs: Sequence[Path], inputs: Iterable[Path]) -> None:
    """Raise `InputError` unless each output can be written without destroying anything.

    `inputs` are all that the command reads or keeps, and need not exist yet.
    """
    written: dict[_Identity, Path] = {}
    for path in outputs:
        if path.is_dir():
            raise InputError(f"{path} is a folder; name a file to write")
        if not path.parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no folder {path.parent}")
        if (identity := _identity(path)) in written:
            raise InputError(f"{path} is named for two outputs; give each its own file")
        if not path.is_char_device():
            written[identity] = path
    files = {id: path for id, path in written.items() if path.is_file() or not path.exists()}
    read = {_identity_of_input(path) for path in inputs} if files else set()
    for identity, path in files.items():
        if identity in read:
            raise InputError(f"{path} is an input too, and would be overwritten")
        if kind := _protected_kind(path.resolve(), read):
            raise InputError(f"{path} is {kind}, and would be overwritten; name another file")


def _identity(path: Path) -> _Identity:
    """Identify a file by its inode, or by its real path if it does not exist yet."""
    if not path.exists():
        return os.path.realpath(path)
    found = path.stat()
    return found.st_dev, found.st_ino


def _identity_of_input(path: Path) -> _Identity:
    if path != STANDARD_INPUT:
        return _identity(path)
    found = os.fstat(0)
    return found.st_dev, found.st_ino


def _protected_kind(path: Path, read: set[_Identity]) -> str | None:
    """Name the kind of protected file that a path holds, if any, judging by its content."""
    main = Path(str(path).removesuffix(next(filter(path.name.endswith, SIDE_FILES), "")))
    if main != path and (_identity(main) in read or _head(main).startswith(_SQLITE)):
        return f"a part of the database {main}"
    head = _head(path)
    if head.startswith(_SQLITE):
        return "a database"
    if _PEM.search(head):
        return "a key or certificate"
    with suppress(tomllib.TOMLDecodeError, UnicodeError, RecursionError):
        if text := head.decode("utf-8-sig").strip():
            tomllib.loads(text)
            return "a settings file"
    return "a part of a model" if is_part_of_model(path) else None


def _head(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)
