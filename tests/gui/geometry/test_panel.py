import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QProcess, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLabel

from balm_core.errors import BalmError
from balm_gui.geometry.adding import AddDialog
from balm_gui.geometry.calls import Entry
from balm_gui.geometry.study import Study
from balm_gui.geometry.tab import GeometryTab
from balm_gui.service import Choice
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.widgets.banner import Banner
from tests import toys

PATIENCE = 60_000  # milliseconds
MARKUP = "<b>A&B</b>"
LAYERS, COSINES, WORDS, MAP = range(4)


@pytest.fixture
def state(qapp):
    made = State()
    made.choice = Choice(device="cpu")
    return made


@pytest.fixture
def open_panel(qtbot, qapp, state):
    tabs = []

    def start():
        theme = Theme(qapp, "light", state)
        tabs.append(tab := GeometryTab(state, theme, Banner(theme)))
        qtbot.addWidget(tab)
        tab.resize(772, 450)
        tab.show()
        qtbot.waitUntil(lambda: tab.panel is not None, timeout=PATIENCE)
        return tab.panel

    yield start
    for tab in tabs:
        tab.shut_down()


@pytest.fixture
def drawn(qtbot):
    def wait(panel, page=None):
        if page is not None:
            panel.views.tabs.setCurrentIndex(page)
        qtbot.waitUntil(lambda: not panel.study.current and panel.views.is_drawn, timeout=PATIENCE)
        if page == MAP:
            qtbot.waitUntil(lambda: panel.views.page.is_ready, timeout=PATIENCE)
        return panel.views.page

    return wait


@pytest.fixture
def panel(in_process, open_panel, state, drawn, tmp_path):
    """A toy model of one layer and a BERT of two, on English text."""
    toy, bert = toys.save(toys.starter_like(), tmp_path / "toy", MARKUP), toys.pretrained(tmp_path / "bert")
    earlier = Study(state)
    for member in list(earlier.members):
        earlier.remove(member)
    (tmp_path / "text.en").write_text("".join(f"{english}\n" for _, english in toys.PAIRS[:8]))
    made = open_panel()
    made.form.choose_corpus(str(tmp_path / "text.en"))
    made.study.add(Entry(str(toy), "en"), Entry(str(bert), "en"))
    drawn(made)
    return made


def test_it_opens_on_the_starter_and_the_samples_and_can_be_stopped(qtbot, open_panel):
    panel, seen = open_panel(), []
    study = panel.study
    study.progressed.connect(lambda: seen.append(study.step.activity))
    assert [own.title for own in study.members] == ["Starter (de)", "Starter (en)"]
    assert study.current is study.members[0]
    panel.form.amount.setCurrentIndex(0)
    qtbot.waitUntil(panel.export_action.isEnabled, timeout=PATIENCE)
    [(_, found), *_] = study.shown()
    assert found.sentences == 500 and set(seen) > {"Starting"}
    [process] = (own for own in study.findChildren(QProcess) if own.processId())
    with qtbot.waitSignal(process.finished, timeout=PATIENCE):
        panel.form.start.click()
    assert (panel.form.start.text(), len(study.shown())) == ("Measure", 1)
    assert panel.roster.list.item(1).text().endswith("Not measured")


def test_encoders_of_different_depths_share_the_plots_raw_or_corrected(panel, drawn):
    views, (toy, bert) = panel.views, [found for _, found in panel.study.shown()]

    def curves():
        return [line.getData() for line, _ in drawn(panel).charts["self_sim"].curves(2)]

    assert [x.tolist() for x, _ in curves()] == [[0, 1], [0, 1, 2]]
    assert curves()[1][1].tolist() == [own.self_sim for own in bert.layers]
    views.corrected.click()
    views.stretched.click()
    assert [x.tolist() for x, _ in curves()] == [[0, 100], [0, 50, 100]]
    assert curves()[0][1].tolist() == [own.self_sim - own.avg_sim for own in toy.layers]
    (first, name, _), (second, _, _) = views.page.legend.entries
    assert name == f"{MARKUP} (en)" and first.symbol != second.symbol and first.dashes != second.dashes
    assert all(own.textFormat() == Qt.TextFormat.PlainText for own in panel.findChildren(QLabel))


