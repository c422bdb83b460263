import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QImage, QMouseEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QToolTip
from pytest import approx

from balm_core.maps.plane import Frame, frame
from balm_core.maps.records import Colouring, View
from balm_gui.maps.header import JOINT, SPACES
from balm_gui.maps.marks import marks_for
from balm_gui.theme import LIGHT
from tests import toys
from tests.gui.maps.conftest import MARKUP, PAIRS, PATIENCE, pixel

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier


def hover(canvas, place):
    none, plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    event = QMouseEvent(QEvent.Type.MouseMove, QPointF(place), QPointF(place), none, none, plain)
    QApplication.sendEvent(canvas.viewport(), event)


def test_pointing_clicking_and_walking_act_on_both_maps(maps, qtbot):
    (german, english), inspector = maps.spaces.board.canvases, maps.spaces.inspector
    hover(english, pixel(english, english.points[0]))
    assert german.overlay.hovered == 0
    assert "&lt;b&gt;Preis" in QToolTip.text()
    qtbot.mouseClick(english.viewport(), LEFT, pos=pixel(english, english.points[0]))
    maps.settle()
    assert (german.overlay.selected, inspector.subject.text.text()) == (0, MARKUP[0])
    assert inspector.subject.list.model().index(0, 0).data() == PAIRS[english.overlay.near[0]][1]
    with qtbot.waitSignal(maps.debug_requested) as asked:
        inspector.subject.debug.click()
    assert (asked.args[0].source, asked.args[0].reference, asked.args[1]) == (*MARKUP, False)

    far = int(np.abs(german.points[:, 0] - german.points[0, 0]).argmax())
    qtbot.mouseClick(german.viewport(), LEFT, SHIFT, pixel(german, german.points[far]))
    maps.settle()
    inspector.between.slider.setValue(inspector.between.slider.maximum())
    assert german.overlay.path[german.overlay.stride] == approx(german.points[far], abs=0.1)
    assert [own.text() for own in inspector.between.outputs] == [own[-1] for own in maps.focus.walk.texts]


def test_keys_pan_both_maps_and_typing_moves_only_its_sentence(maps, qtbot):
    german, english = maps.spaces.board.canvases
    qtbot.keyClick(german, Qt.Key.Key_Plus)
    qtbot.keyClick(german, Qt.Key.Key_Left)
    assert german.view != approx(german.home)
    assert english.view == approx(german.view.carried(german.home, english.home))
    qtbot.keyClick(german, Qt.Key.Key_Return)
    assert english.overlay.selected is not None
    view, places = german.view, []
    for words in ("Der Hund", " bellt laut."):
        qtbot.keyClicks(maps.spaces.typing.field, words)
        maps.settle()
        places.append(maps.focus.placed.trails[0][-1])
    assert places[0] != approx(places[1])
    assert (german.view, english.overlay.typed) == (view, "Der Hund bellt laut.")
    maps.spaces.inspector.axes.up.activated.emit(4)
    maps.settle()
    assert maps.mapper.layout.view.up == 4
    assert maps.focus.placed.trails[0][-1, 1] != approx(places[1][1])


def test_groups_come_from_the_lasso_the_search_and_the_legend_and_are_exported(
    maps, qtbot, monkeypatch, tmp_path
):
    board, page = maps.spaces.board, maps.spaces.inspector.group
    canvas, whole = board.canvases[0], frame(board.canvases[0].points)
    maps.spaces.tools.search.setText("<B>PRICE")
    maps.settle()
    assert maps.focus.group.tolist() == [0]
    box = Frame(whole.left, 0, whole.bottom, whole.top)
    corners = [
        pixel(canvas, own)
        for own in ((0, box.top), (box.left, box.top), (box.left, box.bottom), (0, box.bottom))
    ]
    qtbot.mousePress(canvas.viewport(), LEFT, SHIFT, corners[0])
    for corner in corners[1:]:
        qtbot.mouseMove(canvas.viewport(), corner)
    qtbot.mouseRelease(canvas.viewport(), LEFT, SHIFT, corners[-1])
    assert maps.focus.group.tolist() == np.flatnonzero(box.holds(canvas.points)).tolist()
    assert (page.isVisible(), maps.spaces.tools.search.text()) == (True, "")
    board.legend.itemClicked.emit(board.legend.item(1))
    assert len(maps.focus.group) == maps.mapper.colouring.counts()[1]

    exports = {"group.jsonl": page.export.click, "all.csv": maps.rows_action.trigger}
    for name, export in (
        exports | dict.fromkeys(("map.png", "map.svg"), maps.picture_action.trigger)
    ).items():
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, name=name: (str(tmp_path / name), ""))
        with qtbot.waitSignal(maps.announced):
            export()
    assert len((tmp_path / "group.jsonl").read_bytes().splitlines()) == len(maps.focus.group)
    assert len((tmp_path / "all.csv").read_bytes().splitlines()) == len(PAIRS) + 1
    assert QImage(str(tmp_path / "map.png")).size() == board.size() * 2
    drawing = (tmp_path / "map.svg").read_text("utf-8")
    assert "German thoughts" in drawing
    assert drawing.count("<path") >= 2 * len(PAIRS)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "no" / "a.csv"), ""))
    page.export.click()
    maps.settle()
    assert "Cannot save" in maps.banner.message.text()


