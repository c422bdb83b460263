"""The panel with traces that were written by hand: drawing, files, annotations and fixing."""

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QLabel

from balm_core.corrections import Correction, CorrectionFile
from balm_core.diagnosis.saved import open_trace, save_trace
from balm_core.diagnosis.trace import STAGES
from balm_gui.debug.fix import FixDialog
from balm_gui.debug.gauges import MeasureRow
from balm_gui.debug.session import LONGEST
from balm_gui.debug.tokens import Tokens
from balm_gui.widgets.chips import Chips
from balm_gui.widgets.dialogs import Question
from balm_gui.widgets.prose import Prose, clipped, compared, plain
from tests.gui.debug.traces import MEASURE, made

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def show(bench):
    def from_evaluate(trace):
        bench.window.evaluate.debug_requested.emit(trace)
        bench.settle()

    return from_evaluate


def texts(widget):
    return [own.text() for kind in (Prose, QLabel) for own in widget.findChildren(kind) if own.isVisible()]


@pytest.mark.parametrize("verdict", STAGES)
def test_the_faulty_stage_has_a_word_an_icon_and_a_border_and_is_opened(bench, show, verdict):
    show(made(verdict))
    cards = bench.view.pipelines[0].cards
    assert [name for name, card in cards.items() if card.state.look[:2] == ("At fault", "fault")] == [verdict]
    assert cards[verdict].isChecked()
    picture = cards[verdict].grab().toImage()
    assert picture.pixelColor(1, picture.height() // 2).name() == bench.window.theme.colors.danger
    assert bench.view.summaries[0].verdict.look.text == f"At fault: {made().stages[verdict].title}"


def test_evidence_is_literal_and_marked_on_the_right_word_after_emoji(bench, show):
    show(made(source="👩\u200d🍳 <b>Die</b> Tante & Co."))
    evidence = bench.view.evidence[0]
    marks = [[run.text for run in own.runs if run.shade] for own in evidence.findChildren(Prose)]
    assert list(filter(None, marks)) == [["Tante"], ["Tasse"]]
    assert {"It lost <i>it</i>.", "👩\u200d🍳 <b>Die</b> Tasse & Co.", "Der Onkel gräbt."} <= set(
        texts(evidence)
    )
    measure = evidence.findChild(MeasureRow)
    assert (measure.gauge.value, measure.words.text()) == (0.97, f"Echo\nUnusual: {MEASURE.standing}")
    assert "Read <b>back</b>." in QTextDocumentFragment.fromHtml(measure.toolTip()).toPlainText()
    labels = bench.panel.findChildren(QLabel)
    assert {own.textFormat() for own in labels} == {Qt.TextFormat.PlainText}

    bench.view.select("input")
    assert evidence.findChild(Chips).chips[1][:2] == ("T·an·te", "shattered")
    bench.view.select("search")
    bench.settle()
    assert "The aunt digs.  ← the reference" in texts(evidence)


def test_it_fits_a_small_window_whatever_the_words(bench, show):
    bench.window.resize(800, 560)
    show(made(source="https://example.org/" + "x" * 500, translation="y" * 500))
    page = bench.panel.scroll_area
    assert (bench.window.width(), bench.window.height()) == (800, 560)
    assert page.widget().width() == page.viewport().width()
    QGuiApplication.clipboard().setText("x" * (LONGEST + 1))
    bench.inputs.reference.paste()
    assert bench.inputs.reference.text() == "The aunt digs."
    assert f"{LONGEST:,}" in bench.window.status.activity.text()


def test_the_keyboard_reaches_a_rival(bench, show):
    show(made("bridge", origin=bench.origin()))
    bench.inputs.source.setFocus()
    for _ in range(12):
        if not bench.view.pipelines[0].isAncestorOf(QApplication.focusWidget()):
            bench.press(Qt.Key.Key_Tab)
    bench.press(Qt.Key.Key_Right)
    assert bench.view.stage == "decoder"
    bench.settle()
    bench.press(Qt.Key.Key_Tab)
    assert bench.view.evidence[0].findChild(Tokens).pieces.hasFocus()
    bench.press(Qt.Key.Key_Tab)
    bench.press(Qt.Key.Key_Return)
    assert bench.session.experiment == ("start", "The aunt")


def test_an_annotated_trace_is_saved_and_reopened_as_it_was(bench, show, choose, tmp_path):
    show(made())
    annotation = bench.panel.annotation
    annotation.verdict.setCurrentIndex(annotation.verdict.findData("bridge"))
    bench.type(annotation.note, "Really <b>the</b> bridge")
    assert annotation.status.text() == "Not saved"
    choose(tmp_path / "aunt")
    bench.press(Qt.Key.Key_S, CONTROL)
    expected = replace(made(), own_verdict="bridge", note="Really <b>the</b> bridge")
    assert (open_trace(tmp_path / "aunt.json"), annotation.status.text()) == (expected, "Saved")

    bench.type(bench.inputs.source, "")
    choose(tmp_path / "aunt.json")
    bench.press(Qt.Key.Key_O, CONTROL)
    assert (bench.settle(), annotation.note.text()) == (expected, expected.note)
    assert "“<b>Old</b>”, which is not the open model" in bench.panel.notices.origin.line.text()
    assert not (bench.panel.fix.isVisible() or bench.panel.dependence.ask.isEnabled())
    assert bench.panel.may_close()


def test_an_unsaved_annotation_is_never_lost_silently(bench, show, choose, monkeypatch, tmp_path):
    show(made())
    bench.type(bench.panel.annotation.note, "Look again")
    (tmp_path / "file").touch()
    choose(tmp_path / "file" / "trace.json")
    bench.panel.save_action.trigger()
    assert bench.window.banner.isVisible() and bench.panel.annotation.status.text() == "Not saved"
    bench.window.banner.hide()
    show(made(source="Etwas anderes."))
    notice = bench.panel.notices.unsaved
    assert (bench.panel.annotation.note.text(), notice.isVisible()) == ("", True)
    monkeypatch.setattr(Question, "ask", lambda _: False)
    assert not bench.window.close()
    notice.offers[0].trigger()
    assert (bench.panel.annotation.note.text(), notice.isVisible()) == ("Look again", False)
    assert bench.inputs.source.text() == made().source


def test_an_annotation_stays_with_a_new_trace_of_the_same_translation(bench, show):
    show(made())
    bench.type(bench.panel.annotation.note, "Look again")
    notebook = bench.session.notebook
    notebook.renew(made(translation="Another one."))
    assert (notebook.page.trace.note, len(notebook.shelf)) == ("", 1)
    notebook.renew(made(reference="Another reference."))
    assert (notebook.page.trace.note, notebook.shelf, notebook.unsaved) == ("Look again", [], 1)


@pytest.mark.parametrize("suffix", ["html", "csv", "json"])
def test_a_trace_is_exported_in_the_chosen_format(bench, show, choose, tmp_path, suffix):
    show(made())
    name = {"html": "Report", "csv": "Spreadsheet", "json": "JSON"}[suffix]
    choose(tmp_path / "out", f"{name} (*.{suffix})")
    bench.press(Qt.Key.Key_E, CONTROL)
    assert "Die Tante gräbt." in (tmp_path / f"out.{suffix}").read_text(encoding="utf-8")


def test_a_file_that_is_no_trace_is_named_and_changes_nothing(bench, show, choose, tmp_path):
    show(made())
    save_trace(made(stages={}), tmp_path / "part.json")
    choose(tmp_path / "part.json")
    bench.panel.open_action.trigger()
    assert "part.json" in bench.window.banner.message.text()
    assert bench.session.trace == made()


def test_fix_this_saves_the_correction_and_proposes_the_blamed_stage(bench, show):
    case = {"source": "The aunt digs.", "translation": "Die Tasse gräbt.", "reference": ""}
    show(made("bridge", origin=bench.origin(reverse=True), **case))
    bench.panel.fix.click()
    dialog = bench.panel.findChild(FixDialog)
    assert (dialog.text.text(), dialog.confirm.isEnabled()) == ("Die Tasse gräbt.", False)
    bench.type(dialog.text, "Die Tante  gräbt. ")
    dialog.text.entered.emit()
    train, file = bench.window.train, CorrectionFile("en", "de")
    bench.until(lambda: train.panel and train.panel.draft.settings)
    settings = train.panel.draft.settings
    assert (settings.corpus, settings.stages, settings.reverse) == ((str(file.path),), ("bridge",), True)
    assert [*file.read().pairs.values()] == [
        Correction("The aunt digs.", "Die Tante gräbt.", "Die Tasse gräbt.")
    ]
    assert train.isVisible() and not train.runs.all


def test_a_long_text_is_shortened_around_its_marks():
    text = " ".join(map(str, range(300)))
    runs = clipped(compared(text.replace("150", "Tasse"), text), 80)
    assert [run.text for run in runs if run.shade] == ["Tasse"]
    assert len(plain(runs)) <= 80 and plain(runs).count("…") == 2
