"""Works the window as a person does, with the mouse and the keys."""

from contextlib import contextmanager
from pathlib import Path
from threading import Event

from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QHelpEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu, QMessageBox, QToolTip

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
Button = QMessageBox.StandardButton
PATIENCE_MS = 20_000


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.session, self.canvas = qtbot, window, window.session, window.canvas
        window.showNormal()
        window.resize(1280, 720)
        self.activate()

    scene = property(lambda self: self.session.scene)
    state = property(lambda self: self.session.scene.state)
    playback = property(lambda self: self.session.playback)
    view = property(lambda self: self.session.view)
    frame = property(lambda self: self.session.view.moment.frame)
    status = property(lambda self: self.window.status.line.text())

    def activate(self):
        """With no window manager, nothing gives the focus back when a menu or a dialog closes."""
        if QApplication.focusWindow() is not self.window.windowHandle():
            self.window.activateWindow()
            self.until(lambda: QApplication.focusWindow() is self.window.windowHandle())

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def wait(self):
        """Until every thread is done. The playback may go on."""
        workers = (*self.session.workers, self.window.debugger.worker)
        self.until(lambda: not any(worker.busy for worker in workers))
        QApplication.processEvents()
        return self

    def watch(self):
        """Until the playback rests."""
        self.wait().until(lambda: not self.playback.moving)
        return self.wait()

    def skip(self):
        return self.wait().press("End").wait()

    @contextmanager
    def solver_held(self):
        """Make every edit within as slow as one on a large table, which reports its progress all along."""
        released, run = Event(), self.session.solver.run

        def held(job):
            def slow(progress):
                while not released.wait(0.005):
                    progress("held", 0.5)
                return job(progress)

            return slow

        self.session.solver.run = lambda task, job, then: run(task, held(job), then)
        try:
            yield
        finally:
            released.set()
            del self.session.solver.run

    # Keys and menus

    def press(self, *keys):
        for key in keys:
            self.activate()
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
        return self

    def type_into(self, field, text):
        self.activate()
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        return self.press("Return")

    def choose(self, *titles):
        """Click an item of the menu bar's menus, by the start of each title on the way."""
        menu = self.window.menuBar()
        for title in titles:
            action = next(each for each in menu.actions() if each.iconText().startswith(title))
            QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
            if title is not titles[-1]:
                menu = next(each for each in self.window.findChildren(QMenu) if each.title() == action.text())
                self.until(menu.isVisible)
        return self

    def new(self, title):
        return self.choose("File", "New", title).wait()

    # The mouse

    def push(self, button):
        assert button.isVisible()
        QTest.mouseClick(button, LEFT, pos=QPoint(10, button.height() // 2))
        return self

    def point(self, x, y, plot=None):
        return QPointF(*(plot or self.canvas).pixels(x, y)).toPoint()

    def point_of(self, row, plot=None):
        places, x, y = (plot or self.canvas).rows()
        k = places.tolist().index(self.frame.place(row))
        return self.point(x[k], y[k], plot)

    def click(self, point, button=LEFT, plot=None):
        QTest.mouseClick((plot or self.canvas).viewport(), button, pos=point)
        return self

    def drag(self, start, end, widget=None, keys=PLAIN, moves=4):
        """Mouse events are sent to the window as a whole, since only then do they carry the keys held."""
        widget, handle = widget or self.canvas.viewport(), self.window.windowHandle()
        start, end = (widget.mapTo(self.window, each) for each in (start, end))
        QTest.mousePress(handle, LEFT, keys, start)
        for k in range(1, moves + 1):
            QTest.mouseEvent(
                QTest.MouseAction.MouseMove, handle, LEFT, keys, start + (end - start) * (k / moves)
            )
        QTest.mouseRelease(handle, LEFT, keys, end)
        return self

    def slide(self, slider, share, moves=4):
        def at(share):
            knob = slider.height()
            return QPoint(round(knob / 2 + share * (slider.width() - knob)), knob // 2)

        return self.drag(at(slider.value() / max(slider.maximum(), 1)), at(share), slider, moves=moves)

    def wheel(self, point, notches):
        viewport, turn = self.canvas.viewport(), QPoint(0, 120 * notches)
        where = QPointF(point), QPointF(viewport.mapToGlobal(point))
        phase = Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(
            viewport, QWheelEvent(*where, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, phase, False)
        )

    def hover(self, point):
        """Returns the tip."""
        viewport = self.canvas.viewport()
        QApplication.sendEvent(
            viewport, QHelpEvent(QHelpEvent.Type.ToolTip, point, viewport.mapToGlobal(point))
        )
        text = QToolTip.text()
        QToolTip.hideText()
        return text

    # Dialogs

    def dialog(self):
        self.until(QApplication.activeModalWidget)
        return QApplication.activeModalWidget()

    def dismiss(self):
        """Returns the text of the message."""
        box = self.dialog()
        assert box.textFormat() == Qt.TextFormat.PlainText
        text = box.text()
        self.push(box.button(Button.Ok)).activate()
        return text

    def accept(self):
        QTest.keyClick(self.dialog(), Qt.Key.Key_Return)
        self.activate()
        return self.wait()

    @contextmanager
    def answering(self, *answers):
        """Answer each dialog that blocks: a question with a button, and a file dialog with a name."""
        answers, timer = list(answers), QTimer(interval=5)

        def answer():
            dialog = QApplication.activeModalWidget()
            if answers and isinstance(dialog, QMessageBox if isinstance(answers[0], Button) else QFileDialog):
                if isinstance(dialog, QMessageBox):
                    self.push(dialog.button(answers.pop(0)))
                else:
                    field = dialog.findChild(QLineEdit, "fileNameEdit")
                    field.setText(str(Path(answers.pop(0)).absolute()))
                    QTest.keyClick(field, Qt.Key.Key_Return)

        timer.timeout.connect(answer)
        timer.start()
        try:
            yield
            self.wait()
        finally:
            timer.stop()
        assert not answers, "a question was not asked"
        if self.window.isVisible() and not QApplication.activeModalWidget():
            self.activate()

    def open(self, path, *answers):
        with self.answering(path, *answers):
            self.press("Ctrl+O")
        return self

    def export(self, kind, path):
        with self.answering(path):
            self.choose("File", "Export", kind)
        return path

    def timers(self):
        return self.window.findChildren(QTimer) + self.session.findChildren(QTimer)

    def leave(self):
        while dialog := QApplication.activeModalWidget():
            dialog.reject()
        if self.window.isVisible():
            with self.answering(*[Button.Discard] * self.window.files.unsaved):
                self.window.close()
