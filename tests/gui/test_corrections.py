import random
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent, QTextCharFormat
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from balm_core.corrections import Correction, CorrectionFile
from balm_gui import service
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.translate.panel import TranslatePanel
from balm_gui.widgets.banner import Banner
from balm_gui.widgets.dialogs import Question
from balm_gui.worker import Job

DOG, SNOW = "Der Hund schläft.", "Es schneit."
BOTH = "The dog is sleeping. It's snowing."
HOUND = {DOG: "The hound is sleeping."}
KEY, CONTROL, STYLE = Qt.Key, Qt.KeyboardModifier.ControlModifier, QTextCharFormat.UnderlineStyle


class Desk:
    """The real panel and model, without the model's process: a request is answered when the test says so."""

    def __init__(self, starter, theme):
        self.starter, self.theme, self.jobs, self.said = starter, theme, [], []
        self.state, self.banner = State(), Banner(theme)
        self.state.worker.submit = self.submit
        self.panel = TranslatePanel(self.state, theme, self.banner)
        self.pane, self.bar, self.details = self.panel.target, self.panel.corrections, self.panel.details
        self.panel.announced.connect(self.said.append)
        self.panel.show()
        self.load(service.Choice())

    def submit(self, function, *arguments, done, failed):
        self.jobs.append(Job((function, arguments), done, failed))
        return self.jobs[-1]

    def load(self, choice):
        self.state.model = service.Loaded(choice, self.starter.manifest, "cpu", "int8", (), ())
        self.state.model_changed.emit()
        self.answer()

    def answer(self, most=99):
        while self.jobs and most:
            job = self.jobs.pop(0)
            if not job.cancelled:
                _, texts, reverse, beam = job.call[1]
                job.done(self.starter.translate(texts, reverse=reverse, beam=beam, alternatives=beam - 1))
                most -= 1
        self.draw()

    def draw(self):
        while self.panel.marker._timer.isActive():
            QApplication.processEvents()

    def enter(self, text, most=99):
        self.panel.source.set_text(text)
        self.panel.document.set_source(text)
        self.answer(most)

    def select(self, text, side=None):
        """Select a text, or put the cursor at its "start" or "end"."""
        found = self.pane.document().find(text)
        assert found.hasSelection()
        start, end = found.selectionStart(), found.selectionEnd()
        self.pane.setTextCursor(
            self.pane.span(end if side == "end" else start, start if side == "start" else end)
        )

    def type(self, *keys):
        for key in keys:
            if isinstance(key, str):
                QTest.keyClicks(self.pane, key)
            else:
                QTest.keyClick(self.pane, *key if isinstance(key, tuple) else (key,))
        self.draw()
        assert self.pane.text() == self.panel.document.text
        return self.pane.text()

    def correct(self, old="dog", new="hound"):
        self.select(old)
        return self.type(new)

    def stored(self, *direction):
        assert self.panel.may_close()
        pairs = CorrectionFile(*direction or ("de", "en")).read().pairs
        return {source: pair.text for source, pair in pairs.items()}

    def underlined(self, style):
        self.draw()
        return [
            s.cursor.selectedText() for s in self.pane.extraSelections() if s.format.underlineStyle() == style
        ]

    def offered(self, row):
        return [self.details.alternatives.item(row, column).text() for column in (1, 2)]


UNDO, REDO, PASTE = (
    (KEY.Key_Z, CONTROL),
    (KEY.Key_Z, CONTROL | Qt.KeyboardModifier.ShiftModifier),
    (KEY.Key_V, CONTROL),
)


@pytest.fixture
def desk(qapp, starter):
    theme = Theme(qapp, "light")
    desk = Desk(starter, theme)
    desk.enter(f"{DOG} {SNOW}")
    yield desk
    desk.panel.editor.book.flush()
    for own in (desk.panel, desk.banner, theme):
        own.deleteLater()
    QTest.qWait(1)


