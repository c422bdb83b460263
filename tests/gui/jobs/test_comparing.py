import openpyxl
from PySide6.QtCore import Qt

from balm_core.samples import samples
from balm_gui.evaluate.results import DIFFERENCE_LIST
from balm_gui.worker import Worker
from tests.gui.conftest import PATIENCE, drop


def test_compare_two_models_on_a_workbook_and_find_where_they_differ_most(
    qtbot, window, broken, until, choose, prepared, home, tmp_path
):
    prepared(home)
    pairs = [*zip(samples("de", "learn")[:6], samples("en", "learn"), strict=False)]
    book = openpyxl.Workbook()
    for cells in [("English", "Deutsch"), *(own[::-1] for own in pairs), ("Yes.", None)]:
        book.active.append(cells)
    book.save(tmp_path / "my test.xlsx")

    window.show_panel(window.evaluate)
    until(lambda: window.evaluate.panel and window.evaluate.panel.results)
    panel = window.evaluate.panel
    evaluator, results, menu = panel.evaluator, panel.results, panel.form.against.menu()
    choose(broken)
    menu.aboutToShow.emit()
    next(own for own in menu.actions() if "folder" in own.text()).trigger()
    drop(panel, tmp_path / "my test.xlsx")
    until(lambda: not evaluator.is_running)
    assert not panel.banner.isVisible() and evaluator.summary.diagnosed == len(pairs)
    assert results.overview.first.values[0].text() == f"{evaluator.summary.bleu:.1f}"
    assert results.overview.second.name.text() == "Broken"
    assert "skipped for an empty text (line 8)" in results.overview.warnings.text()

    tab = panel.tabs.tabRect(DIFFERENCE_LIST)
    until(lambda: panel.tabs.rect().contains(tab))
    qtbot.mouseClick(panel.tabs, Qt.MouseButton.LeftButton, pos=tab.center())
    browser = results.differences
    until(lambda: browser.isVisible() and browser.is_settled)
    gaps = [abs(evaluator.rows[own].lead) for own in browser.sentences.records]
    assert gaps == sorted(gaps, reverse=True) and gaps[0] == max(abs(own.lead) for own in evaluator.rows) > 0

    with qtbot.waitSignal(window.evaluate.debug_requested, timeout=PATIENCE) as opened:
        qtbot.keyClick(browser.table, Qt.Key.Key_Return)
    [trace], own = opened.args, browser.current
    assert (trace.source, trace.translation, trace.verdict) == (own.source, own.translation, own.verdict)
    until(lambda: window.debug.panel and window.debug.panel.view.isVisible())
    until(lambda: not evaluator.findChildren(Worker))
