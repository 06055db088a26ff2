"""What a grey picture is made of: borders and captions, lines of text, or nothing."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

_BLACK, _WHITE, _NOISE = 45, 225, 24
"""In grey levels: a border's colours, and how far JPEG disturbs it."""
_STROKE, _GRAIN = 40, 8
"""The least contrast of a letter, and of any texture."""


def without_borders(grey: Image.Image) -> Image.Image:
    """Cut off dark or light margins and, if one block fills most of the rest, what is around it."""
    levels = np.asarray(grey)
    rows = _main_rows(levels)
    columns = _main_rows(levels[rows].T)
    return Image.fromarray(levels[rows, columns])


def is_blank(grey: Image.Image) -> bool:
    """Say whether there is too little to recognise: one colour, a gradient, stripes or a speck."""
    return bool(np.mean(_detail(grey) > 4) < 0.05)


def is_nearly_empty(grey: Image.Image) -> bool:
    """Say whether the detail is crowded into one sixteenth, as with a branch against the sky."""
    blocks = _detail(grey).reshape(4, 8, 4, 8).sum(axis=(1, 3))
    return bool(blocks.max() >= 0.4 * blocks.sum())


def text_share(grey: Image.Image) -> float:
    """Give the share of a picture's texture that is in thin bands of sharp edges, as text is."""
    steps = _steps(grey.resize((384, 384)))
    strokes, texture = (np.count_nonzero(steps > least, axis=1) for least in (_STROKE, _GRAIN))
    bands = _runs(ndimage.binary_dilation(strokes > max(strokes.max() / 5, 12)))
    lines = [band for band in bands if 5 <= _length(band) <= 0.3 * len(steps)]
    lines = [line for line in lines if 3 * strokes[line].sum() > texture[line].sum()]
    return float(sum(texture[line].sum() for line in lines) / max(texture.sum(), 1))


def text_area(grey: Image.Image) -> Image.Image:
    """Cut a picture down to its sharp edges, whatever the colours of its margins."""
    return grey.crop(Image.fromarray(_steps(grey) > 2 * _STROKE).getbbox())


def _steps(grey: Image.Image) -> NDArray[np.int16]:
    """Measure how much the level changes across each pixel."""
    levels = np.pad(np.asarray(grey, np.int16), ((0, 0), (1, 1)), "edge")
    steps: NDArray[np.int16] = np.abs(levels[:, 2:] - levels[:, :-2])
    return steps


def _detail(grey: Image.Image) -> NDArray[np.int32]:
    """Measure, on a grid of 32 by 32, how much the level changes both across and down."""
    levels = np.asarray(grey.resize((33, 33), Image.Resampling.BOX), np.int32)
    return np.square(np.diff(np.diff(levels, axis=0), axis=1))


def _main_rows(levels: NDArray[np.uint8]) -> slice:
    low, high = levels.min(axis=1), levels.max(axis=1)
    is_border = (high - low <= _NOISE) & ((low <= _BLACK) | (high >= _WHITE))
    if not (blocks := _runs(~is_border)):
        return slice(None)
    largest = max(blocks, key=_length)
    if _length(largest) >= max(0.6 * np.count_nonzero(~is_border), 0.3 * len(levels)):
        return largest
    return slice(blocks[0].start, blocks[-1].stop)


def _runs(flags: NDArray[np.bool_]) -> list[slice]:
    return [run for (run,) in ndimage.find_objects(ndimage.label(flags)[0])]


def _length(run: slice) -> int:
    return int(run.stop - run.start)
