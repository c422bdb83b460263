import csv
import json
from html.parser import HTMLParser

import msgspec
import pytest

from balm_core import BalmError
from balm_core.diagnosis.saved import open_trace
from balm_core.diagnosis.trace import Carried, ReadWord
from balm_core.evaluation.export import check_export, export_evaluation, export_traces
from balm_core.evaluation.records import Evaluation
from tests.core.evaluation.records import MARKUP, comparison, evaluation, row, trace

TEXTS = dict.fromkeys(("source", "reference", "translation", "explanation", "other"), MARKUP)
ROWS = [row(**TEXTS, verdict="bridge", risk=0.5, other_chrf=20.0), row(2, other="No.", other_chrf=0.0)]
EVALUATION = evaluation(ROWS, MARKUP, [MARKUP], comparison(name=MARKUP, rows=ROWS))
TRACE = trace(MARKUP, "encoder", MARKUP, [ReadWord((MARKUP,), "shattered")], [Carried(MARKUP, MARKUP, True)])


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.source = path.read_text("utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(dict(attributes))

    def handle_data(self, data):
        self.text += data

    @property
    def is_inert(self):
        fetches = self.tags & {"script", "img", "link"} or self.attributes & {"src", "href"}
        return not fetches and "url(" not in self.source and "@import" not in self.source


def table(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_json_holds_everything(tmp_path):
    path = tmp_path / "out.JSON"
    export_traces([TRACE], path)
    assert open_trace(path) == TRACE
    export_traces([TRACE, trace()], path)
    assert [own["verdict"] for own in json.loads(path.read_bytes())] == ["encoder", "ok"]
    export_evaluation(EVALUATION, path)
    assert msgspec.json.decode(path.read_bytes(), type=Evaluation) == EVALUATION


def test_a_spreadsheet_takes_no_text_for_a_formula_or_a_date(tmp_path):
    guarded = ["=1+1", "- Ja.", "+49 30", "@anna", " =1", "\t1", "1/2", "007"]
    plain = ['Größe; "3", ja\nnein', "3 Hunde", "a=b", ""]
    rows = [row(source=text, chrf=12.345678) for text in guarded + plain]
    export_evaluation(evaluation(rows), tmp_path / "out.csv")
    found = table(tmp_path / "out.csv")
    assert [own["source"] for own in found] == [f"'{text}" for text in guarded] + plain
    assert found[0]["chrf"] == "12.3457" and "verdict" not in found[0]
    export_traces([trace(text="=1+1")], tmp_path / "out.csv")
    [found] = table(tmp_path / "out.csv")
    assert (found["note"], found["own_verdict"]) == ("'=1+1", "bridge")
    assert (found["encoder: echo"], found["encoder: echo (value)"]) == ("Der Kater bellt.", "0.25")


def test_a_traces_report_shows_the_evidence_and_keeps_text_literal(tmp_path):
    export_traces([TRACE], tmp_path / "out.Html")
    page = Page(tmp_path / "out.Html")
    assert page.is_inert
    for shown in (
        MARKUP,
        "✕ at fault",
        "worse than 97%",
        "Your verdict✕ bridge",
        f"Your note{MARKUP}",
        "40%",
    ):
        assert shown in page.text
    assert 'Der <mark class="wrong">Kater</mark> bellt.' in page.source


def test_an_evaluations_report_says_when_it_leaves_rows_out(tmp_path, monkeypatch):
    export_evaluation(EVALUATION, tmp_path / "out.html")
    page = Page(tmp_path / "out.html")
    assert page.is_inert
    for shown in (MARKUP, "30.0 29.0 to 31.0", "+2.0 +1.0 to +3.0, p = 0.010", "100% (1)", "Not diagnosed"):
        assert shown in page.text
    monkeypatch.setattr("balm_core.evaluation.report.MOST_ROWS", 1)
    export_evaluation(evaluation([row(1, "Gut", 90), row(2, "Schlecht", 10)]), tmp_path / "out.html")
    text = Page(tmp_path / "out.html").text
    assert "Schlecht" in text and "Gut" not in text and "exports have all 2" in text


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.pdf", "must end in"), ("no/a.csv", "Cannot save"), ("d.csv", "a folder"), ("in.csv", "overwrite")],
)
def test_a_path_that_will_not_do_is_refused(tmp_path, name, cause):
    (tmp_path / "d.csv").mkdir()
    (tmp_path / "in.csv").touch()
    with pytest.raises(BalmError, match=cause):
        check_export(tmp_path / name, [tmp_path / "d.csv" / ".." / "in.csv"])
