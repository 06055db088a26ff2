"""The labels, claims and test folds of Twitter15 and Twitter16.

twitter{15,16}/label.txt                       label:id
Twitter{15,16}_label_All.txt                   label <tab> claim <tab> id <tab> ...
RNNtestSet_Twitter{15,16}{0..4}_tree.txt       id
"""

import re

from rumourwatch.inference.assessments import Label
from rumourwatch.inference.errors import RecordError
from rumourwatch.inference.posts import Post
from rumourwatch.inference.records import decode
from rumourwatch.inference.rejects import Reject
from rumourwatch.stream.sources.corpora.threads import CorpusReader, Thread
from rumourwatch.stream.sources.corpora.tweet_ids import CORPORA, require_tweet_id
from rumourwatch.stream.sources.files.lines import for_each_line
from rumourwatch.stream.sources.files.walk import File
from rumourwatch.training.corpora.conversations import LabelledConversation
from rumourwatch.training.corpora.spellings import parse_label

_PATH = re.compile(
    rf"/(?:rnntestset_)?(?P<corpus>{'|'.join(CORPORA)})"
    r"(?:/label|(?P<claims>_label_all)|(?P<fold>[0-4])_tree)\.txt$"
)


class TwitterLabels(CorpusReader):
    """Reads labels, claims and folds by corpus and thread, since the two corpora share threads."""

    def __init__(self) -> None:
        self._labels: dict[tuple[str, str], Label | None] = {}
        self._claims: dict[tuple[str, str], str] = {}
        self._folds: dict[tuple[str, str], str] = {}

    def recognises(self, file: File) -> bool:
        """Recognise a file by its published name."""
        return _match(file) is not None

    def read(self, file: File) -> list[Reject]:
        """Keep what each line says of its thread."""
        match = _match(file)
        assert match is not None

        def key(written: str) -> tuple[str, str]:
            return match["corpus"], require_tweet_id(written.strip())

        def take(record: bytes, _: int) -> None:
            line = decode(record)
            if match["fold"]:
                self._folds[key(line)] = match["fold"]
            elif match["claims"]:
                claim, source_id = [*line.split("\t"), "", ""][1:3]
                self._claims[key(source_id)] = claim.strip()
            else:
                written, _colon, source_id = line.rpartition(":")
                label = parse_label(written)
                if self._labels.setdefault(key(source_id), label) != label:
                    raise RecordError("invalid", "an earlier line gives the thread another label")

        return for_each_line(file, take)

    def label(self, thread: Thread, posts: list[Post]) -> LabelledConversation:
        """Label a thread from `label.txt`, or else from the table of reply text."""
        key = thread.corpus, thread.source_id
        if key in self._labels:
            label = self._labels[key]
        elif thread.annotation:
            label = parse_label(decode(thread.annotation[1]))
        else:
            raise RecordError("invalid", f"no {thread.corpus}/label.txt labels the thread")
        claim = self._claims.get(key) or thread.source_id
        return LabelledConversation(
            claim, posts, label is not None, label, thread.corpus, claim, self._folds.get(key)
        )


def _match(file: File) -> re.Match[str] | None:
    return _PATH.search("/".join(("", *file.parts[-2:])).lower())
