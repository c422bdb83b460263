"""A trace, in the panel's words and signs."""

import re
from collections.abc import Iterable

from balm_core.diagnosis.trace import STAGES, ReadWord, Stage, Trace, Verdict
from balm_gui.debug.session import Change
from balm_gui.widgets.prose import Run, compared, marked
from balm_gui.widgets.sign import Look

STATES = {
    "fine": Look("Fine", "check", "accent"),
    "doubtful": Look("Doubtful", "warning", "warning"),
    "faulty": Look("At fault", "fault", "danger"),
    "unchecked": Look("Not checked", "unchecked", "muted"),
}


def verdict_look(trace: Trace, verdict: Verdict) -> Look:
    for name in STAGES:
        if name == verdict:
            return Look(f"At fault: {trace.stages[name].title}", "fault", "danger")
    if verdict == "ok":
        return Look("No fault found", "check", "accent")
    return Look("Inconclusive", "question", "warning")


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def naming(text: str, words: Iterable[str]) -> list[Run]:
    """`text`, with these whole words marked."""
    if not (wanted := sorted(filter(None, words), key=len, reverse=True)):
        return [Run(text)]
    parts = re.split(rf"(?<!\w)({'|'.join(map(re.escape, wanted))})(?!\w)", text)
    return [marked(part) if index % 2 else Run(part) for index, part in enumerate(parts)]


def in_pieces(word: ReadWord) -> str:
    """With a dot between two pieces, but not next to punctuation."""
    text = ""
    for piece in word.pieces:
        text += "·" * (text[-1:].isalnum() and piece[:1].isalnum()) + piece
    return text


def joint(stage: Stage, is_paired: bool) -> tuple[str, list[Run]]:
    """The sentence that can be read where a stage ends, and its caption.

    Of several echoes, one that lost something tells the most, but two traces must show the same kind.
    """
    if stage.echoes:
        flawed = [own for own in stage.echoes if own.sent != own.returned and not is_paired]
        echo = flawed[-1] if flawed else stage.echoes[0]
        return echo.title, compared(echo.returned, echo.sent)
    if stage.words:
        runs = []
        for word in stage.words:
            text = in_pieces(word) if word.mark == "shattered" else word.text
            runs += [marked(text) if word.mark else Run(text), Run(" ")]
        return "What the model reads", runs[:-1]
    if chosen := [own.text for own in stage.alternatives if own.role == "output"]:
        return "The translation", [Run(chosen[0])]
    return "", [Run(stage.finding, "muted")]


def changes(trace: Trace) -> dict[Change, tuple[str, str, str]]:
    """Each experiment: its name, what it does, and the text that it starts from."""
    source, target = trace.origin.names
    return {
        "source": (f"Change the {source}", f"Another {source} sentence, through all stages", trace.source),
        "meaning": (
            "Replace the thought",
            f"A sentence in {target}, whose thought the decoder gets in place of the bridge's",
            trace.reference or trace.translation,
        ),
        "translation": ("Change the output", "Another translation to explain", trace.translation),
        "start": (
            "Force the start",
            "The words that the output must begin with",
            trace.translation.partition(" ")[0],
        ),
    }


def forced(trace: Trace) -> str:
    """What was done to the model for this trace, if anything."""
    if trace.case.start:
        return f"The output was made to begin with “{trace.case.start}”."
    if trace.case.meaning:
        return f"The decoder was given the thought of “{trace.case.meaning}”."
    return "This translation is not the model's first choice." if trace.case.translation else ""
