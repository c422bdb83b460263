import html

from PySide6.QtCore import Qt

SOURCE, REFERENCE = "Zwei Kinder spielen am Strand.", "Two children are playing on the beach."


def test_find_out_why_a_sentence_is_wrong_and_export_the_evidence(
    qtbot, launch, broken, until, choose, prepared, home, tmp_path
):
    prepared(home)
    window = launch(broken)
    translate = window.translate
    qtbot.keyClicks(translate.source, SOURCE)
    until(lambda: translate.is_settled and translate.marker.margin.signs)
    wrong, margin = translate.target.text(), translate.marker.margin
    qtbot.mouseClick(margin, Qt.MouseButton.LeftButton, pos=margin.signs[0][0].center())

    until(lambda: window.debug.panel and window.debug.panel.view.isVisible())
    debug = window.debug.panel
    assert debug.view.summaries[0].translation.text() == wrong != REFERENCE
    qtbot.keyClicks(debug.inputs.reference, REFERENCE)
    until(lambda: debug.session.is_settled)
    assert debug.view.summaries[0].verdict.look.text == "At fault: Bridge"
    assert debug.view.evidence[0].title.text() == "Bridge"

    qtbot.keyClicks(debug.annotation.note, "For <b>Kim</b>")
    choose(tmp_path / "evidence", "Report (*.html)")
    debug.export_action.trigger()
    assert window.status.activity.text() == "Saved evidence.html"
    report = (tmp_path / "evidence.html").read_text("utf-8")
    assert "<b>Kim" not in report
    for part in (SOURCE, REFERENCE, debug.session.trace.explanation, "For <b>Kim</b>"):
        assert part in html.unescape(report)
    choose(tmp_path / "trace.json")
    debug.save_action.trigger()
    assert window.close()
