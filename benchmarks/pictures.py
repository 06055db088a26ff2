"""How often an altered picture is recognised, and how often another is taken for it."""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer
from imagehash import phash
from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

from benchmarks.tables import row, table
from rumourwatch.inference.errors import PictureError
from rumourwatch.inference.pictures.fingerprint import Fingerprint
from rumourwatch.inference.pictures.hashing import fingerprint_of
from rumourwatch.inference.pictures.index import PictureIndex
from tests.pictures import LAYOUTS, WORDS, cropped, encoded, resized, screenshot

_PLAIN_BITS = 10
"""Of one 64-bit pHash, the baseline."""
_HELD, _SCREENSHOTS = 20_000, 30
_rng = random.Random(0)


class Half(StrEnum):
    """Thresholds are chosen on `dev`, and `test` is reported."""

    dev = "dev"
    test = "test"


class Hashed(NamedTuple):
    """A file as each method sees it."""

    digest: int
    plain: int
    fingerprint: Fingerprint | None


def _hashed(content: bytes) -> Hashed:
    fingerprint = None
    with suppress(PictureError):
        fingerprint = fingerprint_of(content)
    return Hashed(hash(content), int(str(phash(Image.open(BytesIO(content)))), 16), fingerprint)


def _crop(most: float) -> Callable[[Image.Image], Image.Image]:
    return lambda picture: cropped(picture, *(_rng.uniform(0, most) for _ in range(4)))


def _one_side(picture: Image.Image) -> Image.Image:
    return cropped(picture, *_rng.sample([_rng.uniform(0.1, 0.2), 0, 0, 0], 4))


def _captioned(picture: Image.Image) -> Image.Image:
    picture, (width, height) = picture.copy(), picture.size
    words, font = " ".join(_rng.sample(WORDS, 3)).upper(), ImageFont.load_default(height / 12)
    draw = ImageDraw.Draw(picture)
    draw.text((width / 2, 0.9 * height), words, "white", font, "mm", stroke_width=2, stroke_fill=0)
    return picture


def _in_a_post(picture: Image.Image) -> Image.Image:
    post = Image.new("RGB", (720, 1000), "white")
    post.paste(screenshot(_rng.random(), "post").crop((0, 0, 720, 260)))
    post.paste(ImageOps.contain(picture, (620, 700)), (50, 280))
    return post


def _saved(alter: Callable[[Image.Image], Image.Image]) -> Callable[[Image.Image], bytes]:
    return lambda picture: encoded(alter(picture), quality=75)


