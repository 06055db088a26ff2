"""Fitting the shipped weights, for `make matcher`: FACTCHECKS_FOLDER CROWD_FOLDER LIBRARY."""

import random
import sys
from contextlib import closing
from pathlib import Path

from rumourwatch.inference.factchecks.decision import DECISIONS, WEIGHTS, Comparison, Decision
from rumourwatch.inference.factchecks.factcheck import FactCheck
from rumourwatch.inference.factchecks.matcher import EncoderName
from rumourwatch.stream.factchecks.encoders import load_matcher
from rumourwatch.stream.factchecks.library import Library
from rumourwatch.training.matching.evaluate import filled
from rumourwatch.training.matching.fit import examples_of, fit_decision, lengthened
from rumourwatch.training.matching.posts import LabelledPost, read_labelled, read_ordinary

_COMPARISONS: dict[EncoderName, list[Comparison]] = {
    "english": ["english"],
    "none": ["words"],
    "multilingual": ["multilingual", "across_languages"],
}
_BARE_CLAIMS, _TITLES = 5000, 600


def main(factchecks: Path, crowd: Path, library_path: Path) -> None:
    """Fit on the train and dev posts, against the library and against claims with no title."""
    with closing(Library(library_path)) as library:
        files = [factchecks / f"posts-{split}.jsonl.xz" for split in ("train", "dev")]
        posts, _ = read_labelled(files, library)
        talk, _ = read_ordinary(sorted(crowd.glob("ordinary-*")), to_fit=True)
        wanted = {id for post in posts for id in post.matches}
        checked = sorted(library, key=lambda each: each.id)
        random.Random(0).shuffle(checked)
        checked = sorted(checked, key=lambda each: each.id not in wanted)[:_BARE_CLAIMS]
        bare = [FactCheck(id=each.id, claim=each.claim) for each in checked]
        # A title restates its claim in a few words, as few of the posts do.
        titled = [each for each in checked if len((each.title or "").split()) > 5][-_TITLES:]
        titles = [LabelledPost(id=f.id, text=f.title or "", matches=(f.id,)) for f in titled]
        decisions: dict[Comparison, Decision] = {}
        for name, comparisons in _COMPARISONS.items():
            whole = filled(load_matcher(name), library)
            examples = examples_of(whole, [*posts, *lengthened(posts, talk), *talk])
            small = whole.empty_copy()
            small.add((each.id, each.to_json(), small.fingerprint(each)) for each in bare)
            examples += examples_of(small, [*posts, *titles, *talk[::2]])
            decisions |= {each: fit_decision(examples, each) for each in comparisons}
            print(f"Fitted {' and '.join(comparisons)} on {len(examples):,} texts.", flush=True)
    Path(str(WEIGHTS)).write_bytes(DECISIONS.dump_json(decisions, indent=1) + b"\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
