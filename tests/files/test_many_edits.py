"""Many changes in one call give what the same changes give one at a time, at a cost that grows linearly."""

import random
import threading
from types import SimpleNamespace

import pytest

from tests.support.waiting import wait_for
from toolrig import Caller, ToolError
from toolrig.engines.files import Document
from toolrig_handlers.files import draft, editing, patches
from toolrig_handlers.files.patches.hunks import apply_hunks


def numbered(count, ending="\r\n"):
    return "".join(f"    value_{number} = {number}{ending}" for number in range(count))


def changes(count):
    return [(f"value_{20 * number} = {20 * number}\n", f"other_{number} = 0\n") for number in range(count)]


def by_edits(document, pairs, every=False):
    edits = [SimpleNamespace(old=old, new=new, replace_all=every) for old, new in pairs]
    return editing.apply_edits(document, edits, fuzzy=True).document


def by_fuzzy_edits(document, pairs):
    return by_edits(document, [(f"\t{old}", new) for old, new in pairs])


def by_blocks(document, pairs, indent=""):
    text = "".join(f"f\n<<<<<<< SEARCH\n{indent}{old}=======\n{new}>>>>>>> REPLACE\n" for old, new in pairs)
    [patch] = patches.parse(text)
    return apply_hunks(document, patch)


@pytest.mark.parametrize("seed", range(24))
def test_changes_together_are_as_changes_in_turn(monkeypatch, seed):
    monkeypatch.setattr(draft, "_BLOCK_CHARACTERS", 40)
    chance = random.Random(seed)
    endings = [["\n"], ["\r\n"], ["\n", "\r\n"], ["\r"]][seed % 4]
    kind = ("edits", "every", "blocks")[seed % 3]
    apply = by_blocks if kind == "blocks" else lambda document, pairs: by_edits(document, pairs, kind == "every")

    def line():
        return chance.choice(["", "}", "  é", *(f"{pad}w{chance.randrange(300)};" for pad in ("", "", "  ", "\t"))])

    source = "".join(line() + chance.choice(endings) for _ in range(200)) + chance.choice(["", "end"])
    first = current = Document.parse("f", source.encode())
    pairs, refusals = [], []
    while len(pairs) < 40 or not refusals:
        lines = current.text.split("\n")
        at = chance.randrange(len(lines))
        old = "".join(each + "\n" for each in lines[at : at + chance.choice([1, 2, 6])])
        new = "".join(line() + "\n" for _ in range(chance.randrange(8)))
        if kind != "blocks":
            old = chance.choice([old, old[1:-1], "\n" + old, old.replace("\n", " \n")]) or "none"
            new = chance.choice([new, new[:-1]])
        if kind == "every" and len(old.strip()) < 2:
            continue
        try:
            current = apply(current, [(old, new)])
            pairs.append((old, new))
        except ToolError as error:
            refusals.append(([*pairs, (old, new)], error))
    assert apply(first, pairs).source == current.source
    for refused, alone in refusals[-3:]:
        with pytest.raises(ToolError) as together:
            apply(first, refused)
        assert (together.value.code, together.value.data) == (alone.code, alone.data)


@pytest.mark.parametrize(
    "apply", [by_edits, by_fuzzy_edits, lambda document, pairs: by_blocks(document, pairs, "    ")]
)
def test_ten_times_the_edits_on_ten_times_the_file_handle_ten_times_the_text(monkeypatch, apply):
    handled, make = [], Document.__init__

    def counting(self, *arguments, **fields):
        make(self, *arguments, **fields)
        handled[-1] += len(self.source)

    monkeypatch.setattr(Document, "__init__", counting)
    for count in (100, 1_000):
        handled.append(0)
        edited = apply(Document.parse("f", numbered(20 * count).encode()), changes(count))
        assert edited.source.count("other_") == count
    assert handled[1] < 12 * handled[0]


@pytest.mark.parametrize("tool", ["file_edit", "file_patch"])
def test_a_cancelled_call_stops_between_edits(rig, put, monkeypatch, tool):
    path = put("f", before := numbered(2_000).encode())
    begun, resume, spans_for = [], threading.Event(), draft.Draft.spans_for

    def pausing(self, quote):
        begun.append(quote)
        resume.wait(60)
        return spans_for(self, quote)

    async def cancel(call):
        call.cancel()
        resume.set()

    async def start():
        return rig.runtime.spawn(rig.runtime.invoke(tool, arguments, Caller("test")))

    monkeypatch.setattr(draft.Draft, "spans_for", pausing)
    arguments = {"path": "f", "edits": [{"old": old, "new": new} for old, new in changes(100)]}
    if tool == "file_patch":
        blocks = (f"f\n<<<<<<< SEARCH\n    {old}=======\n{new}>>>>>>> REPLACE\n" for old, new in changes(100))
        arguments = {"patch": "".join(blocks)}
    call = rig.run(start)
    wait_for(lambda: begun)
    rig.run(cancel, call)
    wait_for(call.done)
    assert (call.cancelled(), len(begun), path.read_bytes()) == (True, 1, before)


def test_a_miss_finds_the_nearest_line_deep_in_a_large_file(rig, put):
    put("f", numbered(100_000))
    miss = rig.fails("no_match", "file_edit", path="f", edits=[{"old": "value_87654 = 87655", "new": ""}])
    assert miss.data["nearest"]["start_line"] == 87_655
