"""Fitting a page to a limit, by building the real page and measuring it.

`fits` is usually `call.fits`, which measures a whole result, message included, in the form that the client gets. So no
handler guesses how large its envelope is, or whether it is sent as JSON or as text.
"""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import TypeVar

from pydantic_core import to_json

Item = TypeVar("Item")
Page = TypeVar("Page")

# A search ends once it is this close to the best amount. Up to a few hundred items, that is exact.
_PRECISION = 1 / 256
_FIRST_BATCH = 256


def fit(build: Callable[[int], Page], most: int, fits: Callable[[Page], bool], *, least: int = 0) -> Page:
    """The page for the largest amount, up to `most`, that fits. The page for `least` is given even if it does not.

    `build` makes the page for an amount of items, bytes or characters. It runs several times, so it must have no
    effect that cannot be repeated. A page that holds everything costs one build.
    """
    whole = build(most)
    if most <= least or fits(whole):
        return whole
    best = None
    fitting, too_much = least, most
    while too_much - fitting > max(1, fitting * _PRECISION):
        amount = (fitting + too_much) // 2
        page = build(amount)
        if fits(page):
            best, fitting = page, amount
        else:
            too_much = amount
    return build(least) if best is None else best


def fit_items(build: Callable[[list[Item]], Page], items: Iterable[Item], fits: Callable[[Page], bool]) -> Page:
    """The page of as many leading items as fit, and of at least one. A lazy `items` is drawn on only as needed."""
    source = iter(items)
    drawn: list[Item] = []
    wanted = _FIRST_BATCH
    while True:
        drawn += islice(source, wanted - len(drawn))
        if len(drawn) < wanted or not fits(build(drawn)):
            break
        wanted *= 2
    return fit(lambda count: build(drawn[:count]), len(drawn), fits, least=1)


def leading_items(items: Iterable[Item], room: int) -> list[Item]:
    """The first items that take at most `room` bytes of JSON, and at least one: a list's share of a larger result."""
    return fit_items(list, items, lambda shown: len(to_json(shown)) <= room)
