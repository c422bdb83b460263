"""`balm calibrate`: a copy of a model, whose debugger knows what is usual on the user's text."""

from argparse import Namespace

from msgspec.structs import replace

from balm_cli.arguments import reading_of
from balm_cli.corpus import read_corpus
from balm_cli.output import load_model, progress_shown
from balm_core.diagnosis.calibrating import FEWEST, calibrate
from balm_core.errors import BalmError
from balm_core.storage.folder import check_new_folder, read_model, write_model


def calibrate_model(arguments: Namespace) -> None:
    check_new_folder(arguments.out)
    model = load_model(arguments)
    probe = model.debugger(arguments.reverse).probe
    names, pairs = read_corpus(arguments.corpus, (probe.source, probe.target), reading_of(arguments))
    with progress_shown() as progress:
        made = calibrate(probe, pairs, names, progress)
    if not made.usual:
        raise BalmError(f"Calibration needs at least {FEWEST} pairs, and is steady from a few hundred.")
    stored, card = read_model(model.folder), model.manifest.card
    card = replace(card, calibration=card.calibration | {probe.source: made.stored()})
    write_model(arguments.out, card, model.config, stored.weights, stored.tokenizers)
    print(f"Calibrated on {made.pairs:,} pairs: {made.data}. The model is in {arguments.out}.")
