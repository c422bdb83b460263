"""The panel with the starter behind it."""

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QApplication, QPushButton

from balm_core.diagnosis.trace import STAGES
from balm_gui.debug.calls import Preparing
from balm_gui.debug.evidence import Lack
from balm_gui.debug.session import LONGEST
from balm_gui.debug.tokens import Tokens
from balm_gui.translate.places import TARGET
from tests import toys

CONTROL = Qt.KeyboardModifier.ControlModifier
DOG, FRENCH = "Der Hund schläft.", "Le train est en retard ce matin."


def marked(prose):
    return [run.text for run in prose.runs if run.shade]


def translate(bench, enter, text):
    panel = bench.window.translate
    bench.window.show_panel(panel)
    enter(text)
    bench.until(lambda: panel.risks.is_settled)
    bench.settle()
    return panel


def test_an_example_fills_the_fields_and_the_five_cards(bench):
    example = bench.panel.welcome.examples.findChild(QPushButton)
    example.click()
    trace = bench.settle()
    assert bench.inputs.source.text() == trace.source == example.text()
    assert bench.view.summaries[0].translation.text() == trace.translation
    cards = bench.view.pipelines[0].cards
    assert sorted(cards, key=lambda name: cards[name].x()) == list(STAGES)
    for name, card in cards.items():
        card.click()
        assert bench.view.evidence[0].finding.text() == trace.stages[name].finding
    bench.type(bench.inputs.source, "")
    assert (bench.panel.welcome.isVisible(), bench.view.isVisible()) == (True, False)


def test_the_newest_text_wins_and_nothing_acts_on_an_older_one(bench):
    bench.trace("Es schneit.")
    seen = set()
    bench.session.changed.connect(note := lambda: seen.add(bench.session.trace.source))
    bench.type(bench.inputs.source, "Wir kaufen Brot.")
    bench.session.retry()
    QApplication.processEvents()  # The question is on its way.
    bench.type(bench.inputs.source, DOG)
    bench.type(bench.inputs.reference, "The dog is sleeping.")
    assert not (bench.panel.save_action.isEnabled() or bench.panel.fix.isEnabled())
    seen.clear()
    trace = bench.settle()
    bench.session.changed.disconnect(note)
    assert (seen, trace.chrf, bench.panel.save_action.isEnabled()) == ({DOG}, 100, True)


def test_a_rival_forces_the_start_beside_the_original(bench):
    original = bench.trace(DOG)
    bench.view.pipelines[0].cards["decoder"].click()
    tokens = bench.view.evidence[0].findChild(Tokens)
    bench.click_chip(tokens.pieces, 1)
    rival = tokens.rivals.chips[0].text
    bench.click_chip(tokens.rivals, 0)
    assert bench.settle() == original
    first, second = bench.view.summaries
    assert second.translation.text().startswith(f"The {rival}") and first.x() < second.x()
    assert marked(second.translation)[0].startswith(rival)
    assert bench.inputs.experiment.hasFocus()
    bench.press(Qt.Key.Key_Escape)
    assert (second.isVisible(), bench.session.trace) == (False, original)


def test_each_intermediate_sentence_can_be_edited_and_an_experiment_kept(bench):
    bench.trace(DOG)
    menu = bench.panel.experiments.menu()
    menu.aboutToShow.emit()
    for entry, text in zip(menu.actions(), ("Es schneit.", "It's snowing.", "It's snowing."), strict=False):
        entry.trigger()
        bench.type(bench.inputs.experiment, text)
        bench.settle()
        assert "snow" in bench.view.summaries[1].translation.text()
    bench.inputs.keep_action.trigger()
    assert (bench.session.trace.translation, bench.inputs.experiment.isVisible()) == ("It's snowing.", False)
    assert "not the model's first choice" in bench.panel.notices.origin.line.text()
    bench.panel.notices.origin.offers[0].trigger()
    assert (bench.settle().translation, bench.panel.notices.isVisible()) == ("The dog is sleeping.", False)


def test_word_dependence_comes_on_demand_and_goes_with_its_trace(bench):
    bench.trace(DOG)
    dependence = bench.panel.dependence
    assert not dependence.output.isVisible()
    dependence.ask.click()
    bench.settle()
    assert dependence.output.chips[1][:2] == ("dog", "Hund")
    bench.click_chip(dependence.output, 1)
    assert max(dependence.source.chips, key=lambda chip: chip.strength).text == "Hund"
    bench.trace("Es schneit.")
    assert (dependence.output.isVisible(), dependence.ask.isVisible()) == (False, True)


def test_english_makes_its_round_trip(bench):
    bench.trace(DOG)
    bench.inputs.direction.activated.emit(bench.inputs.direction.findText("English round trip"))
    bench.settle()
    assert bench.inputs.source.text() == bench.session.round_trip.echo.sent == "The dog is sleeping."
    assert (bench.panel.round_trip.isVisible(), bench.inputs.reference.isVisible()) == (True, False)
    assert bench.panel.round_trip.finding.text() == bench.session.round_trip.finding


