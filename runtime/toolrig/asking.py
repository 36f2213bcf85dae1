"""A released import path, for packs that put a question to a person."""

from toolrig.core.asking import Answer, Question

__all__ = ["Answer", "Question"]
