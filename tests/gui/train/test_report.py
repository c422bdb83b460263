import pytest
from PySide6.QtGui import QTextDocumentFragment

from balm_gui.theme import Theme
from balm_gui.train.report import ReportView
from trainers.report import Change, Comparison, Report, Scores

FIXED = Change("Der Hund.", "The hound.", "The dog.", "The hound.", "fixed")
SAME = Change("Ja.", "Yes.", "Yes.", "Yes.", "unchanged")
BROKEN = Change("<b>Preis</b>", "=1+1", "=1+1", "<b>price</b>", "broken")
REPORT = Report(
    ("bleu|tok:13a", "chrf"),
    (
        Comparison("<i>Mine</i>", "taught", Scores(40, 60, 1), Scores(100, 100, 2), (SAME, FIXED)),
        Comparison(
            "General", "general", Scores(38.2, 57, 9), Scores(35.1, 57, 8), (SAME,) * 1999 + (BROKEN,)
        ),
    ),
)


@pytest.fixture
def view(qtbot, qapp):
    view = ReportView(Theme(qapp, "light"))
    qtbot.addWidget(view)
    view.resize(520, 300)
    view.show()
    view.show_report(REPORT)
    qapp.processEvents()
    return view


def plain(text):
    return " ".join(QTextDocumentFragment.fromHtml(text).toPlainText().split())


def column(view, index):
    return [view.sentences.index(row, index).data() for row in range(min(3, view.sentences.rowCount()))]


def test_scores_counts_and_a_loss_are_put_in_words_and_fit_a_small_view(view):
    mine, general = view.summaries
    assert plain(mine.scores.text()) == "BLEU 40.0 → 100.0 +60.0 chrF 60.0 → 100.0 +40.0"
    assert plain(general.scores.text()) == "BLEU 38.2 → 35.1 −3.1 chrF 57.0 → 57.0 ±0"
    assert plain(general.counts.text()) == "✓ 0 fixed = 1,999 unchanged ✕ 1 newly broken"
    assert (mine.title.text(), general.title.text()) == ("<i>Mine</i>", "▼ Worse: General")
    assert plain(mine.title.toolTip()).startswith("<i>Mine</i>")
    assert view.size().toTuple() == (520, 300)


def test_each_sets_gains_and_losses_come_first_and_filters_narrow_the_table(view):
    assert column(view, 2) == ["Der Hund.", "<b>Preis</b>", "Ja."]
    view.set_filter.setCurrentText("<i>Mine</i>")
    assert column(view, 0) == ["✓", "="]
    view.outcome_filter.setCurrentText("✕ newly broken")
    assert view.total.text() == "0 sentences"
    view.summaries[1].counts.linkActivated.emit("broken")
    view.resize(1000, 500)
    assert [column(view, index) for index in (0, 4)] == [["✕ newly broken"], ["<b>price</b>"]]


def test_only_rows_in_view_are_laid_out(view, monkeypatch):
    asked, cell = set(), view.sentences.cell
    monkeypatch.setattr(view.sentences, "cell", lambda index: asked.add(index.row()) or cell(index))
    view.show_report(REPORT)
    view.grab()
    assert 0 < len(asked) < 20


def test_without_an_earlier_model_or_a_report_nothing_is_compared(view):
    new = Change("Ja.", "Yes.", None, "Yes.", "fixed")
    view.show_report(Report((), (Comparison("Test", "held-out", None, Scores(12, 30, 1), (new,)),)))
    (summary,) = view.summaries
    assert (plain(summary.scores.text()), summary.is_loss) == ("BLEU 12.0 chrF 30.0", False)
    assert (view.table.isColumnHidden(3), view.outcome_filter.isVisible()) == (True, False)
    view.show_report(None)
    assert (view.summaries, view.sentences.rowCount(), view.set_filter.isVisible()) == ([], 0, False)
