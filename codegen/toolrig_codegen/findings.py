"""What `lint` and `breaking` find, and the waivers that let one finding pass."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from toolrig_codegen.documents import Steps
from toolrig_codegen.model import Pack
from toolrig_codegen.problems import Place


@dataclass(frozen=True, order=True, slots=True)
class Finding:
    place: Place
    rule: str
    cause: str
    # What it is about, as a waiver names it: `buy`, `buy.input.count`, `Receipt.total`.
    subject: str

    def __str__(self) -> str:
        return f"{self.place}: {self.rule} {self.cause}"


def subject_of(steps: Steps) -> str:
    """The subject of what these keys of a spec file lead to."""
    names = list(steps[1:2])
    for before, step in pairwise(steps[1:]):
        is_side = len(names) == 1 and step in ("input", "output")
        if is_side or before == "properties":
            names.append(step)
    return ".".join(map(str, names))


def without_waived(pack: Pack, findings: Iterable[Finding]) -> list[Finding]:
    waived = {(waiver.rule, waiver.subject) for waiver in pack.waivers}
    return sorted({finding for finding in findings if (finding.rule, finding.subject) not in waived})


def waiver_entries(findings: Iterable[Finding], reason: str = "") -> str:
    """YAML for a spec file. It does not load until each entry has a reason."""
    quoted = partial(json.dumps, ensure_ascii=False)
    entries = [f"  - {{rule: {one.rule}, for: {quoted(one.subject)}, reason: {quoted(reason)}}}" for one in findings]
    return "\n".join(["waivers:", *dict.fromkeys(entries)])
