"""Telling a text that repeats a claim from one that questions or debunks it."""

import re

from rumourwatch.inference.claims.features import Attitude
from rumourwatch.inference.factchecks.pairs import CheckedClaim
from rumourwatch.inference.factchecks.text import split_sentences
from rumourwatch.inference.factchecks.wording import LEAST_CONTENT, Wording, fold


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(each.strip() for each in phrases.split(','))})\b")


# These are matched against folded words with one space between them.
_DEBUNKING = _any_of(
    r"""hoax(?:es)?, debunk\w*, fakes?(?! (?:news )?media), faked, false(?:ly)?(?! flag), untrue,
    bogus, baseless, unfounded, fabricated, photoshopped, doctored, miscaptioned, satire, myth,
    urban legend, misinformation, disinformation, misleading, fact check\w*, factcheck\w*,
    denie[sd], refute[sd], no (?:evidence|truth|proof|such), never (?:happened|said),
    (?:not|isn't|aren't|wasn't) (?:true|real|accurate|correct), contrary to,
    despite (?:\w+ )?(?:rumou?rs|claims),
    (?:is|it s|this s) a (?:scam|lie), (?:don't|do not) (?:fall for|believe the|believe this),
    stop (?:sharing|spreading), fals[oa]s?, falsamente, bulos?, boatos?, mentira, desm[ie]+nt\w+,
    enganos[oa], (?:no es|nao e|non e) (?:cierto|verdad|verdade|vero|real),
    no hay (?:pruebas|evidencia),
    faux, fausses?, intox, infox, canular, dement(?:i|ent)?, pas vrai, bufala, smenti\w+,
    falsch\w*, falschung, gefalscht\w*, widerlegt, dementiert, faktencheck, erfunden,
    stimmt nicht, nicht wahr, keine (?:belege|beweise)"""
)
_INSISTING = re.compile(
    r"\b(?:not|isn't|no|no es|nao e|pas|keine?|nicht) (?:an? |un[ae]? |um )?(?:hoax|fake|satire"
    r"|myth|lie|scam|photoshopped|fals[oa]|bulo|boato|mentira|canular|falschung)\b"
)
_ASKING = _any_of(
    r"""is (?:it|this|that) (?:true|real|fake|a hoax), true or (?:false|not), real or fake,
    (?:can|could) (?:\w+ )?(?:confirm|verify), es (?:cierto|verdad), e verdade, est ce vrai,
    stimmt (?:das|es), e vero"""
)
_OPENING_NO = re.compile(r"\W*(?:no|nope|nein|non|n[aã]o)\s*[,:]", re.IGNORECASE)
_NEGATORS = {
    "en": "not no never cannot neither nor nobody none isnt dont doesnt didnt wasnt wont cant",
    "es": "no nunca jamas ningun ninguna nadie tampoco",
    "pt": "nao nunca jamais nenhum nenhuma ninguem",
    "fr": "pas jamais aucun aucune",
    "de": "nicht nie niemals kein keine keinen keiner niemand",
    "it": "non mai nessun nessuno nessuna",
}
_NEGATION_REACH = 2


def attitude_to(text: Wording, whole: Wording, checked: CheckedClaim) -> Attitude:
    """Say what a text does with a claim. `text` is the part of `whole` that matched."""
    claim = checked.claim
    said, claimed = (" ".join(map(fold, each.words)) for each in (text, claim))
    if whole is not text:  # A warning about a pasted message stands before it, or after.
        said = " ".join([*map(fold, whole.words[:20]), said, *map(fold, whole.words[-12:])])
    if "?" in whole.text and _ASKING.search(said) and not _OPENING_NO.match(text.text):
        return "questions"
    cues = set(_DEBUNKING.findall(_INSISTING.sub("", said)))
    own = _DEBUNKING.findall(claimed)
    is_translated = text.language != claim.language
    if len(cues) > len(own) if is_translated else cues - set(own):
        return "denies"
    sentences = [Wording(each, text.language) for each in split_sentences(text.text)] or [text]
    sentence = max(sentences, key=claim.shared)
    if _OPENING_NO.match(sentence.text) or _contradicts(sentence, claim):
        return "denies"
    return "questions" if sentence.text.endswith("?") and "!" not in sentence.text else "asserts"


def _contradicts(sentence: Wording, claim: Wording) -> bool:
    """Say whether one of the two, and only one, says "not" of words that both have."""
    ours, theirs = _negations(sentence), _negations(claim)
    if bool(ours) == bool(theirs):
        return False
    if sentence.language != claim.language:
        return len(sentence.words) <= 2 * len(claim.words)
    if ours:
        return any(not claim.weights.keys().isdisjoint(reach) for reach in ours)
    return any(reach and sentence.weights.keys() >= set(reach) for reach in theirs)


def _negations(wording: Wording) -> list[list[int]]:
    """List, for each "not", the terms of the next words that have some weight."""
    negators, found = _NEGATORS.get(wording.language, "").split(), []
    for n, word in enumerate(map(fold, wording.words)):
        if word in negators or word.endswith("n't"):
            following = wording.sequence[n + 1 : n + 4] or wording.sequence[max(n - 2, 0) : n]
            content = [term for term in following if wording.weights[term] >= LEAST_CONTENT]
            found.append(content[:_NEGATION_REACH])
    return found
