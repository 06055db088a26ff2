"""The reject: a record that could not be used, with its place and cause."""

from typing import Self

from pydantic import BaseModel, Field

from rumourwatch.inference.errors import Fault, RecordError

MAX_QUOTED_BYTES = 16 * 1024


class Place(BaseModel, frozen=True):
    """Where a record came from: a file and line, or a topic, partition and offset."""

    file: str | None = None
    line: int | None = None
    topic: str | None = None
    partition: int | None = None
    offset: int | None = None

    def __str__(self) -> str:
        if self.topic is not None:
            return f"{self.topic}[{self.partition}]@{self.offset}"
        return f"{self.file}:{self.line}" if self.line else str(self.file)


class Reject(BaseModel, frozen=True):
    """A record that could not be used, and why."""

    place: Place
    fault: Fault = Field(description="The kind of cause.")
    cause: str
    record: str = Field(description="The record's start; bytes that are not UTF-8 read \\xNN.")
    truncated: bool = Field(description="The record was longer than the 16 KiB quoted.")

    @classmethod
    def of(cls, record: bytes, place: Place, error: RecordError) -> Self:
        """Quote a record up to the size limit."""
        return cls(
            place=place,
            fault=error.fault,
            cause=str(error),
            record=record[:MAX_QUOTED_BYTES].decode(errors="backslashreplace"),
            truncated=len(record) > MAX_QUOTED_BYTES,
        )
