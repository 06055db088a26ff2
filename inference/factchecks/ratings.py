"""What a publisher's rating finds, where its words make that plain."""

# ruff: noqa: RUF001

import re
from functools import lru_cache
from typing import Literal
from unicodedata import combining, normalize

RatingClass = Literal["true", "false", "mixed", "unknown"]

# A line or more for each of: English, Spanish, Portuguese, French, German, Italian and Dutch, the
# Nordic languages, central Europe, Cyrillic and Greek, Turkish, right-to-left scripts, and Asia.
_FALSE = """
    false, fake, fake news, false news, false claim, false information, not true, untrue, wrong,
    incorrect, not correct, inaccurate, not accurate, hoax, scam, fabricated, fabricated content,
    fabricated news, fiction, pants on fire, pants fire, four pinocchios, 4 pinocchios, debunked,
    completely false, totally false, entirely false, blatant lie, lie, altered, altered photo,
    altered image, altered video, altered media, doctored, manipulated, manipulated media,
    manipulated content, manipulated image, manipulated video, miscaptioned, misattributed,
    incorrect attribution, fake quote, not legit, myth, deepfake,
    falso, falsa, es falso, bulo, es un bulo, noticia falsa, mentira, incorrecto, no es cierto,
    no es verdad, montaje, manipulado, alterado, timo, estafa, contenido falso,
    errado, incorreto, boato, montagem, golpe, não é verdade, é fake,
    faux, fausse, c'est faux, infox, intox, canular, arnaque, photomontage, fausse information,
    falsch, frei erfunden, erfunden, fälschung, gefälscht, manipuliert, stimmt nicht, unwahr,
    falschmeldung, falschbehauptung, falsches zitat, nicht wahr,
    bufala, notizia falsa, panzana pazzesca, onwaar, onjuist, niet waar, nep, vals,
    falsk, falskt, feil, helt feil, faktisk helt feil, forkert, väärin, epätosi,
    fałsz, fałszywe, nieprawda, nepravda, hamis, fals, netočno, netačno, neistina, lažno,
    lažna vijest, lažna vest, melas, aplami,
    фейк, ложь, неправда, брехня, невярно, лажно, невистина, ψευδές, ψευδής ισχυρισμός, ψέμα,
    yanlış, yalan, sahte, uydurma, doğru değil,
    زائف, خطأ, خاطئ, كاذب, مزيف, مفبرك, غير صحيح, نادرست, جعلی, شاخدار, جھوٹ, غلط, לא נכון, שקר,
    गलत, झूठ, फर्जी, असत्य, মিথ্যা, ভুয়া, ভুল, ভুয়ো, தவறு, பொய், తప్పు, ಸುಳ್ಳು, തെറ്റ്, ખોટું, खोटे,
    錯誤, 错误, 不實, 不实, 假, 謠言, 谣言, 虛假, 虚假, 誤り, 虚偽, 거짓, 전혀 사실 아님, 사실 아님,
    salah, hoaks, keliru, palsu, tidak benar, konten palsu, hindi totoo, peke, ปลอม, ข่าวปลอม, เท็จ,
    uongo, si kweli
"""
_TRUE = """
    true, correct, accurate, correct attribution, legit, geppetto checkmark, completely true,
    verdadero, verdadera, verdad, cierto, es cierto, es verdad, es verdadero, correcto,
    verdadeiro, verdadeira, verdade, correto, fato, é fato, é verdade,
    vrai, vraie, c'est vrai, richtig, wahr, stimmt, korrekt, vero, waar, juist, klopt,
    sant, sandt, helt sant, faktisk helt sant, totta, tosi,
    prawda, pravda, igaz, adevărat, točno, tačno, istina, tiesa,
    правда, вярно, вистина, αληθές, αλήθεια, doğru, صحيح, درست, سچ, נכון,
    सच, सही, सत्य, সত্য, உண்மை, నిజం, 正確, 正确, 屬實, 属实, 真實, 真实, 사실, benar, totoo, จริง,
    ข่าวจริง, kweli
"""
_MIXED = """
    mixed, mixture, half true, half false, half truth, half right, mostly true, mostly false,
    partly true, partly false, partially true, partially false, partially correct, partly correct,
    mostly correct, mostly accurate, mostly inaccurate, barely true, largely true, largely false,
    misleading, misleading content, missing context, needs context, lacks context, out of context,
    false context, exaggerated, exaggeration, exaggerates, understated, distorts the facts,
    cherry picks, spins the facts, not the whole story, imprecise, true but, true but misleading,
    one pinocchio, two pinocchios, three pinocchios, 1 pinocchio, 2 pinocchios, 3 pinocchios,
    engañoso, engañosa, es engañoso, verdad a medias, media verdad, parcialmente falso,
    parcialmente verdadero, verdadero pero, falta contexto, sin contexto, fuera de contexto,
    exagerado, impreciso, mayormente falso, mayormente verdadero,
    enganoso, enganosa, enganador, distorcido, fora de contexto, sem contexto, descontextualizado,
    verdadeiro mas, parcialmente verdadeiro, subestimado, não é bem assim,
    trompeur, trompeuse, partiellement faux, partiellement vrai, plutôt faux, plutôt vrai,
    en partie faux, en partie vrai, contexte manquant, manque de contexte, hors contexte, exagéré,
    irreführend, teilweise falsch, teils falsch, teilweise richtig, größtenteils falsch,
    größtenteils richtig, fehlender kontext, falscher kontext, halbwahr, übertrieben,
    fuorviante, parzialmente falso, parzialmente vero, fuori contesto, contesto mancante,
    misleidend, half waar, deels waar, deels onwaar, grotendeels waar, grotendeels onwaar,
    delvis feil, delvis sant, faktisk delvis feil, faktisk delvis sant, vilseledande, misvisende,
    manipulacja, częściowy fałsz, półprawda, brak kontekstu, zavádějící, zavádzajúce, félrevezető,
    înșelător, parțial adevărat, parțial fals, poluistina, djelomično netočno,
    полуправда, манипуляция, маніпуляція, напівправда, подвеждащо, παραπλανητικό,
    yanıltıcı, karma, kısmen doğru, kısmen yanlış,
    مضلل, زائف جزئياً, صحيح جزئياً, گمراه کننده, نیمه درست, گمراہ کن, מטעה, חצי נכון,
    भ्रामक, आधा सच, বিভ্রান্তিকর, আংশিক মিথ্যা, 部分錯誤, 部分错误, 誤導, 误导, ミスリード,
    절반의 사실, 대체로 사실, 대체로 사실 아님, menyesatkan, sesat, sebagian benar, บิดเบือน
"""
_INTRODUCTION = re.compile(r"^\W*(?:our )?(?:rating|verdict|ruling|conclusion|fact.?check) *:")
_END_OF_LABEL = re.compile(r"[.:!。।]\s|[。：]|\s[-\u2013\u2014|]\s")
_LONGEST = 2_000


