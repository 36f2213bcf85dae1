"""A released import path: how an outside pack reads and changes the user's files."""

from toolrig.engines.files import Document, FittedImage, Position, RangeEdit, Splice, changes, fit_image

__all__ = ["Document", "FittedImage", "Position", "RangeEdit", "Splice", "changes", "fit_image"]