def test_a_long_wait_replaces_the_old_trace_with_its_progress(bench, monkeypatch):
    bench.trace(DOG)
    with monkeypatch.context() as patch:
        patch.setattr(bench.window.state.worker, "submit", lambda *_, done, failed: done(Preparing(0.4)))
        bench.type(bench.inputs.source, "Es schneit.")
        bench.until(bench.panel.message.isVisible)
    assert (bench.view.isVisible(), bench.panel.message.bar.value()) == (False, 40)
    assert bench.settle().source == "Es schneit." and bench.view.isVisible()


def test_odd_input_gives_a_trace_or_a_reason(bench):
    assert bench.trace("?!").verdict == "ok"
    assert bench.view.summaries[0].translation.text() == "?!"
    assert bench.trace("Ja. " * LONGEST) is None
    assert f"{LONGEST:,}" in bench.panel.message.text.text()
    assert bench.trace(DOG) and not bench.panel.message.isVisible()


def test_debug_explains_the_wording_on_screen_with_its_beam(bench, enter):
    panel = bench.window.translate
    panel.set_beam(8)
    translate(bench, enter, f"🎂 Es schneit. {DOG}")
    panel.marker.go_to(list(panel.document.places(TARGET))[-1])
    panel.details.alternatives.choose(1)
    bench.settle()
    wording = panel.marker.current.sentence.text
    bench.press(Qt.Key.Key_D, CONTROL)
    trace = bench.settle()
    panel.set_beam(4)
    assert bench.panel.isVisible()
    assert (trace.source, trace.translation, trace.origin.beam) == (DOG, wording, 8)


def test_foreign_input_is_marked_until_it_is_corrected(bench, enter, qtbot):
    panel = translate(bench, enter, f"🎂 {DOG}\n🎂 {FRENCH}")
    [(room, place, opinion)] = panel.marker.margin.signs
    assert (place.sentence.source, opinion.icon) == (FRENCH, "question")
    lines = QTextCharFormat.UnderlineStyle.DashUnderline, QTextCharFormat.UnderlineStyle.WaveUnderline
    marks = panel.target.extraSelections()
    assert [s.cursor.selectedText() for s in marks if s.format.underlineStyle() in lines] == [
        place.sentence.text
    ]
    panel.marker.go_to(place)
    rows = panel.details.warnings
    assert rows.item(rows.rowCount() - 1, 1).text() == str(opinion)
    qtbot.mouseClick(panel.marker.margin, Qt.MouseButton.LeftButton, pos=room.center())
    assert (bench.settle().source, bench.session.trace.foreign) == (FRENCH, True)

    panel.target.span(place.start, place.end).insertText("The train is late.")
    bench.settle()
    assert panel.marker.margin.signs == []
    panel.details.debug_requested.emit(list(panel.document.places(TARGET))[-1])
    trace = bench.settle()
    assert (trace.translation, trace.reference) == (place.sentence.text, "The train is late.")
    panel.editor.undo()


def test_only_sentences_in_view_are_judged_and_only_if_wanted(bench, enter):
    panel = translate(bench, enter, "Es schneit." + "\n" * 80 + "Wir kaufen Brot.")
    first, last = (place.sentence for place in panel.document.places(TARGET))
    assert panel.risks.of(first) and not panel.risks.of(last)
    panel.risk_action.trigger()
    assert not panel.risks.of(first)
    panel.risk_action.trigger()


def test_another_model_traces_afresh_and_offers_to_train_what_it_lacks(bench, tmp_path):
    bench.window.translate.source.set_text("")
    starters = bench.trace("Pes spi.")
    bench.window.state.pick_device("cpu", "float32")  # so that no graphs are exported
    bench.window.state.pick_model(toys.save(toys.thesis_like(), tmp_path / "toy"))
    bench.until(lambda: not bench.window.state.is_loading)
    assert bench.settle().origin.names == ("Czech", "English")
    bench.view.pipelines[0].cards["encoder"].click()
    lack = bench.view.evidence[0].findChild(Lack)
    assert "no Czech decoder" in lack.message.text()
    lack.train.click()
    train = bench.window.train
    bench.until(lambda: train.panel and train.panel.draft.recipe == "autoencoder")
    draft = train.panel.draft
    assert [draft.value(draft.option(name)) for name in ("language", "model")] == [
        "cs",
        str(tmp_path / "toy"),
    ]

    bench.window.show_panel(bench.window.debug)
    bench.inputs.direction.activated.emit(bench.inputs.direction.findText("English → Czech"))
    assert any("no bridge from English" in own.message.text() for own in bench.panel.message.lacks)
    bench.window.evaluate.debug_requested.emit(replace(starters, note="From a table"))
    bench.settle()
    assert "not the open model" in bench.panel.notices.origin.line.text()
    assert bench.inputs.direction.currentIndex() == -1
