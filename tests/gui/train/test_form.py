from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog

from balm_core import paths
from balm_core.corrections import Correction, CorrectionFile
from balm_gui.train import words
from tests.gui.conftest import drop
from trainers.options import options
from trainers.settings import RECIPES

GERMAN = ["Der Hund schläft im Garten.", "Wir gehen heute nicht zur Schule.", "Das ist mein größtes Buch."]
ENGLISH = ["The dog is sleeping in the garden.", "We are not going to school today.", "This is my book."]


def table(path, *columns, encoding="utf-8"):
    path.write_text("".join("\t".join(row) + "\n" for row in zip(*columns, strict=True)), encoding=encoding)
    return str(path)


def pick_first_name(desk):
    menu = desk.form().form.fields["corpus"].named.menu()
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()


def test_every_setting_of_every_recipe_has_a_field(desk):
    form = desk.form().form
    assert list(form.fields) == [own.name for own in options("finetune") if own.basic]
    assert not desk.form().start.isEnabled()
    form.unfold_action.trigger()
    for place, recipe in enumerate(RECIPES):
        form.recipes.setCurrentIndex(place)
        form.recipes.activated.emit(place)
        desk.until(lambda: form.is_built)
        assert set(form.fields) == {own.name for own in options(recipe)} - {"out"}
        assert form.summary.text() == RECIPES[recipe].__doc__


def test_tab_goes_down_the_form(qtbot, desk):
    form = desk.type().form
    form.recipes.setFocus()
    visited = []
    while form.isAncestorOf(focus := QApplication.focusWidget()):
        visited += [name for name, own in form.fields.items() if own.isAncestorOf(focus)]
        qtbot.keyClick(focus, Qt.Key.Key_Tab)
    assert list(dict.fromkeys(visited)) == list(form.fields)


def test_nothing_is_checked_while_the_form_is_out_of_sight(desk, corpus):
    desk.form()
    desk.window.show_panel(desk.window.translate)
    desk.draft.set(corpus=(str(corpus),))
    assert desk.draft.settings and not desk.draft.is_checking
    desk.window.show_panel(desk.window.train)
    assert desk.draft.is_checking


def test_dropped_pairs_are_previewed_checked_and_estimated(desk, tmp_path):
    path = table(tmp_path / "<b>.tsv", [*ENGLISH, ENGLISH[0], "Alone."], [*GERMAN, GERMAN[0], ""])
    desk.draft.set(device="cpu")
    drop(desk.form(), path)
    page = desk.form()
    assert (page.data.title.text(), page.data.rows.records[0]) == ("4 pairs", (1, (GERMAN[0], ENGLISH[0])))
    assert "column 2 is German" in page.data.about.text()
    assert all(f"(line {line})" in page.data.findings.text() for line in (4, 5))
    assert "GB of memory" in page.verdict.text()

    page.data.swap_action.trigger()
    assert desk.form().data.rows.records[0] == (1, (ENGLISH[0], GERMAN[0]))
    desk.type(steps="many")
    assert "Steps (--steps) cannot be 'many'" in page.verdict.text()
    assert not page.start.isEnabled()
    desk.type(steps=7).command.copy_action.trigger()
    assert "--columns 1,2 --steps 7" in QGuiApplication.clipboard().text()
    assert page.form.unfold_action.iconText() == "Advanced (3 changed)"
    page.form.reset_action.trigger()
    assert (desk.draft.settings.steps, page.form.fields["steps"].text.text()) == (None, "")


def test_aligned_files_in_another_encoding(in_process, desk, tmp_path, monkeypatch):
    names = [table(tmp_path / "a.txt", ENGLISH), table(tmp_path / "b.txt", GERMAN, encoding="cp1252")]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (names, ""))
    monkeypatch.setattr(QInputDialog, "getItem", lambda *arguments: (arguments[3][0], True))
    desk.draft.set(device="cpu")
    desk.form().form.fields["corpus"].browse.click()
    page = desk.form()
    assert "utf-8" in page.data.banner.message.text()
    assert not page.start.isEnabled()
    page.data.banner.remedy.click()
    assert desk.form().data.rows.records[2] == (3, (GERMAN[2], ENGLISH[2]))
    assert page.start.isEnabled()
    page.data.swap_action.trigger()
    assert desk.form().data.rows.records[2] == (3, (ENGLISH[2], GERMAN[2]))


def test_corrections_are_offered_by_name_from_where_the_trainers_expect_them(desk):
    file = CorrectionFile("de", "en")
    file.update({GERMAN[0]: Correction(GERMAN[0], ENGLISH[0], "")})
    pick_first_name(desk)
    assert desk.draft.settings.corpus == (str(paths.corrections() / "de-en.jsonl"),) == (str(file.path),)
    assert words.corpus_name(str(file.path)) == "Corrections de-en"


def test_a_named_corpus_is_not_downloaded_before_start(in_process, desk, home):
    pick_first_name(desk)
    page = desk.form()
    assert page.verdict.text().startswith("Start downloads multi30k.")
    assert page.start.isEnabled()
    assert not (home / "cache/corpora").exists()


def test_recipes_share_the_data_but_not_a_language_or_an_encoder(desk, tmp_path):
    draft = desk.draft
    draft.set_recipe("language")
    draft.set(corpus=("pairs.tsv",), language="cs", encoder="my-bert", encoding="cp1252")
    draft.set_recipe("align-tune")
    assert (draft.settings.corpus, draft.settings.encoding) == (("pairs.tsv",), "cp1252")
    assert draft.settings.encoder == draft.option("encoder").default
    draft.set_recipe("autoencoder")
    assert (draft.value(draft.option("language")), draft.value(draft.option("encoder"))) == (None, "")
    draft.set_recipe("language")
    assert (draft.settings.language, draft.settings.encoder) == ("cs", "my-bert")


def test_an_encoder_that_is_not_here_is_announced_as_a_download(in_process, desk, corpus):
    desk.draft.set_recipe("language")
    desk.draft.set(corpus=(str(corpus),), language="cs", encoder="nobody/nothing", device="cpu")
    assert desk.form().verdict.text().startswith("Start downloads nobody/nothing. Up to")
