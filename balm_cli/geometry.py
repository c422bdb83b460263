"""`balm geometry`: AvgSim, SelfSim and IntraSim for every layer of one or more encoders."""

from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from balm_cli.arguments import reading_of
from balm_cli.output import json_line, progress_shown, say, show_status, use_utf8
from balm_core.corpora.corpus import Progress
from balm_core.corpora.files import file_language
from balm_core.errors import BalmError
from balm_core.evaluation.records import STARTER
from balm_core.geometry.lineage import before_and_after, languages_of
from balm_core.geometry.records import Geometry, Source
from balm_core.geometry.tables import layer_records
from balm_core.geometry.texts import read_sentences
from balm_core.storage.manifest import read_manifest

COLUMNS = ("AvgSim", "SelfSim", "IntraSim", "SelfSim-Avg", "IntraSim-Avg")


def show_geometry(arguments: Namespace) -> None:
    if arguments.sentences < 0:
        raise BalmError("--sentences must not be negative.")
    model = str(arguments.model or STARTER)
    if not languages_of(model):
        read_manifest(Path(model))  # It says what is wrong with the folder.
    names = arguments.encoder or [model]
    wanted = before_and_after if arguments.before_and_after else lambda name: [Source(name)]
    sources = [source for name in names for source in wanted(name)]
    use_utf8()
    with progress_shown() as progress:
        known = next(filter(None, map(languages_of, [*names, model])))
        language, texts = _read(arguments, tuple(reversed(known)), progress)
        progress("Starting", 0, 0)
        from balm_core.geometry.job import measure

        for number, source in enumerate(sources):
            found = measure(
                source,
                texts,
                unit=arguments.unit,
                language=language,
                device=arguments.device or "auto",
                precision=arguments.precision or "auto",
                progress=progress,
            )
            for note in found.notes:
                say(note)
            show_status("")
            lines = map(json_line, layer_records(found)) if arguments.json else _table(found, number > 0)
            print("\n".join(lines), flush=True)


def _read(arguments: Namespace, likely: tuple[str, ...], progress: Progress) -> tuple[str, list[str]]:
    """Without --language: the one in the file's name, or else the first of `likely` that the text is in."""

    def read(language: str) -> tuple[str, list[str]]:
        reading = reading_of(arguments)
        return language, read_sentences(arguments.input, language, reading, arguments.sentences, progress)

    named = arguments.language or file_language(Path(arguments.input[0]), likely)
    first, *others = (named,) if named else likely
    try:
        return read(first)
    except BalmError:
        for language in others:
            with suppress(BalmError):
                return read(language)
        raise


def _table(found: Geometry, is_spaced: bool) -> list[str]:
    lines = [""] * is_spaced + [f"{found.encoder}: {found.extent}", "  ".join(["     Layer", *COLUMNS])]
    for own in found.layers:
        corrected = own.value("self_sim", corrected=True), own.value("intra_sim", corrected=True)
        values = own.avg_sim, own.self_sim, own.intra_sim, *corrected
        cells = ("-" if value is None else f"{value:z.3f}" for value in values)
        name = "projection" if own.is_projection else str(own.layer)
        lines.append("  ".join([name.rjust(10), *map(str.rjust, cells, map(len, COLUMNS))]))
    for kind, words in zip(("Most", "Least"), found.contextual(), strict=True):
        if words:
            lines.append(f"{kind} contextual in the last layer: {' '.join(word.text for word in words)}")
    return lines
