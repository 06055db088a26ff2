"""The experiments of the paper's Tables 2 to 5, as far as a corpus allows each."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

import numpy as np
from sklearn.model_selection import StratifiedKFold

from rumourwatch.inference.arrays import Integers
from rumourwatch.training.controversy.calibration import training_pages
from rumourwatch.training.controversy.pages import Corpus

_FOLDS, _TOPICS = 5, 10


class Fold(NamedTuple):
    """Pages to train on, and pages to score."""

    train: Integers
    test: Integers


class Design(NamedTuple):
    """One experiment, as folds to train and test on. It gives one table of the report."""

    section: str
    title: str
    folds: list[Fold]


def designs(corpus: Corpus) -> list[Design]:
    """List the experiments that have enough pages of both labels to train on, and some to score."""
    sections = _in_domain, _rated, _across_time, _across_topics, _across_domains
    offered = [design for section in sections for design in section(corpus)]
    usable = (d._replace(folds=[f for f in d.folds if _is_usable(corpus, f)]) for d in offered)
    return [design for design in usable if design.folds]


def _is_usable(corpus: Corpus, fold: Fold) -> bool:
    return corpus.can_train_on(fold.train) and len(set(corpus.labels[fold.test])) == 2


def _whole(corpus: Corpus, name: str, test: Integers) -> list[Fold]:
    """Train on a set, less any page that is also among those to score."""
    train, pages = training_pages(corpus, name), corpus.pages
    scored = {key for n in test for key in (pages[n].page_id, pages[n].text) if key}
    return [Fold(train[[not {pages[n].page_id, pages[n].text} & scored for n in train]], test)]


def _matched(corpus: Corpus, name: str) -> Integers:
    own = corpus.sets[name]
    return np.asarray(own[corpus.column("matched")[own]])


def _in_domain(corpus: Corpus) -> Iterator[Design]:
    main = corpus.main()
    test = corpus.within(main, "test")
    yield Design("same", f"{main}: its test split", _whole(corpus, main, test))
    if corpus.can_train_on(own := _matched(corpus, main)):
        parts = StratifiedKFold(_FOLDS, shuffle=True, random_state=0).split(own, corpus.labels[own])
        folds = [Fold(own[train], own[test]) for train, test in parts]
        yield Design("same", f"{main}: length-matched, cross-validated", folds)


def _rated(corpus: Corpus) -> Iterator[Design]:
    main, years = corpus.main(), corpus.column("year")
    for name in corpus.rated:
        own = corpus.sets[name]
        if corpus.pages[own[0]].domain == "wikipedia":
            yield Design("rated", f"{main} to {name}", _whole(corpus, main, own))
            for year in sorted(found) if len(found := set(years[own]) - {None}) > 1 else ():
                folds = _whole(corpus, main, own[years[own] == year])
                yield Design("rated", f"{main} to {name}: text of {year}", folds)


def _across_time(corpus: Corpus) -> Iterator[Design]:
    main, *older = corpus.weak
    test = corpus.within(main, "test")
    for name in older:
        yield Design("time", f"{name} to {main}", _whole(corpus, name, test))
        # Two sets may differ more in how their pages were drawn than in time.
        ids = [{corpus.pages[n].page_id for n in corpus.sets[each]} for each in (name, main)]
        shared = ids[0] & ids[1] - {None}
        in_both = np.array([page.page_id in shared for page in corpus.pages])
        for each in main, name:
            [(train, _)] = _whole(corpus, each, test)
            fold = Fold(train[in_both[train]], test[in_both[test]])
            yield Design("time", f"Pages of both years: {each} to {main}", [fold])


def _across_topics(corpus: Corpus) -> Iterator[Design]:
    for name in corpus.weak:
        own = matched if len(matched := _matched(corpus, name)) else corpus.sets[name]
        pages = [corpus.pages[n] for n in own]
        counts = Counter(page.topic for page in pages if page.label and page.topic)
        topics = [topic for topic, _ in counts.most_common(_TOPICS)]
        if len(topics) < 2:
            continue
        # As in the paper, a negative with no topic goes to any fold.
        of_page = [
            p.topic or (None if p.label else topics[crc32(p.id.encode()) % len(topics)])
            for p in pages
        ]
        held_out = (np.array([each == topic for each in of_page]) for topic in topics)
        folds = [Fold(own[~out], own[out]) for out in held_out]
        how = "length-matched, " * bool(len(matched))
        yield Design("topics", f"{name}: {how}each of {len(topics)} topics held out", folds)


def _across_domains(corpus: Corpus) -> Iterator[Design]:
    main, on_web = corpus.main(), corpus.column("domain") == "web"
    for name, own in corpus.sets.items():
        tested = corpus.within(name, "test") if name in corpus.weak else own
        parts = {name: tested[on_web[tested]]}
        if name in corpus.rated and len(test := corpus.within(name, "test")) < len(own):
            parts[f"{name}'s test split"] = test[on_web[test]]
        for title, test in parts.items():
            [(train, _)] = _whole(corpus, main, test)
            yield Design("domains", f"Wikipedia to {title}", [Fold(train[~on_web[train]], test)])
