"""Starts Qt, and either opens the window or writes one export."""

import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import (
    QLibraryInfo,
    QMessageLogContext,
    QPluginLoader,
    QSettings,
    QtMsgType,
    qInstallMessageHandler,
)
from PySide6.QtWidgets import QApplication

from idsvmr.base.progress import Progress
from idsvmr.replay.pages import Lesson
from idsvmr_gui.files import exports
from idsvmr_gui.files.animation import write_animation
from idsvmr_gui.files.opening import Opener
from idsvmr_gui.window import Window


def open_window(opener: Opener, path: Path | None, progress: Progress) -> Window:
    """An example is ready before the window appears. A file may take long, so it gets a Cancel button."""
    _check_display()
    application()
    window = Window(QSettings("idsvmr", "window"))
    if path:
        window.clerk.begin(f"Opening {path.name}", opener)
    else:
        window.clerk.adopt(opener(progress))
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
        scene.done = len(scene.clips)
    while edit := scene.next_of_stream():
        progress("streaming", scene.done / (scene.done + scene.waiting))
        scene.perform(edit)
    if path.suffix.lower() == ".gif":
        application("-platform", "offscreen")
        write_animation(path, subject, progress)
    else:
        exports.write(path, scene)


def application(*options: str) -> QApplication:
    qt = QApplication.instance()
    if not isinstance(qt, QApplication):
        qInstallMessageHandler(_report)
        qt = QApplication(["idsvmr", *options])
        qInstallMessageHandler(None)
    QApplication.setStyle("Fusion")  # the one style that takes a theme's colours everywhere
    sys.setswitchinterval(0.001)  # so that drawing does not wait long for the solver's thread
    return qt


def _check_display() -> None:
    """Where Qt would use X11, name what is missing. Qt itself aborts, and always blames one library."""
    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms")
    plugin = next(plugins.glob("*qxcb*"), None)
    if (
        plugin is None
        or os.environ.get("QT_QPA_PLATFORM", "xcb") != "xcb"
        or os.environ.get("WAYLAND_DISPLAY")
    ):
        return
    if not os.environ.get("DISPLAY"):
        raise ValueError("there is no display to open the window on; --export FILE needs none")
    if not (loader := QPluginLoader(str(plugin))).load():
        raise ValueError(
            f"Qt needs a system library that is missing: {loader.errorString().split(': ', 1)[-1]}"
        )


def _report(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:
        print("error: Qt could not open a window on this display; --export FILE needs none", file=sys.stderr)
        os._exit(1)  # or Qt would abort with a core dump
    if "xcb-cursor" not in message:
        print(message, file=sys.stderr)