def test_typing_saves_one_marked_pair_by_itself_and_one_click_asks_to_train_on_it(qtbot, desk):
    assert not desk.bar.finetune_action.isEnabled()
    with qtbot.waitSignal(desk.panel.editor.book.saved):
        desk.correct("dog", "hou")
    desk.type("nd")
    assert desk.underlined(STYLE.SingleUnderline) == ["The hound is sleeping."]
    assert [desk.offered(0), desk.offered(1)[0]] == [[HOUND[DOG], "your correction"], "The dog is sleeping."]
    assert desk.bar.count.text() == "1 correction"
    with qtbot.waitSignal(desk.panel.finetune_requested) as request:
        desk.bar.finetune.click()
    file = CorrectionFile("de", "en")
    assert request.args == [str(file.path), False]
    assert file.read().pairs == {DOG: Correction(DOG, HOUND[DOG], "The dog is sleeping.")}


def test_undo_and_editing_back_remove_the_pair(desk):
    desk.correct()
    assert (desk.type(UNDO), desk.stored()) == (BOTH, {})
    desk.type(REDO)
    assert desk.stored() == HOUND
    assert (desk.correct("hound", "dog"), desk.stored()) == (BOTH, {})
    desk.select("dog", "end")
    desk.type(" ")
    assert (desk.stored(), desk.underlined(STYLE.SingleUnderline)) == ({}, [])


def test_either_end_belongs_to_its_sentence_after_emoji(desk):
    desk.enter(f"🎂 {DOG} {SNOW} ")
    desk.select("sleeping.", "end")
    desk.pane.insertPlainText(" 👩\u200d🍳")
    desk.type("!")
    desk.select("It's", "start")
    desk.type("Oh! ", KEY.Key_End, "Brr")
    assert desk.stored() == {DOG: "The dog is sleeping. 👩\u200d🍳!", SNOW: "Oh! It's snowing. Brr"}


def test_a_sentence_is_emptied_and_retyped_without_harm_to_its_neighbour(desk):
    desk.select("sleeping.", "end")
    assert desk.type(*[KEY.Key_Delete] * 3) == BOTH
    desk.select("snowing.", "end")
    assert desk.type(*[KEY.Key_Backspace] * 20) == "The dog is sleeping. "
    assert desk.stored() == {}
    desk.type("Snow.", KEY.Key_Return)
    assert (desk.stored(), "follow the source" in desk.said[0]) == ({SNOW: "Snow."}, True)


def test_a_selection_of_two_sentences_is_refused_and_of_one_with_its_layout_is_not(desk):
    desk.select("sleeping. It's")
    desk.pane.cut()
    assert (desk.type("x", KEY.Key_Delete), "one sentence at a time" in desk.said[-1]) == (BOTH, True)
    desk.enter(f"- {DOG}\n")
    desk.pane.selectAll()
    QGuiApplication.clipboard().setText("The hound\r\n\tis sleeping.\n")
    assert (desk.type(PASTE), desk.stored()) == ("- The hound is sleeping.\n", HOUND)
    desk.select("is ")
    assert desk.type((KEY.Key_X, CONTROL)) == "- The hound sleeping.\n"


def test_an_input_method_counts_only_what_it_commits(desk):
    def send(preedit, commit="", back=0):
        event = QInputMethodEvent(preedit, [])
        event.setCommitString(commit, -back, back)
        QApplication.sendEvent(desk.pane, event)

    desk.select("dog", "end")
    send("in")
    assert desk.stored() == {}
    send("", "犬e")
    send("", "é", back=1)
    assert desk.stored() == {DOG: "The dog犬é is sleeping."}


