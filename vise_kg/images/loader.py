"""The one image loader. It gives the picture that a viewer would show, whatever the file is called."""

import contextlib
import io
import math
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from vise_kg.errors import ViseError, require_extra
from vise_kg.files.locations import PathLike

ImageSource: TypeAlias = PathLike | bytes

MAX_PIXELS = 178_000_000
RAW_SUFFIXES = frozenset(
    [".3fr", ".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw"]
)
# Pillow has further readers, but one of them hands the file to Ghostscript.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "JPEG2000", "PPM", "PSD")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1")
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# LibRaw numbers the turns differently from EXIF.
_RAW_ORIENTATIONS = {3: 3, 5: 8, 6: 6}

# Pillow warns of damaged metadata without naming the file, and of sizes that are within our limit.
warnings.filterwarnings("ignore", module=r"PIL\.")


class UnreadableImageError(ViseError):
    """A file that is missing, is not a picture, is damaged or is too large."""

    def __init__(self, source: ImageSource, cause: str) -> None:
        super().__init__("The image" if isinstance(source, bytes) else str(source), cause)
        self.cause = cause

    def __str__(self) -> str:
        return ": ".join(self.args)


def load_image(source: ImageSource, min_side: int | None = None) -> Image.Image:
    """The upright RGB picture in a file or in bytes. Raises UnreadableImageError.

    With `min_side`, a large JPEG is decoded at a reduced size whose short side is still that long.
    """
    with open_image(source) as image:
        if min_side:
            scale = min_side / min(image.size)
            image.draft("RGB", (math.ceil(image.width * scale), math.ceil(image.height * scale)))
        image.load()
        turn = _UPRIGHT.get(_orientation(image))
        picture = _to_rgb(image)
        return picture if turn is None else picture.transpose(turn)


@contextlib.contextmanager
def open_image(source: ImageSource) -> Iterator[Image.Image]:
    """The file as Pillow opens it, not yet decoded, for its size and metadata. Raises UnreadableImageError."""
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as stream:
            head = stream.read(12)
            if not head:
                raise UnreadableImageError(source, "the file is empty")
            stream.seek(0)
            if not isinstance(source, bytes) and Path(source).suffix.lower() in RAW_SUFFIXES:
                image = _raw_preview(stream)
            else:
                image = Image.open(stream, formats=_formats(head))
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except UnreadableImageError:
        raise
    except UnidentifiedImageError as error:
        raise UnreadableImageError(source, "not a picture") from error
    except Image.DecompressionBombError as error:
        raise UnreadableImageError(source, f"over the limit of {MAX_PIXELS:,} pixels") from error
    except Exception as error:  # Decoders raise all sorts on damaged files.
        raise UnreadableImageError(source, getattr(error, "strerror", None) or str(error) or "damaged") from error


def _formats(head: bytes) -> tuple[str, ...]:
    if head[8:] not in _HEIF_BRANDS:
        return _FORMATS
    import pillow_heif

    pillow_heif.register_heif_opener()
    return ("HEIF", "AVIF")


def _raw_preview(stream: io.BufferedIOBase) -> Image.Image:
    require_extra("raw", "rawpy")
    import rawpy

    with rawpy.imread(stream) as raw:
        preview, flip = raw.extract_thumb(), raw.sizes.flip
    is_jpeg = preview.format == rawpy.ThumbFormat.JPEG
    image = Image.open(io.BytesIO(preview.data)) if is_jpeg else Image.fromarray(preview.data)
    image.getexif()[ExifTags.Base.Orientation] = _RAW_ORIENTATIONS.get(flip, 1)
    return image


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Viewers show a picture whose EXIF is broken.
        return 1


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":  # Pillow would clip these to white.
        values = np.nan_to_num(np.asarray(image).astype(np.float32), copy=False)
        peak = float(values.max())
        white = 65535 if image.mode.startswith("I;16") else next((top for top in (1, 255, 65535) if peak <= top), peak)
        values *= 255 / white  # In place, since a scan may have a hundred million pixels.
        image = Image.fromarray(values.clip(0, 255, out=values).round(out=values).astype(np.uint8))
        del values
    if image.has_transparency_data:
        layer, canvas = image if image.mode == "RGBA" else image.convert("RGBA"), Image.new("RGB", image.size, "white")
        canvas.paste(layer, mask=layer)
        return canvas
    return image if image.mode == "RGB" else image.convert("RGB")
