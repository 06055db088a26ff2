"""What a reader yields for each record."""

from typing import NamedTuple

from rumourwatch.inference.posts import Post
from rumourwatch.stream.rejects import Place, Reject


class Found(NamedTuple):
    """A post, with the file and line that it was read from."""

    post: Post
    file: str
    line: int | None = None

    def reject(self, cause: str) -> Reject:
        """Set the post aside after all."""
        return Reject.of(self.post.to_json(), Place(file=self.file, line=self.line), cause)
