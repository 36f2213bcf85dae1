"""What the scripted model does, and what it must be shown."""

import json
import re
import shutil
from pathlib import Path

from PIL import Image

import toolrig
from tests.agent_clients.model_apis import LIST_TOOLS, CodeMode
from toolrig.catalog.catalog import Catalog
from toolrig.catalog.packs import load_packs

SOURCE = Path(toolrig.__file__).parent / "jail/workspace.py"
SILENCE_S = 70
# Long lines fill a page's bytes, short ones its lines, and quotes grow when they are escaped.
LONG_FILE = "".join(
    [
        *(f"{number}: {'the quick brown fox ' * 4}\n" for number in range(600)),
        *(f"{number}\n" for number in range(9000)),
        *(f'"{number}"\t"\\"\n' for number in range(3000)),
    ]
)


def prepare(workspace):
    shutil.copy(SOURCE, workspace / "source.py")
    (workspace / "app.py").write_text("port = 80\n")
    (workspace / "long.txt").write_text(LONG_FILE)
    Image.new("RGB", (64, 48), "teal").save(workspace / "teal.png")


def play(client, workspace, first_request, figures):
    """A generator. It yields each call as (tool, arguments), and is sent what the model was shown of its result."""
    in_code_mode = isinstance(client.api, CodeMode)

    def read(shown):
        """In code mode the text is inside the JSON that the script printed."""
        if not in_code_mode:
            return shown.text
        printed = json.loads(shown.text[shown.text.index("{") :])
        return "".join(block["text"] for block in printed["content"])

    if in_code_mode:
        offered = set(re.findall(r"mcp__toolrig__(\w+)", (yield LIST_TOOLS, {}).text))
    else:
        offered = set(first_request.tools)
        figures["tool list, bytes"] = len(json.dumps(list(first_request.tools.values()), separators=(",", ":")))
    listed = {tool["name"] for tool in Catalog(load_packs(), "full", results="text").descriptors()}
    assert offered == listed - set(client.drops), f"tools that differ: {sorted(offered ^ listed)}"
    figures["tools"] = len(offered)

    shown = yield "file_read", {"path": "source.py"}
    assert read(shown).count(SOURCE.read_text()) == 1, f"the source file was changed on its way: {shown.text[:500]}"
    growth = len(shown.text.encode()) / SOURCE.stat().st_size
    assert growth <= client.most_growth, f"the source file grew {growth:.3f} times"
    figures["source file, growth"] = round(growth, 3)

    shown = yield "file_edit", {"path": "app.py", "edits": [{"old": "80", "new": "8080"}]}
    assert "-port = 80\n+port = 8080\n" in read(shown) and "change_id=" in read(shown), shown.text
    assert (workspace / "app.py").read_text() == "port = 8080\n"

    shown = yield "file_read", {"path": "missing.txt"}
    assert shown.text.count("Error (not_found): missing.txt does not exist") == 1, shown.text

    shown = yield "image_view", {"path": "teal.png"}
    assert shown.images == 1 and "64x48" in shown.text and len(shown.text) < 500, shown

    line, lines, sizes = 1, LONG_FILE.splitlines(keepends=True), []
    while line <= len(lines):
        shown = yield "file_read", {"path": "long.txt", "start_line": line}
        going_on = re.search(r"^\[toolrig\].*start_line\D*(\d+)", read(shown), re.MULTILINE)
        following = int(going_on[1]) if going_on else len(lines) + 1
        assert following > line
        assert "".join(lines[line - 1 : following - 1]) in read(shown), f"the page from line {line} has a hole"
        line = following
        sizes.append(len(shown.text.encode()))
    assert len(sizes) > 1
    figures["pages"], figures["largest page, bytes"] = len(sizes), max(sizes)

    shown = yield "run_shell", {"command": f"sleep {SILENCE_S}; echo woke $((6 * 7))", "timeout_s": 300}
    assert "woke 42" in shown.text, shown.text
