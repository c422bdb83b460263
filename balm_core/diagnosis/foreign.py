"""Faults of the input itself: another language, or letters that the model has no pieces for."""

from balm_core.diagnosis.evidence import Evidence
from balm_core.diagnosis.verdict import SAFE, Ruling
from balm_core.text.checks.base import FEW_WORDS
from balm_core.text.patterns import LETTER
from balm_core.text.pipeline import Layout

SUSPECT = 1.0  # the strain of the shattering from which the language is looked into, whatever the risk
GIBBERISH = 5.0  # and from which the text is foreign, whatever language it seems to be


def judge_input(layout: Layout, evidence: list[Evidence], source: str) -> tuple[Ruling | None, bool]:
    """A ruling if the input is at fault, and whether it is unlike anything the model knows."""
    carried = (own for part in layout.parts for own in part.protected.placeholders)
    unknown = tuple(own.original for own in carried if own.unknown and LETTER.search(own.original))
    if 2 * len(LETTER.findall("".join(unknown))) > len(LETTER.findall(layout.text)):
        return Ruling("input", "This is not {source}: the model cannot read {words}.", unknown), True
    for own in evidence:
        strain, text = own.strain("shattering"), own.joints.part.protected.text
        if (strain >= SUSPECT or own.risk >= SAFE) and (name := other_language(text, source)):
            return Ruling(
                "input", f"This is unlike the {{source}} that the model knows; it may be {name}."
            ), True
        if strain >= GIBBERISH and len(text.split()) > FEW_WORDS and own.shattered:
            message = "This is unlike the {source} that the model knows: it spells out {words} in fragments."
            return Ruling("input", message, own.shattered), True
    if unknown:
        return Ruling(
            "input", "The model cannot read {words}, which went past it untranslated.", unknown
        ), False
    return None, False


def other_language(text: str, source: str) -> str | None:
    # The identifier takes over half a second to load, and ordinary text never needs it.
    from babel import Locale

    from balm_core.corpora.languages import likelier_language

    code = likelier_language(text, source)
    return code and Locale("en").languages.get(code, "another language")
