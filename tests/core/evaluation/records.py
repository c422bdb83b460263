"""Traces and evaluations with verdicts given by hand, and stand-ins for what is slow."""

from balm_core.diagnosis import trace as t
from balm_core.evaluation.blame import Tally
from balm_core.evaluation.records import Comparison, CorpusRead, Difference, Evaluation, Row
from tests import toys

ORIGIN = t.Origin("Toy", "f" * 64, ("de", "en"), ("German", "English"), False, 4)
MARKUP = '<script>x</script><img src="x"> & "fair"'
PAIRS = [
    ("Der Hund schläft.", "The dog is sleeping."),
    ("Ein Mann fährt mit dem Fahrrad über die Brücke.", "A man rides a bicycle across the bridge."),
    ("Zwei Kinder spielen im Garten.", "Two children are playing in the garden."),
    ("Die Frau liest ein dickes Buch.", "The woman reads a thick book."),
]


def trace(source="Der Hund.", verdict="ok", text="Fine.", words=(), carried=()):
    """`text` stands in every other place that holds text."""
    measure = t.Measure("echo", text, text, 0.25, 0.75, 0.97, "unusual")
    evidence = {
        "input": {"words": tuple(words), "carried": tuple(carried)},
        "encoder": {
            "echoes": (t.Echo("echo", text, "Der Hund bellt.", "Der Kater bellt."),),
            "measures": (measure,),
            "neighbours": (t.Neighbour(text, 0.5),),
        },
        "bridge": {"missing": (t.Missing(text, "bridge"),)},
        "decoder": {"tokens": (t.Token(text, 0.4, ((text, 0.3),)), t.Token("", 0.9, ()))},
        "search": {"alternatives": (t.Alternative(text, -0.5, "output"),)},
    }
    stages = {
        name: t.Stage(name.title(), text, "faulty" if name == verdict else "fine", text, **own)
        for name, own in evidence.items()
    }
    return t.Trace(
        t.FORMAT_VERSION, source, text, text, verdict, text, (), 0.75, 50.0, False, (text,), stages,
        t.Case(source, text), ORIGIN, "bridge", text,
    )  # fmt: skip


def row(line=1, source="Der Hund.", chrf=50.0, **fields):
    fields = {"reference": "The dog.", "translation": "A dog.", "words": len(source.split())} | fields
    return Row("pairs.tsv", line, source, chrf=chrf, **fields)


def comparison(bleu=(2.0, 0.01), chrf=(1.0, 0.01), name="other", rows=()):
    """Each metric's difference, and its p."""
    differences = (Difference(value, (value - 1, value + 1), p) for value, p in (bleu, chrf))
    return Comparison(name, 28.0, 49.0, (27.0, 29.0), (48.0, 50.0), *differences, 3, 1, tuple(rows))


def evaluation(rows, name="mine", findings=(), against=None, pairs=None):
    tally = Tally()
    tally.add(rows)
    corpora = (CorpusRead(name, len(rows), "Tab-separated text.", tuple(findings)),)
    return Evaluation(
        name, 30.0, 50.0, (29.0, 31.0), (49.0, 51.0), pairs or len(rows), ("BLEU|x", "chrF|y"), ORIGIN,
        "cpu", "int8", corpora, (), against, sum(own.verdict is not None for own in rows), tally.groups(),
        rows=tuple(rows),
    )  # fmt: skip


class Debugger:
    """It gives the verdicts that it is told to, by source, and ok to the rest."""

    def __init__(self, verdicts):
        self.verdicts, self.cases = verdicts, []

    def prepare(self, progress=None):
        progress("Calibrating", 1, 1)

    def trace(self, cases, beam, alternatives):
        self.cases += cases
        return [trace(case.source, self.verdicts.get(case.source, "ok")) for case in cases]


def marian(folder, source="de", target="en", tags=()):
    return toys.marian(folder, PAIRS, source, target, tags)
