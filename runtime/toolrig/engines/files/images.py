"""Images in a form and size that models accept."""

import io
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from toolrig.base.errors import ToolError
from toolrig.base.results import Image

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

MAX_SIDE = 2_000
# Model APIs take 5 MB of base64.
MAX_BYTES = 3_750_000

_MIME_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "GIF": "image/gif", "WEBP": "image/webp"}
_MOST_PIXELS = 80_000_000
_PIXELS_PER_TOKEN = 750
_ORIENTATION_TAG = 0x0112


@dataclass(frozen=True, slots=True)
class FittedImage:
    image: Image
    width: int
    height: int
    original_width: int
    original_height: int

    @property
    def estimated_tokens(self) -> int:
        return math.ceil(self.width * self.height / _PIXELS_PER_TOKEN)


def fit_image(data: bytes, *, max_side: int = MAX_SIDE, max_bytes: int = MAX_BYTES) -> FittedImage:
    """An image that already fits keeps its bytes. This blocks: run it in a thread."""
    from PIL import Image as pillow
    from PIL import UnidentifiedImageError

    try:
        with pillow.open(io.BytesIO(data), formats=list(_MIME_TYPES)) as picture:
            if picture.width * picture.height > _MOST_PIXELS:
                raise pillow.DecompressionBombError
            picture.load()
            return _fitted(picture, data, max_side, max_bytes)
    except pillow.DecompressionBombError as error:
        raise ToolError("too_large", f"The image has over {_MOST_PIXELS:,} pixels. Crop or shrink it first.") from error
    except UnidentifiedImageError as error:
        raise ToolError("not_an_image", "This is not a PNG, JPEG, GIF or WebP image. Convert it first.") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise ToolError("not_an_image", f"The image is damaged: {error}.") from error


def _fitted(picture: "Picture", data: bytes, max_side: int, max_bytes: int) -> FittedImage:
    from PIL import ImageOps

    # Many cameras write JPEG files that Pillow calls MPO.
    kind = picture.format if picture.format in _MIME_TYPES else "JPEG"
    plain = picture.getexif().get(_ORIENTATION_TAG, 1) == 1 and not getattr(picture, "is_animated", False)
    if plain and picture.mode != "CMYK" and max(picture.size) <= max_side and len(data) <= max_bytes:
        return FittedImage(Image(data, _MIME_TYPES[kind]), *picture.size, *picture.size)
    picture = ImageOps.exif_transpose(picture)
    original = picture.size
    if picture.mode.startswith("I"):
        # Converting 16-bit grey would clip it to white.
        picture = picture.point(lambda value: value * (1 / 256))
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    side = min(max_side, max(original))
    while side:
        picture.thumbnail((side, side))
        for form in ("JPEG",) if kind == "JPEG" else ("PNG", "WEBP"):
            buffer = io.BytesIO()
            picture.save(buffer, form, quality=85)
            if buffer.tell() <= max_bytes:
                return FittedImage(Image(buffer.getvalue(), _MIME_TYPES[form]), *picture.size, *original)
        side = side * 3 // 4
    raise ToolError("too_large", f"No image fits in {max_bytes} bytes.")
