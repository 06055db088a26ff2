"""Posts whose fact-checks are known."""

from rumourwatch.inference.records import Id, InputModel


class LabelledPost(InputModel):
    """A post, with the ids of the fact-checks of its claim."""

    id: Id
    text: str
    matches: tuple[Id, ...] = ()
