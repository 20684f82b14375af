"""The menus, their shortcuts and the tool bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QMessageBox, QToolBar, QToolButton

from idsvmr.replay.examples import EXAMPLES
from idsvmr.replay.lessons import LESSONS
from idsvmr_gui.views.dialogs import tell

if TYPE_CHECKING:
    from idsvmr_gui.window import Window

_GUIDE = """\
Click to add a point.
1 to 9 choose its class.
Right-click a point to forget it.
Drag a point to move it.
Shift-drag changes only its target.
Drag elsewhere to pan; scroll to zoom.

Space plays or pauses; ← and → step.
[ and ] select a row; Delete forgets it.
Page Down turns a lesson's page.
Tab goes to a control; Esc comes back.
F11 fills the screen, for a projector."""


class Commands:
    """`self[name]` is an action. One whose name is that of an icon gets the icon."""

    def __init__(self, window: "Window") -> None:
        self._window, self._actions, self._icons = window, dict[str, QAction](), dict[str, str]()
        menu = window.menuBar().addMenu
        self._file(menu("&File"))
        self._edit(menu("&Edit"))
        self._playback(menu("&Playback"))
        self._view(menu("&View"))
        self._lessons(menu("&Lessons"))
        self._help(menu("&Help"))
        for code in range(9):
            QShortcut(QKeySequence(str(code + 1)), window).activated.connect(
                partial(window.picker.choose, code)
            )
        self.bar = self._bar()

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def set_icon(self, name: str, icon: str) -> None:
        if self._icons.get(name) != icon:
            self._icons[name] = icon
            self[name].setIcon(self._window.look.icon(icon))

    def restyle(self) -> None:
        for name, icon in self._icons.items():
            self[name].setIcon(self._window.look.icon(icon))

    def _add(
        self, menu: QMenu, name: str, text: str, keys: str, run: Callable[[], object], icon: bool = False
    ) -> QAction:
        action = self._actions[name] = menu.addAction(text)
        action.setShortcuts([QKeySequence(each) for each in keys.split()])
        native = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(action.iconText() + (f" ({native})" if keys else ""))
        action.triggered.connect(lambda: run())
        action.setIconVisibleInMenu(False)
        if icon:
            self._icons[name] = name
        return action

    def _file(self, menu: QMenu) -> None:
        clerk, add = self._window.clerk, self._add
        self._new = menu.addMenu("&New")
        for name, example in EXAMPLES.items():
            keys = "Ctrl+N" if name == "blank-regression" else ""
            add(self._new, f"new {name}", example.title, keys, partial(clerk.new, name))
        add(menu, "open", "&Open…", "Ctrl+O", clerk.choose_and_open, icon=True)
        add(menu, "save", "&Save scene", "Ctrl+S", clerk.save, icon=True)
        add(menu, "save as", "Save scene &as…", "Ctrl+Shift+S", clerk.save_as)
        self._export = menu.addMenu("&Export")
        add(self._export, "figure", "&Figure (PNG, SVG, PDF)…", "Ctrl+E", partial(clerk.export, "figure"))
        add(self._export, "animation", "&Animation (GIF)…", "", partial(clerk.export, "animation"))
        add(self._export, "trace", "&Trace (CSV)…", "", partial(clerk.export, "trace"))
        add(self._export, "script", "Python &script…", "", partial(clerk.export, "script"))
        menu.addSeparator()
        add(menu, "quit", "&Quit", "Ctrl+Q", self._window.close)

    def _edit(self, menu: QMenu) -> None:
        window, editor, add = self._window, self._window.editor, self._add
        add(menu, "undo", "&Undo", "Ctrl+Z", window.session.undo, icon=True)
        add(menu, "redo", "&Redo", "Ctrl+Shift+Z Ctrl+Y", window.session.redo, icon=True)
        add(menu, "cancel", "&Cancel, or clear the selection", "Esc", window.cancel)
        menu.addSeparator()
        add(menu, "add", "&Add a row…", "A", editor.add_typed)
        add(menu, "batch", "Add a &batch, by OBSVM's rounds…", "B", editor.add_batch, icon=True)
        add(menu, "forget", "&Forget the selected row", "Del Backspace", editor.forget)
        add(menu, "window", "Hold a &window of rows…", "", editor.set_window)
        menu.addSeparator()
        add(menu, "next row", "Select the &next row", "]", partial(editor.select_next, +1))
        add(menu, "previous row", "Select the &previous row", "[", partial(editor.select_next, -1))

    def _playback(self, menu: QMenu) -> None:
        window, session, add = self._window, self._window.session, self._add
        add(menu, "play", "&Play or pause", "Space", session.toggle_play, icon=True)
        add(menu, "step-forward", "Step &forward", "Right .", partial(session.step, +1), icon=True)
        add(menu, "step-back", "Step &back", "Left ,", partial(session.step, -1), icon=True)
        add(menu, "replay", "&Replay the last edit", "R", session.replay, icon=True)
        add(menu, "start", "Go to the &start", "Home", partial(session.seek, 0))
        add(menu, "end", "Go to the &end", "End", lambda: session.seek(session.scene.length))
        menu.addSeparator()
        add(menu, "faster", "F&aster", "+ =", partial(window.change_speed, +1))
        add(menu, "slower", "S&lower", "-", partial(window.change_speed, -1))

    def _view(self, menu: QMenu) -> None:
        window, add = self._window, self._add
        add(menu, "c-path", "&C path", "C", window.arrange, icon=True).setCheckable(True)
        add(menu, "debugger", "&Debugger", "D", window.arrange, icon=True).setCheckable(True)
        add(menu, "side", "&Settings, KKT plane and log", "S", window.arrange).setCheckable(True)
        add(menu, "fit", "Zoom to show &all", "0", window.go_home, icon=True)
        menu.addSeparator()
        add(menu, "theme", "Light or dark &theme", "T", window.switch_theme, icon=True)
        add(menu, "larger", "&Larger text", "Ctrl++ Ctrl+=", partial(window.resize_text, +1))
        add(menu, "smaller", "S&maller text", "Ctrl+-", partial(window.resize_text, -1))
        add(menu, "full screen", "&Full screen", "F11 Ctrl+Meta+F", window.switch_full_screen)

    def _lessons(self, menu: QMenu) -> None:
        window, add, self._lesson_menu = self._window, self._add, menu
        for number, (name, (title, _)) in enumerate(LESSONS.items(), 1):
            teach = partial(window.clerk.teach, name)
            add(menu, f"lesson {name}", f"&{number}  {title}", f"Ctrl+{number}", teach)
        menu.addSeparator()
        add(menu, "next page", "&Next page", "PgDown N", partial(window.teacher.turn, +1))
        add(menu, "previous page", "&Previous page", "PgUp P", partial(window.teacher.turn, -1))

    def _help(self, menu: QMenu) -> None:
        show = partial(tell, self._window, "Mouse and keys", _GUIDE, QMessageBox.Icon.NoIcon)
        self._add(menu, "help", "&Mouse and keys", "F1", show)

    def _bar(self) -> QToolBar:
        bar = QToolBar("Tools", movable=False)
        self._opener(bar, "new", "New", self._new)
        bar.addActions([self["open"], self["save"]])
        self._opener(bar, "export", "Export", self._export)
        bar.addSeparator()
        bar.addActions([self["undo"], self["redo"], self["batch"], self["fit"]])
        bar.addSeparator()
        self._opener(bar, "lesson", "Lessons", self._lesson_menu)
        for name in ("c-path", "debugger"):
            bar.addAction(self[name])
            self._button(bar, self[name]).setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.addAction(self["theme"])
        bar.addWidget(self._window.picker)
        return bar

    def _opener(self, bar: QToolBar, icon: str, text: str, menu: QMenu) -> None:
        action = self._actions[f"{icon} button"] = bar.addAction(text)
        self._icons[f"{icon} button"] = icon
        button = self._button(bar, action)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        action.triggered.connect(lambda: menu.popup(button.mapToGlobal(button.rect().bottomLeft())))

    @staticmethod
    def _button(bar: QToolBar, action: QAction) -> QToolButton:
        button = bar.widgetForAction(action)
        assert isinstance(button, QToolButton)
        return button
