import math

import numpy as np
import pytest
from PySide6.QtGui import QTextDocumentFragment

from balm_gui.train.history import BLEU, RATE, VALIDATION_LOSS, loss_title
from balm_gui.train.series import Series
from balm_gui.widgets.ticks import log_ticks, short, ticks
from trainers.events import Phase, Step, Validation
from trainers.runs import METRICS

LOSS = "Translation loss"


def steps(*losses):
    return [Step(step, {"translation": loss}, 0.1) for step, loss in enumerate(losses, 1)]


def series(*values):
    made = Series()
    for point in enumerate(values, 1):
        made.extend([point])
    return made


def drawn(desk, title, run=0):
    return list(desk.page().curves.plots[title].lines[run][1].getData()[1])


def test_plots_with_no_bad_and_good_data(desk, record):
    curves = desk.open(record()).curves
    assert (curves.hint.isVisible(), curves.plots) == (True, {})

    curves.smoothing.setValue(0)
    bad = record(*steps(0.0, -1.0, 1e300, 100.0), Validation(4, 0.0, 0.0, True, ()))
    desk.open(bad)
    curves.log.setChecked(True)
    assert (drawn(desk, LOSS), drawn(desk, VALIDATION_LOSS), drawn(desk, BLEU)) == ([30, 2], [], [0])
    assert not desk.window.grab().isNull()
    damaged = record()
    (damaged.folder / METRICS).write_text("not an event\n")
    assert "metrics.jsonl is damaged" in desk.open(damaged).curves.hint.text()

    curves.log.setChecked(False)
    desk.open(record(*steps(4.0, 3.0, 1.0), Validation(3, 2.5, 31.25, True, ())))
    assert (drawn(desk, LOSS), drawn(desk, VALIDATION_LOSS), drawn(desk, BLEU)) == ([4, 3, 1], [2.5], [31.25])
    assert curves.plots[LOSS].describe(2.2) == ["3 at step 2"]
    assert (curves.hint.isVisible(), RATE in curves.plots) == (False, False)
    curves.show_plot(RATE, True)
    assert drawn(desk, RATE) == [0.1] * 3


def test_an_earlier_run_is_overlaid_and_all_plots_zoom_together(desk, record):
    record(*steps(9.0, 8.0), name="<i>old & worn.tsv")
    curves = desk.open(record(Phase(0, "One"), *steps(*[1.0] * 20_000))).curves
    curves.compare_menu.aboutToShow.emit()
    curves.compare_menu.actions()[0].trigger()
    assert drawn(desk, LOSS, run=1) == [9, 8]
    assert len(drawn(desk, LOSS)) < curves.width()
    assert "<i>old & worn.tsv" in QTextDocumentFragment.fromHtml(curves.legend.text()).toPlainText()
    curves.plots[LOSS].moved.emit(10, 20)
    assert desk.page().curves.plots[BLEU].box.viewRange()[0] == [10, 20]
    curves.fit_action.trigger()
    assert desk.page().curves.plots[BLEU].box.viewRange()[0][1] > 20_000


def test_a_resumed_run_takes_back_what_came_after_its_checkpoint(desk, record):
    run = record(*steps(5.0, 4.0, 3.0))
    page = desk.open(run)
    (run.folder / METRICS).unlink()
    record(*steps(5.0, 2.0), run=run, state="stopped")
    desk.until(lambda: list(page.history.series[LOSS].values) == [5, 2])


def test_downsampling_loses_no_spike():
    long = Series()
    long.extend([(step, {777: 50.0, 778: -3.0}.get(step, 1.0)) for step in range(1, 10_001)])
    outline = long.outline(0, 10_000, pixels=10)
    assert (len(outline.steps), outline.values.max(), outline.values.min()) == (20, 50, -3)
    assert list(long.outline(776.5, 778.5, pixels=10).values) == [1, 50, -3, 1]


def test_smoothing_is_a_centred_mean_within_a_phase():
    curve = series(0, 3, 6, 30, 60)
    assert list(curve.smoothed(0, 9, 10, reach=1).values) == [1.5, 3, 13, 32, 45]
    assert list(curve.smoothed(0, 9, 10, reach=1, breaks=[0, 3]).values) == [1.5, 3, 4.5, 45, 45]


def test_values_that_are_not_finite_or_wild_spoil_nothing_after_them():
    curve = series(math.nan, 1e300, math.inf, 1, 2, 3)
    assert list(curve.steps) == [2, 4, 5, 6]
    assert list(curve.smoothed(0, 9, 10, reach=1).values[2:]) == [2, 2.5]
    assert len(Series().smoothed(0, 9, 10, reach=1).steps) == len(Series().outline(0, 9, 10).steps) == 0


def test_ticks_are_round_and_at_least_two():
    assert ticks(-2, 103, 5) == [0, 50, 100]
    assert ticks(0.4, 2.2, 9, least=1) == [1, 2]
    assert ticks(0.51, 0.99, 1) == pytest.approx([0.6, 0.8])
    assert log_ticks(-1.1, 0.6, 5) == pytest.approx([0.1, 0.3, 1, 3])
    assert log_ticks(*np.log10([1.9, 3.1]), 3) == [2, 2.5, 3]
    assert list(map(short, (0, 0.00005, 2.5, 1500, 250_000, 1e6, 123_457))) == [
        *("0", "5e-5", "2.5", "1.5k", "250k", "1M", "123,457")
    ]


def test_a_plot_is_named_for_its_loss():
    titles = map(loss_title, ["drift", "distance de-en", "pieces not yet learnt"])
    assert list(titles) == ["Drift loss", "Distance loss de-en", "Pieces not yet learnt"]
