"""Carrying out one action in a window."""

import math
import time
from dataclasses import dataclass

import xa11y

from toolrig import ToolError
from toolrig.base.platforms import system
from toolrig_generated.models.desktop import GuiAction, GuiWindow
from toolrig_handlers.desktop.driver.elements import Tree
from toolrig_handlers.desktop.driver.screens import Screen
from toolrig_handlers.desktop.keys import chords

_DEFAULT_SCROLL = -3
# Well inside any desktop's time for a double click.
_BETWEEN_CLICKS_S = 0.06


@dataclass(frozen=True, slots=True)
class Seen:
    """A window as gui_state showed it."""

    window: GuiWindow
    tree: Tree


def perform(screen: Screen, seen: Seen, action: GuiAction) -> None:
    _Gesture(screen, seen, action).check_coordinates()
    screen.activate(screen.window(seen.window.id))
    # Raising a window may move it.
    gesture = _Gesture(screen, seen, action)
    gesture.check_coordinates()
    gesture.run()
    try:
        screen.settle(gesture.window)
    except ToolError as error:
        raise ToolError(error.code, f"The input was sent. {error.message}") from error


def _double_click(pointer: xa11y.InputSim, target: tuple[int, int]) -> None:
    if system.name == "linux":
        # An X11 window manager holds each click before it passes it on, and can lose one that comes at once.
        pointer.click(target)
        time.sleep(_BETWEEN_CLICKS_S)
        pointer.click(target)
    else:
        pointer.double_click(target)


class _Gesture:
    def __init__(self, screen: Screen, seen: Seen, action: GuiAction) -> None:
        self.window = screen.window(seen.window.id)
        if self.window.pid != seen.window.pid:
            raise ToolError("window_changed", "The window has closed, and another has its id. Call gui_state again.")
        self._screen = screen
        self._seen = seen
        self._action = action

    def check_coordinates(self) -> None:
        action, bounds = self._action, self.window.bounds
        for x, y in ((action.x, action.y), (action.to_x, action.to_y)):
            if x is None or y is None:
                continue
            if bounds != self._seen.window.bounds:
                raise ToolError("window_changed", "The window has moved or changed size. Call gui_state again.")
            if not (0 <= x < bounds.width and 0 <= y < bounds.height):
                message = f"({x}, {y}) is outside the window, which is {bounds.width} by {bounds.height}."
                raise ToolError("invalid_argument", message)

    def run(self) -> None:
        action, pointer = self._action, xa11y.input_sim()
        match action.type:
            case "click":
                self._click()
            case "double_click":
                _double_click(pointer, self._target())
            case "right_click":
                pointer.right_click(self._target())
            case "move":
                pointer.move_to(self._target())
            case "scroll":
                up = action.delta_y if action.amount is None else action.amount
                if up is None and action.delta_x is None:
                    up = _DEFAULT_SCROLL
                pointer.scroll(self._target(), _steps(action.delta_x), -_steps(up))
            case "drag":
                pointer.drag(self._target(), self._on_screen(action.to_x or 0, action.to_y or 0))
            case "type":
                self._focus()
                self._screen.type_text(self.window, action.text or "")
            case "key":
                self._focus()
                self._press_keys()
            case "set_value":
                self._set_value()
            case "focus":
                self._focus()

    def _element(self) -> xa11y.Element | None:
        element_id = self._action.element_id
        if element_id is None:
            return None
        element = self._seen.tree.current(element_id)
        if not element.enabled and self._action.type not in ("move", "scroll"):
            raise ToolError("gui_failed", f"The element {element_id} is disabled.")
        return element

    def _centre(self, element: xa11y.Element) -> tuple[int, int] | None:
        """The middle of the part that shows. Only menus are drawn outside their window."""
        window = self.window.bounds
        if self._seen.tree.is_window(self._action.element_id or ""):
            return window.width // 2, window.height // 2
        box = self._seen.tree.bounds(element, window)
        if box is None:
            return None
        left, top, right, bottom = box.x, box.y, box.x + box.width, box.y + box.height
        if "menu" not in element.role:
            left, top, right, bottom = max(left, 0), max(top, 0), min(right, window.width), min(bottom, window.height)
        return ((left + right) // 2, (top + bottom) // 2) if left < right and top < bottom else None

    def _target(self) -> tuple[int, int]:
        element = self._element()
        if element is None:
            return self._on_screen(self._action.x or 0, self._action.y or 0)
        if centre := self._centre(element):
            return self._on_screen(*centre)
        raise ToolError("gui_failed", f"The element {self._action.element_id} is not shown. Scroll to it first.")

    def _on_screen(self, x: int, y: int) -> tuple[int, int]:
        window = self.window.bounds
        point = window.model_copy(update={"x": window.x + x, "y": window.y + y, "width": 1, "height": 1})
        point = self._screen.on_screen(point)
        return point.x, point.y

    def _click(self) -> None:
        element = self._element()
        # Pressing also reaches what is scrolled away or covered, but in a text field it means Enter.
        if element and "press" in element.actions and not element.editable and self._centre(element) is None:
            element.press()
        else:
            xa11y.input_sim().click(self._target())

    def _focus(self) -> None:
        if element := self._element():
            if not element.focused and not self._seen.tree.is_window(self._action.element_id or ""):
                element.focus()
        elif self._action.x is not None:
            self._click()
        self._screen.settle(self.window)

    def _press_keys(self) -> None:
        for chord in chords(self._action.keys or ""):
            if len(chord.key) == 1 and not chord.held:
                self._screen.type_text(self.window, chord.key)
            else:
                xa11y.input_sim().chord(chord.key, list(chord.held))
                self._screen.settle(self.window)

    def _set_value(self) -> None:
        element, text = self._element(), self._action.text or ""
        assert element
        if element.numeric_value is not None:
            try:
                element.set_numeric_value(float(text))
            except ValueError:
                raise ToolError("invalid_argument", "`text` must be a number for this element.") from None
        elif element.editable:
            element.set_value(text)
        else:
            raise ToolError("gui_failed", f"The element {self._action.element_id} ({element.role}) takes no value.")


def _steps(distance: float | None) -> int:
    return int(math.copysign(math.ceil(abs(distance)), distance)) if distance else 0
