"""Made-up prints of a photograph, its further derivatives, and what unrelated ones may share."""

import io
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

Random = np.random.Generator


def cropped(image: Image.Image, random: Random) -> Image.Image:
    """Keeps 65% to 90% of each side."""
    kept = random.uniform(0.65, 0.9, 2) * image.size
    left, top = random.uniform(0, 1, 2) * (image.size - kept)
    return image.crop((left, top, left + kept[0], top + kept[1]))


def mounted(image: Image.Image, random: Random) -> Image.Image:
    """On a ruled and lettered card, scanned up to three degrees askew."""
    colour = ((226, 214, 184), (150, 140, 120), (40, 36, 34))[random.integers(3)]
    margin = int(random.uniform(0.08, 0.22) * max(image.size))
    card = ImageOps.expand(image, (margin, margin, margin, margin * 3 // 2), colour)
    drawing, ink = ImageDraw.Draw(card), (120, 90, 40)
    drawing.rectangle((4, 4, card.width - 5, card.height - 5), outline=ink, width=2)
    drawing.text((margin, card.height - margin), "A. Lens, Photographer", ink, font_size=margin / 2)
    return card.rotate(random.uniform(-3, 3), Image.Resampling.BICUBIC, fillcolor=colour)


def toned(image: Image.Image, random: Random) -> Image.Image:
    """Sepia or blue, faded, lighter or darker, and a little soft."""
    dark, light = (("#3b2410", "#f3e2bf"), ("#10305a", "#e4eef5"))[random.integers(2)]
    gamma = 2 ** random.uniform(-0.6, 0.6)
    grey = image.convert("L").point(lambda level: 255 * (level / 255) ** gamma)
    return ImageOps.colorize(grey, dark, light).filter(ImageFilter.GaussianBlur(0.6))


def mirrored(image: Image.Image, random: Random) -> Image.Image:
    return ImageOps.mirror(image)


def smaller(image: Image.Image, random: Random) -> Image.Image:
    """35% to 60% of the size, but no less than 120 pixels long."""
    side = max(120, round(random.uniform(0.35, 0.6) * max(image.size)))
    return ImageOps.contain(image, (side, side), Image.Resampling.LANCZOS)


_CHANGES: dict[str, Callable[[Image.Image, Random], Image.Image]] = {
    change.__name__: change for change in (cropped, mirrored, toned, mounted, smaller)
}
KINDS = (*_CHANGES, "three at once")


def make_print(image: Image.Image, kind: str, random: Random) -> bytes:
    """A JPEG of middling quality."""
    names = [kind] if kind in _CHANGES else random.choice(list(_CHANGES), 3, replace=False).tolist()
    for name, change in _CHANGES.items():
        if name in names:
            image = change(image, random)
    return _saved(image, random)


def _saved(image: Image.Image, random: Random) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=int(random.integers(55, 85)))
    return buffer.getvalue()


def negative(image: Image.Image, random: Random) -> Image.Image:
    gamma = 2 ** random.uniform(-0.5, 0.5)
    return image.convert("L").point(lambda level: 255 - 255 * (level / 255) ** gamma).convert("RGB")


def _part(image: Image.Image, share: float, random: Random) -> tuple[int, int, int, int]:
    width, height = (round(share * side) for side in image.size)
    left, top = random.integers((image.width - width, image.height - height)).tolist()
    return left, top, left + width, top + height


def detail(image: Image.Image, random: Random) -> Image.Image:
    """30% of each side, from anywhere, be it bare sky, enlarged to the size of the whole."""
    return image.crop(_part(image, 0.3, random)).resize(image.size, Image.Resampling.BICUBIC)


def retouched(image: Image.Image, random: Random) -> Image.Image:
    """A sixteenth is cloned over."""
    image = image.copy()
    image.paste(image.crop(_part(image, 0.25, random)), _part(image, 0.25, random))
    return image


def squeezed(image: Image.Image, random: Random) -> Image.Image:
    """Smaller, and one side by 10% to 25% more than the other."""
    scales = 0.67 * random.permutation([1, random.uniform(0.75, 0.9)])
    return image.resize(np.rint(scales * image.size).astype(int).tolist())


def turned(image: Image.Image, random: Random) -> Image.Image:
    """By quarters, and up to ten degrees askew."""
    angle = 90 * random.integers(1, 4) + random.uniform(-10, 10)
    return image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def wide_mount(image: Image.Image, random: Random) -> Image.Image:
    """The print takes up a third to a half of the card's length."""
    colour = ((226, 214, 184), (150, 140, 120), (40, 36, 34))[random.integers(3)]
    margin = int(random.uniform(0.5, 1) * max(image.size))
    card = ImageOps.expand(image, margin, colour)
    drawing, ink, inset = ImageDraw.Draw(card), (120, 90, 40), margin // 5
    drawing.rectangle((inset, inset, card.width - inset, card.height - inset), None, ink, 4)
    drawing.text((margin, card.height - margin * 0.7), "A. Lens, Leeds", ink, font_size=margin / 4)
    return card


def page(prints: Sequence[Image.Image], random: Random) -> Image.Image:
    """Up to nine prints, a little askew, on black or cream paper."""
    columns = int(np.ceil(np.sqrt(len(prints))))
    colour = ((30, 28, 28), (232, 224, 204))[random.integers(2)]
    paper = Image.new("RGB", (460 * columns, 460 * -(-len(prints) // columns)), colour)
    for place, image in zip(random.permutation(len(prints)).tolist(), prints, strict=True):
        image = ImageOps.expand(ImageOps.contain(image, (400, 400)), 8, "white")
        image = image.rotate(
            random.uniform(-4, 4), Image.Resampling.BICUBIC, True, fillcolor=colour
        )
        row, column = divmod(place, columns)
        left, top = 460 * column + 230 - image.width // 2, 460 * row + 230 - image.height // 2
        paper.paste(image, (left, top))
    return paper


_FURTHER = ("negative", "detail", "retouched", "squeezed", "wide mount", "page")
_SLIGHT = ("mirrored", "turned", "toned", "smaller")
DERIVATIVES = (*_FURTHER, "cropped", "mounted", *_SLIGHT, "one and two slight", "two at once")


def make_derivative(
    image: Image.Image, kind: str, others: Sequence[Image.Image], random: Random
) -> bytes:
    """A JPEG of middling quality. One to eight of the `others` are beside it on a page."""
    names = [kind]
    if kind == "one and two slight":
        names = [random.choice(_FURTHER), *random.choice(_SLIGHT, 2, replace=False)]
    elif kind == "two at once":
        names = sorted(random.choice(_FURTHER, 2, replace=False), key=_FURTHER.index)
    further = (negative, detail, retouched, squeezed, turned, wide_mount)
    changes = _CHANGES | {change.__name__.replace("_", " "): change for change in further}
    changes["page"] = lambda one, random: page([one, *others[: random.integers(1, 9)]], random)
    for name in names:
        image = changes[name](image, random)
    return _saved(image, random)


SHARED = ("mount", "wide mount", "album", "watermark", "caption", "colour chart", "film border")


def make_stranger(prints: Sequence[Image.Image], shared: str, random: Random) -> bytes:
    """The first of four photographs, or all on an album's page, with what a collection shares."""
    fitted = [ImageOps.fit(each, (480, 360)) for each in prints]
    image, same = fitted[0], np.random.default_rng(0)
    if shared == "mount":
        image = mounted(image, same)
    elif shared == "wide mount":
        image = wide_mount(image, same)
    elif shared == "album":
        image = page(fitted, same)
    elif shared == "watermark":
        words, drawing = "COUNTY\nARCHIVES", ImageDraw.Draw(image, "RGBA")
        drawing.text((240, 180), words, (255, 255, 255, 150), anchor="mm", font_size=70)
    elif shared == "caption":
        image = ImageOps.expand(image, (0, 0, 0, 70), "white")
        words = f"Survey of the County, plate {random.integers(999)}\nNot to be reproduced"
        ImageDraw.Draw(image).text((20, 365), words, "black", font_size=26)
    elif shared == "colour chart":
        image = ImageOps.expand(image, (20, 20, 170, 20), "grey")
        drawing = ImageDraw.Draw(image)
        drawing.rectangle((515, 90, 659, 304), "black")
        for row, column in np.ndindex(6, 4):
            left, top = 520 + 35 * column, 95 + 35 * row
            drawing.rectangle((left, top, left + 29, top + 29), tuple(same.integers(256, size=3)))
    else:
        image = ImageOps.expand(image, (15, 70), "black")
        drawing = ImageDraw.Draw(image)
        for left in range(15, 500, 62):
            for top in (25, 440):
                drawing.rounded_rectangle((left, top, left + 28, top + 36), 6, "white")
        drawing.text((60, 2), "SAFETY FILM 5063      PAN 400", "orange", font_size=20)
    left, top, right, bottom = random.uniform(0, 0.02, 4) * max(image.size)  # no two scans alike
    return _saved(image.crop((left, top, image.width - right, image.height - bottom)), random)
