"""What the window remembers from one run to the next."""

from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtWidgets import QApplication

from idsvmr.replay import SPEEDS
from idsvmr_gui.views.style import THEMES

_SMALLEST_TEXT, _USUAL_TEXT = 10, 15  # pixels
# The lines of text that would fill a screen's height: at a desk, on a projector, and at the very least.
_DESK_LINES, _PROJECTOR_LINES, _FEWEST_LINES = 68, 45, 38


def _system_theme() -> str:
    return "dark" if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"


@dataclass
class Preferences:
    theme: str = field(default_factory=_system_theme)
    zoom: float = 1.0  # a factor on the text's size, and not a size, since the next screen may differ
    speed: float = 1.0
    side: bool = True
    debugger: bool = False
    folder: str = ""
    geometry: QByteArray = field(default_factory=QByteArray)

    @classmethod
    def read(cls, settings: QSettings) -> "Preferences":
        usual = cls()
        values: list[Any] = [settings.value(name, value, type(value)) for name, value in vars(usual).items()]
        found = cls(*values)
        sound = found.theme in THEMES and found.speed in SPEEDS and 0.1 < found.zoom < 10
        return found if sound and isinstance(found.geometry, QByteArray) else usual

    def write(self, settings: QSettings) -> None:
        for name, value in vars(self).items():
            settings.setValue(name, value)

    def text_size(self, screen_height: int, full_screen: bool) -> int:
        """The text's size in pixels, on a screen this many pixels high."""
        usual = max(_USUAL_TEXT, screen_height / (_PROJECTOR_LINES if full_screen else _DESK_LINES))
        largest = max(_USUAL_TEXT, screen_height / _FEWEST_LINES)
        return round(min(max(self.zoom * usual, _SMALLEST_TEXT), largest))
