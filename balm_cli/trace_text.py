"""A trace as lines for a terminal."""

from collections.abc import Iterator

from balm_core.diagnosis.trace import Influence, Stage, Trace
from balm_core.results import differences

SIGNS = {"fine": "✓", "doubtful": "?", "faulty": "✕", "unchecked": "–"}
DOUBTED = 0.5  # the probability below which a piece is shown with its rivals
DEPENDS = 0.5  # the share of its probability that a word must lose


def trace_lines(trace: Trace) -> Iterator[str]:
    yield f"Source       {trace.source}"
    yield f"Translation  {trace.translation}"
    if trace.chrf is not None:
        yield f"Reference    {trace.reference}  (chrF {trace.chrf:.0f})"
    yield f"Verdict      {trace.verdict}, risk {trace.risk:.0%}. {trace.explanation}"
    yield from (f"Warning      {warning}" for warning in trace.warnings)
    for stage in trace.stages.values() if trace.source else ():
        yield f"\n{SIGNS[stage.state]} {stage.title}, {stage.state}. {stage.finding}"
        yield from (f"    {line}" for line in _details(stage))


def influence_lines(influence: Influence) -> Iterator[str]:
    yield "\nWhat each word depends on"
    for word, losses in zip(influence.output, influence.losses, strict=True):
        ranked = sorted(zip(losses, influence.source, strict=True), reverse=True)
        needed = ", ".join(f"{source} {loss:.0%}" for loss, source in ranked if loss >= DEPENDS)
        yield f"    {word}: {needed or 'no one word'}"


def _details(stage: Stage) -> Iterator[str]:
    if stage.words:
        yield " ".join("·".join(word.pieces) for word in stage.words)
    for span in stage.carried:
        yield f"Carried past the model: {span.text}" + f" (read as {span.stand_in})" * bool(span.stand_in)
    for echo in stage.echoes:
        runs = differences(echo.returned, echo.sent)
        yield f"{echo.title}: " + "".join(f"[{run}]" if differs else run for run, differs in runs)
    for missing in stage.missing:
        language = f" --language {missing.language}" * bool(missing.language)
        yield f"To add what is missing: balm train {missing.recipe} CORPUS{language} --model DIR --out NEW"
    for measure in stage.measures:
        mark = "" if measure.grade == "usual" else f" ({measure.grade})"
        yield f"{measure.title} {measure.value:.3g}, usually {measure.usual:.3g}: {measure.standing}{mark}"
    yield from (f"Near: {own.text}" for own in stage.neighbours)
    for token in stage.tokens:
        if token.probability < DOUBTED:
            own, *rivals = (
                f"{t.strip() or ('(space)' if t else '(end)')} {p:.0%}"
                for t, p in [(token.text, token.probability), *token.rivals]
            )
            yield f"Unsure of {own}, against {', '.join(rivals)}"
    for alternative in stage.alternatives:
        yield f"{alternative.score:6.2f}  {alternative.text}" + f"  ({alternative.role})" * (
            alternative.role != "beam"
        )
