"""Telling a text that repeats a claim from one that questions or debunks it."""

import re

from rumourwatch.inference.claims.features import Attitude
from rumourwatch.inference.factchecks.pairs import CheckedClaim, share_meant
from rumourwatch.inference.factchecks.text import split_sentences
from rumourwatch.inference.factchecks.wording import LEAST_CONTENT, Wording, fold


def _any_of(phrases: str) -> str:
    return rf"\b(?:{'|'.join(each.strip() for each in phrases.split(','))})\b"


# These are matched against folded words with one space between them.
_UNTRUE = _any_of(
    r"""hoax(?:es)?, fakes?(?! (?:news )?media), faked, false(?! flag), untrue, bogus, baseless,
    unfounded, fabricated, photoshopped, doctored, miscaptioned, satire, myth, urban legend, lie,
    scam, nonsense, made up,
    misinformation, disinformation, misleading, fals[oa]s?, bulos?, boatos?,
    mentira, enganos[oa], faux, fausses?, intox, infox, canular, bufala, falsch(?:e[mnrs]?)?,
    falschung, falschmeldung, gefalscht\w*, erfunden"""
)
_IS = _any_of("is, are, was, were, s, its, as, more, this, es, son, e, sao, est, sont, ist, sind")
_REPORT = _any_of(
    r"""rumou?r\w*, claims?, reports?, story, stories, articles?, photos?, pictures?, images?,
    videos?, tweets?, posts?, captions?, quotes?, messages?, about, that, que, sobre, dass"""
)
_DEBUNKING = re.compile(
    # By itself "fake" is mostly an insult, so it must be said of the claim.
    rf"^{_UNTRUE}|{_UNTRUE}$|{_IS} (?:(?!not )\w+ ){{0,3}}{_UNTRUE}|{_UNTRUE} {_REPORT}|"
    + _any_of(
        r"""debunk\w*, fact ?check\w*, denies, den(?:y|ied) (?:that|reports|rumou?rs|claims),
        no (?:evidence|truth|proof|such), never (?:happened|said), contrary to, falsely claim\w*,
        (?:not|isn't|aren't|wasn't) (?:true|real|accurate|correct), stop (?:sharing|spreading),
        despite (?:\w+ )?(?:rumou?rs|claims), (?:don't|do not) (?:fall for|believe th(?:e|is)),
        desm[ie]+nt\w+, (?:no es|nao e|non e) (?:cierto|verdad|verdade|vero|real), pas vrai,
        no hay (?:pruebas|evidencia), dementi, smenti\w+, widerlegt, dementiert, faktencheck,
        stimmt nicht, nicht wahr, keine (?:belege|beweise)"""
    )
)
_INSISTING = re.compile(
    rf"\b(?:not|isn't|no|no es|nao e|pas|keine?|nicht) (?:an? |un[ae]? |um )?{_UNTRUE}"
    rf"|{_UNTRUE} but\b"
)
_ASKING = re.compile(
    _any_of(
        r"""is (?:it|this|that) (?:true|real|fake|a hoax), true or (?:false|not), real or fake,
        (?:can|could) (?:\w+ )?(?:confirm|verify), es (?:cierto|verdad), e verdade, est ce vrai,
        stimmt (?:das|es), e vero"""
    )
)
_WARNING = re.compile(
    r"(?:(?:please|warning|urgent) )?(?:don'?t|do not|never)|why \w+ (?:nobody|no)"
)
_CALLS_UNTRUE = re.compile(_UNTRUE)
_OPENING_NO = re.compile(r"\W*(?:no|nope|nein|non|n[aã]o|wrong)\s*[,!]", re.IGNORECASE)
_NEGATORS = {
    "en": "not no never cannot neither nor nobody none isnt dont doesnt didnt wasnt wont cant",
    "es": "no nunca jamas ningun ninguna nadie tampoco",
    "pt": "nao nunca jamais nenhum nenhuma ninguem",
    "fr": "pas jamais aucun aucune",
    "de": "nicht nie niemals kein keine keinen keiner niemand",
    "it": "non mai nessun nessuno nessuna",
}
_ASIDES = frozenset(
    ["believe", "tell", "want", "forget", "only", "just", "joke", "wonder", "kidding"]
)
"""After these, a "not" is about something else, as in "they won't tell you"."""
_NEGATION_REACH, _RESTATES = 2, 0.35


def attitude_to(text: Wording, whole: Wording, checked: CheckedClaim) -> Attitude:
    """Say what a text does with a claim. `text` is the part of `whole` that matched."""
    claim = checked.claim
    sentences = [Wording(each, text.language) for each in split_sentences(text.text)] or [text]
    nearest = max(sentences, key=claim.shared)
    said = [_folded(each.words) for each in sentences]
    if whole is not text:  # A warning about a pasted message stands before it.
        said.append(_folded(whole.words[:20]))
    if _OPENING_NO.match(nearest.text) or _OPENING_NO.match(whole.text):
        return "asserts" if _negations(claim) else "denies"
    if "?" in whole.text and any(map(_ASKING.search, said)):
        return "questions"
    said = [_INSISTING.sub("", each) for each in said]
    if _CALLS_UNTRUE.search(_folded(claim.words)):  # To repeat the claim, a text must say so too.
        said = [_CALLS_UNTRUE.sub("", each) for each in said]
    is_debunk = not _DEBUNKING.search(_CALLS_UNTRUE.sub("", _folded(claim.words))) and any(
        map(_DEBUNKING.search, said)
    )
    if is_debunk or _contradicts(nearest, claim):
        return "denies"
    return "questions" if nearest.text.endswith("?") and "!" not in nearest.text else "asserts"


def has_negation(text: Wording) -> bool:
    """Say whether a text says "not" of anything, other than in a warning or an aside."""
    return bool(_negations(_without_insisting(text)))


def _without_insisting(text: Wording) -> Wording:
    """Leave out phrases such as "not a hoax", whose "not" denies nothing."""
    return Wording(_INSISTING.sub("", _folded(text.words)), text.language)


def _folded(words: list[str]) -> str:
    return " ".join(map(fold, words))


def _contradicts(sentence: Wording, claim: Wording) -> bool:
    """Say whether two texts say much the same, but that one of them says "not"."""
    ours, theirs = _negations(_without_insisting(sentence)), _negations(claim)
    if bool(ours) == bool(theirs):
        return False
    if sentence.language != claim.language:
        return len(sentence.words) <= 2 * len(claim.words)
    if share_meant(claim, sentence) < _RESTATES or share_meant(sentence, claim) < _RESTATES:
        return False
    if ours:
        return any(not claim.weights.keys().isdisjoint(reach) for reach in ours)
    return any(reach and sentence.weights.keys() >= set(reach) for reach in theirs)


def _negations(wording: Wording) -> list[list[int]]:
    """List, for each "not", the terms of the next words that have some weight."""
    negators, found = _NEGATORS.get(wording.language, "").split(), []
    for n, word in enumerate(map(fold, wording.words)):
        is_aside = _folded(wording.words[n + 1 : n + 2]) in _ASIDES
        is_aside = is_aside or _folded(wording.words[max(n - 1, 0) : n]) == "with"
        is_warning = _WARNING.fullmatch(_folded(wording.words[: n + 1]) if n < 3 else "")
        if (word in negators or word.endswith("n't")) and not (is_aside or is_warning):
            following = wording.sequence[n + 1 : n + 4] or wording.sequence[max(n - 2, 0) : n]
            content = [term for term in following if wording.weights[term] >= LEAST_CONTENT]
            found.append(content[:_NEGATION_REACH])
    return found
