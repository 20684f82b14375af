import os
import threading

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

from idsvmr.cli.common.flags import spelled
from idsvmr.replay.examples import welcome
from idsvmr_gui.app import application
from idsvmr_gui.window import Window
from tests.gui.user import User


@pytest.fixture(scope="session")
def qapp():
    welcome()  # compiles the solver if need be, before any wait is timed
    return application()


@pytest.fixture
def new_user(qtbot, tmp_path, monkeypatch):
    """Opens windows that share their settings. Once closed, none may leave a timer or a thread running."""
    monkeypatch.chdir(tmp_path)
    threads, users = set(threading.enumerate()), []

    def open_window():
        users.append(
            User(qtbot, Window(QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat), spelled))
        )
        return users[-1]

    yield open_window
    for user in users:
        user.leave()
        assert [timer for timer in user.timers() if timer.isActive()] == []
        user.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def sine(user):
    return user.new("Sine")
