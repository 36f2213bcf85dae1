from collections.abc import Iterable

from toolrig.catalog.packs import Pack


def known_scopes(packs: Iterable[Pack]) -> dict[str, str]:
    """Each scope of these packs, with its meaning."""
    return {name: meaning for pack in packs for name, meaning in pack.read("vocabulary.json")["scopes"].items()}
