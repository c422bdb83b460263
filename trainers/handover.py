"""The end of a run: the report, the model's card, and its folder."""

from typing import Any

import msgspec
from msgspec.structs import replace

from balm_core.diagnosis.calibrating import calibrate
from balm_core.engines.selection import open_ready_engine
from balm_core.model import Model
from balm_core.storage.folder import write_model
from balm_core.storage.manifest import Card, Training
from balm_core.text.files import write_text
from trainers.comparing import compare
from trainers.loop.workplace import Workplace
from trainers.recipes.workshop import Workshop
from trainers.runs import REPORT, Run
from trainers.settings import Autoencoder, Finetune, Starter, Thesis


def hand_over(shop: Workshop) -> None:
    journal, base, card = shop.journal, shop.base, _card(shop)
    trained = shop.stored(card)
    device = str(shop.student.device)
    before = Model(base, open_ready_engine(base, device)) if base else None
    after = Model(trained, open_ready_engine(trained, device))
    scores = reported(shop, before, after)
    card = replace(card, calibration=_calibration(shop, after))
    journal.progress("Saving the model")
    weights = trained.weights.compacted(base.weights) if base else trained.weights
    with journal.handing_over():
        write_model(
            trained.folder, replace(card, scores=scores), shop.network.config, weights, shop.tokenizers
        )


def reported(shop: Workplace[Any], before: Model | None, after: Model) -> dict[str, float]:
    """Write the run's report. Returns the scores for the model's card."""
    report = compare(before, after, shop.material, shop.journal.progress)
    write_text(shop.journal.run.folder / REPORT, msgspec.json.encode(report).decode())
    return {f"BLEU, {own.name}": own.after.bleu for own in report.comparisons if own.kind != "taught"}


def name_of(run: Run) -> str:
    return run.model_folder.name if run.settings.out else run.folder.name


def _calibration(shop: Workshop, model: Model) -> dict[str, Any]:
    """For the direction that was trained. Any other is calibrated when it is first debugged."""
    config, material = model.config, shop.material
    source = material.languages[0] if material.languages[1:] else config.source
    if not config.translates_from(source):
        return {}
    pairs: list[tuple[str, str]] = []
    if material.is_held_out and material.languages[1:]:
        pairs = list(zip(*(material.validation[code] for code in material.languages), strict=True))
    probe = model.debugger(reverse=source != config.source).probe
    made = calibrate(probe, pairs, ["the validation data"] * bool(pairs), shop.journal.progress)
    return {source: made.stored()} if made.usual else {}


def _card(shop: Workshop) -> Card:
    settings, run, old = shop.settings, shop.journal.run, shop.base.manifest.card if shop.base else None
    names = ", ".join(own.name for own in shop.material.credits)
    training: Training = old.training if old else "separate"
    if isinstance(settings, Starter):
        training = "joint"
    elif training == "untrained" or (isinstance(settings, Autoencoder) and settings.encoder):
        training = "separate"
    origin = f"{settings.source_encoder}, {settings.target_encoder}" if isinstance(settings, Thesis) else ""
    parent = (
        f"{old.name} ({shop.base.manifest.fingerprint[:12]})"
        if old and shop.base
        else origin or getattr(settings, "encoder", None)
    )
    made = (
        f"{old.name}, fine-tuned"
        if old and isinstance(settings, Finetune)
        else f"Trained with the {settings.recipe} recipe"
    )
    return Card(
        name=name_of(run),
        description=f"{made} on {names}.",
        training=training,
        parent=parent,
        data=tuple(dict.fromkeys((*(old.data if old else ()), *shop.material.credits))),
    )
