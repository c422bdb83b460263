"""Take the manual's pictures of the window again: `python -m tests.benchmarks.screenshots [SCENE...]`.

It needs a display and the corpora. The geometry scene downloads three encoders. A scene that fails keeps its
old pictures, and the others go on.
"""

import argparse
import os
import sys
import tempfile
import time
import traceback
from contextlib import chdir
from pathlib import Path

import openpyxl
from PIL import Image
from PySide6.QtGui import QImage

from balm_core.diagnosis.trace import WRONG, Case
from balm_gui.evaluate.results import DIFFERENCE_LIST
from balm_gui.geometry.calls import Entry
from balm_gui.maps.header import SPACES, TRAINING
from balm_gui.translate.places import TARGET
from tests import corpora
from tests.benchmarks.train_window import Bench

DOCS = Path(__file__).parents[2] / "docs"
USUAL = 1240, 760
PATIENCE = 900  # seconds
TEXT = """Zwei Kinder bauen am Strand eine Sandburg. Ihr Hund schläft im Schatten.

Kannst du mir sagen, wo der Bahnhof ist? Mein Freund Lindqvist hat 1.250 Bücher.

Der Schornsteinfeger klettert auf das Dach. Danach trinken wir Kaffee."""
HARD = (
    Case("Der Hausmeister repariert die undichte Dachrinne.", "The caretaker repairs the leaking gutter."),
    Case("Der Schornsteinfeger klettert auf das Dach.", "The chimney sweep climbs onto the roof."),
    Case(
        "Meine Tante hat den Schlüssel unter der Fußmatte versteckt.",
        "My aunt hid the key under the doormat.",
    ),
    Case("Der Igel frisst eine Schnecke.", "The hedgehog is eating a snail."),
    Case("Die Imkerin erntet den Honig.", "The beekeeper is harvesting the honey."),
    Case("Wir brauchen einen neuen Dosenöffner.", "We need a new can opener."),
    Case("Der Klempner repariert den Wasserhahn.", "The plumber is fixing the tap."),
)


class Studio(Bench):
    def __init__(self, folder):
        super().__init__()
        self._folder = folder

    def until(self, condition):
        def is_met():
            assert time.monotonic() < end, "The window does not get there"
            assert not self.window.banner.isVisible(), self.window.banner.message.text()
            return not self.window.state.is_loading and condition()

        end = time.monotonic() + PATIENCE
        super().until(is_met)

    def open(self, tab, size=USUAL):
        self.window.resize(*size)
        self.window.show_panel(tab)
        self.until(lambda: tab is self.window.translate or tab.panel)
        return getattr(tab, "panel", tab)

    def take(self, name):
        """In 256 colours, which look the same and take a third of the room."""
        self.rest(1)
        shot = self.window.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
        size, stride = shot.size().toTuple(), shot.bytesPerLine()
        picture = Image.frombytes("RGB", size, shot.bits(), "raw", "RGB", stride)
        picture = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
        picture.save(self._folder / f"{name}.png", optimize=True)
        print(name, flush=True)


def translating(studio):
    panel = studio.open(studio.window.translate, (1240, 620))
    panel.source.set_text(TEXT)
    studio.until(lambda: panel.is_settled)
    panel.source.setTextCursor(panel.source.span(*[TEXT.index("Schornsteinfeger")] * 2))
    studio.rest(1)
    studio.until(lambda: panel.risks.is_settled)
    studio.take("window")
    panel.source.set_text("")


def debugging(studio):
    session = studio.open(studio.window.debug, (1240, 800)).session
    for case in (*HARD, *map(Case, *corpora.read("Tatoeba dev"))):
        session.explain(case, False, 4)
        studio.until(lambda: session.is_settled)
        trace = session.trace
        if trace.verdict == "encoder" and trace.chrf < WRONG and any(map(str.istitle, trace.words)):
            return studio.take("debug")
    raise AssertionError("The starter's encoder loses a noun of no sentence")


def evaluating(studio):
    panel = studio.open(studio.window.evaluate, (1520, 800))
    studio.until(lambda: panel.evaluator.is_complete)
    studio.take("evaluate")


def mapping(studio):
    panel = studio.open(studio.window.maps, (1500, 860))
    panel.header.views.setCurrentIndex(SPACES)
    studio.until(lambda: panel.mapper.colouring)
    panel.type("Ein Hund rennt am Strand einem Ball hinterher.", "de")
    studio.until(lambda: not panel.mapper.caller.is_busy)
    studio.take("maps")