def _fold(words: str) -> str:
    """Leave letters and digits, with no case or accents."""
    parts = normalize("NFKD", words.casefold().replace("\u0131", "i"))
    # The vowel signs of Indian scripts are neither letters nor accents.
    return "".join(
        part
        for part in parts
        if part.isalnum() or ("\u0900" < part < "\u0e80" and not combining(part))
    )


_LABELS: dict[RatingClass, str] = {"false": _FALSE, "true": _TRUE, "mixed": _MIXED}
_CLASSES = {_fold(label): name for name, labels in _LABELS.items() for label in labels.split(",")}


@lru_cache(maxsize=4096)
def finding_of(rating: str | None) -> RatingClass:
    """Classify a rating that is a known label, or a sentence that a label other than true opens.

    Anything else is unknown: publishers' numbers run either way, and prose may negate any word.
    """
    words = _INTRODUCTION.sub("", (rating or "")[:_LONGEST].lower())
    first, *rest = _END_OF_LABEL.split(words, maxsplit=1)
    if re.search("[?\u061f\uff1f]", first):
        return "unknown"
    if whole := _CLASSES.get(_fold(words)):
        return whole
    opening = _CLASSES.get(_fold(first), "unknown")
    is_contradicted = rest and _CLASSES.get(_fold(rest[0]), opening) != opening
    return "unknown" if opening == "true" or is_contradicted else opening
