"""Answers the server's requests, and keeps the elements of recent states."""

import base64
import io
import sys
from functools import cached_property

import xa11y
from PIL import Image

from toolrig import Model, ToolError
from toolrig_generated.models.desktop import GuiBounds, GuiListOutput, GuiStateInput
from toolrig_handlers.desktop.display import session_type
from toolrig_handlers.desktop.driver.elements import Tree
from toolrig_handlers.desktop.driver.gestures import Seen, perform
from toolrig_handlers.desktop.driver.screens import Screen
from toolrig_handlers.desktop.messages import Act, Done, ListWindows, Reading, ReadWindow

_KEPT_STATES = 64


class Desktop:
    def __init__(self, patience_s: float) -> None:
        self._patience_s = patience_s
        self._states: dict[str, Seen] = {}

    def serve(self, request: ListWindows | ReadWindow | Act) -> Model:
        match request:
            case ListWindows():
                return self._list()
            case ReadWindow():
                return self._read(request.state_id, request.wanted)
            case Act():
                if request.state_id not in self._states:
                    raise ToolError("stale_state", "The state is no longer held. Call gui_state again.")
                perform(self._screen, self._states[request.state_id], request.action)
                return Done()

    @cached_property
    def _screen(self) -> Screen:
        if session_type() == "x11":
            from toolrig_handlers.desktop.driver.x11 import X11Screen

            return X11Screen(self._patience_s)
        return Screen()

    def _list(self) -> GuiListOutput:
        return GuiListOutput(
            backend=self._screen.backend,
            platform=sys.platform,
            session_type=session_type() or "",
            windows=self._screen.windows(),
            monitors=self._screen.monitors(),
            capabilities=self._screen.capabilities(),
        )

    def _read(self, state_id: str, wanted: GuiStateInput) -> Reading:
        screen = self._screen
        window = screen.window(wanted.window_id)
        tree, notes, png = Tree(), [], None
        if wanted.include_elements:
            if root := screen.accessible(window):
                tree.read(root, window.bounds, wanted.max_elements, wanted.max_depth)
                if tree.truncated:
                    notes.append("More elements lie beyond max_elements or max_depth.")
            else:
                notes.append("This window offers no accessibility elements. Use coordinates.")
        if wanted.screenshot:
            try:
                png = base64.b64encode(self._capture(window.bounds)).decode()
                if not window.active:
                    notes.append("The window is not in front, so others may cover it. The action `focus` raises it.")
            except (xa11y.XA11yError, ToolError) as error:
                notes.append(f"No screenshot was taken: {error}")
        self._states[state_id] = Seen(window, tree)
        if len(self._states) > _KEPT_STATES:
            del self._states[next(iter(self._states))]
        return Reading(
            backend=screen.backend,
            window=window,
            capabilities=screen.capabilities(),
            elements=tree.elements,
            truncated=tree.truncated,
            png_base64=png,
            notes=notes,
        )

    def _capture(self, bounds: GuiBounds) -> bytes:
        """One pixel for each of the window's points, so that a place in the image is a place to click."""
        part = self._screen.on_screen(bounds)
        shot = xa11y.screenshot(region=(part.x, part.y, part.width, part.height))
        pixels = Image.frombytes("RGBA", (shot.width, shot.height), shot.pixels).convert("RGB")
        canvas = Image.new("RGB", (bounds.width, bounds.height))
        canvas.paste(pixels.resize((part.width, part.height)), (part.x - bounds.x, part.y - bounds.y))
        png = io.BytesIO()
        canvas.save(png, "PNG", compress_level=3)
        return png.getvalue()