def geometry(studio):
    panel = studio.open(studio.window.geometry_tab, (1240, 720))
    study = panel.study
    study.remove(study.members[0])
    panel.form.amount.setCurrentIndex(0)
    study.add_before_and_after(study.members[0])
    study.add(Entry("t5-small", "en"), Entry("bert-base-cased", "en"))
    studio.until(lambda: not study.current and panel.views.is_drawn)
    assert len(study.shown()) == len(study.members), panel.banner.message.text()
    studio.take("geometry")


def language(studio):
    names = [Path(f"pairs.{code}") for code in ("cs", "en")]
    for path in names:
        path.write_text("\n".join(corpora.captions("train", path.suffix[1:])[:2000]) + "\n", encoding="utf-8")
    panel = studio.open(studio.window.train, (1240, 680))
    panel.propose("language", {"corpus": tuple(map(str, names)), "language": "cs"})
    studio.until(lambda: panel.draft.checked and not panel.draft.is_checking)
    studio.take("language")
    panel.draft.set(corpus=())


def teaching(studio):
    maps = studio.open(studio.window.maps)
    maps.header.views.setCurrentIndex(TRAINING)
    replay = maps.replay
    replay.start.click()
    studio.until(lambda: replay.watched and replay.watched.is_busy)
    run = replay.watched
    studio.until(lambda: run.status.step > 100 or not run.is_busy)
    replay.reel.seek(next(n for n, own in enumerate(replay.reel.film.snapshots) if own.step >= 35))
    studio.take("bridge")
    studio.open(studio.window.train).show_run(run)
    studio.take("train")
    run.ask("stop")
    studio.until(lambda: not run.is_busy)


def correcting(studio):
    window, (german, english) = studio.window, corpora.read("Tatoeba dev")
    panel, references = studio.open(window.translate), dict(zip(german, english, strict=True))
    panel.source.set_text("\n".join(german[:80]))
    studio.until(lambda: panel.is_settled)
    for place in reversed([*panel.document.places(TARGET)]):
        if len(panel.editor.book.pairs) < 20 and (text := references.get(place.sentence.source)):
            panel.target.span(place.start, place.end).insertText(text)
    panel.corrections.finetune.click()
    train = window.train
    studio.until(lambda: train.panel and train.panel.current and train.panel.current.is_undecided)
    studio.until(lambda: not train.runs.is_busy and train.panel.is_settled)
    command = train.panel.page.command.line
    command.setText(command.text().replace(f"{Path.cwd()}{os.sep}", ""))  # the temporary folder
    studio.take("report")
    panel.source.set_text("")
    train.runs.keep(train.panel.current, "Corrected", window.state.pick_model)
    studio.until(lambda: window.state.choice.folder)

    book = openpyxl.Workbook()
    for cells in [("Deutsch", "English"), *zip(*corpora.read("Tatoeba test"), strict=True)][:1001]:
        book.active.append(cells)
    book.save("test.xlsx")
    panel = studio.open(window.evaluate)
    panel.form.edit(corpus=("test.xlsx",), against="starter", diagnose=False)
    panel.start()
    studio.until(lambda: panel.evaluator.is_complete)
    panel.tabs.setCurrentIndex(DIFFERENCE_LIST)
    studio.take("differences")


SCENES = translating, debugging, evaluating, mapping, geometry, language, teaching, correcting


def main():
    scenes = {scene.__name__: scene for scene in SCENES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", choices=list(scenes))
    parser.add_argument("--to", type=Path, default=DOCS, help="the folder for the pictures")
    parser.add_argument("--theme", choices=("light", "dark"), default="light")
    wanted, failed = parser.parse_args(), []
    folder = wanted.to.absolute()
    with tempfile.TemporaryDirectory() as home, chdir(home):
        os.environ["BALM_HOME"] = str(Path("balm").absolute())
        studio = Studio(folder)
        studio.window.set_theme(wanted.theme)
        for name in wanted.scenes or scenes:
            try:
                scenes[name](studio)
            except Exception:
                traceback.print_exc()
                failed.append(name)
                studio.window.banner.hide()
        studio.window.train.shut_down()
        studio.window.close()
    return f"These scenes failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