def test_no_map_outlives_its_model_or_hides_a_bad_corpus(maps, tmp_path, monkeypatch):
    mapper, board = maps.mapper, maps.spaces.board
    maps.header.views.setCurrentIndex(JOINT)
    assert board.canvases[0].tails is not None
    maps.focus.select(3)
    mapper.state.model_changed.emit()
    assert (board.isVisible(), maps.focus.selected, board.canvases[0].points) == (False, None, None)
    maps.header.stop_action.trigger()
    assert maps.notice.message.text() == "Stopped."
    maps.notice.remedy.click()
    maps.settle()
    assert board.isVisible()

    maps.files.open(str(toys.corpus(tmp_path / "same.tsv", [PAIRS[1]] * 3, ("de", "en"))))
    maps.settle()
    assert maps.notice.isVisible()
    assert "All 3 sentences" in maps.notice.message.text()
    (tmp_path / "old.txt").write_text("\n".join(pair[0] for pair in PAIRS[1:]), "cp1252")
    maps.files.open(str(tmp_path / "old.txt"))
    maps.settle()
    monkeypatch.setattr(QInputDialog, "getItem", lambda *_: ("cp1252", True))
    maps.notice.remedy.click()
    maps.settle()
    assert board.titles[1].text() == "English thoughts, from the bridge"
    assert (maps.header.views.currentIndex(), board.numbers.isVisible()) == (SPACES, False)


def test_a_crowd_is_painted_as_dots_and_can_still_be_picked(maps):
    canvas, points = maps.spaces.board.canvases[0], np.random.default_rng(0).random((30_000, 2), np.float32)
    colouring = Colouring("topic", ("left", "right"), (points[:, 0] > 0.5).astype(np.int8))
    points[7] = 1.5, 1.5
    canvas.set_home(frame(points))
    canvas.show_points(points, None, colouring, None)
    image, marks = canvas.viewport().grab().toImage(), marks_for(colouring, LIGHT)
    inks = [image.pixelColor(pixel(canvas, (x, 0.5))).name() for x in (0.25, 0.75, 1.25)]
    assert inks == [marks[0].colour, marks[1].colour, LIGHT.card]
    hover(canvas, pixel(canvas, points[7]))
    assert maps.focus.hovered == 7


def test_twenty_classes_differ_without_their_colours():
    marks = marks_for(Colouring("topic", tuple("abcdefghijklmnopqrst"), np.zeros(1, np.int8)), LIGHT)
    assert len({(own.shape, own.is_hollow) for own in marks[:20]}) == 20


def test_the_window_maps_in_a_process_and_passes_sentences_between_its_tabs(window, enter, qtbot, corpus):
    assert window.maps.panel is None
    enter("Der Hund schläft.")
    window.show_panel(window.maps)
    qtbot.waitUntil(lambda: window.maps.panel is not None, timeout=PATIENCE)
    panel = window.maps.panel
    panel.files.open(corpus)
    qtbot.waitUntil(lambda: panel.focus.placed is not None, timeout=PATIENCE)
    assert (panel.focus.placed.text, panel.mapper.chart.size) == ("Der Hund schläft.", len(PAIRS))
    panel.mapper.look(View(is_tsne=True))
    qtbot.waitUntil(lambda: "t-SNE" in panel.mapper.caller.steps)
    panel.mapper.stop()
    assert not panel.mapper.view.is_tsne
    panel.focus.gather(np.array([1, 2]))
    with qtbot.waitCallback(timeout=PATIENCE) as proposed:
        window.train.propose = proposed
        panel.spaces.inspector.group.finetune.click()
    recipe, values = proposed.args
    assert (recipe, values["corpus"][0][-13:], values["reverse"]) == ("finetune", "2-pairs.jsonl", False)
    panel.mapper.caller.worker.process.kill()
    qtbot.waitUntil(lambda: panel.mapper.chart is None)
    assert "stopped unexpectedly" in panel.notice.message.text()
