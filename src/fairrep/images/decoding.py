"""Image files as 8-bit RGB squares, whatever their depth and transparency."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import imagecodecs
import numpy as np
import pandas as pd
from PIL import Image, ImageOps
from PIL.ExifTags import Base as Tag

Levels = tuple[float, float]  # the values that become black and white
DARKEST = 1 / 16  # of the way to white: an image that stays below it has lost its content
LIGHT = 224  # a drawing with nothing darker would not show on white


def find_levels(paths: Sequence[Path]) -> dict[Path, Levels]:
    """Black and white for each image of over 8 bits, whose file does not say how many it uses.

    Images of one pixel type share their levels, so that a dark one stays darker than a light one.
    """
    rows = []
    for path in dict.fromkeys(paths):
        with _opened(path) as image:
            if (values := _deep_values(image, path)) is not None:
                if not np.isfinite(values).all():
                    raise ValueError("some pixels are NaN or infinite")
                colours = values[..., :3]
                rows.append((path, values.dtype.name, float(colours.min()), float(colours.max())))
    levels: dict[Path, Levels] = {}
    for _, images in pd.DataFrame(rows, columns=["path", "type", "low", "high"]).groupby("type"):
        low, high = images["low"].min(), images["high"].max()
        # From zero, unless that cuts values off, or leaves them all one grey as in a heat image.
        black = low if low < 0 or 0 < high - low < DARKEST * high else 0
        span = 2 ** np.ceil(np.log2(high - black or 1))
        lost = images[(images["low"] < images["high"]) & (images["high"] < black + DARKEST * span)]
        if len(lost):
            dark, light = lost.iloc[0], images.loc[images["high"].idxmax()]
            raise ValueError(
                f"{dark['path']} would be black: its values reach {dark['high']:g}, and those of "
                f"{light['path']} reach {light['high']:g}. Save all on one scale, or in 8 bits"
            )
        levels |= dict.fromkeys(images["path"], (black, black + span))
    return levels


def read_square(path: Path, side: int, levels: Levels | None) -> np.ndarray:
    """The upright image's centre square, as (3, side, side) bytes."""
    with _opened(path) as image:
        values = _deep_values(image, path)
        shallow = image if values is None or not levels else _in_8_bits(values, levels, image)
        square = ImageOps.fit(_opaque(ImageOps.exif_transpose(shallow)), (side, side))
    return np.asarray(square).transpose(2, 0, 1)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            yield image
    # Decoders raise all of these, and few of them name the file.
    except (OSError, ValueError, RuntimeError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError(f"{path} cannot be read as an image: {error}") from error


def _deep_values(image: Image.Image, path: Path) -> np.ndarray | None:
    """(h, w, channels) values, or None where they have at most 8 bits."""
    if image.mode.startswith(("I", "F")):
        return np.atleast_3d(np.asarray(image))
    # Of 16-bit colour, Pillow keeps the high byte alone, which is nearly empty in 12-bit data.
    if image.format == "PNG" and (content := path.read_bytes())[24] == 16:
        values = imagecodecs.png_decode(content)
        return values[..., [0, 0, 0, 1]] if values.shape[2] == 2 else values
    if image.format == "TIFF" and image.mode in ("RGB", "RGBA"):
        tags = image.getexif()
        if np.max(tags[Tag.BitsPerSample]) == 16:
            values = imagecodecs.tiff_decode(path.read_bytes())
            return np.moveaxis(values, 0, 2) if tags.get(Tag.PlanarConfiguration) == 2 else values
    return None


def _in_8_bits(values: np.ndarray, levels: Levels, original: Image.Image) -> Image.Image:
    black, white = map(float, levels)
    scaled = (values.astype(float) - black) * 256 / (white - black)
    scaled[..., 3:] = values[..., 3:] / 256  # opacity has the full range
    pixels = scaled.clip(0, 255).astype(np.uint8)
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    image.getexif()[Tag.Orientation] = original.getexif().get(Tag.Orientation, 1)
    return image


def _opaque(image: Image.Image) -> Image.Image:
    """Dropping the opacity would show the colour under it, often that of the drawing itself."""
    if not image.has_transparency_data:
        return image.convert("RGB")
    drawing = image.convert("RGBA")
    shown = np.asarray(drawing.convert("L"))[np.asarray(drawing.getchannel("A")) > 0]
    ground = Image.new("RGBA", image.size, "black" if (shown >= LIGHT).all() else "white")
    return Image.alpha_composite(ground, drawing).convert("RGB")
