"""Image files. Pillow says what a file holds; OpenCV decodes it, because it keeps 16 bits."""

import os
import warnings
from io import BufferedReader
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, TiffImagePlugin, UnidentifiedImageError

from edge.arrays import Array
from edge.errors import InkwatchError
from edge.frames.frame import Encoding, Frame, FrameError, describe_size
from edge.storage import reading, write_file

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
MAX_PIXELS = 80_000_000  # Above the largest common area-scan sensors, which have 65 million.
MAX_FILE_BYTES = 8 * MAX_PIXELS + 10_000_000  # Uncompressed 16-bit RGBA, and its metadata.

_PIECE_BYTES = 1_000_000
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP")
_COLOUR_MODES = ("RGB", "RGBA", "RGBX", "P", "PA", "YCbCr")
_OTHER_SPACES = {"CMYK": "CMYK", "LAB": "Lab"}
_TOO_LARGE = f"more than the limit of {MAX_PIXELS // 10**6} megapixels"
_DAMAGED = "the file is truncated or damaged"

# Failures are reported once, by us.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def list_images(folder: Path) -> list[Path]:
    """The image files in a folder, sorted by name, without hidden ones."""
    try:
        return sorted(
            path
            for path in folder.iterdir()
            if path.suffix.lower() in IMAGE_SUFFIXES and path.name[0] != "." and not path.is_dir()
        )
    except OSError as error:
        raise InkwatchError(f"{folder}: cannot be listed: {error.strerror}") from error


def read_frame(path: Path, encoding: Encoding = Encoding.SRGB) -> Frame:
    """A file's pixels at their own bit depth, turned upright. Raises FrameError."""
    try:
        with reading(path, MAX_FILE_BYTES) as file:
            return Frame(_decode(file), encoding)
    except FrameError as error:
        raise FrameError(f"{path}: {error}") from error
    except InkwatchError as error:
        raise FrameError(str(error)) from error


def encode_image(pixels: Array, suffix: str) -> bytes:
    """BGR pixels as the content of a file of the kind that the suffix names."""
    suffix = suffix.lower()
    if suffix not in IMAGE_SUFFIXES:
        raise InkwatchError(f"a picture's name must end in one of {', '.join(IMAGE_SUFFIXES)}")
    return cv2.imencode(suffix, pixels)[1].tobytes()


def write_image(path: Path, pixels: Array) -> None:
    write_file(path, encode_image(pixels, path.suffix))


def _decode(file: BufferedReader) -> Array:
    has_alpha = _check_header(file)
    content = _content(file)
    if has_alpha:
        stored = _pixels(content, cv2.IMREAD_UNCHANGED)
        if stored.shape[2:] == (4,) and stored[..., 3].min() < np.iinfo(stored.dtype).max:
            raise FrameError("the picture has transparent pixels (alpha); flatten it")
    return _pixels(content, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)


def _content(file: BufferedReader) -> Array:
    """Read in pieces, since a kernel without preemption holds up the PLC's reply during a read."""
    content = np.empty(file.seek(0, os.SEEK_END), np.uint8)
    file.seek(0)
    pieces = np.array_split(content, len(content) // _PIECE_BYTES + 1)
    if not 0 < sum(file.readinto(piece.data) for piece in pieces) == len(content):
        raise FrameError(_DAMAGED)  # It has shrunk meanwhile.
    return content


def _pixels(content: Array, flags: int) -> Array:
    pixels = cv2.imdecode(content, flags)
    if pixels is None:
        raise FrameError(_DAMAGED)
    return pixels


def _check_header(file: BufferedReader) -> bool:
    """Refuse what OpenCV would misread or need not decode, and say if there is an alpha channel."""
    if not file.peek(1):
        raise FrameError("the file is empty")
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(file, formats=_FORMATS) as image,
        ):
            _check_kind(image)
            has_alpha = image.has_transparency_data
            image.verify()
            return has_alpha
    except Image.DecompressionBombError as error:
        raise FrameError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise FrameError("not a PNG, JPEG, TIFF or BMP image, or a truncated one") from error
    except (OSError, SyntaxError, ValueError, IndexError) as error:
        raise FrameError(_DAMAGED) from error


def _check_kind(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise FrameError(f"{describe_size(image.size)} is {_TOO_LARGE}")
    if image.mode not in _COLOUR_MODES:
        space = _OTHER_SPACES.get(image.mode, "greyscale")
        raise FrameError(f"the picture is {space}; it must be RGB, as the camera gave it")
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        planar = image.tag_v2.get(TiffImagePlugin.PLANAR_CONFIGURATION) == 2
        # OpenCV returns scrambled pixels for these, and no error.
        if planar and 16 in image.tag_v2.get(TiffImagePlugin.BITSPERSAMPLE, ()):
            raise FrameError("a planar 16-bit TIFF cannot be read; save it interleaved, or as PNG")
