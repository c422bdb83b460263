import json
from dataclasses import replace

import msgspec
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLabel

from balm_core import paths
from balm_core.evaluation.records import Step
from balm_core.storage.manifest import read_manifest
from balm_gui.evaluate.calls import Request
from balm_gui.evaluate.evaluator import Evaluator
from balm_gui.evaluate.tab import EvaluateTab
from balm_gui.service import Choice, Loaded
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.widgets.banner import Banner
from tests.core.evaluation.records import MARKUP, comparison, evaluation, row
from tests.gui.conftest import drop

PATIENCE = 60_000  # milliseconds
ROWS = [
    row(1, "Der Zug.", 80, verdict="ok", risk=0.1, rarity=1, other="A dog.", other_chrf=80),
    row(2, MARKUP, 10, verdict="encoder", risk=0.9, rarity=4, explanation=MARKUP, other="No.", other_chrf=15),
    row(3, "Die Tür.", 30, verdict="encoder", risk=0.3, rarity=1, other="Yes.", other_chrf=0),
]


@pytest.fixture
def state(qapp):
    """It has the starter open, without the process that the window would have started for it."""
    made = State()
    made.choice = Choice(device="cpu")
    made.model = Loaded(made.choice, read_manifest(paths.starter()), "cpu", "int8", (), ())
    yield made
    made.worker.close()


@pytest.fixture
def open_tab(qapp, qtbot, state):
    tabs = []

    def make():
        theme = Theme(qapp, "light", owner)
        tabs.append(tab := EvaluateTab(state, theme, Banner(theme)))
        qtbot.addWidget(tab)
        tab.resize(770, 450)
        tab.show()
        qtbot.waitUntil(lambda: tab.panel is not None and tab.panel.results is not None)
        return tab

    qtbot.addWidget(owner := QLabel())
    yield make
    for tab in tabs:
        tab.shut_down()


@pytest.fixture
def panel(open_tab, monkeypatch):
    """Its evaluation has begun, and the test gives the steps."""
    monkeypatch.setattr(Evaluator, "_advance", lambda self: None)
    return open_tab().panel


def feed(panel, found, finish=True):
    summary, count = msgspec.structs.replace(found, rows=()), len(found.rows)
    panel.evaluator._stepped(Step("Diagnosing", count, count, found.rows, summary))
    if finish:
        panel.evaluator._stepped(None)


def lines(qtbot, browser):
    qtbot.waitUntil(lambda: browser.is_settled)
    return [int(browser.sentences.index(n, 0).data()) for n in range(browser.sentences.rowCount())]


def test_the_table_sorts_filters_and_follows_the_chart(qtbot, panel):
    feed(panel, evaluation(ROWS))
    browser, chart = panel.results.sentences, panel.results.overview.shares
    assert lines(qtbot, browser) == [2, 3, 1]
    assert [panel.tabs.tabRect(n).width() > 0 for n in range(3)] == [True, True, False]
    browser.table.horizontalHeader().setSortIndicator(5, Qt.SortOrder.AscendingOrder)
    assert lines(qtbot, browser) == [1, 3, 2]
    qtbot.keyClicks(browser.search, "zug")
    assert lines(qtbot, browser) == [1] and browser.total.text() == "1 of 3 sentences"
    common_by_encoder = chart.groups.index(4, 4)
    assert (common_by_encoder.siblingAtColumn(0).data(), common_by_encoder.data()) == (
        "Common (1 piece)",
        "100% (1)",
    )
    chart.activated.emit(common_by_encoder)
    assert lines(qtbot, browser) == [3] and browser.isVisible()
    browser.ungroup_action.trigger()
    assert lines(qtbot, browser) == [3, 2]


def test_a_comparison_lists_the_largest_gaps_first_and_text_stays_literal(qtbot, panel):
    feed(panel, evaluation(ROWS, MARKUP, [MARKUP], comparison(name=MARKUP)))
    assert lines(qtbot, panel.results.differences) == [3, 2] and panel.tabs.isTabVisible(2)
    assert panel.results.overview.difference.intervals[0].text() == "+1.0 to +3.0, p = 0.010"
    labels = panel.findChildren(QLabel)
    assert {own.textFormat() for own in labels if MARKUP in own.text()} == {Qt.TextFormat.PlainText}
    assert not any("<img" in own.toolTip() for own in labels)
    panel.start()
    assert lines(qtbot, panel.results.differences) == [] and not panel.results.isVisible()


def test_stopping_keeps_what_was_found_and_says_so(panel):
    feed(panel, evaluation([*ROWS, row(4)]), finish=False)
    assert panel.status.text() == "Diagnosing… 4 of 4" and panel.results.isVisible()
    panel.stop_action.trigger()
    assert panel.status.text().startswith("Stopped early.") and not panel.bar.isVisible()
    assert "3 sentences diagnosed, out of 4" in panel.results.overview.blamed.text()


def test_results_are_marked_while_another_model_is_open(panel, state, tmp_path):
    feed(panel, evaluation(ROWS))
    starter = state.model
    for model, is_stale in ((replace(starter, choice=Choice(tmp_path)), True), (starter, False)):
        state.model = model
        state.loading_changed.emit()
        assert panel.stale.isVisible() == is_stale


def test_a_wrong_encoding_can_be_put_right_and_is_not_kept_for_the_next_corpus(
    qtbot, open_tab, tmp_path, monkeypatch
):
    panel = open_tab().panel
    assert panel.evaluator.is_running and panel.evaluator.request.corpus == ("samples",)
    (tmp_path / "old.csv").write_bytes("de,en\nDie Tür.,The door.\n".encode("cp1252"))
    drop(panel, tmp_path / "old.csv")
    qtbot.waitUntil(panel.banner.isVisible, timeout=PATIENCE)
    assert "utf-8" in panel.banner.message.text() and not panel.evaluator.is_running
    monkeypatch.setattr(QInputDialog, "getItem", lambda *_: ("cp1252", True))
    panel.banner.remedy.click()
    assert panel.evaluator.is_running and panel.evaluator.request.reading.encoding == "cp1252"
    panel.form.choose_corpus("samples")
    assert panel.form.request == Request()


def test_closing_finishes_an_export(panel, tmp_path, monkeypatch):
    monkeypatch.setattr("balm_gui.evaluate.evaluator.SENT_AT_ONCE", 2)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), "JSON (*.json)"))
    feed(panel, evaluation(ROWS))
    panel.export_action.trigger()
    panel.evaluator.close()
    assert [own["line"] for own in json.loads((tmp_path / "out.json").read_bytes())["rows"]] == [1, 2, 3]
