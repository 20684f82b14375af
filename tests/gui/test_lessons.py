"""Turning a lesson's pages in the window."""

from idsvmr.replay.lessons import LESSONS


def test_every_page_is_reached_by_next_and_its_caption_fits(user):
    bar = user.window.lesson_bar
    user.press("Ctrl+1")
    for name in LESSONS:
        lesson = user.wait().window.view.lesson
        assert lesson.name == name
        assert user.window.panel.c_path.isVisible() == lesson.shows_c_path
        for page in lesson.pages:
            assert (bar.caption.text(), user.playback.goal) == (page.caption, page.end)
            assert bar.caption.heightForWidth(bar.caption.width()) <= bar.caption.minimumHeight()
            user.push(bar.next)
    assert not bar.next.isEnabled()


def test_the_caption_follows_the_picture_and_an_edit_ends_the_lesson(user):
    user.choose("Lessons", "5").wait()
    view = user.window.view
    assert user.press("PgDown", "PgDown").skip().window.view.page == 2
    assert user.press("Ctrl+Z").watch().window.view.page == 1
    assert user.press("Home").window.view.page == 0
    assert user.view.overlays
    user.click(user.point(0.1, 0.1)).wait()
    assert (view.lesson, user.window.lesson_bar.isVisible(), user.view.overlays) == (None, False, [])