def test_an_edit_outlives_source_edits_and_other_settings_and_is_copied_and_swapped(qtbot, desk):
    desk.correct()
    for text in (f"Guten Morgen {DOG} {SNOW}", f"Guten Morgen!\n{DOG}"):
        desk.enter(text)
    desk.panel.set_beam(1)
    desk.load(service.Choice(precision="float32"))
    qtbot.waitUntil(lambda: desk.panel.is_settled)
    desk.panel.copy_action.trigger()
    assert QGuiApplication.clipboard().text() == "Good morning!\nThe hound is sleeping."
    assert desk.type(UNDO) == "Good morning!\nThe dog is sleeping."
    desk.type(REDO)
    desk.panel.swap_action.trigger()
    assert desk.panel.source.text() == "Good morning!\nThe hound is sleeping."
    desk.enter("Good morning!")
    desk.correct("Guten Morgen", "Moin")
    assert (desk.stored(), desk.stored("en", "de")) == (HOUND, {"Good morning!": "Moin!"})
    with qtbot.waitSignal(desk.panel.finetune_requested) as request:
        desk.bar.finetune.click()
    assert (Path(request.args[0]).name, request.args[1]) == ("en-de.jsonl", True)


def test_another_model_and_new_text_show_the_models_own_words_beside_the_correction(desk):
    desk.correct()
    desk.enter(f"{DOG} {SNOW} {DOG}")
    assert desk.type() == "The hound is sleeping. It's snowing. The dog is sleeping."
    desk.enter(DOG)
    desk.load(service.Choice(Path("tuned")))
    assert desk.type(UNDO) == "The dog is sleeping."
    assert desk.underlined(STYLE.DotLine) == ["The dog is sleeping."]
    desk.select("dog", "end")
    desk.type("x", KEY.Key_Backspace)  # A slip does not cost a correction from another occasion.
    assert (desk.stored(), desk.offered(0)) == (HOUND, [HOUND[DOG], "your correction"])
    desk.details.alternatives.choose(0)
    assert desk.type() == HOUND[DOG]
    desk.enter(SNOW)
    desk.enter(DOG)
    assert desk.type() == "The dog is sleeping."


def test_a_sentence_that_comes_out_as_corrected_has_no_warning(desk):
    source = "Поезд опаздывает."
    desk.enter(source)
    (said,) = desk.underlined(STYLE.WaveUnderline)
    desk.panel.editor.book.put(source, Correction(source, said, "What an earlier model wrote."))
    desk.load(service.Choice(Path("tuned")))
    assert (desk.underlined(STYLE.WaveUnderline), desk.panel.document.warned) == ([], 0)
    assert desk.offered(0)[1].startswith("as corrected")


def test_a_picked_alternative_is_saved_only_on_request(desk):
    second = desk.offered(1)[0]
    desk.panel.alternative_action.trigger()
    assert (desk.type(), desk.stored()) == (f"{second} It's snowing.", {})
    desk.details.keep_action.trigger()
    desk.type()
    assert desk.stored() == {DOG: second}
    desk.details.remove_action.trigger()
    assert (desk.type(), desk.stored()) == (BOTH, {})


def test_only_what_is_translated_can_be_edited_while_the_rest_is_due(desk):
    long = f"{DOG}\n" + f"{SNOW}\n" + " " * 1000 + SNOW
    desk.enter(long, most=0)
    assert (desk.correct(), desk.said[-1]) == (BOTH, "This part is not translated yet")
    desk.answer(most=1)
    desk.correct("dog", "hou")
    assert desk.panel.document.is_busy
    desk.answer()
    assert desk.type("nd") == "The hound is sleeping.\nIt's snowing.\n" + " " * 1000 + "It's snowing."


def test_random_edits_keep_pane_and_document_alike_and_undo_takes_all_back(desk):
    desk.enter(f"🎂 {DOG} {SNOW}\n\n- {DOG}\n{SNOW}")
    rng, original = random.Random(0), desk.type()
    QGuiApplication.clipboard().setText("🎂\nb")
    keys = ["a", " ", PASTE, UNDO, REDO, KEY.Key_Delete, KEY.Key_Backspace, (KEY.Key_Backspace, CONTROL)]
    for _ in range(80):
        desk.type(rng.choice([KEY.Key_Up, KEY.Key_Down, KEY.Key_Home, KEY.Key_End, (KEY.Key_Left, CONTROL)]))
        desk.type(
            *[(KEY.Key_Right, Qt.KeyboardModifier.ShiftModifier)] * rng.choice([0, 0, 2, 9]), rng.choice(keys)
        )
    assert desk.stored()
    assert (desk.type(*[UNDO] * 80), desk.stored()) == (original, {})


