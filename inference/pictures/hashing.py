"""From a picture's file to its fingerprint, with ImageHash's pHash."""

import warnings
from io import BytesIO
from itertools import product

import numpy as np
from imagehash import phash
from PIL import Image, ImageOps

from rumourwatch.inference.errors import PictureError
from rumourwatch.inference.pictures.fingerprint import FINE_SIDE, VIEW_SIDE, Fingerprint
from rumourwatch.inference.pictures.layout import (
    is_blank,
    is_nearly_empty,
    text_area,
    text_share,
    without_borders,
)

MAX_PIXELS = 40_000_000
_FORMATS = "JPEG", "PNG", "WEBP", "GIF", "AVIF"
_WORKING_SIDE, _LEAST_SIDE, _TEXT_SHARE = 512, 32, 0.25

_Cut = tuple[float, float]
"""The shares that are cut off the two ends of one direction."""
_NONE = 0, 0


def _one_way(*cuts: _Cut) -> list[tuple[_Cut, _Cut]]:
    return [*product(cuts, [_NONE]), *product([_NONE], cuts)]


def _all_round(*shares: float) -> list[tuple[_Cut, _Cut]]:
    return [((share, share), (share, share)) for share in shares]


_LIGHT = [(start, end) for start in (0, 0.05, 0.1) for end in (0, 0.05, 0.1)]
_CROPS = dict.fromkeys(
    [
        *_all_round(0.05, 0.1),
        *_one_way((0, 0.15), (0.15, 0), (0.125, 0.125)),  # Up to here, `MAIN_VIEWS`.
        *_one_way((0, 0.2), (0.2, 0), (0.167, 0.167)),
        *_all_round(0.025, 0.075, 0.125, 0.15),
        *list(product(_LIGHT, _LIGHT))[1:],
    ]
)
"""Across and down. One hash bears a crop of about 3%, so a crop must come near one of these."""


def fingerprint_of(content: bytes) -> Fingerprint:
    """Hash a picture's file, or raise `PictureError`. Of an animation, the first frame counts."""
    grey = _decoded(content)
    main = without_borders(grey)
    if min(main.size) < _LEAST_SIDE or is_blank(grey) or is_blank(main):
        raise PictureError("it is too small or too plain to be recognised")
    is_text = text_share(main) >= _TEXT_SHARE
    fine = _hash(grey, FINE_SIDE) + _hash(text_area(main) if is_text else main, FINE_SIDE)
    if is_nearly_empty(main):
        return Fingerprint(fine, b"", is_text)
    small = main.resize((_WORKING_SIDE // 2,) * 2)
    whole = _hash(small, VIEW_SIDE) + _hash(ImageOps.mirror(small), VIEW_SIDE)
    crops = b"".join(_hash(small, VIEW_SIDE, *crop) for crop in _CROPS)
    return Fingerprint(fine, whole + crops, is_text)


def _decoded(content: bytes) -> Image.Image:
    """Give a small grey picture, upright and on white. Its size is checked before unpacking."""
    too_large = PictureError(f"it has over {MAX_PIXELS:,} pixels")
    try:
        with warnings.catch_warnings(action="ignore"):
            picture: Image.Image = Image.open(BytesIO(content), formats=_FORMATS)
            if picture.width * picture.height > MAX_PIXELS:
                raise too_large
            picture.draft("L", (2 * _WORKING_SIDE,) * 2)
            ImageOps.exif_transpose(picture, in_place=True)
            if picture.mode == "I;16":
                picture = picture.point(lambda level: level / 257)
            picture = picture.convert("LA" if picture.has_transparency_data else "L")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, RuntimeError):
        raise PictureError(f"it is damaged, or is none of {', '.join(_FORMATS)}") from None
    picture.thumbnail((_WORKING_SIDE, _WORKING_SIDE))
    grey = Image.new("L", picture.size, 255)
    grey.paste(picture, mask=picture if picture.mode == "LA" else None)
    return grey


def _hash(grey: Image.Image, side: int, across: _Cut = _NONE, down: _Cut = _NONE) -> bytes:
    width, height = grey.size
    box = across[0] * width, down[0] * height, (1 - across[1]) * width, (1 - down[1]) * height
    view = grey.resize((4 * side, 4 * side), Image.Resampling.BILINEAR, box)  # As pHash reads it.
    return np.packbits(phash(view, side).hash).tobytes()
