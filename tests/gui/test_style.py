"""The layout, the themes and what is remembered."""

from importlib.resources import files

import pytest
from PySide6.QtCore import QPoint, QRect, QSettings, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QLineEdit, QMenu

from idsvmr_gui.preferences import Preferences
from idsvmr_gui.views.style import THEMES


def luminance(colour):
    linear = [v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in QColor(colour).getRgbF()]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_text_has_the_contrast_that_wcag_asks(theme):
    for text in (theme.ink, theme.faint, theme.accent, theme.highlight):
        for ground in (theme.paper, theme.panel):
            dark, light = sorted(map(luminance, (text, ground)))
            assert (light + 0.05) / (dark + 0.05) >= 4.5


@pytest.mark.parametrize(("width", "height", "full_screen"), [(1280, 720, True), (3840, 2160, False)])
def test_nothing_is_clipped_with_every_panel_open(user, width, height, full_screen):
    window = user.press("Ctrl+2").wait().press("PgDown").window
    window.view.style.set("light", Preferences().text_size(height, full_screen))
    window.resize(width, height)
    assert user.wait().canvas.width() > 0.6 * width
    user.press("D", "C").wait()
    assert (window.width(), window.height()) == (width, height)
    assert all(
        window.commands.bar.widgetForAction(each).isVisible() for each in window.commands.bar.actions()
    )
    for kind in (QAbstractButton, QComboBox, QLabel, QLineEdit):
        for widget in filter(kind.isVisible, window.findChildren(kind)):
            assert window.rect().contains(QRect(widget.mapTo(window, QPoint()), widget.size()))
            assert widget.width() >= widget.minimumSizeHint().width()
            assert widget.height() >= widget.heightForWidth(widget.width())
            assert widget.font().pixelSize() >= window.view.style.size


def test_settings_are_remembered(new_user):
    first = new_user()
    theme, size = first.window.view.style.name, first.window.view.style.size
    first.press("T", "Ctrl+=", "+", "D", "S", "Ctrl+Q")
    window = new_user().window
    assert (
        window.view.style.name != theme,
        window.view.style.size > size,
        window.session.playback.speed,
    ) == (
        True,
        True,
        2,
    )
    assert (window.debugger.isVisible(), window.kkt.isVisible()) == (True, False)
    assert window.grab().toImage().pixelColor(window.width() - 2, 2) == QColor(window.view.style.theme.panel)


@pytest.mark.parametrize("name", vars(Preferences("light")))
def test_a_damaged_setting_does_no_harm(new_user, name):
    QSettings("window.ini", QSettings.Format.IniFormat).setValue(name, "nonsense")
    assert new_user().new("Sine").playback.speed == 1


def test_every_icon_draws_and_no_key_has_two_meanings(user):
    for icon in files("idsvmr_gui.icons").iterdir():
        if icon.name.endswith(".svg"):
            image = user.window.view.style.icon(icon.name.removesuffix(".svg")).pixmap(16).toImage()
            assert any(image.pixelColor(x, y).alpha() for x in range(16) for y in range(16))
    menus = user.window.menuBar().findChildren(QMenu)
    keys = [key.toString() for menu in menus for each in menu.actions() for key in each.shortcuts()]
    assert len(keys) == len(set(keys)) > 40


@pytest.mark.parametrize(("name", "title"), [("new", "&New"), ("export", "&Export"), ("lesson", "&Lessons")])
def test_a_button_of_the_tool_bar_opens_its_menu(user, name, title):
    commands = user.window.commands
    user.push(commands.bar.widgetForAction(commands[name])).until(QApplication.activePopupWidget)
    assert QApplication.activePopupWidget().title() == title
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Escape)


def test_the_play_button_shows_pause_while_playing_in_either_theme(sine):
    def shows(name):
        icons = sine.window.commands["play"].icon(), sine.view.style.icon(name)
        return icons[0].pixmap(32).toImage() == icons[1].pixmap(32).toImage()

    sine.press("-", "-").click(sine.point(0.74, 0.62)).wait()
    assert shows("pause")
    sine.press("T")
    assert shows("pause")
    sine.press("Space")
    assert shows("play")


def test_full_screen_and_the_guide(user):
    assert user.press("F11").window.isFullScreen()
    assert not user.press("F11").window.isFullScreen()
    assert user.press("F1").dismiss().startswith("Click to add a point.")
