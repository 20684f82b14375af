"""Starts Qt, and either opens the window or writes one export."""

import os
import signal
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QPluginLoader, QSettings, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from idsvmr.base import Message, Option, OptionError, Progress, worded
from idsvmr.replay import Lesson, exports
from idsvmr_gui.files.animation import write_animation
from idsvmr_gui.files.opening import Opener
from idsvmr_gui.window import Window
from idsvmr_gui.wording import Spelling

_NEEDS_NO_DISPLAY = Message("; ", Option("export", "FILE"), " needs none")


def open_window(opener: Opener, path: Path | None, progress: Progress, spell: Spelling) -> Window:
    """An example is ready before the window appears. A file may take long, so it gets a Cancel button."""
    _check_display()
    application(advice=worded(_NEEDS_NO_DISPLAY, spell))
    window = Window(QSettings("idsvmr", "window"), spell)
    if path:
        window.files.begin(f"Opening {path.name}", opener)
    else:
        window.files.adopt(opener(progress))
    return window


def run(window: Window) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)  # Qt's loop would not let Python handle them
    window.show()
    QApplication.exec()


def export(opener: Opener, path: Path, progress: Progress) -> None:
    """A lesson or a stream is played to its end first."""
    subject = opener(progress)
    scene = subject.scene if isinstance(subject, Lesson) else subject
    if isinstance(subject, Lesson):
        scene.done = len(scene.history)
    while edit := scene.next_of_stream():
        progress("streaming", scene.done / (scene.done + scene.waiting))
        scene.perform(edit)
    if path.suffix.lower() == ".gif":
        application("-platform", "offscreen")
        write_animation(path, subject, progress)
    else:
        exports.write(path, scene)


def application(*options: str, advice: str = "") -> QApplication:
    """`advice` ends the error that is printed if Qt cannot start."""
    qt = QApplication.instance()
    if not isinstance(qt, QApplication):
        qInstallMessageHandler(partial(_report, advice))
        qt = QApplication(["idsvmr", *options])
        qInstallMessageHandler(None)
    QApplication.setStyle("Fusion")  # the one style that takes a theme's colours everywhere
    sys.setswitchinterval(0.001)  # so that drawing does not wait long for the solver's thread
    return qt


def _check_display() -> None:
    """Where Qt would use X11, name what is missing. Qt itself aborts, and always blames one library."""
    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms")
    plugin = next(plugins.glob("*qxcb*"), None)
    uses_x11 = os.environ.get("QT_QPA_PLATFORM", "xcb") == "xcb" and not os.environ.get("WAYLAND_DISPLAY")
    if plugin is None or not uses_x11:
        return
    if not os.environ.get("DISPLAY"):
        raise OptionError("there is no display to open the window on", _NEEDS_NO_DISPLAY)
    if not (loader := QPluginLoader(str(plugin))).load():
        cause = loader.errorString().split(": ", 1)[-1]
        raise ValueError(f"Qt needs a system library that is missing: {cause}")


def _report(advice: str, kind: QtMsgType, context: object, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:
        print(f"error: Qt could not open a window on this display{advice}", file=sys.stderr)
        os._exit(1)  # or Qt would abort with a core dump
    if "xcb-cursor" not in message:
        print(message, file=sys.stderr)
