"""Invented pictures, and the alterations that a picture meets as it is passed on."""

import random
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.web import CALM, HEATED

WORDS = " ".join([*CALM, *HEATED]).split()
LAYOUTS = "post", "dark post", "page", "card", "chat"


def scene(seed, size=(640, 480)):
    """Draw clouds of colour, with detail at every scale, as a photograph has."""
    rng, total = np.random.default_rng(seed), 0
    for cells in 3, 6, 12, 24, 48, 96:
        noise = Image.fromarray(rng.integers(0, 256, (cells, cells, 3), dtype=np.uint8))
        total += (np.asarray(noise.resize(size, Image.Resampling.BICUBIC)) - 128.0) / cells**0.4
    return Image.fromarray(np.clip(total + 128, 0, 255).astype(np.uint8))


def screenshot(seed, layout):
    """Draw random words in one of `LAYOUTS`. All else is the same for every seed."""
    rng, is_dark = random.Random(f"{layout}{seed}"), layout in ("dark post", "card")
    picture = Image.new("RGB", (720, 480), "#15202b" if is_dark else "white")
    if layout == "card":
        picture = Image.linear_gradient("L").resize(picture.size).point(lambda v: 40 + v // 3)
        picture = picture.convert("RGB")
    draw, ink = ImageDraw.Draw(picture), "white" if is_dark else "black"

    def write(x, y, lines, size, width):
        font = ImageFont.load_default(size)
        for n in range(lines):
            line = ""
            while font.getlength(longer := f"{line}{rng.choice(WORDS)} ") < width:
                line = longer
            draw.text((x, y + n * size * 1.4), line, ink, font)

    if layout == "page":
        draw.rectangle((0, 0, 720, 70), "#b80000")
        draw.text((40, 15), "THE AVERLY TIMES", "white", ImageFont.load_default(36))
        write(40, 100, 16, 16, 640)
    elif layout == "card":
        write(90, 150, 3, 42, 560)
    elif layout == "chat":
        draw.rectangle((0, 0, 720, 60), "#075e54")
        for n, x in enumerate((40, 240, 40)):
            draw.rounded_rectangle((x, 90 + 125 * n, x + 440, 190 + 125 * n), 16, "#c5e8b0")
            write(x + 15, 105 + 125 * n, 2, 22, 410)
    else:
        picture.paste(scene(0, (80, 80)), (50, 50))
        draw.text((150, 55), "Mira Vale\n@miravale", ink, ImageFont.load_default(28))
        write(50, 170, 2 if is_dark else 4, 28, 620)
        draw.line((50, 370, 670, 370), "grey", 2)
        draw.text((50, 390), "9:30   Reply   Repost   Like", "grey", ImageFont.load_default(24))
    return picture


def cropped(picture, left, top, right, bottom):
    """Cut a share off each side."""
    width, height = picture.size
    return picture.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))


def resized(picture, scale):
    return picture.resize((round(scale * picture.width), round(scale * picture.height)))


def encoded(picture, format="JPEG", **options):
    picture.save(content := BytesIO(), format, **options)
    return content.getvalue()
