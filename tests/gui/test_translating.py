import random

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QGuiApplication, QHelpEvent, QTextCharFormat, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QPushButton, QToolTip

from balm_gui.translate.marks import CONFIDENT
from tests.gui.conftest import without_process

CONTROL_SHIFT = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


def marked(pane, wavy=False):
    styles = QTextCharFormat.UnderlineStyle
    style = styles.WaveUnderline if wavy else styles.NoUnderline
    return [s.cursor.selectedText() for s in pane.extraSelections() if s.format.underlineStyle() == style]


def point_at(pane, word):
    return pane.cursorRect(pane.span(*[pane.document().find(word).selectionStart() + 1] * 2)).center()


def click(qtbot, pane, word):
    qtbot.mouseClick(pane.viewport(), Qt.MouseButton.LeftButton, pos=point_at(pane, word))
    qtbot.wait(1)


def test_typing_german_shows_english(qtbot, window, panel, settle):
    qtbot.keyClicks(QApplication.focusWidget(), "Guten Morgen!")
    settle(window)
    assert panel.target.text() == "Good morning!"
    assert window.status.device.text() == "CPU · int8"


@without_process
def test_examples_are_offered_while_there_is_no_text(qtbot, window, panel, settle):
    example = panel.source.examples.findChild(QPushButton)
    qtbot.mouseClick(example, Qt.MouseButton.LeftButton)
    settle(window)
    assert panel.source.text() == example.text()
    assert "children" in panel.target.text()
    assert not example.isVisible()
    panel.clear_action.trigger()
    settle(window)
    assert (panel.target.text(), example.isVisible()) == ("", True)


def test_the_newest_request_wins(qtbot, window, panel, enter):
    shown = []
    panel.target.textChanged.connect(lambda: shown.append(panel.target.text()))
    panel.document.set_source("Der Hund schläft.\n" * 50)
    panel.document.set_source("Guten Morgen!")
    qtbot.waitUntil(lambda: panel.document.is_complete, timeout=30_000)
    assert shown == ["Good morning!"]


def test_random_edits_end_in_the_translation_of_the_final_text(
    qtbot, window, panel, settle, starter, monkeypatch
):
    for name, size in (("FIRST_REQUEST", 100), ("LATER_REQUESTS", 300)):
        monkeypatch.setattr(f"balm_gui.translate.document.{name}", size)
    rng = random.Random(0)
    bits = [
        "Es schneit.",
        "Der Hund schläft.\n",
        "\n\n",
        " 🎂 ",
        "Milch\n",
        "",
        "Wir gehen\nnach Hause.\n" * 8,
    ]
    for _ in range(8):
        for _ in range(6):
            text = panel.source.text()
            start = rng.randint(0, len(text))
            panel.source.set_text(text[:start] + rng.choice(bits) + text[start + rng.choice([0, 3, 60]) :])
            panel.document.set_source(panel.source.text())
            qtbot.wait(rng.choice([0, 5, 40]))
        settle(window)
        assert panel.target.text() == starter.translate([panel.source.text()])[0].text


@without_process
def test_a_wrapped_sentence_is_one_and_a_list_is_three(enter):
    assert "\n" not in enter("Wir haben den Schlüssel\ngestern im Garten\ngefunden.")
    assert enter("Milch\nEier\nMehl").count("\n") == 2


@without_process
def test_the_matching_sentence_is_highlighted_from_either_side_after_emoji(qtbot, panel, enter):
    panel.shade_action.trigger()
    enter("🎂 Guten Morgen! 👩\u200d🍳 Es schneit.\n🎂🎂 Der Hund schläft.")
    click(qtbot, panel.source, "schneit")
    assert (marked(panel.source), marked(panel.target)) == (["Es schneit."], ["It's snowing."])
    click(qtbot, panel.target, "sleeping")
    assert (marked(panel.source), marked(panel.target)) == (["Der Hund schläft."], ["The dog is sleeping."])


@without_process
def test_exactly_the_uncertain_words_are_shaded(panel, enter):
    enter("🎂 Die Fahrradwerkstatt öffnet früh.")
    words = panel.marker.current.sentence.chosen.words
    assert marked(panel.target) == [word.text for word in words if word.confidence < CONFIDENT] != []


@without_process
def test_a_clicked_alternative_is_used_copied_and_kept_while_typing(qtbot, window, panel, enter, settle):
    enter("Der Hund schläft.")
    second = panel.details.alternatives.item(1, 1).text()
    row = panel.details.alternatives.visualItemRect(panel.details.alternatives.item(1, 1))
    qtbot.mouseClick(panel.details.alternatives.viewport(), Qt.MouseButton.LeftButton, pos=row.center())
    assert panel.target.text() == second
    panel.source.span(99, 99).insertText(" Es schneit.")
    settle(window)
    qtbot.keyClick(window, Qt.Key.Key_C, CONTROL_SHIFT)
    assert QGuiApplication.clipboard().text() == f"{second} It's snowing."


@without_process
def test_a_warning_is_underlined_counted_and_reached_by_its_shortcut(qtbot, window, panel, enter):
    enter("Es schneit.\nПоезд опаздывает.")
    assert marked(panel.target, wavy=True) == ["Поезд опаздывает."]
    assert panel.warning_action.iconText() == "1 sentence to check"
    qtbot.keyClick(window, Qt.Key.Key_F8)
    assert "cannot read" in panel.details.warnings.item(0, 1).text()


@without_process
def test_markup_stays_text_in_panes_lists_and_tooltips(panel, enter):
    assert "<b>" in enter("Der Preis ist <b>hoch</b> und fair.")
    assert "<b>" in panel.details.warnings.item(0, 1).text()
    point = point_at(panel.target, "<b>")
    QApplication.sendEvent(panel.target.viewport(), QHelpEvent(QEvent.Type.ToolTip, point, point))
    assert "“<b>”, “</b>”" in QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()


@without_process
def test_swapping_translates_back_and_undo_restores_the_text(qtbot, window, panel, enter, settle):
    enter("Der Hund schläft.")
    qtbot.keyClick(window, Qt.Key.Key_S, CONTROL_SHIFT)
    settle(window)
    assert (panel.source.text(), panel.target.text()) == ("The dog is sleeping.", "Der Hund schläft.")
    assert panel.source.accessibleName() == "English"
    panel.source.undo()
    assert panel.source.text() == "Der Hund schläft."


@without_process
def test_swapping_keeps_a_text_that_was_in_the_other_language(window, panel, enter, settle):
    enter("The dog is sleeping.")
    panel.swap_action.trigger()
    settle(window)
    assert (panel.source.text(), panel.target.text()) == ("The dog is sleeping.", "Der Hund schläft.")


@without_process
def test_scrolling_one_pane_brings_the_same_sentence_to_the_top_of_the_other(qtbot, panel, enter):
    enter("Der Hund schläft. Es schneit.\n\n" * 6 + "Guten Morgen! " * 40 + "\n\nEs schneit." * 20)
    panes = panel.source, panel.target

    def tops():
        places = (panel.document.place_at(side, pane.visible_span()[0]) for side, pane in enumerate(panes))
        return [place and place.passage for place in places]

    for pane in panes:
        bar, before = pane.verticalScrollBar(), tops()
        bar.setSliderPosition(bar.value() + 6)
        qtbot.waitUntil(lambda before=before: tops()[0] == tops()[1] != before[0])
    bar.triggerAction(bar.SliderAction.SliderToMaximum)
    qtbot.waitUntil(lambda: panel.source.visible_span()[1] == len(panel.source.text()))
