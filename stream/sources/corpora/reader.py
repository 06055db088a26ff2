"""The base class of the readers of public corpora, and of their labels."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from rumourwatch.inference.rejects import Reject
from rumourwatch.stream.sources.corpora.threads import Thread
from rumourwatch.stream.sources.files.walk import File


class CorpusReader(ABC):
    """Reads one format, from files that an archive may hold in any order."""

    @abstractmethod
    def recognises(self, file: File) -> bool:
        """Say, from its path, whether a file is of this format."""

    @abstractmethod
    def read(self, file: File) -> Iterable[Reject]:
        """Give the bad records, and keep the rest."""

    def threads(self) -> Iterable[Thread | Reject]:
        """Put together what was kept, once every file is read."""
        return ()