_ALTERATIONS: dict[str, Callable[[Image.Image], bytes]] = {
    "JPEG at quality 20": lambda picture: encoded(picture, quality=20),
    "WebP at quality 50": lambda picture: encoded(picture, "WEBP", quality=50, method=0),
    "Half the size": _saved(lambda picture: resized(picture, 0.5)),
    "Up to 5% off each side": _saved(_crop(0.05)),
    "Up to 10% off each side": _saved(_crop(0.1)),
    "10% to 20% off one side": _saved(_one_side),
    "Up to 20% off each side": _saved(_crop(0.2)),
    "Up to 10% off, 60% size, quality 40": lambda p: encoded(
        resized(_crop(0.1)(p), 0.6), quality=40
    ),
    "Mirrored": _saved(ImageOps.mirror),
    "30% brighter": _saved(lambda picture: ImageEnhance.Brightness(picture).enhance(1.3)),
    "Black bars": _saved(lambda p: ImageOps.expand(p, (0, p.height // 5), "black")),
    "A caption over it": _saved(_captioned),
    "In a screenshot of a post": _saved(_in_a_post),
    "Turned by 5 degrees": _saved(lambda picture: picture.rotate(5, Image.Resampling.BILINEAR)),
}
_OF_TEXT = "JPEG at quality 20", "Half the size", "Up to 5% off each side"


def _parts(picture: Image.Image) -> Iterator[Image.Image]:
    """Give more pictures that no other photograph has: its ninths, and those upside down."""
    for across, down in product(range(3), repeat=2):
        part = cropped(picture, across / 3, down / 3, (2 - across) / 3, (2 - down) / 3)
        yield from (part, ImageOps.flip(part))


def _is_found(held: Fingerprint | None, asked: Fingerprint | None) -> bool:
    if not (held and asked):
        return False
    index: PictureIndex[int] = PictureIndex()
    index.add(0, held)
    return bool(index.find(asked))


def _hits(name: str, pairs: list[tuple[Hashed, Hashed]]) -> None:
    found = [
        (
            a.digest == b.digest,
            (a.plain ^ b.plain).bit_count() <= _PLAIN_BITS,
            _is_found(a.fingerprint, b.fingerprint),
        )
        for a, b in pairs
    ]
    row(name, f"{len(pairs):,}", *(f"{share:.0%}" for share in np.mean(found, axis=0)))


def _false_hits(name: str, groups: Iterable[Sequence[Hashed]]) -> None:
    """Compare every picture with those of every other group."""
    index: PictureIndex[tuple[int, int]] = PictureIndex()
    plain, pairs, by_plain, by_fingerprint = np.empty(0, np.uint64), 0, 0, 0
    for number, group in enumerate(groups):
        own = np.array([each.plain for each in group], np.uint64)
        pairs += len(own) * len(plain)
        by_plain += np.count_nonzero(np.bitwise_count(own[:, None] ^ plain) <= _PLAIN_BITS)
        plain = np.concatenate([plain, own])
        fingerprints = [each.fingerprint for each in group if each.fingerprint]
        by_fingerprint += sum(len(index.find(each)) for each in fingerprints)
        for n, each in enumerate(fingerprints):
            index.add((number, n), each)
    row(name, f"{pairs:,}", f"{by_plain:,}", f"{by_fingerprint:,}")


def _speed(files: list[Path], held: list[Fingerprint], asked: list[Fingerprint]) -> None:
    index: PictureIndex[int] = PictureIndex()
    for n in range(_HELD):
        index.add(n, held[n % len(held)])
    table("CPU time", "Step", "ms")
    began = time.process_time()
    for file in files:
        with suppress(PictureError):
            fingerprint_of(file.read_bytes())
    row("A fingerprint", 1000 * (time.process_time() - began) / len(files))
    began = time.process_time()
    for each in asked:
        index.find(each)
    row(f"A search of {_HELD:,}", 1000 * (time.process_time() - began) / len(asked))


def main(photographs: Path, half: Half = Half.test) -> None:
    """Alter every other file in a folder of photographs, which must all differ."""
    first = int(half is Half.test)
    files = sorted(photographs.iterdir())[first::2]
    pictures = [Image.open(file).convert("RGB") for file in files]
    originals = [_hashed(file.read_bytes()) for file in files]
    altered = {name: [_hashed(f(p)) for p in pictures] for name, f in _ALTERATIONS.items()}
    seeds = range(first, 2 * _SCREENSHOTS, 2)
    texts = [screenshot(seed, layout) for layout in LAYOUTS for seed in seeds]
    text_originals = [_hashed(encoded(text, "PNG")) for text in texts]
    altered_texts = {name: [_hashed(_ALTERATIONS[name](t)) for t in texts] for name in _OF_TEXT}

    table("Hits", "Alteration", "Pictures", "Same bytes", "One pHash", "Fingerprint")
    for name, copies in altered.items():
        _hits(name, list(zip(originals, copies, strict=True)))
    both = zip(altered["Up to 5% off each side"], altered["Up to 10% off each side"], strict=True)
    _hits("Both cropped, by up to 5% and 10%", list(both))
    for name, copies in altered_texts.items():
        _hits(f"Text: {name}", list(zip(text_originals, copies, strict=True)))

    table("False hits", "Different pictures", "Pairs", "One pHash", "Fingerprint")
    _false_hits("Photographs", [[each] for each in originals])
    _false_hits("The same, with altered copies", zip(originals, *altered.values(), strict=True))
    _false_hits("Texts, with copies", zip(text_originals, *altered_texts.values(), strict=True))
    parts = [[_hashed(encoded(part, quality=90)) for part in _parts(p)] for p in pictures]
    _false_hits("Ninths of photographs", parts)
    held = [each.fingerprint for group in parts for each in group if each.fingerprint]
    _speed(files, held, [each.fingerprint for each in originals if each.fingerprint])


if __name__ == "__main__":
    typer.run(main)
