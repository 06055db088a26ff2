"""A message with its place in a file."""

from typing import Generic, NamedTuple, TypeVar

from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Message
from rumourwatch.inference.rejects import Place, Reject

_Message_co = TypeVar("_Message_co", bound=Message, covariant=True)


class LocatedMessage(NamedTuple, Generic[_Message_co]):
    """A message, with the file and line that it was read from."""

    message: _Message_co
    file: str
    line: int | None = None

    def reject(self, error: RecordError) -> Reject:
        """Make a reject of the message."""
        return Reject.of(self.message.to_json(), Place(file=self.file, line=self.line), error)
