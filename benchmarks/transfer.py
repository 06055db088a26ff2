"""What absent authors, small accounts and another platform do to the model."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from rumourwatch.inference.assessments import STANCES
from rumourwatch.inference.compact_posts import CompactPost
from rumourwatch.inference.features.cues import UNKNOWN
from rumourwatch.inference.model.bundle import load_bundle
from rumourwatch.inference.model.folds import bundle_of, read_folds
from rumourwatch.inference.scorer import Scorer
from rumourwatch.training import measures
from rumourwatch.training.assembly import assemble
from rumourwatch.training.corpora.conversations import LabelledConversation
from rumourwatch.training.corpora.read import read_corpora
from rumourwatch.training.corpora.training_sets import TrainingCorpora
from rumourwatch.training.network.trainer import Trainer
from rumourwatch.training.recipe import Recipe

Change = Callable[[CompactPost], CompactPost]
Scored = Sequence[tuple[Scorer, LabelledConversation]]


def show(name: str, scored: Scored, change: Change = lambda post: post) -> None:
    """Print how the final assessments do, beside always giving the commonest answer."""
    finals = [scorer.score_growing([*map(change, c.compact_posts())]) for scorer, c in scored]
    gold = np.array([c.gold(3) for _, c in scored])
    said = np.array([final.probabilities[-1].argmax() for final in finals])[gold >= 0]
    flagged = np.array([final.rumour[-1] >= 0.5 for final in finals])
    is_rumour, gold = np.array([c.is_rumour for _, c in scored]), gold[gold >= 0]
    commonest = np.full_like(gold, np.bincount(gold).argmax())
    f1, trivial = (
        measures.macro_f1(measures.evenly(len(gold)), gold, x).item() for x in (said, commonest)
    )
    others = f"{flagged[~is_rumour].mean():.0%}" if not is_rumour.all() else "-"
    print(
        f"{name:<44}{len(gold):>8}{f1:>10.3f}{trivial:>9.3f}{(said == 1).mean():>12.0%}"
        f"{flagged[is_rumour].mean():>17.0%}{others:>16}"
    )


def _without_usual(scorer: Scorer) -> Scorer:
    return replace(scorer, encoder=replace(scorer.encoder, usual_authors=(UNKNOWN, UNKNOWN)))


def _absent(post: CompactPost) -> CompactPost:
    return post._replace(verified=None, followers=None)


def main(corpora: list[Path], study: Path = Path("build/study")) -> None:
    """Score PHEME by a study's fold bundles, and RumourEval's other threads by a new network."""
    conversations, index = read_corpora(corpora)[0], read_folds(study)
    assert index is not None
    pheme = [c for c in conversations if c.corpus == "pheme"]
    scorers = {f.name: load_bundle(bundle_of(study, f)).scorer for f in index.folds}
    scored, rng = [(scorers[c.event], c) for c in pheme], random.Random(0)
    posts = [post for c in pheme for post in c.compact_posts()]
    pools = [
        [p for p in posts if (p.parent_id is None) == is_source] for is_source in (False, True)
    ]

    def another(post: CompactPost) -> CompactPost:
        other = rng.choice(pools[post.parent_id is None])
        return post._replace(verified=other.verified, followers=other.followers)

    print(f"{'':<44} Rumours  Macro-F1  Trivial  Said false  Rumours flagged  Others flagged")
    show("PHEME as it is", scored)
    show("  a random post's author", scored, another)
    show("  no author, read as zeros", [(_without_usual(s), c) for s, c in scored], _absent)
    show("  no author, read as the usual one", scored, _absent)
    show(
        "  200 followers, as on a small server",
        scored,
        lambda p: _absent(p)._replace(followers=200),
    )

    ids, recipe = {c.id for c in pheme}, Recipe()
    rest = [c for c in conversations if c.corpus == "rumoureval" and c.id not in ids]
    reddit = [c for c in rest if c.posts[0].platform == "reddit"]
    others = [c for c in conversations if c.corpus != "pheme" and c not in reddit]
    examples = TrainingCorpora(pheme, others).without([])
    scorer = assemble("", Trainer(recipe).train(examples, recipe), examples, None, recipe).scorer
    show("Reddit, never trained on", [(scorer, c) for c in reddit])
    show("  authors read as zeros", [(_without_usual(scorer), c) for c in reddit])
    stances = [
        (STANCES.index(c.stances[post.id]), softmax.argmax())
        for c in reddit
        for post, softmax in zip(
            c.posts, scorer.score_growing(c.compact_posts()).stance, strict=True
        )
        if post.id in c.stances
    ]
    gold, said = np.array(stances).T
    even, comment = measures.evenly(len(gold)), np.full_like(gold, STANCES.index("comment"))
    f1, trivial = (measures.macro_f1(even, gold, x).item() for x in (said, comment))
    print(f"Stance of its {len(gold):,} posts: macro-F1 {f1:.3f}; always comment {trivial:.3f}")


if __name__ == "__main__":
    typer.run(main)
