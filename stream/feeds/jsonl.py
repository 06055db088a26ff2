"""Our own messages, one JSON object a line."""

import io
import json
from collections.abc import Iterator
from typing import IO

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Message, parse_message
from rumourwatch.inference.records import MAX_RECORD_BYTES
from rumourwatch.stream.feeds.files import File
from rumourwatch.stream.feeds.found import Found
from rumourwatch.stream.rejects import Place, Reject

SUFFIXES = (".jsonl", ".ndjson")


def read_jsonl(file: File) -> Iterator[Found[Message] | Reject]:
    """Yield a message or a reject for every line that is not blank."""
    with io.BufferedReader(file.open()) as raw:  # type: ignore[type-var]
        text = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), "surrogateescape")
        for number, line in enumerate(_bounded_lines(text), start=1):
            if not line.strip():
                continue
            record = line.removesuffix("\n").encode(errors="surrogateescape")
            try:
                yield Found(parse_message(record), file.name, number)
            except RecordError as error:
                yield Reject.of(record, Place(file=file.name, line=number), error)


def _bounded_lines(text: IO[str]) -> Iterator[str]:
    """Yield each line, holding no more of it than it takes to see that it is too long."""
    while line := text.readline(MAX_RECORD_BYTES + 1):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(MAX_RECORD_BYTES)
        yield line