def test_the_keyboard_chooses_the_layer_and_hides_an_encoder(qtbot, panel, drawn):
    bert = panel.study.shown()[1][1]
    assert drawn(panel, WORDS).least.columns[1] == bert.contextual(2)[1]
    qtbot.keyClick(panel.views.layer, Qt.Key.Key_Home)
    assert drawn(panel).least.columns[1] == bert.contextual(0)[1]
    panel.roster.list.setCurrentRow(0)
    qtbot.keyClick(panel.roster.list, Qt.Key.Key_Space)
    [(line, _)] = drawn(panel, COSINES).chart.curves(1)
    assert line.getData()[1] == pytest.approx(100 * bert.cosines[0])


def test_the_map_names_the_word_under_the_pointer_and_finds_one(panel, drawn):
    page = drawn(panel, MAP)
    word, sentence = page.series[1].found.sample[0]
    assert (
        page.describe(QPointF(*page.points[1][0].tolist()))[0] == f"“{word}”, bert (en)" and word in sentence
    )
    page.search.setText("DOG")
    sizes = page.chart.curves(2)[1][1].data["size"]
    assert {page.series[1].found.sample[own][0] for own in np.flatnonzero(sizes > 5)} == {"dog"}


def test_every_view_exports_a_picture_a_drawing_and_its_numbers(panel, drawn, tmp_path):
    for page, rows in ((LAYERS, 5), (COSINES, 200), (WORDS, 4), (MAP, 68)):
        picture = drawn(panel, page).picture
        for suffix in ("png", "svg", "csv"):
            panel.export(tmp_path / f"out.{suffix}")
        assert QImage(str(tmp_path / "out.png")).size() == picture.size() * 2
        drawing = ElementTree.parse(tmp_path / "out.svg")
        assert any(MARKUP in (own.text or "") for own in drawing.iter())
        assert page == WORDS or not drawing.findall(".//{*}image")
        with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
            assert len(list(csv.DictReader(file))) == rows
    for path, cause in (
        (tmp_path / "text.en", "overwrite the corpus"),
        (tmp_path / "no/x.png", "Cannot save"),
    ):
        with pytest.raises(BalmError, match=cause):
            panel.export(path)


def test_every_view_takes_no_text_and_then_one_word(panel, drawn, tmp_path):
    for content in ("", "a\n"):
        (tmp_path / "other.en").write_text(content)
        panel.form.choose_corpus(str(tmp_path / "other.en"))
        for page in (LAYERS, COSINES, WORDS, MAP)[: 4 if content else 3]:
            assert drawn(panel, page).isVisible() == bool(content) == panel.export_action.isEnabled()
            assert not panel.grab().isNull()
        assert panel.banner.isVisible() != bool(content)
    assert "has no text" in panel.banner.message.text()


def test_a_failure_is_named_and_the_others_stay(panel, drawn, tmp_path):
    panel.roster.list.setCurrentRow(1)
    assert not panel.roster.before.isEnabled()
    panel.roster.list.setCurrentRow(0)
    panel.roster.before.click()
    assert len(drawn(panel).series) == 2 and panel.roster.selected.title == f"{MARKUP} (en), before"
    assert (
        "does not say what it was trained from" in panel.banner.message.text() == panel.roster.remark.text()
    )
    panel.roster.remove_action.trigger()
    assert panel.roster.list.count() == 2 and not panel.banner.isVisible()


def test_a_wrong_encoding_offers_the_choice(panel, drawn, tmp_path):
    (tmp_path / "old.en").write_text("The café is closed.\n", "cp1252")
    panel.form.choose_corpus(str(tmp_path / "old.en"))
    drawn(panel)
    assert panel.banner.remedy.text() == "Choose the encoding…"


def test_the_setup_is_remembered_and_waits_to_be_measured(panel, drawn, open_panel):
    panel.form.unit.setCurrentIndex(1)
    assert {own.found.unit for own in drawn(panel).series} == {"piece"}
    again = open_panel().study
    assert [own.entry for own in again.members] == [own.entry for own in panel.study.members]
    assert (again.text, again.unit, again.current) == (panel.study.text, "piece", None)


def test_the_dialog_offers_a_models_own_languages(qtbot, toy_folder):
    dialog = AddDialog(None)
    qtbot.addWidget(dialog)
    dialog.name.setText(f" {toy_folder} ")
    dialog.language.setCurrentIndex(1)
    QTimer.singleShot(0, dialog.accept)
    assert dialog.ask() == Entry(str(toy_folder), "cs")