def test_the_list_edits_deletes_undoes_searches_and_exports(desk, qtlog, monkeypatch, tmp_path):
    desk.correct()
    CorrectionFile("de", "en").update({"Ja.": Correction("Ja.", "<b>Aye</b>")})  # another window
    desk.stored()
    desk.panel.corrections_action.trigger()
    listing = desk.bar.listing
    listing.search.setText("AYE")
    assert (listing.rows.rowCount(), listing.rows.index(0, 1).data()) == (1, "<b>Aye</b>")
    assert not listing.rows.setData(listing.rows.index(0, 0), DOG)
    listing.table.selectRow(0)
    for _ in range(2):
        listing.edit_action.trigger()
    assert not any("editing failed" in own.message for own in qtlog.records)
    cell = listing.table.findChild(QLineEdit)
    QTest.keyClicks(cell, "Aye aye.")
    QTest.keyClick(cell, KEY.Key_Return)
    QTest.qWait(1)
    assert listing.rows.index(0, 1).data() == "Aye aye."
    listing.search.clear()
    listing.table.selectAll()
    listing.delete_action.trigger()
    desk.type()
    assert (desk.stored(), desk.offered(0)) == ({}, [HOUND[DOG], "not saved"])
    listing.undo_action.trigger()
    assert desk.stored() == HOUND | {"Ja.": "Aye aye."}
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *own: (str(tmp_path / "a"), own[3].split(";;")[1])
    )
    listing.export_action.trigger()
    assert "<seg>Aye aye.</seg>" in (tmp_path / "a.tmx").read_text(encoding="utf-8")


def test_the_theme_changes_after_one_directions_list_has_replaced_the_others(desk):
    for _ in range(2):
        desk.panel.corrections_action.trigger()
        desk.panel.swap_action.trigger()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    light = desk.panel.swap_action.icon().cacheKey()
    desk.theme.set_mode("dark")
    assert desk.panel.swap_action.icon().cacheKey() != light


def test_a_failed_save_is_named_blocks_training_and_asks_before_closing(qtbot, desk, home, monkeypatch):
    home.mkdir(exist_ok=True)
    (home / "corrections").write_text("in the way")
    desk.correct()
    with qtbot.assertNotEmitted(desk.panel.finetune_requested):
        desk.bar.finetune.click()
        qtbot.waitUntil(desk.banner.isVisible)
    assert desk.banner.message.text().startswith("Cannot save")
    for answer in (False, True):
        monkeypatch.setattr(Question, "ask", lambda _, answer=answer: answer)
        assert desk.panel.may_close() is answer
    (home / "corrections").unlink()
    assert (desk.stored(), desk.banner.isVisible()) == (HOUND, False)


def test_a_damaged_line_is_named_in_place_of_training_and_costs_no_correction(qtbot, desk, home):
    (home / "corrections").mkdir(parents=True)
    (home / "corrections/de-en.jsonl").write_text('{"transl')
    desk.correct()
    with qtbot.assertNotEmitted(desk.panel.finetune_requested):
        desk.bar.finetune.click()
        assert desk.stored() == HOUND
    assert desk.banner.message.text().startswith("Line 1 of")


def test_closing_the_window_saves_an_edit_in_progress(window, panel, enter):
    enter(DOG)
    panel.target.setTextCursor(panel.target.document().find("dog"))
    QTest.keyClicks(panel.target, "hound")
    window.close()
    assert CorrectionFile("de", "en").read().pairs[DOG].text == HOUND[DOG]
