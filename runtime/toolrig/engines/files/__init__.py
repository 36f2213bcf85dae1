"""Reading and changing users' files. These names are the API for other groups and for outside packs."""

from toolrig.engines.files import changes
from toolrig.engines.files.document import Document, Position, RangeEdit, Splice
from toolrig.engines.files.images import FittedImage, fit_image

__all__ = ["Document", "FittedImage", "Position", "RangeEdit", "Splice", "changes", "fit_image"]
