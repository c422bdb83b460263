"""Traces written by hand, for tests that need a certain verdict."""

from msgspec.structs import replace

from balm_core.diagnosis import trace as t

MEASURE = t.Measure("echo", "Echo", "Read <b>back</b>.", 0.4, 0.9, 0.97, "unusual")


def made(verdict="encoder", source="Die Tante gräbt.", origin=None, **fields):
    stages = {
        "input": t.Stage(
            "Text",
            "Cuts it up",
            "fine",
            "Read.",
            words=(t.ReadWord(("Die",)), t.ReadWord(("T", "an", "te"), "shattered")),
            carried=(t.Carried("🎂", "", True),),
        ),
        "encoder": t.Stage(
            "German encoder",
            "Makes a thought",
            "fine",
            "It lost <i>it</i>.",
            (MEASURE,),
            (t.Echo("echo", "Echo", source, source.replace("Tante", "Tasse")),),
            neighbours=(t.Neighbour("Der Onkel gräbt.", 0.8),),
        ),
        "bridge": t.Stage("Bridge", "Carries it", "unchecked", "No check."),
        "decoder": t.Stage(
            "English decoder",
            "Says it",
            "fine",
            "Said.",
            tokens=(t.Token(" The", 0.9, ()), t.Token(" cup", 0.3, ((" aunt", 0.2), ("", 0.1)))),
        ),
        "search": t.Stage(
            "Search",
            "Picks one",
            "fine",
            "Picked.",
            alternatives=(
                t.Alternative("The cup digs.", -0.1, "output"),
                t.Alternative("The aunt digs.", -0.7, "reference"),
            ),
        ),
    }
    if verdict in stages:
        stages[verdict] = replace(stages[verdict], state="faulty")
    trace = t.Trace(
        format_version=t.FORMAT_VERSION,
        source=source,
        reference="The aunt digs.",
        translation="The cup digs.",
        verdict=verdict,
        explanation="It lost “Tante”.",
        words=("Tante",),
        risk=0.8,
        chrf=40.0,
        foreign=False,
        warnings=(),
        stages=stages,
        case=t.Case(source, "The aunt digs."),
        origin=origin or t.Origin("<b>Old</b>", "0" * 64, ("de", "en"), ("German", "English"), False, 4),
    )
    return replace(trace, **fields)
