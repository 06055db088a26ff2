"""Fingerprints of pictures that the tests draw."""

import struct
import zlib
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from pydantic import TypeAdapter, ValidationError

from rumourwatch.inference.errors import PictureError
from rumourwatch.inference.pictures.fingerprint import Fingerprint
from rumourwatch.inference.pictures.hashing import fingerprint_of
from rumourwatch.inference.pictures.index import PictureIndex
from tests.pictures import LAYOUTS, cropped, encoded, resized, scene, screenshot

SCENE = scene(1)


@cache
def drawn(seed):
    return fingerprint_of(encoded(scene(seed)))


def on_its_side(picture):
    exif = Image.Exif()
    exif[274] = 6  # To be turned clockwise when it is shown.
    return encoded(picture.rotate(90, expand=True), exif=exif)


def in_a_post(picture):
    post = Image.new("RGB", (720, 800), "white")
    post.paste(screenshot(0, "post").crop((0, 0, 720, 260)))
    post.paste(picture, (40, 280))
    return encoded(post)


def clear_border(picture):
    return encoded(ImageOps.expand(picture.convert("RGBA"), 60, (255, 0, 0, 0)), "PNG")


def sixteen_bits(picture):
    return encoded(Image.fromarray(np.asarray(picture.convert("L"), np.uint16) * 257), "PNG")


ALTERATIONS = {
    "recompressed": lambda p: encoded(p, quality=15),
    "resized": lambda p: encoded(resized(p, 0.3)),
    "cropped": lambda p: encoded(cropped(p, 0.08, 0.02, 0.04, 0.1)),
    "squared": lambda p: encoded(ImageOps.fit(p, (300, 300))),
    "one side cut": lambda p: encoded(cropped(p, 0, 0, 0, 0.17)),
    "mirrored and cropped": lambda p: encoded(ImageOps.mirror(cropped(p, *[0.05] * 4))),
    "in bars": lambda p: encoded(ImageOps.expand(p, (0, 150), "black")),
    **{f.__name__: f for f in (on_its_side, in_a_post, clear_border, sixteen_bits)},
    **{
        name: lambda p, name=name: encoded(resized(p, 0.5), name)
        for name in ("GIF", "WEBP", "AVIF")
    },
}


@pytest.mark.parametrize("alter", ALTERATIONS.values(), ids=ALTERATIONS)
def test_an_altered_picture_finds_its_original_alone_and_is_found_by_it(alter):
    altered, index = fingerprint_of(alter(SCENE)), PictureIndex()
    for seed in range(12):
        index.add(seed, drawn(seed))
    assert index.find(altered) == [1]
    index.add("altered", altered)
    assert set(index.find(drawn(1))) == {1, "altered"}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_screenshot_matches_its_copy_and_no_other_text_in_that_layout(layout):
    pictures, index = [screenshot(seed, layout) for seed in range(4)], PictureIndex()
    originals = [fingerprint_of(encoded(each)) for each in pictures]
    assert not any(one.matches(other) for one, other in combinations(originals, 2))
    for seed, each in enumerate(originals):
        index.add(seed, each)
    assert index.find(fingerprint_of(encoded(resized(pictures[2], 0.6), quality=40))) == [2]


@pytest.mark.parametrize("layout", ["page", "card", "chat"])
def test_a_screenshot_is_found_with_its_coloured_margins_cropped(layout):
    whole = screenshot(0, layout)
    cut = cropped(whole, 0.03, 0.02, 0, 0.03)
    assert fingerprint_of(encoded(cut)).matches(fingerprint_of(encoded(whole)))


def test_two_pictures_in_one_frame_do_not_match():
    one, other = (fingerprint_of(in_a_post(scene(seed))) for seed in (1, 2))
    assert not one.matches(other)


def speck():
    picture = Image.new("L", (600, 400), 128)
    ImageDraw.Draw(picture).text((520, 380), "example", 255)
    return picture


@pytest.mark.parametrize(
    "picture",
    [
        Image.new("RGB", (600, 400), "white"),
        Image.fromarray(np.random.default_rng(0).integers(0, 12, (400, 600), dtype=np.uint8)),
        Image.linear_gradient("L"),
        Image.linear_gradient("L").point(lambda level: level // 86 * 100),
        speck(),
        SCENE.resize((16, 16)),
        SCENE.resize((9000, 1)),
    ],
    ids=["white", "night", "gradient", "stripes", "speck", "tiny", "line"],
)
def test_a_picture_with_nothing_to_recognise_has_no_fingerprint(picture):
    with pytest.raises(PictureError, match="too small or too plain"):
        fingerprint_of(encoded(picture))


def claiming(side):
    """Give a small PNG whose header says that it is huge."""
    content = encoded(Image.new("L", (8, 8)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        *((claiming(side), "over 40,000,000 pixels") for side in (7000, 10_000, 60_000)),
        *((encoded(SCENE, name)[:2000], "damaged") for name in ("JPEG", "PNG", "WEBP", "GIF")),
        (encoded(SCENE, "TIFF"), "none of JPEG"),
        (b"<svg/>", "none of JPEG"),
        (b"", "damaged"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_a_huge_broken_or_unusual_file_is_refused(content, cause):
    with pytest.raises(PictureError, match=cause):
        fingerprint_of(content)


def test_an_index_grows_replaces_and_forgets():
    index = PictureIndex()
    for key in range(150):
        index.add(key, drawn(key % 3))
    for key in range(140):
        index.discard(key)
    index.add(141, drawn(1))
    assert [sorted(index.find(drawn(seed))) for seed in (0, 1)] == [
        [144, 147],
        [141, 142, 145, 148],
    ]


def test_a_fingerprint_is_stored_as_json_and_checked_when_read():
    adapter = TypeAdapter(Fingerprint)
    assert adapter.validate_json(adapter.dump_json(drawn(1))) == drawn(1)
    with pytest.raises(ValidationError, match="wrong length"):
        adapter.validate_json('{"fine": "AAAA", "views": "", "is_text": false}')
