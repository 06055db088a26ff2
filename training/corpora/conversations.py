"""A labelled conversation, whichever corpus it came from."""

from dataclasses import dataclass

from rumourwatch.inference.assessments import Label
from rumourwatch.inference.lean import LeanPost
from rumourwatch.inference.posts import Post


@dataclass(frozen=True)
class LabelledConversation:
    """Posts in the order that the monitor would assess them, the source first."""

    event: str
    posts: list[Post]
    is_rumour: bool
    label: Label | None
    """The claim's veracity; none for a non-rumour, or where the corpus does not say."""

    @property
    def id(self) -> str:
        """The conversation's id."""
        return self.posts[0].conversation_id

    def lean_posts(self) -> list[LeanPost]:
        """List the posts as the model reads them."""
        return [LeanPost.of(post) for post in self.posts]
